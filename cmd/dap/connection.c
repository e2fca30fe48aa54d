#include "cmd/dap/connection.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "cmd/gdb/extension.h"
#include "cmd/print/json.h"
#include "core/base/text.h"

/* With so much waiting, no more is read. */
enum { MOST_QUEUED = 4096, MOST_QUEUED_SIZE = 4 * DAP_MAX_MESSAGE_SIZE };
enum { TICK_MS = 100, LONG_WORK_MS = 500, READER_STACK_SIZE = 8 << 20 };

struct queued_request {
    struct dap_message message;
    bool is_cancelled;
};

struct dap_connection {
    struct client_descriptors descriptors;
    struct cancel *cancel;
    pthread_t worker, reader;
    int closing; /* an eventfd that ends the reader; -1 if there is no reader */

    pthread_mutex_t lock; /* of what follows, down to the next lock */
    pthread_cond_t arrival;
    ARRAY(struct queued_request) queue;
    size_t queued_size;
    bool has_ended, allows_progress;
    struct {
        bool exists, shows_progress;
        json_int_t seq;
        double since;
        char *progress; /* that the client has yet to hear of; or NULL */
    } running;

    pthread_mutex_t output_lock;
    json_int_t last_seq;
    atomic_bool is_broken; /* nobody reads what is sent */
};

/* A running script notices an interruption only if its own thread makes it, so that thread is sent
 * a signal. One that comes late does nothing, since the token decides. */
enum { NUDGE = SIGURG };
static const struct extension *nudged_extension;

static void on_nudge(int signal_number)
{
    (void)signal_number;
    if (nudged_extension)
        nudged_extension->interrupt();
}

json_t *dap_text(struct span bytes)
{
    AUTO_BUFFER text = {0};
    for (size_t start = 0, end = 0; end <= bytes.size && bytes.size; end++) {
        if (end < bytes.size && bytes.data[end] != '\n' && bytes.data[end] != '\t')
            continue;
        append_printable(span_slice(bytes, start, end - start), &text);
        if (end < bytes.size)
            buffer_byte(&text, bytes.data[end]);
        start = end + 1;
    }
    return json_string(buffer_text(&text)) ?: json_string("?");
}

static bool write_whole(int descriptor, struct span bytes)
{
    for (size_t done = 0; done < bytes.size;) {
        const ssize_t size = write(descriptor, bytes.data + done, bytes.size - done);
        if (size >= 0)
            done += (size_t)size;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){descriptor, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return false;
    }
    return true;
}

static void send_message(struct dap_connection *connection, json_t *message)
{
    AUTO_BUFFER body = {0}, whole = {0};
    pthread_mutex_lock(&connection->output_lock);
    json_object_set_new(message, "seq", json_integer(++connection->last_seq));
    json_append(message, &body);
    buffer_format(&whole, "Content-Length: %zu\r\n\r\n", body.size);
    buffer_append(&whole, buffer_span(&body));
    if (!write_whole(connection->descriptors.output, buffer_span(&whole)))
        connection->is_broken = true;
    pthread_mutex_unlock(&connection->output_lock);
}

void dap_send_event(struct dap_connection *connection, const char *name, json_t *body)
{
    send_message(connection,
                 json_pack("{ss ss so*}", "type", "event", "event", name, "body", body));
}

static const char *command_of(const struct dap_message *request)
{
    return json_string_value(json_object_get(request->json, "command")) ?: "";
}

void dap_respond(struct dap_connection *connection, const struct dap_message *request,
                 const char *failure, json_t *body)
{
    send_message(connection,
                 json_pack("{ss sI ss sb so* so}", "type", "response", "request_seq", request->seq,
                           "command", command_of(request), "success", !failure, "message",
                           failure ? dap_text(span_of_string(failure)) : NULL, "body",
                           body ?: json_object()));
}

/* The functions from here to the reader's loop are called with the lock held. */

static json_t *progress_id(const struct dap_connection *connection)
{
    return json_sprintf("%" JSON_INTEGER_FORMAT, connection->running.seq);
}

static bool is_long_at_work(const struct dap_connection *connection)
{
    return connection->running.exists &&
           clock_milliseconds() - connection->running.since >= LONG_WORK_MS;
}

static void show_progress(struct dap_connection *connection)
{
    if (!connection->allows_progress || !is_long_at_work(connection))
        return;
    AUTO_FREE char *text = connection->running.progress;
    connection->running.progress = NULL;
    if (!connection->running.shows_progress)
        dap_send_event(connection, "progressStart",
                       json_pack("{so ss sI sb ss*}", "progressId", progress_id(connection),
                                 "title", "fastbt", "requestId", connection->running.seq,
                                 "cancellable", true, "message", text));
    else if (text)
        dap_send_event(
            connection, "progressUpdate",
            json_pack("{so ss*}", "progressId", progress_id(connection), "message", text));
    connection->running.shows_progress = true;
}

static void cancel_running(struct dap_connection *connection)
{
    if (!connection->running.exists || is_cancelled(connection->cancel))
        return;
    cancel_request(connection->cancel);
    pthread_kill(connection->worker, NUDGE);
}

static void take_cancellation(struct dap_connection *connection, const json_t *arguments)
{
    const json_t *seq = json_object_get(arguments, "requestId");
    json_t *running = progress_id(connection);
    if (json_equal(running, json_object_get(arguments, "progressId")) ||
        (json_is_integer(seq) && json_integer_value(seq) == connection->running.seq))
        cancel_running(connection);
    json_decref(running);
    array_each (request, &connection->queue)
        if (json_is_integer(seq) && json_integer_value(seq) == request->message.seq)
            request->is_cancelled = true;
}

static void receive(void *context, struct dap_message message)
{
    struct dap_connection *connection = context;
    const char *command = command_of(&message);
    if (strcmp(command, "cancel") == 0)
        take_cancellation(connection, json_object_get(message.json, "arguments"));
    /* The user has given up waiting. */
    if (strcmp(command, "disconnect") == 0 && is_long_at_work(connection))
        cancel_running(connection);
    array_push(&connection->queue, (struct queued_request){message, false});
    connection->queued_size += message.size;
    pthread_cond_signal(&connection->arrival);
}

static void read_more(struct dap_connection *connection, struct dap_framer *framer)
{
    uint8_t bytes[BUFSIZ];
    const ssize_t size = read(connection->descriptors.input, bytes, sizeof bytes);
    if (size > 0) {
        dap_framer_feed(framer, (struct span){bytes, (size_t)size});
    } else if (!size || (errno != EINTR && errno != EAGAIN)) {
        dap_framer_abandon(framer);
        connection->has_ended = true;
        pthread_cond_signal(&connection->arrival);
    }
}

/* False once the connection is closing. It lets go of the lock while it waits. */
static bool attend(struct dap_connection *connection, struct dap_framer *framer)
{
    const bool reads = !connection->has_ended && connection->queue.count < MOST_QUEUED &&
                       connection->queued_size < MOST_QUEUED_SIZE;
    const bool ticks =
        connection->running.exists || connection->queue.count || dap_framer_awaits_pause(framer);
    struct pollfd waits[] = {
        {connection->closing, .events = POLLIN},
        {reads ? connection->descriptors.input : -1, .events = POLLIN},
        {connection->is_broken ? -1 : connection->descriptors.output, .events = 0},
    };
    pthread_mutex_unlock(&connection->lock);
    const int ready = poll(waits, COUNT_OF(waits), ticks ? TICK_MS : -1);
    pthread_mutex_lock(&connection->lock);
    if (waits[1].revents)
        read_more(connection, framer);
    else if (reads && !ready && dap_framer_awaits_pause(framer))
        dap_framer_abandon(framer);
    if (waits[2].revents)
        connection->is_broken = true;
    if (connection->is_broken) {
        cancel_running(connection);
        pthread_cond_signal(&connection->arrival);
    }
    show_progress(connection);
    return !waits[0].revents;
}

static void *read_requests(void *context)
{
    struct dap_connection *connection = context;
    struct dap_framer framer = {.receive = receive, .receiver = connection};
    pthread_mutex_lock(&connection->lock);
    while (attend(connection, &framer))
        continue;
    pthread_mutex_unlock(&connection->lock);
    dap_framer_deinit(&framer);
    return NULL;
}

/* Signals are for the debugger's thread. jansson recurses, so the stack's size is not left to the
 * user's limits. */
static bool start_reader(struct dap_connection *connection)
{
    pthread_attr_t attributes;
    sigset_t all, before;
    sigfillset(&all);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, READER_STACK_SIZE);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    const int failure = pthread_create(&connection->reader, &attributes, read_requests, connection);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return !failure;
}

struct dap_connection *dap_connection_open(struct client_descriptors descriptors,
                                           const struct debugger *debugger)
{
    struct dap_connection *connection = allocate_zeroed(1, sizeof *connection);
    *connection = (struct dap_connection){.descriptors = descriptors,
                                          .cancel = debugger->settings->sink->cancel,
                                          .worker = pthread_self(),
                                          .closing = eventfd(0, EFD_CLOEXEC),
                                          .lock = PTHREAD_MUTEX_INITIALIZER,
                                          .arrival = PTHREAD_COND_INITIALIZER,
                                          .output_lock = PTHREAD_MUTEX_INITIALIZER};
    nudged_extension = debugger->extension;
    sigaction(NUDGE, &(struct sigaction){.sa_handler = on_nudge, .sa_flags = SA_RESTART}, NULL);
    json_object_seed(0); /* before there are two threads */
    if (descriptors.input < 0 || connection->closing < 0 || !start_reader(connection)) {
        sink_say(debugger->settings->sink, "cannot read requests");
        close(connection->closing);
        connection->closing = -1;
        connection->has_ended = true;
    }
    return connection;
}

void dap_connection_close(struct dap_connection *connection)
{
    if (connection->closing >= 0) {
        eventfd_write(connection->closing, 1);
        pthread_join(connection->reader, NULL);
        close(connection->closing);
    }
    array_each (request, &connection->queue)
        json_decref(request->message.json);
    array_deinit(&connection->queue);
    free(connection->running.progress);
    free(connection);
}

bool dap_next_request(struct dap_connection *connection, struct dap_message *out)
{
    pthread_mutex_lock(&connection->lock);
    while (!connection->queue.count && !connection->has_ended && !connection->is_broken)
        pthread_cond_wait(&connection->arrival, &connection->lock);
    const bool has_one = connection->queue.count && !connection->is_broken;
    if (has_one) {
        struct queued_request *first = connection->queue.items;
        *out = first->message;
        cancel_reset(connection->cancel);
        if (first->is_cancelled)
            cancel_request(connection->cancel);
        memmove(first, first + 1, --connection->queue.count * sizeof *first);
        connection->queued_size -= out->size;
        connection->running.exists = true;
        connection->running.seq = out->seq;
        connection->running.since = clock_milliseconds();
    }
    pthread_mutex_unlock(&connection->lock);
    return has_one;
}

bool dap_finish_request(struct dap_connection *connection)
{
    pthread_mutex_lock(&connection->lock);
    const bool was_cancelled = is_cancelled(connection->cancel);
    cancel_reset(connection->cancel);
    if (connection->running.shows_progress)
        dap_send_event(connection, "progressEnd",
                       json_pack("{so}", "progressId", progress_id(connection)));
    free(connection->running.progress);
    memset(&connection->running, 0, sizeof connection->running);
    pthread_mutex_unlock(&connection->lock);
    return was_cancelled;
}

void dap_allow_progress(struct dap_connection *connection)
{
    pthread_mutex_lock(&connection->lock);
    connection->allows_progress = true;
    pthread_mutex_unlock(&connection->lock);
}

void dap_note_progress(struct dap_connection *connection, const char *text)
{
    pthread_mutex_lock(&connection->lock);
    free(connection->running.progress);
    connection->running.progress = string_format("%s", text);
    pthread_mutex_unlock(&connection->lock);
}
