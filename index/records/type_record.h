/* A type as the pool holds it. A type names only types that were added before it, so there are no
 * cycles.
 *
 * An ordinary record has summaries, which are all that a backtrace needs: typedefs and qualifiers
 * are gone, an aggregate is only a size and perhaps a library's name for it, and a pointer has a
 * target only if that is text. A detailed record has whole types. There a structure or a union is a
 * name, a size and a bookmark, and its members are a definition, which is made when it is asked
 * for. Where no detailed index is made, a summary that is not enough for a backtrace has the whole
 * type as its `owner`. */
#pragma once

#include "index/records/pool.h"
#include "index/records/type_kind.h"

enum type_flags {
    TYPE_IS_SIGNED = 1 << 0,
    TYPE_IS_INCOMPLETE = 1 << 1, /* only declared; or an array without a bound */
    TYPE_IS_VECTOR = 1 << 2,
    TYPE_IS_QUAD = 1 << 3,        /* a 16-byte float in IEEE's format rather than the x87's */
    TYPE_IS_BRAIN_FLOAT = 1 << 4, /* 2 bytes with a float's exponent, rather than IEEE's half */
    TYPE_NEEDS_DETAIL = 1 << 5,   /* a summary that is not enough to show a value */
    TYPE_IS_CLASS = 1 << 6,       /* declared with `class`, as enumerations can be too */
    TYPE_IS_CONST = 1 << 7,
    TYPE_IS_VOLATILE = 1 << 8,
    TYPE_IS_RESTRICT = 1 << 9,
    TYPE_IS_ATOMIC = 1 << 10,
    TYPE_IS_RVALUE = 1 << 11,
    TYPE_IS_PROTOTYPED = 1 << 12,
    TYPE_IS_VARIADIC = 1 << 13,
    TYPE_HAS_LOST_BOUND = 1 << 14, /* never stored: a variable length that the frame lacks */
    TYPE_IS_OF_SYMBOL = 1 << 15,   /* never stored: only an ELF symbol tells of the object */
    TYPE_IS_DECIMAL = 1 << 27,     /* a float in IEEE's decimal format, with a binary coefficient */
    TYPE_IS_NAMESPACE = 1 << 28,   /* no type, but `ptype` takes one */
    TYPE_IS_GO_BUILT_IN = 1 << 29, /* a string, a slice, a map, a channel or an interface */
};

enum type_storage_flags {
    STORAGE_IS_BIG_ENDIAN = 1,
    STORAGE_HAS_VARIABLE_SIZE = 2, /* a structure's, which a frame settles */
};

/* What DWARF says of a type's bytes, where they are not laid out as the ABI has it. Mostly zeros.
 */
struct type_storage {
    uint8_t flags;
    uint8_t bit_size, bit_offset; /* of a number that does not fill its bytes; from the lowest */
    uint8_t alignment_order;      /* 1 more than the logarithm of a stated alignment */
};

enum { MAX_TYPE_DEPTH = 200 };

struct type_record {
    enum type_kind kind;
    uint32_t flags;
    uint64_t size, number;
    pool_id name, target, owner;
    pool_id prefix;       /* what goes before each enumerator's name */
    struct span bound;    /* a location, whose addresses are relative to 0 */
    struct span bookmark; /* of a structure or a union */
    struct span members;  /* enumerators or parameters */
    struct type_storage storage;
};

/* What a value needs is kept apart from what only `ptype` shows, which is many times larger. */
enum definition_part { DEFINITION_FIELDS, DEFINITION_DECLARATIONS };

enum member_kind {
    MEMBER_FIELD, /* at `number`; or if that is COMPUTED_OFFSET, as a virtual base is */
    MEMBER_BASE,
    MEMBER_VIRTUAL_BASE, /* `location` computes its address from the object's */
    MEMBER_STATIC,       /* at `location`; or if that is empty, at `symbol` */
    MEMBER_DISCRIMINANT, /* of a Rust enum; selects one of the variants */
    MEMBER_VARIANT,
    MEMBER_DEFAULT_VARIANT,
    MEMBER_ENUMERATOR,
    MEMBER_PARAMETER,
    MEMBER_TYPE_ARGUMENT,  /* of a template */
    MEMBER_VALUE_ARGUMENT, /* likewise */
    MEMBER_METHOD,         /* `number` is its slot in the virtual table, or -1 */
    MEMBER_TYPEDEF,
    MEMBER_NESTED_TYPE,
};

enum member_flags {
    MEMBER_IS_PROTECTED = 1,
    MEMBER_IS_PRIVATE = 2,
    MEMBER_IS_ARTIFICIAL = 4,
    MEMBER_IS_VIRTUAL = 8,
    MEMBER_IS_IN_PACK = 16, /* one of a variadic template's arguments */
    MEMBER_IS_LOCATED = 64, /* an argument that is no constant, and has a `location` */
};

#define COMPUTED_OFFSET INT64_MAX

struct member_record {
    enum member_kind kind;
    uint32_t flags;
    pool_id name, type, symbol;
    int64_t number; /* a field's offset in bits; the value of an enumerator, variant or argument */
    uint64_t bit_size;
    struct span location; /* or the bytes of a constant that is too wide for `number` */
};

struct type_record type_record_get(const struct pool *pool, pool_id id);
pool_id type_record_add(struct pool *pool, const struct type_record *type);
bool member_record_next(struct cursor *members, struct member_record *out);
void member_record_write(const struct member_record *member, struct buffer *out);
