/* A name's key: a hash of its path that does not depend on how the name is spelt.
 *
 * Spacing, the order of `const` and `unsigned`, the suffixes of numbers, ABI tags and anonymous
 * namespaces make no difference, so that compilers, the demangler and users agree. */
#pragma once

#include "core/base/array.h"
#include "core/base/cursor.h"

enum { GLOBAL_SCOPE = 1, LOCAL_SCOPE = 2 };

/* Takes what stands before the next `::` outside brackets, and that `::`. */
struct span name_next_part(const char **name);
struct span name_last_part(const char *name);
/* The identifier that a part starts with. */
struct span name_identifier(struct span part);

/* 0 for an anonymous namespace. */
uint64_t name_part_hash(struct span part);
uint64_t name_key_in(uint64_t scope, uint64_t part_hash);
uint64_t name_key(const char *name);
