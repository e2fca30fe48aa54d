/* Loading and unloading the core or the process. */
#include "cmd/gdb/extension.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/front_end.h"
#include "cmd/gdb/inferior.h"
#include "cmd/gdb/source.h"
#include "cmd/gdb/stack.h"

/* The old one lives on for as long as a kept value needs its files. */
static void renew_session(struct debugger *debugger)
{
    session_store(debugger->session);
    session_forbid_downloads(debugger->session);
    session_release(debugger->session);
    debugger->session = settings_start_session(debugger->settings);
    program_close(debugger->empty);
    debugger->empty = NULL;
}

/* Like gdb, goes on without an executable that cannot be read. */
static const char *usable_executable(struct debugger *debugger, bool has_process)
{
    /* The inferior may have loaded another since. */
    if (debugger->inferior)
        return NULL;
    const char *path = debugger->files.executable;
    AUTO_ERROR error = {0};
    if (path && !(has_process ? session_check_executable
                              : session_check_unstarted)(debugger->session, path, &error)) {
        debugger_error(debugger, "%s: %s.", path, error.message);
        debugger->files.executable = NULL;
    }
    return debugger->files.executable;
}

void debugger_find_executable(struct debugger *debugger)
{
    AUTO_FREE char *found = path_of_program(debugger->files.executable);
    if (found)
        debugger->files.executable = debugger_keep(debugger, found);
    usable_executable(debugger, false);
}

/* An editor asks for every stack, one at a time. Their functions are read far sooner together: on
 * all processors, and in one pass over a compressed file. */
static void read_stacks_ahead(struct debugger *debugger)
{
    enum { FRAMES_OF_EACH = 200 };
    const struct report_options *usual = &debugger->settings->report;
    const struct report_options options = {.unwind = usual->unwind,
                                           .past_main = usual->past_main,
                                           .frame_limit = FRAMES_OF_EACH,
                                           .no_scripts = true,
                                           .only_stacks = true};
    CLEANUP(report_deinit) struct report report;
    report_build(debugger_program(debugger), &options, &report, NULL);
}

bool debugger_load(struct debugger *debugger)
{
    const struct program_request request = {
        debugger->files.core, debugger->files.pid, usable_executable(debugger, true), .holds = true,
        .halt = debugger->inferior ? &debugger->inferior->halt : NULL};
    AUTO_ERROR error = {0};
    debugger->program = program_open(debugger->session, &request, &error);
    if (!debugger->program) {
        debugger->files.pid = 0;
        return debugger_goes_on(debugger) && debugger_error(debugger, "%s.", error.message);
    }
    debugger->auto_loading.is_due = true;
    debugger->thread = 1;
    debugger->level = 0;
    debugger_notify(debugger, EVENT_LOAD, 0);
    if (!debugger->program) /* a script may have closed it */
        return false;
    if (debugger->front_end && debugger->front_end->serve)
        read_stacks_ahead(debugger);
    return true;
}

bool debugger_open(struct debugger *debugger)
{
    return debugger_load(debugger) && debugger_greet(debugger);
}

bool debugger_greet(struct debugger *debugger)
{
    const struct target *target = debugger_target(debugger);
    array_each (thread, &target->threads)
        if (!target_is_running(target) || thread->outer_lwp != target->outer_pid)
            buffer_format(&debugger->out, "[New LWP %u]\n", thread_shown_lwp(thread));
    if (target_is_running(target))
        return print_stop_place(debugger);
    if (!debugger_top(debugger))
        return false;
    const struct text_writer writer = debugger_writer(debugger);
    text_heading(&writer);
    print_current_frame(debugger);
    if (target->threads.count > 1)
        print_current_thread(debugger, "Current thread is");
    return true;
}

void debugger_close(struct debugger *debugger)
{
    debugger_drop_report(debugger);
    debugger->listing.place.file = NULL;
    debugger->place.thread = 0;
    if (!debugger->program) {
        debugger_say_diagnostics(debugger);
        return;
    }
    const uint32_t pid = debugger_target(debugger)->outer_pid;
    if (pid && !debugger->inferior) {
        program_detach(debugger->program);
        debugger_print(debugger, "[Inferior 1 (process %u) detached]", pid);
    }
    debugger_say_diagnostics(debugger);
    program_close(debugger->program);
    debugger->program = NULL;
    if (pid && !debugger->control.has_quit)
        renew_session(debugger);
}

void debugger_unload(struct debugger *debugger)
{
    if (debugger->program)
        debugger_notify(debugger, EVENT_UNLOAD, 0);
    debugger_close(debugger);
    if (debugger->inferior)
        debugger_kill_inferior(debugger);
}

void debugger_reload(struct debugger *debugger)
{
    debugger_drop_report(debugger);
    debugger->place.thread = 0;
    renew_session(debugger);
    debugger->auto_loading.is_due = true;
    if (debugger->program)
        debugger->program =
            program_reopen(debugger->program, debugger->session, usable_executable(debugger, true));
}

static struct program *open_without_process(struct debugger *debugger)
{
    const char *path = debugger->files.executable;
    AUTO_ERROR error = {0};
    struct program *program = path ? program_open_unstarted(debugger->session, path, &error) : NULL;
    if (path && !program)
        debugger_error(debugger, "%s: %s.", path, error.message);
    uint64_t entry;
    if (program && !debugger->frame_language)
        program_find_main(program, &entry, &debugger->frame_language);
    return program ?: program_open_empty(debugger->session);
}

struct program *debugger_program(struct debugger *debugger)
{
    if (!debugger->program && !debugger->empty)
        debugger->empty = open_without_process(debugger);
    struct program *program = debugger->program ?: debugger->empty;
    /* A report that is being built may have options of its own. */
    if (debugger->control.open_printers)
        return program;
    const struct report_options *report = &debugger->settings->report;
    program_set_options(program, (struct stack_options){report->unwind, report->past_main});
    program_set_label_options(program, debugger->print.labels);
    program_set_max_value_size(program, debugger->max_value_size ?: UINT64_MAX);
    return program;
}
