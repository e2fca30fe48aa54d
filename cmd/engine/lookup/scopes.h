/* The parts of a look-up. */
#pragma once

#include "cmd/engine/lookup/lookup.h"
#include "cmd/engine/value/globals.h"

/* What a name was found to be. A Rust module is neither a value nor a type. */
struct meaning {
    bool is_value;
    struct value value;
    const struct type *type;
    struct name_match match; /* if it is a global name */
};

/* lookup.c. False if the match is nothing. */
bool take_match(const struct name_scope *scope, const struct name_match *match,
                struct meaning *out);
/* A name that is no variable of the frame, nor a field of `this`. */
bool look_up(const struct name_scope *scope, const char *name, uint32_t kinds, struct meaning *out);
/* What lookup_type finds, or else lookup_value, in one search. Zeroed if neither does. */
struct meaning look_up_type_or_value(const struct name_scope *scope, const char *name);
/* Whether the frame, its unit or a symbol has the name. It starts no search of everything. */
bool is_declared_nearby(const struct name_scope *scope, const char *name);
/* A type or a namespace that needs no `struct` before it, even if a value hides it. Or NULL. */
const struct type *look_up_untagged_type(const struct name_scope *scope, const char *name);

/* scopes.c. A query from the frame's module and unit, with a key for each scope that the frame's
 * function sees. Free its keys. */
struct name_query query_from(const struct name_scope *scope, const char *name, uint32_t kinds);

/* this.c. The class of `this`, or NULL; and the object, which may have an error. In a lambda it is
 * the captured one. */
const struct type *find_this(const struct name_scope *scope, struct value *object);
/* The same class, or that of a static method. */
const struct type *find_frame_class(const struct name_scope *scope, const struct name_query *query);
/* The class that has a member of that qualified name, if the asker's unit knows it. */
const struct type *find_class_around(const struct name_query *query, const char *member);

/* in_function.c. Whether a variable is the same in every call. */
bool location_is_static(struct span location);

/* in_block.c */
enum block_choice { OPEN_BLOCKS, ALL_BLOCKS };
/* A type, an enumerator or a template parameter of the frame's function. */
bool find_local_declaration(const struct name_scope *scope, const struct name_query *query,
                            enum block_choice choice, struct meaning *out);
/* The same for the name's last part, in the function that starts at an address. */
bool find_declared_in_function(const struct name_scope *scope, const struct name_query *query,
                               uint64_t address, struct meaning *out);
/* False if none of these, nor `using`, can hide a global; but for the types of C++. It reads no
 * DWARF. */
bool frame_hides_names(const struct name_scope *scope);
/* Whether the innermost block that declares the name does so by `using` or as an enumerator. That
 * hides the variables of outer blocks, and the members of `this`. */
bool block_hides_variable(const struct name_scope *scope, const char *name);
void list_local_directives(const struct name_scope *scope, const struct name_query *query,
                           directive_array *out);
/* Without the source, a `using` of gcc's that seems to come later may be in force. These are the
 * keys of their DIEs. All count, unless a scope names one as its `last_using`: then only that one
 * does, and those before it in its block. */
void list_unplaced_usings(const struct name_scope *scope, u64_array *out);
#define NO_USING UINT64_MAX
/* gcc records no using-declaration of a template. What one of that name stands for, if the source
 * has it earlier in the frame's function, though perhaps in a block that has ended. Or NULL. */
const char *find_unrecorded_using(const struct name_scope *scope, const char *name);

/* enclosing.c. A variable of a function that the frame's is nested in; of that with the symbol
 * `host`, unless that is NULL. */
bool find_in_enclosing_function(const struct name_scope *scope, const char *host, const char *name,
                                struct value *out);

/* in_class.c. A member of a class or of its bases, or an enumeration's enumerator. */
bool find_in_type(const struct name_scope *scope, const struct type *type,
                  const struct name_query *query, struct meaning *out);
/* The same from inside the class and those around it, where its own name and its template's
 * parameters are known too. Typedefs, and methods without code, take reading DWARF:
 * `reads_declarations`. */
bool find_from_class(const struct name_scope *scope, const struct type *class,
                     const struct name_query *query, bool reads_declarations, struct meaning *out);

/* One of the class's template arguments that is no type. */
struct value value_of_argument(struct frame_context *context, const struct type *class,
                               const struct member *argument);

/* overload.c. Nothing unless the name ends in a list of parameters. */
struct name_match find_overload(const struct name_query *query);
