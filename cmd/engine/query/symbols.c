/* What a symbol is, what it is called, where it is declared, and its value. */
#include "cmd/engine/query/symbols.h"

#include "cmd/engine/format/type_name.h"
#include "core/elf/demangle.h"
#include "index/records/builder.h"

/* A symbol that has been found again. */
struct found {
    const struct symbol_id *id;
    struct frame_context *outside;
    struct block block;
    struct variable variable; /* in a block */
    struct meaning meaning;   /* otherwise */
    struct arena *arena;      /* for the texts of an answer */
};

static bool find_in_block(struct found *found)
{
    variable_array variables = {0};
    block_list_variables(&found->block, &variables);
    const bool is_found = found->id->key < variables.count;
    if (is_found)
        found->variable = variables.items[found->id->key];
    array_deinit(&variables);
    return is_found;
}

static const struct type *type_in_block(const struct block *block, pool_id type)
{
    return type_from(type_source_of(block->program, block->module, block->index), type);
}

static bool find_in_unit(struct found *found)
{
    const struct symbol_id *id = found->id;
    struct name_match match = {found->block.module, found->block.index,
                               .entry = {id->key, id->block.unit_offset, 0, id->kind, id->flags}};
    /* The table spares reading the unit. */
    name_entry_array entries = {0};
    names_in_table(match.index, id->key, &entries);
    array_each (entry, &entries)
        if (entry->unit_offset == id->block.unit_offset && entry->kind == id->kind &&
            entry->flags == id->flags)
            match.entry = *entry;
    array_deinit(&entries);
    return take_match(&(struct name_scope){.context = found->outside}, &match, &found->meaning);
}

static bool find_again(struct question *question, const struct expression_scope *scope,
                       const struct symbol_id *id, struct found *out)
{
    *out = (struct found){id, .outside = question_start(question, scope)->scope.context};
    const bool has_block = id->block.module.file;
    if (has_block && !block_open(scope->program, &id->block, &out->block))
        return false;
    bool is_field;
    switch (id->route) {
    case SYMBOL_OF_BLOCK:
        return out->block.scope;
    case SYMBOL_IN_BLOCK:
        return out->block.scope && find_in_block(out);
    case SYMBOL_IN_UNIT:
        return has_block && find_in_unit(out);
    default:
        return look_up_from_block(out->outside, has_block ? &out->block : NULL, id->name,
                                  id->is_tag, &is_field, &out->meaning);
    }
}

/* Calls `answer`, which fills in `out`, until what it gives is sound. */
static bool ask_symbol(struct program *program, const struct symbol_id *symbol,
                       void (*answer)(const struct found *found, void *out), struct arena *arena,
                       void *out, struct error *error)
{
    const struct expression_scope scope = {.program = program};
    AUTO_QUESTION question = {0};
    bool is_found;
    until_sound (program) {
        struct found found;
        is_found = find_again(&question, &scope, symbol, &found);
        found.arena = arena;
        if (is_found)
            answer(&found, out);
    }
    return block_was_found(program, is_found, error);
}

static bool find_child(const struct die *scope, const char *name, struct die *out)
{
    die_each_child (out, scope)
        if ((out->tag == DW_TAG_variable || out->tag == DW_TAG_formal_parameter ||
             out->tag == DW_TAG_label) &&
            strcmp(die_inherited_string(out, AT_NAME) ?: "", name) == 0)
            return true;
    return false;
}

/* A record lists the names of blocks that have no code with those of the scope around them. False
 * unless just one block has the name, since nothing says which is meant. */
static bool find_in_lost_blocks(const struct die *scope, const char *name, struct die *out)
{
    const uint64_t end = die_skip(scope->unit, scope->offset);
    size_t count = 0;
    struct die die, child;
    for (uint64_t at = scope->next; at < end && die_read(scope->unit, at, &die);) {
        const bool is_lost = die.tag == DW_TAG_lexical_block && !die_has(&die, AT_LOW_PC) &&
                             !die_has(&die, AT_RANGES);
        if (is_lost && find_child(&die, name, &child)) {
            *out = child;
            count++;
        }
        at = is_lost || !die.has_children ? die.next : die_skip(scope->unit, at);
    }
    return count == 1;
}

/* The entry that declares a local name: the copy's own, or else that of its abstract origin. */
static bool find_local_die(const struct found *found, struct die *out)
{
    const char *name = found->variable.name;
    struct die scope;
    bool has_scope = block_read_die(&found->block, found->id->block.depth, &scope);
    for (int hops = 0; has_scope && hops < MAX_ORIGIN_HOPS; hops++) {
        if ((found->variable.kind != VARIABLE_OF_LOST_BLOCK && find_child(&scope, name, out)) ||
            find_in_lost_blocks(&scope, name, out))
            return true;
        has_scope = die_follow_origin(&scope, &scope);
    }
    return false;
}

static bool find_die(const struct found *found, struct die *out)
{
    const struct symbol_id *id = found->id;
    if (id->route == SYMBOL_OF_BLOCK)
        return block_read_die(&found->block, id->block.depth, out);
    if (id->route == SYMBOL_IN_BLOCK)
        return find_local_die(found, out);
    const struct unit_names *names = id->route == SYMBOL_IN_UNIT
                                         ? names_of_unit(found->block.index, id->block.unit_offset)
                                         : NULL;
    for (size_t i = names ? array_count_up_to(&names->names, id->key - 1) : 0;
         names && i < names->names.count && names->names.items[i].key == id->key; i++) {
        const struct unit_name *name = &names->names.items[i];
        if (name->kind == id->kind && name->flags == (id->flags & ~NAME_IS_SHARED))
            return unit_name_die(name, out);
    }
    return false;
}

static struct builder *builder_of(const struct found *found)
{
    return index_builder(found->block.index, block_unit(&found->block));
}

static const struct type *function_type(const struct found *found)
{
    const struct block *block = &found->block;
    struct die die, origin;
    if (!found->id->block.depth && !found->id->block.folded_in.epoch)
        return type_in_block(block, names_function_type(block->index, block->detailed->record.entry,
                                                        SEARCH_ALL_UNITS));
    return find_die(found, &die) && die_follow_origin(&die, &origin)
               ? type_in_block(block, builder_whole_type(builder_of(found), &origin))
               : &unknown_type;
}

static enum symbol_class class_of_value(const struct found *found, const struct value *value)
{
    if (value->error)
        return CLASS_COMPUTED;
    if (!value->in_memory && !value_is_absent(value))
        return CLASS_CONSTANT;
    /* Without a thread, a thread-local variable has a location but no value. */
    if (!value->in_memory)
        return found->variable.location.size ||
                       (found->meaning.match.entry.flags & NAME_HAS_ADDRESS)
                   ? CLASS_COMPUTED
                   : CLASS_OPTIMIZED_OUT;
    return process_module_at(&found->outside->program->process, value->address) ? CLASS_STATIC
                                                                                : CLASS_COMPUTED;
}

static bool needs_frame(const struct found *found)
{
    const struct variable *variable = &found->variable;
    return found->id->route == SYMBOL_IN_BLOCK && variable->kind != VARIABLE_LABEL &&
           variable->location.size && !location_is_static(variable->location);
}

static struct value static_local(const struct found *found)
{
    struct frame_context context = context_in_module(found->outside, found->block.module);
    return local_as_linked(&context, found->block.detailed->record.language,
                           value_located(&context, found->variable.location,
                                         type_in_block(&found->block, found->variable.type)));
}

/* The name is gdb's. */
static const struct type *label_type(struct program *program)
{
    return type_make(program, (struct type){TYPE_INTEGER, .size = program->process.arch->word_size,
                                            .name = "__CORE_ADDR"});
}

static struct symbol_meaning describe_variable(const struct found *found)
{
    if (found->variable.kind == VARIABLE_LABEL)
        return (struct symbol_meaning){found->variable.location.size ? CLASS_LABEL
                                                                     : CLASS_OPTIMIZED_OUT,
                                       .type = label_type(found->block.program)};
    struct symbol_meaning meaning = {CLASS_COMPUTED, found->variable.kind == VARIABLE_PARAMETER,
                                     needs_frame(found),
                                     type_in_block(&found->block, found->variable.type)};
    if (!meaning.needs_frame) {
        const struct value value = static_local(found);
        meaning.class = class_of_value(found, &value);
    }
    return meaning;
}

static struct symbol_meaning describe(const struct found *found)
{
    const struct meaning *meaning = &found->meaning;
    if (found->id->route == SYMBOL_OF_BLOCK)
        return (struct symbol_meaning){CLASS_FUNCTION, .type = function_type(found)};
    if (found->id->route == SYMBOL_IN_BLOCK)
        return describe_variable(found);
    if (!meaning->is_value)
        return (struct symbol_meaning){CLASS_TYPE, .type = meaning->type ?: &unknown_type};
    return (struct symbol_meaning){class_of_value(found, &meaning->value),
                                   .type = meaning->match.index
                                               ? match_type(found->outside->program, &meaning->match)
                                               : meaning->value.type ?: &unknown_type};
}

static void answer_meaning(const struct found *found, void *out)
{
    *(struct symbol_meaning *)out = describe(found);
}

bool symbol_describe(struct program *program, const struct symbol_id *symbol,
                     struct symbol_meaning *out, struct error *error)
{
    return ask_symbol(program, symbol, answer_meaning, NULL, out, error);
}

/* gcc gives a static function no linkage name, but its ELF symbol has one. `name` lacks only the
 * parameters; a lambda's also lacks the scopes that its symbol has. */
static bool append_parameters_of_symbol(const struct block *block, struct buffer *name)
{
    const uint64_t entry = block->detailed->record.entry;
    struct symbol symbol;
    if ((block->info->record.flags & RECORD_IS_FOLDED) ||
        !symbols_at(binary_symbols(block->module->binary), entry, &symbol) ||
        symbol.address != entry || strchr(symbol.name, '.'))
        return false;
    AUTO_BUFFER bare = {0};
    AUTO_BUFFER whole = {0};
    demangle(symbol.name, NAME_WITHOUT_PARAMETERS, &bare);
    demangle(symbol.name, NAME_AS_DEFINED, &whole);
    if (!span_starts_with(buffer_span(&whole), buffer_text(&bare)) || whole.size == bare.size)
        return false;
    buffer_string(name, buffer_text(&whole) + bare.size);
    return true;
}

static const char *name_function(const struct found *found, struct buffer *out)
{
    const struct block *block = &found->block;
    const struct record *record = &block->detailed->record;
    const struct origin origin = origin_get(record->pool, block->scope->origin);
    const bool is_mangled = origin.symbol && is_mangled_cxx(origin.symbol);
    if (is_mangled && language_is_cxx(record->language)) {
        demangle(origin.symbol, NAME_AS_DEFINED, out);
        return origin.symbol;
    }
    buffer_string(out, block->info->levels[block->level - block->detailed->levels].location.function
                           ?: "??");
    if (!language_is_cxx(record->language))
        return origin.symbol;
    if (!found->id->block.depth && !append_parameters_of_symbol(block, out))
        append_parameter_list(function_type(found), record->language, false, out);
    return NULL;
}

/* Appends the name. Returns the linkage name, or NULL if it is the same. */
static const char *append_name(const struct found *found, struct buffer *out)
{
    struct die die;
    if (found->id->route == SYMBOL_OF_BLOCK)
        return name_function(found, out);
    if (found->id->route != SYMBOL_IN_UNIT || !find_die(found, &die)) {
        buffer_string(out, found->variable.name ?: found->id->name ?: "");
        return NULL;
    }
    struct parents *parents = &builder_of(found)->parents;
    struct die enumeration;
    if (die.tag != DW_TAG_enumerator) {
        append_qualified_name(parents, &die, out);
        return die.tag == DW_TAG_variable ? die_inherited_string(&die, AT_LINKAGE_NAME) : NULL;
    }
    if (find_parent(parents, &die, &enumeration)) {
        if (!die_has(&enumeration, AT_ENUM_CLASS))
            append_scope(parents, &enumeration, out);
        else if (append_qualified_name(parents, &enumeration, out))
            buffer_string(out, "::");
    }
    buffer_string(out, die_string(&die, AT_NAME) ?: "");
    return NULL;
}

static void answer_names(const struct found *found, void *out)
{
    struct symbol_names *names = out;
    AUTO_BUFFER name = {0};
    const char *linkage_name = append_name(found, &name);
    names->name = arena_text(found->arena, buffer_span(&name));
    names->linkage_name = arena_string(found->arena, linkage_name) ?: names->name;
}

bool symbol_find_names(struct program *program, const struct symbol_id *symbol, struct arena *arena,
                       struct symbol_names *out, struct error *error)
{
    *out = (struct symbol_names){.name = "", .linkage_name = ""};
    return ask_symbol(program, symbol, answer_names, arena, out, error);
}

/* What says nothing of its file is of the unit's own. */
static struct source_location find_source(const struct found *found, struct arena *arena)
{
    struct die die;
    struct source_location location = {0};
    if (find_die(found, &die))
        location = die_declared_at(found->block.module, &die, arena);
    const bool is_of_unit = found->block.index && found->id->route != SYMBOL_BY_NAME;
    struct unit *unit = !location.file && is_of_unit ? block_unit(&found->block) : NULL;
    if (!unit || !die_read_root(unit_contents(unit), &die) || !die_string(&die, AT_NAME))
        return location;
    const char *folder = die_string(&die, AT_COMP_DIR);
    location.file = arena_string(arena, die_string(&die, AT_NAME));
    location.full_path = folder && *location.file != '/'
                             ? arena_format(arena, "%s/%s", folder, location.file)
                             : location.file;
    return location;
}

static void answer_source(const struct found *found, void *out)
{
    *(struct source_location *)out = find_source(found, found->arena);
}

bool symbol_find_source(struct program *program, const struct symbol_id *symbol,
                        struct arena *arena, struct source_location *out, struct error *error)
{
    return ask_symbol(program, symbol, answer_source, arena, out, error);
}

/* Another frame's registers would give a value too, but not this variable's. */
static bool runs_block(const struct frame *frame, const struct block *block)
{
    return frame && frame->info->module == block->module && frame->info->has_record &&
           frame->info->record.entry == block->detailed->record.entry &&
           block_holds(block, frame->info->address);
}

static struct value value_of_function(const struct found *found)
{
    if (found->id->block.depth)
        return value_error(found->outside, "An inlined function has no address.");
    return value_at(function_type(found),
                    found->block.detailed->record.entry + found->block.module->bias);
}

static struct value value_of_label(const struct found *found)
{
    struct program *program = found->block.program;
    struct die die;
    uint64_t address;
    if (!found->variable.location.size || !find_die(found, &die) ||
        !die_address(&die, AT_LOW_PC, &address))
        return value_located(found->outside, (struct span){0}, label_type(program));
    return value_of_number(found->outside, label_type(program),
                           address + found->block.module->bias);
}

static struct value read_symbol(const struct found *found, const struct frame *frame)
{
    struct frame_context *context = found->outside;
    if (found->id->route == SYMBOL_OF_BLOCK)
        return value_of_function(found);
    if (found->id->route != SYMBOL_IN_BLOCK)
        return found->meaning.is_value ? found->meaning.value
                                       : value_error(context, "A type has no value.");
    if (found->variable.kind == VARIABLE_LABEL)
        return value_of_label(found);
    if (runs_block(frame, &found->block))
        return value_located(context, found->variable.location,
                             type_in_block(&found->block, found->variable.type));
    if (!needs_frame(found))
        return static_local(found);
    return value_error(context, frame ? "The frame is not running the symbol's block."
                                      : "symbol requires a frame to compute its value");
}

struct held_value *symbol_read(const struct expression_scope *scope, const struct symbol_id *symbol,
                               struct error *error)
{
    if (!scope_is_current(scope, error))
        return NULL;
    AUTO_QUESTION question = {0};
    struct value value = {0};
    bool is_found;
    until_sound (scope->program) {
        struct found found;
        is_found = find_again(&question, scope, symbol, &found);
        if (is_found)
            value = read_symbol(&found, question.evaluator.scope.frame);
    }
    return block_was_found(scope->program, is_found, error) ? question_answer(scope, value, error)
                                                            : NULL;
}
