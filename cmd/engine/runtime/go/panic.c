/* Why a Go program died. It ends every failure with SIGABRT, and often on another thread: after a
 * fatal signal, each thread is sent SIGQUIT in turn. */
#include <signal.h>

#include "cmd/engine/cause/delivery.h"
#include "cmd/engine/runtime/go/go.h"

/* How well a thread accounts for the end of the process. */
enum evidence { NO_EVIDENCE, HANDLES_SIGNAL, FAILS, FAILS_AND_ENDS };

struct failure {
    enum evidence evidence;
    const struct machine_frame
        *frame; /* of fatalpanic or fatalthrow, or the handler's trampoline */
    struct delivery delivery;
};

static const struct go_code *code_in(struct program *program, const struct machine_frame *frame)
{
    return frame->is_trampoline ? NULL : go_code_at(program, frame_lookup_address(frame));
}

static bool is_relayed(const struct crash_analysis *analysis, const struct signal_info *signal)
{
    return signal->number == SIGQUIT && signal->sender_pid == analysis->process->target->pid;
}

static struct failure failure_of(struct crash_analysis *analysis, size_t thread)
{
    const struct call_stack *stack = program_stack(analysis->program, thread);
    const struct machine_frame *frames = stack->physical.frames.items;
    struct failure failure = {0};
    bool ends = false, is_handling = false;
    for (size_t i = 0; i + 1 < MIN(stack->physical.frames.count, SUMMARY_DEPTH); i++) {
        const struct go_code *code = code_in(analysis->program, &frames[i]);
        ends |= go_code_is(code, "runtime.dieFromSignal");
        is_handling |= go_code_is(code, "runtime.sighandler");
        if (go_code_is(code, "runtime.fatalpanic") || go_code_is(code, "runtime.fatalthrow"))
            return (struct failure){ends ? FAILS_AND_ENDS : FAILS, .frame = &frames[i]};
        if (!frames[i].is_trampoline || !is_handling)
            continue;
        is_handling = false;
        const struct delivery delivery = delivery_at(analysis, stack->thread, &frames[i], 0);
        const int32_t number = delivery.signal.number;
        if ((is_crash_signal(number) || number == SIGQUIT || number == SIGTRAP ||
             number == SIGSYS) &&
            !is_relayed(analysis, &delivery.signal))
            failure = (struct failure){HANDLES_SIGNAL, &frames[i], delivery};
    }
    return failure;
}

/* The trail's last frame that is in that physical one, or NULL. */
static const struct frame *frame_in(const struct trail *trail, const struct machine_frame *machine)
{
    const struct frame *found = NULL;
    array_each (frame, &trail->frames)
        if (frame->machine == machine)
            found = frame;
    return found;
}

static void start_after(struct crash_analysis *analysis, const struct frame *frame)
{
    analysis->crashed.first = (size_t)(frame - analysis->crashed.frames.items) + 1;
}

static bool find_thread(struct crash_analysis *analysis, const struct machine_frame *frame,
                        struct go_thread *out)
{
    const struct arch *arch = analysis->process->arch;
    return go_find_thread(analysis->process, frame->registers[arch->go.g],
                          analysis->crashed.stack->thread->thread_pointer,
                          frame->registers[arch->sp], out);
}

/* Where the runtime alone leads from the trail's start to sigpanic, takes the fault behind it. */
static bool take_fault(struct crash_analysis *analysis)
{
    const struct trail *trail = &analysis->crashed;
    const struct frame *frame = trail_find(trail, (const char *[]){"runtime.sigpanic", NULL});
    const struct frame *own = trail_next_own(analysis, trail, NULL);
    struct go_thread thread;
    struct signal_info fault;
    if (!frame || (own && own < frame) || frame == array_last(&trail->frames) ||
        !find_thread(analysis, frame->machine, &thread) ||
        !(go_noted_fault(analysis->process, thread.current, frame[1].pc, &fault) ||
          go_noted_fault(analysis->process, thread.g0, frame[1].pc, &fault)))
        return false;
    analysis->signal = fault;
    analysis->was_handled = true;
    analysis->interrupted = frame[1].machine;
    start_after(analysis, frame);
    return true;
}

static void read_text(struct crash_analysis *analysis, struct go_string text, struct buffer *out)
{
    enum { ENOUGH = 4096 }; /* more than a cause shows */
    process_read_string(analysis->process, text.address, MIN(text.size, ENOUGH), out);
}

static bool is_constant(struct crash_analysis *analysis, struct go_string text)
{
    const struct module *module = process_module_at(analysis->process, text.address);
    const struct segment *segment =
        module && module->binary ? elf_segment_at(module->binary->elf, text.address - module->bias)
                                 : NULL;
    return segment && !(segment->flags & PF_W);
}

static void explain_fatal_error(struct crash_analysis *analysis, const struct frame *fatalthrow)
{
    /* The other faults are told apart by registers, which are lost. */
    if (take_fault(analysis) && analysis->signal.number != SIGFPE &&
        analysis->signal.code != SI_KERNEL && explain_fault(analysis))
        return;
    AUTO_BUFFER text = {0};
    const struct go_string thrown = go_thrown_text(analysis->program, fatalthrow->machine + 1);
    read_text(analysis, thrown, &text);
    if (strcmp(buffer_text(&text), "stack overflow") == 0) {
        explain_recursion(analysis);
        return;
    }
    const bool is_deadlock = strstr(buffer_text(&text), "deadlock!");
    conclude(analysis, is_deadlock ? CAUSE_DEADLOCK : CAUSE_PANIC, "Go fatal error");
    if (!is_constant(analysis, thrown)) {
        append_program_text(analysis, thrown.address, thrown.size);
        return;
    }
    buffer_string(&analysis->text, ": ");
    append_line(analysis, buffer_span(&text));
    buffer_append(&analysis->identity, buffer_span(&text));
}

/* The runtime's own message, without the numbers and types that follow its first words. */
static struct span wording_of(const char *text)
{
    static const char prefix[] = "runtime error: ";
    size_t size = span_starts_with(span_of_string(text), prefix) ? strlen(prefix) : 0;
    size += strcspn(text + size, "0123456789[(:");
    while (size && text[size - 1] == ' ')
        size--;
    return (struct span){(const uint8_t *)text, size};
}

static void explain_runtime_error(struct crash_analysis *analysis, struct go_string message)
{
    AUTO_BUFFER text = {0};
    read_text(analysis, message, &text);
    const struct span wording = wording_of(buffer_text(&text));
    const bool is_elsewhere = take_fault(analysis) && analysis->signal.address >= NULL_REGION;
    if (span_starts_with(wording, "runtime error: invalid memory address"))
        analysis->kind = is_elsewhere ? CAUSE_BAD_ADDRESS : CAUSE_NULL_POINTER;
    else if (span_starts_with(wording, "runtime error: integer divide by zero"))
        analysis->kind = CAUSE_DIVISION_BY_ZERO;
    buffer_string(&analysis->text, text.size ? ": " : "");
    append_line(analysis, analysis->hides_numbers ? wording : buffer_span(&text));
    buffer_append(&analysis->identity, wording);
}

static struct go_level innermost_level(const struct go_code *code, uint64_t pc)
{
    go_level_array levels = {0};
    pclntab_levels(&code->module->table, &code->function, pc, &levels);
    const struct go_level level = levels.items[0];
    array_deinit(&levels);
    return level;
}

/* On how many earlier lines the frame's function calls what it is calling now. */
static size_t earlier_like_calls(struct crash_analysis *analysis, const struct frame *frame)
{
    const struct go_code *code = frame ? go_code_of(frame) : NULL;
    const uint64_t callee =
        code ? plan_for(&analysis->program->unwinder, frame->pc, false)->call_target : 0;
    if (!callee)
        return 0;
    const struct range range = code->function.code;
    const struct span bytes =
        span_slice(code_at(analysis->process, code->entry), 0, range.end - range.start);
    const struct go_level own = innermost_level(code, code->pc);
    struct map lines = {0};
    for (uint64_t end = 1, target; end <= bytes.size; end++) {
        if (!analysis->process->arch->ends_in_call(span_slice(bytes, 0, end), code->entry + end,
                                                   &target) ||
            truncate_to(target, analysis->process->arch->word_size) != callee)
            continue;
        const struct go_level other = innermost_level(code, range.start + end - 1);
        if (other.line < own.line && strcmp(other.function, own.function) == 0)
            map_put_number(&lines, other.line, 1);
    }
    const size_t count = lines.count;
    map_deinit(&lines);
    return count;
}

static void append_value(struct crash_analysis *analysis, const struct go_panic *panic)
{
    AUTO_BUFFER value = {0};
    buffer_byte(&value, '(');
    go_append_type_name(analysis->program, panic->type, &value);
    buffer_string(&value, ") ");
    if (analysis->hides_numbers || !go_append_scalar(analysis->process, panic, &value))
        buffer_string(&value, "...");
    buffer_string(&analysis->text, ": ");
    append_line(analysis, buffer_span(&value));
}

/* A text that was put together has values in it, so the call's order stands for it. */
static void explain_own_panic(struct crash_analysis *analysis, const struct go_panic *panic)
{
    if (panic->text.size)
        append_program_text(analysis, panic->text.address, panic->text.size);
    else if (panic->type)
        append_value(analysis, panic);
    if (is_constant(analysis, panic->text))
        read_text(analysis, panic->text, &analysis->identity);
    else
        buffer_uleb(
            &analysis->identity,
            earlier_like_calls(analysis, trail_next_own(analysis, &analysis->crashed, NULL)));
}

/* A deferred function may have panicked again, as test runners do. The first panic is the bug. */
static void explain_go_panic(struct crash_analysis *analysis, const struct frame *fatalpanic)
{
    const struct trail *trail = &analysis->crashed;
    struct go_thread thread;
    struct go_panic panic = {0};
    if (find_thread(analysis, fatalpanic->machine, &thread))
        go_first_panic(analysis->process, thread.current, &panic);
    for (const struct frame *frame = fatalpanic; frame < array_last(&trail->frames); frame++)
        if (go_code_is(go_code_of(frame), "runtime.gopanic"))
            start_after(analysis, frame);
    analysis->is_provisional = !panic.type;
    conclude(analysis, CAUSE_PANIC, "Go panic");
    const char *caller = trail->first < trail->frames.count
                             ? trail->frames.items[trail->first].location->function
                             : NULL;
    const struct span name = span_of_string(caller ?: "");
    if (span_starts_with(name, "runtime.") || span_starts_with(name, "internal/runtime/"))
        explain_runtime_error(analysis, panic.text);
    else
        explain_own_panic(analysis, &panic);
    if (panic.count > 1)
        buffer_format(&analysis->text, " [the first of %zu panics]", panic.count);
}

static struct failure turn_to_failure(struct crash_analysis *analysis)
{
    struct failure best = {0};
    /* If the runtime did not end the process, the thread that took the signal is to blame. */
    const bool may_be_other = !analysis->process->target->signal.number ||
                              trail_find(&(struct trail){.frames = analysis->crashed.frames},
                                         (const char *[]){"runtime.dieFromSignal", NULL});
    const size_t count = may_be_other ? analysis->process->target->threads.count : 1;
    for (size_t i = 0; i < count && best.evidence != FAILS_AND_ENDS; i++) {
        const struct failure failure = failure_of(analysis, i);
        if (failure.evidence > best.evidence) {
            best = failure;
            analysis->failed_thread = i;
        }
    }
    if (analysis->failed_thread) {
        array_deinit(&analysis->crashed.frames);
        analysis->crashed = trail_of(analysis, analysis->failed_thread);
    }
    return best;
}

bool go_explain(struct crash_analysis *analysis)
{
    if (!go_was_seen(analysis->program))
        return false;
    const struct failure failure = turn_to_failure(analysis);
    const struct frame *frame = frame_in(&analysis->crashed, failure.frame);
    if (!frame)
        return false;
    start_after(analysis, frame);
    analysis->interrupted = failure.frame + 1;
    analysis->is_signal_unknown = false;
    analysis->was_handled = failure.evidence == HANDLES_SIGNAL;
    analysis->was_trapped = failure.delivery.was_trapped;
    analysis->was_raised = failure.delivery.was_raised;
    analysis->signal =
        analysis->was_handled ? failure.delivery.signal : analysis->process->target->signal;
    if (analysis->was_handled)
        return false;
    if (go_code_is(go_code_of(frame), "runtime.fatalpanic"))
        explain_go_panic(analysis, frame);
    else
        explain_fatal_error(analysis, frame);
    analysis->place = analysis->place ?: trail_next_own(analysis, &analysis->crashed, NULL);
    return true;
}
