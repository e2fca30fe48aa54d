#include "cmd/engine/stack/parts.h"

#include "cmd/engine/stack/machine_walk.h"
#include "cmd/engine/stack/prefetch.h"
#include "cmd/engine/stack/tail_calls.h"

static const struct pc_info *info_of(struct program *program, const struct machine_frame *frame)
{
    static const struct pc_info trampoline = {.level_count = 0};
    return frame->is_trampoline ? &trampoline : pc_info_at(program, frame->pc, !frame->was_running);
}

static void add_tail_calls(struct call_stack *stack, struct frame_list *list,
                           const struct machine_frame *caller, const struct pc_info *caller_info)
{
    if (!list->logical.count || caller->was_running || caller->found_by == FOUND_BY_SCAN)
        return;
    const struct pc_info *callee = array_last(&list->logical)->info;
    const struct stack_source *source = stack->program->source;
    const size_t physical = list->first.physical + list->physical_listed;
    const uint64_t *pcs = source->tail_calls ? source->tail_calls(stack, physical) : NULL;
    if (!pcs)
        pcs = tail_calls_between(stack->program, callee, caller_info);
    for (const uint64_t *pc = pcs; *pc; pc++)
        array_push(&list->logical, (struct logical_frame){pc_info_at(stack->program, *pc, true),
                                                          *pc, caller, .is_tail_call = true});
}

/* Only its caller tells which of several folded functions a frame is in, and so how many levels it
 * has. */
static void settle(struct program *program, struct frame_list *list)
{
    const size_t end = list->ends_stack ? list->logical.count : list->logical.count - 1;
    for (; list->logical_settled < end; list->logical_settled++) {
        struct logical_frame *frame = &list->logical.items[list->logical_settled];
        const struct logical_frame *caller = frame == array_last(&list->logical) ? NULL : frame + 1;
        if ((frame->info->record.flags & RECORD_IS_FOLDED) && caller &&
            caller->machine->found_by != FOUND_BY_SCAN)
            frame->info =
                pc_info_as_called(program, frame->info, caller->info, !frame->machine->was_running);
        frame->first_level = list->first.levels + list->level_count;
        list->level_count += shown_levels(frame);
    }
}

/* False if the part must be unwound again, past main. */
static bool list_next_frame(struct call_stack *stack, const struct stack *physical,
                            struct frame_list *list)
{
    struct program *program = stack->program;
    const struct machine_frame *machine = &physical->frames.items[list->physical_listed];
    const struct pc_info *info = info_of(program, machine);
    add_tail_calls(stack, list, machine, info);
    array_push(&list->logical, (struct logical_frame){info, machine->pc, .machine = machine});
    /* A Rust main with a closure in it is also a namespace, which is what gdb 13 finds by that
     * name. It then stops neither there nor at the C `main` that rustc adds. Nor does it find a
     * Fortran program, whose symbol is MAIN__. */
    stack->has_hidden_main |= is_hidden_main(info);
    const bool is_last =
        ++list->physical_listed == physical->frames.count && !part_goes_on(stack, physical);
    if (is_last && stack->has_hidden_main && physical->end == STACK_END_MAIN &&
        !stack->passes_main && program_gives(program, GIVES_UNWINDING)) {
        stack->passes_main = true;
        return false;
    }
    const bool ends = info->is_main && !is_hidden_main(info) && !program->options.past_main;
    if (ends)
        stack->end = STACK_END_MAIN;
    list->ends_stack = ends || is_last;
    settle(program, list);
    return true;
}

static void start_list(struct frame_list *list, struct frame_counts first)
{
    *list = (struct frame_list){first, .logical = list->logical};
    list->logical.count = 0;
}

/* Of the frames up to the end of a part that has been listed. */
static struct frame_counts counts_after(const struct frame_list *list)
{
    return (struct frame_counts){list->first.physical + list->physical_listed - !list->ends_stack,
                                 list->first.logical + list->logical_settled,
                                 list->first.levels + list->level_count};
}

static void take_end(struct call_stack *stack, const struct stack *physical)
{
    stack->end = physical->end;
    stack->unreadable_address = physical->unreadable_address;
}

static void extend_first_part(struct call_stack *stack)
{
    if (list_next_frame(stack, &stack->physical, &stack->list)) {
        stack->is_listed = stack->list.ends_stack;
        return;
    }
    struct map switches = {0};
    struct stack_position position = stack_start(stack);
    stack->outgrown = stack->physical.frames.items;
    stack->physical = (struct stack){0};
    stack_unwind_part(stack, &position, &switches, &stack->program->unwinder.frames,
                      &stack->physical);
    map_deinit(&switches);
    take_end(stack, &stack->physical);
    start_list(&stack->list, (struct frame_counts){0});
}

/* Notes the code that a part has, and makes the records for what is new. */
static void note_code(struct call_stack *stack, const struct stack *physical)
{
    struct deep_stack *deep = stack->deep;
    const size_t known = deep->addresses.count;
    array_each (frame, &physical->frames) {
        deep->has_guess |= frame->found_by == FOUND_BY_SCAN;
        const uint64_t address = frame_lookup_address(frame);
        if ((frame > physical->frames.items && frame[-1].pc == frame->pc) ||
            map_get(&deep->has_address, address).number)
            continue;
        map_put_number(&deep->has_address, address, 1);
        array_push(&deep->addresses, address);
    }
    if (deep->addresses.count > known)
        prefetch_stacks(stack->program, &(struct call_stack){.physical = *physical}, 1, UINT64_MAX,
                        RECORD_ARGUMENTS);
}

static void fill_part(struct call_stack *stack, struct stack_part *part)
{
    struct deep_stack *deep = stack->deep;
    const bool is_new = part->number == deep->parts_listed;
    struct stack_position position;
    bool is_listed;
    do {
        position = deep->starts.items[part->number].position;
        arena_deinit(&part->registers);
        stack_unwind_part(stack, &position, &deep->switches, &part->registers, &part->physical);
        if (is_new) {
            take_end(stack, &part->physical);
            note_code(stack, &part->physical);
        }
        start_list(&part->list, deep->starts.items[part->number].first);
        is_listed = true;
        while (is_listed && !part->list.ends_stack &&
               part->list.physical_listed < part->physical.frames.count)
            is_listed = list_next_frame(stack, &part->physical, &part->list);
    } while (!is_listed);
    if (!is_new)
        return;
    deep->parts_listed++;
    deep->listed = counts_after(&part->list);
    stack->is_listed = part->list.ends_stack;
    if (!stack->is_listed)
        array_push(&deep->starts, (struct part_start){deep->listed, position});
}

static struct stack_part *slot_for(struct part_cache *cache, const struct call_stack *stack,
                                   size_t number)
{
    struct stack_part *oldest = NULL;
    for (struct stack_part *part = cache->slots; part < cache->slots + CACHED_PARTS; part++) {
        if (part->stack == stack && part->number == number)
            return part;
        if (part != cache->pinned && part != cache->printed &&
            (!oldest || part->last_use < oldest->last_use))
            oldest = part;
    }
    oldest->stack = NULL;
    return oldest;
}

static struct stack_part *later_part(struct call_stack *stack, size_t number)
{
    struct part_cache *cache = &stack->program->parts;
    struct stack_part *part = slot_for(cache, stack, number);
    part->last_use = ++cache->clock;
    cache->latest = part;
    if (part->stack)
        return part;
    part->stack = stack;
    part->number = number;
    /* A slim core does not keep all that was passed on the way to a frame. */
    struct target *target = stack->program->target;
    range_array *pages_read = target->pages_read;
    target->pages_read = NULL;
    fill_part(stack, part);
    target->pages_read = pages_read;
    return part;
}

static void start_later_parts(struct call_stack *stack)
{
    struct deep_stack *deep = allocate_zeroed(1, sizeof *deep);
    deep->listed = counts_after(&stack->list);
    const struct part_start start = {deep->listed, second_part_start(stack, &deep->switches)};
    array_push(&deep->starts, start);
    stack->deep = deep;
}

void stack_extend(struct call_stack *stack)
{
    if (stack->list.physical_listed < stack->physical.frames.count) {
        extend_first_part(stack);
        return;
    }
    if (!stack->deep)
        start_later_parts(stack);
    later_part(stack, stack->deep->parts_listed);
}

static struct stack_part *search_parts(struct call_stack *stack, size_t number, bool is_level)
{
    size_t low = 0, high = stack->deep->parts_listed;
    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        const struct frame_counts *first = &stack->deep->starts.items[middle].first;
        if ((is_level ? first->levels : first->logical) <= number)
            low = middle;
        else
            high = middle;
    }
    return later_part(stack, low);
}

struct stack_part *later_part_of_logical(struct call_stack *stack, size_t number)
{
    struct stack_part *part = stack->program->parts.latest;
    return part && part->stack == stack &&
                   number - part->list.first.logical < part->list.logical_settled
               ? part
               : search_parts(stack, number, false);
}

struct stack_part *later_part_of_level(struct call_stack *stack, size_t level)
{
    struct stack_part *part = stack->program->parts.latest;
    return part && part->stack == stack && level - part->list.first.levels < part->list.level_count
               ? part
               : search_parts(stack, level, true);
}
