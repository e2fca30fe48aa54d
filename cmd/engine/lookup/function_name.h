/* How a linespec names a function: it may leave out outer scopes, template arguments and
 * parameters. */
#pragma once

#include <stdbool.h>

/* `whole` has them all. With `is_qualified`, or a leading `::`, no scope may be left out. */
bool function_name_matches(const char *whole, const char *wanted, bool is_qualified);
