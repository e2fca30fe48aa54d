/* A trace, made into a program and then into a report. */
#include <signal.h>

#include "cmd/engine/cause/trace.h"
#include "cmd/engine/program/soundness.h"
#include "cmd/engine/report/builder.h"
#include "cmd/engine/stack/pc_info.h"
#include "cmd/engine/stack/prefetch.h"
#include "cmd/engine/trace/resolver.h"
#include "core/base/text.h"

struct trace_resolver *trace_resolver_create(struct session *session, const char *executable,
                                             struct error *error)
{
    struct binary *binary = executable ? finder_open(&session->finder, executable, error) : NULL;
    if (executable && !binary)
        return NULL;
    struct trace_resolver *resolver = allocate_zeroed(1, sizeof *resolver);
    *resolver = (struct trace_resolver){session, .executable = binary};
    session_hold(session);
    return resolver;
}

void trace_resolver_pass_main(struct trace_resolver *resolver, bool passes)
{
    resolver->past_main = passes;
}

void trace_resolver_destroy(struct trace_resolver *resolver)
{
    if (!resolver)
        return;
    forget_candidates(resolver);
    map_deinit(&resolver->sites);
    map_deinit(&resolver->links);
    map_deinit(&resolver->bases);
    map_deinit(&resolver->refusals);
    map_deinit(&resolver->warned);
    session_release(resolver->session);
    free(resolver);
}

static void group_by_module(struct trace_state *state)
{
    const struct trace *trace = state->trace;
    struct map by_name = {0};
    state->frames = arena_allocate(&state->arena, trace->frames.count * sizeof *state->frames);
    for (size_t i = 0; i < trace->frames.count; i++) {
        const struct trace_frame *text = &trace->frames.items[i];
        const char *name = text->module && text->module[0] ? text->module : NULL;
        const uint64_t key = module_key(name, text->build_id);
        struct trace_module *module = map_get(&by_name, key).pointer;
        if (!module) {
            module = arena_new(&state->arena, struct trace_module);
            *module = (struct trace_module){name, .build_id = text->build_id};
            map_put_pointer(&by_name, key, module);
            array_push(&state->modules, module);
        }
        state->frames[i] = (struct placed_frame){text, i, .module = module};
        array_push(&module->frames, &state->frames[i]);
    }
    map_deinit(&by_name);
}

/* The files have been chosen already, so the program looks for none. */
static void give_files(const struct trace_state *state)
{
    struct process *process = &state->program->process;
    array_each (each, &state->modules) {
        const struct trace_module *chosen = *each;
        struct module *module =
            chosen->name || chosen->binary ? process_module_at(process, chosen->start) : NULL;
        if (!module)
            continue;
        module->binary = chosen->binary;
        module->bias = chosen->bias;
        module->state = !chosen->binary                      ? MODULE_MISSING
                        : chosen->state == TRACE_FILE_PROVED ? MODULE_VERIFIED
                                                             : MODULE_UNVERIFIED;
        if (!chosen->binary || module->segments.count)
            continue;
        array_each (segment, &chosen->binary->elf->segments)
            array_push(&module->segments, *segment);
        session_download(state->program->session, module);
    }
}

/* In their place goes the text's pc, where it has one. */
static void replace_stand_ins(const struct trace *trace, struct resolved_trace *resolved)
{
    struct report_frame *shown = resolved->report.threads.items->frames.items;
    for (size_t i = 0; i < resolved->frames.count; i++) {
        const struct resolved_frame *group = &resolved->frames.items[i];
        for (size_t n = group->first - group->tail_call_count; n < group->first + group->count;
             n++) {
            if (shown[n].pc < FIRST_STAND_IN)
                continue;
            shown[n].pc = n < group->first ? 0 : trace->frames.items[i].pc;
            shown[n].hides_pc = !shown[n].pc;
        }
    }
}

/* Where a pc may or may not be a return address, only what holds either way is shown. */
static void blur_ambiguous(const struct trace_state *state)
{
    for (size_t i = 0; i < state->trace->frames.count; i++) {
        const struct placed_frame *frame = &state->frames[i];
        if (!frame->is_ambiguous)
            continue;
        const uint64_t pc = state->listed.threads.items->frames.items[i].pc;
        const struct pc_info *call = pc_info_at(state->program, pc, true);
        const struct pc_info *next = pc_info_at(state->program, pc, false);
        const struct source_location function = {.function = outermost_location(call)->function};
        /* A call that ends its function does not return, so nothing can have run after it. */
        if (call->entry == next->entry &&
            (call->level_count != next->level_count ||
             call->levels[0].location.line != next->levels[0].location.line))
            pc_info_supply(state->program, pc, true, &function, 1);
    }
}

static void make_report(const struct trace_state *state, struct report *report)
{
    struct program *program = state->program;
    const struct report *listed = &state->listed;
    *report = (struct report){listed->pid, .executable = listed->executable, .arch = listed->arch,
                              .is_stored = true};
    report->name = arena_printable_string(&report->arena, state->trace->program)
                       ?: path_basename(listed->executable ?: "");
    report->command = "";
    give_files(state);
    program_stack(program, 0);
    program_prefetch(program, all_threads(program), UINT64_MAX, RECORD_ARGUMENTS);
    blur_ambiguous(state);
    recall_names(program, 0);
    array_push(&report->threads, recalled_thread(program, listed, 0, &report->arena));

    add_recalled_modules(program, listed, report);
    array_each (module, &report->modules)
        if (module->range.start >= FIRST_STAND_IN)
            module->range = (struct range){0};
}

static enum trace_file file_of(const struct placed_frame *frame)
{
    return frame->is_placed || !frame->module->binary ? frame->module->state : TRACE_FILE_MISSING;
}

static void match_frames(const struct trace_state *state, const u64_array *physical,
                         struct resolved_trace *out)
{
    const struct report_thread *thread = out->report.threads.items;
    struct resolved_frame group = {0};
    size_t next = 0;
    for (size_t i = 0; i < physical->count; i++) {
        if (!i || physical->items[i] != physical->items[i - 1]) {
            const size_t start = next;
            while (next < thread->frames.count &&
                   thread->frames.items[next].kind == FRAME_TAIL_CALL)
                next++;
            group = (struct resolved_frame){.first = next, .tail_call_count = next - start};
            while (next < thread->frames.count && thread->frames.items[next++].kind == FRAME_INLINE)
                continue;
            group.count = next - group.first;
        }
        group.file = file_of(&state->frames[i]);
        array_push(&out->frames, group);
    }
}

/* Whether the text has left a frame of the module without a name. */
static bool needs_file(const struct trace_module *module)
{
    array_each (frame, &module->frames)
        if (!(*frame)->text->function && !(*frame)->is_trampoline)
            return true;
    return false;
}

static char *warning_for(const struct trace_module *module)
{
    if (module->state == TRACE_FILE_UNPROVED)
        return string_format("%s fits the trace, but is unproved: the text has no build id",
                             module->binary->elf->path);
    if (module->binary || (!needs_file(module) && module->state != TRACE_FILE_REFUSED))
        return NULL;
    if (module->rejected && !module->name && module->state == TRACE_FILE_MISSING)
        return string_format(
            "some addresses are not placed: they do not show where %s was loaded, or are not in it",
            module->rejected->elf->path);
    if (module->rejected)
        return string_format("%s is not used: %s", module->rejected->elf->path, module->objection);
    if (!module->name)
        return string_format("%s", "some frames name no file; give the program with --exe");
    return string_format("%s was not found; try --lib-dir or --sysroot", module->name);
}

static void judge_frames(const struct trace_state *state, struct report *report)
{
    const char *warning = NULL;
    if (state->is_damaged)
        warning = "a trace seems damaged: its first frame cannot be one";
    else if (state->sound_count)
        warning = "a trace's frames are not one stack: it is mixed with another, or damaged";
    else if (state->has_gap && state->trace->is_of_failure)
        warning = "a trace lacks frames, or is damaged: a call does not lead to the frame above it";
    if (!warning)
        return;
    report->verdict.doubts |= DOUBT_DAMAGE;
    array_push(&report->warnings, warning);
}

/* A report has only the frames that are proved to be one stack. */
static void cut_unsound(const struct trace_state *state, struct resolved_trace *resolved)
{
    struct report_thread *thread = resolved->report.threads.items;
    const struct resolved_frame *last = &resolved->frames.items[state->sound_count - 1];
    if (last->first + last->count == thread->frames.count)
        return;
    thread->frames.count = last->first + last->count;
    thread->end = STACK_END_CORRUPT;
    array_each (group, &resolved->frames)
        if (group->first >= thread->frames.count)
            *group = (struct resolved_frame){group->file, .first = thread->frames.count};
}

static void judge_files(struct trace_resolver *resolver, const struct trace_state *state,
                        struct report *report)
{
    array_each (module, &state->modules) {
        AUTO_FREE char *warning = warning_for(*module);
        if (!warning)
            continue;
        report->verdict.doubts |= DOUBT_FILE;
        const uint64_t key = hash_bytes(span_of_string(warning));
        if (!map_get(&resolver->warned, key).number)
            array_push(&report->warnings, arena_printable_string(&report->arena, warning));
        map_put_number(with_room(&resolver->warned), key, 1);
    }
}

bool trace_resolve(struct trace_resolver *resolver, const struct trace *trace,
                   struct resolved_trace *out, struct error *error)
{
    *out = (struct resolved_trace){0};
    if (trace->frames.count > MAX_TRACE_FRAMES)
        return error_format(error, ERROR_LIMIT, "a trace has more than %d frames",
                            MAX_TRACE_FRAMES);
    struct trace_state *state = out->state = allocate_zeroed(1, sizeof *state);
    state->trace = trace;
    state->may_be_mixed = may_be_several_traces(trace);
    group_by_module(state);
    array_each (module, &state->modules)
        place_module(resolver, state, *module);
    for (size_t i = 0; i < state->modules.count; i++)
        if (!state->modules.items[i]->name && !state->modules.items[i]->build_id.size)
            place_in_libraries(resolver, state, state->modules.items[i]);
    check_modules_together(resolver, state);
    settle_roles(resolver, state);
    check_links(resolver, state);

    u64_array physical = {0};
    list_trace(state, &physical);
    state->program = recall_init(&state->recall, resolver->session, &state->listed);
    state->recall.says_what_ran = true;
    program_set_options(state->program, (struct stack_options){.past_main = resolver->past_main});
    out->handler = key_of_returning_handler(resolver, state);
    const struct trace_checks checks = {
        .sound_count = state->sound_count ? physical.items[state->sound_count - 1] + 1 : 0,
        .has_gap = state->has_gap,
        .handler_returns = out->handler != 0};
    until_sound (state->program) {
        report_deinit(&out->report);
        make_report(state, &out->report);
        if (trace->is_of_failure)
            out->report.summary =
                summarize_trace(state->program, trace, checks, &out->core_signatures);
    }
    /* Another pc alone would prove nothing: forked workers fault at different ones. */
    const struct cause_signal *signal = &out->report.summary.cause.first_signal;
    out->report.signal = (struct signal_info){
        signal->number, signal->has_code && (signal->has_address || signal->code == SI_KERNEL),
        signal->code, .address = signal->address};
    match_frames(state, &physical, out);
    replace_stand_ins(trace, out);
    array_deinit(&physical);
    if (state->sound_count && !state->is_damaged && !resolver->past_main)
        cut_unsound(state, out);
    judge_frames(state, &out->report);
    judge_files(resolver, state, &out->report);
    verdict_doubt_if(&out->report.verdict, summary_is_vague(&out->report.summary), DOUBT_SIGNATURE);
    judge_inputs(&out->report.verdict, state->program);
    return !program_is_cancelled(state->program) || error_cancelled(error);
}

void resolved_trace_deinit(struct resolved_trace *resolved)
{
    struct trace_state *state = resolved->state;
    report_deinit(&resolved->report);
    array_deinit(&resolved->frames);
    if (!state)
        return;
    program_release(state->program);
    recall_deinit(&state->recall);
    report_deinit(&state->listed);
    array_each (module, &state->modules)
        array_deinit(&(*module)->frames);
    array_deinit(&state->modules);
    arena_deinit(&state->arena);
    free(state);
    resolved->state = NULL;
}
