/* A stack that has run out: for a function's own frame, or for the one that calls a handler. */
#include <signal.h>

#include "cmd/engine/cause/analysis.h"

static uint64_t stack_pointer(const struct crash_analysis *analysis)
{
    return analysis->interrupted->registers[analysis->process->arch->sp];
}

/* 0 if unknown. */
static uint64_t callers_stack_pointer(const struct crash_analysis *analysis)
{
    const struct machine_frame *frame = analysis->interrupted;
    const bool has_caller = frame != array_last(&analysis->crashed.stack->physical.frames) &&
                            frame[1].found_by != FOUND_BY_SCAN;
    return has_caller ? frame[1].registers[analysis->process->arch->sp] : 0;
}

/* The memory that the thread's frames are in; NULL if unknown. */
static const struct region *stack_region(struct crash_analysis *analysis)
{
    const uint64_t sp = stack_pointer(analysis);
    const uint64_t inside[] = {callers_stack_pointer(analysis), sp, sp + ELF_PAGE_SIZE};
    for (size_t i = 0; i < COUNT_OF(inside); i++) {
        const struct region *region = target_region_at(analysis->process->target, inside[i]);
        if (region && (region->flags & PF_W))
            return region;
    }
    return NULL;
}

/* The stack pointer has reached the stack's end, and the access lies between the two. Since 2.42,
 * glibc makes the guard with madvise, which leaves it inside the stack's mapping: a fault where the
 * mapping allows writing, and below the caller's frame. */
static bool access_overflows(struct crash_analysis *analysis, const struct region *stack)
{
    const uint64_t address = analysis->signal.address, sp = stack_pointer(analysis);
    if (address < NULL_REGION || address + FARTHEST_PROBE < sp)
        return false;
    if (address < stack->address)
        return stack->address - address <= UINT32_MAX;
    return address - stack->address < stack->size &&
           address < (callers_stack_pointer(analysis) ?: sp + ELF_PAGE_SIZE);
}

/* Stacks with such guards merge into one mapping. Each has its thread's control block on top. */
static uint64_t thread_stack_limit(const struct crash_analysis *analysis,
                                   const struct region *stack)
{
    uint64_t start = stack->address;
    array_each (thread, &analysis->process->target->threads)
        if (thread->thread_pointer > start && thread->thread_pointer < stack_pointer(analysis))
            start = (thread->thread_pointer / ELF_PAGE_SIZE + 1) * ELF_PAGE_SIZE;
    return start + ELF_PAGE_SIZE;
}

/* When a signal frame does not fit, the kernel sends SIGSEGV with SI_KERNEL, as it does for a
 * general protection fault. If an instruction did fail, it must itself have lacked room. */
static bool signal_frame_overflows(struct crash_analysis *analysis, const struct region *stack)
{
    enum { ROUND_LIMIT = 64 << 10 };
    const uint64_t sp = stack_pointer(analysis);
    const uint64_t in_main_stack = target_auxiliary(analysis->process->target, AT_RANDOM);
    const bool grows = in_main_stack - stack->address < stack->size;
    const uint64_t limit = grows ? stack->address : thread_stack_limit(analysis, stack);
    if (!analysis->was_trapped)
        return sp < limit + LARGEST_SIGNAL_FRAME;
    if (instruction_at(analysis, analysis->interrupted).kind == SUSPECT_WILD)
        return false;
    /* Any deep call is near the end of a stack that can still grow. */
    return sp <= limit || (sp < limit + RED_ZONE && (!grows || stack->size % ROUND_LIMIT == 0));
}

static uint64_t function_key(const struct frame *frame)
{
    return frame->location->function ? hash_bytes(span_of_string(frame->location->function))
                                     : frame->machine->pc;
}

static void name_recursion(struct crash_analysis *analysis)
{
    enum { RECURS = 3 };
    struct map counts = {0};
    string_array names = {0};
    array_each (frame, &analysis->crashed.frames) {
        if (frame->machine < analysis->interrupted)
            continue;
        const uint64_t key = function_key(frame);
        const uint64_t count = map_get(&counts, key).number + 1;
        map_put_number(&counts, key, count);
        if (count != RECURS || !frame_is_own(analysis, frame))
            continue;
        AUTO_BUFFER name = {0};
        append_stable_name(frame, &name);
        array_push(&names, arena_text(&analysis->program->arena, buffer_span(&name)));
    }
    array_each (frame, &analysis->crashed.frames)
        if (!analysis->place && frame->machine >= analysis->interrupted &&
            map_get(&counts, function_key(frame)).number >= RECURS && frame_is_own(analysis, frame))
            analysis->place = frame;
    analysis->identity_has_place = names.count;
    append_sorted_names(&names, &analysis->identity);
    if (analysis->identity_has_place)
        buffer_format(&analysis->text, ", by recursion in %s", buffer_text(&analysis->identity));
    map_deinit(&counts);
}

void explain_recursion(struct crash_analysis *analysis)
{
    conclude(analysis, CAUSE_STACK_OVERFLOW, "stack overflow");
    name_recursion(analysis);
}

bool explain_overflow(struct crash_analysis *analysis)
{
    const struct region *stack = stack_region(analysis);
    if (!stack || analysis->signal.number != SIGSEGV ||
        !(analysis->signal.code == SI_KERNEL ? signal_frame_overflows(analysis, stack)
                                             : access_overflows(analysis, stack)))
        return false;
    explain_recursion(analysis);
    return true;
}
