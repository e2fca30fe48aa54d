#include "cmd/engine/cause/activity.h"

#include <errno.h>
#include <inttypes.h>

#include "cmd/engine/cause/blocking.h"
#include "cmd/engine/cause/delivery.h"
#include "cmd/engine/cause/function_code.h"
#include "cmd/engine/cause/names.h"
#include "cmd/engine/cause/owner.h"
#include "cmd/engine/cause/script.h"
#include "cmd/engine/cause/watchdog.h"
#include "cmd/engine/stack/prefetch.h"
#include "core/base/brackets.h"
#include "core/base/file.h"
#include "core/base/text.h"

/* How many physical frames lead from a call that blocks to the system call, at most. */
enum { BLOCKING_DEPTH = 6 };
/* A wrapper such as Queue::pop serves many hangs, so a signature has its callers too. */
enum { SIGNED_FUNCTIONS = 3 };

enum thread_state { STATE_RUNNING, STATE_AFTER_CALL, STATE_IN_CALL, STATE_ON_FUTEX };

struct thread_frames frames_at_work(const struct crash_facts *facts, size_t thread)
{
    struct thread_frames stack = thread_frames_of(facts->program, thread - 1);
    stack.first = thread == crashed_thread_number(facts) ? facts->crashed.first : 0;
    return stack;
}

/* Only x86 keeps a call's result apart from its arguments. */
static bool call_has_returned(struct process *process, const struct thread *thread,
                              const struct machine_frame *top)
{
    const struct arch *arch = process->arch;
    const bool is_to_be_restarted = !is_at_system_call(process, top->pc - arch->system_call.size);
    return arch->system_call_result != arch->system_call_arguments[0] && !thread->only_known &&
           !is_to_be_restarted && !was_woken_at(process, top) &&
           (int32_t)top->registers[arch->system_call_result] != -EINTR;
}

static enum thread_state state_of(const struct crash_facts *facts, size_t thread)
{
    const struct call_stack *stack = program_stack(facts->program, thread - 1);
    const bool is_beneath_handler = facts->was_handled && thread == crashed_thread_number(facts);
    const struct machine_frame *top =
        is_beneath_handler ? facts->interrupted : stack->physical.frames.items;
    if (!facts->has_memory)
        return STATE_AFTER_CALL; /* so names alone decide */
    if (facts->waits.waits[thread].sleep.word)
        return STATE_ON_FUTEX;
    if (!top || !is_at_system_call(facts->process, top->pc))
        return STATE_RUNNING;
    return call_has_returned(facts->process, stack->thread, top) ? STATE_AFTER_CALL : STATE_IN_CALL;
}

/* Frames */

static const struct frame *next_owned_by(const struct crash_facts *facts,
                                         const struct thread_frames *stack,
                                         const struct frame *after, enum owner owner)
{
    for (size_t i = after ? after->level + 1 : stack->first; i < stack->frames.count; i++) {
        const struct frame *frame = &stack->frames.items[i];
        if (frame->machine->found_by != FOUND_BY_SCAN && frame->kind != FRAME_TAIL_CALL &&
            frame_ownership(facts, frame).owner == owner &&
            !is_interpreter_code(facts->program, frame->location))
            return frame;
    }
    return NULL;
}

static const char *call_name_of(const struct crash_facts *facts, const char *function)
{
    AUTO_BUFFER plain = {0};
    /* Rust's newer symbols have a method's type in brackets. */
    const size_t bracketed = *function == '<' ? name_bracketed_length(function) : 0;
    AUTO_FREE char *method =
        bracketed > 2 && !strstr(function, " as ")
            ? string_format("%.*s%s", (int)bracketed - 2, function + 1, function + bracketed)
            : NULL;
    append_plain_function(method ?: function, &plain);
    return public_call_name(buffer_text(&plain), &facts->program->arena);
}

/* The function of another module that a frame calls, or NULL. Its own frame may have no name, or
 * have gone with a tail call. */
static const char *imported_callee(const struct crash_facts *facts, const struct frame *frame)
{
    if (frame[-1].info->module == frame->info->module || frame->kind == FRAME_TAIL_CALL)
        return NULL;
    AUTO_FUNCTION_CODE code = function_code_of(facts, frame);
    AUTO_BUFFER name = {0};
    if (!code.call)
        return NULL;
    const struct instruction call = resolve_call(facts, code.call);
    return append_target_name(facts, &call, &name)
               ? call_name_of(facts, arena_printable(&facts->program->arena, buffer_span(&name)))
               : NULL;
}

/* The functions between the system call and `own`, which may be NULL, innermost first. */
static string_array callees_of(const struct crash_facts *facts, const struct thread_frames *stack,
                               const struct frame *own, size_t depth)
{
    string_array names = {0};
    const struct frame *top = &stack->frames.items[stack->first];
    for (const struct frame *frame = top; frame <= array_last(&stack->frames); frame++) {
        if (frame->physical - top->physical > depth || frame->machine->found_by == FOUND_BY_SCAN)
            break;
        const char *imported = frame == top ? NULL : imported_callee(facts, frame);
        if (imported)
            array_push(&names, imported);
        if (frame == own || is_interpreter_code(facts->program, frame->location))
            break;
        AUTO_BUFFER foreign = {0};
        if (facts->program->runtimes.language->append_stable_name(frame, &foreign))
            array_push(&names, arena_text(&facts->program->arena, buffer_span(&foreign)));
        else if (frame->location->function)
            array_push(&names, call_name_of(facts, frame->location->function));
    }
    return names;
}

static struct blocking blocking_of(const struct crash_facts *facts,
                                   const struct thread_frames *stack, const struct frame *own,
                                   enum thread_state state)
{
    static const enum activity_kind by_state[] = {ACTIVITY_RUN, ACTIVITY_RUN, ACTIVITY_CALL,
                                                  ACTIVITY_CONDITION};
    struct blocking blocking = {by_state[state], WAIT_NONE};
    if (state == STATE_RUNNING) {
        const char *innermost = stack->frames.items[stack->first].location->function ?: "";
        return strstr(innermost, "pthread_spin_lock") ? (struct blocking){ACTIVITY_YIELD, WAIT_NONE}
                                                      : blocking;
    }
    string_array names = callees_of(facts, stack, own, BLOCKING_DEPTH);
    if (!blocking_by_names(&names, state == STATE_ON_FUTEX, &blocking) && !facts->has_memory)
        blocking_by_names(&names, true, &blocking);
    array_deinit(&names);
    return blocking;
}

/* The jump that closes the smallest loop around the frame's pc; all zero if there is none. */
static struct instruction loop_around(const struct crash_facts *facts, const struct frame *frame)
{
    AUTO_FUNCTION_CODE code = function_code_of(facts, frame);
    const uint64_t pc = frame_code_address(frame);
    struct instruction best = {0};
    array_each (jump, &code.instructions)
        if (!jump->is_call && !jump->may_leave && jump->target &&
            range_holds((struct range){jump->target, jump->end}, pc) &&
            (!best.end || jump->end - jump->target < best.end - best.target))
            best = *jump;
    return best;
}

/* A running thread is somewhere else in each capture, but stays in the function with the loop. */
static const struct frame *looping_frame(const struct crash_facts *facts,
                                         const struct thread_frames *stack, const struct frame *own,
                                         enum owner owner)
{
    enum { FARTHEST_LOOP = 16 };
    const struct frame *frame = own;
    for (size_t i = 0; frame && i < FARTHEST_LOOP; i++) {
        const struct instruction loop = loop_around(facts, frame);
        if (loop.end && location_in_function(frame, loop.target) &&
            location_in_function(frame, loop.address))
            return frame;
        frame = next_owned_by(facts, stack, frame, owner);
    }
    return own;
}

/* Without a name, the start of the function stands for it, as the pc may move. */
static void append_signed_function(const struct crash_facts *facts, const struct frame *frame,
                                   struct buffer *out)
{
    const struct module *module = frame->info->module;
    const char *name = stable_name_of(frame);
    if (!frame->location->function && function_start_of(facts, frame))
        buffer_format(out, "%s+0x%" PRIx64, path_basename(module->path),
                      function_start_of(facts, frame) - module->bias);
    else if (strcmp(name, "main") == 0) /* as every program has one */
        buffer_format(out, "main in %s", path_basename(frame->location->file ?: module->path));
    else
        buffer_string(out, name);
}

static const char *signed_functions(const struct crash_facts *facts,
                                    const struct thread_frames *stack, const struct frame *frame,
                                    enum owner owner)
{
    AUTO_BUFFER text = {0};
    for (size_t i = 0; frame && i < SIGNED_FUNCTIONS; i++) {
        buffer_string(&text, i ? " from " : "");
        append_signed_function(facts, frame, &text);
        frame = next_owned_by(facts, stack, frame, owner);
    }
    return arena_printable(&facts->program->arena, buffer_span(&text));
}

/* A watchdog sleeps, has just sent its signal, or has nothing left to do. */
static bool may_watch(enum activity_kind kind, enum thread_state state)
{
    return kind <= ACTIVITY_CONDITION || (kind == ACTIVITY_RUN && state == STATE_AFTER_CALL);
}

/* An activity as the native frames tell it. */
struct native_activity {
    struct activity activity;
    size_t physical; /* of its own frame; SIZE_MAX without one */
};

static struct native_activity native_activity_of(const struct crash_facts *facts, size_t thread,
                                                 enum thread_state state)
{
    struct thread_frames stack = frames_at_work(facts, thread);
    struct native_activity native = {{ACTIVITY_RUN, .stable_name = ""}, SIZE_MAX};
    if (stack.first >= stack.frames.count) {
        array_deinit(&stack.frames);
        return native;
    }
    const enum owner owner =
        next_owned_by(facts, &stack, NULL, OWNER_PROGRAM) ? OWNER_PROGRAM : OWNER_DEPENDENCY;
    const struct frame *own = next_owned_by(facts, &stack, NULL, owner);
    const struct blocking blocking = blocking_of(facts, &stack, own, state);
    struct activity *activity = &native.activity;
    activity->kind = blocking.kind;
    activity->lock = blocking.lock;
    if (activity_is_blocked(activity)) {
        const struct frame *caller = own ?: next_own_frame(facts, &stack, NULL);
        string_array names = callees_of(facts, &stack, caller, caller ? SUMMARY_DEPTH : 1);
        activity->call = blocking_call(&names, blocking.lock);
        array_deinit(&names);
    }
    if (own) {
        native.physical = own->physical;
        activity->function = arena_printable_string(&facts->program->arena, stable_name_of(own));
        activity->file = own->location->file;
        activity->line = own->location->line;
        activity->is_of_program = owner == OWNER_PROGRAM;
        activity->is_watchdog = activity->is_of_program && facts->has_memory &&
                                may_watch(activity->kind, state) &&
                                frame_is_of_watchdog(facts, own);
        activity->stable_name = signed_functions(
            facts, &stack,
            activity_is_blocked(activity) ? own : looping_frame(facts, &stack, own, owner), owner);
    }
    for (const struct frame *frame = own; frame && activity->is_of_program;
         frame = next_owned_by(facts, &stack, frame, owner))
        activity->own_depth++;
    array_deinit(&stack.frames);
    return native;
}

/* Scripts */

static void take_script_wait(const struct crash_facts *facts, size_t thread,
                             struct script_frames frames, struct activity *activity)
{
    const struct futex_sleep *sleep = &facts->waits.waits[thread].sleep;
    if (!sleep->word)
        return;
    /* Without frames it is asked only about its global lock, which has a mutex of glibc's in it. */
    activity->script = facts->program->runtimes.interpreter->find_wait(
        program_stack(facts->program, thread - 1),
        facts->waits.waits[thread].on.kind ? (struct script_frames){0} : frames, sleep->word);
    if (!activity->script.name)
        return;
    activity->kind = activity->script.kind;
    activity->lock = activity->kind != ACTIVITY_LOCK ? WAIT_NONE
                     : activity->script.is_global    ? WAIT_GLOBAL_LOCK
                                                     : WAIT_SCRIPT_LOCK;
    activity->call = activity->script.call;
}

/* The script's frames stand for the interpreter's, unless it has called the program's native code.
 */
static void add_scripts(const struct crash_facts *facts, size_t thread, size_t own_physical,
                        struct activity *activity)
{
    const struct script_frames frames =
        stack_scripts(program_stack(facts->program, thread - 1)).frames;
    take_script_wait(facts, thread, frames, activity);
    const struct script_frame *own = own_script_frame(facts, frames), *first = NULL;
    AUTO_BUFFER names = {0};
    size_t count = 0;
    array_each (frame, &frames) {
        if (!script_may_be_own(frame) || (count++ >= SIGNED_FUNCTIONS && frame != own))
            continue;
        buffer_format(&names, "%s%s in %s", first ? " from " : "", frame->function,
                      path_basename(frame->file));
        first = first ?: frame;
    }
    if (!first)
        return;
    struct arena *arena = &facts->program->arena;
    activity->own_depth += count;
    if (activity->is_of_program && own_physical < first->physical) {
        activity->stable_name =
            arena_format(arena, "%s from %s", activity->stable_name, buffer_text(&names));
        return;
    }
    first = own ?: first;
    activity->is_watchdog = strcasestr(first->function, "watchdog");
    activity->function = first->function;
    activity->file = first->file;
    activity->line = first->line;
    activity->is_of_program = true;
    activity->stable_name = arena_text(arena, buffer_span(&names));
}

/* All threads */

static uint64_t stack_key(const struct crash_facts *facts, size_t thread, enum thread_state state)
{
    uint64_t key = hash_mix(state, thread == crashed_thread_number(facts) && facts->crashed.first);
    array_each (frame, &program_stack(facts->program, thread - 1)->physical.frames)
        key = hash_mix(key, frame->pc);
    return key;
}

/* The graph has read the lock itself, which says more than any name. */
static void take_known_wait(const struct wait *wait, struct activity *activity)
{
    if (waits_for_lock(wait)) {
        activity->kind = ACTIVITY_LOCK;
        activity->lock = wait->on.kind;
    } else if (wait->on.kind == WAIT_JOIN && activity->kind == ACTIVITY_CONDITION) {
        activity->kind = ACTIVITY_JOIN;
    }
}

struct activity *activities_of(const struct crash_facts *facts)
{
    struct program *program = facts->program;
    const size_t count = program->target->threads.count;
    struct activity *activities = allocate_zeroed(count + 1, sizeof *activities);
    for (size_t thread = 0; thread < count; thread++)
        program_stack(program, thread);
    program_prefetch(program, all_threads(program), SUMMARY_DEPTH, RECORD_ARGUMENTS);
    const bool has_scripts =
        program_gives(program, GIVES_REGISTERS) && program_has_scripts(program);
    struct map known = {0};
    for (size_t thread = 1; thread <= count; thread++) {
        const enum thread_state state = state_of(facts, thread);
        const uint64_t key = stack_key(facts, thread, state);
        struct native_activity *native = map_get(&known, key).pointer;
        if (!native) {
            native = arena_new(&program->arena, struct native_activity);
            *native = native_activity_of(facts, thread, state);
            map_put_pointer(&known, key, native);
        }
        activities[thread] = native->activity;
        if (!facts->has_memory)
            continue;
        take_known_wait(&facts->waits.waits[thread], &activities[thread]);
        if (has_scripts)
            add_scripts(facts, thread, native->physical, &activities[thread]);
    }
    map_deinit(&known);
    return activities;
}
