#include "cmd/triage/text_input.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "cmd/trace/scan.h"

enum { HEAD_SIZE = 64 << 10, PAUSE_MILLISECONDS = 100 };

bool head_is_of_journal(struct span head)
{
    return has_text(head, "\"__CURSOR\"");
}

bool head_is_of_reports(struct span head)
{
    /* Several, because a report may be cut at either end, or have its keys sorted. */
    static const char *const pairs[][2] = {
        {"\"schema\"", "\"signature\""},    {"\"producer\"", "\"fastbt "},
        {"\"signature_provisional\""},      {"\"found_by\"", "\"build_id\""},
        {"\"debug_file\"", "\"build_id\""}, {"\"FASTBT_RESULT\""}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (has_text(head, pairs[i][0]) && (!pairs[i][1] || has_text(head, pairs[i][1])))
            return true;
    return head_is_of_journal(head);
}

static ssize_t read_some(int descriptor, void *into, size_t room)
{
    ssize_t size;
    while ((size = read(descriptor, into, room)) < 0 && (errno == EINTR || errno == EAGAIN))
        poll(&(struct pollfd){descriptor, .events = POLLIN}, 1, -1);
    return size;
}

static bool extend_head(struct text_input *input)
{
    struct buffer *head = &input->head;
    const ssize_t size =
        read_some(input->descriptor, buffer_room(head, HEAD_SIZE), HEAD_SIZE - head->size);
    input->has_ended = size == 0;
    head->size += (size_t)MAX(size, 0);
    return size > 0;
}

struct text_input text_input_start(int descriptor)
{
    enum { MOST_PAUSES = 4 }; /* a log that never rests must not wait for a full head */
    struct text_input input = {.descriptor = descriptor};
    struct buffer *head = &input.head;
    for (int pauses = 0; head->size < HEAD_SIZE && pauses < MOST_PAUSES;) {
        if (has_text(buffer_span(head), "\n")) {
            if (!poll(&(struct pollfd){descriptor, .events = POLLIN}, 1, PAUSE_MILLISECONDS))
                break;
            pauses++;
        }
        if (!extend_head(&input))
            break;
    }
    return input;
}

void text_input_await_head(struct text_input *input)
{
    while (!input->has_ended && input->head.size < HEAD_SIZE && extend_head(input))
        continue;
}

static ssize_t read_stream(void *cookie, char *into, size_t room)
{
    struct text_input *input = cookie;
    const struct span part = span_slice(buffer_span(&input->head), input->head_given, room);
    if (!part.size)
        return input->has_ended ? 0 : read_some(input->descriptor, into, room);
    memcpy(into, part.data, part.size);
    input->head_given += part.size;
    return (ssize_t)part.size;
}

FILE *text_input_stream(struct text_input *input)
{
    FILE *stream = fopencookie(input, "r", (cookie_io_functions_t){.read = read_stream});
    if (!stream)
        memory_failed();
    return stream;
}

void text_input_deinit(struct text_input *input)
{
    buffer_deinit(&input->head);
}
