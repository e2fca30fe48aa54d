/* Go's table of functions, which every Go program keeps for its own tracebacks: names, lines,
 * inlined calls and frame sizes. The formats are those of Go 1.18 and 1.20 (runtime/symtab.go).
 *
 * A pc here is an offset from the start of Go's text. */
#pragma once

#include "core/base/array.h"
#include "core/base/cursor.h"

struct pclntab {
    uint8_t word_size, pc_quantum;
    bool is_since_1_20;
    uint64_t function_count;
    struct span names, units, files, pc_values, functions;
    struct span function_data; /* from moduledata.gofunc on; empty if that was not found */
};

enum { GO_IS_TOP_FRAME = 1, GO_WRITES_SP = 2, GO_IS_ASSEMBLY = 4 };

struct go_function {
    const char *name;
    struct range code;
    uint8_t flags;
    uint32_t argument_size;
    uint32_t first_file;                       /* of its unit, in `units` */
    uint32_t sp_table, file_table, line_table; /* in `pc_values`; 0 if absent */
    uint32_t inline_table, inline_tree;        /* the tree is in `function_data` */
    uint32_t map_table;                        /* says which of the collector's maps holds */
    uint32_t argument_maps, local_maps, stack_objects; /* in `function_data` */
    bool spills_lazily; /* an argument that came in a register may not be in its slot */
};

enum go_pointer { GO_NO_POINTER, GO_LIVE_POINTER, GO_DEAD_POINTER };

/* The function at a pc, or one that was inlined into it there. */
struct go_level {
    const char *function, *file; /* the file may be NULL */
    uint32_t line;
};
typedef ARRAY(struct go_level) go_level_array;

/* False unless the bytes start with a table of a known format. */
bool pclntab_parse(struct span bytes, struct pclntab *out);
/* From the first function's entry to the end of the last. */
struct range pclntab_code(const struct pclntab *table);
/* Whether `function_data` has inlined calls and collector's maps where the functions say. */
bool pclntab_fits_function_data(const struct pclntab *table);
bool pclntab_function_at(const struct pclntab *table, uint64_t pc, struct go_function *out);
/* How far sp is below where it was on entry. */
bool pclntab_frame_size(const struct pclntab *table, const struct go_function *function,
                        uint64_t pc, uint64_t *out);
/* What the collector knows of a word during a call. `offset` counts from the first argument, or if
 * it is negative from the end of the locals. A word that is never live counts as a pointer only if
 * `is_pointer`. */
enum go_pointer pclntab_pointer_at(const struct pclntab *table, const struct go_function *function,
                                   uint64_t pc, int64_t offset, bool is_pointer);
/* Replaces `out`, innermost first. If the inlined calls cannot be read, it has only the function,
 * without a line. */
void pclntab_levels(const struct pclntab *table, const struct go_function *function, uint64_t pc,
                    go_level_array *out);
