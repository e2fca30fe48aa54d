/* The unwinder: a thread's registers to its physical frames.
 *
 * How to leave a frame is decided once for each pc: by the frame pointer where that instruction
 * has one, else by CFI, a signal context or the function's prologue. Only when none of them
 * applies is the stack scanned, and such a frame is marked. Reads symbols, never records. */
#pragma once

#include "core/process/process.h"
#include "dwarf/cfi/cfi.h"

enum unwind_mode { UNWIND_AUTO, UNWIND_FRAME_POINTER, UNWIND_CFI };

enum found_by {
    FOUND_BY_REGISTERS,
    FOUND_BY_FRAME_POINTER,
    FOUND_BY_CFI,
    FOUND_BY_SIGNAL_CONTEXT,
    FOUND_BY_FAILED_CALL,
    FOUND_BY_PROLOGUE,
    FOUND_BY_SCAN,
};

enum stack_end {
    STACK_GOES_ON,
    STACK_END_MAIN,
    STACK_END_OUTERMOST,
    STACK_END_UNREADABLE,
    STACK_END_NO_INFORMATION,
    STACK_END_CORRUPT,
};

struct machine_frame {
    uint64_t pc;
    uint64_t cfa; /* 0 if unknown */
    const uint64_t *registers;
    uint64_t known, inherited; /* as in struct registers */
    enum found_by found_by : 8;
    bool was_running;   /* pc is the next instruction, not a return address */
    bool is_trampoline; /* a signal handler returns here */
    bool pc_was_signed, is_thumb;
    uint8_t vector_granules; /* as in struct registers */
};

/* A frame being unwound. */
struct frame_state {
    struct registers registers;
    bool was_running; /* pc is the next instruction, not a return address */
    bool pc_was_signed;
    enum found_by found_by;
};

/* A frame from which unwinding can go on, as often as is wanted. */
struct stack_position {
    struct frame_state state;
    size_t number; /* of the frame in its stack */
};

/* A stack, or a part of one. */
struct stack {
    ARRAY(struct machine_frame) frames;
    enum stack_end end;
    bool ends_at_switch; /* the way to another stack was looked for, and not found */
    uint64_t unreadable_address;
};

/* Each binary's CFI, which outlives the unwinding of one process. A zeroed one is empty. */
struct cfi_cache {
    struct map by_binary;
};

struct walk;
struct step;

/* Steps out of frames that follow a language's own conventions. False leaves one to the unwinder.
 */
struct runtime_stepper {
    bool (*step)(void *context, const struct walk *at, struct step *out, enum stack_end *end);
    void *context;
};

struct unwinder {
    struct process *process;
    struct cfi_cache *cfi;
    enum unwind_mode mode;
    bool past_main;
    struct buffer *rows_used;       /* if set, gathers them as excerpts */
    struct runtime_stepper runtime; /* optional */

    struct symbol main;
    struct map plans[2]; /* by pc, for return addresses and for running frames */
    struct map leads;    /* what call_may_lead_to has found */
    struct arena arena;
    struct arena frames; /* their registers */
};

struct cfi *cfi_of(struct cfi_cache *cache, struct binary *binary);
void cfi_cache_deinit(struct cfi_cache *cache);
void unwinder_deinit(struct unwinder *unwinder);
/* Gives at most `most` frames. Once cancelled, it ends the stack early, and the caller must discard
 * that. */
void unwind_stack(struct unwinder *unwinder, const struct registers *start, size_t most,
                  struct stack *out);

struct stack_position innermost_position(const struct arch *arch, const struct registers *start);
/* The same from any position, which moves to the last frame if the stack goes on. `switches` notes
 * the steps onto other stacks, and serves all parts of one stack. `out` is emptied first, and
 * `registers` holds those of its frames. */
void unwind_part(struct unwinder *unwinder, struct stack_position *start, size_t most,
                 struct map *switches, struct arena *registers, struct stack *out);

/* Where the direct call that returns to an address goes; 0 for any other. */
uint64_t unwinder_call_target(struct unwinder *unwinder, uint64_t return_address);

/* The address to look the frame up by. For a caller it lies inside the call instruction. */
static inline uint64_t frame_lookup_address(const struct machine_frame *frame)
{
    return frame->was_running || frame->is_trampoline ? frame->pc : frame->pc - 1;
}
