/* What an address is, for the engine's own use. The caller asks until the answer is sound. */
#pragma once

#include "cmd/engine/heap/malloc.h"

/* Strings are put in `arena`. */
void heap_describe(struct heap *heap, uint64_t address, struct arena *arena,
                   struct address_facts *out);
/* Damage at what the first thread has in hand, or the first by address, or else in the lists of
 * cached chunks. */
bool heap_find_damage(struct heap *heap, struct arena *arena, struct heap_damage *out);

/* The class whose complete object starts with this word, by its virtual table; or NULL. */
const char *class_of_virtual_table(struct program *program, uint64_t table, struct arena *arena);
/* Such as "jemalloc", or "the program's own allocator". NULL if nothing replaces glibc's malloc. */
const char *other_allocator(struct program *program);
