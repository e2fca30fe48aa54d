#include "cmd/engine/program/program.h"
#include "cmd/engine/value.h"

#include <time.h>

#include "cmd/engine/program/opened_target.h"
#include "core/live/live.h"
#include "core/locate/live_files.h"
#include "dwarf/unwind/plan.h"

static void start_stacks(struct program *program)
{
    program->stacks = allocate_zeroed(program->target->threads.count, sizeof *program->stacks);
}

static void find_generated(void *context, uint64_t address)
{
    struct program *program = context;
    program->runtimes.generator->find_module(program, address);
}

static bool step_by_runtime(void *context, const struct walk *at, struct step *out,
                            enum stack_end *end)
{
    struct program *program = context;
    if (!program->runtimes.interpreter->starts_coroutine(at))
        return program->runtimes.language->step(program, at, out, end);
    *out = (struct step){0};
    *end = STACK_END_OUTERMOST;
    return true;
}

static void start_answers(struct program *program)
{
    const bool has_memory = program_gives(program, GIVES_MEMORY);
    program->process.refuses_reads = !has_memory;
    program->process.find_generated = has_memory ? find_generated : NULL;
    program->process.find_context = program;
    program->unwinder = (struct unwinder){
        &program->process, &program->session->cfi, program->options.unwind,
        .past_main = program->options.past_main, .runtime = {step_by_runtime, program}};
    start_stacks(program);
}

/* Takes no time for the threads that were never asked about. */
static void forget_unwound_stacks(struct program *program)
{
    array_each (thread, &program->unwound) {
        call_stack_deinit(&program->stacks[*thread]);
        program->stacks[*thread] = (struct call_stack){0};
    }
    array_deinit(&program->unwound);
    array_each (stack, &program->switched)
        if (*stack) {
            call_stack_deinit(*stack);
            **stack = (struct call_stack){0};
        }
    part_cache_deinit(&program->parts);
    arena_deinit(&program->unwinder.frames);
}

static void forget_stacks(struct program *program)
{
    forget_unwound_stacks(program);
    for (size_t i = 0; i < program->target->threads.count; i++)
        if (program->stacks[i].program)
            call_stack_deinit(&program->stacks[i]);
    free(program->stacks);
}

/* After the stacks have been forgotten. */
static void end_switches(struct program *program)
{
    array_each (stack, &program->switched)
        free(*stack);
    array_deinit(&program->switched);
}

static void free_forgotten(struct program *program)
{
    array_each (answers, &program->forgotten) {
        const struct runtime_states states = answers->runtime_states;
        if (states.interpreter)
            program->runtimes.interpreter->forget(states.interpreter);
        if (states.generator)
            program->runtimes.generator->forget(states.generator);
        if (states.language)
            program->runtimes.language->forget(states.language);
        arena_deinit(&answers->arena);
        arena_deinit(&answers->modules);
    }
    array_deinit(&program->forgotten);
}

static void forget_answers(struct program *program)
{
    forget_stacks(program);
    unwinder_deinit(&program->unwinder);
    map_deinit(&program->pc_infos);
    map_deinit(&program->call_targets);
    map_deinit(&program->tail_call_chains);
    map_deinit(&program->self_calls);
    map_deinit(&program->address_names);
    map_deinit(&program->enumerators);
    map_deinit(&program->element_tables);
    map_deinit(&program->frame_roles);
    map_deinit(&program->owners);
    map_deinit(&program->names);
    map_deinit(&program->chosen_locations);
    map_destroy_values(&program->vtables.map, program->vtables.destroy);
    map_destroy_values(&program->unit_macros.map, program->unit_macros.destroy);
    map_destroy_values(&program->unit_lines.map, program->unit_lines.destroy);
    array_push(&program->forgotten, (struct forgotten_answers){
                                        program->arena, .runtime_states = program->runtime_states});
    program->arena = (struct arena){0};
    program->runtime_states = (struct runtime_states){0};
}

/* A clock tells the epochs of all programs apart, with no state to share between threads. */
void program_start_epoch(struct program *program)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    const uint64_t nanoseconds = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
    program->birth = program->birth ?: nanoseconds;
    program->epoch = hash_mix(hash_mix(program->epoch, nanoseconds), (uintptr_t)program) | 1;
}

struct program *program_create(struct session *session, struct opened_target *opened,
                               struct binary *executable)
{
    struct target *target = opened->target;
    const bool falls_back =
        target->arch->foreign || (session->prefers_fallback && !target_is_running(target));
    struct program *program = allocate_zeroed(1, sizeof *program);
    *program = (struct program){
        .holders = 1,
        .session = session,
        .opened = opened,
        .target = target,
        .source = falls_back ? session->fallback_source : &unwinder_source,
        .runtimes = *session->runtimes,
        .max_value_size = DEFAULT_MAX_VALUE_SIZE,
        .damage_seen = session->damage_count,
    };
    session_hold(session);
    opened->holders++;
    program_start_epoch(program);
    process_init(&program->process, target, &session->finder, executable);
    start_answers(program);
    program->was_cut_short = program_is_cancelled(program);
    return program;
}

void program_hold(struct program *program)
{
    program->holders++;
}

void program_release(struct program *program)
{
    if (--program->holders)
        return;
    forget_answers(program);
    end_switches(program);
    free_forgotten(program);
    process_deinit(&program->process);
    for (size_t i = 0; i < COUNT_OF(program->disassemblers); i++)
        disassembler_close(&program->disassemblers[i]);
    map_deinit(&program->types);
    arena_deinit(&program->lasting);
    array_each (older, &program->older)
        program_release(*older);
    array_deinit(&program->older);
    if (target_is_running(program->target) && program->session != program->opened->session)
        live_files_leave(&program->session->paths);
    opened_target_release(program->opened);
    session_release(program->session);
    free(program);
}

void program_retire(struct program *program)
{
    program_start_epoch(program);
    program_release(program);
}

struct program *program_newer(struct program *a, struct program *b)
{
    if (a->birth != b->birth)
        return a->birth > b->birth ? a : b;
    return (uintptr_t)a > (uintptr_t)b ? a : b;
}

void program_hold_older(struct program *program, struct program *older)
{
    if (older == program)
        return;
    array_each (held, &program->older)
        if (*held == older)
            return;
    program_hold(older);
    array_push(&program->older, older);
}

void program_set_options(struct program *program, struct stack_options options)
{
    if (options.unwind == program->options.unwind &&
        options.past_main == program->options.past_main)
        return;
    const bool keeps_plans =
        options.unwind == program->options.unwind && program_gives(program, GIVES_UNWINDING);
    program->options = options;
    if (keeps_plans) {
        forget_unwound_stacks(program);
        program->unwinder.past_main = options.past_main;
    } else {
        forget_answers(program);
        if (!program->report_count)
            free_forgotten(program);
        start_answers(program);
    }
    program_start_epoch(program);
}

void program_set_label_options(struct program *program, struct label_options options)
{
    program->labels = options;
}

void program_set_max_value_size(struct program *program, uint64_t size)
{
    program->max_value_size = MIN(size, LARGEST_VALUE_SIZE);
}

void program_set_source(struct program *program, const struct stack_source *source)
{
    forget_answers(program);
    program->source = source;
    start_answers(program);
    program_start_epoch(program);
}

void program_restart(struct program *program, struct binary *executable)
{
    forget_answers(program);
    array_last(&program->forgotten)->modules = program->process.arena;
    program->process.arena = (struct arena){0};
    process_deinit(&program->process);
    process_init(&program->process, program->target, &program->session->finder, executable);
    start_answers(program);
}

void program_reload(struct program *program, struct binary *executable)
{
    program_restart(program, executable);
    program_start_epoch(program);
}

bool program_snapshot(struct program *program, bool holds, struct error *error)
{
    program->snapshot_count++;
    forget_stacks(program);
    end_switches(program);
    if (!program->report_count)
        free_forgotten(program);
    if (program->runtime_states.interpreter)
        program->runtimes.interpreter->forget(program->runtime_states.interpreter);
    const bool is_taken = live_snapshot(program->target, holds, error);
    start_stacks(program);
    program_start_epoch(program);
    return is_taken;
}

const struct target *program_target(const struct program *program)
{
    return program->target;
}

bool program_uses_file(const struct program *program, const char *path)
{
    if (is_same_file(path, program->opened->path) || process_has_file(&program->process, path))
        return true;
    array_each (older, &program->older)
        if (process_has_file(&(*older)->process, path))
            return true;
    return false;
}

void program_note_cut(struct program *program, const char *why)
{
    program->has_cut_text = true;
    diag_warn(&program->session->diag, "%s", why);
}

bool program_has_cut_text(const struct program *program)
{
    return program->has_cut_text;
}

bool program_can_give(const struct program *program, unsigned abilities, struct error *error)
{
    return program_gives(program, abilities) ||
           error_set(error, ERROR_UNSUPPORTED, program->source->refusal);
}

void program_take_diagnostics(struct program *program, struct diag *into)
{
    struct diag *const parts[] = {&program->opened->diag, &program->session->diag};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        diag_merge(into, parts[i]);
        diag_clear(parts[i]);
    }
}

struct index *program_index(struct program *program, struct module *module)
{
    struct binary *binary = module_binary(&program->process, module);
    return binary && program_gives(program, GIVES_RECORDS)
               ? session_index(program->session, binary, RECORD_ARGUMENTS)
               : NULL;
}

struct index *program_detailed_index(struct program *program, struct module *module)
{
    struct binary *binary = module_binary(&program->process, module);
    return binary && program_gives(program, GIVES_RECORDS)
               ? session_index(program->session, binary, RECORD_LOCALS)
               : NULL;
}

bool program_record(struct program *program, uint64_t address, struct module **module,
                    struct record *out)
{
    *module = process_module_of_code(&program->process, address);
    struct index *index = program_index(program, *module);
    return index && index_find(index, address - (*module)->bias, out);
}
