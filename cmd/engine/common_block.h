/* Fortran's common blocks, as a procedure declares them. */
#pragma once

#include "cmd/engine/value.h"

/* One variable of a block. */
struct common_name {
    const char *block, *variable;
};
typedef ARRAY(struct common_name) common_name_array;
/* Adds those of the scope's procedure, block by block. */
void names_in_common_blocks(const struct expression_scope *scope, struct arena *arena,
                            common_name_array *out);
