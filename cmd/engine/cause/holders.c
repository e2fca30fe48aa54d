#include "cmd/engine/cause/holders.h"

#include "cmd/engine/cause/activity.h"
#include "cmd/engine/cause/function_code.h"
#include "cmd/engine/cause/names.h"
#include "cmd/engine/stack/machine_walk.h"

/* In place of a thread's number, where the evidence fits several. */
#define SEVERAL UINT64_MAX

struct holder_search {
    const struct crash_facts *facts;
    struct map guarded;        /* the keys of the functions whose statics are awaited */
    struct map once_functions; /* the starts of those in which threads wait for a flag */
    struct map flags;          /* the addresses of these */
    struct map candidates;     /* a thread, by a function's key or a flag's address */
};

static void add_candidate(struct holder_search *search, uint64_t key, size_t thread)
{
    const uint64_t known = map_get(&search->candidates, key).number;
    map_put_number(&search->candidates, key, known && known != thread ? SEVERAL : thread);
}

static size_t only_candidate(const struct holder_search *search, uint64_t key)
{
    const uint64_t thread = key ? map_get(&search->candidates, key).number : 0;
    return thread == SEVERAL ? 0 : thread;
}

static bool is_named_with(const struct frame *frame, const char *part)
{
    return strstr(frame->location->function ?: "", part);
}

/* Guards of statics */

/* The same for every inlined copy. 0 without a name. */
static uint64_t function_key(const struct frame *frame)
{
    if (!frame->location->function)
        return 0;
    AUTO_BUFFER name = {0};
    buffer_string(&name, frame->location->function);
    buffer_string(&name, frame->location->file ?: "");
    return hash_bytes(buffer_span(&name));
}

/* The frame that waits for its static, or NULL. */
static const struct frame *guarded_frame(const struct thread_frames *stack)
{
    for (size_t i = stack->first; i + 1 < stack->frames.count; i++)
        if (is_named_with(&stack->frames.items[i], "__cxa_guard_acquire"))
            return &stack->frames.items[i + 1];
    return NULL;
}

/* Without DWARF the frame may be of a function that the static's was inlined into. */
static bool owns_guard(const struct crash_facts *facts, const struct frame *frame, uint64_t guard)
{
    if (frame->location->has_debug_information)
        return true;
    AUTO_BUFFER name = {0};
    append_data_name(facts, guard, &name);
    return frame->location->function && strstr(buffer_text(&name), frame->location->function);
}

/* No thread can be past a static that is not yet made, and the one that makes it is in its
 * function.
 */
static void look_for_initialiser(struct holder_search *search, const struct thread_frames *stack,
                                 size_t thread)
{
    const struct frame *waiting =
        search->facts->activities[thread].lock == WAIT_GUARD ? guarded_frame(stack) : NULL;
    array_each (frame, &stack->frames)
        if (frame != waiting && frame->machine->found_by != FOUND_BY_SCAN &&
            map_get(&search->guarded, function_key(frame)).number)
            add_candidate(search, function_key(frame), thread);
}

/* Once-flags */

/* The function that both waits for the flag and calls the initialiser. */
static const struct frame *once_frame(const struct thread_frames *stack)
{
    for (size_t i = stack->first; i < stack->frames.count; i++) {
        const struct frame *frame = &stack->frames.items[i];
        const struct module *module = frame->info->module;
        if (module && !module->is_vdso && frame->kind == FRAME_NORMAL &&
            !is_named_with(frame, "syscall") && !is_named_with(frame, "futex_wait"))
            return frame;
    }
    return NULL;
}

/* That function keeps the flag's address, to set it afterwards. */
static void look_for_flags(struct holder_search *search, const struct machine_frame *frame,
                           size_t thread)
{
    enum { LARGEST_FRAME = 1024 };
    const struct arch *arch = search->facts->process->arch;
    u64_array words = {0};
    add_frame_words(search->facts->process, frame, LARGEST_FRAME / arch->word_size, &words);
    array_each (word, &words)
        if (map_get(&search->flags, *word).number)
            add_candidate(search, *word, thread);
    array_deinit(&words);
}

static void look_for_once_caller(struct holder_search *search, const struct thread_frames *stack,
                                 size_t thread)
{
    const struct frame *waiting =
        search->facts->activities[thread].lock == WAIT_ONCE ? once_frame(stack) : NULL;
    array_each (frame, &stack->frames)
        if (frame != waiting && frame->kind == FRAME_NORMAL && !frame->machine->was_running &&
            frame->machine->found_by != FOUND_BY_SCAN &&
            map_get(&search->once_functions, function_start_of(search->facts, frame)).number)
            look_for_flags(search, frame->machine, thread);
}

/* The search */

/* The key under which the holder will be found, or 0. */
static uint64_t ask_for_holder(struct holder_search *search, size_t thread, enum wait_kind kind,
                               uint64_t object)
{
    struct thread_frames stack = frames_at_work(search->facts, thread);
    const struct frame *frame = kind == WAIT_GUARD ? guarded_frame(&stack) : once_frame(&stack);
    uint64_t key = 0;
    if (frame && kind == WAIT_GUARD && owns_guard(search->facts, frame, object)) {
        key = function_key(frame);
        if (key)
            map_put_number(&search->guarded, key, 1);
    } else if (frame && kind == WAIT_ONCE && function_start_of(search->facts, frame)) {
        key = object;
        map_put_number(&search->flags, key, 1);
        map_put_number(&search->once_functions, function_start_of(search->facts, frame), 1);
    }
    array_deinit(&stack.frames);
    return key;
}

static void find_initialisers(struct crash_facts *facts)
{
    struct wait_graph *graph = &facts->waits;
    struct holder_search search = {.facts = facts};
    AUTO_FREE uint64_t *keys = allocate_zeroed(graph->thread_count + 1, sizeof *keys);
    for (size_t thread = 1; thread <= graph->thread_count; thread++) {
        const struct futex_wait *on = &graph->waits[thread].on;
        if (on->kind == WAIT_GUARD || on->kind == WAIT_ONCE)
            keys[thread] = ask_for_holder(&search, thread, on->kind, on->object);
    }
    for (size_t thread = 1;
         (search.guarded.count || search.flags.count) && thread <= graph->thread_count; thread++) {
        struct thread_frames stack = frames_at_work(facts, thread);
        if (search.guarded.count)
            look_for_initialiser(&search, &stack, thread);
        if (search.flags.count)
            look_for_once_caller(&search, &stack, thread);
        array_deinit(&stack.frames);
    }
    for (size_t thread = 1; thread <= graph->thread_count; thread++)
        if (keys[thread])
            graph->waits[thread].holder = only_candidate(&search, keys[thread]);
    map_deinit(&search.guarded);
    map_deinit(&search.once_functions);
    map_deinit(&search.flags);
    map_deinit(&search.candidates);
}

/* An interpreter's locks */

struct numbered_thread {
    uint64_t thread_pointer;
    size_t number;
};
typedef ARRAY(struct numbered_thread) numbered_thread_array;

static size_t thread_with_pthread(const numbered_thread_array *threads, uint64_t pthread)
{
    const size_t below = array_count_up_to(threads, pthread - 1);
    return below < threads->count && pthread_matches(pthread, threads->items[below].thread_pointer)
               ? threads->items[below].number
               : 0;
}

static void find_script_holders(struct crash_facts *facts)
{
    struct wait_graph *graph = &facts->waits;
    numbered_thread_array threads = {0};
    for (size_t i = 0; i < graph->thread_count; i++)
        array_push(&threads, (struct numbered_thread){
                                 facts->program->target->threads.items[i].thread_pointer, i + 1});
    array_sort_by_key(&threads);
    for (size_t thread = 1; thread <= graph->thread_count; thread++) {
        struct wait *wait = &graph->waits[thread];
        if (wait->on.kind != WAIT_GLOBAL_LOCK && wait->on.kind != WAIT_SCRIPT_LOCK)
            continue;
        wait->holder = thread_with_pthread(&threads, facts->activities[thread].script.holder);
        /* Threads take turns with the global lock, so to wait for one that runs is to be healthy.
         */
        if (wait->on.kind == WAIT_GLOBAL_LOCK &&
            (!wait->holder || facts->activities[wait->holder].lock == WAIT_GLOBAL_LOCK ||
             !activity_is_blocked(&facts->activities[wait->holder])))
            *wait = (struct wait){.sleep = wait->sleep};
    }
    array_deinit(&threads);
}

/* LLVM's libraries */

/* libc++abi's guard has "pending" and "waiting" in its second byte, and then the initialiser's id
 * (cxa_guard_impl.h). A thread's frames also point at the guards that it holds. 0 unless one fits.
 */
static uint64_t awaited_llvm_guard(const struct crash_facts *facts, size_t thread)
{
    enum { AWAITED = 0x600, MOST_WORDS = 32 };
    struct thread_frames stack = frames_at_work(facts, thread);
    const struct frame *guarded = guarded_frame(&stack);
    u64_array words = {0};
    if (guarded)
        add_frame_words(facts->process, guarded[-1].machine, MOST_WORDS, &words);
    uint64_t found = 0, guard;
    const struct probe probe = target_start_probe(facts->process->target);
    array_each (word, &words)
        if (process_read_uint(facts->process, *word, 8, &guard) && (uint32_t)guard == AWAITED &&
            guard >> 32 && guard >> 32 != stack.stack->thread->lwp)
            found = found && found != *word ? SEVERAL : *word;
    target_end_probe(facts->process->target, probe);
    array_deinit(&words);
    array_deinit(&stack.frames);
    return found && found != SEVERAL && process_read_uint(facts->process, found, 8, &guard) ? found
                                                                                            : 0;
}

/* Their statics share one condition variable, and so do their flags, so the futex names neither.
 * Nor does it in Rust's older Once, which parks the thread. */
static void look_past_condition(const struct crash_facts *facts, size_t thread,
                                struct futex_wait *on)
{
    if ((on->kind != WAIT_GUARD && on->kind != WAIT_ONCE) ||
        !(sleeps_in(facts->program, thread - 1, "pthread_cond_") ||
          sleeps_in(facts->program, thread - 1, "::park")))
        return;
    const uint64_t guard = on->kind == WAIT_GUARD ? awaited_llvm_guard(facts, thread) : 0;
    if (guard)
        on->object = guard;
    else
        *on = (struct futex_wait){WAIT_OTHER_LOCK, thread, .lacks_object = true};
}

void add_waits_from_stacks(struct crash_facts *facts)
{
    struct wait_graph *graph = &facts->waits;
    for (size_t thread = 1; thread <= graph->thread_count; thread++) {
        const struct activity *activity = &facts->activities[thread];
        struct wait *wait = &graph->waits[thread];
        /* A waiter for the global lock wakes only to ask its holder again. */
        const bool is_global = activity->lock == WAIT_GLOBAL_LOCK;
        if (is_global || (!wait->on.kind && activity->lock && wait->sleep.is_asleep))
            wait->on = (struct futex_wait){
                activity->lock, activity->script.lock ?: wait->sleep.word,
                .is_timed = wait->sleep.is_timed && !is_global,
                .is_shared = !wait->sleep.is_private && activity->lock != WAIT_GUARD};
        look_past_condition(facts, thread, &wait->on);
    }
    find_initialisers(facts);
    find_script_holders(facts);
    wait_graph_count(graph);
}
