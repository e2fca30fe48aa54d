#include "core/dump/wanted.h"

enum {
    SMALL_SEGMENT = 1 << 20,
    USUAL_STACK = 16 << 20,
    SMALL_SEGMENTS_BUDGET = 128 << 20,
    BELOW_STACK_POINTER = 4096,
};

static void want(struct core_file *core, const struct segment *segment, uint64_t start,
                 uint64_t end)
{
    start = MAX(start, segment->address) - segment->address;
    end = MIN(MAX(end, segment->address) - segment->address, segment->file_size);
    if (start < end)
        stream_want(core->store.stream,
                    (struct range){segment->offset + start, segment->offset + end});
}

void want_small_segments(struct core_file *core, bool notes_come_last)
{
    /* A pipe with its notes last gives no second chance at the stacks. They are mostly zeros. */
    const uint64_t largest = notes_come_last && core->store.is_pipe ? USUAL_STACK : SMALL_SEGMENT;
    uint64_t total = 0;
    array_each (segment, &core->segments) {
        const uint64_t cost = MIN(segment->file_size, SMALL_SEGMENT);
        if (segment->file_size <= largest &&
            (cost <= ELF_PAGE_SIZE || (total += cost) <= SMALL_SEGMENTS_BUDGET))
            want(core, segment, 0, UINT64_MAX);
        /* The first thread's own data may have been merged into the end of any mapping. */
        else if (largest == USUAL_STACK)
            want(core, segment, segment->address + segment->file_size - 4 * ELF_PAGE_SIZE,
                 UINT64_MAX);
    }
}

static void want_thread(struct core_file *core, const struct thread *thread, bool is_main)
{
    const uint64_t sp = thread_registers(thread, core->arch).value[core->arch->sp];
    const uint64_t top = thread->thread_pointer;
    const struct segment *stack = core_segment_at(core, sp), *home = core_segment_at(core, top);
    const bool is_at_home = stack && stack == home && sp < top;
    if (stack)
        want(core, stack, sp - MIN(sp, BELOW_STACK_POINTER),
             is_at_home ? top : saturating_add(sp, SMALL_SEGMENT));
    /* A handler on an alternate stack has interrupted the one that ends at the thread pointer. */
    if (home)
        want(core, home, is_at_home || is_main ? top - ELF_PAGE_SIZE : top - MIN(top, USUAL_STACK),
             saturating_add(top, ELF_PAGE_SIZE));
}

static void want_stacks(struct core_file *core, const struct notes *notes)
{
    array_each (thread, &notes->threads)
        want_thread(core, thread, thread->lwp == notes->pid);
    const struct segment *main_stack =
        core_segment_at(core, notes_auxiliary(notes, core->arch->word_size, AT_RANDOM));
    if (main_stack)
        want(core, main_stack, 0, UINT64_MAX);
}

void read_stream(struct core_file *core, const struct notes *notes)
{
    if (!core->store.stream)
        return;
    want_stacks(core, notes);
    stream_finish(core->store.stream, core->promised_size);
}
