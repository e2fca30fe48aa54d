/* From one line of a client's to its result record. */
#include "cmd/gdb/commands.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/setting.h"
#include "cmd/gdb/stack.h"
#include "cmd/mi/clients.h"
#include "cmd/mi/events.h"
#include "core/base/text.h"

bool mi_select_thread(struct mi_server *server, const char *id)
{
    struct debugger *debugger = server->debugger;
    int64_t number = 0;
    const uint32_t place =
        mi_parse_integer(id, &number) ? debugger_thread_place(debugger, number) : 0;
    if (!place)
        return debugger_error(debugger, "Invalid thread id: %s", id);
    if (place != debugger->thread)
        debugger->level = 0;
    debugger->thread = place;
    return true;
}

static bool select_level(struct debugger *debugger, const char *text)
{
    struct frame_facts frame;
    int64_t level;
    if (!debugger->program)
        return debugger_error(debugger, "No registers.");
    if (!mi_parse_integer(text, &level) || level < 0 ||
        !debugger_frame_at(debugger, (size_t)level, &frame))
        return debugger_error(debugger, "Invalid frame id: %s", text);
    debugger->level = (size_t)level;
    return true;
}

static bool apply_common_options(struct mi_server *server)
{
    const struct mi_request *request = &server->request;
    struct debugger *debugger = server->debugger;
    if (request->thread_group && strcmp(request->thread_group, "i1") != 0)
        return debugger_error(debugger, "Invalid thread group for the --thread-group option");
    return (!request->thread || mi_select_thread(server, request->thread)) &&
           (!request->frame || select_level(debugger, request->frame)) &&
           (!request->language || set_language(debugger, request->language));
}

/* As in gdb, the common options last for one command, unless its job is to select. */
static bool run_with_options(struct mi_server *server, const struct mi_command *command)
{
    const struct mi_request *request = &server->request;
    struct debugger *debugger = server->debugger;
    const uint32_t thread = debugger->thread;
    const size_t level = debugger->level;
    const uint16_t language = debugger->language;
    const bool succeeded = apply_common_options(server) &&
                           debugger_can_answer(debugger, command->needs) && command->run(server);
    if (request->language)
        debugger->language = language;
    const bool keeps_selection = command->selects ? succeeded : !request->thread && !request->frame;
    if (!keeps_selection && thread <= debugger_thread_count(debugger)) {
        debugger->thread = thread;
        debugger->level = level;
    }
    if (command->selects)
        mi_note_selection(server);
    return succeeded;
}

static bool run_request(struct mi_server *server, const char **error_code)
{
    struct mi_request *request = &server->request;
    struct debugger *debugger = server->debugger;
    if (!request->command) {
        AUTO_FREE char *echo = string_format("%s\n", request->rest);
        mi_channel_stream(server->clients->current, '&', span_of_string(echo));
        return mi_run_console(server, request->rest);
    }
    const struct mi_command *command = mi_command_named(request->command);
    if (!command) {
        *error_code = "undefined-command";
        return debugger_error(debugger, "Undefined MI command: %s", request->command);
    }
    if (request->has_bad_words && !command->takes_raw_text)
        return debugger_error(debugger, "Problem parsing arguments: %s %s", request->command,
                              request->rest);
    return run_with_options(server, command);
}

static void say_error(struct mi_server *server, const struct error *error)
{
    AUTO_BUFFER lines = {0};
    append_printable_lines(error->message, &lines);
    buffer_byte(&lines, '\n');
    mi_flush_streams(server);
    mi_channel_stream(server->clients->current, '&', buffer_span(&lines));
}

bool mi_run_console(struct mi_server *server, const char *text)
{
    const struct error *error = server->debugger->control.trapped;
    const bool succeeded = run_command(server->debugger, text);
    if (!succeeded && error->message)
        say_error(server, error);
    return succeeded;
}

static void make_error_reply(struct mi_server *server, const char *message, const char *code)
{
    mi_record_deinit(&server->reply);
    server->reply = (struct mi_record){0};
    server->reply_class = "error";
    AUTO_BUFFER text = {0};
    append_printable_lines(message, &text);
    mi_bytes(&server->reply, "msg", buffer_span(&text));
    mi_string(&server->reply, "code", code);
}

void mi_answer(struct mi_server *server, struct span line)
{
    struct debugger *debugger = server->debugger;
    struct mi_channel *channel = server->clients->current;
    struct cancel *cancel = debugger->settings->sink->cancel;
    const char *error_code = NULL;
    AUTO_ERROR error = {0};
    cancel_reset(cancel);
    server->reply_class = "done";
    debugger->control.trapped = &error;
    const bool succeeded =
        mi_request_parse(line, &server->request, &error) && run_request(server, &error_code);
    debugger->control.trapped = NULL;
    /* What was found before the work was cancelled may be only a part. */
    if (is_cancelled(cancel))
        make_error_reply(server, "Quit", NULL);
    else if (!succeeded)
        make_error_reply(server, error.message ?: "The command failed.", error_code);
    else if (error.message)
        say_error(server, &error);
    cancel_reset(cancel);
    mi_flush_streams(server);
    if (!debugger->control.has_quit)
        mi_announce_selection(server);
    mi_channel_send(channel, server->request.token, '^',
                    debugger->control.has_quit ? "exit" : server->reply_class, &server->reply);
    if (!debugger->control.has_quit) {
        mi_announce_stop(server);
        mi_channel_prompt(channel);
    }
    mi_request_deinit(&server->request);
    mi_record_deinit(&server->reply);
    arena_deinit(&debugger->scratch);
    server->request = (struct mi_request){0};
    server->reply = (struct mi_record){0};
}
