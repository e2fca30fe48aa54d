/* A unit's preprocessor macros, as `-g3` records them in .debug_macro or .debug_macinfo (DWARF 5,
 * section 6.3): each #define, #undef and #include, in the order that the compiler met them. */
#pragma once

#include "core/base/arena.h"
#include "dwarf/info/die.h"

enum { MAX_MACRO_DIRECTIVES = 2000000, MAX_INCLUDE_DEPTH = 256 };

/* One reading of a file. The first is of the unit's own. */
struct inclusion {
    const char *path;
    uint32_t parent, line; /* where its #include is */
    uint32_t first, end;   /* its directives, with those of the files that it includes */
};

enum directive_kind { DIRECTIVE_DEFINE, DIRECTIVE_UNDEFINE, DIRECTIVE_INCLUDE };

struct macro_directive {
    const char *text; /* "NAME BODY" or "NAME(A,B) BODY"; NULL for an #include */
    enum directive_kind kind;
    uint32_t inclusion;
    uint32_t line;     /* 0 for the command line's and the compiler's own */
    uint32_t previous; /* 1 + the last directive before it whose name has the same hash */
};

struct macro_table {
    ARRAY(struct inclusion) inclusions;
    ARRAY(struct macro_directive) directives;
    struct map last_by_name; /* as `previous` */
    struct arena paths;
};

/* Whether a file has either section, which can be told without opening its DWARF. */
bool elf_has_macros(const struct elf_file *elf);
/* A malformed or absent table is an empty one: a part of it could lack a later #undef. */
void macro_table_init(struct macro_table *table, struct unit *unit);
void macro_table_deinit(struct macro_table *table);

/* A line of a file, as the number of directives before it. A file that was included several times
 * has several, and one that the table lacks has none. */
struct macro_position {
    uint32_t inclusion, directive_count;
};
typedef ARRAY(struct macro_position) macro_position_array;

void macro_table_locate(const struct macro_table *table, const char *path, uint32_t line,
                        macro_position_array *out);
/* The definition that is in force at all of the positions, or NULL if none is. False if they
 * disagree. With no positions, a name must have only one definition. */
bool macro_table_find(const struct macro_table *table, const macro_position_array *positions,
                      struct span name, const struct macro_directive **out);
/* The definition that this one only repeats, with no #undef between them; or NULL. */
const struct macro_directive *macro_table_repeated(const struct macro_table *table,
                                                   const struct macro_directive *definition);

static inline struct span macro_name(const char *definition)
{
    return (struct span){(const uint8_t *)definition, strcspn(definition, " (")};
}
