/* From a request to its response. */
#include "cmd/dap/server.h"

#include "cmd/dap/dap.h"
#include "cmd/gdb/commands.h"
#include "cmd/gdb/files.h"

bool dap_integer(struct dap_server *server, const char *name, int64_t least, int64_t most,
                 int64_t *out)
{
    const json_t *value = json_object_get(server->arguments, name);
    if (!value || json_is_null(value))
        return true;
    const int64_t number = json_integer_value(value);
    if (!json_is_integer(value) || number < least || number > most)
        return debugger_error(server->debugger, "\"%s\" must be a whole number from %jd to %jd.",
                              name, least, most);
    *out = number;
    return true;
}

bool dap_string(struct dap_server *server, const char *name, const char **out)
{
    const json_t *value = json_object_get(server->arguments, name);
    if (!value || json_is_null(value))
        return true;
    if (!json_is_string(value))
        return debugger_error(server->debugger, "\"%s\" must be a string.", name);
    *out = json_string_value(value);
    return true;
}

bool dap_require(struct dap_server *server, const char *name)
{
    const json_t *value = json_object_get(server->arguments, name);
    return (value && !json_is_null(value)) ||
           debugger_error(server->debugger, "The request needs \"%s\".", name);
}

void dap_send_later(struct dap_server *server, const char *event, json_t *body)
{
    json_array_append_new(server->later_events, json_pack("[s o*]", event, body));
}

static bool do_nothing(struct dap_server *server)
{
    (void)server;
    return true;
}

static bool refuse_change(struct dap_server *server)
{
    return live_command(server->debugger, "");
}

/* A client asks this for a source that has no path. */
static bool refuse_source(struct dap_server *server)
{
    return debugger_error(server->debugger, "The file was not found; \"directory\" and "
                                            "\"set substitute-path\" say where to look.");
}

static const struct request {
    const char *command;
    bool (*run)(struct dap_server *server);
    bool needs_program;
    unsigned needs; /* of the source of stacks: enum source_ability */
} requests[] = {
    {"initialize", .run = dap_initialize},
    {"attach", .run = dap_attach},
    {"launch", .run = dap_launch},
    {"configurationDone", .run = dap_configuration_done},
    {"disconnect", .run = dap_disconnect},
    {"cancel", .run = do_nothing}, /* the connection has done it */
    {"threads", .run = dap_threads},
    {"stackTrace", dap_stack_trace, .needs_program = true},
    {"exceptionInfo", dap_exception_info, .needs_program = true},
    {"scopes", dap_scopes, .needs_program = true},
    {"variables", dap_variables, .needs = GIVES_VALUES},
    {"evaluate", .run = dap_evaluate},
    {"completions", .run = dap_completions},
    {"readMemory", dap_read_memory, .needs = GIVES_MEMORY},
    {"disassemble", dap_disassemble, .needs = GIVES_MEMORY},
    {"modules", .run = dap_modules},
    {"source", .run = refuse_source},
    {"pause", .run = do_nothing},
    {"setBreakpoints", .run = dap_set_breakpoints},
    {"setFunctionBreakpoints", .run = dap_set_breakpoints},
    {"setInstructionBreakpoints", .run = dap_set_breakpoints},
    {"setDataBreakpoints", .run = dap_set_breakpoints},
    {"setExceptionBreakpoints", .run = do_nothing},
    {"continue", .run = refuse_change},
    {"next", .run = refuse_change},
    {"stepIn", .run = refuse_change},
    {"stepOut", .run = refuse_change},
    {"setVariable", .run = refuse_change},
    {"setExpression", .run = refuse_change},
    {"writeMemory", .run = refuse_change},
};

static bool run_request(struct dap_server *server, const json_t *message)
{
    struct debugger *debugger = server->debugger;
    const char *type = json_string_value(json_object_get(message, "type"));
    const char *command = json_string_value(json_object_get(message, "command"));
    if (!type || strcmp(type, "request") != 0 || !command)
        return debugger_error(debugger, "The message is no request.");
    server->arguments = json_object_get(message, "arguments");
    for (const struct request *request = requests; request < requests + COUNT_OF(requests);
         request++) {
        if (strcmp(request->command, command) != 0)
            continue;
        if (request->needs_program && !debugger->program)
            return debugger_error(debugger, "No core file or process is loaded.");
        return debugger_can_answer(debugger, request->needs) && request->run(server);
    }
    return debugger_error(debugger, "fastbt has no request \"%s\".", command);
}

static bool run_keeping_selection(struct dap_server *server, const json_t *message)
{
    struct debugger *debugger = server->debugger;
    const uint32_t thread = debugger->thread;
    const size_t level = debugger->level;
    server->keeps_selection = false;
    const bool succeeded = run_request(server, message);
    if (!server->keeps_selection && thread <= debugger_thread_count(debugger)) {
        debugger->thread = thread;
        debugger->level = level;
    }
    return succeeded;
}

static void send_later_events(struct dap_server *server)
{
    for (size_t i = 0; i < json_array_size(server->later_events); i++) {
        const json_t *pair = json_array_get(server->later_events, i);
        dap_send_event(server->connection, json_string_value(json_array_get(pair, 0)),
                       json_incref(json_array_get(pair, 1)));
    }
    json_array_clear(server->later_events);
}

static void answer(struct dap_server *server, const struct dap_message *request)
{
    struct debugger *debugger = server->debugger;
    AUTO_ERROR error = {0};
    server->body = json_object();
    debugger->control.trapped = &error;
    const bool succeeded =
        request->json && debugger_goes_on(debugger) && run_keeping_selection(server, request->json);
    debugger->control.trapped = NULL;
    if (succeeded && error.message)
        debugger_error(debugger, "%s", error.message);
    const char *failure =
        succeeded ? NULL : request->problem ?: error.message ?: "The request failed.";
    /* What was found before the work was cancelled may be only a part. The word is the protocol's.
     */
    if (dap_finish_request(server->connection))
        failure = "cancelled";
    if (failure)
        json_object_clear(server->body);
    if (!debugger->control.has_quit)
        dap_follow_program(server);
    dap_console_flush(server);
    dap_respond(server->connection, request, failure, server->body);
    server->client.has_had_response = true;
    dap_console_flush(server);
    send_later_events(server);
    server->body = NULL;
    server->arguments = NULL;
    arena_deinit(&debugger->scratch);
}

static void serve(struct front_end *front_end)
{
    struct dap_server *server = (struct dap_server *)front_end;
    struct debugger *debugger = server->debugger;
    for (struct dap_message request;
         !debugger->control.has_quit && dap_next_request(server->connection, &request);) {
        answer(server, &request);
        json_decref(request.json);
    }
    dap_drop_summary(server);
    references_clear(&server->references);
}

static void begin(struct front_end *front_end, struct debugger *debugger)
{
    struct dap_server *server = (struct dap_server *)front_end;
    server->debugger = debugger;
    server->connection = dap_connection_open(server->descriptors, debugger);
    debugger->control.has_screen = false;
    debugger->settings->color = COLOR_NEVER;
    dap_console_open(server);
}

static void end(struct front_end *front_end)
{
    struct dap_server *server = (struct dap_server *)front_end;
    dap_console_close(server);
    dap_send_event(server->connection, "terminated", NULL);
    dap_connection_close(server->connection);
}

static void notify(struct front_end *front_end, enum debugger_event event)
{
    struct dap_server *server = (struct dap_server *)front_end;
    if (event != EVENT_LOAD)
        return;
    dap_drop_summary(server);
    references_clear(&server->references);
    server->stop.is_due = true;
    server->stop.epoch = 0;
}

struct front_end *dap_create(struct client_descriptors descriptors)
{
    struct dap_server *server = allocate_zeroed(1, sizeof *server);
    server->front_end =
        (struct front_end){.begin = begin, .end = end, .serve = serve, .notify = notify};
    server->descriptors = descriptors;
    server->client.first_line = server->client.first_column = 1;
    server->later_events = json_array();
    return &server->front_end;
}

void dap_destroy(struct front_end *front_end)
{
    struct dap_server *server = (struct dap_server *)front_end;
    client_descriptors_close(server->descriptors);
    json_decref(server->later_events);
    free(server);
}
