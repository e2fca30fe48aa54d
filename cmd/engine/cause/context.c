/* What the process was in the middle of: starting or ending. Much fails only then, because static
 * objects are not made yet, or are gone already. */
#include "cmd/engine/cause/failed_thread.h"
#include "cmd/engine/cause/recognisers.h"

/* Whether the C library has called a destructor, or the stub that gcc or clang makes for one. */
static bool runs_destructor(const struct crash_facts *facts, const struct frame *exit)
{
    const struct frame *first = &facts->crashed.frames.items[facts->crashed.first];
    for (const struct frame *called = exit; called > first;) {
        called--;
        const char *name = called->location->function ?: "";
        if (strstr(name, "::~") || strstr(name, "__tcf_") ||
            strstr(name, "__cxx_global_array_dtor"))
            return true;
        if (called->info->module != exit->info->module || frame_is_own(facts, called))
            break;
    }
    return false;
}

/* NULL for a thread in its ordinary course. */
static const char *phase_of(const struct crash_facts *facts)
{
    const struct thread_frames *stack = &facts->crashed;
    if (FRAME_NAMED(stack, "__call_tls_dtors"))
        return "in the destructor of a thread_local variable";
    const struct frame *exit = FRAME_NAMED(stack, "exit");
    if (exit)
        return runs_destructor(facts, exit) ? "in a static destructor, during exit" : "during exit";
    if (FRAME_NAMED(stack, "dlclose", "__dlclose"))
        return "during dlclose";
    if (FRAME_NAMED(stack, "_GLOBAL__sub_I_", "__cxx_global_var_init",
                    "__static_initialization_and_destruction_"))
        return "while static variables were being initialised";
    return NULL;
}

/* By the symbol alone, so that no debug information is read for another thread. */
static struct range code_of_exit(struct process *process, struct module *module)
{
    struct symbol symbol;
    if (!module || !module->binary)
        return (struct range){0};
    const bool is_static =
        module == process->executable && !target_auxiliary(process->target, AT_BASE);
    if (!(is_static ? symbols_named(binary_symbols(module->binary), "exit", &symbol)
                    : symbol_find_exported(&module->binary->exported, "exit", &symbol)))
        return (struct range){0};
    return (struct range){symbol.address + module->bias,
                          symbol.address + module->bias + symbol.size};
}

static unsigned weigh_exit(const struct crash_facts *facts, const struct thread *thread,
                           const struct stack *stack)
{
    (void)thread;
    struct module *module = NULL;
    struct range exit = {0};
    for (size_t i = 0; i < MIN(stack->frames.count, SUMMARY_DEPTH); i++) {
        const struct machine_frame *frame = &stack->frames.items[i];
        const uint64_t address = frame_lookup_address(frame);
        if (process_module_at(facts->process, address) != module) {
            module = process_module_at(facts->process, address);
            exit = code_of_exit(facts->process, module);
        }
        if (frame->found_by != FOUND_BY_SCAN && range_holds(exit, address))
            return 1;
    }
    return 0;
}

/* Its number, or 0. Of many threads, only the main one is worth the time of unwinding. */
static size_t find_exiting_thread(const struct crash_facts *facts)
{
    enum { FEW_THREADS = 64 };
    const struct target *target = facts->process->target;
    for (size_t i = 0; facts->has_memory && i < target->threads.count; i++) {
        const bool is_main = target->threads.items[i].lwp == target->pid;
        if (i + 1 != crashed_thread_number(facts) &&
            (is_main || target->threads.count <= FEW_THREADS) &&
            weigh_physical_frames(facts, i, weigh_exit))
            return i + 1;
    }
    return 0;
}

void add_context(const struct crash_facts *facts, struct finding *out)
{
    if (!facts->signal.number || signal_is_from_outside(facts) ||
        facts->failed_thread + 1 != crashed_thread_number(facts))
        return;
    const char *phase = phase_of(facts);
    if (phase)
        add_constant(out, "; %s", phase);
    const size_t exiting = find_exiting_thread(facts);
    if (exiting)
        add_constant(out, "; while thread %zu was in exit", exiting);
}
