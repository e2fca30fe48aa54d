/* What a name means, seen from a frame.
 *
 * A name may be qualified (`a::b`, `::x`, `function::variable`) and have template arguments, with
 * any spacing. One that the frame does not have may start a search of all debug information. */
#pragma once

#include "cmd/engine/fortran.h"
#include "cmd/engine/value/value.h"

struct name_scope {
    struct frame_context *context;
    const struct frame *frame; /* NULL if there is no stack */
    uint64_t listed_code;      /* in the unit that is seen where no frame has one; or 0 */
    bool ignores_case;         /* where no value has the name as it is written */
    uint64_t last_using;       /* for the look-up's own use: see list_unplaced_usings */
};

/* The keyword before a type's name. */
enum type_tag { TAG_ANY, TAG_STRUCT, TAG_UNION, TAG_ENUM };

/* The value that a name has there. False if there is none; a value that is found may have an error.
 * A function is a value of function type at its address. */
bool lookup_value(const struct name_scope *scope, const char *name, struct value *out);
/* The same among only the frame's variables, or only the members of `this`. */
bool lookup_local(const struct name_scope *scope, const char *name, struct value *out);
bool lookup_member_of_this(const struct name_scope *scope, const char *name, struct value *out);
/* Whether DWARF gives that variable of the frame a place anywhere. */
bool local_has_location(const struct name_scope *scope, const char *name);
/* A name's value as a source file sees it. `file` is the end of the file's path. */
bool lookup_value_in_file(const struct name_scope *scope, const char *file, const char *name,
                          struct value *out);
/* NULL if there is none, or if the name first means a value. Ask this before lookup_value. */
const struct type *lookup_type(const struct name_scope *scope, const char *name, enum type_tag tag);
/* All the functions that a name can mean, in the context's arena: several if it is overloaded, and
 * none if it means anything else. Of a C++ method, only those that have code. */
struct values lookup_overloads(const struct name_scope *scope, const char *name);
/* The same for a method of a class or of its bases. */
struct values lookup_methods(const struct name_scope *scope, const struct type *class,
                             const char *name);
/* `function::name`, for the function at an address. */
bool lookup_in_function(const struct name_scope *scope, uint64_t address, const char *name,
                        struct value *out);
/* Where a function or a method starts. */
bool lookup_function(const struct name_scope *scope, const char *name, uint64_t *address);
/* Adds the names that start with `prefix`, sorted, each once. */
void lookup_completions(const struct name_scope *scope, const char *prefix, struct arena *arena,
                        string_array *out);

/* in_fortran.c. A name that the frame's procedure has of its own, from its host or by `use`. */
bool lookup_in_fortran(const struct name_scope *scope, const char *name, struct value *out);
/* To gdb a module is a type, with nothing but a name. NULL if there is none. */
const struct type *lookup_module(const struct name_scope *scope, const char *name);
/* Adds the variables of the common blocks of the frame's procedure. */
void lookup_common_blocks(const struct name_scope *scope, struct arena *arena,
                          common_name_array *out);
