/* An element table: where each element of a large container lies, by its position and by its key.
 * Without one, a script that asks about each element in turn would walk the container each time. */
#pragma once

#include "cmd/engine/expression/library.h"

struct element_table;

/* Made the second time that it is asked for, and kept until the process moves. NULL before that,
 * and if the container is small or damaged. The object's view must be at its start. */
const struct element_table *element_table_of(const struct library_object *object);
uint64_t element_table_length(const struct element_table *table);
struct view_child element_table_child(const struct element_table *table, uint64_t position);

/* The elements whose keys may equal a given one, in order. */
struct element_search {
    const struct element_table *table;
    uint64_t hash, next;
};

/* False if the table cannot tell which those are. It may be NULL. */
bool element_table_search(const struct element_table *table, const struct evaluator *evaluator,
                          struct value key, struct element_search *out);
bool element_search_next(struct element_search *search, struct view_child *out);
