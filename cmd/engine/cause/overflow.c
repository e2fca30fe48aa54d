/* A stack that has run out: for a function's own frame, or for the one that calls a handler. */
#include <inttypes.h>
#include <signal.h>

#include "cmd/engine/cause/message.h"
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

/* The memory that the thread's frames are in. False if unknown. */
static bool find_stack_region(const struct crash_facts *facts, struct region *out)
{
    const uint64_t sp = stack_pointer(facts);
    const uint64_t inside[] = {callers_stack_pointer(facts), sp, sp + ELF_PAGE_SIZE};
    for (size_t i = 0; i < COUNT_OF(inside); i++) {
        *out = target_whole_region_at(facts->process->target, inside[i]);
        if (out->flags & PF_W)
            return true;
    }
    return false;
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
    const struct target *target = facts->process->target;
    /* In a slim core without the regions' bounds, every stack ends where its frames do. */
    if (target->is_slim && !target->excerpts[EXCERPT_REGION].count &&
        facts->crashed.stack->physical.frames.count < FIRST_PART_FRAMES)
        return false;
    const uint64_t sp = stack_pointer(facts);
    const uint64_t in_main_stack = target_auxiliary(facts->process->target, AT_RANDOM);
    const bool grows = in_main_stack - stack->address < stack->size;
    const uint64_t limit = grows ? stack->address : thread_stack_limit(facts, stack);
    if (!facts->was_trapped)
        return sp < limit + LARGEST_SIGNAL_FRAME;
    const struct suspect suspect = instruction_at(facts, facts->interrupted);
    if (suspect.kind == SUSPECT_WILD ||
        (suspect.kind == SUSPECT_JUMP && !process_is_code(facts->process, suspect.operand)))
        return false;
    /* Any deep call is near the end of a stack that can still grow. */
    return sp <= limit || (sp < limit + RED_ZONE && (!grows || stack->size % ROUND_LIMIT == 0));
}

static uint64_t function_key(const struct frame *frame)
{
    const char *function = location_in_full(frame, frame->location)->function;
    return function ? hash_bytes(span_of_string(function)) : frame->machine->pc;
}

bool is_by_huge_frame(const struct finding *finding)
{
    return strcmp(finding->cause.recogniser ?: "", HUGE_FRAME) == 0;
}

void conclude_overflow(const struct crash_facts *facts, struct finding *out)
{
    /* A stored report has no sizes, so what they showed stands. */
    if (is_by_huge_frame(out)) {
        conclude(out, CAUSE_STACK_OVERFLOW, "stack overflow");
        return;
    }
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
        struct frame named = *frame;
        named.location = location_in_full(frame, frame->location);
        array_push(&names, stable_name_of(&named));
    }
    array_each (frame, &facts->crashed.frames)
        if (!out->place && frame->machine >= facts->interrupted &&
            map_get(&counts, function_key(frame)).number >= RECURS && frame_is_own(facts, frame))
            out->place = frame;
    map_deinit(&counts);

    if (!names.count) {
        conclude(out, CAUSE_STACK_OVERFLOW, "stack overflow");
        return;
    }
    set_detail_to_functions(out, &names);
    conclude(out, CAUSE_STACK_OVERFLOW, "stack overflow, by recursion in %s",
             (const char *)out->cause.detail.data);
}

/* Gives the stack's memory, if it has run out. */
static bool find_exhausted_stack(const struct crash_facts *facts, struct region *stack)
{
    if (facts->signal.number != SIGSEGV || !is_plain_memory_fault(&facts->signal) ||
        !find_stack_region(facts, stack))
        return false;
    return facts->signal.code == SI_KERNEL ? signal_frame_overflows(facts, stack)
                                           : access_overflows(facts, stack);
}

bool recognise_overflow(const struct crash_facts *facts, struct finding *out)
{
    struct region stack;
    if (!find_exhausted_stack(facts, &stack))
        return false;
    conclude_overflow(facts, out);
    return true;
}

/* What the stack's bytes went to. */
struct stack_use {
    uint64_t total;
    uint64_t unrepeated; /* in frames of functions that do not recur */
    uint64_t largest;
    const struct frame *largest_frame; /* the innermost that shares it */
};

/* Where the frames begin, for a stack that is too deep to be seen whole. */
static uint64_t stack_top(const struct crash_facts *facts, const struct region *stack)
{
    const uint64_t control_block = facts->crashed.stack->thread->thread_pointer;
    const uint64_t end = stack->address + stack->size;
    return control_block > stack_pointer(facts) ? MIN(control_block, end) : end;
}

static struct stack_use measure_frames(const struct crash_facts *facts, const struct region *stack)
{
    const frame_array *frames = &facts->crashed.frames;
    const uint8_t sp = facts->process->arch->sp;
    CLEANUP(map_deinit) struct map counts = {0};
    array_each (frame, frames)
        map_put_number(&counts, function_key(frame),
                       map_get(&counts, function_key(frame)).number + 1);

    struct stack_use use = {0};
    const struct frame *frame = frames->items;
    while (frame < array_last(frames) && frame->machine != facts->interrupted)
        frame++;
    bool is_whole = false;
    for (; frame; frame = physical_caller(facts, frame)) {
        const uint64_t start = frame->machine->registers[sp], end = frame->machine->cfa;
        if (end < start || end - stack->address >= stack->size)
            break;
        use.total += end - start;
        if (map_get(&counts, function_key(frame)).number < RECURS)
            use.unrepeated += end - start;
        if (end - start > use.largest) {
            use.largest = end - start;
            use.largest_frame = frame;
        }
        is_whole = frame->info->is_main;
    }
    if (!is_whole)
        use.total = MAX(use.total, stack_top(facts, stack) - stack_pointer(facts));
    return use;
}

/* A recursion is to blame only if it took most of the stack. */
bool recognise_huge_frame(const struct crash_facts *facts, struct finding *out)
{
    struct region stack;
    if (!find_exhausted_stack(facts, &stack))
        return false;
    const struct stack_use use = measure_frames(facts, &stack);
    if (MAX(use.largest, use.unrepeated) <= use.total / 2)
        return false;
    conclude_overflow(facts, out);
    add_constant(out, use.largest > use.total / 2 ? ", by one huge frame"
                                                  : ", by large frames; the place has the largest");
    /* A frame that probes its pages faults before it has them all. */
    add_number(out, NULL, ", of at least %" PRIu64 " KB", use.largest >> 10);
    out->first_frame = use.largest_frame->level;
    return true;
}
