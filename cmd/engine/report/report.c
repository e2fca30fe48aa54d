#include "cmd/engine/cause/owner.h"
#include "cmd/engine/cause/summary.h"
#include "cmd/engine/report/builder.h"
#include "cmd/engine/report/hiding.h"
#include "cmd/engine/stack/attach.h"
#include "cmd/engine/stack/prefetch.h"
#include "cmd/engine/stack/script.h"
#include "cmd/engine/why/explain.h"
#include "core/base/text.h"

void report_hide_values(struct report_options *options)
{
    options->arguments = ARGUMENTS_NONE;
    options->locals = false;
    options->hides_values = true;
}

static enum disclosure disclosure_of(const struct report_options *options)
{
    return options->hides_values          ? DISCLOSE_NOTHING
           : options->format.hide_strings ? DISCLOSE_NUMBERS
                                          : DISCLOSE_ALL;
}

/* An overrun leaves the program's data where addresses were. */
static void hide_wild_addresses(struct report *report)
{
    report->hides_values = true;
    report->signal.address = 0;
    array_each (thread, &report->threads)
        thread->unreadable_address = 0;
}

static void describe_process(const struct process *process, struct report *report)
{
    struct arena *arena = &report->arena;
    report->pid = process->target->outer_pid ?: process->target->pid;
    report->is_of_running_process = target_is_running(process->target);
    report->name = arena_printable(arena, process->target->program_name);
    report->command = arena_printable(arena, process->target->command);
    if (process->executable && process->executable->path[0])
        report->executable = arena_printable_string(arena, process->executable->path);
    report->core_path = process->target->is_file ? process->target->name : NULL;
    report->core_time = process->target->time;
    report->signal = process->target->signal;
}

void add_owner(struct program *program, const struct frame *frame, struct report_frame *out)
{
    const struct crash_facts facts = {program, .process = &program->process};
    const struct ownership owned = frame_ownership(&facts, frame);
    /* Whoever reads a script's stack looks for the script. */
    const bool interprets = is_interpreter_code(program, frame->location);
    out->is_own = owned.owner == OWNER_PROGRAM && !interprets;
    out->is_foreign = interprets || (!out->is_own && owned.evidence != EVIDENCE_HOST);
}

struct report_frame report_frame_of(struct report_builder *builder, const struct frame *frame)
{
    struct report_frame shown = {frame->pc,
                                 frame->location,
                                 .kind = frame->kind,
                                 .found_by = frame->machine->found_by,
                                 .pc_was_signed = frame->machine->pc_was_signed &&
                                                  frame->kind != FRAME_TAIL_CALL,
                                 .level = frame->level};
    if (frame->location->has_debug_information && !program_is_cancelled(builder->program))
        add_variables(builder, frame, &shown);
    if (builder->options->finds_owners)
        add_owner(builder->program, frame, &shown);
    return shown;
}

void builder_deinit(struct report_builder *builder)
{
    map_deinit(&builder->shown_names);
    map_deinit(&builder->listed);
    arena_deinit(&builder->lists);
    array_deinit(&builder->locals);
    array_deinit(&builder->shown);
    buffer_deinit(&builder->text);
    arena_deinit(&builder->values);
}

/* An empty report that holds the program. */
static struct report report_of_program(struct program *program)
{
    program_hold(program);
    program->report_count++;
    return (struct report){.program = program, .arch = program->process.arch};
}

bool report_build_frame(struct program *program, struct frame_id id,
                        const struct report_options *options, struct report *report,
                        struct report_frame *out, struct error *error)
{
    *report = (struct report){0};
    if (!frame_is_current(program, id, error))
        return false;
    bool is_found;
    until_sound (program) {
        report_deinit(report);
        *report = report_of_program(program);
        report->has_arguments = options->arguments != ARGUMENTS_NONE;
        report->has_locals = options->locals;
        struct report_builder builder = {program, options, report, .is_for_one_frame = true};
        struct frame frame;
        is_found = frame_of_id(program, id, &frame);
        if (is_found)
            *out = report_frame_of(&builder, &frame);
        builder_deinit(&builder);
    }
    return frame_was_found(program, is_found, error);
}

struct report_thread report_thread_of(struct program *program, size_t number, struct arena *arena)
{
    const struct thread *thread = &program->target->threads.items[number];
    return (struct report_thread){(uint32_t)number + 1, thread_shown_lwp(thread),
                                  process_pthread(&program->process, thread),
                                  .name = arena_printable_string(arena, thread->name)};
}

static void add_summary(struct report_builder *builder, double *since)
{
    struct report *report = builder->report;
    const uint64_t later_reads = builder->program->target->later_reads;
    const struct report_options *options = builder->options;
    const struct diag *diag = &builder->program->session->diag;
    struct crash_facts facts = crash_facts_gather(builder->program);
    report->summary = summarize(&facts, disclosure_of(options));
    if (builder->program->target->later_reads != later_reads)
        report->summary.sentence =
            arena_format(&report->arena, "%s " LATER_MARK, report->summary.sentence);
    diag_phase(diag, "summary", since);
    if (options->arguments >= ARGUMENTS_SCALARS || options->locals)
        report->summary.why = explain(&facts, &report->summary, disclosure_of(options));
    diag_phase(diag, "why", since);
    crash_facts_deinit(&facts);
}

static void add_goroutines(struct report_builder *builder, double *since)
{
    enum { MOST_IN_SLIM_CORE = 256 }; /* each takes a page or more */
    struct program *program = builder->program;
    builder->report->goroutines = program->runtimes.language->goroutines(
        program, builder->options->deep_stacks == DEEP_STACKS_CUT ? MOST_IN_SLIM_CORE : UINT64_MAX);
    if (builder->report->goroutines)
        diag_phase(&program->session->diag, "goroutines", since);
}

static void add_threads_and_summary(struct report_builder *builder, struct range threads)
{
    struct program *program = builder->program;
    const struct report_options *options = builder->options;
    const struct diag *diag = &program->session->diag;
    double since = clock_milliseconds();
    program_unwind(program, threads);
    diag_phase(diag, "unwinding", &since);
    const bool reads_dwarf =
        program_prefetch(program, threads, options->frame_limit ?: UINT64_MAX, RECORD_ARGUMENTS);
    if (program_is_cancelled(program))
        return;
    if (needs_whole_types(options))
        program_prefetch(program, threads, options->frame_limit ?: UINT64_MAX, RECORD_LOCALS);
    else if (reads_dwarf)
        prefetch_for_printers(builder, threads);
    diag_phase(diag, "function records", &since);
    for (uint64_t i = threads.start; i < threads.end && !program_is_cancelled(program); i++)
        add_thread(builder, i);
    diag_phase(diag, "frames and values", &since);
    if (options->summary && !program_is_cancelled(program))
        add_summary(builder, &since);
    if (options->goroutines && !options->only_thread && !program_is_cancelled(program))
        add_goroutines(builder, &since);
}

/* Of the thread with this number, or of all for 0. */
static void build_for(struct program *program, const struct report_options *options,
                      uint32_t thread, struct report *out)
{
    struct report_builder builder = {program, options, .report = out};
    const bool has_values = program_gives(program, GIVES_VALUES);
    *out = report_of_program(program);
    out->options = *options;
    out->has_arguments = options->arguments && has_values;
    out->has_locals = options->locals && has_values;
    describe_process(&program->process, out);
    thread = MIN(thread, program->target->threads.count); /* a new snapshot may have fewer */
    add_threads_and_summary(&builder, thread ? (struct range){thread - 1, thread}
                                             : (struct range){0, program->target->threads.count});
    if (!options->arguments)
        out->command = arena_printable_string(
            &out->arena, command_without_arguments(&program->process, &out->arena));
    if (options->hides_values)
        hide_wild_addresses(out);
    builder_deinit(&builder);
}

/* A summary may look at any thread. */
static struct range threads_looked_at(const struct program *program,
                                      const struct report_options *options)
{
    const size_t thread = MIN(options->only_thread, program->target->threads.count);
    return thread && !options->summary ? (struct range){thread - 1, thread} : all_threads(program);
}

/* The later parts of a stack may have led into files that are missing. */
static bool download_for_later_parts(struct program *program, const struct report_options *options)
{
    if (!program->parts.latest ||
        !download_for_stacks(program, threads_looked_at(program, options)))
        return false;
    program_reload(program, program->process.given);
    return true;
}

static void build_once(struct program *program, const struct report_options *options,
                       struct report *out)
{
    do {
        report_deinit(out);
        build_for(program, options, options->only_thread, out);
        const uint32_t failed = report_failed_thread(out);
        if (options->only_thread == 1 && failed != 1) {
            report_deinit(out);
            build_for(program, options, failed, out);
        }
    } while (download_for_later_parts(program, options) || program_retake(program));
    if (!program_is_cancelled(program))
        add_findings(program, threads_looked_at(program, options), out);
}

bool report_build(struct program *program, const struct report_options *options, struct report *out,
                  struct error *error)
{
    program_set_options(program, (struct stack_options){options->unwind, options->past_main});
    *out = (struct report){0};
    target_defer_misses(program->target);
    until_sound (program) {
        report_deinit(out);
        build_once(program, options, out);
        if (options->hides_values)
            hide_names(&program->process, out);
    }
    return !program_is_cancelled(program) || error_cancelled(error);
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
    if (report->program) {
        report->program->report_count--;
        program_release(report->program);
    }
    report->program = NULL;
}
