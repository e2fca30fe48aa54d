/* Finding symbols by name, and listing those of a block. */
#include "cmd/engine/query/symbols.h"
#include "cmd/engine/value/locals.h"

enum { TAG_KINDS = CLASS_KINDS | 1 << NAME_ENUM };

void block_list_variables(const struct block *block, variable_array *out)
{
    struct variable variable;
    for (struct cursor in = cursor_over(block->scope->variables);
         cursor_left(&in) && scope_next_variable(&block->detailed->record, &in, &variable);)
        array_push(out, variable);
}

bool look_up_from_block(struct frame_context *outside, const struct block *block, const char *name,
                        bool is_tag, bool *is_field, struct meaning *out)
{
    const uint32_t kinds = is_tag ? TAG_KINDS : ALL_KINDS;
    struct name_scope scope = {.context = outside};
    *is_field = false;
    if (!block)
        return look_up(&scope, name, kinds, out);
    if (!block->scope) {
        struct name_query query = query_from(&scope, name, kinds);
        query.takes_tags = is_tag;
        query.module = block->module;
        query.has_unit = true;
        query.unit_offset = block->unit_offset;
        const struct name_match own = global_find(&query, REACH_UNIT);
        array_deinit(&query.keys);
        return match_is_defined(&own) ? take_match(&scope, &own, out)
                                      : look_up(&scope, name, kinds, out);
    }
    /* A frame that has only a place in the code: its variables have types, but cannot be read. */
    struct call_stack no_stack = {.program = block->program};
    const struct inline_level *level = &block->info->levels[block->level - block->detailed->levels];
    const struct frame frame = {&no_stack, .info = block->info, .function = level,
                                .location = &level->location};
    struct frame_context context = context_in_module(outside, block->module);
    scope = (struct name_scope){&context, .frame = &frame};
    struct value object;
    const struct type *class = is_tag ? NULL : find_this(&scope, &object);
    *is_field = class && value_find_member(&context, value_at(class, 0), name, &object);
    return !*is_field && look_up(&scope, name, kinds, out);
}

/* Of the parameters of a pack, which share a name, gdb takes the last. */
static bool find_variable(const struct block *block, const char *name, uint64_t *number)
{
    variable_array variables = {0};
    bool is_found = false;
    block_list_variables(block, &variables);
    for (size_t i = 0; i < variables.count; i++) {
        const struct variable *each = &variables.items[i];
        if (each->kind > VARIABLE_PARAMETER || strcmp(each->name, name) != 0 ||
            (is_found && each->kind != VARIABLE_PARAMETER))
            continue;
        is_found = true;
        *number = i;
        if (each->kind != VARIABLE_PARAMETER)
            break;
    }
    array_deinit(&variables);
    return is_found;
}

/* An inlined function does not see its caller's variables. */
static bool add_local(struct block block, const struct symbol_query *query, symbol_id_array *out)
{
    struct symbol_id id = {*query->block, .route = SYMBOL_IN_BLOCK};
    while (!find_variable(&block, query->name, &id.key)) {
        if (query->search == SEARCH_BLOCK || block.scope == block.level->scopes)
            return false;
        block.scope--;
        id.block.depth--;
    }
    array_push(out, id);
    return true;
}

/* To gdb, the classes, enumerations and enumerators of C++ are global, and those of C are not. */
static enum block_kind home_of(const struct name_match *match)
{
    const struct name_entry *entry = &match->entry;
    if (entry->kind == NAME_VARIABLE || entry->kind == NAME_FUNCTION)
        return entry->flags & NAME_IS_EXTERNAL ? BLOCK_GLOBAL : BLOCK_STATIC;
    if (entry->kind == NAME_TYPEDEF || (entry->flags & NAME_IS_TAG))
        return BLOCK_STATIC;
    struct unit *unit =
        block_unit(&(struct block){.index = match->index, .unit_offset = entry->unit_offset});
    return entry->kind == NAME_NAMESPACE || (unit && language_is_cxx(unit_contents(unit)->language))
               ? BLOCK_GLOBAL
               : BLOCK_STATIC;
}

static bool is_defined(const struct name_entry *entry)
{
    return (entry->flags & NAME_IS_DEFINED) || entry->kind == NAME_NAMESPACE ||
           (entry->kind == NAME_VARIABLE && !entry->flags); /* a static that was optimized out */
}

static void add_function(struct program *program, uint64_t address, symbol_id_array *out)
{
    struct symbol_id id = {.route = SYMBOL_OF_BLOCK};
    if (block_of_function(program, address, &id.block))
        array_push(out, id);
}

static void add_match(struct program *program, const struct name_match *match, symbol_id_array *out)
{
    const struct name_entry *entry = &match->entry;
    if (!is_defined(entry))
        return;
    if (entry->kind == NAME_FUNCTION) {
        add_function(program, names_entity(match->index, entry).address + match->module->bias, out);
        return;
    }
    const struct block_id unit = {id_of_module(program, match->module), BLOCK_STATIC,
                                  .unit_offset = entry->unit_offset};
    array_push(out, (struct symbol_id){unit, SYMBOL_IN_UNIT, entry->key, entry->kind,
                                       .flags = entry->flags});
}

/* Whether a name's key finds it again among those of its unit. */
static bool is_of_unit(const struct name_match *match, const char *name)
{
    return match->index &&
           match->entry.key != name_key_in(LOCAL_SCOPE, name_part_hash(name_last_part(name)));
}

static void add_meaning(struct program *program, const struct symbol_query *query,
                        const struct meaning *meaning, symbol_id_array *out)
{
    const struct value *value = &meaning->value;
    if (meaning->match.module && !meaning->match.index)
        return; /* only an ELF symbol has the name */
    if (meaning->is_value && !value->error && value->type->kind == TYPE_FUNCTION) {
        if (value->in_memory)
            add_function(program, value->address, out);
    } else if (is_of_unit(&meaning->match, query->name)) {
        add_match(program, &meaning->match, out);
    } else if (meaning->is_value ? !value->error : meaning->type != NULL) {
        struct symbol_id id = {
            .route = SYMBOL_BY_NAME, .is_tag = query->is_tag, .name = query->name};
        if (query->block)
            id.block = *query->block;
        array_push(out, id);
    }
}

static bool is_wanted(const struct symbol_query *query, const struct name_match *match,
                      enum block_kind home)
{
    const bool has_kind =
        query->is_tag ? TAG_KINDS >> match->entry.kind & 1 : !(match->entry.flags & NAME_IS_TAG);
    return has_kind && home_of(match) == home;
}

/* Frees the entries. */
static void add_entries(const struct block *where, const struct symbol_query *query,
                        enum block_kind home, name_entry_array *entries, symbol_id_array *out)
{
    array_each (entry, entries) {
        const struct name_match match = {where->module, where->index, .entry = *entry};
        if ((!out->count || query->search == SEARCH_EVERY_STATIC) && is_wanted(query, &match, home))
            add_match(where->program, &match, out);
    }
    array_deinit(entries);
}

static void search_tables(struct program *program, const struct symbol_query *query,
                          const struct module *only, enum block_kind home, symbol_id_array *out)
{
    const struct name_query order = {.program = program};
    struct block where = {.program = program};
    for (size_t i = 0; (!out->count || query->search == SEARCH_EVERY_STATIC) &&
                       (where.module = global_next_module(&order, &i));) {
        where.index =
            !only || where.module == only ? program_detailed_index(program, where.module) : NULL;
        if (!where.index)
            continue;
        name_entry_array entries = {0};
        names_search_all(where.index, program_cancel(program));
        names_in_table(where.index, name_key(query->name), &entries);
        add_entries(&where, query, home, &entries, out);
    }
}

/* The usual look-up is quick, and mostly finds the one that is wanted. */
static void search_modules(struct frame_context *outside, const struct symbol_query *query,
                           const struct module *only, symbol_id_array *out)
{
    const enum block_kind home = query->search == SEARCH_GLOBALS ? BLOCK_GLOBAL : BLOCK_STATIC;
    struct meaning meaning;
    bool is_field;
    if (query->search != SEARCH_EVERY_STATIC) {
        if (!look_up_from_block(outside, NULL, query->name, query->is_tag, &is_field, &meaning))
            return;
        const struct name_match *match = &meaning.match;
        if (match->module && !match->index && !only)
            return;
        if (match->index ? (!only || match->module == only) && is_wanted(query, match, home)
                         : !only && home == BLOCK_GLOBAL)
            add_meaning(outside->program, query, &meaning, out);
    }
    search_tables(outside->program, query, only, home, out);
}

static bool search(struct frame_context *outside, const struct symbol_query *query,
                   symbol_id_array *out, bool *is_field)
{
    struct program *program = outside->program;
    struct block block = {0};
    const struct module *only = module_of_id(program, query->module);
    if ((query->block && !block_open(program, query->block, &block)) ||
        (query->module.file && !only))
        return false;
    if (block.scope && !query->is_tag && add_local(block, query, out))
        return true;
    struct meaning meaning;
    if (query->search == SEARCH_VISIBLE) {
        if (look_up_from_block(outside, query->block ? &block : NULL, query->name, query->is_tag,
                               is_field, &meaning))
            add_meaning(program, query, &meaning, out);
    } else if (query->search != SEARCH_BLOCK) {
        search_modules(outside, query, only, out);
    } else if (query->block && !block.scope) {
        name_entry_array entries = {0};
        names_in_unit(block.index, block.unit_offset, name_key(query->name), &entries);
        add_entries(&block, query, query->block->kind, &entries, out);
    }
    return true;
}

bool symbols_find(struct program *program, const struct symbol_query *query, symbol_id_array *out,
                  bool *is_field, struct error *error)
{
    const struct expression_scope scope = {.program = program};
    AUTO_QUESTION question = {0};
    bool is_current, is_hidden;
    until_sound (program) {
        out->count = 0;
        is_hidden = false;
        is_current =
            search(question_start(&question, &scope)->scope.context, query, out, &is_hidden);
    }
    if (is_field)
        *is_field = is_hidden;
    return block_was_found(program, is_current, error);
}

uint64_t symbols_epoch(const struct program *program)
{
    return program->epoch;
}

struct listed_variable {
    uint64_t bucket, number;
};

static void list_locals(const struct block *block, const struct block_id *id, symbol_id_array *out)
{
    /* gdb lists an inlined function among its own names. */
    if (block->scope->origin && id->depth)
        array_push(out, (struct symbol_id){*id, .route = SYMBOL_OF_BLOCK});
    variable_array variables = {0};
    ARRAY(struct listed_variable) order = {0};
    block_list_variables(block, &variables);
    for (size_t i = 0; i < variables.count; i++) {
        const uint64_t bucket =
            block->scope->origin ? 0 : block_order_of(variables.items[i].name, variables.count);
        array_push(&order, (struct listed_variable){bucket, i});
    }
    array_sort_by_key(&order);
    array_each (each, &order)
        array_push(out, (struct symbol_id){*id, SYMBOL_IN_BLOCK, .key = each->number});
    array_deinit(&order);
    array_deinit(&variables);
}

static void list_unit(const struct block *block, enum block_kind home, symbol_id_array *out)
{
    const struct unit_names *names = names_of_unit(block->index, block->unit_offset);
    for (size_t i = 0; names && i < names->names.count; i++) {
        const struct unit_name *name = &names->names.items[i];
        struct name_match match = {
            block->module, block->index,
            .entry = {name->key, block->unit_offset, 0, name->kind, name->flags}};
        const bool is_function = name->kind == NAME_FUNCTION;
        const bool is_repeat = i && name[-1].key == name->key && name[-1].kind == name->kind &&
                               name[-1].flags == name->flags;
        if (!is_defined(&match.entry) || home_of(&match) != home || (is_repeat && !is_function))
            continue;
        /* Overloads share a key. */
        if (is_function)
            match.entry.entity = entity_add(index_builder(block->index, block_unit(block)), name);
        add_match(block->program, &match, out);
    }
}

bool block_list_symbols(struct program *program, const struct block_id *id, symbol_id_array *out,
                        struct error *error)
{
    bool is_found;
    until_sound (program) {
        struct block block;
        out->count = 0;
        is_found = block_open(program, id, &block);
        if (is_found && block.scope)
            list_locals(&block, id, out);
        else if (is_found)
            list_unit(&block, id->kind, out);
    }
    return block_was_found(program, is_found, error);
}
