/* What a function's instructions do to the stack, on any architecture. */
#pragma once

#include "core/arch/arch.h"

/* How a function without CFI has changed the stack so far. */
struct prologue {
    bool has_frame_pointer;  /* the frame record is complete, and the frame pointer points at it */
    uint64_t stack_size;     /* bytes from sp up to where sp was on entry */
    bool stack_size_is_lost; /* sp has also moved by an amount that the code does not show */
    uint64_t size_at_frame;  /* bytes from the frame pointer up to there, once it is set */
    uint8_t frame_register;  /* on ARM, which has two: the one that was set from sp, or 0 */
    uint8_t conditional_count;        /* the instructions left of a Thumb IT block */
    uint32_t saved_at[MAX_REGISTERS]; /* bytes below the entry sp; 0 if not saved */
};

/* Where control goes after one instruction. */
struct flow {
    enum { FLOW_UNKNOWN, FLOW_ON, FLOW_BRANCH, FLOW_JUMP, FLOW_JUMP_INDIRECT, FLOW_STOP } kind;
    uint8_t length;
    bool is_call;
    int64_t distance; /* from the instruction's start to the target of a branch or a jump */
};

/* Follows a function's code from its entry to `offset`. False if it cannot tell. */
bool code_read_prologue(const struct arch *arch, struct span code, uint64_t offset,
                        struct prologue *out);
/* The same, for a function that starts `entry` bytes into the code and may jump out of itself. */
bool code_read_prologue_from(const struct arch *arch, struct span code, uint64_t entry,
                             uint64_t offset, struct prologue *out);
/* False if no path leads from the start of the code to `offset`. */
bool code_may_reach(const struct arch *arch, struct span code, uint64_t offset);
/* Whether a function's frame is seen to have no fixed size, as with alloca. */
bool code_varies_frame(const struct arch *arch, struct span code);
/* One instruction of a function. */
struct instruction {
    uint64_t address, end;
    uint64_t target; /* of a direct call or jump, else 0 */
    bool is_call;
    bool starts_block; /* it follows a branch, or is the target of one */
    bool may_go_on;    /* to the instruction behind it */
    bool may_leave;    /* a return, a trap, an indirect jump, or a jump out of the code */
};
typedef ARRAY(struct instruction) instruction_array;

/* Lists a function's instructions. False if one cannot be decoded. */
bool code_list_instructions(const struct arch *arch, struct span code, uint64_t address,
                            instruction_array *out);
/* Adds the targets of the code's direct jumps. False if it can also jump elsewhere. */
bool code_list_jumps(const struct arch *arch, struct span code, uint64_t address, u64_array *out);
