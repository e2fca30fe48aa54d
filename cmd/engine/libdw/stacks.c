#include "cmd/engine/libdw/stacks.h"

#include "cmd/engine/libdw/names.h"
#include "cmd/engine/libdw/walk.h"
#include "cmd/engine/stack/pc_info.h"
#include "core/base/child.h"
#include "core/base/text.h"

static const struct child_limits limits = {.seconds = 30, .megabytes = 8000};

/* The child's answer is a series of these, each a byte and then a block. */
enum record_kind { ANSWER_NAMES = 1, ANSWER_FRAME, ANSWER_END, ANSWER_CANNOT_UNWIND, ANSWER_LOSS };

struct job {
    struct program *program;
    Dwfl *dwfl;
    struct buffer *answer;
    struct map ends; /* by the pcs that have been named: one more than their stack_end */
    size_t thread;
    struct map thread_starts; /* the pcs that are in the code that starts a thread */
};

static size_t open_record(struct job *job, enum record_kind kind)
{
    buffer_byte(job->answer, kind);
    return buffer_open_block(job->answer);
}

static void append_text(struct buffer *out, const char *text)
{
    buffer_append(out, (struct span){(const uint8_t *)(text ?: ""), strlen(text ?: "") + 1});
}

static enum stack_end end_at(const struct program *program, uint64_t address, const char *function)
{
    if (!function || process_module_at(&program->process, address) != program->process.executable)
        return STACK_GOES_ON;
    if (strcmp(function, "main") == 0 && !program->options.past_main)
        return STACK_END_MAIN;
    return strcmp(function, "_start") == 0 ? STACK_END_OUTERMOST : STACK_GOES_ON;
}

/* On some processors, older C libraries give these no CFI. */
static bool starts_thread(const char *function)
{
    static const char *const names[] = {"thread_start", "__thread_start", "clone", "__clone"};
    for (size_t i = 0; function && i < COUNT_OF(names); i++)
        if (strcmp(function, names[i]) == 0)
            return true;
    return false;
}

static void send_loss(struct job *job, uint64_t address, enum dwarf_loss loss)
{
    if (loss == LOST_NOTHING)
        return;
    const size_t record = open_record(job, ANSWER_LOSS);
    buffer_uleb(job->answer, address);
    buffer_byte(job->answer, loss);
    buffer_close_block(job->answer, record);
}

/* Returns the end that the function's name implies. */
static enum stack_end send_names(struct job *job, const struct machine_frame *frame)
{
    const uint64_t key = hash_mix(frame->pc, 0) ^ frame->was_running;
    const uint64_t known = map_get(&job->ends, key).number, address = frame_lookup_address(frame);
    if (known || frame->is_trampoline)
        return known ? known - 1 : STACK_GOES_ON;
    /* What is known so far must outlive a failure here. */
    child_send(job->answer);
    struct program *program = job->program;
    location_array locations = {0};
    Dwfl_Module *module = dwfl_module_at(job->dwfl, &program->process, address);
    send_loss(job, address, name_address(module, address, &program->arena, &locations));
    locations.items[0].hides_address &= frame->was_running;
    const size_t record = open_record(job, ANSWER_NAMES);
    buffer_uleb(job->answer, frame->pc);
    buffer_byte(job->answer, frame->was_running);
    array_each (location, &locations) {
        append_text(job->answer, location->function);
        append_text(job->answer, location->file);
        append_text(job->answer, location->full_path);
        buffer_uleb(job->answer, location->line);
        buffer_byte(job->answer, location->hides_address);
    }
    buffer_close_block(job->answer, record);
    const enum stack_end end = end_at(program, address, array_last(&locations)->function);
    map_put_number(&job->ends, key, end + 1);
    if (starts_thread(array_last(&locations)->function))
        map_put_number(&job->thread_starts, frame->pc, 1);
    array_deinit(&locations);
    return end;
}

static enum stack_end send_frame(void *context, const struct walked_frame *frame)
{
    struct job *job = context;
    const size_t record = open_record(job, ANSWER_FRAME);
    buffer_uleb(job->answer, job->thread);
    buffer_uleb(job->answer, frame->machine.pc);
    buffer_uleb(job->answer, frame->sp);
    buffer_byte(job->answer, frame->machine.found_by);
    buffer_byte(job->answer, frame->machine.was_running);
    buffer_byte(job->answer, frame->machine.is_trampoline);
    buffer_close_block(job->answer, record);
    return send_names(job, &frame->machine);
}

static void send_stacks(struct job *job)
{
    const struct target *target = job->program->target;
    struct walker walker = {&job->program->process, job->dwfl, send_frame, .context = job};
    walker_attach(&walker);
    for (; job->thread < target->threads.count; job->thread++) {
        if (!walk_thread(&walker, &target->threads.items[job->thread]))
            buffer_close_block(job->answer, open_record(job, ANSWER_CANNOT_UNWIND));
        if (walker.end == STACK_END_NO_INFORMATION && walker.count > 1 &&
            map_get(&job->thread_starts, walker.last.machine.pc).number)
            walker.end = STACK_END_OUTERMOST;
        const size_t record = open_record(job, ANSWER_END);
        buffer_uleb(job->answer, job->thread);
        buffer_byte(job->answer, walker.end);
        buffer_uleb(job->answer,
                    walker.end == STACK_END_UNREADABLE ? walker.unreadable_address : 0);
        buffer_close_block(job->answer, record);
    }
}

/* In the child, where only libdw interprets the memory. */
static struct job start_job(const void *context, struct buffer *answer)
{
    struct program *program = *(struct program *const *)context;
    program->process.refuses_reads = false;
    program->session->diag.observer.progress = NULL;
    target_fetch_missed(program->target); /* nobody here can start over */
    return (struct job){program, dwfl_of_process(&program->process), .answer = answer};
}

static void unwind_in_child(const void *context, struct buffer *answer)
{
    struct job job = start_job(context, answer);
    send_stacks(&job);
}

static void name_in_child(const void *context, struct buffer *answer)
{
    struct job job = start_job(context, answer);
    for (size_t i = 0; i < job.program->target->threads.count; i++)
        array_each (frame, &job.program->stacks[i].physical.frames)
            send_names(&job, frame);
}

static const char *take_text(struct program *program, struct cursor *in)
{
    const char *text = cursor_string(in);
    return *text ? arena_printable_string(&program->arena, text) : NULL;
}

static void take_names(struct program *program, struct cursor *in)
{
    const uint64_t pc = cursor_uleb(in);
    const bool was_running = cursor_u8(in);
    location_array locations = {0};
    while (cursor_left(in)) {
        struct source_location location = {.function = take_text(program, in)};
        location.file = take_text(program, in);
        const char *full_path = cursor_string(in);
        location.full_path = *full_path ? arena_string(&program->arena, full_path) : NULL;
        location.line = (uint32_t)cursor_uleb(in);
        location.hides_address = cursor_u8(in);
        array_push(&locations, location);
    }
    if (locations.count)
        pc_info_supply(program, pc, !was_running, locations.items, locations.count);
    array_deinit(&locations);
}

static void take_loss(struct program *program, struct cursor *in)
{
    struct module *module = process_module_at(&program->process, cursor_uleb(in));
    struct binary *binary = module ? module_binary(&program->process, module) : NULL;
    struct elf_file *elf = binary ? binary_dwarf_file(binary) : NULL;
    const struct section *info = elf ? elf_section(elf, ".debug_info") : NULL;
    if (!info)
        return;
    struct diag *diag = &program->session->diag;
    const char *version = libdw()->dwfl_version(NULL);
    if (cursor_u8(in) == LOST_SPLIT_UNIT)
        diag_warn(diag,
                  "%s needs a .dwo file or .dwp package that libdw %s did not find: inline frames "
                  "will be missing",
                  elf->path, version);
    else
        diag_warn(diag,
                  "libdw %s cannot read the DWARF of %s: lines and inline frames will be missing%s",
                  version, elf->path,
                  info->compression == COMPRESSION_ZSTD
                      ? "; undo its zstd with 'objcopy --decompress-debug-sections'"
                      : "");
}

static void add_frame(struct call_stack *stack, struct walked_frame frame)
{
    const struct arch *arch = stack->program->process.arch;
    uint64_t *registers =
        arena_allocate(&stack->program->unwinder.frames, arch->register_count * sizeof *registers);
    registers[arch->pc] = frame.machine.pc;
    registers[arch->sp] = frame.sp;
    frame.machine.registers = registers;
    frame.machine.known = register_bit(arch->pc) | (frame.sp ? register_bit(arch->sp) : 0);
    if (stack->physical.frames.count)
        array_last(&stack->physical.frames)->cfa = frame.sp;
    array_push(&stack->physical.frames, frame.machine);
}

static void take_step(struct program *program, enum record_kind kind, struct cursor *in)
{
    const uint64_t thread = cursor_uleb(in);
    if (thread >= program->target->threads.count)
        return;
    struct call_stack *stack = &program->stacks[thread];
    if (kind == ANSWER_END) {
        const uint8_t end = cursor_u8(in);
        stack->end = stack->physical.end = MIN(end, STACK_END_CORRUPT);
        stack->unreadable_address = cursor_uleb(in);
        return;
    }
    struct walked_frame frame = {.machine.pc = cursor_uleb(in)};
    frame.sp = cursor_uleb(in);
    const uint8_t found_by = cursor_u8(in);
    frame.machine.found_by = MIN(found_by, FOUND_BY_SCAN);
    frame.machine.was_running = cursor_u8(in);
    frame.machine.is_trampoline = cursor_u8(in);
    add_frame(stack, frame);
}

static void take_answer(struct program *program, struct span answer)
{
    for (struct cursor in = cursor_over(answer); cursor_left(&in);) {
        const enum record_kind kind = cursor_u8(&in);
        struct cursor record = cursor_over(cursor_block(&in));
        if (in.failed)
            return;
        if (kind == ANSWER_NAMES)
            take_names(program, &record);
        else if (kind == ANSWER_LOSS)
            take_loss(program, &record);
        else if (kind == ANSWER_CANNOT_UNWIND)
            diag_warn(&program->session->diag,
                      "the installed libdw, %s, cannot unwind %s stacks: only the innermost frames "
                      "are shown",
                      libdw()->dwfl_version(NULL), program->process.arch->name);
        else
            take_step(program, kind, &record);
    }
}

static void ask_child(struct program *program, void (*work)(const void *, struct buffer *))
{
    struct diag *diag = &program->session->diag;
    AUTO_BUFFER answer = {0};
    struct child_limits cancellable = limits;
    cancellable.cancel = program_cancel(program);
    AUTO_ERROR error = {0};
    if (libdw())
        child_ask(cancellable, work, &program, &answer, &error);
    else
        error_set(&error, ERROR_NOT_FOUND, "0.188 or later is not installed (Debian's libdw1)");
    take_answer(program, buffer_span(&answer));
    if (error.code && error.code != ERROR_CANCELLED) {
        diag_warn(diag, "frames and names are missing, because libdw %s", error.message);
        diag->has_doubt = true;
    }
}

/* One child unwinds all the threads. */
static void read_stacks(struct program *program, size_t thread)
{
    (void)thread;
    const struct target *target = program->target;
    for (size_t i = 0; i < target->threads.count; i++)
        program->stacks[i] = (struct call_stack){program, &target->threads.items[i],
                                                 .end = STACK_END_NO_INFORMATION};
    diag_warn(&program->session->diag,
              "this %s core is read through libdw, which gives no values or tail calls",
              target->arch->name);
    ask_child(program, unwind_in_child);
    for (size_t i = 0; i < target->threads.count; i++)
        if (!program->stacks[i].physical.frames.count)
            add_frame(&program->stacks[i], innermost_frame(target, &target->threads.items[i]));
}

static void name_frames(struct program *program)
{
    ask_child(program, name_in_child);
}

const struct stack_source libdw_source = {
    .refusal = "This core is read through libdw, which gives only the frames.",
    .read_stack = read_stacks,
    .name_frames = name_frames};
