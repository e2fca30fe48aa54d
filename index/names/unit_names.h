/* The names that one CU declares outside its functions, with those of the units that it imports.
 *
 * Of a class's members only its nested types and their enumerators are listed. The class's own
 * definition has the rest. */
#pragma once

#include "dwarf/info/names.h"
#include "index/names/key.h"

/* Where a name means several things, the first kind hides the others. */
enum name_kind {
    NAME_VARIABLE,
    NAME_FUNCTION,
    NAME_ENUMERATOR,
    NAME_TYPEDEF, /* or a base type */
    NAME_STRUCT,
    NAME_UNION,
    NAME_ENUM,
    NAME_NAMESPACE,
    NAME_DIRECTIVES, /* only in a table: a unit's using-directives */
};

enum {
    VALUE_KINDS = 1 << NAME_VARIABLE | 1 << NAME_FUNCTION | 1 << NAME_ENUMERATOR,
    CLASS_KINDS = 1 << NAME_STRUCT | 1 << NAME_UNION,
    TYPE_KINDS = 1 << NAME_TYPEDEF | CLASS_KINDS | 1 << NAME_ENUM,
    ALL_KINDS = VALUE_KINDS | TYPE_KINDS | 1 << NAME_NAMESPACE,
};

enum name_flags {
    NAME_IS_EXTERNAL = 1,
    NAME_HAS_ADDRESS = 2,
    NAME_IS_DEFINED = 4,
    NAME_RANK = 7,      /* of several meanings, the one with the highest of these bits is taken */
    NAME_IS_TAG = 8,    /* as in C, it needs `struct`, `union` or `enum` before it */
    NAME_IS_SHARED = 16 /* only in a table: later units have it too, and are not listed */
};

struct unit_name {
    uint64_t key;
    uint64_t variant; /* tells apart things of one name that are not the same in all units */
    struct unit *unit;
    uint64_t offset;   /* of its DIE; for an enumerator, of the enumeration's */
    uint32_t distance; /* of an enumerator's DIE from there */
    uint8_t kind, flags;
    struct unit *file_unit; /* whose line table numbers `file`; NULL if it is declared nowhere */
    uint32_t file, line;
};

/* A using-directive or an inline namespace: `scope` also has the names of `used`. Or a
 * using-declaration or a namespace's alias: `scope` is the new name, and stands for `used`. */
struct directive {
    uint64_t scope, used;
    /* A table keeps none of these. */
    uint32_t line; /* 0 if unknown */
    uint64_t die_key;
    const char *last_part; /* of the name that it uses; may be NULL */
};
typedef ARRAY(struct directive) directive_array;

/* A directive with this for its `scope` only says that `used` lies somewhere in the namespace. */
static inline uint64_t key_of_inside(uint64_t namespace)
{
    return name_key_in(namespace, UINT64_MAX);
}

struct unit_names {
    ARRAY(struct unit_name) names;
    directive_array directives;
};

/* A partial unit's names are those of the CUs that import it. */
bool unit_has_own_names(struct unit *unit);
/* `hashes` remembers the hashes of strings from one unit to the next. */
void unit_names_read(struct unit *unit, struct map *hashes, struct unit_names *out);
/* The types, enumerators, template parameters and directives of a function or a block, all in
 * LOCAL_SCOPE. */
void unit_names_read_local(const struct die *block, bool enters_blocks, struct unit_names *out);
void unit_names_deinit(struct unit_names *names);
/* Reads its own DIE, which for an enumerator is a child of the one that it notes. */
bool unit_name_die(const struct unit_name *name, struct die *out);
/* What a using-declaration or an alias imports in the end; any other DIE itself. */
bool follow_alias(const struct die *die, struct die *out);
