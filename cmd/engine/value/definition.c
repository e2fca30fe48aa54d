/* Where a class that one unit only declares is defined. */
#include "cmd/engine/value/type.h"

const struct type *type_find_definition(struct program *program, const struct type *declared)
{
    (void)program, (void)declared;
    return NULL;
}
