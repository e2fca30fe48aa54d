/* run, continue, kill and generate-core-file; and the refusal of breakpoints. */
#include "cmd/gdb/commands.h"
#include "cmd/gdb/display.h"
#include "cmd/gdb/extension.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/inferior.h"
#include "cmd/gdb/script.h"
#include "cmd/gdb/shell.h"
#include "cmd/gdb/stack.h"
#include "core/base/replacement.h"

bool break_command(struct debugger *debugger, const char *arguments)
{
    (void)arguments;
    debugger->startup.wants_breakpoint = true;
    return debugger_error(debugger, "fastbt sets no breakpoints, watchpoints or catchpoints.");
}

bool delete_command(struct debugger *debugger, const char *arguments)
{
    if (take_keyword(&arguments, "d|isplay"))
        return undisplay_command(debugger, arguments);
    take_keyword(&arguments, "br|eakpoints");
    if (!*arguments)
        debugger->startup.wants_breakpoint = false;
    return true;
}

bool start_command(struct debugger *debugger, const char *arguments)
{
    (void)arguments;
    debugger->has_refused_run = true;
    return debugger_error(debugger, "fastbt stops a program only at a signal; use \"run\".");
}

/* Whatever stop came next would be taken for the breakpoint's. */
static bool may_run(struct debugger *debugger)
{
    if (!debugger->startup.wants_breakpoint)
        return true;
    debugger->has_refused_run = !debugger->control.has_terminal;
    return debugger_error(debugger, "Not run, as it would not stop at the breakpoint that was "
                                    "refused; \"delete\" forgets that.");
}

static bool run_stop_hook(struct debugger *debugger)
{
    const char *name = "hook-stop";
    const struct user_command *hook = take_user_command(debugger, &name);
    if (!hook || debugger->control.is_in_stop_hook)
        return true;
    debugger->control.is_in_stop_hook = true;
    const bool succeeded = run_user_command(debugger, hook, "");
    debugger->control.is_in_stop_hook = false;
    return succeeded;
}

/* `selected` is the id of the thread that the user was in. */
static bool go_on(struct debugger *debugger, uint32_t selected)
{
    debugger_notify(debugger, EVENT_RESUME, 0);
    if (!debugger->inferior || !debugger_resume_inferior(debugger))
        return false;
    if (debugger->inferior) {
        debugger->files.pid = debugger->inferior->pid;
        if (!debugger_load(debugger))
            return false;
    }
    if (debugger->inferior && debugger->inferior->halt.tid != selected) {
        const struct report_thread thread = debugger_thread_at(debugger, debugger->thread);
        buffer_string(&debugger->out, "[Switching to ");
        text_thread_id(&thread, &debugger->out);
        buffer_string(&debugger->out, "]\n");
    }
    run_stop_hook(debugger);
    if (!debugger->program || debugger->control.has_quit)
        return true;
    if (!print_stop_place(debugger))
        return false;
    show_displays(debugger);
    if (debugger->inferior)
        debugger_notify(debugger, EVENT_SIGNAL, debugger->inferior->halt.signal.si_signo);
    return true;
}

bool run_program_command(struct debugger *debugger, const char *arguments)
{
    struct startup *startup = &debugger->startup;
    const char *executable = debugger_absolute_path(debugger, debugger->files.executable);
    if (debugger->child_status < 0)
        debugger->child_status = UINT8_MAX;
    if (!executable) {
        debugger_error(debugger, "No executable file specified.");
        return debugger_error(debugger, "Use the \"file\" or \"exec-file\" command.");
    }
    if (*arguments && arguments[strlen(arguments) - 1] == '&')
        return debugger_error(debugger, "fastbt runs no program in the background.");
    if (!may_use_shell(debugger) || !may_run(debugger))
        return false;
    debugger_unload(debugger);
    debugger->files = (struct crash_files){.executable = debugger->files.executable};
    if (*arguments)
        startup->arguments = debugger_keep(debugger, arguments);
    if (startup->keeps_both_forks)
        debugger_warn(debugger, "fastbt follows one process, and detaches from the others.");
    if (debugger->control.is_typed)
        debugger_print(debugger, "Starting program: %s %s", executable, startup->arguments);
    return debugger_start_inferior(debugger) && go_on(debugger, debugger->inferior->pid);
}

static bool is_live(const struct debugger *debugger)
{
    return debugger->program && target_is_running(debugger_target(debugger));
}

static bool check_inferior(struct debugger *debugger)
{
    if (debugger->inferior)
        return true;
    return is_live(debugger) ? live_command(debugger, "")
                             : debugger_error(debugger, "The program is not being run.");
}

bool continue_command(struct debugger *debugger, const char *arguments)
{
    (void)arguments;
    if (!check_inferior(debugger) || !may_run(debugger))
        return false;
    const uint32_t selected =
        debugger->program ? debugger_thread_at(debugger, debugger->thread).lwp : 0;
    if (debugger->control.is_typed)
        debugger_print(debugger, "Continuing.");
    debugger_close(debugger);
    return go_on(debugger, selected);
}

bool kill_command(struct debugger *debugger, const char *arguments)
{
    (void)arguments;
    if (!check_inferior(debugger))
        return false;
    if (!debugger->startup.hides_process_events)
        debugger_print(debugger, "[Inferior %u (process %u) killed]", debugger->inferior->number,
                       debugger->inferior->pid);
    debugger_unload(debugger);
    return true;
}

static bool write_core(struct debugger *debugger, const char *path, struct error *error)
{
    struct stat existing;
    if (stat(path, &existing) == 0 && !S_ISREG(existing.st_mode))
        return error_set(error, ERROR_REFUSED, "it is not a regular file");
    struct replacement file;
    if (!debugger_may_write(debugger, path, error) || !replacement_begin(&file, path, error))
        return false;
    uint64_t left_out;
    if (!program_write_core(debugger->program, file.stream, &left_out, error)) {
        replacement_abandon(&file);
        return false;
    }
    if (left_out)
        debugger_warn(debugger, "the largest mappings, of %ju MB in all, are left out of the core.",
                      left_out >> 20);
    debugger->control.has_cut_text |= left_out != 0;
    return replacement_finish(&file, false, error);
}

bool gcore_command(struct debugger *debugger, const char *arguments)
{
    if (!is_live(debugger))
        return debugger_error(debugger, "You can't do that without a process to debug.");
    AUTO_FREE char *usual = string_format("core.%u", debugger_target(debugger)->outer_pid);
    const char *path = *arguments ? debugger_path(debugger, arguments) : usual;
    AUTO_ERROR error = {0};
    if (!write_core(debugger, path, &error))
        return debugger_error(debugger, "Failed to write '%s': %s.", path, error.message);
    debugger_print(debugger, "Saved corefile %s", path);
    return true;
}
