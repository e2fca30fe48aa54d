/* A function record: all that a backtrace needs of one function, and nothing that refers to DWARF.
 *
 * It is a string of varints, read in place; docs/internals/index.md has the layout. Addresses are
 * those of the file. Code that has lines but no function gets a record without a name. */
#pragma once

#include "index/records/pool.h"

/* How much a record holds. */
enum record_detail {
    RECORD_LINES,     /* names, lines and inlined calls */
    RECORD_ARGUMENTS, /* and parameters and call sites: what a backtrace needs */
    RECORD_LOCALS,    /* blocks, locals and whole types, but no lines or call sites */
};

enum record_flags {
    RECORD_LISTS_TAIL_CALLS = 1, /* its call sites include every tail call */
    RECORD_IS_MAIN = 2,
    RECORD_IS_FOLDED = 4, /* the linker gave other functions the same code */
    /* As gcc does: a location in a register ends just before a call that can change it. */
    RECORD_ENDS_RANGES_AT_CALLS = 8,
    RECORD_IS_HIDDEN_MAIN = 16, /* gdb finds no function by its name */
    RECORD_HAS_BARE_NAME = 32,  /* its DWARF leaves out namespaces and classes */
    RECORD_NAMES_UNIT = 64,     /* as a detailed one does */
    RECORD_LACKS_SCOPES = 128,  /* some of its inlined calls or blocks could not be read */
    RECORD_HIDES_NAMES = 256, /* a detailed one may have `using`, enumerators or types of its own */
};

struct record {
    const struct pool *pool;
    uint64_t entry; /* also what its addresses are relative to */
    uint32_t flags;
    uint16_t language;
    uint64_t unit_offset;   /* of its CU, with RECORD_NAMES_UNIT */
    struct span frame_base; /* a location */
    struct span rows, call_sites, definitions, folded_records, scope;
    struct span row_directory, call_directory, definition_directory;
};

/* A function, a function inlined into it, or a block of either. */
struct scope {
    struct span ranges;
    pool_id origin; /* 0 for a block, and for code without a function */
    pool_id call_file;
    uint32_t call_line, call_column;
    struct span variables, child_directory, children;
};
typedef ARRAY(struct scope) scope_array;

enum origin_flags {
    ORIGIN_IS_NORETURN = 1,
    ORIGIN_IS_ARTIFICIAL = 2,
    ORIGIN_SAYS_INLINE = 4,
    ORIGIN_IS_NESTED = 8, /* it sees another function's variables; only in a detailed record */
};

/* What all copies of a function share. */
struct origin {
    const char *symbol;    /* the linkage name, else the plain one; NULL if neither can be read */
    const char *shown;     /* the name to show, where that does not follow from `symbol` */
    const char *enclosing; /* a lambda's function, where its name does not tell that; or NULL */
    uint64_t definition;
    uint32_t flags;
};

struct source_file {
    const char *shown, *full; /* NULL if unknown */
};

enum variable_kind {
    VARIABLE_LOCAL,
    VARIABLE_PARAMETER,
    /* These two are not in scope, but gdb lists them. */
    VARIABLE_OF_LOST_BLOCK, /* of a block that this copy of the function does not have */
    VARIABLE_LABEL,         /* its location is empty unless it has code */
};

struct variable {
    const char *name;
    pool_id type;
    enum variable_kind kind;
    struct span location;
};

struct place {
    pool_id file;
    uint32_t line; /* 0 if unknown */
};

/* One function of an inline chain: the calls that are in progress at an address. */
struct inline_link {
    const struct scope *scopes; /* the function's own, then its blocks from the outside in */
    size_t scope_count;
    bool is_innermost, is_outermost;
    struct place call; /* where it calls the link before; the innermost has a row instead */
    uint32_t call_column;
};

struct row {
    uint64_t address;
    struct place covering, chosen; /* the table's last row at the address, and gdb's */
    uint32_t discriminator;
    bool starts_statement;
    uint16_t column; /* of `covering`; only in records in LLVM's terms */
};

enum call_flags {
    CALL_IS_TAIL = 1,
    CALL_BY_NAME = 2, /* the target is only declared; ELF symbols say where it is */
    CALL_TO_ADDRESS = 4,
    CALL_TO_SPLIT = 8, /* the target has several ranges */
};

struct call_site {
    uint64_t return_address;
    uint32_t flags;
    pool_id target_name;
    uint64_t target_address;
    struct span target_expression, arguments;
};

/* A call site's argument is keyed by a register number, stack offset or DIE offset, with its kind
 * in the low bits. */
enum argument_kind { ARGUMENT_IN_REGISTER, ARGUMENT_ON_STACK, ARGUMENT_FOR_PARAMETER };
enum { ARGUMENT_KIND_BITS = 2 };

struct call_argument {
    struct span value, pointee; /* expressions, for the caller's frame */
};

enum location_kind { LOCATION_EXPRESSION = 1, LOCATION_LIST };

enum row_flags {
    ROW_STARTS_STATEMENT = 1,
    ROW_HAS_FILE = 2,
    ROW_HAS_DISCRIMINATOR = 4,
    ROW_HAS_CHOSEN_LINE = 8,
    ROW_HAS_CHOSEN_FILE = 16,
    ROW_HAS_COLUMN = 32,
};

bool record_open(struct span bytes, const struct pool *pool, struct record *out);
struct scope record_scope(const struct record *record);
/* Replaces `out` with the scopes that hold an address, the function first. */
void record_scopes_at(const struct record *record, uint64_t address, scope_array *out);
/* Whether those may not be all, so that the innermost is not the one that the code is in. */
bool record_scopes_are_cut(const struct record *record, const scope_array *scopes);
/* Steps outwards through those, from a zeroed `link`. False after the outermost function. */
bool inline_chain_next(const scope_array *scopes, struct inline_link *link);
bool scope_next_range(const struct record *record, struct cursor *ranges, struct range *out);
bool scope_next_child(struct cursor *children, struct scope *out);
bool scope_next_variable(const struct record *record, struct cursor *variables,
                         struct variable *out);

/* Moves to the record of that name among those folded together. False if there is none. */
bool record_select_folded(struct record *record, const char *symbol);
/* Adds every address at which a row or a scope starts or ends. */
void record_list_boundaries(const struct record *record, u64_array *out);

bool record_row_at(const struct record *record, uint64_t address, struct row *out);
/* The row's place as gdb chooses it. But if that lies in another function than `innermost`, and the
 * table's last row lies in `innermost`, the last row's place. None for a row of line 0, or one that
 * began in the function before. */
struct place record_place(const struct record *record, const struct row *row,
                          const struct origin *innermost);

bool record_next_call_site(const struct record *record, struct cursor *sites,
                           struct call_site *out);
bool record_call_site(const struct record *record, uint64_t return_address, struct call_site *out);
/* Returns its key. */
uint64_t call_next_argument(struct cursor *arguments, struct call_argument *out);
bool call_site_argument(const struct call_site *site, enum argument_kind kind, uint64_t number,
                        struct call_argument *out);

/* The packed expression that holds at an address; empty if there is none. */
struct span record_location_at(const struct record *record, struct span location, uint64_t address);

struct origin origin_get(const struct pool *pool, pool_id id);
/* Appends the name that a frame shows. False if there is none. */
bool origin_append_name(const struct origin *origin, struct buffer *out);
struct source_file source_file_get(const struct pool *pool, pool_id id);
/* Where a function is defined, as one number that sorts by file and then by line. */
uint64_t definition_key(const char *path, uint64_t line);

/* Only of a record in LLVM's terms. */
static inline pool_id origin_file(const struct origin *origin)
{
    return (pool_id)(origin->definition >> 32);
}

static inline uint32_t origin_line(const struct origin *origin)
{
    return (uint32_t)origin->definition;
}
