/* Which thread states a native thread runs, and which native frame runs each of their frames. */
#include "cmd/engine/runtime/python/python.h"
#include "cmd/engine/stack/machine_walk.h"

/* A native frame in the interpreter's module. */
struct native_frame {
    struct range extent;
    uint32_t physical;
};

struct placer {
    const struct python_interpreter *interpreter;
    const struct python_heap *heap;
    struct call_stack *stack;
    ARRAY(struct native_frame) natives; /* by address */
    bool runs_loop;                     /* one of them is of the evaluation loop */
    ARRAY(struct python_frame) frames;
};

static bool is_in_interpreter(const struct placer *placer, const struct machine_frame *frame)
{
    return process_module_at(placer->heap->process, frame_lookup_address(frame)) ==
           placer->interpreter->module;
}

static void list_natives(struct placer *placer)
{
    const struct arch *arch = placer->heap->process->arch;
    AUTO_MACHINE_WALK walk = {.stack = placer->stack};
    for (const struct machine_frame *frame; (frame = machine_walk_next(&walk));) {
        if (frame->found_by == FOUND_BY_SCAN || !(frame->known & register_bit(arch->sp)) ||
            !is_in_interpreter(placer, frame))
            continue;
        array_push(&placer->natives, (struct native_frame){{frame->registers[arch->sp], frame->cfa},
                                                           (uint32_t)walk.count - 1});
        placer->runs_loop |= range_holds(placer->interpreter->loop, frame_lookup_address(frame));
    }
    array_sort_by_key(&placer->natives);
}

static uint32_t holder_of(const struct placer *placer, uint64_t anchor)
{
    const size_t below = array_count_up_to(&placer->natives, anchor);
    const struct native_frame *native = below ? &placer->natives.items[below - 1] : NULL;
    return native && range_holds(native->extent, anchor) ? native->physical : SCRIPT_UNPLACED;
}

static bool was_made_by(const struct python_thread *state, const struct thread *thread)
{
    return pthread_matches(state->pthread, thread->thread_pointer);
}

static bool runs(const struct placer *placer, const struct python_thread *state)
{
    if (was_made_by(state, placer->stack->thread) &&
        (!state->is_of_subinterpreter || !state->frames.count))
        return true;
    return state->frames.count &&
           (holder_of(placer, state->frames.items[0].anchor) != SCRIPT_UNPLACED ||
            holder_of(placer, array_last(&state->frames)->anchor) != SCRIPT_UNPLACED);
}

static void add_states_in(const struct python_heap *heap, struct range range, u64_array *out)
{
    if (!range.start)
        return;
    for (size_t i = array_count_up_to(&heap->thread_keys, range.start - 1);
         i < heap->thread_keys.count && heap->thread_keys.items[i].address < range.end; i++)
        array_push(out, heap->thread_keys.items[i].thread);
}

/* The numbers of the thread states that it may run, in order. Some repeat. */
static u64_array likely_states(const struct placer *placer)
{
    const uint64_t end = placer->stack->thread->thread_pointer + 1;
    u64_array numbers = {0};
    add_states_in(placer->heap, (struct range){end - ELF_PAGE_SIZE, end}, &numbers);
    uint64_t reached = 0; /* the frames of a damaged stack may overlap */
    array_each (native, &placer->natives) {
        add_states_in(placer->heap,
                      (struct range){MAX(native->extent.start, reached), native->extent.end},
                      &numbers);
        reached = MAX(reached, native->extent.end);
    }
    array_sort_by_key(&numbers);
    return numbers;
}

static bool is_in_loop(const struct placer *placer, const struct machine_frame *frame)
{
    const struct module *module = placer->interpreter->module;
    const uint64_t address = frame_lookup_address(frame);
    struct symbol symbol;
    return range_holds(placer->interpreter->loop, address) ||
           (is_in_interpreter(placer, frame) &&
            symbols_at(binary_symbols(module->binary), address - module->bias, &symbol) &&
            starts_with(symbol.name, "_PyEval_EvalFrameDefault.cold"));
}

static bool runs_subinterpreter(const struct python_heap *heap)
{
    array_each (state, &heap->threads)
        if (state->is_of_subinterpreter && state->frames.count)
            return true;
    return false;
}

/* 3.9 has no anchors, so the calls of the loop are counted. Only the innermost can be without a
 * frame, on its way in or out. */
static void place_by_count(struct placer *placer)
{
    AUTO_MACHINE_WALK walk = {.stack = placer->stack};
    const size_t count = placer->frames.count;
    u64_array calls = {0};
    bool is_sure = true;
    for (const struct machine_frame *frame; (frame = machine_walk_next(&walk));) {
        is_sure &= frame->found_by != FOUND_BY_SCAN;
        if (is_in_loop(placer, frame))
            array_push(&calls, walk.count - 1);
    }
    is_sure &= walk.part->end == STACK_END_MAIN || walk.part->end == STACK_END_OUTERMOST;
    array_each (frame, &placer->frames)
        is_sure &= frame->shown.function != NULL;
    if (runs_subinterpreter(placer->heap) && calls.count > count) {
        /* Its frames are the inner ones, but nothing says which thread runs them. */
        array_push(&placer->frames, (struct python_frame){0});
        memmove(placer->frames.items + 1, placer->frames.items,
                count * sizeof(struct python_frame));
        placer->frames.items[0] = (struct python_frame){.shown.physical = SCRIPT_UNPLACED};
    } else if (is_sure && calls.items && calls.count - count <= 1) {
        for (size_t i = 0; i < count; i++)
            placer->frames.items[i].shown.physical = (uint32_t)calls.items[calls.count - count + i];
    }
    array_deinit(&calls);
}

/* Whether it has no frames because its thread state was cut off, or was misread. */
static bool may_have_lost_state(const struct placer *placer)
{
    return !placer->frames.count &&
           (placer->runs_loop || (placer->heap->lacks_threads && placer->natives.count));
}

struct script_stack python_stack_of(const struct python_interpreter *interpreter,
                                    struct python_heap *heap, struct call_stack *stack)
{
    struct placer placer = {interpreter, heap, .stack = stack};
    struct script_stack result = {0};
    size_t state_count = 0;
    list_natives(&placer);
    u64_array numbers = likely_states(&placer);
    array_each (number, &numbers) {
        const struct python_thread *state = &heap->threads.items[*number];
        if ((number > numbers.items && *number == number[-1]) || !runs(&placer, state))
            continue;
        result.holds_lock |= state->holds_gil;
        state_count += state->frames.count > 0;
        array_each (frame, &state->frames)
            array_push(&placer.frames, *frame);
    }
    array_deinit(&numbers);
    if (may_have_lost_state(&placer))
        array_push(&placer.frames, (struct python_frame){0});
    /* Interpreters that call each other share the native stack, which grows down. */
    if (state_count > 1)
        array_sort_by_key(&placer.frames);
    array_each (frame, &placer.frames)
        frame->shown.physical = holder_of(&placer, frame->anchor);
    if (interpreter->layout.minor == 9)
        place_by_count(&placer);
    struct script_frame *frames =
        arena_allocate(&heap->arena, placer.frames.count * sizeof *frames);
    array_each (frame, &placer.frames)
        frames[result.frames.count++] = frame->shown;
    result.frames.items = frames;
    array_deinit(&placer.natives);
    array_deinit(&placer.frames);
    return result;
}
