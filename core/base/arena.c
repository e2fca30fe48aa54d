#include "core/base/arena.h"

#include <sanitizer/asan_interface.h>
#include <stdarg.h>
#include <stdlib.h>

#include "core/base/buffer.h"

/* Each of many threads may have an arena with only a few things in it. */
enum { FIRST_BLOCK = 128, SMALLEST_BLOCK = 2 << 10, LARGEST_BLOCK = 1 << 20, ALIGNMENT = 8 };

struct arena_block {
    struct arena_block *next;
    uint8_t bytes[];
};

static void add_block(struct arena *arena, size_t needed)
{
    const size_t usual =
        arena->total ? MIN(MAX(arena->total, SMALLEST_BLOCK), LARGEST_BLOCK) : FIRST_BLOCK;
    const size_t size = MAX(needed, usual);
    struct arena_block *block = reallocate(NULL, 1, sizeof *block + size);
    ASAN_POISON_MEMORY_REGION(block->bytes, size);
    block->next = arena->blocks;
    *arena = (struct arena){block, block->bytes, size, arena->total + size};
}

/* Blocks are not cleared beforehand, so that pages which are never used are never touched. */
static void *take(struct arena *arena, size_t size)
{
    const size_t padded = roundup(MAX(size, 1), ALIGNMENT);
    if (padded > arena->left)
        add_block(arena, padded);
    void *bytes = arena->free;
    ASAN_UNPOISON_MEMORY_REGION(bytes, size);
    arena->free += padded;
    arena->left -= padded;
    return bytes;
}

void *arena_allocate(struct arena *arena, size_t size)
{
    return memset(take(arena, size), 0, size);
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
    void *copy = take(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_text(struct arena *arena, struct span bytes)
{
    char *copy = take(arena, bytes.size + 1);
    copy[bytes.size] = 0;
    return bytes.size ? memcpy(copy, bytes.data, bytes.size) : copy;
}

char *arena_string(struct arena *arena, const char *text)
{
    return text ? arena_text(arena, span_of_string(text)) : NULL;
}

char *arena_format(struct arena *arena, const char *format, ...)
{
    CLEANUP(buffer_deinit) struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    return arena_text(arena, buffer_span(&text));
}

void arena_deinit(struct arena *arena)
{
    while (arena->blocks) {
        struct arena_block *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
    *arena = (struct arena){0};
}
