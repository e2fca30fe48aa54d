/* info address and demangle. */
#include "cmd/engine/name.h"
#include "cmd/gdb/values.h"
#include "core/elf/demangle.h"

/* What follows `Symbol "NAME" is `. */
static char *describe(struct name_storage found)
{
    const uintmax_t address = found.address;
    switch (found.storage) {
    case STORAGE_OPTIMIZED_OUT:
        return string_format("optimized out.");
    case STORAGE_MEMBER_OF_THIS:
        return string_format("a field of the local class variable `this'");
    case STORAGE_REGISTER:
        return string_format("a variable in a register.");
    case STORAGE_COMPUTED:
        return string_format("a variable without an address.");
    case STORAGE_CONSTANT:
        return string_format("constant.");
    case STORAGE_FRAME:
        return string_format("a variable at address %#jx in this frame.", address);
    case STORAGE_THREAD:
        return string_format("a thread-local variable at address %#jx in this thread.", address);
    case STORAGE_STATIC:
        return string_format("static storage at address %#jx.", address);
    case STORAGE_FUNCTION:
        return string_format("a function at address %#jx.", address);
    case STORAGE_SYMBOL:
        return string_format("at %#jx in a file compiled without debugging.", address);
    default:
        return string_format("a variable whose place is not known here.");
    }
}

bool info_address_command(struct debugger *debugger, const char *arguments)
{
    if (!*arguments)
        return debugger_error(debugger, "Argument required.");
    const struct expression_scope scope = debugger_scope(debugger);
    struct name_storage found;
    AUTO_ERROR error = {0};
    if (!name_find_storage(&scope, arguments, &found, &error))
        return debugger_fail(debugger, &error);
    AUTO_FREE char *text = describe(found);
    debugger_print(debugger, "Symbol \"%s\" is %s", arguments, text);
    return true;
}

bool demangle_command(struct debugger *debugger, const char *arguments)
{
    AUTO_BUFFER text = {0};
    if (take_keyword(&arguments, "-l") && !take_keyword(&arguments, "c++"))
        take_keyword(&arguments, "rust");
    take_keyword(&arguments, "--");
    demangle(arguments, NAME_AS_SYMBOL, &text);
    if (strcmp(arguments, buffer_text(&text)) == 0)
        return debugger_error(debugger, "Can't demangle \"%s\"", arguments);
    debugger_print(debugger, "%s", buffer_text(&text));
    return true;
}
