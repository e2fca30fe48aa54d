#include "cmd/gdb/front_end.h"

#include "cmd/gdb/files.h"
#include "cmd/gdb/setting.h"

bool debugger_can_answer(struct debugger *debugger, unsigned needs)
{
    if (!needs)
        return true;
    const char *refusal = settings_refusal(debugger, SPOILS_ALL_ANSWERS);
    if (refusal)
        return debugger_error(debugger, "%s", refusal);
    AUTO_ERROR error = {0};
    return program_can_give(debugger_program(debugger), needs, &error) ||
           debugger_fail(debugger, &error);
}

bool new_ui_command(struct debugger *debugger, const char *arguments)
{
    struct front_end *front_end = debugger->front_end;
    AUTO_BUFFER interpreter = {0};
    take_quoted_word(&arguments, &interpreter);
    if (!*arguments)
        return debugger_error(debugger, "Usage: new-ui INTERPRETER TTY");
    if (!front_end || !front_end->open_terminal)
        return debugger_error(debugger, "No other interpreter can be started here.");
    if (!front_end->open_terminal(front_end, buffer_text(&interpreter),
                                  debugger_path(debugger, arguments)))
        return false;
    debugger_print(debugger, "New UI allocated");
    return true;
}
