/* Names that a function declares. */
#include "cmd/engine/lookup/scopes.h"
#include "cmd/engine/value/locals.h"
#include "index/records/builder.h"

bool lookup_local(const struct name_scope *scope, const char *name, struct value *out)
{
    local_array locals = {0};
    const struct local *found = NULL;
    if (scope->frame)
        frame_locals(scope->frame, &locals);
    /* Of the parameters of a pack, which share a name, gdb takes the last. */
    array_each (local, &locals)
        if ((!found || (found->is_parameter && local->is_parameter)) &&
            strcmp(local->name, name) == 0)
            found = local;
    if (found)
        *out = value_located(scope->context, found->location, found->type);
    array_deinit(&locals);
    return found;
}

const struct type *find_this(const struct name_scope *scope, struct value *object)
{
    struct value this;
    if (!lookup_local(scope, "this", &this) || !this.type ||
        type_strip(this.type)->kind != TYPE_POINTER)
        return NULL;
    *object = value_dereference(scope->context, this);
    return type_strip(this.type)->target;
}

/* The DIE of the frame's function, inlined or not, is among those of the outermost one. */
static void list_local_names(struct builder *builder, uint64_t address, struct unit_names *out)
{
    struct range gap = {0, UINT64_MAX};
    const struct function_range *function = unit_function_at(&builder->functions, address, &gap);
    struct die die;
    if (!function || !die_read(builder->unit, function->die_offset, &die))
        return;
    unit_names_read_local(&die, out);
    if (die_follow(&die, AT_ORIGIN, &die))
        unit_names_read_local(&die, out);
}

bool find_local_declaration(const struct name_scope *scope, const struct name_query *query,
                            struct meaning *out)
{
    struct index *index =
        query->has_unit ? program_detailed_index(query->program, query->module) : NULL;
    struct unit *unit =
        index && index_dwarf(index) ? unit_at(&index->dwarf->main.info, query->unit_offset) : NULL;
    if (!unit)
        return false;
    struct unit_names names = {0};
    struct builder *builder = index_builder(index, unit);
    struct name_match match = {query->module, .index = index};
    const uint64_t key = name_key(query->name);
    list_local_names(builder, scope->frame->info->address, &names);
    array_each (name, &names.names)
        if (!match.entry.entity && name->key == key && (query->kinds >> name->kind & 1) &&
            (query->takes_tags || !(name->flags & NAME_IS_TAG)))
            match.entry = (struct name_entry){key, query->unit_offset, entity_add(builder, name),
                                              name->kind, name->flags};
    unit_names_deinit(&names);
    if (match.entry.entity && match.entry.kind == NAME_ENUMERATOR)
        *out = (struct meaning){true, .value = match_value(scope->context, &match)};
    else if (match.entry.entity)
        *out = (struct meaning){.type = match_type(query->program, &match)};
    return match.entry.entity;
}

static bool find_variable(const struct record *record, const struct scope *scope, const char *name,
                          int depth, struct variable *out)
{
    for (struct cursor in = cursor_over(scope->variables);
         cursor_left(&in) && scope_next_variable(record, &in, out);)
        if (strcmp(out->name, name) == 0)
            return true;
    struct scope child;
    for (struct cursor in = cursor_over(scope->children);
         depth < MAX_NESTING && scope_next_child(&in, &child);)
        if (!child.origin && find_variable(record, &child, name, depth + 1, out))
            return true;
    return false;
}

static bool is_static(struct span location)
{
    struct cursor in = cursor_over(location);
    if (cursor_u8(&in) != LOCATION_EXPRESSION)
        return false;
    const uint8_t code = cursor_u8(&in);
    return code == DW_OP_addr || code == DW_OP_consts || code == DW_OP_constu ||
           code == DW_OP_implicit_value;
}

bool find_in_function(const struct name_scope *scope, uint64_t address, const char *name,
                      struct value *out)
{
    struct program *program = scope->context->program;
    struct frame frame;
    for (size_t level = scope->frame ? scope->frame->level : 0;
         scope->frame && stack_frame(scope->frame->stack, level, &frame); level++) {
        struct frame_context context = context_of(&frame, scope->context->arena);
        if (frame.kind != FRAME_INLINE && frame.info->entry == address &&
            lookup_local(&(struct name_scope){&context, &frame}, name, out))
            return true;
    }
    struct module *module = process_module_at(&program->process, address);
    struct index *index = program_detailed_index(program, module);
    struct record record;
    struct variable variable;
    if (!index || !index_find(index, address - module->bias, &record))
        return false;
    const struct scope outermost = record_scope(&record);
    if (!find_variable(&record, &outermost, name, 0, &variable))
        return false;
    struct frame_context outside = context_in_module(scope->context, module);
    const struct type *type = type_from(type_source_of(program, module, index), variable.type);
    *out = is_static(variable.location)
               ? value_located(&outside, variable.location, type)
               : value_error(scope->context, "No frame is currently executing in "
                                             "specified block");
    return true;
}
