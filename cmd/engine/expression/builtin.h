/* The types that a language has without any debug information. They belong to no program. */
#pragma once

#include "cmd/engine/value/type.h"

extern const struct type builtin_void, builtin_bool, builtin_char, builtin_int, builtin_double;

/* By gdb's spelling: "unsigned long". NULL if there is none. */
const struct type *builtin_c_type(const struct arch *arch, const char *name);
const struct type *builtin_rust_type(const struct arch *arch, const char *name);
/* The first of int, long, long long and __int128 that has at least `size` bytes. */
const struct type *builtin_integer(const struct arch *arch, uint64_t size, bool is_signed);
