#include "core/dump/wanted.h"

enum {
    SMALL_SEGMENT = 1 << 20,
    USUAL_STACK = 16 << 20,
    SMALL_SEGMENTS_BUDGET = 128 << 20,
    BELOW_STACK_POINTER = 4096,
};

static void want(struct core_file *core, const struct region *region, uint64_t start, uint64_t end)
{
    start = MAX(start, region->address) - region->address;
    end = MIN(MAX(end, region->address) - region->address, region->held_size);
    if (start < end)
        stream_want(core->store.stream,
                    (struct range){region->offset + start, region->offset + end});
}

static void want_small_segments(struct core_file *core, bool notes_come_last)
{
    /* A pipe with its notes last gives no second chance at the stacks. They are mostly zeros. */
    const uint64_t largest = notes_come_last && core->store.is_pipe ? USUAL_STACK : SMALL_SEGMENT;
    uint64_t total = 0;
    array_each (region, &core->target.regions) {
        const uint64_t cost = MIN(region->held_size, SMALL_SEGMENT);
        if (region->held_size <= largest &&
            (cost <= ELF_PAGE_SIZE || (total += cost) <= SMALL_SEGMENTS_BUDGET))
            want(core, region, 0, UINT64_MAX);
        /* The first thread's own data may have been merged into the end of any mapping. */
        else if (largest == USUAL_STACK)
            want(core, region, region->address + region->held_size - 4 * ELF_PAGE_SIZE, UINT64_MAX);
    }
}

void want_before_notes(struct core_file *core)
{
    if (!core->note_segments.count)
        return;
    const struct segment *notes = &core->note_segments.items[0];
    const uint64_t end = notes->offset + notes->file_size;
    stream_want(core->store.stream, (struct range){notes->offset, end});
    want_small_segments(core, end == core->promised_size);
    if (end == core->promised_size)
        stream_want_any_stack(core->store.stream, &core->target);
}

/* After an overflow, the stack pointer is in the guard below the stack. */
static const struct region *stack_at(struct target *target, uint64_t sp)
{
    const struct region *region = target_region_at(target, sp);
    if (region && (region->flags & PF_W))
        return region;
    const size_t above = array_count_up_to(&target->regions, sp);
    region = above < target->regions.count ? &target->regions.items[above] : NULL;
    return region && region->address - sp <= SMALL_SEGMENT ? region : NULL;
}

static void want_thread(struct core_file *core, const struct thread *thread, bool is_main,
                        const struct region *main_stack)
{
    const uint64_t sp = thread_registers(thread, core->target.arch).value[core->target.arch->sp];
    const uint64_t top = thread->thread_pointer;
    const struct region *stack = stack_at(&core->target, sp),
                        *home = target_region_at(&core->target, top);
    const bool is_at_home = stack && stack == home && sp < top;
    /* From a stack of a runtime's making, the way may lead to any other, as to a goroutine's. */
    if (!is_at_home && stack != main_stack)
        stream_want_any_stack(core->store.stream, &core->target);
    /* A coroutine's stack has no known end, and may lie in a heap of any size. */
    const uint64_t depth = thread == core->target.threads.items ? USUAL_STACK : SMALL_SEGMENT;
    if (stack)
        want(core, stack, sp - MIN(sp, BELOW_STACK_POINTER),
             is_at_home ? top : saturating_add(sp, depth));
    /* A handler on an alternate stack has interrupted the one that ends at the thread pointer. */
    if (home)
        want(core, home, is_at_home || is_main ? top - ELF_PAGE_SIZE : top - MIN(top, USUAL_STACK),
             saturating_add(top, ELF_PAGE_SIZE));
}

void want_stacks(struct core_file *core)
{
    const struct region *main_stack =
        target_region_at(&core->target, target_auxiliary(&core->target, AT_RANDOM));
    array_each (thread, &core->target.threads)
        want_thread(core, thread, thread->lwp == core->target.pid, main_stack);
    if (main_stack)
        want(core, main_stack, 0, UINT64_MAX);
}
