/* fastbt coredump */
#include <time.h>

#include "cmd/cli/commands.h"
#include "cmd/print/json.h"
#include "cmd/print/output.h"
#include "cmd/systemd/stored.h"
#include "core/base/text.h"

static const char help[] =
    "Usage: fastbt coredump [OPTIONS] [MATCH...]\n"
    "Prints the backtrace of the newest crash that systemd-coredump stored. As for\n"
    "coredumpctl, a MATCH is a pid, a name, an executable's path or FIELD=value.\n"
    "\n"
    "  --list             list the crashes instead, oldest first\n"
    "  --debug            open the prompt of 'fastbt debug' on it instead\n"
    "  --json, --full, --thread N and the other options of 'fastbt --help'\n"
    "\n"
    "Example: fastbt coredump nginx\n";

static void append_row(const struct stored_crash *crash, struct buffer *out)
{
    const char *const *fields = crash->fields;
    const time_t seconds = (time_t)(crash->time / 1000000);
    struct tm local;
    char time[32] = "-";
    if (localtime_r(&seconds, &local))
        strftime(time, sizeof time, "%F %T", &local);
    AUTO_BUFFER signal = {0};
    if (fields[CRASH_SIGNAL])
        append_signal_name((int32_t)strtol(fields[CRASH_SIGNAL], NULL, 10), &signal);
    AUTO_FREE char *row = string_format("%-19s  %7s  %5s  %-7s  %-12s  %s", time, fields[CRASH_PID] ?: "-", fields[CRASH_UID] ?: "-", signal.size ? buffer_text(&signal) : "-", core_state_name(stored_core_state(crash)), fields[CRASH_EXE] ?: fields[CRASH_COMM] ?: "-");
    append_printable(span_of_string(row), out);
    buffer_byte(out, '\n');
}

static json_t *number_or_null(const char *text)
{
    uint64_t number;
    return text && parse_count(text, &number) ? json_integer((json_int_t)number) : json_null();
}

static json_t *crash_as_json(const struct stored_crash *crash)
{
    const char *const *fields = crash->fields;
    return json_pack(
        "{sI so so so so so ss so}", "time", (json_int_t)crash->time, "pid",
        number_or_null(fields[CRASH_PID]), "uid", number_or_null(fields[CRASH_UID]), "signal",
        number_or_null(fields[CRASH_SIGNAL]), "name", json_printable(fields[CRASH_COMM]),
        "executable", json_printable(fields[CRASH_EXE]), "state",
        core_state_name(stored_core_state(crash)), "file", json_printable(fields[CRASH_FILENAME]));
}

static enum status list_crashes(const struct stored_crashes *crashes, bool is_json)
{
    AUTO_BUFFER out = {0};
    if (is_json) {
        json_t *list = json_array();
        array_each (crash, &crashes->list)
            json_array_append_new(list, crash_as_json(crash));
        json_append(list, &out);
        buffer_byte(&out, '\n');
    } else {
        buffer_format(&out, "%-19s  %7s  %5s  %-7s  %-12s  %s\n", "Time", "PID", "UID", "Signal",
                      "Core", "Executable");
        array_each (crash, &crashes->list)
            append_row(crash, &out);
    }
    output_flush(&out);
    return STATUS_CLEAN;
}

static enum status report_crash(struct settings *settings, const struct stored_crash *crash,
                                bool debugs)
{
    struct stored_core core;
    const char *failure = stored_core_open(crash, &core);
    const char *problem = failure ?: core_state_problem(stored_core_state(crash));
    if (problem)
        say("%sprocess %s (%s): %s", failure ? "" : "warning: ", crash->fields[CRASH_PID] ?: "?",
            crash->fields[CRASH_COMM] ?: "?", problem);
    const enum status status =
        failure  ? STATUS_NO_ANSWER
        : debugs ? debug_crash(settings, (struct crash_files){.core = core.path})
                 : print_backtrace(settings, (struct crash_files){.core = core.path});
    stored_core_close(&core);
    return status;
}

struct request {
    bool lists, debugs;
};

static bool take_option(void *context, int option, const char *value)
{
    struct request *request = context;
    (void)value;
    return *(option == 'l' ? &request->lists : &request->debugs) = true;
}

enum status coredump_main(int count, char **words)
{
    static const struct option options[] = {
        {"list", no_argument, NULL, 'l'}, {"debug", no_argument, NULL, 'd'}, {0}};
    struct request request = {0};
    const struct command_line line = {"coredump",
                                      help,
                                      FILE_OPTIONS | REPORT_OPTIONS | JSON_OPTION,
                                      .options = options,
                                      .take = take_option,
                                      .context = &request};
    AUTO_SETTINGS settings = {0};
    enum status status;
    if (!settings_read(&settings, &line, count, words, &status))
        return status;
    if (request.debugs && (request.lists || settings.is_json))
        return wrong_usage(&line, "--debug goes with neither --list nor --json");
    CLEANUP(stored_crashes_deinit) struct stored_crashes crashes = {0};
    const char *malformed = stored_crashes_find(&settings.operands, &crashes);
    if (malformed)
        return wrong_usage(&line, "'%s' does not begin with a journal field's name", malformed);
    if (!crashes.list.count) {
        say("%s", settings.operands.count
                      ? "no stored crash matches; see 'fastbt coredump --list'"
                      : "no stored crash was found; is systemd-coredump installed?");
        return STATUS_NO_ANSWER;
    }
    return request.lists ? list_crashes(&crashes, settings.is_json)
                         : report_crash(&settings, array_last(&crashes.list), request.debugs);
}
