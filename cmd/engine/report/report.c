#include "cmd/engine/report/reporter.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/locate/download.h"

static void describe_process(const struct process *process, struct report *report)
{
    struct arena *arena = &report->arena;
    report->pid = process->target->pid;
    report->name = arena_printable(arena, process->target->program_name);
    report->command = arena_printable(arena, process->target->command);
    if (process->executable && process->executable->path[0])
        report->executable = arena_printable_string(arena, process->executable->path);
    report->arch = process->arch;
    report->core_path = process->target->is_file ? process->target->name : NULL;
    report->core_time = process->target->time;
    report->signal = process->target->signal;
}

static bool is_wanted(const struct reporter *reporter, size_t thread)
{
    return !reporter->options->only_thread || reporter->options->only_thread == thread + 1;
}

struct unwinding {
    struct reporter *reporter;
    struct stack *stacks;
    struct section *wanted_next;
    _Atomic bool is_done;
};

static void unwind_or_inflate(void *context, size_t job)
{
    struct unwinding *work = context;
    const struct process *process = work->reporter->process;
    if (job) {
        for (uint64_t at = 0; !work->is_done && at < work->wanted_next->size; at += 64 << 10)
            section_advance(work->wanted_next, at);
        return;
    }
    for (size_t i = 0; i < process->target->threads.count; i++) {
        const struct registers registers =
            thread_registers(&process->target->threads.items[i], process->arch);
        if (is_wanted(work->reporter, i))
            unwind_stack(&work->reporter->unwinder, &registers, &work->stacks[i]);
    }
    work->is_done = true;
}

/* Many threads take a while, and wait in the same library. Meanwhile its DWARF can be inflated. */
static void unwind_threads(struct reporter *reporter, struct stack *stacks)
{
    enum { MANY_THREADS = 100 };
    struct process *process = reporter->process;
    struct unwinding work = {reporter, stacks, .wanted_next = NULL};
    if (process->target->threads.count >= MANY_THREADS) {
        const uint64_t pc = thread_registers(array_last(&process->target->threads), process->arch)
                                .value[process->arch->pc];
        struct module *module = process_module_at(process, pc);
        struct index *index = reporter_index(reporter, module);
        if (index && !index_knows(index, pc - module->bias) && index_dwarf(index) &&
            index->dwarf->main.info.section->inflater)
            work.wanted_next = index->dwarf->main.info.section;
    }
    parallel_for(work.wanted_next ? 2 : 1, unwind_or_inflate, &work);
}

static bool download_for_stacks(struct reporter *reporter, const struct stack *stacks)
{
    struct session *session = reporter->crash->session;
    const struct process *process = reporter->process;
    if (!download_is_possible(&session->finder))
        return false;
    struct map asked = {0};
    bool got_any = false;
    for (size_t i = 0; i < process->target->threads.count; i++) {
        array_each (frame, &stacks[i].frames) {
            struct module *module = process_module_at(process, frame_lookup_address(frame));
            if (module && !map_get(&asked, (uintptr_t)module).number)
                got_any |= session_download(session, module);
            map_put_number(&asked, (uintptr_t)module, 1);
        }
    }
    map_deinit(&asked);
    return got_any;
}

static void prefetch(struct reporter *reporter, const struct stack *stacks)
{
    index_request_array requests = {0};
    struct map seen = {0};
    const uint64_t limit = reporter->options->frame_limit ?: UINT64_MAX;
    for (size_t i = 0; i < reporter->process->target->threads.count; i++) {
        for (size_t depth = 0; depth < stacks[i].frames.count && depth <= limit; depth++) {
            const struct machine_frame *frame = &stacks[i].frames.items[depth];
            const uint64_t address = frame_lookup_address(frame);
            if (frame->is_trampoline || map_get(&seen, address).number)
                continue;
            map_put_number(&seen, address, 1);
            struct module *module = process_module_at(reporter->process, address);
            struct index *index = reporter_index(reporter, module);
            if (index)
                array_push(&requests, (struct index_request){address - module->bias, index});
        }
    }
    index_prefetch(&requests);
    array_deinit(&requests);
    map_deinit(&seen);
}

static void add_thread(struct reporter *reporter, size_t number, struct stack *stack)
{
    reporter->thread = &reporter->process->target->threads.items[number];
    struct report_thread thread = {.number = (uint32_t)number + 1,
                                   .lwp = reporter->thread->lwp,
                                   .pthread = process_pthread(reporter->process, reporter->thread),
                                   .end = stack->end,
                                   .unreadable_address = stack->unreadable_address};
    add_frames(reporter, stack, &thread);
    array_push(&reporter->report->threads, thread);
}

static void reporter_deinit(struct reporter *reporter)
{
    unwinder_deinit(&reporter->unwinder);
    map_deinit(&reporter->sites);
    map_deinit(&reporter->names);
    map_deinit(&reporter->chains);
    map_deinit(&reporter->self_calls);
    map_deinit(&reporter->pointer_names);
    map_deinit(&reporter->shown_names);
    map_deinit(&reporter->entry_values);
    array_deinit(&reporter->activations);
    arena_deinit(&reporter->arena);
}

static void build_once(struct crash *crash, const struct report_options *options,
                       struct report *out)
{
    struct process *process = &crash->process;
    const struct diag *diag = &crash->session->diag;
    const struct unwinder fresh = {process, &crash->session->cfi, options->unwind,
                                   .past_main = options->past_main};
    struct reporter reporter = {crash,
                                process,
                                options,
                                out,
                                .unwinder = fresh,
                                .detail = options->locals || options->arguments == ARGUMENTS_ALL
                                              ? RECORD_LOCALS
                                              : RECORD_ARGUMENTS};
    *out = (struct report){.has_arguments = options->arguments, .has_locals = options->locals};
    describe_process(process, out);

    double since = clock_milliseconds();
    const size_t count = process->target->threads.count;
    AUTO_FREE struct stack *stacks = allocate_zeroed(count, sizeof *stacks);
    /* The unwinder looks for main, and the cache may have the symbols ready. */
    reporter_index(&reporter, process->executable);
    unwind_threads(&reporter, stacks);
    /* A new file may lead further, into another that is missing. */
    while (download_for_stacks(&reporter, stacks)) {
        for (size_t i = 0; i < count; i++)
            array_deinit(&stacks[i].frames);
        unwinder_deinit(&reporter.unwinder);
        reporter.unwinder = fresh;
        crash_reload(crash);
        unwind_threads(&reporter, stacks);
    }
    diag_phase(diag, "unwinding", &since);
    prefetch(&reporter, stacks);
    diag_phase(diag, "function records", &since);
    for (size_t i = 0; i < count; i++)
        if (is_wanted(&reporter, i))
            add_thread(&reporter, i, &stacks[i]);
    diag_phase(diag, "frames and values", &since);
    if (options->summary)
        add_summary(&reporter, stacks);
    diag_phase(diag, "summary", &since);
    add_findings(&reporter, stacks);

    for (size_t i = 0; i < count; i++)
        array_deinit(&stacks[i].frames);
    reporter_deinit(&reporter);
}

void report_build(struct crash *crash, const struct report_options *options, struct report *out)
{
    build_once(crash, options, out);
    while (session_drop_damaged_caches(crash->session) || crash_fetch_missed(crash)) {
        report_deinit(out);
        build_once(crash, options, out);
    }
}

void crash_name_address(struct crash *crash, uint64_t address, struct buffer *out)
{
    struct reporter reporter = {crash, &crash->process, .detail = RECORD_ARGUMENTS};
    AUTO_BUFFER name = {0};
    append_address_name(&reporter, address, &name);
    append_printable(buffer_span(&name), out);
    reporter_deinit(&reporter);
}

void report_deinit(struct report *report)
{
    array_each (thread, &report->threads)
        array_deinit(&thread->frames);
    array_deinit(&report->threads);
    array_deinit(&report->modules);
    array_deinit(&report->warnings);
    array_deinit(&report->damage);
    arena_deinit(&report->arena);
}
