/* Tells the bytes that may be a stack's from most others: they have a word that points into code.
 */
#pragma once

#include "core/process/target.h"

struct code_filter *code_filter_create(const struct target *target);
/* `filter` may be NULL. */
void code_filter_destroy(struct code_filter *filter);
/* The bytes start at a word. */
bool code_filter_matches(const struct code_filter *filter, struct span bytes);
