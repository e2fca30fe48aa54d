/* Just enough of x86 machine code to follow the stack pointer through a function. */
#pragma once

#include "core/arch/code.h"

enum { X86_REGISTERS = 16 };
enum { X86_FXSAVE_XMM_OFFSET = 160 }; /* xmm_space of struct user_fpregs_struct, in sys/user.h */

enum x86_effect {
    X86_OTHER,
    X86_PUSH,       /* of `reg`, or of something else if that is -1 */
    X86_POP,        /* likewise */
    X86_GROW_STACK, /* by `amount`, which is negative to shrink it */
    X86_SET_FRAME,  /* mov %sp,%bp */
    X86_LEAVE,
    X86_LOSE_STACK, /* sp gets a value that we cannot follow */
    X86_CALL,
    X86_BRANCH, /* may go `amount` bytes past its end */
    X86_JUMP,   /* always does */
    X86_JUMP_INDIRECT,
    X86_STOP, /* returns or traps */
};

struct x86_instruction {
    uint8_t length;
    enum x86_effect effect;
    int8_t reg; /* in the processor's numbering */
    int64_t amount;
};

bool x86_decode(struct span code, uint8_t word_size, struct x86_instruction *out);

/* `values` are the general registers, in the processor's numbering. */
struct suspect x86_read_suspect(struct span code, uint8_t word_size, uint64_t address,
                                const uint64_t values[X86_REGISTERS]);

bool x86_ends_in_call(struct span code, uint64_t end_address, uint64_t *target);
/* `regnos` maps the processor's register numbers to DWARF's. */
struct flow x86_run_instruction(struct span code, uint8_t word_size, const uint8_t *regnos,
                                struct prologue *state);
struct stack_access x86_read_access(struct span code, uint8_t word_size);
uint64_t x86_loaded_address(struct span code, uint64_t last, uint64_t address);
uint64_t x86_plt_slot(struct span stub, uint64_t address, uint8_t word_size, uint64_t got);
uint64_t x86_plt_stack_size(struct span plt, uint64_t offset, uint8_t word_size);
uint64_t x86_64_run_getter(struct span code, uint64_t address, uint64_t object,
                           const struct getter_host *host);

extern const char *const x86_flag_names[32];
struct trap x86_decode_trap(uint64_t address, uint64_t number, uint64_t error, uint64_t flags);

/* What the tables of i386 and x86-64 share. */
#define X86_PROCESSOR                                                                              \
    .link_register = -1, .tls = {.dtv_word = 1, .musl_dtv_word = 1, .points_at_itself = true},     \
    .flag_names = x86_flag_names, .has_bounds_in_siginfo = true,                                   \
    .vector_offset = X86_FXSAVE_XMM_OFFSET, .vector_name = "xmm",                                  \
    .extended_state_note = NT_X86_XSTATE, .ends_in_call = x86_ends_in_call,                        \
    .loaded_address = x86_loaded_address, .decode_trap = x86_decode_trap, .plt_entry_size = 16,    \
    .short_plt_entry_size = 8, .plt_slot = x86_plt_slot, .plt_stack_size = x86_plt_stack_size
