#include "cmd/engine/value/locals.h"

static void list_variables(const struct frame *frame, const struct pc_info *info,
                           const struct inline_level *level, local_array *out)
{
    const struct type_source *source =
        type_source_of(frame->stack->program, info->module, info->index);
    out->count = 0;
    for (size_t i = level->scope_count; i--;) {
        struct cursor in = cursor_over(level->scopes[i].variables);
        for (struct variable variable;
             cursor_left(&in) && scope_next_variable(&info->record, &in, &variable);)
            if (!i || !variable.is_parameter)
                array_push(out, (struct local){variable.name, type_from(source, variable.type),
                                               variable.location, variable.is_parameter});
    }
}

void frame_locals(const struct frame *frame, local_array *out)
{
    out->count = 0;
    if (!frame->location->has_debug_information)
        return;
    const struct pc_info *info = frame->info,
                         *detailed = pc_info_in_detail(frame->stack->program, info);
    const size_t depth = info->level_count - (size_t)(frame->function - info->levels);
    /* Damaged blocks can hide an inlined call. Its parameters are then all that is known. */
    if (detailed->level_count == info->level_count)
        list_variables(frame, detailed, &detailed->levels[detailed->level_count - depth], out);
    else
        list_variables(frame, info, frame->function, out);
}

void frame_parameters(const struct frame *frame, local_array *out)
{
    out->count = 0;
    if (frame->location->has_debug_information)
        list_variables(frame, frame->info, frame->function, out);
    bool needs_detail = false;
    array_each (parameter, out)
        needs_detail |= parameter->type->flags & TYPE_NEEDS_DETAIL;
    if (!needs_detail)
        return;
    frame_locals(frame, out);
    size_t kept = 0;
    array_each (local, out)
        if (local->is_parameter)
            out->items[kept++] = *local;
    out->count = kept;
}
