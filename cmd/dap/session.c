/* The course of a session: its start, the stop that the client is shown, and its end. */
#include "cmd/dap/server.h"
#include "cmd/gdb/crash.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/stack.h"
#include "cmd/print/json.h"
#include "cmd/print/summary.h"

static bool says_true(const struct dap_server *server, const char *name)
{
    return json_is_true(json_object_get(server->arguments, name));
}

bool dap_initialize(struct dap_server *server)
{
    static const char *const capabilities[] = {
        "supportsConfigurationDoneRequest", "supportsCancelRequest",
        "supportsClipboardContext",         "supportsCompletionsRequest",
        "supportsDelayedStackTraceLoading", "supportsDisassembleRequest",
        "supportsEvaluateForHovers",        "supportsExceptionInfoRequest",
        "supportsModulesRequest",           "supportsReadMemoryRequest",
        "supportsValueFormattingOptions"};
    for (size_t i = 0; i < COUNT_OF(capabilities); i++)
        dap_set(server->body, capabilities[i], json_true());
    dap_set(server->body, "completionTriggerCharacters", json_pack("[sss]", ".", ">", " "));
    const json_t *arguments = server->arguments;
    server->client.first_line = !json_is_false(json_object_get(arguments, "linesStartAt1"));
    server->client.first_column = !json_is_false(json_object_get(arguments, "columnsStartAt1"));
    server->client.takes_invalidation = says_true(server, "supportsInvalidatedEvent");
    if (says_true(server, "supportsProgressReporting"))
        dap_allow_progress(server->connection);
    dap_send_later(server, "initialized", NULL);
    return true;
}

void dap_drop_summary(struct dap_server *server)
{
    if (server->stop.has_report)
        report_deinit(&server->stop.report);
    server->stop.has_report = false;
}

/* False if it was cancelled. */
static bool summarize(struct dap_server *server)
{
    dap_drop_summary(server);
    server->stop.has_report = debugger_build_summary(server->debugger, &server->stop.report);
    if (!server->stop.has_report)
        report_deinit(&server->stop.report);
    return server->stop.has_report;
}

static uint64_t epoch_of_stacks(struct debugger *debugger)
{
    struct frame_facts frame;
    return debugger->program && program_frame(debugger_program(debugger), 0, 0, &frame, NULL)
               ? frame.id.epoch
               : 0;
}

/* A picker of processes gives the id as a string. */
static bool take_pid(struct dap_server *server, uint32_t *out)
{
    const char *text = json_string_value(json_object_get(server->arguments, "pid"));
    int64_t pid = 0;
    if (!text && !dap_integer(server, "pid", 1, INT32_MAX, &pid))
        return false;
    if (text && (!take_number(&text, &pid) || *text || pid < 1 || pid > INT32_MAX))
        return debugger_error(server->debugger, "\"pid\" is not the id of a process.");
    *out = (uint32_t)pid;
    return true;
}

/* An empty one is none, as a form's unused field is. */
static bool take_file(struct dap_server *server, const char *name, const char **out)
{
    const char *path = "";
    if (!dap_string(server, name, &path))
        return false;
    *out = *path ? debugger_keep(server->debugger, path) : NULL;
    return true;
}

static bool run_init_commands(struct dap_server *server)
{
    const json_t *commands = json_object_get(server->arguments, "initCommands");
    AUTO_BUFFER lines = {0};
    bool is_sound = !commands || json_is_array(commands);
    for (size_t i = 0; is_sound && i < json_array_size(commands); i++) {
        const char *line = json_string_value(json_array_get(commands, i));
        is_sound = line != NULL;
        buffer_format(&lines, "%s\n", line ?: "");
    }
    if (!is_sound)
        return debugger_error(server->debugger, "\"initCommands\" must be an array of strings.");
    return dap_run_commands(server, buffer_text(&lines));
}

/* What the request leaves out may have come from the command line. */
static bool load(struct dap_server *server, struct crash_files files)
{
    struct debugger *debugger = server->debugger;
    AUTO_ERROR error = {0};
    if (files.core && files.pid)
        return debugger_error(debugger, "Give \"coreFile\" or \"pid\", not both.");
    if (files.executable && !session_check_executable(debugger->session, files.executable, &error))
        debugger_warn(debugger, "%s: %s.", files.executable, error.message);
    else if (files.executable)
        debugger->files.executable = files.executable;
    if (has_target(&files)) {
        debugger_unload(debugger);
        debugger->files.core = files.core;
        debugger->files.pid = files.pid;
    } else if (files.executable) {
        debugger_reload(debugger);
    }
    if (!has_target(&debugger->files))
        return debugger_error(debugger, "Give \"coreFile\", or the \"pid\" of a process.");
    if (debugger->program || debugger_load(debugger))
        return true;
    debugger->files.core = NULL;
    return false;
}

bool dap_attach(struct dap_server *server)
{
    struct debugger *debugger = server->debugger;
    struct crash_files files = {0};
    server->keeps_selection = true;
    if (!take_file(server, "coreFile", &files.core) ||
        !take_file(server, "program", &files.executable) || !take_pid(server, &files.pid) ||
        !run_init_commands(server) || !load(server, files))
        return false;
    auto_load_if_due(debugger);
    /* Here, where it can be cancelled, rather than when the client is told of the stop. */
    if (!debugger->program || !summarize(server))
        return false;
    references_clear(&server->references);
    server->stop.epoch = epoch_of_stacks(debugger);
    server->stop.is_due = server->client.has_attached = true;
    return true;
}

bool dap_launch(struct dap_server *server)
{
    if (json_object_get(server->arguments, "coreFile") || server->debugger->program)
        return dap_attach(server);
    return debugger_error(server->debugger, "fastbt launches no program from an editor; "
                                            "attach with \"coreFile\" or \"pid\".");
}

bool dap_configuration_done(struct dap_server *server)
{
    server->client.is_configured = true;
    return true;
}

bool dap_disconnect(struct dap_server *server)
{
    server->debugger->control.has_quit = true;
    debugger_unload(server->debugger);
    return true;
}

/* An editor sends those that it has in any session, and an error would end this one. */
bool dap_set_breakpoints(struct dap_server *server)
{
    json_t *list = dap_list(server, "breakpoints");
    for (size_t i = json_array_size(json_object_get(server->arguments, "breakpoints")); i--;)
        json_array_append_new(list, json_pack("{sb ss ss}", "verified", false, "reason", "failed",
                                              "message", "fastbt sets no breakpoints."));
    return true;
}

static bool has_failed(const struct report *report)
{
    return report->signal.number || report->summary.signature;
}

static json_t *failure_name(const struct report *report)
{
    AUTO_BUFFER name = {0};
    if (report->signal.number)
        append_signal_name(report->signal.number, &name);
    else
        buffer_string(&name, cause_kind_names[report->summary.cause.kind]);
    return json_printable(buffer_text(&name));
}

bool dap_exception_info(struct dap_server *server)
{
    struct debugger *debugger = server->debugger;
    const struct report *report = &server->stop.report;
    if (!server->stop.has_report && !summarize(server))
        return false;
    AUTO_BUFFER text = {0};
    struct text_writer writer = {&text, report, .sink = debugger->settings->sink};
    text_heading(&writer);
    text_summary(&writer);
    dap_set(server->body, "exceptionId", failure_name(report));
    dap_set(server->body, "description", json_printable(report->summary.sentence ?: ""));
    dap_set(server->body, "breakMode", json_string("unhandled"));
    /* Editors show the stack trace beneath the description, and few show the message. */
    dap_set(server->body, "details",
            json_pack("{so so}", "message", dap_text(buffer_span(&text)), "stackTrace",
                      dap_text(buffer_span(&text))));
    return true;
}

static void announce_stop(struct dap_server *server)
{
    struct debugger *debugger = server->debugger;
    const struct report *report = &server->stop.report;
    debugger_print_summary(debugger, report, false);
    debugger_select_place(debugger, report);
    server->console.frame = 0;
    json_t *stop = json_pack("{ss sI sb}", "reason", has_failed(report) ? "exception" : "pause",
                             "threadId", (json_int_t)debugger->thread, "allThreadsStopped", true);
    if (has_failed(report)) {
        dap_set(stop, "description", json_printable(report->summary.sentence ?: ""));
        dap_set(stop, "text", failure_name(report));
    }
    dap_send_later(server, "stopped", stop);
}

void dap_follow_program(struct dap_server *server)
{
    struct debugger *debugger = server->debugger;
    if (!server->client.has_attached || !server->client.is_configured)
        return;
    const uint64_t epoch = epoch_of_stacks(debugger);
    const bool has_changed = server->stop.epoch && epoch != server->stop.epoch;
    if (has_changed) {
        references_clear(&server->references);
        dap_drop_summary(server);
    }
    const bool has_summary = debugger->program && (server->stop.has_report || summarize(server));
    if (has_changed && !server->stop.is_due && server->client.takes_invalidation)
        dap_send_later(server, "invalidated", json_pack("{s[s]}", "areas", "all"));
    else if (has_summary && (has_changed || server->stop.is_due))
        announce_stop(server);
    server->stop.is_due = false;
    server->stop.epoch = epoch;
}
