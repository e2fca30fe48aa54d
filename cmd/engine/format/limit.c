/* Members can overlap and containers can hold themselves, so a small value could print without end.
 * Its text may therefore grow only with the memory that it shows, each byte counted once. */
#include "cmd/engine/format/format.h"

enum { LEAST_TEXT = 4 << 20, TEXT_PER_BYTE = 1024 };

void format_whole(struct formatter *formatter, struct value value,
                  void (*format)(struct formatter *formatter, struct value value))
{
    struct map blocks = {0};
    formatter->whole_size = value.bytes.size;
    formatter->context->blocks_read = &blocks;
    format(formatter, value);
    formatter->context->blocks_read = NULL;
    map_deinit(&blocks);
}

bool formatter_is_full(const struct formatter *formatter)
{
    const struct frame_context *context = formatter->context;
    const uint64_t shown =
        formatter->whole_size + (uint64_t)context->blocks_read->count * READ_BLOCK_SIZE;
    if (formatter->out->size < LEAST_TEXT + TEXT_PER_BYTE * shown)
        return program_is_cancelled(context->program);
    program_note_cut(context->program,
                     "a value that shows the same memory over and over was cut at "
                     "the limit of 4 MB of text, and 1 KB for each of its bytes");
    return true;
}

bool formatter_is_too_deep(const struct formatter *formatter, uint32_t depth)
{
    if (depth >= MAX_TYPE_DEPTH)
        program_note_cut(formatter->context->program, "a value was cut at the limit of 200 levels");
    return depth >= MAX_TYPE_DEPTH;
}
