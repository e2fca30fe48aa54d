/* An arena: many small allocations that end together. A zeroed struct is an empty arena. */
#pragma once

#include "core/base/cursor.h"

struct arena {
    struct arena_block *blocks;
    uint8_t *free;
    size_t left;
    size_t total;
};

/* Zeroed memory, aligned for any of our types. */
void *arena_allocate(struct arena *arena, size_t size);
void *arena_copy(struct arena *arena, const void *bytes, size_t size);
/* The bytes with a NUL after them. */
char *arena_text(struct arena *arena, struct span bytes);
/* A copy of `text`; NULL stays NULL. */
char *arena_string(struct arena *arena, const char *text);
char *arena_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
void arena_deinit(struct arena *arena);

#define arena_new(arena, type) ((type *)arena_allocate(arena, sizeof(type)))
