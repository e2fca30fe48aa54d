#include "core/process/excerpts.h"

void excerpt_write(struct excerpt excerpt, struct buffer *out)
{
    buffer_uleb(out, excerpt.address);
    buffer_block(out, excerpt.bytes);
}

bool excerpts_read(struct span stored, excerpt_array *out)
{
    struct cursor in = cursor_over(stored);
    out->count = 0;
    while (cursor_left(&in) && !in.failed) {
        const uint64_t address = cursor_uleb(&in);
        array_push(out, (struct excerpt){address, cursor_block(&in)});
    }
    if (in.failed)
        out->count = 0;
    array_sort_by_key(out);
    return !in.failed;
}

struct excerpt excerpt_near(const excerpt_array *excerpts, uint64_t address)
{
    const size_t below = array_count_up_to(excerpts, address);
    return below ? excerpts->items[below - 1] : (struct excerpt){0};
}
