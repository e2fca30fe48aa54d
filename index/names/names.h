/* A binary's names: from a name's key to the units that have it, and to what it stands for.
 *
 * One unit's names are read when they are asked for. The table of all units' names takes a search
 * of the whole binary, and is kept in the cache. */
#pragma once

#include "core/base/pattern.h"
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
/* What a search without the table has found is kept in the cache, by a hash of the question. False
 * if it was never asked. `entry` is NULL if nothing was found. */
bool names_recall(struct index *index, uint64_t question, uint64_t key, name_entry_array *out);
void names_remember(struct index *index, uint64_t question, const struct name_entry *entry);
/* The type of the function that starts at an address, or 0. */
pool_id names_function_type(struct index *index, uint64_t address, enum unit_search search);
/* The class that it is a member of, or 0. This always reads DWARF. */
pool_id names_class_of_function(struct index *index, uint64_t address);
void names_directives(struct index *index, uint64_t unit_offset, directive_array *out);
void names_forget_units(struct index *index);

/* name_table.c */
bool names_have_table(const struct index *index);
/* Adds the name's meanings in the whole binary. */
void names_in_table(struct index *index, uint64_t key, name_entry_array *out);
uint64_t names_directives_key(uint64_t unit_offset);

/* One definition, as the listing holds it. */
struct listing_row {
    uint64_t order; /* by unit, and then by place in the unit */
    pool_id file;
    uint32_t line;
    pool_id name; /* 0 if it is that of the entity's type */
    pool_id entity;
    uint16_t language;
    uint8_t kind, flags;
};

/* The listing while it is gathered. A zeroed one takes everything. */
struct listing {
    uint32_t kinds;
    struct pattern *pattern;
    ARRAY(struct listing_row) rows;
    struct map numbers; /* of rows, from 1, by what tells definitions apart */
};

/* Gathers the table from units, which threads may add at once. */
struct name_collector {
    struct index *index;
    pthread_mutex_t lock;
    name_entry_array entries;
    struct map numbers; /* of entries, from 1, by key, kind and variant */
    struct listing listing;
};

/* With a builder, the entities of all but functions are made too, and the listing. */
void names_collect(struct name_collector *collector, struct unit *unit, struct map *hashes,
                   struct builder *builder);
/* Frees the collector, and gives the index its table if `is_whole`. */
void names_finish(struct name_collector *collector, bool is_whole);

/* A definition. Its texts lie in the index's pool. */
struct listed_name {
    const char *file;
    const char *name; /* a C++ function's has its parameters */
    uint32_t line;
    uint16_t language;
    bool is_named_by_type;   /* it is a type, whose record has this very name */
    struct name_entry entry; /* with its entity, but no key or unit */
};

/* listing.c. Gives `take` the definitions whose names match, in the order of the units. One may
 * come several times. Bit N of `kinds` stands for name_kind N. */
void names_list(struct index *index, uint32_t kinds, struct pattern *pattern,
                void (*take)(void *context, const struct listed_name *name), void *context);
void listing_collect(struct name_collector *collector, const struct unit_names *names,
                     struct builder *builder);
/* Frees it, and appends it as the cache file has it. */
void listing_finish(struct listing *listing, struct buffer *out);

/* complete.c: makes the table, on all processors, unless `*stop` is set first. */
void names_search_all(struct index *index, const struct cancel *cancel);
