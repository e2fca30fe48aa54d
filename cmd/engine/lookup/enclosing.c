/* Variables that a nested function has from those around it: in GNU C, in Fortran's contained
 * procedures, and in OpenMP's outlined regions. Few frames have any, so DWARF is read for them. */
#include "cmd/engine/lookup/call.h"
#include "cmd/engine/lookup/scopes.h"
#include "cmd/engine/value/locals.h"

static bool find_child_variable(const struct die *scope, const char *name, struct die *out)
{
    die_each_child (out, scope)
        if ((out->tag == DW_TAG_variable || out->tag == DW_TAG_formal_parameter) &&
            !die_has(out, AT_DECLARATION) && is_named(out, name))
            return true;
    return false;
}

/* Moves `die` out to the function that it lies in. */
static bool find_host(struct parents *parents, struct die *die)
{
    struct die parent;
    while (find_parent(parents, die, &parent)) {
        *die = parent;
        if (die->tag == DW_TAG_subprogram)
            return true;
    }
    return false;
}

/* The frame base of the host's call that this one belongs to (DWARF 5, section 3.3.5). */
static bool read_static_link(const struct call *call, struct arena *arena, uint64_t *out)
{
    struct frame_context context = context_of(&call->frame, arena);
    AUTO_BUFFER expression = {0};
    unsigned __int128 base;
    write_expression(call->builder, &call->concrete, AT_STATIC_LINK, &expression);
    if (!expression.size || !context_compute(&context, buffer_span(&expression), NULL, &base))
        return false;
    *out = (uint64_t)base;
    return *out != 0; /* gfortran 12 leaves a zero there */
}

/* `known` has the answer for each pc, since a recursion asks the same of many frames. */
static bool is_call_of(const struct frame *frame, const struct die *function, struct map *known)
{
    const uint64_t key = (uintptr_t)frame->function;
    struct call call;
    if (!map_get(known, key).number) {
        const bool is_read = read_call(frame, &call);
        const struct die original = is_read ? original_of(call.concrete) : *function;
        map_put_number(known, key, is_read && die_key(&original) == die_key(function) ? 2 : 1);
    }
    return map_get(known, key).number == 2;
}

/* Moves to the host's call. Without a static link it must be the one that this call was inlined
 * into, or the only one: a pointer to a nested function may have been passed down a recursion. */
static bool move_to_host(struct call *call, const struct die *host, struct arena *arena)
{
    uint64_t link = 0, base;
    /* gfortran describes a link, but does not always store it. */
    const bool has_link =
        !language_is_fortran(call->builder->unit->language) && read_static_link(call, arena, &link);
    const struct frame inner = call->frame;
    struct map known = {0};
    struct frame frame;
    size_t count = 0, chosen = 0;
    for (size_t level = inner.level + 1; count < 2 && stack_frame(inner.stack, level, &frame);
         level++) {
        if (!frame.function || frame.info->module != inner.info->module ||
            !is_call_of(&frame, host, &known))
            continue;
        struct frame_context context = context_of(&frame, arena);
        if (has_link && !(context_frame_base(&context, &base) && base == link))
            continue;
        chosen = level;
        count++;
        if (has_link || frame.logical == inner.logical)
            break;
    }
    map_deinit(&known);
    return count == 1 && stack_frame(inner.stack, chosen, &frame) && read_call(&frame, call);
}

/* The host may by now be in a block that hides the variable, or that it cannot be told from. */
static bool read_in_call(const struct call *call, const char *name, bool is_of_block,
                         struct arena *arena, struct value *out)
{
    local_array locals = {0};
    const struct local *found = NULL;
    size_t count = 0;
    frame_locals(&call->frame, &locals);
    array_each (local, &locals)
        if (local->is_of_block == is_of_block && strcmp(local->name, name) == 0) {
            found = local;
            count++;
        }
    struct frame_context context = context_of(&call->frame, arena);
    if (count == 1)
        *out = value_located(&context, found->location, found->type);
    array_deinit(&locals);
    return count == 1;
}

/* Without the host's call, only a static variable or a constant has a value. */
static struct value read_without_call(const struct name_scope *scope, const struct call *call,
                                      const struct die *variable)
{
    const struct unit_name name = {.unit = variable->unit,
                                   .offset = variable->offset,
                                   .kind = NAME_VARIABLE,
                                   .flags = NAME_IS_DEFINED};
    const struct name_match match = {
        scope->frame->info->module, call->index,
        .entry = {.entity = entity_add(call->builder, &name), name.kind, name.flags}};
    const struct value value = match_value(scope->context, &match);
    return die_has(variable, AT_LOCATION) && !value.error && !value.in_memory &&
                   !value_is_known(&value)
               ? value_error(scope->context, "No frame is currently executing in specified block")
               : value;
}

static bool is_nested(const struct frame *frame)
{
    const struct pc_info *info;
    const struct inline_level *level = frame ? frame_detailed_level(frame, &info) : NULL;
    return level && level->scope_count &&
           (origin_get(info->record.pool, level->scopes->origin).flags & ORIGIN_IS_NESTED);
}

bool find_in_enclosing_function(const struct name_scope *scope, const char *host, const char *name,
                                struct value *out)
{
    struct call call;
    if (!is_nested(scope->frame) || !read_call(scope->frame, &call))
        return false;
    struct parents *parents = &call.builder->parents;
    struct die function = original_of(call.concrete), around = function, variable;
    do {
        if (!find_parent(parents, &around, &around) ||
            (around.tag != DW_TAG_subprogram && around.tag != DW_TAG_lexical_block))
            return false;
    } while ((host && strcmp(symbol_of(&around) ?: "", host) != 0) ||
             !find_child_variable(&around, name, &variable));
    const bool is_of_block = around.tag == DW_TAG_lexical_block;
    *out = read_without_call(scope, &call, &variable);
    if (is_of_block && !find_host(parents, &around))
        return true;
    struct arena *arena = scope->context->arena;
    while (function.offset != around.offset) {
        if (!find_host(parents, &function))
            return true;
        const struct die original = original_of(function);
        if (!move_to_host(&call, &original, arena))
            return true;
    }
    read_in_call(&call, name, is_of_block, arena, out);
    return true;
}
