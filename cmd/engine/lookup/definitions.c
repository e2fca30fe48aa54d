#include "cmd/engine/lookup/definitions.h"

#include "core/base/parallel.h"
#include "core/elf/demangle.h"

/* Some of a module's symbols, which one thread demangles. */
struct batch {
    const struct symbols *symbols;
    uint64_t bias;
    u64_array numbers;
    struct buffer names; /* one after another, each with its NUL */
};

struct search {
    struct frame_context *context;
    uint32_t kinds;
    struct pattern *pattern;
    definition_array found;
    struct module *module;
    struct index *index;
    struct map addresses; /* that DWARF describes */
    ARRAY(struct batch) batches;
};

static void note_address(struct search *search, uint64_t address)
{
    map_put_number(&search->addresses, hash_mix(0, address), 1);
}

/* Where a name has its parameters, their types are left unread. */
static const struct type *take_function(struct search *search, const struct listed_name *listed)
{
    const struct pool *pool = &search->index->pool;
    const struct entity entity = entity_get(pool, listed->entry.entity);
    note_address(search, entity.address + search->module->bias);
    return type_from(type_source_of(search->context->program, search->module, search->index),
                     strchr(listed->name, '(') ? type_record_get(pool, entity.type).target
                                               : entity.type);
}

static void add_definition(void *context, const struct listed_name *listed)
{
    struct search *search = context;
    const struct name_match match = {search->module, search->index, .entry = listed->entry};
    struct definition found = {listed->file, listed->name, listed->line, .kind = listed->entry.kind,
                               .language = listed->language};
    found.is_static = (VALUE_KINDS >> found.kind & 1) && !(listed->entry.flags & NAME_IS_EXTERNAL);
    /* gfortran does not call the constants of a module external. */
    found.is_static &= found.kind != NAME_VARIABLE || !language_is_fortran(found.language);
    if (found.kind == NAME_VARIABLE)
        note_address(search, match_value(search->context, &match).address);
    if (found.kind == NAME_FUNCTION)
        found.type = take_function(search, listed);
    else if (found.kind != NAME_NAMESPACE &&
             (!listed->is_named_by_type || found.kind == NAME_TYPEDEF))
        found.type = match_type(search->context->program, &match);
    array_push(&search->found, found);
}

static void choose_symbols(struct search *search, const struct symbols *symbols)
{
    enum { BATCH_SIZE = 500 };
    const size_t first_batch = search->batches.count;
    const uint64_t bias = search->module->bias;
    struct map chosen = {0};
    for (uint32_t number = 1; number < symbols_count(symbols); number++) {
        const struct symbol symbol = symbols_get(symbols, number);
        /* An assembler's labels and the linker's have no type, but their sections tell. */
        const struct elf_file *elf = symbols->tables[number >= symbols->tables[0].count].elf;
        const bool is_label = symbol.type == STT_NOTYPE && symbol.section < elf->sections.count;
        const bool is_code = is_label ? elf->sections.items[symbol.section].flags & SHF_EXECINSTR
                                      : symbol.type == STT_FUNC || symbol.type == STT_GNU_IFUNC;
        if ((!is_code && !is_label && symbol.type != STT_OBJECT) ||
            !(search->kinds >> (is_code ? NAME_FUNCTION : NAME_VARIABLE) & 1) ||
            map_get(&search->addresses, hash_mix(0, symbol.address + bias)).number ||
            !symbol_is_definition(&symbol))
            continue;
        /* An exported symbol is in both tables. */
        const uint64_t key = hash_mix(hash_bytes(span_of_string(symbol.name)), symbol.address);
        if (map_get(&chosen, key).number)
            continue;
        map_put_number(&chosen, key, 1);
        if (search->batches.count == first_batch ||
            array_last(&search->batches)->numbers.count == BATCH_SIZE)
            array_push(&search->batches, (struct batch){symbols, .bias = bias});
        array_push(&array_last(&search->batches)->numbers, number);
    }
    map_deinit(&chosen);
}

static void demangle_batch(void *context, size_t job)
{
    const struct search *search = context;
    struct batch *batch = &search->batches.items[job];
    if (program_is_cancelled(search->context->program))
        batch->numbers.count = 0;
    array_each (number, &batch->numbers) {
        append_symbol_name(symbols_get(batch->symbols, *number).name, &batch->names);
        buffer_byte(&batch->names, 0);
    }
}

static void add_symbols(struct search *search)
{
    parallel_for(search->batches.count, demangle_batch, search);
    array_each (batch, &search->batches) {
        const char *name = buffer_text(&batch->names);
        array_each (number, &batch->numbers) {
            const uint64_t address = symbols_get(batch->symbols, *number).address + batch->bias;
            if (pattern_matches(search->pattern, name))
                array_push(&search->found,
                           (struct definition){.name = arena_string(search->context->arena, name),
                                               .address = address});
            name += strlen(name) + 1;
        }
        array_deinit(&batch->numbers);
        buffer_deinit(&batch->names);
    }
    array_deinit(&search->batches);
}

/* Definitions are sorted by a number first, which spares most comparisons of their long names. */
struct ranked {
    uint64_t rank; /* of its file; or a symbol's address */
    const struct definition *definition;
};
typedef ARRAY(struct ranked) ranked_array;

static void rank_files(const definition_array *all, struct map *ranks)
{
    string_array files = {0};
    array_each (each, all) {
        if (each->file && !map_get(ranks, (uintptr_t)each->file).number) {
            map_put_number(ranks, (uintptr_t)each->file, 1);
            array_push(&files, each->file);
        }
    }
    array_sort(&files, compare_strings);
    uint64_t rank = 0;
    for (size_t i = 0; i < files.count; i++) {
        rank += !i || strcmp(files.items[i - 1], files.items[i]) != 0;
        map_put_number(ranks, (uintptr_t)files.items[i], rank);
    }
    array_deinit(&files);
}

/* In a file, gdb lists first what other units can name. */
static bool is_private(const struct definition *definition)
{
    return definition->is_static ||
           (definition->kind == NAME_TYPEDEF && language_is_cxx(definition->language));
}

static int compare_definitions(const struct definition *a, const struct definition *b)
{
    return (is_private(a) - is_private(b)) ?: strcmp(a->name, b->name) ?: (a->line > b->line) - (a->line < b->line);
}

static int compare_in_order_found(const void *left, const void *right)
{
    const struct definition *a = ((const struct ranked *)left)->definition;
    const struct definition *b = ((const struct ranked *)right)->definition;
    return compare_definitions(a, b) ?: (a > b) - (a < b);
}

struct sorting {
    ranked_array ranked;
    range_array ties; /* runs of one rank */
};

/* Modules repeat their headers, and a function may have several copies. The first is kept. */
static void sort_tie(void *context, size_t job)
{
    const struct sorting *sorting = context;
    const struct range tie = sorting->ties.items[job];
    struct ranked *items = sorting->ranked.items;
    qsort(&items[tie.start], tie.end - tie.start, sizeof *items, compare_in_order_found);
    for (uint64_t i = tie.end - 1; i > tie.start; i--)
        if (compare_definitions(items[i - 1].definition, items[i].definition) == 0)
            items[i].definition = NULL;
}

/* Either all of them have files, or none. */
static void append_sorted(const definition_array *all, definition_array *out)
{
    struct map ranks = {0};
    struct sorting sorting = {0};
    rank_files(all, &ranks);
    array_each (each, all)
        array_push(&sorting.ranked,
                   (struct ranked){each->file ? map_get(&ranks, (uintptr_t)each->file).number
                                              : each->address,
                                   each});
    array_sort_by_key(&sorting.ranked);
    const struct ranked *items = sorting.ranked.items;
    for (size_t start = 0, end = 0; start < sorting.ranked.count; start = end) {
        while (end < sorting.ranked.count && items[end].rank == items[start].rank)
            end++;
        if (end - start > 1)
            array_push(&sorting.ties, (struct range){start, end});
    }
    parallel_for(sorting.ties.count, sort_tie, &sorting);
    array_each (each, &sorting.ranked)
        if (each->definition)
            array_push(out, *each->definition);
    array_deinit(&sorting.ties);
    array_deinit(&sorting.ranked);
    map_deinit(&ranks);
}

void lookup_definitions(struct frame_context *context, uint32_t kinds, struct pattern *pattern,
                        definition_array *out)
{
    struct program *program = context->program;
    struct search search = {context, kinds, .pattern = pattern};
    const struct name_query order = {.program = program};
    for (size_t i = 0;
         !program_is_cancelled(program) && (search.module = global_next_module(&order, &i));) {
        search.index = program_detailed_index(program, search.module);
        if (search.index)
            names_list(search.index, kinds, pattern, add_definition, &search);
        struct binary *binary = module_binary(&program->process, search.module);
        if (binary && (kinds & VALUE_KINDS))
            choose_symbols(&search, binary_symbols(binary));
    }
    map_deinit(&search.addresses);
    append_sorted(&search.found, out);
    search.found.count = 0;
    add_symbols(&search);
    append_sorted(&search.found, out);
    array_deinit(&search.found);
}
