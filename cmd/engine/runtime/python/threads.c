/* The lists of interpreters, thread states and frames.
 *
 * Since 3.10 each call of the evaluation loop links a variable of its own into one of these lists.
 * Its address, the anchor, tells which native frame that call is, whatever the code is named. */
#include "cmd/engine/runtime/python/heap.h"

enum { OWNED_BY_LOOP = 3 }; /* FRAME_OWNED_BY_CSTACK, and FRAME_OWNED_BY_INTERPRETER in 3.14 */

/* False if it was visited before. */
static bool visit(struct python_heap *heap, uint64_t node)
{
    const bool is_new = !map_get(&heap->visited, node).number;
    map_put_number(&heap->visited, node, 1);
    return is_new;
}

static void add_gap(struct python_thread *thread)
{
    if (!thread->frames.count || array_last(&thread->frames)->shown.function ||
        array_last(&thread->frames)->anchor)
        array_push(&thread->frames, (struct python_frame){0});
}

static void add_frame(struct python_heap *heap, uint64_t frame, struct python_thread *thread)
{
    struct script_frame shown;
    if (python_describe_frame(heap, frame, &shown))
        array_push(&thread->frames, (struct python_frame){0, shown});
}

static void anchor_from(struct python_thread *thread, size_t first, uint64_t anchor)
{
    for (size_t i = first; i < thread->frames.count; i++)
        thread->frames.items[i].anchor = anchor;
}

static bool step(struct python_heap *heap, uint64_t node, enum python_field link, uint64_t *next)
{
    return visit(heap, node) && python_word(heap, node, link, next);
}

/* 3.9 and 3.10: a call of the loop runs one frame. */
static void read_frame_objects(struct python_heap *heap, uint64_t frame,
                               struct python_thread *thread)
{
    for (uint64_t next; frame; frame = next) {
        if (!step(heap, frame, PY_FRAME_PREVIOUS, &next)) {
            add_gap(thread);
            return;
        }
        add_frame(heap, frame, thread);
    }
}

/* 3.10: the CFrames match the frames only if they are as many. The root's link is never set. */
static void anchor_in_turn(struct python_heap *heap, uint64_t cframe, uint64_t root,
                           struct python_thread *thread)
{
    size_t count = 0;
    for (uint64_t next; cframe != root && step(heap, cframe, PY_CFRAME_PREVIOUS, &next);
         cframe = next)
        if (count++ < thread->frames.count)
            thread->frames.items[count - 1].anchor = cframe;
    if (cframe != root || count != thread->frames.count)
        anchor_from(thread, 0, 0);
}

/* 3.11: the frames of one call of the loop. The last is marked, and leads to the outer call's. */
static bool read_call(struct python_heap *heap, uint64_t cframe, uint64_t outer,
                      struct python_thread *thread)
{
    uint64_t frame, end, is_entry = false;
    if (!python_word(heap, cframe, PY_CFRAME_FRAME, &frame))
        return false;
    const bool knows_end = python_word(heap, outer, PY_CFRAME_FRAME, &end);
    if (!frame && knows_end && !end) /* a greenlet starts with a CFrame that runs nothing */
        return true;
    for (uint64_t next; !is_entry; frame = next) {
        if ((knows_end && frame == end) || !step(heap, frame, PY_FRAME_PREVIOUS, &next) ||
            !python_uint(heap, frame, PY_FRAME_IS_ENTRY, 1, &is_entry))
            return false;
        add_frame(heap, frame, thread);
    }
    return !knows_end || frame == end;
}

static void read_calls(struct python_heap *heap, uint64_t cframe, struct python_thread *thread)
{
    for (uint64_t outer; step(heap, cframe, PY_CFRAME_PREVIOUS, &outer); cframe = outer) {
        if (!outer)
            return;
        const size_t first = thread->frames.count;
        if (!read_call(heap, cframe, outer, thread))
            add_gap(thread);
        anchor_from(thread, first, cframe);
    }
    add_gap(thread);
}

/* 3.12 and later: each call's frames end with an entry frame, which is on the native stack. */
static void read_to_entries(struct python_heap *heap, uint64_t frame, struct python_thread *thread)
{
    size_t first = 0;
    for (uint64_t next, owner; frame; frame = next) {
        if (!step(heap, frame, PY_FRAME_PREVIOUS, &next) ||
            !python_uint(heap, frame, PY_FRAME_OWNER, 1, &owner))
            break;
        if (owner == OWNED_BY_LOOP) {
            anchor_from(thread, first, frame);
            first = thread->frames.count;
        } else {
            add_frame(heap, frame, thread);
        }
    }
    if (frame || first < thread->frames.count)
        add_gap(thread);
}

static bool read_frames(struct python_heap *heap, uint64_t state, struct python_thread *thread)
{
    const unsigned minor = heap->layout->minor;
    uint64_t frame = 0, cframe = 0;
    if (heap->layout->at[PY_THREAD_CFRAME] && !python_word(heap, state, PY_THREAD_CFRAME, &cframe))
        return false;
    if (minor == 11) {
        read_calls(heap, cframe, thread);
        return true;
    }
    if (!(minor == 12 ? python_word(heap, cframe, PY_CFRAME_FRAME, &frame)
                      : python_word(heap, state, PY_THREAD_FRAME, &frame)))
        return false;
    (minor <= 10 ? read_frame_objects : read_to_entries)(heap, frame, thread);
    if (minor == 10)
        anchor_in_turn(heap, cframe, state + heap->layout->at[PY_THREAD_ROOT_CFRAME], thread);
    return true;
}

/* Since 3.12 an interpreter may have a GIL of its own. 0 if it cannot be read. */
static uint64_t gil_of(struct python_heap *heap, uint64_t runtime, uint64_t interpreter)
{
    uint64_t gil = runtime + heap->layout->at[PY_RUNTIME_GIL];
    return heap->layout->minor < 12 || python_word(heap, interpreter, PY_INTERPRETER_GIL, &gil)
               ? gil
               : 0;
}

/* A thread state, or 0. */
static uint64_t gil_holder(struct python_heap *heap, uint64_t gil)
{
    uint64_t locked, holder;
    return python_uint(heap, gil, PY_GIL_LOCKED, 4, &locked) && locked == 1 &&
                   python_word(heap, gil, PY_GIL_HOLDER, &holder)
               ? holder
               : 0;
}

static void add_gil(struct python_heap *heap, uint64_t address, uint64_t holder)
{
    enum { MOST_GILS = 256 }; /* each waiting thread is compared with each */
    struct python_gil gil = {.address = address};
    if (!python_word(heap, holder, PY_THREAD_PTHREAD, &gil.holder_pthread))
        gil.holder_pthread = 0;
    if (address && heap->gils.count < MOST_GILS)
        array_push(&heap->gils, gil);
}

static void add_thread(struct python_heap *heap, struct python_thread thread)
{
    const size_t number = heap->threads.count;
    array_push(&heap->threads, thread);
    array_push(&heap->thread_keys, (struct python_thread_key){thread.pthread, number});
    if (!thread.frames.count)
        return;
    array_push(&heap->thread_keys,
               (struct python_thread_key){thread.frames.items[0].anchor, number});
    array_push(&heap->thread_keys,
               (struct python_thread_key){array_last(&thread.frames)->anchor, number});
}

static bool read_interpreter(struct python_heap *heap, uint64_t interpreter, uint64_t holder,
                             bool is_subinterpreter)
{
    uint64_t state;
    /* Only a subinterpreter lives on without a thread. */
    if (!python_word(heap, interpreter, PY_INTERPRETER_THREADS, &state) ||
        (!state && !is_subinterpreter))
        return false;
    for (uint64_t next, owner; state; state = next) {
        struct python_thread thread = {.is_of_subinterpreter = is_subinterpreter,
                                       .holds_gil = state == holder};
        if (!step(heap, state, PY_THREAD_NEXT, &next) ||
            !python_word(heap, state, PY_THREAD_INTERPRETER, &owner) || owner != interpreter ||
            !python_word(heap, state, PY_THREAD_PTHREAD, &thread.pthread))
            return false;
        if (!read_frames(heap, state, &thread))
            add_gap(&thread);
        add_thread(heap, thread);
    }
    return true;
}

void python_read_threads(struct python_heap *heap, uint64_t runtime)
{
    uint64_t interpreter = 0;
    heap->lacks_threads = !python_word(heap, runtime, PY_RUNTIME_INTERPRETERS, &interpreter);
    for (uint64_t next; interpreter; interpreter = next) {
        if (!step(heap, interpreter, PY_INTERPRETER_NEXT, &next)) {
            heap->lacks_threads = true;
            break;
        }
        const uint64_t gil = gil_of(heap, runtime, interpreter), holder = gil_holder(heap, gil);
        add_gil(heap, gil, holder);
        /* The main interpreter is the oldest, and so the last. */
        heap->lacks_threads |= !read_interpreter(heap, interpreter, holder, next != 0);
    }
    array_sort_by_key(&heap->thread_keys);
}

void python_heap_deinit(struct python_heap *heap)
{
    array_each (thread, &heap->threads)
        array_deinit(&thread->frames);
    array_deinit(&heap->threads);
    array_deinit(&heap->thread_keys);
    array_deinit(&heap->gils);
    map_deinit(&heap->visited);
    map_deinit(&heap->type_names);
    map_deinit(&heap->strings);
    map_deinit(&heap->classes);
    map_deinit(&heap->c_names);
    map_deinit(&heap->line_tables);
    map_deinit(&heap->lines);
    arena_deinit(&heap->arena);
}
