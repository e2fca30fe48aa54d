/* Printing the report of one core or process. */
#include <sys/utsname.h>

#include "cmd/cli/commands.h"
#include "cmd/cli/console.h"
#include "cmd/cli/samples.h"
#include "cmd/print/json_report.h"
#include "cmd/print/text.h"
#include "cmd/python/python.h"

static void print_short(const struct settings *settings, const struct text_writer *writer,
                        struct program *program)
{
    struct short_facts facts = {.origin = settings->origin};
    const struct target *target = program_target(program);
    struct utsname machine;
    if (target_is_running(target) && uname(&machine) == 0)
        facts.origin = (struct crash_origin){machine.nodename, target->time};
    facts.origin.time = facts.origin.time ?: target->proved_time;
    struct arena arena = {0};
    program_thread_groups(program, 0, &arena, &facts.groups, NULL);
    program_detach(program);
    allow_suspension(true);
    struct diag warnings;
    diag_init(&warnings);
    program_take_diagnostics(program, &warnings);
    facts.has_warnings = warnings.warnings.count || warnings.damage.count;
    text_short(writer, &facts);
    sink_flush(settings->sink, writer->out);
    say_few_diagnostics(settings->sink, &warnings);
    diag_deinit(&warnings);
    arena_deinit(&arena);
}

static void print_whole(const struct settings *settings, const struct text_writer *writer,
                        struct program *program)
{
    /* A held process waits for whoever reads the output only if frames are still to be made. */
    bool is_whole = true;
    array_each (thread, &writer->report->threads)
        is_whole &= !thread->frames_to_come;
    if (is_whole)
        program_detach(program);
    allow_suspension(true);
    if (settings->is_json) {
        json_print_report(settings->sink, writer->report);
    } else {
        text_report(writer);
        sink_flush(settings->sink, writer->out);
    }
    sink_say_program(settings->sink, program);
}

enum status print_crash(const struct settings *settings, struct program *program,
                        const struct diag *diag)
{
    AUTO_BUFFER text = {0};
    CLEANUP(report_deinit) struct report report = {0};
    const struct text_writer writer = settings_text_writer(settings, &text, &report);
    const bool is_text = !settings->is_json;
    struct report_options options = settings->report;
    options.deep_stacks = is_text && writer.is_brief ? DEEP_STACKS_FOLDED : DEEP_STACKS_IN_BATCHES;
    options.goroutines = true;
    options.finds_owners = is_text && (writer.uses_color || settings->is_short);
    if (!report_build(program, &options, &report, NULL))
        return STATUS_NO_ANSWER;
    double since = clock_milliseconds();
    (is_text && settings->is_short ? print_short : print_whole)(settings, &writer, program);
    diag_phase(diag, "printing", &since);
    return status_of(report_verdict(&report));
}

static bool check_thread(const struct target *target, uint32_t thread)
{
    if (thread > target->threads.count)
        say("%s has no thread %u: its threads are 1 to %zu", target->name, thread,
            target->threads.count);
    return thread <= target->threads.count;
}

enum status print_report_or_samples(struct settings *settings, struct crash_files files,
                                    const struct sampling *sampling)
{
    struct session *session = settings_start_session(settings);
    const struct diag *diag = session_diag(session);
    double since = clock_milliseconds();
    allow_suspension(!settings->holds);
    struct program *program = open_program(settings, session, files);
    diag_phase(diag, files.pid ? "attaching" : "reading the core", &since);
    enum status status = STATUS_NO_ANSWER;
    if (program && check_thread(program_target(program), settings->report.only_thread))
        status = sampling->count ? print_samples(settings, program, sampling)
                                 : print_crash(settings, program, diag);
    program_close(program);
    finish_last_session(session);
    return status;
}

enum status print_backtrace(struct settings *settings, struct crash_files files)
{
    return print_report_or_samples(settings, files, &(struct sampling){0});
}

static enum status print_scripted_crash(const struct settings *settings, struct program *program,
                                        struct session *session)
{
    return check_thread(program_target(program), settings->report.only_thread)
               ? print_crash(settings, program, session_diag(session))
               : STATUS_NO_ANSWER;
}

enum status print_with_scripts(struct settings *settings, struct gdb_request request)
{
    request.extension = &python_extension;
    request.is_batch = true;
    request.print_report = print_scripted_crash;
    const struct gdb_outcome outcome = gdb_run(settings, &request);
    finish_last_session(outcome.session);
    return (enum status)outcome.status;
}
