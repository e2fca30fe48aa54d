/* A builder makes records from the DWARF of one unit, and remembers what it has put in the pool.
 * One thread uses it at a time; builders of different units may run together. */
#pragma once

#include "dwarf/expr/operations.h"
#include "dwarf/info/functions.h"
#include "dwarf/info/lists.h"
#include "dwarf/info/names.h"
#include "dwarf/line/table.h"
#include "index/records/directory.h"
#include "index/records/folding.h"
#include "index/records/record.h"
#include "index/records/type_record.h"

/* A parameter or local, as its abstract DIE describes it. */
struct declaration {
    uint64_t key;
    struct unit *unit;
    uint64_t offset;
    pool_id id;          /* 0 for one that is never shown */
    bool keeps_referent; /* of a pointer or a reference that has no address */
    bool is_of_block;    /* `key` is then the block's */
    bool has_value;      /* a location or a constant, which its copies inherit */
};

/* A function or block, as its abstract DIE describes it. */
struct abstract {
    pool_id origin;
    uint64_t definition;
    size_t declaration_count;
    bool hides_names;                       /* see RECORD_HIDES_NAMES */
    const struct declaration *declarations; /* by key */
};

/* A structure or a union that is new to the pool, and so has no definition yet. */
struct new_aggregate {
    pool_id id;
    struct unit *unit;
    uint64_t offset;
};

struct packed_list {
    uint64_t die_offset;
    size_t start, size;
};

/* The location and range lists of one function, as one builder has packed them for another to copy.
 */
struct packed_lists {
    struct buffer bytes;
    ARRAY(struct packed_list) items; /* in the order of their DIEs */
    size_t next;                     /* the first that the other builder has not passed */
};

/* A short expression and its packed form. A few, such as registers, make up most locations. */
struct packed_expression {
    uint64_t key; /* its bytes, below their number */
    uint8_t bytes[15], size;
};
enum { PACKED_EXPRESSIONS = 256 };

/* Whether a class of that name may be shown by its members, even as a backtrace's argument. */
typedef bool class_filter(const char *name);

struct builder {
    struct pool *pool;
    struct folding *folding;
    enum record_detail detail;
    struct unit *unit;
    struct unit_functions functions;
    uint32_t unit_flags; /* that all its records have */
    bool is_from_gcc;
    bool in_llvm_terms; /* as its index is */
    /* May be NULL. A builder of detailed records reads it, and any other writes it. */
    struct packed_lists *packed_lists;
    uint64_t implicit_pointers; /* how many it has packed; the two kinds differ in those */
    /* If set, it makes the whole types that summaries are not enough for, in the same pool. */
    struct builder *for_whole_types;
    class_filter *has_printer; /* set only in such a builder */

    struct map line_tables, files, abstracts, places_defined, callees, types, bare_units,
        narrowed; /* by the key of a unit or a DIE */
    struct parents parents;
    struct arena arena;
    int type_depth;
    uint64_t cut_types; /* how often the limit on that has shortened one */
    ARRAY(struct new_aggregate) new_aggregates;

    bool is_for_complete_index;

    /* Of the record being made. */
    uint64_t entry; /* the function's entry point */
    struct buffer call_sites;
    u64_array definitions;
    u64_array focus;        /* the addresses of a narrow record, in order; none for a whole one */
    bool hides_names;       /* likewise: see RECORD_HIDES_NAMES */
    bool lacks_scopes;      /* of the record that is being written */
    bool needs_definitions; /* only where a row has two places does record_place read them */

    /* Scratch. */
    range_array ranges;
    list_entry_array list;
    operation_array operations;
    line_row_array rows;
    struct buffer variables, scope_head, blob, name;
    u64_array keys_seen;
    struct packed_expression expressions[PACKED_EXPRESSIONS];
};

/* `unit` is one of the main file's, and may be a skeleton. */
struct builder *builder_create(struct unit *unit, struct pool *pool, struct folding *folding,
                               enum record_detail detail);
void builder_destroy(struct builder *builder);
/* Two builders of one unit take turns with what is known of its scopes. Either may be NULL. */
void builders_swap_parents(struct builder *a, struct builder *b);
/* The function that starts at an address. */
bool builder_function_at(struct builder *builder, uint64_t address, struct die *out);

/* Appends the record for an address of the unit, and replaces `ranges` with what it answers for.
 * Appends nothing if the unit knows nothing about those. With `wanted`, which is sorted and has
 * that address, the record may be a narrow one for those of them that lie in the function. */
void build_record_at(struct builder *builder, uint64_t address, const u64_array *wanted,
                     struct buffer *out, range_array *ranges);

/* Sets `focus` for a function that has these ranges. */
void focus_choose(struct builder *builder, const struct die *function, const range_array *ranges,
                  const u64_array *wanted);
/* Whether the record is to answer for any of these addresses. */
bool focus_meets(const struct builder *builder, struct range range);

/* The parts of a record. */
void write_function_scope(struct builder *builder, const struct die *function, struct buffer *out);
void write_ranges(const struct builder *builder, const range_array *ranges, struct buffer *out);
void write_rows(struct builder *builder, const range_array *ranges, uint64_t declared_line,
                struct buffer *out);
/* Whether the last write_rows had any to write. */
bool builder_has_rows(const struct builder *builder);
/* Returns the offset after the DIE and its children. */
uint64_t write_call_site(struct builder *builder, const struct die *site);
/* Each appends nothing where there is nothing, or nothing that we understand. */
void write_expression(struct builder *builder, const struct die *die, enum slot slot,
                      struct buffer *out);
void write_location(struct builder *builder, const struct die *die, enum slot slot,
                    struct buffer *out);
/* A variable's location or constant. A reference may need that of what it refers to. */
void write_value(struct builder *builder, const struct die *die, bool keeps_referent,
                 struct buffer *out);
/* The same, through `packed_lists`. */
void write_variable_value(struct builder *builder, const struct die *die, bool keeps_referent,
                          struct buffer *out);
/* Appends what the other builder packed for that DIE. False if there is nothing to copy. */
bool builder_copy_packed(struct builder *builder, uint64_t die_offset, struct buffer *out);
/* Offers what `out` has from `start` on to the other builder. */
void builder_offer_packed(struct builder *builder, uint64_t die_offset, const struct buffer *out,
                          size_t start);
bool decode_expression(struct builder *builder, const struct die *die, enum slot slot);

struct line_table *builder_line_table(struct builder *builder, struct unit *unit);
pool_id builder_file(struct builder *builder, uint64_t number);
/* The file where a DIE of any unit is declared; or 0. */
pool_id builder_declaring_file(struct builder *builder, const struct die *die);
/* What a function, inlined function or block has from its abstract origin, or from itself. */
const struct abstract *builder_abstract(struct builder *builder, const struct die *concrete);
/* Starts to fetch what builder_abstract will read. */
void builder_expect_abstract(const struct builder *builder, const struct die *concrete);
/* Its `definition` alone, which needs no name. */
uint64_t builder_definition(struct builder *builder, const struct die *concrete);
struct declaration builder_declaration(struct builder *builder, const struct die *variable,
                                       bool is_of_lost_block);
/* Whether records of this builder show DIEs with this tag. */
bool builder_wants_variable(const struct builder *builder, uint16_t tag);
/* The linkage name, else the plain one. */
const char *symbol_of(const struct die *function);
/* The same, in the pool. */
pool_id builder_symbol(struct builder *builder, const struct die *function);
/* An attribute's string in the pool. 0 if there is none, or `die` is NULL. */
pool_id builder_string(struct builder *builder, const struct die *die, enum slot slot);

/* What the pool's notes say of a string: its id, and whether it can be demangled. */
enum string_note { NOTE_OF_ID, NOTE_OF_DEMANGLING };
uint64_t string_note_key(const struct die *die, enum slot slot, enum string_note kind);

/* The type that a DIE's DW_AT_type names: whole for a detailed record, and otherwise a summary. */
pool_id builder_type(struct builder *builder, const struct die *typed);
/* The whole type that a DIE is. For a function, that is its signature. */
pool_id builder_whole_type(struct builder *builder, const struct die *type);
/* shape.c: arrays and strings that are more than a length. */
bool needs_shape(const struct builder *builder, const struct die *die);
pool_id add_shaped(struct builder *builder, const struct die *die);
pool_id add_summary(struct builder *builder, const struct die *typed);
/* Follows DW_AT_type past typedefs and qualifiers. `prefix` gets a wide character's letter. */
bool follow_type(const struct die *typed, struct die *out, char *prefix);
/* TYPE_IS_GO_BUILT_IN if the type is one, else 0. */
uint32_t go_flags(const struct die *type);
/* The letter of a wide character's type by that name, or 0. */
char character_prefix(const char *name);
void report_deep_type(const struct die *die);
void describe_base(const struct builder *builder, const struct die *die, char prefix,
                   struct type_record *out);
/* `members` gets the enumerators. */
void describe_enumeration(struct builder *builder, const struct die *die, struct buffer *members,
                          struct type_record *out);

/* representation.c. Adds byte order, bit size and alignment to a described type. One that is stored
 * in a way that we do not implement becomes unknown. */
void describe_storage(const struct die *die, struct type_record *out);
/* The same type, or array of it, with its enumerations in big-endian order. */
pool_id with_big_endian_enumerations(struct builder *builder, pool_id id);
/* Whether some member says that the structure's numbers are big-endian. */
bool has_big_endian_member(const struct die *structure);

void write_enumerators(struct builder *builder, const struct die *type, bool *has_negative,
                       struct buffer *out);
void write_definition(struct builder *builder, const struct die *aggregate,
                      enum definition_part part, struct buffer *out);

/* Whether such a child of a function can give a global name another meaning. C++ has local types in
 * most functions, once the library's are inlined, so they are not noted. */
static inline bool hides_names(const struct die *child)
{
    const uint16_t tag = child->tag;
    if (tag == DW_TAG_typedef || tag == DW_TAG_structure_type || tag == DW_TAG_union_type)
        return !language_is_cxx(child->unit->language);
    return tag == DW_TAG_imported_module || tag == DW_TAG_imported_declaration ||
           tag == DW_TAG_enumeration_type;
}
