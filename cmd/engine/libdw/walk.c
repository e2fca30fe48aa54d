#include "cmd/engine/libdw/walk.h"

#include "core/arch/foreign.h"

enum {
    ONLY_THREAD = 1
}; /* libdwfl is shown one at a time, since a damaged core's ids may repeat */
enum cfi_verdict { NO_CFI, CFI_HAS_CALLER, CFI_SAYS_OUTERMOST };

struct walked_frame innermost_frame(const struct target *target, const struct thread *thread)
{
    const struct registers registers = thread_registers(thread, target->arch);
    return (struct walked_frame){
        {registers.value[target->arch->pc] & target->code_address_mask, .was_running = true},
        registers.value[target->arch->sp]};
}

static pid_t next_thread(Dwfl *dwfl, void *walker, void **thread)
{
    (void)dwfl;
    const bool is_first = !*thread;
    *thread = walker;
    return is_first ? ONLY_THREAD : 0;
}

static bool read_word(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *out, void *context)
{
    (void)dwfl;
    struct walker *walker = context;
    if (process_read_word(walker->process, address, out)) {
        walker->has_read_zero |= !*out;
        return true;
    }
    if (!walker->has_failed_read)
        walker->unreadable_address = address;
    walker->has_failed_read = true;
    return false;
}

static void set_register(Dwfl_Thread *thread, unsigned regno, Dwarf_Word value)
{
    libdw()->dwfl_thread_state_registers(thread, (int)regno, 1, &value);
}

static void set_thread_registers(const struct walker *walker, Dwfl_Thread *out)
{
    const struct arch *arch = walker->process->arch;
    if (arch->foreign) {
        for (const struct register_run *run = arch->foreign->runs; run->count; run++)
            for (unsigned i = 0; i < run->count; i++)
                set_register(out, run->regno + i,
                             foreign_slot(arch, walker->thread->registers, run->slot + i));
        return;
    }
    const struct registers registers = thread_registers(walker->thread, arch);
    for (unsigned regno = 0; regno < arch->register_count; regno++)
        if (register_is_known(&registers, regno))
            set_register(out, regno, registers.value[regno]);
}

static unsigned sp_regno(const struct arch *arch)
{
    return arch->foreign ? arch->foreign->sp_regno : arch->sp;
}

/* libdwfl takes its first pc to be exact, so a caller's is moved into the call. */
static bool set_initial_registers(Dwfl_Thread *thread, void *context)
{
    const struct walker *walker = context;
    if (walker->count <= 1)
        set_thread_registers(walker, thread);
    set_register(thread, sp_regno(walker->process->arch), walker->restart.sp);
    libdw()->dwfl_thread_state_register_pc(thread, frame_lookup_address(&walker->restart.machine));
    return true;
}

void walker_attach(struct walker *walker)
{
    static const Dwfl_Thread_Callbacks callbacks = {.next_thread = next_thread,
                                                    .memory_read = read_word,
                                                    .set_initial_registers = set_initial_registers};
    libdw()->dwfl_attach_state(walker->dwfl, elf_of_arch(walker->process->arch), ONLY_THREAD,
                               &callbacks, walker);
}

static enum cfi_verdict verdict_of(Dwarf_CFI *cfi, uint64_t address)
{
    Dwarf_Frame *row;
    if (!cfi || libdw()->dwarf_cfi_addrframe(cfi, address, &row) != 0)
        return NO_CFI;
    Dwarf_Op room[3], *operations;
    size_t count;
    const int column = libdw()->dwarf_frame_info(row, NULL, NULL, NULL);
    const bool is_undefined =
        libdw()->dwarf_frame_register(row, column, room, &operations, &count) == 0 && !count &&
        operations;
    free(row);
    return is_undefined ? CFI_SAYS_OUTERMOST : CFI_HAS_CALLER;
}

/* For the last frame, by the address that libdwfl uses. */
static enum cfi_verdict last_verdict(const struct walker *walker)
{
    const uint64_t address = walker->last.machine.pc - !walker->last.machine.was_running;
    Dwfl_Module *module = dwfl_module_at(walker->dwfl, walker->process, address);
    if (!module)
        return NO_CFI;
    Dwarf_Addr bias = 0;
    Dwarf_CFI *cfi = libdw()->dwfl_module_eh_cfi(module, &bias);
    const enum cfi_verdict verdict = verdict_of(cfi, address - bias);
    if (verdict != NO_CFI)
        return verdict;
    cfi = libdw()->dwfl_module_dwarf_cfi(module, &bias);
    return verdict_of(cfi, address - bias);
}

static bool is_code(const struct walker *walker, const struct walked_frame *frame)
{
    return process_is_code(walker->process, frame_lookup_address(&frame->machine));
}

/* Stacks grow down, but a signal's handler may have one of its own. */
static bool makes_progress(struct walker *walker, const struct walked_frame *frame)
{
    const uint64_t key = hash_mix(hash_mix(0, frame->machine.pc), frame->sp);
    if (map_get(&walker->seen, key).number)
        return false;
    map_put_number(&walker->seen, key, 1);
    return frame->machine.was_running || !frame->sp || frame->sp >= walker->last.sp;
}

static void add_frame(struct walker *walker, struct walked_frame frame)
{
    const bool is_believable =
        frame.machine.was_running || frame.machine.is_trampoline || is_code(walker, &frame);
    if (!is_believable && walker->is_guessing) {
        walker->end = STACK_END_NO_INFORMATION;
    } else if (!makes_progress(walker, &frame)) {
        walker->end = STACK_END_CORRUPT;
    } else {
        if (walker->is_guessing)
            frame.machine.found_by = FOUND_BY_SCAN;
        walker->last = frame;
        walker->count++;
        walker->end = walker->take(walker->context, &frame);
        if (!is_believable)
            walker->end = STACK_END_CORRUPT;
    }
}

static void restart_at(struct walker *walker, uint64_t pc, uint64_t sp, enum found_by found_by)
{
    const struct walked_frame frame = {{pc, .found_by = found_by}, sp};
    if (is_code(walker, &frame))
        walker->restart = frame;
    else
        walker->end = STACK_END_NO_INFORMATION;
}

/* PowerPC's ABI has every frame start with the address of its caller's. libdwfl's own use of that
 * repeats one frame and skips another when it follows a step by CFI. */
static void step_by_back_chain(struct walker *walker)
{
    const struct arch *arch = walker->process->arch;
    const uint64_t link_offset = (uint64_t)arch->foreign->back_chain_link_word * arch->word_size;
    Dwarf_Word sp, pc = 0;
    if (!read_word(NULL, walker->last.sp, &sp, walker) ||
        (sp && !read_word(NULL, sp + link_offset, &pc, walker)))
        walker->end = STACK_END_UNREADABLE;
    else if (!sp && !walker->is_guessing)
        walker->end = STACK_END_OUTERMOST;
    else
        restart_at(walker, pc, sp, FOUND_BY_FRAME_POINTER);
}

/* True if the step out of the last frame, which has no CFI, is not left to libdwfl. */
static bool step_without_cfi(struct walker *walker, Dwfl_Frame *state)
{
    const struct arch *arch = walker->process->arch;
    const struct walked_frame *last = &walker->last;
    const int link = arch->foreign ? arch->foreign->link_regno : arch->link_register;
    const struct module *module = process_module_at(walker->process, last->machine.pc);
    const bool has_back_chain = arch->foreign && arch->foreign->back_chain_link_word;
    Dwarf_Word pc;
    if (walker->count == 1 && link > 0 &&
        libdw()->dwfl_frame_reg(state, (unsigned)link, &pc) == 0 &&
        (has_back_chain || !is_code(walker, last))) {
        walker->is_guessing = is_code(walker, last);
        restart_at(walker, pc, last->sp, FOUND_BY_FAILED_CALL);
    } else if (!has_back_chain) {
        walker->is_guessing |= !last->machine.is_trampoline;
        return false;
    } else if (module && !module->is_vdso && !last->machine.was_running) {
        step_by_back_chain(walker);
    } else {
        walker->end = STACK_END_NO_INFORMATION; /* it may be a signal's trampoline */
    }
    return true;
}

static struct walked_frame frame_of(struct walker *walker, Dwfl_Frame *state)
{
    const bool was_interrupted = walker->last.machine.is_trampoline;
    struct walked_frame frame = {
        .machine = {.found_by = was_interrupted ? FOUND_BY_SIGNAL_CONTEXT : FOUND_BY_CFI,
                    .was_running = was_interrupted}};
    bool is_activation = false;
    libdw()->dwfl_frame_pc(state, &frame.machine.pc, &is_activation);
    libdw()->dwfl_frame_reg(state, sp_regno(walker->process->arch), &frame.sp);
    frame.machine.pc &= walker->process->target->code_address_mask;
    frame.machine.is_trampoline = is_activation && !was_interrupted;
    return frame;
}

static int on_frame(Dwfl_Frame *state, void *context)
{
    struct walker *walker = context;
    walker->has_failed_read = walker->has_read_zero = false;
    const bool is_first = walker->count == walker->count_at_start;
    const struct walked_frame frame = is_first ? walker->restart : frame_of(walker, state);
    walker->restart = (struct walked_frame){0};
    /* libdwfl knows only the older of s390's signal frames, and reads any as if it were that. */
    if (frame.machine.was_running && !is_first && !is_code(walker, &frame) &&
        last_verdict(walker) == NO_CFI)
        walker->end = STACK_END_NO_INFORMATION;
    else
        add_frame(walker, frame);
    return walker->end != STACK_GOES_ON ||
                   (last_verdict(walker) == NO_CFI && step_without_cfi(walker, state))
               ? DWARF_CB_ABORT
               : DWARF_CB_OK;
}

/* PowerPC's first frame has a back chain of 0, and the one before it returns to 0. */
static bool ends_back_chain(struct walker *walker)
{
    const struct arch *arch = walker->process->arch;
    uint64_t caller, next;
    return arch->foreign && arch->foreign->back_chain_link_word && walker->has_read_zero &&
           process_read_word(walker->process, walker->last.sp, &caller) &&
           (!caller || (process_read_word(walker->process, caller, &next) && !next));
}

static enum stack_end why_libdwfl_stopped(struct walker *walker)
{
    const enum cfi_verdict verdict = last_verdict(walker);
    if (verdict == CFI_SAYS_OUTERMOST || (verdict == CFI_HAS_CALLER && ends_back_chain(walker)))
        return STACK_END_OUTERMOST;
    return verdict != NO_CFI && walker->has_failed_read ? STACK_END_UNREADABLE
                                                        : STACK_END_NO_INFORMATION;
}

bool walk_thread(struct walker *walker, const struct thread *thread)
{
    *walker = (struct walker){
        walker->process, walker->dwfl, walker->take,
        walker->context, thread,       .restart = innermost_frame(walker->process->target, thread)};
    do {
        walker->count_at_start = walker->count;
        libdw()->dwfl_getthread_frames(walker->dwfl, ONLY_THREAD, on_frame, walker);
    } while (walker->restart.machine.pc && walker->count > walker->count_at_start);
    const bool can_unwind = walker->count;
    if (!can_unwind)
        add_frame(walker, walker->restart);
    if (walker->end == STACK_GOES_ON)
        walker->end = can_unwind ? why_libdwfl_stopped(walker) : STACK_END_NO_INFORMATION;
    map_deinit(&walker->seen);
    return can_unwind;
}
