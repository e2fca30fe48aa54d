#include "cmd/gdb/context.h"

#include "cmd/engine/context_value.h"
#include "cmd/gdb/commands.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/stack.h"
#include "cmd/gdb/values.h"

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

static bool run_switched(struct debugger *debugger, const struct saved_context *context,
                         bool (*command)(struct debugger *debugger, const char *arguments),
                         const char *arguments)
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
    const bool succeeded = command(debugger, arguments);
    /* The command may have loaded another program. */
    if (debugger->program == program && thread <= debugger_thread_count(debugger)) {
        debugger->thread = thread;
        debugger_switch_context(debugger, was_switched ? &before : NULL);
        debugger->level = level;
    }
    return succeeded;
}

bool debugger_run_in_context(struct debugger *debugger, const struct saved_context *context,
                             const char *command)
{
    return run_switched(debugger, context, run_command, command);
}

/* NULL in a thread's stack, even if its registers were assigned. */
static const struct saved_context *selected_context(const struct debugger *debugger)
{
    const struct saved_context *context =
        debugger->program ? program_context(debugger->program, debugger->thread - 1) : NULL;
    return context && !context->is_assigned ? context : NULL;
}

void debugger_leave_context(struct debugger *debugger)
{
    if (selected_context(debugger))
        debugger_switch_context(debugger, NULL);
}

bool debugger_run_on_threads(struct debugger *debugger,
                             bool (*command)(struct debugger *debugger, const char *arguments),
                             const char *arguments)
{
    return selected_context(debugger) ? run_switched(debugger, NULL, command, arguments)
                                      : command(debugger, arguments);
}

bool debugger_context_may_be_stale(const struct debugger *debugger)
{
    const struct saved_context *context = selected_context(debugger);
    return context && context->may_be_stale;
}

struct held_value *debugger_evaluate_in(struct debugger *debugger,
                                        const struct expression_scope *scope, const char *text,
                                        struct error *error)
{
    struct registers changes = {0};
    const bool may_change = scope->frame.epoch && !debugger->control.open_printers &&
                            program_can_give(scope->program, GIVES_UNWINDING, NULL);
    AUTO_VALUE *value =
        value_evaluate_with_registers(scope, text, may_change ? &changes : NULL, error);
    if (!value || !changes.known || scope->program != debugger->program)
        return value_hold(value);
    struct saved_context changed;
    const size_t thread = scope->frame.thread;
    const bool differs = context_with_changes(scope->program, thread, &changes, &changed);
    debugger_drop_report(debugger);
    return program_switch_context(scope->program, thread, differs ? &changed : NULL, error)
               ? value_hold(value)
               : NULL;
}

static bool find_context(struct debugger *debugger, const char *text, struct saved_context *out)
{
    AUTO_VALUE *value = debugger_evaluate(debugger, text);
    if (!value)
        return false;
    const struct expression_scope scope = debugger_scope(debugger);
    AUTO_ERROR error = {0};
    return value_to_context(&scope, value, out, &error) || debugger_fail(debugger, &error);
}

bool context_command(struct debugger *debugger, const char *arguments)
{
    struct saved_context context = {0};
    if (!debugger_thread_count(debugger))
        return debugger_error(debugger, "No stack.");
    if ((*arguments && !find_context(debugger, arguments, &context)) ||
        !debugger_switch_context(debugger, *arguments ? &context : NULL))
        return false;
    if (context.registers.known == register_bit(debugger_target(debugger)->arch->pc))
        debugger_warn(debugger, "That context is stale: its frame is no longer on the stack.");
    print_current_frame(debugger);
    return true;
}
