/* fastbt symbolize */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "cmd/cli/commands.h"
#include "cmd/cli/console.h"
#include "cmd/cli/log_filter.h"
#include "cmd/engine/report.h"
#include "cmd/print/json_report.h"
#include "cmd/print/text.h"
#include "cmd/trace/scan.h"
#include "cmd/triage/journal_entry.h"
#include "cmd/triage/reports.h"
#include "core/dump/container.h"

static const char help[] =
    "Usage: fastbt symbolize [OPTIONS] [LOG|REPORT...]\n"
    "Copies a LOG, and adds names, lines and inline frames to the traces in it, then\n"
    "their cause, place and signature. Does the same for a REPORT of a stripped\n"
    "program, from --json or journalctl --all -o json. Reads standard input for -.\n"
    "\n"
    "  --exe PROGRAM      the program that wrote the log; bare addresses are its own\n"
    "  --debug-dir DIR    look for debug files here before /usr/lib/debug\n"
    "  --lib-dir DIR      look for the programs themselves here, under any name\n"
    "  --json, --short, --brief, --long, --rules FILE, --no-debuginfod    as usual\n"
    "\n"
    "Example: fastbt symbolize svc.log --debug-dir ./debug\n";

struct run {
    const struct settings *settings;
    struct session *session;
    bool has_met_journal;
    size_t count;
    size_t unread_count; /* inputs of a format that is not read */
    struct verdict verdict;
    struct log_filter logs;
    struct completion *journal; /* of other programs' entries; NULL if they are not read */
};

static void warn_of_files(const struct report *report, struct diag *diag)
{
    array_each (thread, &report->threads) {
        array_each (frame, &thread->frames) {
            const struct source_location *location = frame->location;
            if (location->function || !location->module || frame->kind == FRAME_SIGNAL ||
                strcmp(location->module, GENERATED_PATH) == 0)
                continue;
            AUTO_BUFFER id = {0};
            buffer_hex(&id, location->build_id);
            diag_warn(diag,
                      "some frames of %s (build id %s) have no name; supply its debug file with "
                      "--debug-dir DIR or DEBUGINFOD_URLS",
                      location->module, id.size ? buffer_text(&id) : "unknown");
        }
    }
}

static void print_text(const struct run *run, const struct stored_report *stored,
                       const struct report *report)
{
    AUTO_BUFFER text = {0};
    struct text_writer writer = settings_text_writer(run->settings, &text, report);
    writer.shows_offsets = true;
    buffer_string(&text, run->count ? "\n" : "");
    if (run->settings->is_short) {
        text_short(&writer,
                   &(struct short_facts){.origin.host = stored->host, .has_warnings = true});
    } else {
        buffer_format(&text, "Process %u (%s)%s%s\n", report->pid,
                  report->executable ?: report->name ?: "?", stored->host ? " on " : "", stored->host ?: "");
        text_report(&writer);
    }
    sink_flush(console(), &text);
}

static void take_other_entry(void *context, const json_t *entry)
{
    struct run *run = context;
    if (!run->journal)
        return;
    AUTO_BUFFER lines = {0};
    journal_entry_lines(entry, &lines);
    completion_feed(run->journal, buffer_span(&lines));
}

static void finish_journal(struct run *run)
{
    if (run->journal)
        completion_finish(run->journal);
    run->journal = NULL;
}

static void take_report(void *context, json_t *json, const struct stored_report *stored)
{
    struct run *run = context;
    struct diag *diag = session_diag(run->session);
    struct symbolized result;
    finish_journal(run); /* where the watcher runs, each crash would be shown twice */
    symbolize(run->session, &stored->report, &result, NULL);
    const struct report *report = &result.report;
    if (run->settings->is_json) {
        json_update_report(json, report, result.is_revised);
        json_print(console(), json_incref(json));
    } else {
        print_text(run, stored, report);
    }
    array_each (warning, &stored->report.warnings)
        diag_warn(diag, "when the core was read: %s", *warning);
    warn_of_files(report, diag);
    if (!report->threads.count && summary_lacks_names(&report->summary))
        diag_warn(diag, "an entry has no frames to symbolize; did journalctl have --all?");
    if (result.is_revised && report->summary.lacks_evidence)
        diag_warn(diag,
                  "a signature stays provisional, because it rests on more than its report "
                  "and the debug files hold; the program itself may help, with --lib-dir DIR");
    run->verdict.doubts |= report->verdict.doubts;
    run->count++;
    symbolized_deinit(&result);
}

static void refuse(void *context, const char *where, const char *problem)
{
    struct run *run = context;
    say("%s: %s", where, problem);
    run->verdict.doubts |= DOUBT_ENDED_EARLY;
}

static void read_input(struct run *run, int descriptor, const char *name)
{
    struct text_input input = text_input_start(descriptor);
    const struct span head = buffer_span(&input.head);
    AUTO_ERROR error = {0};
    if (!container_check_text(head, &error)) {
        refuse(run, name, error.message);
        run->unread_count++;
    } else if (head_is_of_reports(head)) {
        run->has_met_journal |= head_is_of_journal(head);
        FILE *stream = text_input_stream(&input);
        if (head_is_of_journal(head) && !has_text(head, "\"FASTBT_RESULT\""))
            run->journal = completion_start(&run->logs, true);
        read_reports(&(struct report_sink){take_report, refuse, run, take_other_entry}, stream,
                     name);
        finish_journal(run);
        fclose(stream);
    } else if (!filter_log(&run->logs, &input, &error)) {
        refuse(run, name, error.message);
    }
    text_input_deinit(&input);
}

static void read_operand(struct run *run, const char *path)
{
    if (strcmp(path, "-") == 0) {
        read_input(run, STDIN_FILENO, "standard input");
        return;
    }
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        refuse(run, path, strerror(errno));
        return;
    }
    read_input(run, descriptor, path);
    close(descriptor);
}

static bool take_executable(void *context, int option, const char *value)
{
    (void)option;
    *(const char **)context = value;
    return true;
}

enum status symbolize_main(int count, char **words)
{
    static const struct option options[] = {{"exe", required_argument, NULL, 'e'}, {0}};
    AUTO_SETTINGS settings = {0};
    const char *executable = NULL;
    const struct command_line line = {"symbolize",
                                      help,
                                      .groups =
                                          FILE_OPTIONS | FORM_OPTIONS | RULES_OPTION | JSON_OPTION,
                                      .options = options,
                                      .take = take_executable,
                                      .context = (void *)&executable};
    enum status status;
    if (!settings_read(&settings, &line, count, words, &status))
        return status;
    if (!settings.operands.count && isatty(STDIN_FILENO))
        return wrong_usage(&line, "no log or report was given");
    if (!settings.operands.count)
        array_push(&settings.operands, "-");
    struct run run = {&settings, .session = settings_start_session(&settings)};
    AUTO_ERROR error = {0};
    run.logs = (struct log_filter){&settings, run.session,
                                   trace_resolver_create(run.session, executable, &error),
                                   .has_executable = executable};
    if (!run.logs.resolver) {
        say("%s", error.message);
        finish_last_session(run.session);
        return STATUS_NO_ANSWER;
    }
    array_each (path, &settings.operands)
        read_operand(&run, *path);
    (settings.is_short && !settings.is_json ? say_few_diagnostics : sink_say_diagnostics)(
        console(), session_diag(run.session));
    trace_resolver_destroy(run.logs.resolver);
    finish_last_session(run.session);
    if (run.unread_count == settings.operands.count)
        return STATUS_NO_ANSWER;
    if (!run.count && !run.logs.trace_count) {
        say("no trace or report was found%s", run.has_met_journal ? "; did journalctl have --all?"
                                              : executable        ? ""
                                                           : "; bare addresses need --exe PROGRAM");
        return STATUS_NO_ANSWER;
    }
    run.verdict.doubts |= run.logs.verdict.doubts;
    return status_of(run.verdict);
}
