#include "cmd/mi/channel.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "cmd/mi/request.h"

enum { READ_SIZE = 64 << 10 };

struct mi_channel *mi_channel_open(int input, int output)
{
    struct mi_channel *channel = allocate_zeroed(1, sizeof *channel);
    channel->input = input;
    channel->output = fdopen(output, "w");
    channel->has_ended = !channel->output || input < 0;
    if (channel->output)
        setvbuf(channel->output, NULL, _IOFBF, BUFSIZ);
    else
        close(output);
    return channel;
}

void mi_channel_close(struct mi_channel *channel)
{
    close(channel->input);
    if (channel->output)
        fclose(channel->output);
    buffer_deinit(&channel->received);
    buffer_deinit(&channel->line);
    buffer_deinit(&channel->start);
    free(channel);
}

static void drop_given_lines(struct mi_channel *channel)
{
    struct buffer *received = &channel->received;
    const size_t given = channel->reader.offset;
    if (given)
        memmove(received->data, received->data + given, received->size - given);
    received->size -= given;
    channel->reader.offset = 0;
}

static void drop_excess(struct mi_channel *channel)
{
    if (channel->received.size <= MI_MAX_LINE_SIZE)
        return;
    if (!channel->start.size)
        buffer_append(&channel->start, buffer_span(&channel->received));
    /* One byte stays, so that the line is given even if nothing more of it comes. */
    channel->received.size = 1;
    channel->reader.searched = 0;
}

void mi_channel_receive(struct mi_channel *channel)
{
    drop_given_lines(channel);
    drop_excess(channel);
    const ssize_t size =
        read(channel->input, buffer_room(&channel->received, READ_SIZE), READ_SIZE);
    if (size > 0)
        channel->received.size += (size_t)size;
    else if (size < 0 && errno == EAGAIN)
        poll(&(struct pollfd){channel->input, .events = POLLIN}, 1, -1);
    else if (!size || errno != EINTR)
        channel->has_ended = true;
}

bool mi_channel_next(struct mi_channel *channel, struct span *out)
{
    struct span line;
    if (!line_next(&channel->reader, buffer_span(&channel->received), channel->has_ended, &line))
        return false;
    channel->line.size = 0;
    buffer_append(&channel->line, channel->start.size ? buffer_span(&channel->start) : line);
    buffer_text(&channel->line);
    buffer_deinit(&channel->start);
    *out = buffer_span(&channel->line);
    return true;
}

static void put(struct mi_channel *channel, struct span text)
{
    if (channel->output && text.size)
        fwrite(text.data, text.size, 1, channel->output);
}

void mi_channel_send(struct mi_channel *channel, const char *token, char kind, const char *class,
                     const struct mi_record *results)
{
    AUTO_BUFFER line = {0};
    buffer_format(&line, "%s%c%s", token, kind, class);
    if (results)
        buffer_append(&line, buffer_span(&results->text));
    buffer_byte(&line, '\n');
    put(channel, buffer_span(&line));
}

void mi_channel_stream(struct mi_channel *channel, char kind, struct span text)
{
    AUTO_BUFFER records = {0};
    for (size_t at = 0; at < text.size;) {
        const uint8_t *end = memchr(text.data + at, '\n', text.size - at);
        const size_t length = end ? (size_t)(end - text.data) + 1 - at : text.size - at;
        buffer_byte(&records, (uint8_t)kind);
        mi_append_quoted(span_slice(text, at, length), &records);
        buffer_byte(&records, '\n');
        at += length;
    }
    put(channel, buffer_span(&records));
    if (channel->output)
        fflush(channel->output);
}

void mi_channel_prompt(struct mi_channel *channel)
{
    put(channel, span_of_string("(gdb) \n"));
    if (channel->output && (fflush(channel->output) || ferror(channel->output)))
        channel->has_ended = true;
}
