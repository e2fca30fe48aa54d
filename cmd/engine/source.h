/* Places in the source, and its lines. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/error.h"

/* A place in the program. Frames at the same place share one. */
struct source_location {
    const char *function; /* NULL if unknown, like the others */
    const char *file;
    const char *full_path; /* for opening, not for printing */
    uint32_t line;
    const char *module;   /* its path */
    const char *library;  /* its name in the link map; NULL for the executable and the vdso */
    struct span build_id; /* its module's */
    uint64_t offset;      /* the pc, as an address in the module's file */
    int64_t built_at;     /* when that file was written, in seconds since 1970; 0 if unknown */
    bool has_debug_information;
    bool is_one_of_several; /* the linker folded functions here, and nothing tells which it was */
    bool hides_address;     /* gdb leaves the pc out */
};

/* A zeroed one is empty. */
struct source_text {
    struct buffer text;
    uint64_t line_count;
    size_t *marks; /* the offsets of lines at regular steps */
    int64_t written_at;
};

void source_deinit(struct source_text *source);
#define AUTO_SOURCE CLEANUP(source_deinit) struct source_text

bool source_read(const struct source_location *location, struct source_text *source,
                 struct error *error);
/* The last few files, for one who shows many places. A zeroed one is empty. */
struct source_cache {
    struct cached_source {
        uint64_t key; /* of the file's identity and its last change; 0 if it must be read again */
        struct source_text text;
    } slots[8];
    size_t next;
};

/* Reads the file unless it is kept and unchanged. NULL if it cannot; else good until the next call.
 */
const struct source_text *source_cache_read(struct source_cache *cache,
                                            const struct source_location *location);
void source_cache_deinit(struct source_cache *cache);

/* Whether it was written after the program was, so that the program's lines may be others. */
bool source_is_newer(const struct source_text *source, const struct source_location *location);
#define NEWER_SOURCE_WARNING "Source file is more recent than executable."
/* Appends a line, safe to print. False if the file has no such line. */
bool source_whole_line(const struct source_text *source, uint64_t line, struct buffer *out);
/* The same, cut to the width of a wide screen. */
bool source_line(const struct source_text *source, uint64_t line, struct buffer *out);
