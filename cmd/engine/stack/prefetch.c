#include "cmd/engine/stack/prefetch.h"

#include "core/base/parallel.h"
#include "core/locate/download.h"

struct unwinding {
    struct program *program;
    struct range threads;
    struct index_request wanted_next;
    _Atomic bool is_done;
};

static void unwind_or_inflate(void *context, size_t job)
{
    struct unwinding *work = context;
    if (job) {
        index_inflate_towards(work->wanted_next.index, work->wanted_next.address, &work->is_done);
        return;
    }
    for (uint64_t i = work->threads.start; i < work->threads.end; i++)
        program_stack(work->program, i);
    work->is_done = true;
}

/* A thread's innermost frame is known without unwinding, so another processor can meanwhile inflate
 * the way to its DWARF. Most threads wait in the same library, and any one stands for them. */
static void unwind_threads(struct program *program, struct range threads)
{
    const struct target *target = program->target;
    struct unwinding work = {program, threads, .is_done = false};
    if (threads.start < threads.end && !program->stacks[threads.end - 1].program) {
        const struct thread *last = &target->threads.items[threads.end - 1];
        const uint64_t pc = thread_registers(last, target->arch).value[target->arch->pc];
        struct module *module = process_module_at(&program->process, pc);
        struct index *index = program_index(program, module);
        if (index && !index_knows(index, pc - module->bias) && index_dwarf(index) &&
            index->dwarf->main.info.section->inflater)
            work.wanted_next = (struct index_request){pc - module->bias, index};
    }
    parallel_for(work.wanted_next.index ? 2 : 1, unwind_or_inflate, &work);
}

bool download_for_stacks(struct program *program, struct range threads)
{
    if (!download_is_possible(&program->session->finder))
        return false;
    struct map asked = {0};
    bool got_any = false;
    for (size_t i = threads.start; i < threads.end; i++) {
        const struct call_stack *stack = &program->stacks[i];
        for (size_t n = 0; n < stack_address_count(stack); n++) {
            struct module *module = process_module_at(&program->process, stack_address(stack, n));
            if (module && !map_get(&asked, (uintptr_t)module).number)
                got_any |= session_download(program->session, module);
            map_put_number(&asked, (uintptr_t)module, 1);
        }
    }
    map_deinit(&asked);
    return got_any;
}

void program_unwind(struct program *program, struct range threads)
{
    /* The unwinder looks for main, and the cache may have the symbols ready. */
    program_index(program, program->process.executable);
    unwind_threads(program, threads);
    /* A new file may lead further, into another that is missing. */
    while (download_for_stacks(program, threads)) {
        program_reload(program, program->process.given);
        unwind_threads(program, threads);
    }
}

bool prefetch_stacks(struct program *program, const struct call_stack *stacks, size_t count,
                     uint64_t depth, enum record_detail detail)
{
    index_request_array requests = {0};
    struct map seen = {0};
    for (size_t i = 0; i < count; i++) {
        const struct call_stack *stack = &stacks[i];
        for (size_t n = detail == RECORD_LOCALS ? 0 : stack->list.physical_listed;
             n < stack->physical.frames.count && n <= depth; n++) {
            const struct machine_frame *frame = &stack->physical.frames.items[n];
            const uint64_t address = frame_lookup_address(frame);
            if (frame->is_trampoline || map_get(&seen, address).number)
                continue;
            map_put_number(&seen, address, 1);
            struct module *module = process_module_at(&program->process, address);
            struct index *index = detail == RECORD_LOCALS ? program_detailed_index(program, module)
                                                          : program_index(program, module);
            if (index)
                array_push(&requests, (struct index_request){address - module->bias, index});
        }
    }
    const bool made_any = index_prefetch(&requests);
    array_deinit(&requests);
    map_deinit(&seen);
    return made_any;
}

bool program_prefetch(struct program *program, struct range threads, uint64_t depth,
                      enum record_detail detail)
{
    return prefetch_stacks(program, program->stacks + threads.start, threads.end - threads.start,
                           depth, detail);
}
