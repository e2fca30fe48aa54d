#include "cmd/cli/llvm/object.h"

#include "dwarf/info/unit_ranges.h"
#include "dwarf/info/variables.h"
#include "index/records/builder.h"

struct object {
    struct index *index;    /* of lines, which never come from the cache */
    struct symbols symbols; /* the file's own, not its debug file's */
    struct static_variables statics;
    scope_array scopes;
    symbol_array aliases;
};

struct object *object_create(struct session *session, struct binary *binary)
{
    struct object *object = allocate_zeroed(1, sizeof *object);
    object->index = session_index(session, binary, RECORD_LINES);
    object->index->may_be_narrow = object->index->in_llvm_terms = true;
    const struct symbol_table table = symbol_table_of(binary->elf, SHT_SYMTAB);
    object->symbols.tables[0] = table.count ? table : binary->exported;
    return object;
}

void object_destroy(struct object *object)
{
    symbols_deinit(&object->symbols);
    static_variables_deinit(&object->statics);
    array_deinit(&object->scopes);
    array_deinit(&object->aliases);
    free(object);
}

void object_prefetch(struct object *object, const u64_array *addresses)
{
    index_prefetch_addresses(object->index, addresses);
}

/* Of aliases, LLVM takes the largest, and then the last in the table. Past its end, a label
 * at the same address, such as __bss_start, does not count. */
static bool symbol_at(struct object *object, uint64_t address, struct symbol *out)
{
    if (!symbols_at(&object->symbols, address, out))
        return false;
    symbols_starting_at(&object->symbols, out->address, &object->aliases);
    for (size_t i = object->aliases.count; i--;)
        if (object->aliases.items[i].size >= out->size)
            *out = object->aliases.items[i];
    return !out->size || address - out->address < out->size;
}

/* An STT_FILE symbol precedes the local symbols of its file (gABI, "Symbol Table"). */
static struct source_file file_of(const struct object *object, const struct symbol *symbol)
{
    const struct symbol_table *table = &object->symbols.tables[0];
    uint32_t number = symbol->binding == STB_LOCAL ? table->count : 0;
    const uint64_t value = symbol->address + symbol->is_thumb;
    while (symbol_table_previous(table, symbol->address, value, &number))
        if (symbol_table_get(table, number).name == symbol->name)
            break;
    while (number && symbol_table_previous(table, 0, 0, &number)) {
        const struct symbol file = symbol_table_get(table, number);
        if (file.type == STT_FILE)
            return *file.name ? (struct source_file){file.name, file.name}
                              : (struct source_file){0};
    }
    return (struct source_file){0};
}

/* 0 for a scope of several ranges. */
static uint64_t start_of(const struct record *record, const struct scope *scope)
{
    struct cursor ranges = cursor_over(scope->ranges);
    struct range range;
    return scope->origin && scope_next_range(record, &ranges, &range) && !cursor_left(&ranges)
               ? range.start
               : 0;
}

static void add_inline_chain(struct object *object, const struct record *record, uint64_t address,
                             code_frame_array *out)
{
    struct row row;
    if (!record_row_at(record, address, &row))
        row = (struct row){0};
    record_scopes_at(record, address, &object->scopes);
    for (struct inline_link link = {0}; inline_chain_next(&object->scopes, &link);) {
        const struct origin origin = origin_get(record->pool, link.scopes->origin);
        const struct place place = link.is_innermost ? row.covering : link.call;
        array_push(out, (struct code_frame){
                            .function = origin.symbol,
                            .plain_name = origin.shown,
                            .file = source_file_get(record->pool, place.file),
                            .start_file = source_file_get(record->pool, origin_file(&origin)),
                            .line = place.line,
                            .column = link.is_innermost ? row.column : link.call_column,
                            .discriminator = link.is_innermost ? row.discriminator : 0,
                            .start_line = origin_line(&origin),
                            .start_address = start_of(record, link.scopes)});
    }
}

void object_code_at(struct object *object, uint64_t address, code_frame_array *out)
{
    struct record record;
    if (index_find(object->index, address, &record))
        add_inline_chain(object, &record, address, out);
    else
        array_push(out, (struct code_frame){0});
    struct code_frame *outermost = array_last(out);
    struct symbol symbol;
    if (!symbol_at(object, address, &symbol))
        return;
    outermost->function = symbol.name;
    outermost->start_address = symbol.address;
    if (!outermost->file.full)
        outermost->file = file_of(object, &symbol);
}

static struct declaration_place place_of(struct builder *builder, const struct die *variable)
{
    struct die storage;
    const struct die *holder = die_inherit(variable, AT_DECL_LINE, &storage);
    struct declaration_place place = {.line =
                                          holder ? (uint32_t)die_number(holder, AT_DECL_LINE) : 0};
    place.file = source_file_get(builder->pool, builder_declaring_file(builder, variable));
    return place;
}

static struct declaration_place place_of_data(struct object *object, uint64_t address)
{
    struct symbol symbol; /* perhaps of the debug file */
    if (!symbols_at(binary_symbols(object->index->binary), address, &symbol) ||
        symbol.type != STT_OBJECT)
        return (struct declaration_place){0};
    struct dwarf *dwarf = index_dwarf(object->index);
    struct die variable;
    if (!dwarf || !static_variable_at(&object->statics, dwarf, symbol.address, &variable))
        return (struct declaration_place){0};
    return place_of(index_builder(object->index, variable.unit->skeleton), &variable);
}

struct data_answer object_data_at(struct object *object, uint64_t address)
{
    struct declaration_place declared = place_of_data(object, address);
    struct symbol symbol;
    if (!symbol_at(object, address, &symbol))
        return (struct data_answer){.declared = declared};
    if (!declared.line)
        declared.file = file_of(object, &symbol);
    return (struct data_answer){symbol.name, symbol.address, symbol.size, declared};
}

struct local_collector {
    struct builder *builder;
    local_array *out;
};

static void add_local(void *context, const struct frame_variable *variable)
{
    const struct local_collector *collector = context;
    array_push(collector->out,
               (struct local){.function = variable->function,
                              .name = die_inherited_string(variable->die, AT_NAME),
                              .declared = place_of(collector->builder, variable->die),
                              .has_offset = variable->has_offset,
                              .has_size = variable->has_size,
                              .has_tag_offset = die_has(variable->die, AT_TAG_OFFSET),
                              .offset = variable->offset,
                              .size = variable->size,
                              .tag_offset = die_number(variable->die, AT_TAG_OFFSET)});
}

void object_locals_at(struct object *object, uint64_t address, local_array *out)
{
    struct dwarf *dwarf = index_dwarf(object->index);
    struct unit *unit = dwarf ? dwarf_unit_at(dwarf, address, SEARCH_ALL_UNITS) : NULL;
    if (!unit)
        return;
    struct builder *builder = index_builder(object->index, unit);
    struct range gap = ALL_ADDRESSES;
    const struct function_range *found = unit_function_at(&builder->functions, address, &gap);
    struct die function;
    if (found && die_read(builder->unit, found->die_offset, &function))
        frame_variables_visit(&function, address, add_local,
                              &(struct local_collector){builder, out});
}

bool object_symbol_named(struct object *object, const char *name, struct symbol *out)
{
    return symbols_named(&object->symbols, name, out);
}
