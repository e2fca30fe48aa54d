#include "cmd/print/awaiters.h"

#include <inttypes.h>

#include "cmd/print/fit.h"

enum { SHORTEST_FOLD = 4, MOST_BRIEF_LINES = 12 };

static bool is_same_place(const struct awaiter *a, const struct awaiter *b)
{
    return a->line == b->line && strcmp(a->function, b->function) == 0;
}

static void text_awaiter(const struct text_writer *writer, const struct awaiter *awaiter)
{
    static const char start[] = "    awaited by ";
    struct buffer *out = writer->out;
    buffer_string(out, start);
    if (writer->columns && awaiter->file) {
        append_fitted_place(
            writer, (struct named_place){awaiter->function, awaiter->file, .line = awaiter->line},
            STYLE_PLAIN, strlen(start));
    } else {
        buffer_string(out, awaiter->function);
        if (awaiter->file && awaiter->line)
            buffer_format(out, " at %s:%" PRIu32, awaiter->file, awaiter->line);
        else if (awaiter->file)
            buffer_format(out, " in %s", awaiter->file);
        if (awaiter->handle && !writer->is_for_several)
            buffer_format(out, " (handle 0x%" PRIx64 ")", awaiter->handle);
    }
    buffer_byte(out, '\n');
}

void text_awaiters(const struct text_writer *writer, const struct awaiters *awaiters)
{
    for (size_t i = 0, lines = 0; awaiters && i < awaiters->count; i++, lines++) {
        if (writer->is_brief && lines == MOST_BRIEF_LINES) {
            text_line(writer, STYLE_PLAIN, "    ... and %zu more", awaiters->count - i);
            return;
        }
        text_awaiter(writer, &awaiters->items[i]);
        size_t repeats = 0;
        while (writer->is_brief && i + repeats + 1 < awaiters->count &&
               is_same_place(&awaiters->items[i], &awaiters->items[i + repeats + 1]))
            repeats++;
        if (repeats < SHORTEST_FOLD)
            continue;
        text_line(writer, STYLE_PLAIN, "    ... the line above, %zu more times", repeats);
        i += repeats;
    }
}

json_t *json_awaiters(const struct awaiters *awaiters)
{
    if (!awaiters)
        return NULL;
    json_t *list = json_array();
    array_each (one, awaiters)
        json_array_append_new(list, json_pack("{ss ss? so? so?}", "function", one->function, "file",
                                              one->file, "line",
                                              one->line ? json_integer(one->line) : NULL, "handle",
                                              one->handle ? json_address(one->handle) : NULL));
    return list;
}

uint64_t awaiters_hash(uint64_t hash, const struct awaiters *awaiters)
{
    for (size_t i = 0; awaiters && i < awaiters->count; i++)
        hash = hash_mix(hash_mix(hash, awaiters->items[i].line),
                        hash_bytes(span_of_string(awaiters->items[i].function)));
    return hash;
}
