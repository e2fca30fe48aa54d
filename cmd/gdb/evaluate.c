/* The expressions that the interpreter's own commands take. */
#include "cmd/gdb/debugger.h"

bool debugger_evaluate_integer(struct debugger *debugger, const char *text, int64_t *out)
{
    const char *rest = text;
    return (take_number(&rest, out) && !*rest) ||
           debugger_error(debugger, "Invalid number \"%s\".", text);
}

bool assignment_command(struct debugger *debugger, const char *text)
{
    return undefined_command(debugger, "set ", text);
}
