/* A binary's names: from a name's key to the units that have it, and to what it stands for.
 *
 * One unit's names are read when they are asked for. The table of all units' names takes a search
 * of the whole binary, and is kept in the cache. */
#pragma once

#include "dwarf/info/unit_ranges.h"
#include "index/index.h"
#include "index/names/unit_names.h"

/* One meaning of a name. */
struct name_entry {
    uint64_t key;
    uint64_t unit_offset; /* of the CU */
    pool_id entity;       /* 0 until it is made */
    uint8_t kind, flags;
};
typedef ARRAY(struct name_entry) name_entry_array;

/* What a name stands for. */
struct entity {
    pool_id type;
    pool_id symbol;       /* of an external variable */
    uint64_t address;     /* of a function */
    struct span location; /* of a variable or an enumerator */
};

/* entity.c */
pool_id entity_add(struct builder *builder, const struct unit_name *name);
struct entity entity_get(const struct pool *pool, pool_id id);

/* units.c. Sorted by key; NULL if there is no such unit. */
const struct unit_names *names_of_unit(struct index *index, uint64_t unit_offset);
/* Adds the name's meanings in one unit. */
void names_in_unit(struct index *index, uint64_t unit_offset, uint64_t key, name_entry_array *out);
/* Reads the entry's unit, unless the table has the entity. */
struct entity names_entity(struct index *index, const struct name_entry *entry);
/* The type of the function that starts at an address, or 0. */
pool_id names_function_type(struct index *index, uint64_t address, enum unit_search search);
void names_directives(struct index *index, uint64_t unit_offset, directive_array *out);
void names_forget_units(struct index *index);

/* name_table.c */
bool names_have_table(const struct index *index);
/* Adds the name's meanings in the whole binary. */
void names_in_table(struct index *index, uint64_t key, name_entry_array *out);
uint64_t names_directives_key(uint64_t unit_offset);

/* Gathers the table from units, which threads may add at once. */
struct name_collector {
    struct index *index;
    pthread_mutex_t lock;
    name_entry_array entries;
    struct map numbers; /* of entries, from 1, by key, kind and variant */
};

/* With a builder, the entities of all but functions are made too. */
void names_collect(struct name_collector *collector, struct unit *unit, struct map *hashes,
                   struct builder *builder);
/* Frees the collector, and gives the index its table if `is_whole`. */
void names_finish(struct name_collector *collector, bool is_whole);

/* complete.c: makes the table, on all processors, unless `*stop` is set first. */
void names_search_all(struct index *index, const struct cancel *cancel);
