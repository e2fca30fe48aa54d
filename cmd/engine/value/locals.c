#include "cmd/engine/value/locals.h"

#include <ctype.h>

#include "cmd/engine/context.h"

struct listed {
    uint64_t bucket;
    struct variable variable;
};
typedef ARRAY(struct listed) listed_array;

/* gdb 13 lists a block's names in the order of a hash table, with a bucket for every five. */
uint64_t block_order_of(const char *name, size_t count)
{
    uint32_t hash = 0;
    for (const char *at = name; *at; at++)
        hash = hash * 67 + (uint32_t)tolower((unsigned char)*at) - 113;
    return hash % (count / 5 + 1);
}

static void sort_as_gdb(listed_array *block)
{
    array_each (listed, block)
        listed->bucket = block_order_of(listed->variable.name, block->count);
    array_sort_by_key(block);
}

enum selection { ONLY_PARAMETERS, ALL_IN_SCOPE, AS_GDB };

static bool is_listed(const struct variable *variable, bool is_of_function,
                      enum selection selection)
{
    const bool as_gdb = selection == AS_GDB;
    if (selection == ONLY_PARAMETERS && variable->kind != VARIABLE_PARAMETER)
        return false;
    if (variable->kind == VARIABLE_LABEL)
        return as_gdb && !variable->location.size;
    return variable->kind == VARIABLE_PARAMETER ? is_of_function
                                                : variable->kind == VARIABLE_LOCAL || as_gdb;
}

static void list_variables(const struct frame *frame, const struct pc_info *info,
                           const struct inline_level *level, enum selection selection,
                           local_array *out)
{
    const struct type_source *source =
        type_source_of(frame->stack->program, info->module, info->index);
    listed_array scope = {0};
    out->count = 0;
    const size_t count =
        selection == ONLY_PARAMETERS ? MIN(level->scope_count, 1) : level->scope_count;
    for (size_t i = count; i--; scope.count = 0) {
        struct cursor in = cursor_over(level->scopes[i].variables);
        for (struct variable variable;
             cursor_left(&in) && scope_next_variable(&info->record, &in, &variable);)
            array_push(&scope, (struct listed){.variable = variable});
        if (selection == AS_GDB && i)
            sort_as_gdb(&scope);
        array_each (listed, &scope) {
            const struct variable *variable = &listed->variable;
            if (is_listed(variable, !i, selection))
                array_push(out, (struct local){variable->name, type_from(source, variable->type),
                                               variable->location,
                                               variable->kind == VARIABLE_PARAMETER, i > 0});
        }
    }
    array_deinit(&scope);
}

const struct inline_level *frame_detailed_level(const struct frame *frame,
                                                const struct pc_info **info)
{
    if (!frame->location->has_debug_information)
        return NULL;
    *info = pc_info_in_detail(frame->stack->program, frame->info);
    const struct saved_context *saved = frame->stack->context;
    if (saved && saved->coroutines.count && (*info)->level_count)
        return &(*info)->levels[(*info)->level_count - 1];
    return (*info)->level_count == frame->info->level_count
               ? &(*info)->levels[frame->function - frame->info->levels]
               : NULL;
}

static void list_locals(const struct frame *frame, enum selection selection, local_array *out)
{
    out->count = 0;
    if (!frame->location->has_debug_information)
        return;
    const struct pc_info *detailed;
    const struct inline_level *level = frame_detailed_level(frame, &detailed);
    /* Damaged blocks can hide an inlined call. Its parameters are then all that is known. */
    if (level)
        list_variables(frame, detailed, level, selection, out);
    else
        list_variables(frame, frame->info, frame->function,
                       selection == AS_GDB ? ALL_IN_SCOPE : selection, out);
}

void frame_locals(const struct frame *frame, local_array *out)
{
    list_locals(frame, ALL_IN_SCOPE, out);
}

void frame_locals_as_gdb(const struct frame *frame, local_array *out)
{
    list_locals(frame, AS_GDB, out);
}

/* The whole type that a summary names, or NULL. */
static const struct type *whole_type(const struct type *summary)
{
    if (summary->kind != TYPE_REFERENCE)
        return summary->owner == &unknown_type ? NULL : summary->owner;
    const struct type *target = whole_type(summary->target);
    return target
               ? type_make(summary->source->program,
                           (struct type){TYPE_REFERENCE, .size = summary->size, .target = target})
               : NULL;
}

bool use_whole_types(local_array *parameters, bool (*is_wanted)(const struct type *summary))
{
    array_each (parameter, parameters) {
        const struct type *type =
            is_wanted(parameter->type) ? whole_type(parameter->type) : parameter->type;
        if (!type)
            return false;
        parameter->type = type;
    }
    return true;
}

static bool needs_detail(const struct type *summary)
{
    return summary->flags & TYPE_NEEDS_DETAIL;
}

void frame_parameters(const struct frame *frame, local_array *out)
{
    out->count = 0;
    if (frame->location->has_debug_information)
        list_variables(frame, frame->info, frame->function, ALL_IN_SCOPE, out);
    if (!use_whole_types(out, needs_detail))
        frame_whole_parameters(frame, out);
}

void frame_whole_parameters(const struct frame *frame, local_array *out)
{
    list_locals(frame, ONLY_PARAMETERS, out);
}
