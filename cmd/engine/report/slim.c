#include "cmd/engine/cause/summary.h"
#include "cmd/engine/report/builder.h"
#include "cmd/engine/report/environment.h"
#include "cmd/engine/report/hiding.h"
#include "cmd/engine/stack/attach.h"
#include "cmd/engine/stack/machine_walk.h"
#include "core/dump/writer.h"

enum { LINK_ENTRY_SIZE = 2048, SMALL_DATA = 64 << 10, LARGEST_FRAME = 64 << 20 };
/* Past this much of one stack, a recursion is not worth its room. */
enum { STACK_BUDGET = 256 << 10 };

static void keep(range_array *kept, uint64_t start, uint64_t size)
{
    array_push(kept, (struct range){start / ELF_PAGE_SIZE * ELF_PAGE_SIZE,
                                    saturating_add(start, size + ELF_PAGE_SIZE - 1) /
                                        ELF_PAGE_SIZE * ELF_PAGE_SIZE});
}

static uint64_t frame_size(const struct arch *arch, const struct machine_frame *frame)
{
    const uint64_t size = frame->cfa - frame->registers[arch->sp];
    return size <= LARGEST_FRAME ? size : 0;
}

/* The cut comes after the frames that a summary rests on, and only within a recursion. */
size_t slim_frame_count(const struct call_stack *stack)
{
    if (stack->physical.frames.count <= FIRST_PART_FRAMES)
        return SIZE_MAX;
    AUTO_MACHINE_WALK walk = {.stack = stack};
    struct map seen = {0};
    uint64_t repeated_size = 0;
    const struct machine_frame *frame;
    while ((frame = machine_walk_next(&walk)) &&
           (repeated_size <= STACK_BUDGET || walk.count < FIRST_PART_FRAMES)) {
        /* No frame is smaller, although its size may be unknown. */
        const struct arch *arch = stack->program->process.arch;
        if (map_get(&seen, frame->pc).number)
            repeated_size += MAX(frame_size(arch, frame), arch->word_size);
        map_put_number(&seen, frame->pc, 1);
    }
    map_deinit(&seen);
    return frame ? walk.count : SIZE_MAX;
}

/* Of a recursion's frames past the budget, only the pages that were read stay. */
static void keep_frames(const struct arch *arch, const struct stack *stack, range_array *kept)
{
    struct map seen = {0};
    uint64_t repeated_size = 0;
    array_each (frame, &stack->frames) {
        const bool repeats = map_get(&seen, frame->pc).number;
        map_put_number(&seen, frame->pc, 1);
        repeated_size += repeats ? frame_size(arch, frame) : 0;
        if (!repeats || repeated_size <= STACK_BUDGET)
            keep(kept, frame->registers[arch->sp] - RED_ZONE,
                 frame_size(arch, frame) + 2 * RED_ZONE);
    }
    map_deinit(&seen);
}

static void keep_stacks_without_unwinding(struct program *program, range_array *kept)
{
    program_set_options(program, (struct stack_options){.past_main = true});
    for (size_t i = 0; i < program->target->threads.count; i++)
        keep_frames(program->process.arch, &program_stack(program, i)->physical, kept);
}

static void keep_stacks(struct program *program, range_array *kept, struct buffer *rows)
{
    const struct arch *arch = program->process.arch;
    struct unwinder unwinder = {&program->process, &program->session->cfi, .past_main = true,
                                .rows_used = rows, .runtime = program->unwinder.runtime};
    array_each (thread, &program->process.target->threads) {
        const struct registers registers = thread_registers(thread, arch);
        struct stack stack;
        const size_t number = (size_t)(thread - program->target->threads.items);
        const size_t most = slim_frame_count(program_stack(program, number));
        unwind_stack(&unwinder, &registers, most, &stack);
        keep_frames(arch, &stack, kept);
        array_deinit(&stack.frames);
        arena_deinit(&unwinder.frames);
        keep(kept, thread->thread_pointer - ELF_PAGE_SIZE, 2 * ELF_PAGE_SIZE);
    }
    unwinder_deinit(&unwinder);
}

/* gdb finds libraries and threads through the data of the dynamic linker and of libc. */
static void keep_modules(const struct process *process, range_array *kept)
{
    array_each (each, &process->modules) {
        const struct module *module = *each;
        keep(kept, module->range.start, module->is_vdso ? SMALL_DATA : ELF_PAGE_SIZE);
        keep(kept, module->link_entry, LINK_ENTRY_SIZE);
        /* Where the file is gone, the core's copy is all there is. */
        if (module->binary && module->state >= MODULE_MISMATCHED)
            keep(kept, module->range.start, module->range.end - module->range.start);
        array_each (segment, &module->segments)
            if ((segment->flags & PF_W) && segment->file_size <= SMALL_DATA)
                keep(kept, segment->address + module->bias, MIN(segment->memory_size, SMALL_DATA));
    }
}

/* The dots keep it from reading as a command that had no arguments. NULL if it had none. */
static char *shortened_command(struct program *program)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    const char *word = command_without_arguments(&program->process, &arena);
    return span_equal(span_of_string(word), program->target->command)
               ? NULL
               : string_format("%s ...", word);
}

/* The code around each pc, and the constant strings that were shown. */
static void keep_constants(struct process *process, range_array *ranges, struct buffer *out)
{
    ranges_normalize(ranges);
    array_each (range, ranges) {
        AUTO_BUFFER bytes = {0};
        while (range->start + bytes.size < range->end &&
               process_read(process, range->start + bytes.size, buffer_room(&bytes, 1), 1) ==
                   READ_OK)
            bytes.size++;
        excerpt_write((struct excerpt){range->start, buffer_span(&bytes)}, out);
    }
}

static void plan_once(struct slim *slim, struct program *program,
                      const struct report_options *options)
{
    *slim = (struct slim){.program = program};
    range_array constants = {0};
    struct environment environment;
    if (!options->keeps_environment) {
        slim->command = shortened_command(program);
        environment_watch(&environment, &program->process);
    }
    program->target->pages_read = &slim->kept;
    program->target->constants_read = &constants;
    program_reload(program, program->process.given);
    /* Whoever opens the result may have printers or not. */
    struct report_options both = *options;
    both.keeps_raw = both.goroutines = true;
    both.deep_stacks = DEEP_STACKS_CUT;
    struct report report;
    program->heap_answers = &slim->excerpts[EXCERPT_HEAP];
    report_build(program, &both, &report, NULL);
    program->heap_answers = NULL;
    slim->verdict = report.verdict;
    report_deinit(&report);
    if (!options->keeps_environment)
        slim->left_out = environment_unread(&environment);
    until_sound (program) {
        slim->excerpts[EXCERPT_CALL].size = 0;
        summary_keep_calls(program, &slim->excerpts[EXCERPT_CALL]);
    }
    if (!program_gives(program, GIVES_UNWINDING))
        keep_stacks_without_unwinding(program, &slim->kept);
    else
        keep_stacks(program, &slim->kept, &slim->excerpts[EXCERPT_CFI_ROW]);
    keep_modules(&program->process, &slim->kept);
    target_write_whole_regions(program->target, &slim->excerpts[EXCERPT_REGION]);
    program->target->pages_read = program->target->constants_read = NULL;
    keep_constants(&program->process, &constants, &slim->excerpts[EXCERPT_CONSTANTS]);
    array_deinit(&constants);
    ranges_normalize(&slim->kept);
}

bool slim_plan(struct slim *slim, struct program *program, const struct report_options *options,
               struct error *error)
{
    *slim = (struct slim){0};
    bool lacks_pages;
    uint8_t retakes;
    /* The report may take another snapshot in the middle of a plan. */
    do {
        slim_deinit(slim);
        retakes = program->retake_count;
        plan_once(slim, program, options);
        lacks_pages = program_drop_later_pages(program, &slim->kept);
    } while (retakes != program->retake_count || (lacks_pages && program_retake(program)));
    if (lacks_pages)
        diag_warn(&program->session->diag, "some memory was left out, as it was not read while the "
                                           "process stood still; --hold keeps it");
    verdict_doubt_if(&slim->verdict, lacks_pages, DOUBT_ENDED_EARLY);
    return !program_is_cancelled(program) || error_cancelled(error);
}

bool slim_write(const struct slim *slim, FILE *stream, struct error *error)
{
    range_array kept = ranges_without(&slim->kept, &slim->left_out);
    const bool is_written = write_partial_core(slim->program->target, &kept, slim->excerpts,
                                               slim->command, stream, error);
    array_deinit(&kept);
    return is_written;
}

void slim_deinit(struct slim *slim)
{
    array_deinit(&slim->kept);
    array_deinit(&slim->left_out);
    free(slim->command);
    for (size_t kind = 0; kind < EXCERPT_KIND_COUNT; kind++)
        buffer_deinit(&slim->excerpts[kind]);
}
