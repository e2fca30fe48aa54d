/* A census: where each element of a large container lies, by its position and by its key. Without
 * one, a script that asks about each element in turn would walk the container each time. */
#pragma once

#include "cmd/engine/expression/library.h"

struct census;

/* Taken the second time that it is asked for, and kept until the process moves. NULL before that,
 * and if the container is small or damaged. The object's view must be at its start. */
const struct census *census_of(const struct library_object *object);
uint64_t census_length(const struct census *census);
struct view_child census_child(const struct census *census, uint64_t position);

/* The elements whose keys may equal a given one, in order. */
struct census_search {
    const struct census *census;
    uint64_t hash, next;
};

/* False if the census cannot tell which those are. It may be NULL. */
bool census_search(const struct census *census, const struct evaluator *evaluator, struct value key,
                   struct census_search *out);
bool census_next(struct census_search *search, struct view_child *out);
