/* Fortran's expressions, as gdb reads them. They share C's tree, arithmetic and casts; what is
 * Fortran's own is a NODE_FORTRAN, whose `operation` says which. */
#pragma once

#include "cmd/engine/expression/parser.h"

enum fortran_operation {
    FORTRAN_SUBSCRIPT,   /* left(right, right->next...), which may also be a call */
    FORTRAN_RANGE,       /* left:right:condition, as a subscript; each may be NULL */
    FORTRAN_COMPONENT,   /* left%name */
    FORTRAN_DEREFERENCE, /* *left */
    FORTRAN_INTRINSIC,   /* name(right, right->next...) */
    FORTRAN_REPEAT,      /* left@right */
    FORTRAN_POWER,       /* left**right */
    FORTRAN_COMPLEX,     /* (left, right) */
    FORTRAN_BINARY,      /* `left` is a NODE_BINARY, whose operands Fortran converts first */
};

/* parse.c */
struct node *parse_fortran(struct parser *parser);

/* types.c. `base` is "integer", "real", "complex", "logical" or "character". NULL if it has no such
 * kind. */
const struct type *fortran_type(struct program *program, const char *base, __int128 kind);
/* An array that starts at 1. */
const struct type *fortran_array_of(struct program *program, const struct type *element,
                                    uint64_t length);
/* The value's type, in which components that have a shape have the bounds of this object. */
const struct type *fortran_type_of_object(const struct evaluator *evaluator, struct value object);

/* evaluate.c */
struct value evaluate_fortran(const struct evaluator *evaluator, const struct node *node);
/* The value without a reference, and with its descriptor read even if only a type is wanted. */
struct value fortran_object(const struct evaluator *evaluator, const struct node *node);

/* section.c: an element, a section or a substring. */
struct value fortran_section(const struct evaluator *evaluator, struct value array,
                             const struct node *subscripts);
/* Lists an array's dimensions, the first subscript's first, and returns their number. A string has
 * one, but an array of strings does not count it. */
size_t fortran_dimensions(const struct type *array, const struct type *out[MAX_RANK]);

/* intrinsic.c */
bool is_fortran_intrinsic(const char *name);
struct value fortran_intrinsic(const struct evaluator *evaluator, const struct node *node);

static inline struct program *program_of(const struct evaluator *evaluator)
{
    return evaluator->scope.context->program;
}
