/* Go's runtime, as far as a program describes it without symbols or DWARF. */
#pragma once

#include "cmd/engine/cause/finding.h"
#include "cmd/engine/runtime/go/pclntab.h"
#include "cmd/engine/value/value.h"
#include "dwarf/unwind/plan.h"

extern const struct language go_runtime;

/* A module that has Go in it. The addresses are the process's. */
struct go_module {
    struct pclntab table;
    uint64_t text;
    uint64_t types; /* 0 if unknown */
};

/* An address in a Go function. */
struct go_code {
    const struct go_module *module;
    struct go_function function;
    uint64_t pc; /* as the table counts */
    uint64_t entry, frame_size;
};

struct go_state {
    struct map modules, code; /* module.c's, by module and by address */
    struct map bodies, slots; /* what slots.c has decoded, and values.c has judged */
    const struct goroutine_list *goroutines;
    uint64_t goroutines_snapshot;
    bool was_seen;
    bool has_unknown_layout; /* a module's table, or its function data, could not be read */
};

struct go_state *go_state_of(struct program *program);

/* module.c. Each is NULL where there is no Go. */
const struct go_module *go_module_of(struct program *program, struct module *module);
const struct go_code *go_code_at(struct program *program, uint64_t address);
/* Whether any module that was asked about has Go. */
bool go_was_seen(const struct program *program);
/* 19 for Go 1.19; 0 if it does not say. */
unsigned go_version_of(const struct module *module);
/* Whether it was built by a Go that is newer than any tested, or does not say by which. */
bool go_is_untested(const struct module *module);
/* The text that packages.h reads. */
struct span go_module_list(const struct module *module);
void go_forget(void *state);

static inline bool go_code_is(const struct go_code *code, const char *name)
{
    return code && strcmp(code->function.name, name) == 0;
}

/* Whether only a signal handler calls it, by changing the interrupted registers. */
static inline bool go_code_is_injected(const struct go_code *code)
{
    return go_code_is(code, "runtime.sigpanic") || go_code_is(code, "runtime.sigpanic0") ||
           go_code_is(code, "runtime.asyncPreempt");
}

/* names.c. NULL for a frame of another language. */
const struct go_code *go_code_of(const struct frame *frame);

/* goroutine.c. Words of runtime.g that have kept their places (runtime/runtime2.go). */
enum { G_STACK_LOW, G_STACK_HIGH, G_PANIC = 4, G_M = 6, G_SAVED_SP, G_SAVED_PC, G_SAVED_G };

/* The goroutines of one thread: that of its system stack, and the one that it runs, or 0. */
struct go_thread {
    uint64_t g0, current;
};

uint64_t go_saved_link_register(struct process *process, uint64_t g);
bool go_is_goroutine(struct process *process, uint64_t g);
bool go_stack_holds(struct process *process, uint64_t g, uint64_t address);
/* The thread that has `sp` on one of those two stacks. `g` is what its g register may hold. */
bool go_find_thread(struct process *process, uint64_t g, uint64_t thread_pointer, uint64_t sp,
                    struct go_thread *out);

/* pointers.c */
enum go_pointer go_pointer_at(struct program *program, const struct machine_frame *frame,
                              uint64_t address, bool is_pointer);
/* Whether a dead pointer is nil, points into a module, or is one that a caller has kept alive. */
bool go_pointer_is_safe(struct frame_context *context, uint64_t slot);

/* The functions of struct language: unwind.c, names.c, goroutines.c, panic.c and values.c. */
bool go_step(struct program *program, const struct walk *at, struct step *out, enum stack_end *end);
bool go_describe(struct program *program, struct pc_info *info,
                 const struct source_location *blank);
bool go_append_stable_name(const struct frame *frame, struct buffer *out);
bool go_is_runtime_frame(const struct frame *frame);
bool go_find_owner(const struct frame *frame, struct ownership *out);
const struct goroutine_list *go_goroutines(struct program *program, uint64_t most);
bool go_goroutine_state(struct program *program, uint64_t g, struct frame_state *out);
void go_find_failure(struct crash_facts *facts);
bool go_recognise(const struct crash_facts *facts, struct finding *out);
void go_check_location(struct frame_context *context, struct span location, const struct type *type,
                       piece_array *pieces);
bool go_value_on_entry(struct frame_context *context, struct span location, uint64_t size,
                       unsigned __int128 *out);

/* message.c */
struct go_string {
    uint64_t address, size;
};

struct go_panic {
    struct go_string text; /* if its value is a string, an error or a Stringer */
    uint64_t type, data;   /* the value, as an interface holds it */
    size_t count;          /* of the goroutine's panics, of which this is the first */
    uint64_t address;      /* of its record */
};

/* False unless every record in the chain has a sound type. */
bool go_first_panic(struct process *process, uint64_t g, struct go_panic *out);
/* False if it is not found. */
bool go_append_type_name(struct program *program, uint64_t type, struct buffer *out);
/* False unless it is a number or a boolean. */
bool go_append_scalar(struct process *process, const struct go_panic *panic, struct buffer *out);
/* The message of a frame of runtime.throw or runtime.fatal. Empty if it is not found. */
struct go_string go_thrown_text(struct program *program, const struct machine_frame *frame);
/* The fault that the handler noted in a goroutine, if it was at that pc. */
bool go_noted_fault(struct process *process, uint64_t g, uint64_t pc, struct signal_info *out);
