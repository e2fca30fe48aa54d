/* What a type is made of, and the types that can be made from it. A type or a name that is returned
 * lasts as long as the type that was asked about and the program that was asked. */
#pragma once

#include "cmd/engine/type.h"
#include "cmd/engine/value.h"

/* Of the type beneath its qualifiers, which may be a typedef. Nothing is read for these. */
struct type_facts {
    enum type_kind kind;
    const char *name;          /* or NULL */
    const struct type *target; /* as type_target, or an enumeration's underlying type; or NULL */
    bool is_const, is_volatile;
    bool is_signed, is_rvalue, is_vector, is_decimal, is_namespace;
    bool is_flags;     /* an integer whose bits have names, as those of $eflags have */
    bool is_method;    /* a function that was reached through its class */
    bool is_unicode;   /* a character such as char16_t, and no integer of C's */
    bool is_dynamic;   /* each object has its own size or members */
    bool has_bounds;   /* an array whose length is known */
    int64_t low, high; /* its first index and its last */
};

struct type_facts type_describe(const struct type *type);
/* Whether they are one type, typedefs aside, whichever units describe them. */
bool types_are_same(const struct type *a, const struct type *b);
/* An address in the module whose debug information describes it. False if none does. */
bool type_module_address(struct program *program, const struct type *type, uint64_t *out);

/* In bytes; 0 if it is not known. A class that is only declared is looked for. */
bool type_measure(struct program *program, const struct type *type, uint64_t *size,
                  struct error *error);
bool type_measure_alignment(struct program *program, const struct type *type, uint64_t *alignment,
                            struct error *error);

enum field_kind {
    FIELD_DATA,
    FIELD_BASE,
    FIELD_STATIC,
    FIELD_ENUMERATOR,
    FIELD_PARAMETER,
    FIELD_VARIANT, /* of a Rust enum, whose objects each hold one */
};

struct field_facts {
    enum field_kind kind;
    const char *name;        /* a base's is its class's; NULL if it has none */
    const char *prefix;      /* the scope that an enumerator's name is written in; or NULL */
    const struct type *type; /* NULL for an enumerator */
    bool is_artificial;
    bool has_offset; /* false where each object has its own, as for a virtual base */
    uint64_t bit_offset;
    uint64_t bit_size; /* 0 unless it is a bit field */
    int64_t number;    /* of an enumerator */
};

/* Of a class, a union, an enumeration or a function, beneath any typedefs. Bases come first. */
bool type_count_fields(struct program *program, const struct type *type, size_t *count,
                       struct error *error);
/* The index is below that count. */
struct field_facts type_field(const struct type *type, size_t index);

/* An argument of a template's instance. If it is a type, the value has nothing but that type. Fails
 * with ERROR_NOT_FOUND past the last. */
struct held_value *type_template_argument(const struct expression_scope *scope,
                                          const struct type *type, size_t index, bool *is_type,
                                          struct error *error);

/* By any name that type_append_name gives, or that a cast takes. No variable hides it, and a global
 * one goes before one of the frame's scopes. */
const struct type *type_by_name(const struct expression_scope *scope, const char *name,
                                struct error *error);

const struct type *type_derive_pointer(struct program *program, const struct type *target);
/* As in C++, a reference to a reference is that reference. */
const struct type *type_derive_reference(struct program *program, const struct type *target);
const struct type *type_derive_array(struct program *program, const struct type *element,
                                     int64_t low, uint64_t length, bool is_vector);
/* With just these outermost qualifiers. */
const struct type *type_requalify(struct program *program, const struct type *type, bool is_const,
                                  bool is_volatile);
/* Without its outermost typedefs, but with the qualifiers among them. */
const struct type *type_without_typedefs(struct program *program, const struct type *type);
