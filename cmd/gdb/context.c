#include "cmd/gdb/context.h"

#include "cmd/gdb/commands.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/stack.h"

bool debugger_switch_context(struct debugger *debugger, const struct saved_context *context)
{
    if (!debugger_thread_count(debugger))
        return debugger_error(debugger, "No stack.");
    if (debugger->control.open_printers)
        return debugger_error(debugger, "A printer cannot change the context.");
    AUTO_ERROR error = {0};
    debugger_drop_report(debugger);
    if (!program_switch_context(debugger_program(debugger), debugger->thread - 1, context, &error))
        return debugger_fail(debugger, &error);
    debugger->level = 0;
    return true;
}

bool debugger_run_in_context(struct debugger *debugger, const struct saved_context *context,
                             const char *command)
{
    if (!debugger_thread_count(debugger))
        return debugger_error(debugger, "No stack.");
    const uint32_t thread = debugger->thread;
    const size_t level = debugger->level;
    const struct program *program = debugger->program;
    const struct saved_context *current = program_context(program, thread - 1);
    const struct saved_context before = current ? *current : (struct saved_context){0};
    const bool was_switched = current != NULL;
    if (!debugger_switch_context(debugger, context))
        return false;
    const bool succeeded = run_command(debugger, command);
    /* The command may have loaded another program. */
    if (debugger->program == program && thread <= debugger_thread_count(debugger)) {
        debugger->thread = thread;
        debugger_switch_context(debugger, was_switched ? &before : NULL);
        debugger->level = level;
    }
    return succeeded;
}
