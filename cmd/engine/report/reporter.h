/* What the parts of report_build share while they work.
 *
 * A site is everything that follows from a pc alone, and is worked out once. An activation is one
 * call in progress: a physical frame, or one that a tail call has replaced. */
#pragma once

#include "cmd/engine/report/report.h"
#include "dwarf/expr/evaluate.h"

/* One of the frames that a site makes: its function, or one inlined there. */
struct level {
    struct spot spot;
    const struct scope *scopes; /* the function's own, then its blocks from the outside in */
    size_t scope_count;
};

struct site {
    struct module *module;
    uint64_t address; /* in the module's file; inside the call, for a return address */
    uint64_t entry;   /* of its function, in the process; 0 if unknown */
    bool has_record, has_call, is_main;
    struct record record;
    struct call_site call; /* that returns here */
    size_t level_count;
    struct level *levels; /* innermost first */
};

struct activation {
    const struct site *site;
    uint64_t pc;
    const struct machine_frame *machine; /* for a tail call, the frame that is returned to */
    bool is_tail_call;
};

/* A frame as it is shown, with what it was made from. */
struct shown_frame {
    const struct spot *spot;
    const struct site *site;
    const struct machine_frame *machine;
};
typedef ARRAY(struct shown_frame) shown_frame_array;

struct reporter {
    struct crash *crash;
    struct process *process;
    const struct report_options *options;
    struct report *report;
    struct unwinder unwinder;
    enum record_detail detail;

    struct map sites, names, chains, self_calls, pointer_names, shown_names;
    struct arena arena;

    /* Of the thread in hand. */
    const struct thread *thread;
    ARRAY(struct activation) activations;
    struct map entry_values;
    int entry_depth;
};

/* The index of a module, or NULL if it has no usable file. */
struct index *reporter_index(struct reporter *reporter, struct module *module);
/* The record at an address of the process. */
bool reporter_record(struct reporter *reporter, uint64_t address, struct module **module,
                     struct record *out);
const struct site *site_at(struct reporter *reporter, uint64_t pc, bool is_return_address);
/* A folded site, as the function that `caller` says it called. */
const struct site *site_as_called(struct reporter *reporter, const struct site *site,
                                  const struct site *caller, bool is_return_address);
const struct spot *trampoline_spot(struct reporter *reporter, uint64_t pc);

/* Where a direct call goes; 0 if unknown. */
uint64_t site_call_target(struct reporter *reporter, const struct site *caller,
                          const struct site *callee);
/* The return addresses of the tail calls between two frames, innermost first, ending in 0. */
const uint64_t *tail_calls_between(struct reporter *reporter, const struct site *callee,
                                   const struct site *caller);
bool may_tail_call_itself(struct reporter *reporter, const struct site *site);

/* Appends " <symbol+offset>" if the address has one. */
void append_address_name(struct reporter *reporter, uint64_t address, struct buffer *out);

void add_frames(struct reporter *reporter, struct stack *stack, struct report_thread *out);
void list_shown_frames(struct reporter *reporter, const struct stack *stack,
                       shown_frame_array *out);
void add_variables(struct reporter *reporter, size_t activation, const struct level *level,
                   struct frame *out);
/* Unwinds those of the stacks that it needs and that are still empty. */
void add_summary(struct reporter *reporter, struct stack *stacks);
/* Adds the modules and the warnings, and says whether the answer is clean. */
void add_findings(struct reporter *reporter, const struct stack *stacks);
