/* What a Python thread that sleeps on a futex waits for.
 *
 * The layouts are those of Include/internal/pycore_gil.h, Modules/_threadmodule.c and
 * Python/parking_lot.c. An RLock records its owner, and a Lock does not. */
#include "cmd/engine/runtime/python/python.h"
#include "cmd/engine/stack/machine_walk.h"
#include "core/base/file.h"

static struct script_wait wait_for_gil(const struct python_heap *heap, uint64_t word)
{
    /* After the holder come `locked`, `switch_number`, and twice a condition variable and its
     * mutex. */
    enum { CONDITION_OFFSET = 24, CONDITIONS_SIZE = 2 * 88 };
    array_each (gil, &heap->gils)
        if (word - (gil->address + heap->layout->at[PY_GIL_HOLDER] + CONDITION_OFFSET) <
            CONDITIONS_SIZE)
            return (struct script_wait){ACTIVITY_LOCK, "the GIL",           "take_gil",
                                        gil->address,  gil->holder_pthread, .is_global = true};
    return (struct script_wait){0};
}

/* The standard library builds all its other waits on a lock that the waiter holds itself. */
static struct script_wait wait_in_library(struct script_frames frames)
{
    static const struct {
        const char *file, *function, *call;
        enum activity_kind kind;
    } waits[] = {{"threading.py", "wait", "threading.wait", ACTIVITY_CONDITION},
                 {"threading.py", "join", "Thread.join", ACTIVITY_JOIN},
                 {"threading.py", "_wait_for_tstate_lock", "Thread.join", ACTIVITY_JOIN},
                 {"threading.py", "_shutdown", "Thread.join", ACTIVITY_JOIN},
                 {"queue.py", "get", "Queue.get", ACTIVITY_CONDITION},
                 {"queue.py", "put", "Queue.put", ACTIVITY_CONDITION},
                 {"queue.py", "join", "Queue.join", ACTIVITY_RESULT},
                 {"_base.py", "result", "Future.result", ACTIVITY_RESULT}};
    struct script_wait wait = {0};
    for (size_t depth = 0; depth < MIN(frames.count, 2); depth++) {
        const struct script_frame *frame = &frames.items[depth];
        if (!frame->is_of_library || (depth && !wait.name))
            break;
        for (size_t i = 0; i < COUNT_OF(waits); i++)
            if (strcmp(path_basename(frame->file), waits[i].file) == 0 &&
                strcmp(frame->function, waits[i].function) == 0 &&
                (depth || waits[i].kind == ACTIVITY_JOIN || !i))
                wait = (struct script_wait){waits[i].kind, waits[i].call, .call = waits[i].call};
    }
    return wait;
}

/* The first field of a lock object points at its semaphore. Later versions wait on a semaphore of
 * the thread's own, after the address of a PyMutex, which that field is or points at. */
static bool is_lock_object(struct python_heap *heap, uint64_t object, uint64_t word,
                           uint64_t parked)
{
    const uint64_t field = object + heap->layout->at[PY_OBJECT_SIZE];
    uint64_t first;
    return process_read_word(heap->process, field, &first) &&
           (first == word || (parked && (first == parked || field == parked))) &&
           (python_has_type(heap, object, "_thread.RLock") ||
            python_has_type(heap, object, "_thread.lock"));
}

/* The method that acquires it needs the object afterwards, so a frame near the top has it. */
static uint64_t find_lock_object(struct python_heap *heap, struct call_stack *stack, uint64_t word)
{
    enum { MOST_FRAMES = 12, MOST_WORDS = 48 };
    uint64_t parked = 0, found = 0;
    if (heap->layout->minor >= 13 && !process_read_word(heap->process, word - 8, &parked))
        parked = 0;
    u64_array objects = {0};
    array_push(&objects, parked - heap->layout->at[PY_OBJECT_SIZE]);
    const struct probe probe = target_start_probe(heap->process->target);
    for (size_t i = 0, tried = 0; !found && i < MIN(stack->physical.frames.count, MOST_FRAMES);
         i++) {
        add_frame_words(heap->process, &stack->physical.frames.items[i], MOST_WORDS, &objects);
        for (; !found && tried < objects.count; tried++)
            if (objects.items[tried] % 8 == 0 &&
                is_lock_object(heap, objects.items[tried], word, parked))
                found = objects.items[tried];
    }
    target_end_probe(heap->process->target, probe);
    array_deinit(&objects);
    /* Its type is read again too, so that a slim core has it. */
    map_deinit(&heap->type_names);
    return found && is_lock_object(heap, found, word, parked) ? found : 0;
}

struct script_wait python_find_wait(struct python_heap *heap, struct call_stack *stack,
                                    struct script_frames frames, uint64_t word)
{
    struct script_wait wait = wait_for_gil(heap, word);
    if (wait.name || !frames.count)
        return wait;
    wait = wait_in_library(frames);
    if (wait.name)
        return wait;
    const uint64_t object = find_lock_object(heap, stack, word);
    if (!object)
        return wait;
    if (!python_has_type(heap, object, "_thread.RLock"))
        return (struct script_wait){ACTIVITY_LOCK, "Lock", "Lock.acquire", .lock = object};
    wait = (struct script_wait){ACTIVITY_LOCK, "RLock", "RLock.acquire", .lock = object};
    if (!process_read_word(heap->process, object + heap->layout->at[PY_OBJECT_SIZE] + 8,
                           &wait.holder))
        wait.holder = 0;
    return wait;
}
