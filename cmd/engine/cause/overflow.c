/* A stack that has run out: for a function's own frame, or for the one that calls a handler. */
#include <signal.h>

#include "cmd/engine/cause/names.h"
#include "cmd/engine/cause/recognisers.h"

static uint64_t stack_pointer(const struct crash_facts *facts)
{
    return facts->interrupted->registers[facts->process->arch->sp];
}

/* 0 if unknown. */
static uint64_t callers_stack_pointer(const struct crash_facts *facts)
{
    const struct machine_frame *frame = facts->interrupted;
    const bool has_caller = frame != array_last(&facts->crashed.stack->physical.frames) &&
                            frame[1].found_by != FOUND_BY_SCAN;
    return has_caller ? frame[1].registers[facts->process->arch->sp] : 0;
}

/* The memory that the thread's frames are in; NULL if unknown. */
static const struct region *stack_region(const struct crash_facts *facts)
{
    const uint64_t sp = stack_pointer(facts);
    const uint64_t inside[] = {callers_stack_pointer(facts), sp, sp + ELF_PAGE_SIZE};
    for (size_t i = 0; i < COUNT_OF(inside); i++) {
        const struct region *region = target_region_at(facts->process->target, inside[i]);
        if (region && (region->flags & PF_W))
            return region;
    }
    return NULL;
}

/* The stack pointer has reached the stack's end, and the access lies between the two. Since 2.42,
 * glibc makes the guard with madvise, which leaves it inside the stack's mapping: a fault where the
 * mapping allows writing, and below the caller's frame. */
static bool access_overflows(const struct crash_facts *facts, const struct region *stack)
{
    const uint64_t address = facts->signal.address, sp = stack_pointer(facts);
    if (address < NULL_REGION || address + FARTHEST_PROBE < sp)
        return false;
    if (address < stack->address)
        return stack->address - address <= UINT32_MAX;
    return address - stack->address < stack->size &&
           address < (callers_stack_pointer(facts) ?: sp + ELF_PAGE_SIZE);
}

/* Stacks with such guards merge into one mapping. Each has its thread's control block on top. */
static uint64_t thread_stack_limit(const struct crash_facts *facts, const struct region *stack)
{
    uint64_t start = stack->address;
    array_each (thread, &facts->process->target->threads)
        if (thread->thread_pointer > start && thread->thread_pointer < stack_pointer(facts))
            start = (thread->thread_pointer / ELF_PAGE_SIZE + 1) * ELF_PAGE_SIZE;
    return start + ELF_PAGE_SIZE;
}

/* When a signal frame does not fit, the kernel sends SIGSEGV with SI_KERNEL, as it does for a
 * general protection fault. If an instruction did fail, it must itself have lacked room. */
static bool signal_frame_overflows(const struct crash_facts *facts, const struct region *stack)
{
    enum { ROUND_LIMIT = 64 << 10 };
    const uint64_t sp = stack_pointer(facts);
    const uint64_t in_main_stack = target_auxiliary(facts->process->target, AT_RANDOM);
    const bool grows = in_main_stack - stack->address < stack->size;
    const uint64_t limit = grows ? stack->address : thread_stack_limit(facts, stack);
    if (!facts->was_trapped)
        return sp < limit + LARGEST_SIGNAL_FRAME;
    if (instruction_at(facts, facts->interrupted).kind == SUSPECT_WILD)
        return false;
    /* Any deep call is near the end of a stack that can still grow. */
    return sp <= limit || (sp < limit + RED_ZONE && (!grows || stack->size % ROUND_LIMIT == 0));
}

static uint64_t function_key(const struct frame *frame)
{
    return frame->location->function ? hash_bytes(span_of_string(frame->location->function))
                                     : frame->machine->pc;
}

void conclude_overflow(const struct crash_facts *facts, struct finding *out)
{
    enum { RECURS = 3 };
    struct map counts = {0};
    string_array names = {0};
    array_each (frame, &facts->crashed.frames) {
        if (frame->machine < facts->interrupted)
            continue;
        const uint64_t key = function_key(frame);
        const uint64_t count = map_get(&counts, key).number + 1;
        map_put_number(&counts, key, count);
        if (count != RECURS || !frame_is_own(facts, frame))
            continue;
        AUTO_BUFFER name = {0};
        append_stable_name(frame, &name);
        array_push(&names, arena_text(&facts->program->arena, buffer_span(&name)));
    }
    array_each (frame, &facts->crashed.frames)
        if (!out->place && frame->machine >= facts->interrupted &&
            map_get(&counts, function_key(frame)).number >= RECURS && frame_is_own(facts, frame))
            out->place = frame;
    map_deinit(&counts);

    AUTO_BUFFER cycle = {0};
    out->cause.detail_names_place = names.count;
    append_sorted_names(&names, &cycle);
    set_detail(out, buffer_span(&cycle));
    conclude(out, CAUSE_STACK_OVERFLOW, "stack overflow%s%s",
             out->cause.detail_names_place ? ", by recursion in " : "", buffer_text(&cycle));
}

bool recognise_overflow(const struct crash_facts *facts, struct finding *out)
{
    if (facts->signal.number != SIGSEGV || !is_plain_memory_fault(&facts->signal))
        return false;
    const struct region *stack = stack_region(facts);
    if (!stack)
        return false;
    const bool overflows = facts->signal.code == SI_KERNEL ? signal_frame_overflows(facts, stack)
                                                           : access_overflows(facts, stack);
    if (overflows)
        conclude_overflow(facts, out);
    return overflows;
}
