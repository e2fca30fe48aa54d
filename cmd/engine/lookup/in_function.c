/* Names that a function declares. */
#include "cmd/engine/lookup/scopes.h"
#include "cmd/engine/value/locals.h"
#include "index/records/builder.h"

static bool choose_local(const struct name_scope *scope, const char *name, bool sees_blocks,
                         struct local *out)
{
    local_array locals = {0};
    const struct local *found = NULL;
    if (scope->frame)
        frame_locals(scope->frame, &locals);
    /* Of the parameters of a pack, which share a name, gdb takes the last. */
    array_each (local, &locals)
        if ((!found || (found->is_parameter && local->is_parameter)) &&
            (sees_blocks || !local->is_of_block) && strcmp(local->name, name) == 0)
            found = local;
    if (found)
        *out = *found;
    array_deinit(&locals);
    return found;
}

static bool find_local(const struct name_scope *scope, const char *name, bool sees_blocks,
                       struct value *out)
{
    struct local local;
    if (!choose_local(scope, name, sees_blocks, &local))
        return false;
    *out = value_located(scope->context, local.location, local.type);
    return true;
}

bool local_has_location(const struct name_scope *scope, const char *name)
{
    struct local local;
    return choose_local(scope, name, true, &local) && local.location.size;
}

bool lookup_local(const struct name_scope *scope, const char *name, struct value *out)
{
    return find_local(scope, name, true, out);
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

bool location_is_static(struct span location)
{
    struct cursor in = cursor_over(location);
    if (cursor_u8(&in) != LOCATION_EXPRESSION)
        return false;
    const uint8_t code = cursor_u8(&in);
    return code == DW_OP_addr || code == DW_OP_consts || code == DW_OP_constu ||
           code == DW_OP_implicit_value;
}

/* An inlined call or a clone is of the function if it has its name, in its unit. */
static bool is_call_of(const struct frame *frame, uint64_t address, const struct module *module,
                       const struct record *function)
{
    if (frame->kind != FRAME_INLINE && frame->info->entry == address)
        return true;
    if (frame->info->module != module || !frame->function || !frame->function->scope_count)
        return false;
    const char *own = origin_get(frame->info->record.pool, frame->function->scopes->origin).symbol;
    const char *wanted = origin_get(function->pool, record_scope(function).origin).symbol;
    const struct pc_info *detailed;
    return own && wanted && strcmp(own, wanted) == 0 && frame_detailed_level(frame, &detailed) &&
           detailed->record.unit_offset == function->unit_offset;
}

bool lookup_in_function(const struct name_scope *scope, uint64_t address, const char *name,
                        struct value *out)
{
    struct program *program = scope->context->program;
    struct module *module = process_module_at(&program->process, address);
    struct index *index = program_detailed_index(program, module);
    struct record record;
    if (!index || !index_find(index, address - module->bias, &record))
        return false;
    const struct scope outermost = record_scope(&record);
    const char *symbol = origin_get(record.pool, outermost.origin).symbol;
    /* A frame that is outside any call stands only for a place in the code. */
    const bool has_calls = scope->frame && !scope->context->outside;
    if (has_calls && symbol && find_in_enclosing_function(scope, symbol, name, out))
        return true;
    struct frame frame;
    for (size_t level = has_calls ? scope->frame->level : 0;
         has_calls && stack_frame(scope->frame->stack, level, &frame); level++) {
        struct frame_context context = context_of(&frame, scope->context->arena);
        const struct name_scope call = {&context, .frame = &frame};
        if (!is_call_of(&frame, address, module, &record))
            continue;
        if (find_local(&call, name, false, out) || find_local(&call, name, true, out))
            return true;
        break;
    }
    struct variable variable;
    if (!find_variable(&record, &outermost, name, 0, &variable))
        return false;
    struct frame_context outside = context_in_module(scope->context, module);
    const struct type *type = type_from(type_source_of(program, module, index), variable.type);
    *out = location_is_static(variable.location)
               ? local_as_linked(&outside, record.language,
                                 value_located(&outside, variable.location, type))
               : value_error(scope->context, "No frame is currently executing in "
                                             "specified block");
    return true;
}
