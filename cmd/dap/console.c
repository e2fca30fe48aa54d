/* The editor's console: gdb's commands, what they print, and their completion. */
#include "cmd/dap/server.h"
#include "cmd/gdb/commands.h"
#include "cmd/gdb/script.h"
#include "cmd/print/json.h"

/* A command's output is its result. More than this goes out as it comes, in events. */
enum { LONGEST_RESULT = 64 << 10, MOST_COMPLETIONS = 1000 };

static void send_output(struct dap_server *server, const char *category, struct span text)
{
    if (text.size)
        dap_send_event(server->connection, "output",
                       json_pack("{ss so}", "category", category, "output", dap_text(text)));
}

static bool continues_character(uint8_t byte)
{
    return (byte & 0xc0) == 0x80;
}

static ssize_t write_output(void *context, const char *bytes, size_t size)
{
    struct dap_server *server = context;
    struct buffer *text = &server->console.text;
    for (size_t i = 0; i < size; i++) {
        const uint8_t byte = (uint8_t)bytes[i];
        if (text->size >= LONGEST_RESULT && server->client.has_had_response &&
            (!continues_character(byte) || text->size >= 2 * (size_t)LONGEST_RESULT)) {
            send_output(server, "console", buffer_span(text));
            text->size = 0;
            server->console.has_overflowed = true;
        }
        buffer_byte(text, byte);
    }
    return (ssize_t)size;
}

static ssize_t write_errors(void *context, const char *bytes, size_t size)
{
    struct dap_server *server = context;
    if (!server->client.has_had_response)
        return write_output(server, bytes, size);
    send_output(server, "stderr", (struct span){(const uint8_t *)bytes, size});
    return (ssize_t)size;
}

static void note_progress(void *context, const char *text)
{
    const struct dap_server *server = context;
    dap_note_progress(server->connection, text);
}

void dap_console_open(struct dap_server *server)
{
    struct sink *sink = server->debugger->settings->sink;
    server->console.plain_out = sink->out;
    server->console.plain_errors = sink->errors;
    sink->out = server->console.out = client_stream_open(server, write_output);
    sink->errors = server->console.errors = client_stream_open(server, write_errors);
    sink->progress_listener = (struct progress_listener){note_progress, server};
}

static void gather_output(struct dap_server *server)
{
    client_take_stray_output(server->descriptors.stray_output, server->console.out);
    debugger_say_diagnostics(server->debugger);
}

void dap_console_flush(struct dap_server *server)
{
    gather_output(server);
    if (!server->client.has_had_response)
        return;
    send_output(server, "console", buffer_span(&server->console.text));
    server->console.text.size = 0;
    server->console.has_overflowed = false;
}

void dap_console_close(struct dap_server *server)
{
    struct sink *sink = server->debugger->settings->sink;
    server->client.has_had_response = true; /* or it would never hear why there was none */
    dap_console_flush(server);
    sink->out = server->console.plain_out;
    sink->errors = server->console.plain_errors;
    sink->progress_listener = (struct progress_listener){0};
    fclose(server->console.out);
    fclose(server->console.errors);
    buffer_deinit(&server->console.text);
}

bool dap_run_commands(struct dap_server *server, const char *text)
{
    AUTO_BUFFER lines = {0};
    struct line_reader reader = {0};
    for (struct span line; line_next(&reader, span_of_string(text), true, &line);) {
        buffer_append(&lines, line);
        buffer_byte(&lines, '\0');
    }
    return run_block(server->debugger, &lines);
}

/* `up` and `thread` last until the editor has another frame. */
static bool follow_editor(struct dap_server *server, int64_t frame)
{
    if (frame && frame != server->console.frame && !dap_select_frame(server, frame))
        return false;
    server->console.frame = frame ?: server->console.frame;
    server->keeps_selection = true;
    return true;
}

static bool names_command(struct debugger *debugger, const char *text)
{
    text = skip_spaces(text);
    return take_alias(debugger, &text) || take_user_command(debugger, &text) ||
           take_command(gdb_commands, &text);
}

/* A script's command is known only by running it, so an expression is what is tried last. */
static bool try_as_expression(struct dap_server *server, const char *text)
{
    struct debugger *debugger = server->debugger;
    if (names_command(debugger, text) || strchr(text, '\n') || !debugger_goes_on(debugger))
        return false;
    debugger->control.silence++;
    const bool succeeded = dap_show_expression(server, text, false);
    debugger->control.silence--;
    if (succeeded)
        error_clear(debugger->control.trapped);
    return succeeded;
}

static bool run_typed(struct dap_server *server, const char *text)
{
    struct buffer *output = &server->console.text;
    dap_console_flush(server);
    if (!dap_run_commands(server, text))
        return try_as_expression(server, text);
    gather_output(server);
    if (server->console.has_overflowed)
        dap_console_flush(server);
    if (output->size && output->data[output->size - 1] == '\n')
        output->size--;
    dap_set(server->body, "result", dap_text(buffer_span(output)));
    dap_set(server->body, "variablesReference", json_integer(0));
    output->size = 0;
    return true;
}

bool dap_evaluate(struct dap_server *server)
{
    const char *text = "", *context = "";
    int64_t frame = 0;
    if (!dap_require(server, "expression") || !dap_string(server, "expression", &text) ||
        !dap_string(server, "context", &context) ||
        !dap_integer(server, "frameId", 0, INT64_MAX, &frame))
        return false;
    if (strcmp(context, "repl") == 0)
        return follow_editor(server, frame) && run_typed(server, text);
    /* The interpreter may have a variable of the same name. */
    if (frame && dap_is_script_frame(server, frame))
        return debugger_error(server->debugger, "fastbt reads no variables of Python's frames.");
    return (!frame || dap_select_frame(server, frame)) &&
           dap_show_expression(server, text, strcmp(context, "clipboard") == 0);
}

/* The protocol counts columns in units of UTF-16. This is what a byte of UTF-8 adds. */
static int64_t units_of(char byte)
{
    if (continues_character((uint8_t)byte))
        return 0;
    return (uint8_t)byte >= 0xf0 ? 2 : 1;
}

static int64_t units_between(const char *start, const char *end)
{
    int64_t units = 0;
    while (start < end)
        units += units_of(*start++);
    return units;
}

/* Both count from 0. The caller frees it. */
static char *text_before_cursor(const char *text, int64_t line, int64_t column)
{
    for (; line > 0 && strchr(text, '\n'); line--)
        text = strchr(text, '\n') + 1;
    const char *end = text;
    for (; *end && *end != '\n' && (column > 0 || !units_of(*end)); end++)
        column -= units_of(*end);
    return string_format("%.*s", (int)(end - text), text);
}

bool dap_completions(struct dap_server *server)
{
    struct debugger *debugger = server->debugger;
    const char *text = "";
    int64_t frame = 0, line = 0, column = INT32_MAX;
    if (!dap_string(server, "text", &text) ||
        !dap_integer(server, "frameId", 0, INT64_MAX, &frame) ||
        !dap_integer(server, "line", 0, INT32_MAX, &line) ||
        !dap_integer(server, "column", 0, INT32_MAX, &column) || !follow_editor(server, frame))
        return false;
    AUTO_FREE char *typed = text_before_cursor(text, line - server->client.first_line,
                                               column - server->client.first_column);
    CLEANUP(completions_deinit) struct completions found = {0};
    complete_line(debugger, typed, &found);
    const json_int_t length = units_between(found.word, typed + strlen(typed));
    json_t *list = dap_list(server, "targets");
    /* Clients disagree on whether `start` counts from 0, and all can do without it. */
    for (size_t i = 0; i < MIN(found.matches.count, MOST_COMPLETIONS); i++)
        json_array_append_new(list,
                              json_pack("{so sI}", "label", json_printable(found.matches.items[i]),
                                        "length", length));
    return true;
}
