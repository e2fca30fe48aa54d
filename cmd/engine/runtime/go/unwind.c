/* From a Go frame to its caller, also where the runtime has changed stacks.
 *
 * Go's functions save no registers, so a caller knows only its sp and pc. The switches are those of
 * runtime/asm_*.s, and the plain step is that of runtime/traceback.go. */
#include "cmd/engine/runtime/go/go.h"

struct go_walk {
    struct program *program;
    struct process *process;
    const struct go_abi *abi;
    const struct stack *inner;
    const struct frame_state *from;
    const struct go_code *code;
    uint64_t sp;
    struct step *out;
};

static void set_caller(const struct go_walk *walk, uint64_t sp, uint64_t pc)
{
    const struct arch *arch = walk->process->arch;
    struct frame_state *caller = &walk->out->caller;
    /* The value of the g register stays, as a hint for go_find_thread. */
    *caller = (struct frame_state){walk->from->registers, .found_by = FOUND_BY_CFI};
    caller->registers.known = caller->registers.inherited = caller->registers.assumed = 0;
    register_set(&caller->registers, arch->sp, sp);
    register_set(&caller->registers, arch->pc, pc);
}

static void restore(const struct go_walk *walk, uint8_t regno, uint64_t address)
{
    uint64_t value;
    if (process_read_word(walk->process, address, &value))
        register_set(&walk->out->caller.registers, regno, value);
}

static enum stack_end return_through(const struct go_walk *walk, uint64_t slot, uint64_t cfa)
{
    uint64_t pc;
    walk->out->cfa = cfa;
    walk->out->unreadable_address = slot;
    if (!process_read_word(walk->process, slot, &pc))
        return STACK_END_UNREADABLE;
    set_caller(walk, cfa, pc);
    return STACK_GOES_ON;
}

/* The plain step, for a frame that lies at `sp`. */
static enum stack_end leave_frame(const struct go_walk *walk, uint64_t sp)
{
    const struct arch *arch = walk->process->arch;
    const uint64_t top = sp + walk->code->frame_size;
    walk->out->switches_stack = sp != walk->sp;
    if (calls_push_return_address(arch))
        return return_through(walk, top, top + arch->word_size);
    if (walk->code->frame_size)
        return return_through(walk, sp, top);
    if (!register_is_known(&walk->from->registers, (uint8_t)arch->link_register))
        return STACK_END_NO_INFORMATION;
    set_caller(walk, sp, walk->from->registers.value[arch->link_register]);
    walk->out->cfa = sp;
    walk->out->switches_stack = true; /* sp does not rise */
    return STACK_GOES_ON;
}

static const struct plan *caller_plan(const struct go_walk *walk)
{
    return plan_at(&walk->program->unwinder, &walk->out->caller);
}

/* The same where `sp` is in doubt: the caller must have called this very function. */
static bool try_frame_at(const struct go_walk *walk, uint64_t sp)
{
    return leave_frame(walk, sp) == STACK_GOES_ON &&
           caller_plan(walk)->call_target == walk->code->entry;
}

static bool find_thread(const struct go_walk *walk, struct go_thread *out)
{
    const struct registers *registers = &walk->from->registers;
    return go_find_thread(walk->process, registers->value[walk->abi->g], registers->thread_pointer,
                          walk->sp, out);
}

static bool has_inner_frame(const struct go_walk *walk, const char *name)
{
    array_each (frame, &walk->inner->frames)
        if (go_code_is(go_code_at(walk->program, frame_lookup_address(frame)), name))
            return true;
    return false;
}

/* A signal handler has made it look as if the interrupted instruction were a call. */
static enum stack_end leave_injected_call(const struct go_walk *walk)
{
    const struct arch *arch = walk->process->arch;
    const enum stack_end end = leave_frame(walk, walk->sp);
    if (end != STACK_GOES_ON)
        return end;
    const uint64_t cfa = walk->out->cfa, word = arch->word_size;
    walk->out->caller.was_running = true;
    if (!calls_push_return_address(arch)) {
        restore(walk, (uint8_t)arch->link_register, cfa);
        restore(walk, arch->frame_pointer, cfa - word);
        register_set(&walk->out->caller.registers, arch->sp, cfa + 2 * word);
    } else if (walk->abi->saves_frame_pointer && !walk->from->was_running) {
        restore(walk, arch->frame_pointer, cfa - 2 * word);
    }
    return end;
}

static enum stack_end end_stack(const struct go_walk *walk)
{
    walk->out->cfa = 0;
    walk->out->switches_stack = false;
    return STACK_END_OUTERMOST;
}

static enum stack_end leave_system_stack(const struct go_walk *walk)
{
    struct go_thread thread;
    if (!find_thread(walk, &thread) || !thread.current)
        return STACK_END_NO_INFORMATION;
    const uint64_t pc = process_word_at(walk->process, thread.current, G_SAVED_PC);
    return go_code_is(go_code_at(walk->program, pc), "runtime.systemstack_switch")
               ? leave_frame(walk, process_word_at(walk->process, thread.current, G_SAVED_SP))
               : STACK_END_NO_INFORMATION;
}

/* gobuf.lr follows `ctxt`, and until Go 1.25 `ret`, which is zero here. */
uint64_t go_saved_link_register(struct process *process, uint64_t g)
{
    return process_word_at(process, g, G_SAVED_G + 2) ?: process_word_at(process, g, G_SAVED_G + 3);
}

/* Once the scheduler runs, the thread has given up the goroutine that needed more stack. */
static enum stack_end leave_morestack(const struct go_walk *walk)
{
    const struct arch *arch = walk->process->arch;
    struct go_thread thread;
    if (!find_thread(walk, &thread) || !go_stack_holds(walk->process, thread.g0, walk->sp))
        return STACK_END_NO_INFORMATION;
    if (has_inner_frame(walk, "runtime.schedule"))
        return end_stack(walk);
    walk->out->switches_stack = true;
    if (!thread.current)
        return has_inner_frame(walk, "runtime.goschedImpl") ||
                       has_inner_frame(walk, "runtime.preemptPark")
                   ? STACK_END_OUTERMOST
                   : STACK_END_NO_INFORMATION;
    const uint64_t sp = process_word_at(walk->process, thread.current, G_SAVED_SP);
    if (!go_stack_holds(walk->process, thread.current, sp))
        return STACK_END_NO_INFORMATION;
    set_caller(walk, sp, process_word_at(walk->process, thread.current, G_SAVED_PC));
    if (!calls_push_return_address(arch))
        register_set(&walk->out->caller.registers, (uint8_t)arch->link_register,
                     go_saved_link_register(walk->process, thread.current));
    return STACK_GOES_ON;
}

/* It saves a depth in the goroutine's stack, which a callback may move; or sp, without a switch. */
static bool try_saved_depth(const struct go_walk *walk, int64_t shift)
{
    const uint64_t g = process_word_at(walk->process, walk->sp, shift + walk->abi->cgo_g_word);
    const uint64_t depth =
        process_word_at(walk->process, walk->sp, shift + walk->abi->cgo_depth_word);
    if (!go_is_goroutine(walk->process, g) ||
        !try_frame_at(walk, process_word_at(walk->process, g, G_STACK_HIGH) - depth))
        return try_frame_at(walk, depth);
    walk->out->caller.registers.value[walk->abi->g] = g;
    return true;
}

static enum stack_end leave_call_to_c(const struct go_walk *walk)
{
    enum { WINDOWS_WORDS = 5 }; /* older versions leave room for that ABI's arguments first */
    return try_saved_depth(walk, 0) || try_saved_depth(walk, WINDOWS_WORDS)
               ? STACK_GOES_ON
               : STACK_END_NO_INFORMATION;
}

/* Whether cgocallback's frame at `sp` was given the arguments that this one has passed on. */
static bool try_callback_at(const struct go_walk *walk, uint64_t sp)
{
    const int64_t second = calls_push_return_address(walk->process->arch) ? 1 : 2;
    return try_frame_at(walk, sp) && process_word_at(walk->process, walk->out->cfa, second) ==
                                         process_word_at(walk->process, walk->sp, second);
}

/* It has a frame on each stack. g0 notes the innermost on the system stack, and each of those the
 * one before. A panic gives them up, and then only the goroutine's frames are left. */
static enum stack_end leave_callback(const struct go_walk *walk)
{
    struct go_thread thread;
    if (try_frame_at(walk, walk->sp))
        return STACK_GOES_ON;
    if (!find_thread(walk, &thread) || !go_stack_holds(walk->process, thread.current, walk->sp))
        return STACK_END_NO_INFORMATION;
    for (uint64_t sp = process_word_at(walk->process, thread.g0, G_SAVED_SP), last = 0; sp > last;
         last = sp, sp = process_word_at(walk->process, sp, walk->abi->callback_link_word))
        if (try_callback_at(walk, sp))
            return STACK_GOES_ON;
    const enum stack_end end = leave_frame(walk, walk->sp);
    /* The saved pc is no return address. */
    walk->out->caller.was_running = true;
    return end;
}

/* C calls Go through this function, which saves C's registers. */
static enum stack_end leave_call_from_c(const struct go_walk *walk)
{
    const struct arch *arch = walk->process->arch;
    const struct go_abi *abi = walk->abi;
    struct registers *caller = &walk->out->caller.registers;
    if (walk->from->was_running && !calls_push_return_address(arch))
        return STACK_END_NO_INFORMATION;
    const enum stack_end end = leave_frame(walk, walk->sp);
    if (end != STACK_GOES_ON || walk->from->was_running)
        return end;
    for (size_t i = 0; i < COUNT_OF(abi->crosscall_saved) && abi->crosscall_saved[i].word; i++)
        restore(walk, abi->crosscall_saved[i].regno,
                walk->sp + (uint64_t)abi->crosscall_saved[i].word * arch->word_size);
    if (abi->saves_frame_pointer)
        restore(walk, arch->frame_pointer, walk->out->cfa - 2 * (uint64_t)arch->word_size);
    if (!calls_push_return_address(arch))
        register_set(caller, arch->pc,
                     caller->value[arch->link_register] & walk->process->target->code_address_mask);
    return end;
}

/* The functions that call the vdso or the C library keep their sp in a register that C saves. */
static enum stack_end leave_by_saved_sp(const struct go_walk *walk)
{
    const struct registers *registers = &walk->from->registers;
    const uint64_t candidates = registers->known & walk->process->arch->callee_saved;
    for (uint8_t regno = 0; regno < walk->process->arch->register_count; regno++)
        if ((candidates & register_bit(regno)) && try_frame_at(walk, registers->value[regno]))
            return STACK_GOES_ON;
    return try_frame_at(walk, walk->sp) ? STACK_GOES_ON : STACK_END_NO_INFORMATION;
}

static enum stack_end leave_switch(const struct go_walk *walk)
{
    static const struct {
        const char *name;
        enum stack_end (*leave)(const struct go_walk *walk);
    } switches[] = {
        {"runtime.systemstack", leave_system_stack},
        {"runtime.morestack", leave_morestack},
        {"runtime.asmcgocall", leave_call_to_c},
        {"runtime.cgocallback", leave_callback},
        {"runtime.mcall", end_stack}, /* it never returns, and the goroutine may run elsewhere */
        {"runtime.clone", end_stack},
    };
    if (walk->from->was_running && try_frame_at(walk, walk->sp))
        return STACK_GOES_ON;
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        if (go_code_is(walk->code, switches[i].name))
            return switches[i].leave(walk);
    return leave_by_saved_sp(walk);
}

static enum stack_end leave(const struct go_walk *walk)
{
    const struct go_code *code = walk->code;
    if (go_code_is_injected(code))
        return leave_injected_call(walk);
    if (go_code_is(code, "crosscall2"))
        return leave_call_from_c(walk);
    /* Go's own tracebacks also end at a signal handler. */
    if ((code->function.flags & GO_IS_TOP_FRAME) && !go_code_is(code, "runtime.sigtramp"))
        return end_stack(walk);
    return code->function.flags & GO_WRITES_SP ? leave_switch(walk) : leave_frame(walk, walk->sp);
}

bool go_step(struct program *program, const struct walk *at, struct step *out, enum stack_end *end)
{
    struct process *process = &program->process;
    const struct go_code *code =
        go_module_of(program, at->plan->module) ? go_code_at(program, at->plan->lookup) : NULL;
    if (!code || !register_is_known(&at->from->registers, process->arch->sp))
        return false;
    const struct go_walk walk = {program,
                                 process,
                                 &process->arch->go,
                                 at->inner,
                                 at->from,
                                 code,
                                 at->from->registers.value[process->arch->sp],
                                 out};
    out->cfa = 0;
    out->switches_stack = false;
    *end = leave(&walk);
    if (*end == STACK_GOES_ON && !out->caller.was_running && !caller_plan(&walk)->is_code)
        *end = STACK_END_CORRUPT;
    if (*end == STACK_END_NO_INFORMATION) {
        out->cfa = 0;
        out->switches_stack = true;
    }
    return true;
}
