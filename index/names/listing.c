/* The listing: what a binary defines outside its functions, with where each thing is declared.
 *
 * A complete index has it. Otherwise the part that is asked for is made from all units. */
#include "core/base/parallel.h"
#include "core/elf/demangle.h"
#include "index/names/names.h"
#include "index/records/builder.h"
#include "index/sweep.h"

/* The file, the line, the name, the entity, the language, the kind and the flags. */
enum { STORED_SIZE = 4 + 4 + 4 + 4 + 2 + 1 + 1 };

enum { LISTED_KINDS = 1 << NAME_VARIABLE | 1 << NAME_FUNCTION | TYPE_KINDS | 1 << NAME_NAMESPACE };

/* What one unit offers. */
struct candidate {
    const struct unit_name *name;
    uint64_t identity;
    pool_id file;
    size_t number; /* of its row, from 1; 0 if an earlier unit has it */
    struct listing_row row;
};
typedef ARRAY(struct candidate) candidate_array;

/* A base type is declared nowhere, so it is listed under each unit that has it. */
static pool_id file_of_base_type(struct builder *builder, const struct unit_name *name)
{
    struct die type, root;
    const bool is_base = name->kind == NAME_TYPEDEF && unit_name_die(name, &type) &&
                         type.tag == DW_TAG_base_type &&
                         die_read(builder->unit, builder->unit->root_offset, &root);
    const char *file = is_base ? die_string(&root, AT_NAME) : NULL;
    return file ? pool_add_string(builder->pool, file) : 0;
}

/* 0 if it has none. */
static pool_id file_of(struct builder *builder, struct map *files, const struct unit_name *name)
{
    if (!name->file_unit)
        return file_of_base_type(builder, name);
    const uint64_t key = hash_mix(hash_mix(0, (uintptr_t)name->file_unit), name->file);
    uint64_t known = map_get(files, key).number;
    if (!known) {
        AUTO_BUFFER shown = {0};
        AUTO_BUFFER full = {0};
        known = 1;
        if (line_file_paths(builder_line_table(builder, name->file_unit), name->file, &shown,
                            &full))
            known += pool_add_string(builder->pool, buffer_text(&shown));
        map_put_number(files, key, known);
    }
    return (pool_id)(known - 1);
}

/* Overloads share a key, and the compiler's copies of a function share its symbol too. */
static uint64_t function_variant(struct builder *builder, const struct unit_name *name)
{
    struct die die;
    if (!unit_name_die(name, &die))
        return 0;
    die_ranges(&die, &builder->ranges);
    return hash_mix(hash_bytes(span_of_string(symbol_of(&die) ?: "")),
                    builder->ranges.count ? builder->ranges.items[0].start : 0);
}

static void list_candidates(const struct listing *listing, const struct unit_names *names,
                            struct builder *builder, candidate_array *out)
{
    const uint32_t kinds = listing->kinds ?: LISTED_KINDS;
    struct map files = {0};
    array_each (name, &names->names) {
        /* Of namespaces, only Fortran's modules are listed. */
        const bool is_listed =
            (kinds >> name->kind & 1) && (name->flags & NAME_IS_DEFINED) &&
            (name->kind != NAME_NAMESPACE || language_is_fortran(builder->unit->language));
        const pool_id file = is_listed ? file_of(builder, &files, name) : 0;
        if (!file)
            continue;
        const uint64_t variant = name->kind == NAME_FUNCTION   ? function_variant(builder, name)
                                 : name->kind == NAME_VARIABLE ? name->variant
                                                               : 0;
        uint64_t identity = hash_mix(name->key, (uint64_t)file << 32 | name->line);
        identity = hash_mix(hash_mix(identity, (uint64_t)name->kind << 8 | name->flags), variant);
        array_push(out, (struct candidate){name, identity, .file = file});
    }
    map_deinit(&files);
}

/* Called with the lock. Returns the row's number if nothing earlier has the identity. */
static size_t claim(struct listing *listing, uint64_t identity, uint64_t order)
{
    const size_t number = map_get(&listing->numbers, identity).number;
    if (!number) {
        array_push(&listing->rows, (struct listing_row){.order = order});
        map_put_number(&listing->numbers, identity, listing->rows.count);
        return listing->rows.count;
    }
    struct listing_row *row = &listing->rows.items[number - 1];
    if (row->order < order)
        return 0;
    row->order = order;
    return number;
}

static bool append_listed_name(struct builder *builder, const struct unit_name *name,
                               struct buffer *out)
{
    struct die die;
    if (!unit_name_die(name, &die))
        return false;
    if (language_is_fortran(builder->unit->language) && (VALUE_KINDS >> name->kind & 1))
        return append_fortran_name(&builder->parents, &die, out);
    if (language_is_fortran(builder->unit->language)) {
        buffer_string(out, die_string(&die, AT_NAME) ?: "");
        return out->size;
    }
    const char *symbol = name->kind == NAME_FUNCTION ? symbol_of(&die) : NULL;
    if (!symbol || !is_mangled_cxx(symbol))
        return append_qualified_name(&builder->parents, &die, out);
    demangle(symbol, NAME_AS_DEFINED, out);
    return true;
}

/* A pattern serves one thread at a time. */
static bool is_wanted(struct name_collector *collector, const char *name)
{
    pthread_mutex_lock(&collector->lock);
    const bool matches = pattern_matches(collector->listing.pattern, name);
    pthread_mutex_unlock(&collector->lock);
    return matches;
}

/* Leaves the row without a file if it is not to be listed. */
static void fill_row(struct name_collector *collector, struct builder *builder,
                     struct candidate *candidate)
{
    const struct listing *listing = &collector->listing;
    const struct unit_name *name = candidate->name;
    const uint16_t language = builder->unit->language;
    /* Types' names are most of the text, and are not made a second time. */
    const bool is_named_by_type =
        (TYPE_KINDS >> name->kind & 1) && (language_is_cxx(language) || language == DW_LANG_Rust);
    AUTO_BUFFER text = {0};
    if ((listing->pattern || !is_named_by_type) && !append_listed_name(builder, name, &text))
        return;
    if (listing->pattern && !is_wanted(collector, buffer_text(&text)))
        return;
    struct listing_row *row = &candidate->row;
    *row = (struct listing_row){row->order,           candidate->file,    name->line,
                                .language = language, .kind = name->kind, .flags = name->flags};
    row->name = is_named_by_type ? 0 : pool_add_string(builder->pool, buffer_text(&text));
    row->entity = entity_add(builder, name);
}

void listing_collect(struct name_collector *collector, const struct unit_names *names,
                     struct builder *builder)
{
    enum { NAME_NUMBER_BITS = 24, LAST_NAME_NUMBER = (1 << NAME_NUMBER_BITS) - 1 };
    struct listing *listing = &collector->listing;
    const uint64_t first = builder->unit->skeleton->offset << NAME_NUMBER_BITS;
    candidate_array candidates = {0};
    list_candidates(listing, names, builder, &candidates);
    pthread_mutex_lock(&collector->lock);
    array_each (each, &candidates) {
        if (array_last(&candidates) - each >= MAP_PREFETCH_DISTANCE)
            map_prefetch(&listing->numbers, each[MAP_PREFETCH_DISTANCE].identity);
        each->row.order = first + MIN((uint64_t)(each - candidates.items), LAST_NAME_NUMBER);
        each->number = claim(listing, each->identity, each->row.order);
    }
    pthread_mutex_unlock(&collector->lock);
    array_each (each, &candidates)
        if (each->number)
            fill_row(collector, builder, each);
    pthread_mutex_lock(&collector->lock);
    array_each (each, &candidates)
        if (each->number && listing->rows.items[each->number - 1].order == each->row.order)
            listing->rows.items[each->number - 1] = each->row;
    pthread_mutex_unlock(&collector->lock);
    array_deinit(&candidates);
}

void listing_finish(struct listing *listing, struct buffer *out)
{
    map_deinit(&listing->numbers);
    array_sort_by_key(&listing->rows);
    array_each (row, &listing->rows) {
        if (!row->file)
            continue;
        buffer_uint(out, row->file, 4);
        buffer_uint(out, row->line, 4);
        buffer_uint(out, row->name, 4);
        buffer_uint(out, row->entity, 4);
        buffer_uint(out, row->language, 2);
        buffer_byte(out, row->kind);
        buffer_byte(out, row->flags);
    }
    array_deinit(&listing->rows);
}

struct pass {
    struct name_collector collector;
    struct map *hashes; /* of names, for each worker */
};

static void list_unit(void *context, struct unit *unit, size_t worker)
{
    struct pass *pass = context;
    if (!unit_has_own_names(unit))
        return;
    struct unit_names names = {0};
    struct builder *builder =
        builder_create(unit, &pass->collector.index->pool, NULL, RECORD_LOCALS);
    unit_names_read(unit, &pass->hashes[worker], &names);
    listing_collect(&pass->collector, &names, builder);
    unit_names_deinit(&names);
    builder_destroy(builder);
}

static bool is_stopped(const void *context)
{
    const struct pass *pass = context;
    return dwarf_is_cancelled(pass->collector.index->dwarf);
}

static void list_from_units(struct index *index, uint32_t kinds, struct pattern *pattern,
                            struct buffer *out)
{
    if (!index_dwarf(index))
        return;
    const size_t workers = processor_count();
    struct pass pass = {
        {index, PTHREAD_MUTEX_INITIALIZER, .listing = {.kinds = kinds, .pattern = pattern}},
        allocate_zeroed(workers, sizeof *pass.hashes)};
    sweep_units(
        &(struct sweep){index->dwarf, list_unit, is_stopped, &pass, .worker_count = workers});
    for (size_t i = 0; i < workers; i++)
        map_deinit(&pass.hashes[i]);
    free(pass.hashes);
    listing_finish(&pass.collector.listing, out);
}

static struct listing_row read_row(struct cursor *in)
{
    struct listing_row row = {.file = cursor_u32(in)};
    row.line = cursor_u32(in);
    row.name = cursor_u32(in);
    row.entity = cursor_u32(in);
    row.language = cursor_u16(in);
    row.kind = cursor_u8(in);
    row.flags = cursor_u8(in);
    return row;
}

void names_list(struct index *index, uint32_t kinds, struct pattern *pattern,
                void (*take)(void *context, const struct listed_name *name), void *context)
{
    const struct pool *pool = &index->pool;
    AUTO_BUFFER made = {0};
    if (!index->cache.is_complete)
        list_from_units(index, kinds, pattern, &made);
    struct cursor in = cursor_over(
        index->cache.is_complete ? cache_file_bytes(&index->cache, PART_LISTING, 0, UINT64_MAX)
                                 : buffer_span(&made));
    while (cursor_left(&in) >= STORED_SIZE) {
        const struct listing_row row = read_row(&in);
        if (row.kind > NAME_NAMESPACE || !(kinds >> row.kind & 1) ||
            (!row.entity && row.kind != NAME_NAMESPACE))
            continue;
        const pool_id name =
            row.name ?: type_record_get(pool, entity_get(pool, row.entity).type).name;
        struct listed_name listed = {
            .name = pool_string(pool, name),
            .line = row.line,
            .language = row.language,
            .is_named_by_type = !row.name,
            .entry = {.entity = row.entity, .kind = row.kind, .flags = row.flags}};
        if (!listed.name || !pattern_matches(pattern, listed.name))
            continue;
        listed.file = pool_string(pool, row.file);
        if (listed.file)
            take(context, &listed);
    }
}
