/* A debugging information entry (DIE), with the attributes that we use decoded into slots.
 * A standard attribute shares its slot with the GNU extension that preceded it. */
#pragma once

#include "dwarf/info/dwarf.h"

enum slot {
    AT_IGNORED,
    AT_SIBLING,
    AT_NAME,
    AT_LINKAGE_NAME,
    AT_ORIGIN,
    AT_SPECIFICATION,
    AT_SIGNATURE,
    AT_DECLARATION,
    AT_ARTIFICIAL,
    AT_EXTERNAL,
    AT_INLINE,
    AT_NORETURN,
    AT_LOW_PC,
    AT_HIGH_PC,
    AT_RANGES,
    AT_DECL_FILE,
    AT_DECL_LINE,
    AT_CALL_FILE,
    AT_CALL_LINE,
    AT_LOCATION,
    AT_CONST_VALUE,
    AT_FRAME_BASE,
    AT_MAIN,
    AT_ALL_TAIL_CALLS,
    AT_TAIL_CALL,
    AT_CALL_TARGET,
    AT_CALL_VALUE,
    AT_CALL_DATA_VALUE,
    AT_TYPE,
    AT_ENCODING,
    AT_BYTE_SIZE,
    AT_BIT_SIZE,
    AT_BIT_OFFSET,
    AT_DATA_BIT_OFFSET,
    AT_MEMBER_LOCATION,
    AT_UPPER_BOUND,
    AT_COUNT,
    AT_ENUM_CLASS,
    AT_CONTAINING_TYPE,
    AT_VTABLE_SLOT,
    AT_DISCRIMINANT,
    AT_VECTOR,
    AT_ACCESSIBILITY,
    AT_VIRTUALITY,
    AT_PROTOTYPED,
    AT_IMPORT,
    AT_EXPORT_SYMBOLS,
    AT_LANGUAGE,
    AT_PRODUCER,
    AT_COMP_DIR,
    AT_STMT_LIST,
    AT_MACROS,
    AT_MACRO_INFO,
    AT_STR_OFFSETS_BASE,
    AT_ADDR_BASE,
    AT_RANGES_BASE,
    AT_LOCLISTS_BASE,
    AT_DWO_NAME,
    AT_DWO_ID,
    AT_LOWER_BOUND,
    AT_BYTE_STRIDE,
    AT_BIT_STRIDE,
    AT_ORDERING,
    AT_RANK,
    AT_DATA_LOCATION,
    AT_ALLOCATED,
    AT_ASSOCIATED,
    AT_STRING_LENGTH,
    AT_STRING_LENGTH_SIZE,
    AT_NAMELIST_ITEM,
    AT_ENDIANITY,
    AT_ALIGNMENT,
    AT_STATIC_LINK,
    AT_GO_KIND,
    AT_GO_RUNTIME_TYPE,
    AT_CALL_COLUMN,
    AT_TAG_OFFSET,
    AT_UNSUPPORTED, /* any that changes a value in a way that we do not implement */
    SLOT_COUNT
};

/* Bit N stands for slot N. Those of code come first, so a mask of them needs only 64 bits. */
typedef unsigned __int128 slot_set;
_Static_assert(SLOT_COUNT <= 8 * sizeof(slot_set), "a set has a bit for each slot");

enum { MAX_ATTRIBUTES = 1000, MAX_ORIGIN_HOPS = 32, MAX_NESTING = 400 };

/* An index into .debug_addr, then a 4-byte offset from that address (LLVM's Dwarf.def). */
enum { FORM_LLVM_ADDRX_OFFSET = 0x2001 };

struct attribute {
    union {
        uint64_t number;
        const uint8_t *data; /* of a block or an inline string */
    };
    uint32_t size; /* of a block; or the offset of FORM_LLVM_ADDRX_OFFSET */
    uint16_t form;
};

struct die {
    struct unit *unit;
    uint64_t offset;
    uint64_t next;  /* the offset after its attributes */
    slot_set slots; /* the attributes that it has */
    uint16_t tag;   /* 0 for the null entry that ends a list of children */
    bool has_children;
    struct attribute at[SLOT_COUNT]; /* only those in `slots` are set */
};

/* What can be learnt of a DIE without decoding it. */
struct die_outline {
    uint64_t next, sibling; /* `sibling` is 0 if the DIE does not say */
    slot_set slots;
    uint16_t tag;
    bool has_children;
};

/* Each is false, and reports it, on a malformed DIE. */
bool die_read(struct unit *unit, uint64_t offset, struct die *out);
bool die_outline(struct unit *unit, uint64_t offset, struct die_outline *out);
/* Moves `offset` on to the first DIE from there, at any depth, that has the tag and one of the
 * slots. False at the unit's end, and at a malformed DIE, which is reported. */
bool die_seek(struct unit *unit, uint64_t *offset, uint16_t tag, uint64_t slots);
/* The same, but it passes over the children of a DIE that says where its sibling is. */
bool die_seek_outer(struct unit *unit, uint64_t *offset, uint16_t tag, uint64_t slots);
/* Reads the unit's own DIE. Reports no damage, and loads the rest of the unit only if it must. */
bool die_read_root(struct unit *unit, struct die *out);
/* The offset after a DIE and its children; the unit's end if they are malformed. */
uint64_t die_skip(struct unit *unit, uint64_t offset);
/* Each is false at the end of the children. */
bool die_first_child(const struct die *parent, struct die *out);
bool die_next_sibling(struct die *die);

#define die_each_child(child, parent)                                                              \
    for (bool more_ = die_first_child(parent, child); more_; more_ = die_next_sibling(child))

/* Reads one value of the given form. Line table headers use forms too. */
struct attribute attribute_read(struct cursor *in, const struct unit *unit, uint64_t form);

static inline bool die_has(const struct die *die, enum slot slot)
{
    return die->slots >> slot & 1;
}

/* Unique among the binary's DIEs. */
static inline uint64_t die_key(const struct die *die)
{
    return die->unit->home->key_base + die->offset;
}

/* The values of attributes. One that is absent, or of the wrong class, gives NULL, 0 or false. */
const char *attribute_string(const struct unit *unit, struct attribute attribute);
const char *die_string(const struct die *die, enum slot slot);
/* Stands for a string of .debug_str without reading it, which costs more than most of what is then
 * done with it. Unique within a binary, and small outside split units. 0 for any other form. */
uint64_t die_string_key(const struct die *die, enum slot slot);
bool die_is_constant(const struct die *die, enum slot slot);
uint64_t die_number(const struct die *die, enum slot slot);
struct span die_block(const struct die *die, enum slot slot);
bool die_is_block(const struct die *die, enum slot slot);
bool die_address(const struct die *die, enum slot slot, uint64_t *out);
/* False unless the location is an address and nothing more. */
bool die_static_address(const struct die *variable, uint64_t *out);
bool unit_indexed_address(const struct unit *unit, uint64_t index, uint64_t *out);
/* The key of the DIE referred to, mostly without reading it; 0 if there is none. */
uint64_t die_reference_key(const struct die *die, enum slot slot);
/* `out` may be `die`. */
bool die_follow(const struct die *die, enum slot slot, struct die *out);
/* Follows DW_AT_specification, or else DW_AT_abstract_origin. */
bool die_follow_origin(const struct die *die, struct die *out);
/* The first DIE that has the attribute: this one, or one that die_follow_origin leads to.
 * NULL if there is none. */
const struct die *die_inherit(const struct die *die, enum slot slot, struct die *storage);
const char *die_inherited_string(const struct die *die, enum slot slot);
