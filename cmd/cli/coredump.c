/* fastbt coredump */
#include <time.h>

#include "cmd/cli/commands.h"
#include "cmd/cli/console.h"
#include "cmd/gdb/gdb.h"
#include "cmd/print/json.h"
#include "cmd/print/screen.h"
#include "cmd/systemd/crash_entry.h"
#include "cmd/systemd/crash_list.h"
#include "cmd/systemd/since.h"
#include "core/base/text.h"

static const char help[] =
    "Usage: fastbt coredump [OPTIONS] [MATCH...]\n"
    "Prints the backtrace of the newest crash that systemd-coredump stored. A MATCH\n"
    "is a pid, a program's or a unit's name, an executable's path or FIELD=value.\n"
    "\n"
    "  --list             list the crashes instead, oldest first\n"
    "  --long             on a terminal, cut nothing to fit\n"
    "  --since TIME       only from then on: '2026-03-01 14:00', yesterday, -2h\n"
    "  --debug            open the prompt of 'fastbt debug' on it instead\n"
    "  --interpreter=P    serve it to an editor instead, by the protocol mi or dap\n"
    "  --json, --full, --thread N and the other options of 'fastbt --help'\n"
    "\n"
    "Example: fastbt coredump nginx.service\n";

static json_t *number_or_null(const char *text)
{
    uint64_t number;
    return text && parse_count(text, &number) ? json_integer((json_int_t)number) : json_null();
}

static json_t *crash_as_json(const struct stored_crash *crash)
{
    const char *const *fields = crash->fields;
    return json_pack(
        "{sI so so so so so ss so so}", "time", (json_int_t)crash->time, "pid",
        number_or_null(fields[CRASH_PID]), "uid", number_or_null(fields[CRASH_UID]), "signal",
        number_or_null(fields[CRASH_SIGNAL]), "name", json_printable(fields[CRASH_COMM]),
        "executable", json_printable(fields[CRASH_EXE]), "state",
        core_state_name(stored_core_state(crash)), "file", json_printable(fields[CRASH_FILENAME]),
        "unit", json_printable(stored_crash_unit(crash)));
}

static enum status list_crashes(const struct stored_crashes *crashes,
                                const struct settings *settings)
{
    const size_t columns = screen_columns(settings->sink);
    AUTO_BUFFER out = {0};
    if (settings->is_json) {
        json_t *list = json_array();
        array_each (crash, &crashes->list)
            json_array_append_new(list, crash_as_json(crash));
        json_append(list, &out);
        buffer_byte(&out, '\n');
    } else if (columns) {
        append_crash_screen(crashes, settings->is_long ? SIZE_MAX : columns,
                            settings_use_color(settings), &out);
    } else {
        append_crash_table(crashes, &out);
    }
    sink_flush(console(), &out);
    return STATUS_CLEAN;
}

static void print_unit(const char *unit, size_t columns)
{
    AUTO_BUFFER line = {0}, out = {0};
    buffer_string(&line, "Unit: ");
    append_printable(span_of_string(unit), &line);
    append_cut(buffer_text(&line), columns, &out);
    buffer_byte(&out, '\n');
    sink_flush(console(), &out);
}

struct request {
    bool lists, debugs;
    const char *interpreter; /* NULL unless an editor asks */
    time_t since;
};

static enum status open_crash(struct settings *settings, struct crash_files files,
                              const struct request *request)
{
    if (request->interpreter)
        return run_gdb_commands(
            settings,
            &(struct gdb_request){files, .interpreter = request->interpreter, .prompts = true});
    return request->debugs ? debug_crash(settings, files) : print_backtrace(settings, files);
}

static enum status report_crash(struct settings *settings, const struct stored_crash *crash,
                                const struct request *request)
{
    struct stored_core core;
    AUTO_ERROR error = {0};
    const bool is_open = stored_core_open(crash, &core, &error);
    const char *problem = is_open ? core_state_problem(stored_core_state(crash)) : error.message;
    if (problem)
        say("%sprocess %s (%s): %s", is_open ? "warning: " : "", crash->fields[CRASH_PID] ?: "?",
            crash->fields[CRASH_COMM] ?: "?", problem);
    if (is_open && !settings->is_json && !request->interpreter && stored_crash_unit(crash))
        print_unit(stored_crash_unit(crash), settings->is_short ? SHORT_COLUMNS : SIZE_MAX);
    settings->origin =
        (struct crash_origin){crash->fields[CRASH_HOSTNAME], (int64_t)(crash->time / 1000000)};
    /* It lasts as long as the run's last session, which points into it. */
    static struct crash_entry entry;
    crash_entry_read(&entry, crash);
    crash_entry_apply(&entry, settings);
    const enum status status =
        is_open ? open_crash(settings, (struct crash_files){.core = core.path}, request)
                : STATUS_NO_ANSWER;
    stored_core_close(&core);
    return status;
}

static void drop_older(struct stored_crashes *crashes, time_t since)
{
    size_t kept = 0;
    array_each (crash, &crashes->list)
        if ((time_t)(crash->time / 1000000) >= since)
            crashes->list.items[kept++] = *crash;
    crashes->list.count = kept;
}

static bool take_option(void *context, int option, const char *value)
{
    struct request *request = context;
    if (option == 'i')
        return take_interpreter(value, &request->interpreter);
    request->lists |= option == 'l';
    request->debugs |= option == 'd';
    if (option != 'S')
        return true;
    const bool is_time = since_parse(value, time(NULL), &request->since);
    if (!is_time)
        say("--since takes a time such as '2026-03-01 14:00', yesterday or -2h, not '%s'", value);
    return is_time;
}

enum status coredump_main(int count, char **words)
{
    static const struct option options[] = {{"list", no_argument, NULL, 'l'},
                                            {"debug", no_argument, NULL, 'd'},
                                            {"interpreter", required_argument, NULL, 'i'},
                                            {"since", required_argument, NULL, 'S'},
                                            {0}};
    struct request request = {0};
    const struct command_line line = {"coredump",
                                      help,
                                      FILE_OPTIONS | REPORT_OPTIONS | PERF_MAP_OPTION | JSON_OPTION,
                                      .options = options,
                                      .take = take_option,
                                      .context = &request};
    AUTO_SETTINGS settings = {0};
    enum status status;
    if (!settings_read(&settings, &line, count, words, &status))
        return status;
    if (request.debugs && (request.lists || settings.is_json))
        return wrong_usage(&line, "--debug goes with neither --list nor --json");
    if (request.interpreter && (request.lists || settings.is_json))
        return wrong_usage(&line, "--interpreter goes with neither --list nor --json");
    CLEANUP(stored_crashes_deinit) struct stored_crashes crashes = {0};
    const char *malformed = stored_crashes_find(&settings.operands, &crashes);
    if (malformed)
        return wrong_usage(&line, "'%s' does not begin with a journal field's name", malformed);
    drop_older(&crashes, request.since);
    if (!crashes.list.count) {
        say("%s", settings.operands.count || request.since
                      ? "no stored crash matches; see 'fastbt coredump --list'"
                      : "no stored crash was found; is systemd-coredump installed?");
        return STATUS_NO_ANSWER;
    }
    return request.lists ? list_crashes(&crashes, &settings)
                         : report_crash(&settings, array_last(&crashes.list), &request);
}
