/* An unwind plan is what is known about one pc, chiefly how to get from its frame to the caller's.
 * Every method except the stack scan is expressed as the rules of a CFI row. */
#pragma once

#include "core/arch/code.h"
#include "dwarf/unwind/signal.h"
#include "dwarf/unwind/unwind.h"

struct register_rule {
    uint8_t regno;
    struct rule rule;
};

/* A CFI row in compact form: only the registers that have a rule. */
struct unwind_rules {
    enum found_by method; /* FOUND_BY_REGISTERS if there are no rules */
    struct rule cfa;
    uint8_t return_column, register_count;
    bool return_is_signed;
    bool keeps_callee_saved; /* callee-saved registers without a rule are unchanged */
    bool is_deduced;         /* from instructions, rather than given by CFI */
    const struct register_rule *registers;
};

struct plan {
    uint64_t pc;
    uint64_t lookup; /* pc, or pc - 1 for a return address, so that it lies inside the call */
    struct module *module;
    const struct arch *code; /* the instruction set */
    bool is_thumb;
    bool seeks_start;      /* the function's start may have to be found, to read its instructions */
    struct range function; /* empty if unknown */
    struct unwind_rules rules;
    const struct signal_frame *signal_frame;
    bool is_code, is_trampoline, is_main, is_outermost;
    bool is_entry; /* in the function at which the process began */
    bool needs_vector_length;
    bool starts_stack; /* the first return address of a thread or a coroutine */
    bool was_unloaded; /* not code now, but where a library is likely to have been */
    bool code_is_readable, follows_call;
    uint64_t call_target; /* of that call, if it is direct */
};

/* The result of unwinding one frame. */
struct step {
    struct frame_state caller;
    uint64_t cfa;
    uint64_t unreadable_address;
    bool switches_stack; /* the caller's sp need not be higher */
};

/* Where a walk has got to. */
struct walk {
    const struct stack *inner; /* the frames before this one, in this part of the stack */
    const struct frame_state *from;
    const struct plan *plan;
};

/* Here, in a call's target and in a frame_state, the address of Thumb code has its low bit set. */
const struct plan *plan_for(struct unwinder *unwinder, uint64_t pc, bool was_running);
const struct plan *plan_at(struct unwinder *unwinder, const struct frame_state *position);
struct unwind_rules unwind_rules_of_row(struct unwinder *unwinder, const struct cfi_row *row,
                                        enum found_by method);
enum stack_end unwind_rules_apply(const struct unwinder *unwinder, const struct unwind_rules *rules,
                                  const struct frame_state *from, struct step *out);

/* Rules from sources other than CFI. */
struct unwind_rules frame_pointer_rules(struct unwinder *unwinder);
/* For a function that has not yet changed the stack. */
struct unwind_rules function_entry_rules(struct unwinder *unwinder, enum found_by method);
struct unwind_rules prologue_rules(struct unwinder *unwinder, const struct plan *plan);
/* The same, for code whose start no symbol gives. */
struct unwind_rules prologue_rules_from(struct unwinder *unwinder, const struct plan *plan,
                                        uint64_t start);
struct unwind_rules signal_frame_rules(struct unwinder *unwinder, const struct signal_frame *shape);

/* Whether a plan's pc is a plausible return address. */
static inline bool plan_is_return_address(const struct plan *plan)
{
    return plan->follows_call || plan->is_trampoline || plan->starts_stack;
}

/* Whether the call before `caller`'s pc can have led to `callee`'s, perhaps through jumps. */
bool call_may_lead_to(struct unwinder *unwinder, const struct plan *caller,
                      const struct plan *callee);
bool step_by_link_register(struct unwinder *unwinder, const struct plan *plan,
                           const struct frame_state *from, struct step *out);
/* For 32-bit ARM. The first follows plan_by_symbol, and improves on its rules. */
void plan_by_exception_index(struct unwinder *unwinder, struct plan *plan);
bool step_by_finding_start(struct unwinder *unwinder, const struct plan *plan,
                           const struct frame_state *from, struct step *out);
bool step_by_arm_record(struct unwinder *unwinder, const struct plan *plan,
                        const struct frame_state *from, struct step *out);
/* Adds the row to those that a slim core will hold. */
void keep_row(struct unwinder *unwinder, const struct plan *plan, const struct cfi_row *row);
/* The same rules, with the CFA found from the frame record. Used when sp is unknown. */
struct unwind_rules unwind_rules_without_sp(const struct unwinder *unwinder,
                                            const struct unwind_rules *rules);
/* Whether the next frames from here on each return to a call that can have made them. */
bool unwinds_soundly(struct unwinder *unwinder, struct frame_state position);
bool rules_need_vector_length(const struct arch *arch, const struct unwind_rules *rules);
/* Sets the shortest vector length with which the stack unwinds soundly. False if there is none,
 * or another fits as well. */
bool deduce_vector_length(struct unwinder *unwinder, struct frame_state *position);
/* Whether the plan's pc is in the code at which the process, or its dynamic linker, began. */
bool is_in_entry_code(struct process *process, const struct plan *plan);
/* Whether the address is that of argc, where sp was when the process began. */
bool is_initial_stack_pointer(struct process *process, uint64_t address);
/* A thread that was not stopped has no known frame pointer. Sets it, if the frame needs one and its
 * function's code proves it from sp. */
void recover_frame_pointer(struct unwinder *unwinder, const struct plan *plan,
                           struct frame_state *position);
/* Looks for the caller among the stack's words below `limit`. */
bool scan_for_caller(struct unwinder *unwinder, const struct frame_state *from, uint64_t limit,
                     struct step *out);
/* The bytes of a module's file from an address on. */
struct span code_at(struct process *process, uint64_t address);
