/* A type: a handle that reads its members when they are wanted.
 *
 * It lies in the program that made it, and holds every other program that it refers to. It keeps
 * typedefs and qualifiers. A type that is not known is `unknown_type`, never NULL. */
#pragma once

#include "cmd/engine/program/soundness.h"
#include "cmd/engine/type.h"
#include "index/records/shape.h"

/* Where types come from: a module, and one of its binary's indexes. */
struct type_source {
    struct program *program;
    struct index *index;
    uint64_t module_start; /* modules are listed afresh when the program is reloaded */
};

/* As `struct member_record`. The name is NULL if it has none. */
struct member {
    enum member_kind kind;
    uint32_t flags;
    const char *name, *symbol;
    const struct type *type;
    int64_t number;
    uint64_t bit_size;
    struct span location;
};

/* For array_each. */
struct members {
    const struct member *items;
    size_t count;
};

enum presence { PRESENT, NOT_ALLOCATED, NOT_ASSOCIATED };

/* What one dimension of an array has beyond its length, once its shape is settled. The outermost
 * has the type that was declared as its `owner`. */
struct dimension {
    int64_t lower;
    int64_t stride; /* in bytes, if `is_strided` */
    enum presence presence;
    bool is_strided; /* in memory; the bytes of a value are always packed */
    bool is_string, is_literal;
};

/* As `struct type_record`. */
struct type {
    enum type_kind kind;
    uint32_t flags;
    uint64_t size, number;     /* see type_size */
    const char *name, *prefix; /* NULL if it has none */
    const struct type *target, *owner;
    struct span bound, bookmark;
    const char *const *flag_names;    /* of a register of flags: one for each of 32 bits, or NULL */
    const struct type_source *source; /* NULL for one that fastbt made up */
    pool_id id;
    struct type_storage storage;
    struct dimension dimension;
    struct type_details *details; /* what has been read of it since */
};

/* How many bases, members or parameters one walk over a type may visit. Only damaged DWARF has a
 * cycle of them, or a lattice so large. */
enum { MAX_PARTS_VISITED = 10000 };

extern const struct type unknown_type;

const struct type_source *type_source_of(struct program *program, const struct module *module,
                                         struct index *index);
/* The module of `program` that the type is from; NULL if it has none with the same file. */
struct module *type_module(struct program *program, const struct type *type);
/* A handle for the model, in `home`. */
struct type *type_allocate(struct program *home, struct type model);
/* The type that a record of the source's index names. */
const struct type *type_from(const struct type_source *source, pool_id id);

/* As type_strip; and a class that is only declared is looked for, which can be slow. */
const struct type *type_resolve(const struct type *type);
/* Of C++ or Rust, by its namespace. */
bool type_is_of_standard_library(const struct type *type);
/* In bytes; UINT64_MAX if that overflows. Resolves the type. */
uint64_t type_size(const struct type *type);
/* False for an array without a length, and for a variable size that no frame has settled. */
bool type_has_known_size(const struct type *type);
/* 0 for a structure that is packed to an alignment that DWARF does not give. */
uint64_t type_alignment(const struct arch *arch, const struct type *type);

/* Each resolves the type. Bases, fields and static members; or variants, enumerators or parameters.
 */
const struct members *type_members(const struct type *type);
/* A template's arguments. */
const struct members *type_arguments(const struct type *type);
/* Methods, typedefs and nested types. These are read from DWARF, even for an indexed program. */
const struct members *type_declarations(const struct type *type);
/* Whether an enumerator or a variant has that value, in a type of `size` bytes. */
bool member_has_value(const struct member *member, unsigned __int128 value, uint64_t size,
                      bool is_signed);

/* definition.c: the search that type_resolve remembers. NULL if it finds none. */
const struct type *type_find_definition(struct program *program, const struct type *declared);
/* The same for a class by its qualified name, nearest to a source. */
const struct type *type_find_class(struct program *program, const struct type_source *source,
                                   const char *name);

/* derived.c: types that no DWARF describes. Each is made once, and its name is copied. */
const struct type *type_make(struct program *program, struct type model);
/* The same, with members, which are copied. Their names must be literals. */
const struct type *type_make_with(struct program *program, struct type model,
                                  struct members members);
const struct type *type_pointer_to(struct program *program, const struct type *target);
const struct type *type_reference_to(struct program *program, const struct type *target,
                                     bool is_rvalue);
const struct type *type_qualified(struct program *program, const struct type *type, uint32_t flags);
const struct type *type_array_of(struct program *program, const struct type *element,
                                 uint64_t length);

/* shape.c. `model` has the target, the length and the lower bound. */
const struct type *type_dimension_of(struct program *program, struct type model, uint64_t stride);
/* From one element of a stripped array to the next, in memory. */
uint64_t type_stride(const struct type *array);
/* Whether the elements of any of its dimensions lie apart. */
bool type_is_strided(const struct type *type);

/* Whether it is an array whose bounds are yet to be settled for an object. */
static inline bool type_has_shape(const struct type *type)
{
    return is_shape(type_strip(type)->bound);
}

/* To Fortran, a string is an element. The type is a stripped one. */
static inline bool type_is_dimension(const struct type *type)
{
    return type->kind == TYPE_ARRAY && !type->dimension.is_string;
}

static inline bool type_is_aggregate(const struct type *type)
{
    return type_kind_is_aggregate(type_strip(type)->kind);
}

/* A structure, a class or a union. */
static inline bool type_is_class(const struct type *type)
{
    const enum type_kind kind = type_strip(type)->kind;
    return kind == TYPE_STRUCTURE || kind == TYPE_UNION;
}

/* What a reference refers to; any other type as it is. */
static inline const struct type *type_referent(const struct type *type)
{
    const struct type *stripped = type_strip(type);
    return stripped->kind == TYPE_REFERENCE ? stripped->target : type;
}

/* Whether a number's bytes are in another order than ours, or have bits that are not part of it. */
static inline bool type_is_encoded(const struct type *type)
{
    return (type->storage.flags & STORAGE_IS_BIG_ENDIAN) || type->storage.bit_size;
}

/* Whether it is a Rust enum with data. */
static inline bool type_has_variants(const struct type *type)
{
    const struct members *members = type_members(type);
    return members->count && members->items[0].kind >= MEMBER_DISCRIMINANT &&
           members->items[0].kind <= MEMBER_DEFAULT_VARIANT;
}

static inline bool member_is_base(const struct member *member)
{
    return member->kind == MEMBER_BASE || member->kind == MEMBER_VIRTUAL_BASE;
}

/* gcc calls it "_vptr.Class", and clang "_vptr$Class". */
static inline bool member_is_table_pointer(const struct member *member)
{
    return (member->flags & MEMBER_IS_ARTIFICIAL) && member->name &&
           strncmp(member->name, "_vptr", 5) == 0;
}

/* What a handle learns as it is used. */
struct type_details {
    struct program *home; /* in whose arena it lies */
    bool has_members, has_declarations;
    struct members members, arguments, declarations;
    const struct type *definition; /* of a declared class; itself if none was found */
};
