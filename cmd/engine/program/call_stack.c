#include "cmd/engine/program/call_stack.h"

void entry_values_deinit(struct entry_values *values)
{
    map_deinit(&values->answers);
    arena_deinit(&values->arena);
}

static void deep_stack_destroy(struct deep_stack *deep)
{
    if (!deep)
        return;
    array_deinit(&deep->starts);
    map_deinit(&deep->switches);
    array_deinit(&deep->addresses);
    map_deinit(&deep->has_address);
    free(deep);
}

void call_stack_deinit(struct call_stack *stack)
{
    array_deinit(&stack->physical.frames);
    array_deinit(&stack->list.logical);
    deep_stack_destroy(stack->deep);
    entry_values_deinit(&stack->recent_values);
    entry_values_deinit(&stack->lasting_values);
    free(stack->outgrown);
}

void part_cache_deinit(struct part_cache *cache)
{
    for (struct stack_part *part = cache->slots; part < cache->slots + CACHED_PARTS; part++) {
        array_deinit(&part->physical.frames);
        arena_deinit(&part->registers);
        array_deinit(&part->list.logical);
    }
    *cache = (struct part_cache){0};
}
