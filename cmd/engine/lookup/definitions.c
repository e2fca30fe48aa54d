#include "cmd/engine/lookup/definitions.h"

#include "core/elf/demangle.h"
#include "index/records/builder.h"

struct search {
    struct frame_context *context;
    uint32_t kinds;
    struct pattern *pattern;
    definition_array *out;
    struct module *module;
    struct index *index;
    struct map listed; /* by address, and by file, line and name: units repeat their headers */
};

static bool append_name(struct parents *parents, const struct unit_name *name,
                        const struct die *die, struct buffer *out)
{
    const char *symbol = name->kind == NAME_FUNCTION ? symbol_of(die) : NULL;
    if (!symbol || strncmp(symbol, "_Z", 2) != 0)
        return append_qualified_name(parents, die, out);
    demangle(symbol, NAME_AS_DEFINED, out);
    return true;
}

/* A base type has no place. */
static bool find_place(struct builder *builder, const struct die *die, struct buffer *file,
                       uint64_t *line)
{
    struct die storage;
    AUTO_BUFFER full_path = {0};
    const struct die *holder = die_inherit(die, AT_DECL_LINE, &storage);
    *line = holder ? die_number(holder, AT_DECL_LINE) : 0;
    holder = die_inherit(die, AT_DECL_FILE, &storage);
    return holder && line_file_paths(builder_line_table(builder, holder->unit),
                                     die_number(holder, AT_DECL_FILE), file, &full_path);
}

static void add_definition(struct search *search, struct unit *unit, const struct unit_name *name,
                           const struct die *die, const struct buffer *text)
{
    struct frame_context *context = search->context;
    struct builder *builder = index_builder(search->index, unit);
    struct definition found = {.kind = name->kind, .language = unit_contents(unit)->language};
    AUTO_BUFFER file = {0};
    if (!find_place(builder, die, &file, &found.line))
        return;
    const uint64_t key = hash_mix(hash_mix(hash_bytes(buffer_span(&file)), found.line),
                                  hash_bytes(buffer_span(text)));
    const bool is_value = VALUE_KINDS >> name->kind & 1,
               is_new = !map_get(&search->listed, key).number;
    if (!is_new && !is_value)
        return;
    const struct name_match match = {
        search->module, search->index,
        .entry = {name->key, unit->offset, entity_add(builder, name), name->kind, name->flags}};
    if (is_value)
        map_put_number(&search->listed, hash_mix(0, match_value(context, &match).address), 1);
    map_put_number(&search->listed, key, 1);
    if (!is_new)
        return;
    found.file = arena_text(context->arena, buffer_span(&file));
    found.name = arena_text(context->arena, buffer_span(text));
    found.type = match_type(context->program, &match);
    found.is_static = is_value && !(name->flags & NAME_IS_EXTERNAL);
    array_push(search->out, found);
}

static void search_unit(struct search *search, struct unit *unit)
{
    struct unit_names names = {0};
    struct parents parents = {0};
    AUTO_BUFFER text = {0};
    struct die die;
    unit_names_read(unit, &search->index->name_hashes, &names);
    array_each (name, &names.names) {
        text.size = 0;
        if ((search->kinds >> name->kind & 1) && (name->flags & NAME_IS_DEFINED) &&
            unit_name_die(name, &die) && append_name(&parents, name, &die, &text) &&
            pattern_matches(search->pattern, buffer_text(&text)))
            add_definition(search, unit, name, &die, &text);
    }
    parents_deinit(&parents);
    unit_names_deinit(&names);
}

static void search_symbols(struct search *search, const struct symbols *symbols)
{
    AUTO_BUFFER text = {0};
    for (uint32_t number = 1; number < symbols_count(symbols); number++) {
        const struct symbol symbol = symbols_get(symbols, number);
        const bool is_code = symbol.type == STT_FUNC || symbol.type == STT_GNU_IFUNC;
        const uint64_t address = symbol.address + search->module->bias;
        if (!symbol_is_definition(&symbol) || (!is_code && symbol.type != STT_OBJECT) ||
            !(search->kinds >> (is_code ? NAME_FUNCTION : NAME_VARIABLE) & 1) ||
            map_get(&search->listed, hash_mix(0, address)).number)
            continue;
        text.size = 0;
        append_symbol_name(symbol.name, &text);
        const uint64_t key = hash_mix(address, hash_bytes(buffer_span(&text)));
        if (!pattern_matches(search->pattern, buffer_text(&text)) ||
            map_get(&search->listed, key).number)
            continue;
        map_put_number(&search->listed, key, 1);
        array_push(search->out, (struct definition){
                                    .name = arena_text(search->context->arena, buffer_span(&text)),
                                    .address = address});
    }
}

static int compare_definitions(const void *left, const void *right)
{
    const struct definition *a = left, *b = right;
    const int by_file = a->file && b->file ? strcmp(a->file, b->file) : !a->file - !b->file;
    return by_file ?: (a->address > b->address) - (a->address < b->address) ?: strcmp(a->name, b->name)
           ?: (a->line > b->line) - (a->line < b->line);
}

void lookup_definitions(struct frame_context *context, uint32_t kinds, struct pattern *pattern,
                        definition_array *out)
{
    struct program *program = context->program;
    struct search search = {context, kinds, pattern, .out = out};
    const struct name_query order = {.program = program};
    for (size_t i = 0;
         !program_is_cancelled(program) && (search.module = global_next_module(&order, &i));) {
        search.index = program_detailed_index(program, search.module);
        struct dwarf *dwarf = search.index ? index_dwarf(search.index) : NULL;
        for (struct unit *unit = dwarf ? unit_from(&dwarf->main.info, 0) : NULL;
             unit && !program_is_cancelled(program); unit = unit_from(unit->home, unit->end))
            search_unit(&search, unit);
        struct binary *binary = module_binary(&program->process, search.module);
        if (binary)
            search_symbols(&search, binary_symbols(binary));
    }
    map_deinit(&search.listed);
    array_sort(out, compare_definitions);
}
