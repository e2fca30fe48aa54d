/* The cache: one file for each binary, holding records and their pool. docs/internals/index.md
 * has the layout.
 *
 * A file is written whole and then renamed, so there are no locks. It can only make a run faster:
 * one that is stale, damaged or someone else's is ignored, and a failure to write is no error. */
#pragma once

#include "core/base/digest.h"
#include "core/base/replacement.h"
#include "core/locate/binary.h"

enum cache_part {
    PART_PATH, /* of the binary, for listing */
    PART_ENTRIES,
    PART_RECORDS,
    PART_POOL,
    PART_SYMBOLS_BY_ADDRESS,
    PART_SYMBOLS_BY_NAME,
    PART_SOUGHT_NAMES,
    PART_DEFINITIONS,
    PART_NAMES,
    PART_LISTING,
    PART_DWO_SEARCHES,
    PART_COUNT
};

enum cache_kind { CACHE_INDEX, CACHE_TYPES, CACHE_POINTS, CACHE_PROOFS, CACHE_KIND_COUNT };

/* Below this much .debug_info, reading DWARF is about as fast as reading a cache. */
enum { SMALLEST_WORTH_STORING = 256 << 10 };

enum { CACHE_ENTRY_SIZE = 24, CACHE_PAGE_SIZE = 1024 };

/* Of some files: which they were, and what they held. The second may be zeroed. See proof.h. */
struct stamp {
    struct digest identity, contents;
};

/* What the records were made from, and what the arrays of symbols were. */
struct cache_stamps {
    uint64_t outline; /* tells most other files apart without reading them */
    bool is_compressed;
    struct stamp records, symbols;
};

/* A mapped cache file. Each page is checked when it is first read. A zeroed one is empty. */
struct cache_file {
    struct mapped_file mapping;
    struct cache_stamps stamps;
    bool is_complete, is_shared;
    _Atomic bool is_damaged;
    struct span body, checksums, parts[PART_COUNT];
    _Atomic uint8_t *checked; /* a bit for each page */
};

/* A folder's size when it was last listed, plus what we have stored since. */
struct cache_usage {
    uint64_t size;
    double listed_at; /* 0 for never */
};

struct cache_folder {
    const char *path; /* NULL for no cache */
    uint64_t size_limit;
    bool reads_shared;         /* see shared.h */
    struct cache_usage *usage; /* saves listing it for each file stored; may be NULL */
};

/* Where a file is to be written. */
struct cache_target {
    const char *path;
    const struct file_access *access; /* NULL for its writer alone */
};

/* Each fails if the file cannot be used. */
bool cache_map(const char *path, struct mapped_file *out, struct error *error);
bool cache_file_open(const char *path, struct cache_file *out, struct error *error);
/* Takes over the mapping, unless it fails. */
bool cache_file_adopt(const struct mapped_file *mapping, struct cache_file *out,
                      struct error *error);
void cache_file_close(struct cache_file *file);
/* Whether bytes of one of its parts are sound. If not, `is_damaged` is set. */
bool cache_file_check(struct cache_file *file, struct span bytes);
/* As much of a range of a part as there is. On damage: nothing, and `is_damaged` is set. */
struct span cache_file_bytes(struct cache_file *file, enum cache_part part, uint64_t offset,
                             uint64_t size);
/* The same, up to the end of the page that the offset is in. */
struct span cache_file_rest_of_page(struct cache_file *file, enum cache_part part, uint64_t offset);

typedef ARRAY(struct span) span_array;

/* Each part is given in pieces. */
bool cache_file_write(struct cache_target target, struct cache_stamps stamps, bool is_complete,
                      const span_array parts[PART_COUNT], struct error *error);

const char *cache_kind_name(enum cache_kind kind);
/* Where an ELF file's cache file belongs, for the caller to free. */
char *cache_path_in(const char *folder, const struct elf_file *elf, enum cache_kind kind);
/* Likewise for a binary's index. */
char *cache_path(const struct cache_folder *folder, const struct binary *binary);
/* Likewise for its index of locals, types and names. */
char *cache_types_path(const struct cache_folder *folder, const struct binary *binary);
/* Likewise for the restart points of one of its files. */
char *cache_points_path(const struct cache_folder *folder, const struct elf_file *elf);
void cache_folder_create(const struct cache_folder *folder);

struct cached_file {
    uint64_t last_used; /* in nanoseconds */
    uint64_t size;
    const char *path;
    enum cache_kind kind;
    bool is_unfinished;
};
typedef ARRAY(struct cached_file) cached_file_array;

/* Our files in the folder, least recently used first. */
void cache_folder_list(const struct cache_folder *folder, struct arena *arena,
                       cached_file_array *out);
uint64_t cache_folder_size(const struct cache_folder *folder);
/* Counts a file that was just written. */
void cache_folder_count(const struct cache_folder *folder, const char *path);
/* Removes files until the rest fit the limit, and those that a killed writer left. */
void cache_folder_trim(const struct cache_folder *folder);
