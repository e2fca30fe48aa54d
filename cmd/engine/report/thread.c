/* A thread's frames in a report, and those that are made only as they are read. */
#include "cmd/engine/report/builder.h"
#include "cmd/engine/runtime/coroutine/coroutine.h"
#include "cmd/engine/script_values.h"
#include "cmd/engine/stack/context.h"
#include "cmd/engine/stack/script.h"

/* A frame that is not held is unwound twice, since a report starts with how its stacks end. So
 * there is room for the most frames that fit in the usual stack of 8 MB. */
enum { MOST_HELD_FRAMES = 1 << 19, MOST_HELD_TEXT = 32 << 20, BATCH_FRAMES = 2048 };

/* A copy of the frames with their variables, if the report shows any. */
static struct script_frames with_variables(struct report_builder *builder,
                                           struct script_frames scripts)
{
    const struct report_options *options = builder->options;
    const struct script_request request = {
        &options->format, .arguments = options->arguments >= ARGUMENTS_SCALARS,
        .locals = options->locals,
        .summarizes_arguments = !options->locals && options->arguments != ARGUMENTS_ALL,
        .omits_special = true};
    if (!scripts.count || (!request.arguments && !request.locals))
        return scripts;
    struct arena *arena = &builder->report->arena;
    struct script_frame *frames = arena_copy(arena, scripts.items, scripts.count * sizeof *frames);
    for (size_t i = 0; i < scripts.count && !program_is_cancelled(builder->program); i++) {
        if (!frames[i].function)
            continue;
        const struct script_variables variables =
            script_variables_of(builder->program, &frames[i], &request, arena);
        frames[i].variables = arena_copy(arena, &variables, sizeof variables);
    }
    return (struct script_frames){frames, scripts.count};
}

void add_frames(struct report_builder *builder, struct call_stack *stack, struct range levels,
                struct script_frames *scripts, struct report_thread *out)
{
    const size_t count = levels.end - levels.start;
    if (!count)
        return;
    if (out->frames.count + count > out->frames.capacity) {
        out->frames.capacity = out->frames.capacity * 2 + count;
        out->frames.items =
            reallocate(out->frames.items, out->frames.capacity, sizeof *out->frames.items);
    }
    struct report_frame *frames = out->frames.items + out->frames.count;
    /* From the outside in, because a value on entry may be the caller's value on entry. */
    struct frame frame;
    for (size_t i = count; i--;) {
        if (!stack_frame(stack, levels.start + i, &frame))
            return;
        frames[i] = report_frame_of(builder, &frame);
        /* An overrun leaves the program's data where addresses were. */
        frames[i].hides_pc = builder->options->hides_values && frame.pc && !frame.location->module;
        frames[i].pc = frames[i].hides_pc ? 0 : frame.pc;
        if (!builder->options->no_scripts)
            frames[i].awaiters =
                frame_awaiters(&frame, builder->options->hides_values, &builder->report->arena);
    }
    out->frames.count += count;
    for (size_t i = 0; scripts->count && i < count && stack_frame(stack, levels.start + i, &frame);
         i++)
        if (frame.kind == FRAME_NORMAL)
            frames[i].scripts = with_variables(builder, scripts_take(scripts, frame.physical));
}

static void add_scripts(struct report_builder *builder, struct call_stack *stack,
                        struct report_thread *thread)
{
    const struct script_stack scripts = stack_scripts(stack);
    thread->holds_gil = scripts.holds_lock;
    thread->scripts = scripts.frames;
    if (!scripts.frames.count)
        return;
    struct script_frame *unplaced =
        arena_allocate(&builder->report->arena, scripts.frames.count * sizeof *unplaced);
    thread->unplaced_scripts.items = unplaced;
    array_each (script, &scripts.frames)
        if (script->physical == SCRIPT_UNPLACED)
            unplaced[thread->unplaced_scripts.count++] = *script;
    thread->unplaced_scripts = with_variables(builder, thread->unplaced_scripts);
}

static bool is_full(const struct report_builder *builder)
{
    return builder->options->deep_stacks == DEEP_STACKS_IN_BATCHES &&
           (builder->frames_held > MOST_HELD_FRAMES ||
            builder->report->arena.total > MOST_HELD_TEXT);
}

static void add_frames_up_to(struct report_builder *builder, struct call_stack *stack, size_t limit,
                             struct report_thread *thread)
{
    struct script_frames scripts = thread->scripts;
    struct range batch = {0, stack_depth(stack, MIN(limit, FIRST_PART_FRAMES))};
    for (;;) {
        add_frames(builder, stack, batch, &scripts, thread);
        if (thread->frames.count < FIRST_PART_FRAMES || thread->frames.count == batch.start)
            return;
        builder->frames_held += batch.end - batch.start;
        if (is_full(builder))
            break;
        batch.start = thread->frames.count;
        batch.end = stack_depth(stack, MIN(limit, batch.start + BATCH_FRAMES));
    }
    thread->frames_to_come = stack_depth(stack, limit) - thread->frames.count;
}

/* The levels of the frames that a slim core keeps. */
static size_t slim_level_count(struct call_stack *stack)
{
    const size_t physical = slim_frame_count(stack);
    if (physical == SIZE_MAX)
        return SIZE_MAX;
    size_t level = 0;
    for (struct frame frame; stack_frame(stack, level, &frame) && frame.physical < physical;)
        level++;
    return level;
}

static struct call_stack *stack_for(struct program *program, const struct report_options *options,
                                    size_t thread)
{
    return options->only_stacks ? program_shown_stack(program, thread)
                                : program_stack(program, thread);
}

void add_thread(struct report_builder *builder, size_t number)
{
    const struct report_options *options = builder->options;
    struct call_stack *stack = stack_for(builder->program, options, number);
    struct report_thread thread =
        report_thread_of(builder->program, number, &builder->report->arena);
    const size_t limit = options->frame_limit ?: SIZE_MAX;
    /* The scripts are placed among the frames that the listing has settled on. */
    const bool is_deep = stack_depth(stack, MIN(limit, FIRST_PART_FRAMES)) == FIRST_PART_FRAMES;
    if (!options->no_scripts)
        add_scripts(builder, stack, &thread);
    if (is_deep && options->deep_stacks == DEEP_STACKS_FOLDED && !options->frame_limit)
        add_folded_frames(builder, stack, &thread);
    else if (options->deep_stacks == DEEP_STACKS_CUT)
        add_frames_up_to(builder, stack, MIN(limit, slim_level_count(stack)), &thread);
    else
        add_frames_up_to(builder, stack, limit, &thread);
    entry_values_deinit(&stack->recent_values); /* for the next thread to reuse the memory */
    thread.end = stack->end;
    thread.unreadable_address = stack->unreadable_address;
    array_push(&builder->report->threads, thread);
}

static void read_batch(struct frame_reader *reader)
{
    struct program *program = reader->report->program;
    const struct report_options *options = &reader->report->options;
    program_set_options(program, (struct stack_options){options->unwind, options->past_main});
    until_sound (program) {
        struct report text = {0};
        struct report_builder builder = {program, options, .report = &text};
        struct call_stack *stack = stack_for(program, options, reader->thread->number - 1);
        struct script_frames scripts = reader->thread->scripts;
        const size_t first = reader->left.start;
        const size_t end = stack_depth(stack, MIN(reader->left.end, first + BATCH_FRAMES));
        arena_deinit(&reader->arena);
        reader->batch.frames.count = 0;
        add_frames(&builder, stack, (struct range){first, MAX(first, end)}, &scripts,
                   &reader->batch);
        reader->arena = text.arena;
        builder_deinit(&builder);
    }
    if (program_is_cancelled(program))
        reader->batch.frames.count = 0;
}

const struct report_frame *frame_reader_next(struct frame_reader *reader)
{
    if (reader->left.start >= reader->left.end)
        return NULL;
    if (reader->left.start < reader->thread->frames.count)
        return &reader->thread->frames.items[reader->left.start++];
    if (!reader->batch.frames.count ||
        array_last(&reader->batch.frames)->level < reader->left.start)
        read_batch(reader);
    const struct report_frame *frames = reader->batch.frames.items;
    return reader->batch.frames.count ? &frames[reader->left.start++ - frames->level] : NULL;
}

void frame_reader_deinit(struct frame_reader *reader)
{
    array_deinit(&reader->batch.frames);
    arena_deinit(&reader->arena);
}
