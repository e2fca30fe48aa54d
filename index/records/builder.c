#include "index/records/builder.h"

#include "dwarf/info/unit_ranges.h"
#include "index/records/naming.h"

struct builder *builder_create(struct unit *unit, struct pool *pool, struct folding *folding,
                               enum record_detail detail)
{
    struct builder *builder = allocate_zeroed(1, sizeof *builder);
    unit = unit_contents(unit);
    *builder = (struct builder){pool, folding, detail, unit, .functions.unit = unit};
    struct die root;
    const char *producer = die_read_root(unit, &root) ? die_string(&root, AT_PRODUCER) : NULL;
    builder->is_from_gcc = strncmp(producer ?: "", "GNU ", 4) == 0;
    builder->unit_flags = builder->is_from_gcc ? RECORD_ENDS_RANGES_AT_CALLS : 0;
    builder->unit_flags |= detail == RECORD_LOCALS ? RECORD_NAMES_UNIT : 0;
    return builder;
}

static void destroy_line_table(void *table)
{
    line_table_deinit(table);
    free(table);
}

void builder_destroy(struct builder *builder)
{
    if (builder->for_whole_types)
        builder_destroy(builder->for_whole_types);
    unit_functions_deinit(&builder->functions);
    map_destroy_values(&builder->line_tables, destroy_line_table);
    map_deinit(&builder->files);
    map_deinit(&builder->abstracts);
    map_deinit(&builder->places_defined);
    map_deinit(&builder->narrowed);
    map_deinit(&builder->callees);
    map_deinit(&builder->types);
    map_deinit(&builder->bare_units);
    parents_deinit(&builder->parents);
    arena_deinit(&builder->arena);
    buffer_deinit(&builder->call_sites);
    buffer_deinit(&builder->variables);
    buffer_deinit(&builder->scope_head);
    buffer_deinit(&builder->blob);
    buffer_deinit(&builder->name);
    array_deinit(&builder->definitions);
    array_deinit(&builder->focus);
    array_deinit(&builder->ranges);
    array_deinit(&builder->list);
    array_deinit(&builder->operations);
    array_deinit(&builder->rows);
    array_deinit(&builder->keys_seen);
    array_deinit(&builder->new_aggregates);
    free(builder);
}

void builders_swap_parents(struct builder *a, struct builder *b)
{
    if (!a || !b)
        return;
    const struct parents parents = a->parents;
    a->parents = b->parents;
    b->parents = parents;
}

struct line_table *builder_line_table(struct builder *builder, struct unit *unit)
{
    struct line_table *table = map_get(&builder->line_tables, (uintptr_t)unit).pointer;
    if (!table) {
        table = reallocate(NULL, 1, sizeof *table);
        line_table_init(table, unit);
        map_put_pointer(&builder->line_tables, (uintptr_t)unit, table);
    }
    return table;
}

/* Most of them, which is cheaper than to sort them. */
static void drop_repeats(u64_array *keys)
{
    enum { RECENT = 128 };
    uint64_t recent[RECENT] = {0};
    size_t kept = 0;
    array_each (key, keys) {
        const uint64_t value = *key;
        uint64_t *place = &recent[hash_mix(0, value) % RECENT];
        keys->items[kept] = value;
        kept += *place != value;
        *place = value;
    }
    keys->count = kept;
}

static void write_definitions(struct builder *builder, struct buffer *out)
{
    drop_repeats(&builder->definitions);
    array_sort_by_key(&builder->definitions);
    uint64_t previous = 0;
    const size_t block = buffer_open_block(out);
    array_each (definition, &builder->definitions) {
        if (*definition != previous)
            buffer_uleb(out, *definition - previous);
        previous = *definition;
    }
    buffer_close_block(out, block);
    directory_entry_array entries = {0};
    const u64_array *all = &builder->definitions;
    for (size_t i = 0; all->count * sizeof *all->items >= DIRECTORY_MIN_LIST_SIZE && i < all->count;
         i++) {
        const struct range owned = {all->items[i],
                                    i + 1 < all->count ? all->items[i + 1] : UINT64_MAX};
        if (owned.start < owned.end)
            array_push(&entries, (struct directory_entry){.range = owned});
    }
    directory_write(&entries, out);
}

enum item_extent { AT_ITS_ADDRESS, UP_TO_THE_NEXT };

/* Writes a list whose items are each an address and a block, and then its directory. */
static void write_list(const struct builder *builder, struct span list, enum item_extent extent,
                       struct buffer *out)
{
    directory_entry_array entries = {0};
    for (struct cursor in = cursor_over(list);
         list.size >= DIRECTORY_MIN_LIST_SIZE && cursor_left(&in); cursor_block(&in)) {
        const uint64_t offset = list.size - cursor_left(&in);
        const uint64_t start = builder->entry + (uint64_t)cursor_sleb(&in);
        if (extent == UP_TO_THE_NEXT && entries.count)
            array_last(&entries)->range.end = start;
        array_push(&entries,
                   (struct directory_entry){
                       {start, extent == UP_TO_THE_NEXT ? UINT64_MAX : start + 1}, offset});
    }
    buffer_block(out, list);
    directory_write(&entries, out);
}

static bool has_namespace_named_main(struct unit *unit)
{
    struct die_outline outline;
    struct die scope;
    for (uint64_t offset = unit->root_offset; die_outline(unit, offset, &outline);
         offset = outline.next)
        if (outline.tag == DW_TAG_namespace && die_read(unit, offset, &scope) &&
            strcmp(die_string(&scope, AT_NAME) ?: "", "main") == 0)
            return true;
    return false;
}

static uint32_t flags_of(const struct die *function)
{
    struct die storage;
    const bool is_main = die_inherit(function, AT_MAIN, &storage);
    const bool is_hidden =
        is_main &&
        (language_is_fortran(function->unit->language) ||
         (function->unit->language == DW_LANG_Rust && has_namespace_named_main(function->unit)));
    return (die_inherit(function, AT_ALL_TAIL_CALLS, &storage) ? RECORD_LISTS_TAIL_CALLS : 0) |
           (is_main ? RECORD_IS_MAIN : 0) | (is_hidden ? RECORD_IS_HIDDEN_MAIN : 0);
}

static void write_parts(struct builder *builder, const struct die *function, uint32_t flags,
                        const range_array *ranges, struct buffer *out)
{
    struct die storage;
    const struct die *declared =
        flags & RECORD_IS_FOLDED ? die_inherit(function, AT_DECL_LINE, &storage) : NULL;
    builder->call_sites.size = builder->definitions.count = 0;
    builder->needs_definitions = builder->lacks_scopes = builder->hides_names = false;
    buffer_uleb(out, builder->entry);
    if (function && has_bare_name(builder, function))
        flags |= RECORD_HAS_BARE_NAME;
    buffer_uleb(out, flags | builder->unit_flags);
    buffer_uleb(out, builder->unit->language);
    if (builder->unit_flags & RECORD_NAMES_UNIT)
        buffer_uleb(out, builder->unit->skeleton->offset);

    size_t block = buffer_open_block(out);
    if (function && builder->detail != RECORD_LINES)
        write_location(builder, function, AT_FRAME_BASE, out);
    buffer_close_block(out, block);
    AUTO_BUFFER rows = {0};
    if (builder->detail != RECORD_LOCALS)
        write_rows(builder, ranges, declared ? die_number(declared, AT_DECL_LINE) : 0, &rows);
    write_list(builder, buffer_span(&rows), UP_TO_THE_NEXT, out);
    if (function) {
        write_function_scope(builder, function, out);
    } else {
        block = buffer_open_block(out);
        write_ranges(builder, ranges, out);
        buffer_close_block(out, block);
    }
    write_list(builder, buffer_span(&builder->call_sites), AT_ITS_ADDRESS, out);
    write_definitions(builder, out);
}

/* Writes every part but the folded records. `function` is NULL for code that only has lines. */
static void write_record(struct builder *builder, const struct die *function, uint32_t flags,
                         range_array *ranges, struct buffer *out)
{
    const size_t start = out->size;
    builder->entry = ranges->items[0].start;
    ranges_normalize(ranges);
    write_parts(builder, function, flags, ranges, out);
    const uint32_t learnt =
        (builder->lacks_scopes ? RECORD_LACKS_SCOPES : 0) |
        (builder->hides_names && builder->detail == RECORD_LOCALS ? RECORD_HIDES_NAMES : 0);
    if (!learnt)
        return;
    out->size = start; /* the flags come first */
    write_parts(builder, function, flags | learnt, ranges, out);
}

/* Adds the unit's functions that start at `entry` and whose names are not yet in `names`. */
static void write_functions_starting_at(struct builder *builder, uint64_t entry, struct map *names,
                                        struct buffer *out)
{
    range_array ranges = {0};
    unit_functions_list_all(&builder->functions);
    for (size_t i = array_count_up_to(&builder->functions.items, entry - 1);
         i < builder->functions.items.count &&
         builder->functions.items.items[i].range.start == entry;
         i++) {
        struct die function;
        die_read(builder->unit, builder->functions.items.items[i].die_offset, &function);
        const uint64_t name = hash_bytes(span_of_string(symbol_of(&function) ?: ""));
        die_ranges(&function, &ranges);
        if (!ranges.count || map_get(names, name).number)
            continue;
        map_put_number(names, name, 1);
        const size_t block = buffer_open_block(out);
        write_record(builder, &function, flags_of(&function) | RECORD_IS_FOLDED, &ranges, out);
        buffer_uleb(out, 0);
        buffer_close_block(out, block);
    }
    array_deinit(&ranges);
}

/* After identical code folding, gold keeps the address in each folded function's DIE. The other
 * linkers keep it only in the symbols. */
static void write_folded_records(struct builder *builder, const struct die *function,
                                 struct buffer *out)
{
    const uint64_t entry = builder->entry;
    struct map names = {0};
    unit_array units = {0};
    map_put_number(&names, hash_bytes(span_of_string(symbol_of(function) ?: "")), 1);
    write_functions_starting_at(builder, entry, &names, out);
    dwarf_units_at(builder->unit->file->dwarf, entry, SEARCH_ALL_UNITS, MAX_FOLDED_UNITS, &units);
    array_each (unit, &units) {
        if (*unit == builder->unit->skeleton)
            continue;
        struct builder *other = builder_create(*unit, builder->pool, NULL, builder->detail);
        write_functions_starting_at(other, entry, &names, out);
        builder_destroy(other);
    }
    array_deinit(&units);
    map_deinit(&names);
}

static void build_gap(struct builder *builder, struct range gap, struct buffer *out,
                      range_array *ranges)
{
    ranges->count = 0;
    array_push(ranges, gap);
    if (builder->detail == RECORD_LOCALS)
        return;
    const size_t start = out->size;
    write_record(builder, NULL, 0, ranges, out);
    buffer_uleb(out, 0);
    if (!builder_has_rows(builder))
        out->size = start;
}

void build_record_at(struct builder *builder, uint64_t address, const u64_array *wanted,
                     struct buffer *out, range_array *ranges)
{
    const struct range *covering =
        sorted_ranges_find(unit_ranges(builder->unit->skeleton), address);
    struct range gap = covering ? *covering : (struct range){address, address + 1};
    const struct function_range *found = unit_function_at(&builder->functions, address, &gap);
    struct die function;
    ranges->count = 0;
    if (found && die_read(builder->unit, found->die_offset, &function))
        die_ranges(&function, ranges);
    focus_choose(builder, &function, ranges, ranges->count ? wanted : NULL);
    if (!ranges->count) {
        build_gap(builder, gap, out, ranges);
        return;
    }
    const bool is_folded = folding_count_at(builder->folding, ranges->items[0].start) > 0;
    write_record(builder, &function, flags_of(&function) | (is_folded ? RECORD_IS_FOLDED : 0),
                 ranges, out);
    const size_t block = buffer_open_block(out);
    if (is_folded && builder->detail != RECORD_LINES)
        write_folded_records(builder, &function, out);
    buffer_close_block(out, block);
    if (builder->focus.count)
        ranges->count = 0;
    array_each (each, &builder->focus)
        array_push(ranges, (struct range){*each, *each + 1});
}

bool builder_function_at(struct builder *builder, uint64_t address, struct die *out)
{
    struct range gap = ALL_ADDRESSES;
    const struct function_range *function = unit_function_at(&builder->functions, address, &gap);
    return function && function->range.start == address &&
           die_read(builder->unit, function->die_offset, out);
}
