#include "cmd/engine/program/program.h"

#include <unistd.h>

#include "core/dump/dump.h"
#include "core/live/live.h"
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
        .past_main = program->options.past_main, .foreign = {step_by_runtime, program}};
    start_stacks(program);
}

void call_stack_deinit(struct call_stack *stack)
{
    array_deinit(&stack->physical.frames);
    array_deinit(&stack->logical);
    map_deinit(&stack->entry_values);
    free(stack->outgrown);
}

static void forget_stacks(struct program *program)
{
    for (size_t i = 0; i < program->target->threads.count; i++)
        call_stack_deinit(&program->stacks[i]);
    free(program->stacks);
    arena_deinit(&program->unwinder.frames);
}

static void forget_runtimes(struct program *program)
{
    const struct runtime_states states = program->runtime_states;
    if (states.interpreter)
        program->runtimes.interpreter->forget(states.interpreter);
    if (states.generator)
        program->runtimes.generator->forget(states.generator);
    if (states.language)
        program->runtimes.language->forget(states.language);
    program->runtime_states = (struct runtime_states){0};
}

static void forget_answers(struct program *program)
{
    forget_stacks(program);
    forget_runtimes(program);
    unwinder_deinit(&program->unwinder);
    map_deinit(&program->pc_infos);
    map_deinit(&program->call_targets);
    map_deinit(&program->tail_call_chains);
    map_deinit(&program->self_calls);
    map_deinit(&program->address_names);
    map_deinit(&program->enumerators);
    map_deinit(&program->frame_roles);
    map_deinit(&program->names);
    map_deinit(&program->chosen_locations);
    arena_deinit(&program->arena);
}

void program_init(struct program *program, struct session *session, struct target *target,
                  struct binary *executable)
{
    const bool falls_back =
        target->arch->foreign || (session->prefers_fallback && !target_is_running(target));
    *program = (struct program){
        session, target, .source = falls_back ? session->fallback_source : &unwinder_source,
        .runtimes = *session->runtimes, .max_value_size = DEFAULT_MAX_VALUE_SIZE};
    process_init(&program->process, target, &session->finder, executable);
    start_answers(program);
}

/* A script stands for its interpreter, and coredumpctl names the executable even when it is gone or
 * unreadable. */
static bool go_on_without(const struct program *program, const char *path, const char *failure)
{
    const struct module *executable = program->process.executable;
    AUTO_BUFFER head = {0};
    file_read(NULL, path, strlen("#!"), &head, NULL);
    if (head_is_script(buffer_span(&head)))
        return true;
    if (!executable || strcmp(executable->path, path) != 0)
        return false;
    if (access(path, F_OK) == 0)
        diag_warn(&program->session->diag, "%s cannot be used: %s", path, failure);
    return true;
}

char *program_open(struct program *program, struct session *session, const char *core,
                   const char *executable)
{
    AUTO_ERROR error = {0};
    *program = (struct program){0};
    struct target *target =
        dump_open(finder_resolver(&session->finder), core, &session->diag, &error);
    if (!target)
        return string_format("%s: %s", core, error.message);
    struct binary *binary = executable ? finder_open(&session->finder, executable, &error) : NULL;
    program_init(program, session, target, binary);
    if (executable && !binary && !go_on_without(program, executable, error.message))
        return string_format("%s: %s", executable, error.message);
    return NULL;
}

void program_deinit(struct program *program)
{
    if (!program->target)
        return;
    forget_answers(program);
    process_deinit(&program->process);
    map_deinit(&program->types);
    arena_deinit(&program->type_arena);
    target_close(program->target);
    program->target = NULL;
}

void program_set_options(struct program *program, struct stack_options options)
{
    if (options.unwind == program->options.unwind &&
        options.past_main == program->options.past_main)
        return;
    forget_answers(program);
    program->options = options;
    start_answers(program);
}

void program_set_source(struct program *program, const struct stack_source *source)
{
    forget_answers(program);
    program->source = source;
    start_answers(program);
}

void program_reload(struct program *program, struct binary *executable)
{
    forget_answers(program);
    process_deinit(&program->process);
    process_init(&program->process, program->target, &program->session->finder, executable);
    start_answers(program);
}

char *program_snapshot(struct program *program, bool holds)
{
    forget_stacks(program);
    if (program->runtime_states.interpreter)
        program->runtimes.interpreter->forget(program->runtime_states.interpreter);
    AUTO_ERROR error = {0};
    const bool is_taken = live_snapshot(program->target, holds, &error);
    start_stacks(program);
    return is_taken ? NULL : string_format("%s", error.message);
}

static bool fetch_missed(struct program *program)
{
    if (!program->turn || !program->target->has_missed)
        return target_fetch_missed(program->target);
    pthread_mutex_unlock(program->turn);
    target_fetch_missed(program->target);
    pthread_mutex_lock(program->turn);
    return true;
}

bool program_recover(struct program *program)
{
    if (!session_drop_damaged_caches(program->session) && !fetch_missed(program))
        return false;
    map_deinit(&program->types); /* they remember definitions that were not found */
    program_reload(program, program->process.given);
    return true;
}

struct index *program_index(struct program *program, struct module *module)
{
    struct binary *binary = module ? module_binary(&program->process, module) : NULL;
    return binary && program_gives(program, GIVES_RECORDS)
               ? session_index(program->session, binary, RECORD_ARGUMENTS)
               : NULL;
}

struct index *program_detailed_index(struct program *program, struct module *module)
{
    struct binary *binary = module ? module_binary(&program->process, module) : NULL;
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
