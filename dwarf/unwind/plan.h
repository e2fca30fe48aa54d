/* A plan is what is known about one pc: above all, how to get from its frame to the caller's.
 * Every way but the scan comes down to rules in the shape of a CFI row. */
#pragma once

#include "core/arch/code.h"
#include "dwarf/unwind/signal.h"
#include "dwarf/unwind/unwind.h"

struct register_rule {
    uint8_t number;
    struct rule rule;
};

struct recipe {
    enum found_by method; /* FOUND_BY_REGISTERS if there is no recipe */
    struct rule cfa;
    uint8_t return_column, rule_count;
    bool return_is_signed;
    bool keeps_callee_saved; /* those without a rule are known to be untouched */
    bool is_deduced;         /* from instructions, rather than given by CFI */
    const struct register_rule *rules;
};

struct plan {
    uint64_t pc, lookup;
    struct module *module;
    struct range function; /* empty if unknown */
    struct recipe recipe;
    const struct signal_frame *signal_frame;
    bool is_code, is_trampoline, is_main, is_outermost;
    bool starts_stack; /* the first return address of a thread or a coroutine */
    bool was_unloaded; /* not code now, but where a library is likely to have been */
    bool code_is_readable, follows_call;
    uint64_t call_target; /* of that call, if it is direct */
};

/* A frame being unwound. */
struct position {
    struct registers registers;
    bool was_running;
    bool pc_was_signed;
    enum found_by found_by;
};

struct step {
    struct position caller;
    uint64_t cfa;
    uint64_t unreadable_address;
};

const struct plan *plan_for(struct unwinder *unwinder, uint64_t pc, bool was_running);
const struct plan *plan_at(struct unwinder *unwinder, const struct position *position);
struct recipe recipe_of_row(struct unwinder *unwinder, const struct cfi_row *row,
                            enum found_by method);
enum stack_end recipe_apply(const struct unwinder *unwinder, const struct recipe *recipe,
                            const struct position *from, struct step *out);

/* The ways to a recipe besides CFI. */
struct recipe frame_pointer_recipe(struct unwinder *unwinder);
/* For a function that has not yet changed the stack. */
struct recipe entry_recipe(struct unwinder *unwinder, enum found_by method);
struct recipe prologue_recipe(struct unwinder *unwinder, const struct plan *plan);
/* The same, for code whose start no symbol gives. */
struct recipe prologue_recipe_from(struct unwinder *unwinder, const struct plan *plan,
                                   uint64_t start);
struct recipe signal_recipe(struct unwinder *unwinder, const struct signal_frame *shape);

/* Whether a plan's pc is one that a function can have been told to return to. */
static inline bool plan_is_return_address(const struct plan *plan)
{
    return plan->follows_call || plan->is_trampoline || plan->starts_stack;
}

/* Whether the call before `caller`'s pc can have led to `callee`'s, perhaps through jumps. */
bool call_may_lead_to(struct unwinder *unwinder, const struct plan *caller,
                      const struct plan *callee);
bool step_by_link_register(struct unwinder *unwinder, const struct plan *plan,
                           const struct position *from, struct step *out);
/* The same rules, with the CFA found from the frame record. For when sp was lost. */
struct recipe recipe_without_sp(const struct unwinder *unwinder, const struct recipe *recipe);
/* Looks for the caller among the stack's words below `limit`. */
bool scan_for_caller(struct unwinder *unwinder, const struct position *from, uint64_t limit,
                     struct step *out);
/* The bytes of a module's file from an address on. */
struct span code_at(struct process *process, uint64_t address);
