/* A type's name, in the syntax of a language. */
#pragma once

#include "cmd/engine/value/spelling.h"

void append_type_name(const struct type *type, uint16_t language, struct buffer *out);
/* The same, as the user's type printers and libstdc++'s change it. */
void append_shown_type_name(const struct type *type, struct type_options options,
                            struct buffer *out);
void append_rust_type_name(const struct type *type, struct buffer *out);
/* fortran_type.c. An open type shows its components, as for `ptype`. */
void append_fortran_type(const struct type *type, bool is_open, struct buffer *out);
/* "integer(kind=4) name(3)" */
void append_fortran_declaration(const struct type *type, const char *name, struct buffer *out);

/* What follows a C++ function's name: "(char const*, ...) const". gdb leaves the types as C spells
 * them in a name that has a lambda, which it cannot parse. */
void append_parameter_list(const struct type *function, uint16_t language, bool is_lambda,
                           struct buffer *out);
