#include "cmd/mi/clients.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "cmd/gdb/client_streams.h"
#include "cmd/gdb/script.h"
#include "cmd/mi/events.h"
#include "cmd/mi/mi.h"

enum { MAX_CLIENTS = 16 };

int mi_version_named(const char *interpreter)
{
    if (strcmp(interpreter, "mi2") == 0)
        return 2;
    return strcmp(interpreter, "mi") == 0 || strcmp(interpreter, "mi3") == 0 ? 3 : 0;
}

static ssize_t write_stream(const struct mi_clients *clients, char kind, const char *text,
                            size_t size)
{
    if (clients->current)
        mi_channel_stream(clients->current, kind, (struct span){(const uint8_t *)text, size});
    return (ssize_t)size;
}

static ssize_t write_console(void *clients, const char *text, size_t size)
{
    return write_stream(clients, '~', text, size);
}

static ssize_t write_log(void *clients, const char *text, size_t size)
{
    return write_stream(clients, '&', text, size);
}

/* The protocol's records of status are for downloads, and every client shows its log. */
static void show_progress(void *clients, const char *text)
{
    AUTO_FREE char *line = string_format("fastbt: %s\n", text);
    write_log(clients, line, strlen(line));
}

/* Gives the debugger's output to a client, or for NULL to the prompt. */
static void direct_output_to(struct mi_server *server, struct mi_channel *channel)
{
    struct mi_clients *clients = server->clients;
    struct sink *sink = server->debugger->settings->sink;
    pthread_mutex_lock(&sink->lock);
    clients->current = channel;
    sink->out = channel ? clients->console : clients->plain_out;
    sink->errors = channel ? clients->log : clients->plain_errors;
    sink->progress_listener = (struct progress_listener){channel ? show_progress : NULL, clients};
    pthread_mutex_unlock(&sink->lock);
}

void mi_flush_streams(struct mi_server *server)
{
    struct mi_clients *clients = server->clients;
    client_take_stray_output(clients->stray_output, clients->console);
    debugger_say_diagnostics(server->debugger);
}

void mi_announce(struct mi_server *server, char kind, const char *class,
                 const struct mi_record *results)
{
    array_each (channel, &server->clients->all) {
        mi_channel_send(*channel, "", kind, class, results);
        if (*channel != server->clients->current && (*channel)->output)
            fflush((*channel)->output);
    }
}

static struct mi_channel *add_client(struct mi_server *server, int input, int output)
{
    struct mi_clients *clients = server->clients;
    struct mi_channel *channel = mi_channel_open(input, output);
    clients->console = clients->console ?: client_stream_open(clients, write_console);
    clients->log = clients->log ?: client_stream_open(clients, write_log);
    array_push(&clients->all, channel);
    AUTO_RECORD group = {0};
    mi_string(&group, "id", "i1");
    mi_channel_send(channel, "", '=', "thread-group-added", &group);
    return channel;
}

static int private_copy(int descriptor)
{
    return fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

static void begin(struct front_end *front_end, struct debugger *debugger)
{
    struct mi_server *server = (struct mi_server *)front_end;
    server->debugger = debugger;
    server->clients->plain_out = debugger->settings->sink->out;
    server->clients->plain_errors = debugger->settings->sink->errors;
    if (!front_end->serve)
        return;
    debugger->control.has_screen = false;
    const struct client_descriptors standard = client_take_standard_streams();
    server->clients->main = add_client(server, standard.input, standard.output);
    server->clients->stray_output = standard.stray_output;
    direct_output_to(server, server->clients->main);
    debugger_catch_interrupts(debugger, SA_RESTART);
}

static void end(struct front_end *front_end)
{
    struct mi_server *server = (struct mi_server *)front_end;
    const struct mi_channel *main = server->clients->main;
    direct_output_to(server, NULL);
    if (main && main->output) {
        dup2(main->input, STDIN_FILENO);
        dup2(fileno(main->output), STDOUT_FILENO);
    }
}

/* The rest of a block such as `define`, from the client that began it. */
struct client_input {
    struct input input;
    struct mi_server *server;
};

static const char *read_block_line(struct input *input, size_t depth)
{
    struct mi_server *server = ((struct client_input *)input)->server;
    struct mi_channel *channel = server->clients->current;
    struct span line;
    mi_flush_streams(server);
    AUTO_FREE char *prompt = string_format("%*s>", (int)MAX(depth, 1) - 1, "");
    mi_channel_stream(channel, '~', span_of_string(prompt));
    while (!mi_channel_next(channel, &line)) {
        if (channel->has_ended)
            return NULL;
        mi_channel_receive(channel);
    }
    if (line.size <= MI_MAX_LINE_SIZE && !memchr(line.data, '\0', line.size))
        return (const char *)line.data;
    input->problem = "A line of the block is too long, or has a NUL byte.";
    return NULL;
}

static void answer_received(struct mi_server *server, struct mi_channel *channel)
{
    struct control *control = &server->debugger->control;
    struct input *outer_input = control->input;
    const bool had_screen = control->has_screen;
    control->has_screen = false;
    direct_output_to(server, channel);
    for (struct span line; !control->has_quit && mi_channel_next(channel, &line);) {
        struct client_input input = {{.read = read_block_line}, server};
        control->input = &input.input;
        mi_answer(server, line);
        control->input = outer_input;
    }
    direct_output_to(server, server->clients->main);
    control->has_screen = had_screen;
}

static void drop_ended(struct mi_clients *clients)
{
    size_t kept = 0;
    array_each (channel, &clients->all)
        if ((*channel)->has_ended && *channel != clients->main)
            mi_channel_close(*channel);
        else
            clients->all.items[kept++] = *channel;
    clients->all.count = kept;
}

/* Waits for requests, and answers them. True if `other`, which may be -1, can be read. */
static bool serve_once(struct mi_server *server, int other)
{
    struct mi_clients *clients = server->clients;
    struct pollfd waits[MAX_CLIENTS + 1];
    const size_t count = clients->all.count;
    for (size_t i = 0; i < count; i++)
        waits[i] = (struct pollfd){clients->all.items[i]->input, .events = POLLIN};
    waits[count] = (struct pollfd){other, .events = POLLIN};
    if (poll(waits, count + 1, -1) <= 0)
        return false;
    for (size_t i = 0; i < count && !server->debugger->control.has_quit; i++)
        if (waits[i].revents) {
            mi_channel_receive(clients->all.items[i]);
            answer_received(server, clients->all.items[i]);
        }
    drop_ended(clients);
    return waits[count].revents != 0;
}

static void serve(struct front_end *front_end)
{
    struct mi_server *server = (struct mi_server *)front_end;
    struct mi_channel *main = server->clients->main;
    mi_note_selection(server);
    mi_flush_streams(server);
    mi_announce_stop(server);
    mi_channel_prompt(main);
    while (!main->has_ended && !server->debugger->control.has_quit)
        serve_once(server, -1);
}

static bool serve_until_typed(struct front_end *front_end)
{
    struct mi_server *server = (struct mi_server *)front_end;
    const struct debugger *debugger = server->debugger;
    /* Ctrl-C ends poll's wait all the same, but must not cut a record short. */
    if (debugger->control.has_terminal)
        debugger_catch_interrupts(debugger, SA_RESTART);
    mi_announce_selection(server);
    mi_announce_stop(server);
    for (bool is_typed = false; !is_typed;) {
        is_typed = serve_once(server, STDIN_FILENO);
        if (debugger->control.has_quit || !debugger_goes_on(debugger))
            return false;
    }
    return true;
}

static bool open_terminal(struct front_end *front_end, const char *interpreter, const char *path)
{
    struct mi_server *server = (struct mi_server *)front_end;
    struct debugger *debugger = server->debugger;
    if (!mi_version_named(interpreter))
        return debugger_error(debugger, "Interpreter `%s' unrecognized", interpreter);
    if (server->clients->all.count == MAX_CLIENTS)
        return debugger_error(debugger, "No more than %d clients are served.", MAX_CLIENTS);
    const int terminal = open(path, O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (terminal < 0)
        return debugger_error(debugger, "%s: %s.", path, strerror(errno));
    /* Records would overwrite a file, and a pipe would give them back as requests. */
    if (!isatty(terminal)) {
        close(terminal);
        return debugger_error(debugger, "%s is not a terminal.", path);
    }
    mi_channel_prompt(add_client(server, terminal, private_copy(terminal)));
    mi_note_selection(server);
    front_end->serve_until_typed = serve_until_typed;
    return true;
}

static void notify(struct front_end *front_end, enum debugger_event event)
{
    struct mi_server *server = (struct mi_server *)front_end;
    if (server->clients->all.count)
        mi_announce_event(server, event);
}

struct front_end *mi_create(int version)
{
    struct mi_server *server = allocate_zeroed(1, sizeof *server);
    struct mi_clients *clients = allocate_zeroed(1, sizeof *clients);
    server->front_end = (struct front_end){.begin = begin,
                                           .end = end,
                                           .serve = version ? serve : NULL,
                                           .notify = notify,
                                           .open_terminal = open_terminal};
    server->clients = clients;
    clients->stray_output = -1;
    return &server->front_end;
}

void mi_destroy(struct front_end *front_end)
{
    struct mi_server *server = (struct mi_server *)front_end;
    struct mi_clients *clients = server->clients;
    array_each (channel, &clients->all)
        mi_channel_close(*channel);
    array_deinit(&clients->all);
    array_deinit(&clients->threads);
    array_deinit(&clients->libraries);
    map_deinit(&clients->register_hashes);
    object_delete_children(&server->variables, &server->variables.top);
    if (clients->console) {
        fclose(clients->console);
        fclose(clients->log);
    }
    if (clients->stray_output >= 0)
        close(clients->stray_output);
    free(clients);
    free(server);
}
