/* Names that DWARF gives only in parts, put together as gdb does. */
#pragma once

#include "dwarf/info/die.h"

/* A DIE does not know its parent, so the children of each scope entered are remembered.
 * A zeroed one is empty. Not for sharing between threads. */
struct parents {
    struct map children;
    struct map prefixes; /* from a scope to its place in `prefix_texts`, plus 1 */
    struct buffer prefix_texts;
};

void parents_deinit(struct parents *parents);
/* False for a child of the unit itself. */
bool find_parent(struct parents *parents, const struct die *die, struct die *out);
/* Appends the namespaces and classes around a DIE, each followed by "::". */
void append_scope(struct parents *parents, const struct die *die, struct buffer *out);
/* Appends the scope and the name. False if the DIE has no name. */
bool append_qualified_name(struct parents *parents, const struct die *die, struct buffer *out);
/* Whether it is declared inside a function, at any depth. */
bool die_is_local(struct parents *parents, const struct die *die);
/* The outermost function that a function is declared in, as a lambda's is. False if none. */
bool find_enclosing_function(struct parents *parents, const struct die *function, struct die *out);
/* Appends the name, after that of the module or procedure that contains it. */
bool append_fortran_name(struct parents *parents, const struct die *die, struct buffer *out);

/* Appends a C++ name with gdb's spellings for the compiler's: "unsigned long", "T const*". */
void append_canonical(const char *name, struct buffer *out);

/* Assigned after DWARF 5 (dwarfstd.org, "Language Codes"), so older dwarf.h files lack them. */
enum {
    LANG_C_PLUS_PLUS_17 = 0x2a,
    LANG_C_PLUS_PLUS_20 = 0x2b,
    LANG_FORTRAN_18 = 0x2d,
    LANG_ADA_2005 = 0x2e,
    LANG_ADA_2012 = 0x2f
};

static inline bool language_is_cxx(uint64_t language)
{
    return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
           language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14 ||
           language == LANG_C_PLUS_PLUS_17 || language == LANG_C_PLUS_PLUS_20;
}

static inline bool language_is_fortran(uint64_t language)
{
    return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
           language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
           language == DW_LANG_Fortran08 || language == LANG_FORTRAN_18;
}

static inline bool language_is_ada(uint64_t language)
{
    return language == DW_LANG_Ada83 || language == DW_LANG_Ada95 || language == LANG_ADA_2005 ||
           language == LANG_ADA_2012;
}
