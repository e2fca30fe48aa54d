/* What the compilers and the linker left in one binary, as plain data. */
#pragma once

#include "cmd/engine/files.h"
#include "core/elf/linker.h"

struct share {
    uint64_t part, whole;
};

/* A table that leads from addresses to something else, and the code that it does that for. */
struct table_survey {
    bool is_present;
    struct share code;
};

enum discard_marks { MARKED_ZERO = 1, MARKED_OFFSET = 2, MARKED_ALL_ONES = 4 };

struct leftovers {
    uint64_t functions, bytes, sequences;
    uint64_t overlapping; /* functions that claim addresses of live code */
    uint64_t overlap_end; /* of what they claim, or reach by wrapping round from all ones */
    unsigned marks;
};

struct compiler {
    const char *name;
    uint64_t units;
};

struct surveyed_function {
    uint64_t key; /* the same for the same function in another link */
    const char *symbol;
    const char *directory; /* that its unit was compiled in */
    size_t range_count;
    const struct range *ranges; /* in the compiler's order */
};

struct misalignment {
    const char *file, *name;
    uint64_t offset, alignment;
};

/* Why libdw misses a function or a line. */
enum libdw_gap {
    GAP_ZSTD,
    GAP_ARANGES,
    GAP_DISCARDED,
    GAP_SPLIT,
    GAP_SUPPLEMENT,
    GAP_LTO,
    GAP_OTHER,
    GAP_COUNT
};

struct libdw_misses {
    uint64_t functions, lines;
    uint64_t example; /* an address */
};

struct libdw_survey {
    const char *version;
    const char *problem; /* why there is no answer, as words that follow "libdw"; or NULL */
    size_t sample_size;  /* in functions */
    struct share functions, lines;
    struct libdw_misses misses[GAP_COUNT];
};

struct survey {
    const char *path;
    struct session *session;
    struct binary *binary;
    struct index *index;
    struct dwarf *dwarf; /* NULL if there is none */
    struct arena arena;

    enum linker linker;
    ARRAY(struct compiler) compilers;
    unsigned dwarf_versions; /* bit N for version N */
    struct table_survey gdb_index, debug_names, aranges, eh_frame_hdr;
    uint32_t gdb_index_version;
    uint64_t gdb_index_names, debug_names_tables;
    struct share gdb_index_named; /* the code in units that some name leads to */
    uint64_t gdb_index_kindless;  /* names not marked as a type, a variable or a function */
    struct leftovers discarded;
    uint64_t folded_functions, folded_places;
    ARRAY(struct misalignment) misaligned;
    struct share cfi;            /* in bytes */
    struct share frame_pointers; /* in functions that have CFI */
    uint64_t late_frame_pointers;
    struct libdw_survey libdw;
    double index_milliseconds, lookup_microseconds;

    ARRAY(struct surveyed_function) functions; /* by key */
    struct map unit_names;                     /* by hash */
};

/* Its session must have been started. Fails if the file cannot be read. */
bool survey_file(struct survey *survey, const char *path, struct error *error);
void survey_deinit(struct survey *survey);

/* The parts of survey_file. */
void survey_units(struct survey *survey);
void survey_debug_tables(struct survey *survey);
void survey_cfi(struct survey *survey);
void survey_libdw(struct survey *survey);
void survey_note_compiler(struct survey *survey, const char *producer, uint64_t units);

/* A path without the folder that it was compiled in. */
const char *path_within(const char *path, const char *directory);
/* How much of `whole` the parts cover. Normalises both. */
struct share share_of(range_array *parts, range_array *whole);

/* Rounded down, so that 100 means all. */
static inline double share_percent(struct share share)
{
    return share.whole ? (double)(uint64_t)((double)share.part * 1000 / (double)share.whole) / 10
                       : 0;
}
