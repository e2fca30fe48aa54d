/* The commands that run the extension language, and telling it what happens. */
#include "cmd/gdb/extension.h"

#include "cmd/gdb/front_end.h"
#include "cmd/gdb/script.h"

void debugger_notify(struct debugger *debugger, enum debugger_event event, int number)
{
    if (debugger->front_end && debugger->front_end->notify)
        debugger->front_end->notify(debugger->front_end, event);
    if (debugger->extension)
        debugger->extension->notify(event, number);
}

/* Code can do all that a shell can, so a core's text must not become code. */
static bool may_run_code(struct debugger *debugger)
{
    if (!debugger->extension)
        return debugger_error(debugger, "No Python may be run here.");
    return !debugger->control.inserted_texts ||
           debugger_error(debugger, "No Python is run once eval has inserted text by %%s or %%c.");
}

bool python_command(struct debugger *debugger, const char *arguments)
{
    AUTO_BLOCK block = {0};
    if (!*arguments && !take_block(debugger, BLOCK_PYTHON, &block))
        return false;
    for (size_t i = 0; i < block.body.size; i++)
        block.body.data[i] = block.body.data[i] ?: '\n';
    return may_run_code(debugger) &&
           debugger->extension->run_text(debugger,
                                         *arguments ? arguments : buffer_text(&block.body));
}

bool python_interactive_command(struct debugger *debugger, const char *arguments)
{
    return may_run_code(debugger) && debugger->extension->interact(debugger, arguments);
}

bool is_python_file(const char *path)
{
    return strcmp(strrchr(path, '.') ?: "", ".py") == 0;
}

bool run_python_file(struct debugger *debugger, const char *path)
{
    if (!may_run_code(debugger))
        return false;
    /* As in gdb, a script that throws does not end the commands around it. */
    return debugger->extension->run_file(debugger, path) ||
           (debugger->control.input && debugger_goes_on(debugger));
}
