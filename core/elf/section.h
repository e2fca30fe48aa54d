/* A section hands out ranges of its contents, whether it is stored plain or compressed.
 *
 * Bytes once handed out stay in place until the file is closed, or they are evicted (eviction.h).
 * Any thread may ask. A NULL section is an empty one. */
#pragma once

#include "core/base/array.h"
#include "core/base/cursor.h"

struct section {
    const char *name;
    struct elf_file *elf;
    uint32_t name_offset, type, link, info;
    uint64_t flags, address, offset, alignment, entry_size;
    uint64_t declared_size; /* as in the section header */
    struct span stored;     /* the bytes in the file */
    uint64_t size;          /* of the contents */
    uint32_t compression;   /* an ELFCOMPRESS_ value, or 0 */
    struct inflater *inflater;
};

enum { COMPRESSION_ZLIB = 1, COMPRESSION_ZSTD = 2 };

void section_init(struct section *section);
void section_deinit(struct section *section);
struct span section_inflated_bytes(struct section *section, uint64_t offset, uint64_t size);

/* As much of [offset, offset + size) as there is. */
static inline struct span section_bytes(struct section *section, uint64_t offset, uint64_t size)
{
    if (!section)
        return (struct span){0};
    return section->inflater ? section_inflated_bytes(section, offset, size)
                             : span_slice(section->stored, offset, size);
}

static inline struct span section_all(struct section *section)
{
    return section_bytes(section, 0, UINT64_MAX);
}

static inline struct cursor section_cursor(struct section *section, uint64_t offset, uint64_t size)
{
    return cursor_over(section_bytes(section, offset, size));
}

/* NULL, and reported, if the string does not lie inside the section. */
const char *section_string(struct section *section, uint64_t offset);

/* Promises that a range will be asked for, so that it is kept when inflating passes it. */
void section_expect(struct section *section, struct range range);
/* Inflates all before `offset` now, on all processors if that is much. */
void section_advance(struct section *section, uint64_t offset);
/* Gets to `offset` by the shortest way; false if it was cancelled. A read is never cut short, so
 * that nothing made from it is partial. Work that may be cancelled calls this before it reads far.
 */
bool section_reach(struct section *section, uint64_t offset);
/* Takes part of a large plain section out of our resident set. It comes back if it is read. */
void section_drop_pages(struct section *section, uint64_t offset, uint64_t size);
/* How many of its bytes this run has inflated. */
uint64_t section_inflation_work(const struct section *section);
/* How much that no run has inflated lies on the way to `offset`; 0 if the section is plain. */
uint64_t section_distance(struct section *section, uint64_t offset);

void section_damage(const struct section *section, uint64_t offset, const char *problem,
                    const char *action);
