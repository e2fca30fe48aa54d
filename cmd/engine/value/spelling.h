/* Types in C's and C++'s syntax, as gdb spells them. */
#pragma once

#include "cmd/engine/value/type.h"

/* Functions that take functions can double a name at each level. */
enum { MAX_TYPE_PARTS = 1000 };

struct type_speller {
    uint16_t language;    /* DWARF's number */
    bool strips_typedefs; /* but not those of parameters */
    /* If set, writes the innermost type instead of its name, after its qualifiers. */
    void (*append_innermost)(void *context, const struct type *type, struct buffer *out);
    void *context;
    /* The same for the innermost type of a parameter. */
    void (*append_in_parameter)(void *context, const struct type *type, struct buffer *out);
    /* If set, may give one word for a whole type, qualifiers aside; or NULL. */
    const char *(*find_alias)(void *context, const struct type *type);
};

/* "char *(*name)[4]". The name may be "". */
void append_declaration(const struct type_speller *speller, const struct type *type,
                        const char *name, struct buffer *out);
/* Warns that the name of the type has too many parts to be written whole. */
void note_long_type_name(const struct type *type);
/* Each of the type's outermost qualifiers, between two strings. */
void append_type_qualifiers(const struct type *type, uint16_t language, const char *before,
                            const char *after, struct buffer *out);
