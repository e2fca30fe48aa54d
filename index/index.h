/* One binary's index: from an address in the file to the record of the function there.
 *
 * A record comes from the cache, or is made from DWARF when first asked for. Never sees a process.
 */
#pragma once

#include "index/cache/sources.h"
#include "index/records/folding.h"
#include "index/records/record.h"
#include "index/records/type_record.h"

struct builder;

struct index_entry {
    struct range range;
    struct span record; /* empty where nothing is known */
};
typedef ARRAY(struct index_entry) index_entry_array;

struct index {
    struct binary *binary;
    enum record_detail detail;
    struct cache_file cache;
    struct sources sources;
    bool is_complete;                /* by index_complete */
    _Atomic uint64_t completed_size; /* of the records that index_complete made */
    size_t stored_count;             /* of `entries` and `definitions` */
    struct pool pool;

    const struct cache_folder *points_folder; /* where restart points are sought; may be NULL */
    struct index
        *dwarf_owner;   /* another index of the binary, whose DWARF this one reads; or NULL */
    bool may_be_narrow; /* its user asks a record only about the address that found it */
    /* For llvm-symbolizer, and only of lines: records have columns and LLVM's paths, and an origin
     * has its file, and its plain name as `shown`. */
    bool in_llvm_terms;
    /* If set, index_complete also stores the whole types that a backtrace's arguments need. */
    bool (*has_printer)(const char *class_name);
    bool dwarf_sought;
    struct dwarf *dwarf;
    struct folding folding;

    pthread_mutex_t lock;
    index_entry_array entries; /* by address */
    index_entry_array recent;  /* likewise; few, so that adding one moves little */
    struct map builders;       /* by unit */
    struct map definitions;    /* from an aggregate and a part to a blob, plus 1 */
    struct map go_types;       /* from a descriptor to its DIE's offset; see go_types.h */
    struct arena records;

    /* names/names.h reads and extends these. */
    struct buffer names;   /* the table, if this run made it */
    struct buffer listing; /* likewise */
    struct map unit_names, name_hashes;
};

struct index *index_create(struct binary *binary, enum record_detail detail);
void index_destroy(struct index *index);
/* NULL if the binary has none. */
struct dwarf *index_dwarf(struct index *index);

/* Once cancelled, it makes no new record: it is false, and remembers nothing of that. */
bool index_find(struct index *index, uint64_t address, struct record *out);
/* The same among the records that are there already. Threads may call it at once, while none makes
 * one. */
bool index_find_known(struct index *index, uint64_t address, struct record *out);
/* Whether index_find would answer without reading DWARF. */
bool index_knows(struct index *index, uint64_t address);
/* Makes the record for an address of a unit, which is one of the sorted `wanted`. Threads may do so
 * for different units at once. */
void index_build(struct index *index, struct unit *unit, uint64_t address, const u64_array *wanted);

/* The builder for a CU of the main file. It lasts as long as the index. */
struct builder *index_builder(struct index *index, struct unit *unit);

/* The members of a structure or a union in the pool, as member records. */
struct span index_definition(struct index *index, pool_id aggregate, enum definition_part part);
/* Whether it has them without reading DWARF. */
bool index_knows_definition(struct index *index, pool_id aggregate, enum definition_part part);
/* The structure or union at a bookmark, which may be from another index of the binary; or 0. */
pool_id index_add_aggregate(struct index *index, struct span bookmark);
/* The type of the function that starts at an address: if it has been made; or made now, else 0. */
bool index_known_function_type(struct index *index, uint64_t address, pool_id *out);
pool_id index_add_function_type(struct index *index, struct builder *builder, uint64_t address);
/* The answer to a search of the binary, by a hash of the question. It may be empty. */
bool index_known_search(struct index *index, uint64_t question, struct span *answer);
void index_add_search(struct index *index, uint64_t question, struct span answer);
/* Makes the fields of every aggregate that the builder has added, and of those that they lead to.
 */
void index_define_new(struct index *index, struct builder *builder);
/* Appends the old definitions and the new, as the cache file has them. */
void index_write_definitions(struct index *index, struct buffer *out);

/* Moves `recent` into `entries`. */
void index_settle(struct index *index);

/* Whether completing it was given up, since no cache file could hold it. It is then of no use. */
static inline bool index_is_too_large(const struct index *index)
{
    return index && (index->pool.is_full || index->completed_size > UINT32_MAX);
}

/* Says so, and is false. */
bool index_refuse_size(struct error *error);

/* Makes every record of a new index; and of a detailed one, its definitions and names. */
void index_complete(struct index *index);
/* The same for an index and a detailed one to which it lends its DWARF, in one pass. It gives
 * back the memory of what it has read, so no other index of the binary may read DWARF afterwards
 * that had done so before. */
void index_complete_both(struct index *index, struct index *detailed);
/* Where its cache file belongs, for the caller to free. */
char *index_path(const struct index *index, const struct cache_folder *folder);
/* Gives a new index what the cache has. If `cache.is_damaged` is ever set, discard its answers. */
void index_load(struct index *index, const struct cache_folder *folder);
/* Has the binary's symbols use the arrays of the cache file; and stop using them. */
void index_lend_symbols(struct index *index);
void index_take_back_symbols(struct index *index);
bool index_find_stored(struct index *index, uint64_t address, struct span *record);
/* Whether it has opened DWARF that costs more to read again than to store. */
bool index_has_costly_dwarf(const struct index *index);
/* Stores it, if it has gained enough to be worth that. False if that fails. */
bool index_store(struct index *index, const struct cache_folder *folder, struct error *error);
/* The same for two indexes of one binary at once. */
bool index_store_both(struct index *index, struct index *detailed,
                      const struct cache_folder *folder, struct error *error);
/* Writes a complete index for others to read. */
bool index_share(struct index *index, struct cache_target target, struct error *error);

struct index_request {
    uint64_t address;
    struct index *index;
};
typedef ARRAY(struct index_request) index_request_array;

/* Makes the records for many addresses: each section forward once, and on all processors.
 * False if there was nothing to make. */
bool index_prefetch(index_request_array *requests);
/* The same for one index. */
void index_prefetch_addresses(struct index *index, const u64_array *addresses);
/* Inflates what the record for an address will need, until another thread sets `stop`. */
void index_inflate_towards(struct index *index, uint64_t address, const _Atomic bool *stop);
