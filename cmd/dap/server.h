/* The Debug Adapter Protocol: the state of a client's conversation, and the requests.
 *
 * A request reads `arguments`, adds to `body`, and returns true. Otherwise it returns false after
 * debugger_error or debugger_fail, whose message becomes the response's. It may select any thread
 * and frame: only the console's selection outlasts a request. */
#pragma once

#include "cmd/dap/connection.h"
#include "cmd/dap/references.h"
#include "cmd/gdb/front_end.h"

struct dap_server {
    struct front_end front_end; /* the first, so that either leads to the other */
    struct client_descriptors descriptors;
    struct debugger *debugger;
    struct dap_connection *connection;

    struct {
        int first_line, first_column; /* 0 or 1 */
        bool takes_invalidation;
        bool has_had_response; /* the protocol allows no event before that */
        bool has_attached, is_configured;
    } client;

    const json_t *arguments;
    json_t *body;
    bool keeps_selection; /* that this request has made */
    json_t *later_events; /* pairs of a name and a body, which follow the response */

    struct {
        bool is_due;    /* a core or a process has been loaded since the client last heard */
        uint64_t epoch; /* of the stacks that it knows; 0 for none */
        bool has_report;
        struct report report; /* with the summary */
    } stop;

    struct {
        FILE *out, *errors, *plain_out, *plain_errors; /* the sink's, now and before */
        struct buffer text;                            /* printed, and not yet sent */
        bool has_overflowed;                           /* part of this request's was sent */
        int64_t frame; /* the client's, when it last ran a command */
    } console;

    struct references references;
};

/* server.c. These read an argument, and leave `out` as it is if there is none. */
bool dap_integer(struct dap_server *server, const char *name, int64_t least, int64_t most,
                 int64_t *out);
bool dap_string(struct dap_server *server, const char *name, const char **out);
/* Fails if there is no such argument. */
bool dap_require(struct dap_server *server, const char *name);
/* Takes the body, which may be NULL. */
void dap_send_later(struct dap_server *server, const char *event, json_t *body);

/* Takes the value. NULL leaves the member out. */
static inline void dap_set(json_t *object, const char *name, json_t *value)
{
    if (value)
        json_object_set_new(object, name, value);
}

/* Adds an empty array to the response, and lends it. */
static inline json_t *dap_list(struct dap_server *server, const char *name)
{
    json_t *list = json_array();
    dap_set(server->body, name, list);
    return list;
}

/* session.c */
bool dap_initialize(struct dap_server *server);
bool dap_attach(struct dap_server *server);
bool dap_launch(struct dap_server *server);
bool dap_configuration_done(struct dap_server *server);
bool dap_disconnect(struct dap_server *server);
bool dap_set_breakpoints(struct dap_server *server);
bool dap_exception_info(struct dap_server *server);
/* After each request: tells the client if there is a new stop, or its stacks have changed. */
void dap_follow_program(struct dap_server *server);
void dap_drop_summary(struct dap_server *server);

/* stack.c */
bool dap_threads(struct dap_server *server);
bool dap_stack_trace(struct dap_server *server);
/* For a script frame, selects the native one that runs it. */
bool dap_select_frame(struct dap_server *server, int64_t id);
bool dap_is_script_frame(const struct dap_server *server, int64_t id);
/* Adds a place's line, and its file as the member `name`, if it has them. */
void dap_set_source(struct dap_server *server, json_t *object, const char *name,
                    const struct source_location *location, bool is_dimmed);

/* variables.c */
bool dap_scopes(struct dap_server *server);
bool dap_variables(struct dap_server *server);
/* Answers `evaluate` with an expression's value in the selected frame. */
bool dap_show_expression(struct dap_server *server, const char *text, bool is_whole);

/* console.c */
void dap_console_open(struct dap_server *server);
void dap_console_close(struct dap_server *server);
/* Sends what the debugger and its children have printed. */
void dap_console_flush(struct dap_server *server);
/* Runs lines of gdb's commands. */
bool dap_run_commands(struct dap_server *server, const char *text);
bool dap_evaluate(struct dap_server *server);
bool dap_completions(struct dap_server *server);

/* memory.c */
bool dap_read_memory(struct dap_server *server);
bool dap_disassemble(struct dap_server *server);
bool dap_modules(struct dap_server *server);
