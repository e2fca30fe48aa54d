/* What is known so far of one thread's frames; stack/frame.h reads and extends it.
 *
 * A stack is unwound in parts. Nearly every stack ends within its first part, which is kept. Of a
 * later part only the start is: a program holds the few that were used last, and unwinds any other
 * again. So tens of millions of frames take a few megabytes. Each part also has the first physical
 * frame of the next, since a frame's name and tail calls depend on its caller. */
#pragma once

#include "dwarf/unwind/unwind.h"

enum { FIRST_PART_FRAMES = 512, LATER_PART_FRAMES = 4096, CACHED_PARTS = 6 };

struct logical_frame;
struct program;
struct saved_context;

/* How many frames of each kind lie before some point of a stack. */
struct frame_counts {
    size_t physical, logical, levels;
};

/* The logical frames of one part. */
struct frame_list {
    struct frame_counts first;
    ARRAY(struct logical_frame) logical;
    size_t physical_listed, logical_settled, level_count; /* within the part */
    size_t last_asked;                                    /* the logical frame */
    bool ends_stack;
};

struct part_start {
    struct frame_counts first;
    struct stack_position position;
};

/* What is kept of the later parts. */
struct deep_stack {
    ARRAY(struct part_start) starts;
    size_t parts_listed;
    struct frame_counts listed; /* in the first part and those */
    struct map switches;        /* as for unwind_part */
    u64_array addresses;        /* by which their frames are looked up, once each */
    struct map has_address;
    bool has_guess;
};

/* Answers about values on entry, by the hash of the question. */
struct entry_values {
    struct map answers;
    struct arena arena;
};

struct call_stack {
    struct program *program;
    const struct thread *thread;
    struct stack physical; /* the first part; empty until it is unwound */
    enum stack_end end;    /* this and the next are final once `is_listed` */
    uint64_t unreadable_address;

    struct frame_list list;  /* of the first part */
    struct deep_stack *deep; /* NULL until a later one is needed */
    bool is_listed, has_hidden_main, passes_main;
    struct machine_frame *outgrown; /* the physical frames before a second unwinding */
    struct entry_values recent_values, lasting_values;
    const struct saved_context *context; /* what it starts from; NULL for a thread's own */
};

struct stack_part {
    const struct call_stack *stack; /* NULL for a free slot */
    size_t number;                  /* in its `starts` */
    uint64_t last_use;
    struct stack physical;
    struct arena registers;
    struct frame_list list;
};

struct part_cache {
    struct stack_part slots[CACHED_PARTS];
    struct stack_part *latest, *pinned; /* either may be NULL */
    struct stack_part *printed; /* stays too, since a user's printer may walk any stack; or NULL */
    uint64_t clock;
};

void entry_values_deinit(struct entry_values *values);
void call_stack_deinit(struct call_stack *stack);
void part_cache_deinit(struct part_cache *cache);

/* The addresses by which the frames that are known so far are looked up. Some may repeat. */
static inline size_t stack_address_count(const struct call_stack *stack)
{
    return stack->physical.frames.count + (stack->deep ? stack->deep->addresses.count : 0);
}

static inline uint64_t stack_address(const struct call_stack *stack, size_t number)
{
    const size_t count = stack->physical.frames.count;
    return number < count ? frame_lookup_address(&stack->physical.frames.items[number])
                          : stack->deep->addresses.items[number - count];
}
