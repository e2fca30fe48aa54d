/* Why a Go program died. It ends every failure with SIGABRT, and often on another thread: after a
 * fatal signal, each thread is sent SIGQUIT in turn. */
#include <signal.h>

#include "cmd/engine/cause/delivery.h"
#include "cmd/engine/cause/failed_thread.h"
#include "cmd/engine/cause/recognisers.h"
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

static bool is_relayed(const struct crash_facts *facts, const struct signal_info *signal)
{
    return signal->number == SIGQUIT && signal->sender_pid == facts->process->target->pid;
}

static struct failure failure_of(const struct crash_facts *facts, size_t thread)
{
    const struct call_stack *stack = program_stack(facts->program, thread);
    const struct machine_frame *frames = stack->physical.frames.items;
    struct failure failure = {0};
    bool ends = false, is_handling = false;
    for (size_t i = 0; i + 1 < MIN(stack->physical.frames.count, SUMMARY_DEPTH); i++) {
        const struct go_code *code = code_in(facts->program, &frames[i]);
        ends |= go_code_is(code, "runtime.dieFromSignal");
        is_handling |= go_code_is(code, "runtime.sighandler");
        if (go_code_is(code, "runtime.fatalpanic") || go_code_is(code, "runtime.fatalthrow"))
            return (struct failure){ends ? FAILS_AND_ENDS : FAILS, .frame = &frames[i]};
        if (!frames[i].is_trampoline || !is_handling)
            continue;
        is_handling = false;
        const struct delivery delivery = delivery_at(facts, stack->thread, &frames[i], 0);
        const int32_t number = delivery.signal.number;
        if ((is_crash_signal(number) || number == SIGQUIT || number == SIGTRAP ||
             number == SIGSYS) &&
            !is_relayed(facts, &delivery.signal))
            failure = (struct failure){HANDLES_SIGNAL, &frames[i], delivery};
    }
    return failure;
}

/* The last frame that is in that physical one, or NULL. */
static const struct frame *frame_in(const struct thread_frames *stack,
                                    const struct machine_frame *machine)
{
    const struct frame *found = NULL;
    array_each (frame, &stack->frames)
        if (frame->machine == machine)
            found = frame;
    return found;
}

static void start_after(struct crash_facts *facts, const struct frame *frame)
{
    facts->crashed.first = frame->level + 1;
}

static bool find_thread(const struct crash_facts *facts, const struct machine_frame *frame,
                        struct go_thread *out)
{
    const struct arch *arch = facts->process->arch;
    return go_find_thread(facts->process, frame->registers[arch->go.g],
                          facts->crashed.stack->thread->thread_pointer, frame->registers[arch->sp],
                          out);
}

static bool is_untested(const struct frame *frame)
{
    return go_code_of(frame) && go_is_untested(frame->info->module);
}

/* Where the runtime alone leads from the first frame to sigpanic, takes the fault behind it. */
static void take_fault(struct crash_facts *facts)
{
    const struct thread_frames *stack = &facts->crashed;
    const struct frame *frame = FRAME_NAMED(stack, "runtime.sigpanic");
    const struct frame *own = next_own_frame(facts, stack, NULL);
    struct go_thread thread;
    struct signal_info fault;
    if (!frame || (own && own < frame) || frame == array_last(&stack->frames))
        return;
    if (!find_thread(facts, frame->machine, &thread) ||
        !(go_noted_fault(facts->process, thread.current, frame[1].pc, &fault) ||
          go_noted_fault(facts->process, thread.g0, frame[1].pc, &fault))) {
        /* A later fault may have replaced the note, but so may a later Go have moved it. */
        facts->has_unknown_layout |= is_untested(frame);
        return;
    }
    facts->signal = fault;
    facts->was_handled = true;
    facts->interrupted = frame[1].machine;
    start_after(facts, frame);
}

static void read_text(const struct crash_facts *facts, struct go_string text, struct buffer *out)
{
    enum { ENOUGH = 4096 }; /* more than a cause shows */
    process_read_string(facts->process, text.address, MIN(text.size, ENOUGH), out);
}

static bool is_constant(const struct crash_facts *facts, struct go_string text)
{
    const struct module *module = process_module_at(facts->process, text.address);
    const struct segment *segment =
        module && module->binary ? elf_segment_at(module->binary->elf, text.address - module->bias)
                                 : NULL;
    return segment && !(segment->flags & PF_W);
}

/* Without its detail a signature is provisional, whatever debug files come later. */
static bool withhold(struct finding *out, const char *what)
{
    add_constant(out, " [its %s cannot be read]", what);
    out->cause.detail = (struct span){0};
    return true;
}

static bool explain_fatal_error(const struct crash_facts *facts, const struct frame *fatalthrow,
                                struct finding *out)
{
    /* A fault is left to its recogniser, unless that needs registers, which are lost. */
    const struct signal_info *signal = &facts->signal;
    if (facts->was_handled && signal_is_fault(signal) && signal->number != SIGFPE &&
        signal->code != SI_KERNEL)
        return false;
    AUTO_BUFFER text = {0};
    const struct go_string thrown = go_thrown_text(facts->program, fatalthrow->machine + 1);
    read_text(facts, thrown, &text);
    if (strcmp(buffer_text(&text), "stack overflow") == 0) {
        conclude_overflow(facts, out);
        return true;
    }
    const bool is_deadlock = strstr(buffer_text(&text), "deadlock!");
    conclude(out, is_deadlock ? CAUSE_DEADLOCK : CAUSE_PANIC, "Go fatal error");
    if (!text.size || text.size != thrown.size)
        return withhold(out, "text");
    if (is_constant(facts, thrown)) {
        quote_constant(out, buffer_text(&text));
        set_detail(out, buffer_span(&text));
    } else {
        quote_memory(facts, out, thrown.address, thrown.size);
    }
    return true;
}

/* The runtime's own message, without the numbers and types that follow its first words. */
static struct span wording_of(const char *text)
{
    static const char prefix[] = "runtime error: ";
    size_t size = starts_with(text, prefix) ? strlen(prefix) : 0;
    size += strcspn(text + size, "0123456789[(:");
    while (size && text[size - 1] == ' ')
        size--;
    return (struct span){(const uint8_t *)text, size};
}

static void explain_runtime_error(const struct crash_facts *facts, struct go_string message,
                                  struct finding *out)
{
    AUTO_BUFFER text = {0};
    read_text(facts, message, &text);
    const struct span wording = wording_of(buffer_text(&text));
    const bool is_elsewhere = facts->was_handled && facts->signal.address >= NULL_REGION;
    if (span_starts_with(wording, "runtime error: invalid memory address"))
        out->cause.kind = is_elsewhere ? CAUSE_BAD_ADDRESS : CAUSE_NULL_POINTER;
    else if (span_starts_with(wording, "runtime error: integer divide by zero"))
        out->cause.kind = CAUSE_DIVISION_BY_ZERO;
    quote(out, PART_NUMBER, buffer_span(&text), arena_text(out->arena, wording));
    set_detail(out, wording);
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
static size_t earlier_like_calls(const struct crash_facts *facts, const struct frame *frame)
{
    const struct go_code *code = frame ? go_code_of(frame) : NULL;
    const uint64_t callee =
        code ? plan_for(&facts->program->unwinder, frame->pc, false)->call_target : 0;
    if (!callee)
        return 0;
    const struct range range = code->function.code;
    const struct span bytes =
        span_slice(code_at(facts->process, code->entry), 0, range.end - range.start);
    const struct go_level own = innermost_level(code, code->pc);
    struct map lines = {0};
    for (uint64_t end = 1, target; end <= bytes.size; end++) {
        if (!facts->process->arch->ends_in_call(span_slice(bytes, 0, end), code->entry + end,
                                                &target) ||
            truncate_to(target, facts->process->arch->word_size) != callee)
            continue;
        const struct go_level other = innermost_level(code, range.start + end - 1);
        if (other.line < own.line && strcmp(other.function, own.function) == 0)
            map_put_number(&lines, other.line, 1);
    }
    const size_t count = lines.count;
    map_deinit(&lines);
    return count;
}

static void quote_value(const struct crash_facts *facts, const struct go_panic *panic,
                        struct finding *out)
{
    AUTO_BUFFER value = {0};
    buffer_byte(&value, '(');
    if (!go_append_type_name(facts->program, panic->type, &value)) {
        add_constant(out, " [its type cannot be read]");
        return;
    }
    buffer_string(&value, ") ");
    const char *type_alone = arena_format(out->arena, "%s...", buffer_text(&value));
    if (go_append_scalar(facts->process, panic, &value))
        quote(out, PART_NUMBER, buffer_span(&value), type_alone);
    else
        quote_constant(out, type_alone);
}

/* A text that was put together has values in it, so the call's order stands for it. */
static void explain_own_panic(const struct crash_facts *facts, const struct go_panic *panic,
                              struct finding *out)
{
    if (panic->text.size)
        quote_memory(facts, out, panic->text.address, panic->text.size);
    else
        quote_value(facts, panic, out);
    AUTO_BUFFER detail = {0};
    if (is_constant(facts, panic->text))
        read_text(facts, panic->text, &detail);
    else
        buffer_uleb(&detail, earlier_like_calls(facts, next_own(facts, NULL)));
    set_detail(out, buffer_span(&detail));
}

/* A deferred function may have panicked again, as test runners do. The first panic is the bug. */
static const struct frame *first_panic_frame(const struct crash_facts *facts)
{
    const struct frame *first = facts->runtime_failure;
    for (const struct frame *frame = first; frame < array_last(&facts->crashed.frames); frame++)
        if (go_code_is(go_code_of(frame), "runtime.gopanic"))
            first = frame;
    return first;
}

static bool is_runtime_error(const struct crash_facts *facts)
{
    const struct frame *panic = first_panic_frame(facts);
    if (panic == array_last(&facts->crashed.frames))
        return false;
    const char *caller = panic[1].location->function ?: "";
    return starts_with(caller, "runtime.") || starts_with(caller, "internal/runtime/");
}

static bool is_panic(const struct crash_facts *facts)
{
    return go_code_is(go_code_of(facts->runtime_failure), "runtime.fatalpanic");
}

/* Its record lies in the frame that began it, so a chain that ends sooner has lost a link. */
static bool read_first_panic(const struct crash_facts *facts, struct go_panic *out)
{
    struct go_thread thread;
    return find_thread(facts, facts->runtime_failure->machine, &thread) &&
           go_first_panic(facts->process, thread.current, out) &&
           out->address >= first_panic_frame(facts)->machine->registers[facts->process->arch->sp] &&
           (out->text.size || !is_runtime_error(facts));
}

bool go_recognise(const struct crash_facts *facts, struct finding *out)
{
    if (!is_panic(facts))
        return explain_fatal_error(facts, facts->runtime_failure, out);
    struct go_panic panic;
    conclude(out, CAUSE_PANIC, "Go panic");
    if (!read_first_panic(facts, &panic))
        return withhold(out, "value");
    if (is_runtime_error(facts))
        explain_runtime_error(facts, panic.text, out);
    else
        explain_own_panic(facts, &panic, out);
    if (panic.count > 1)
        add_constant(out, " [the first of %zu panics]", panic.count);
    return true;
}

static unsigned weigh_thread(const struct crash_facts *facts, size_t thread)
{
    return failure_of(facts, thread).evidence;
}

/* If the runtime did not end the process, the thread that took the signal is to blame. */
static struct range suspected_threads(const struct crash_facts *facts)
{
    const struct target *target = facts->process->target;
    const struct thread_frames whole = {.frames = facts->crashed.frames};
    const bool may_be_other =
        !target->signal.number || FRAME_NAMED(&whole, "runtime.dieFromSignal");
    return (struct range){0, may_be_other ? target->threads.count : 1};
}

/* Failures are known by the names of the runtime's functions, which a later Go may change. */
static bool may_have_missed_failure(const struct crash_facts *facts)
{
    return facts->process->target->signal.number == SIGABRT && facts->crashed.frames.count &&
           is_untested(facts->crashed.frames.items);
}

void go_find_failure(struct crash_facts *facts)
{
    const struct go_state *state = facts->program->runtime_states.language;
    facts->has_unknown_layout |= state && state->has_unknown_layout;
    if (!go_was_seen(facts->program))
        return;
    if (!choose_failed_thread(facts, suspected_threads(facts), weigh_thread, FAILS_AND_ENDS)) {
        facts->has_unknown_layout |= may_have_missed_failure(facts);
        return;
    }
    const struct failure failure = failure_of(facts, facts->failed_thread);
    const struct frame *frame = frame_in(&facts->crashed, failure.frame);
    if (!frame)
        return;
    start_after(facts, frame);
    facts->interrupted = failure.frame + 1;
    facts->is_signal_unknown = false;
    facts->was_handled = failure.evidence == HANDLES_SIGNAL;
    facts->was_trapped = failure.delivery.was_trapped;
    facts->was_raised = failure.delivery.was_raised;
    facts->signal = facts->was_handled ? failure.delivery.signal : facts->process->target->signal;
    if (facts->was_handled)
        return;
    facts->runtime_failure = frame;
    if (is_panic(facts))
        start_after(facts, first_panic_frame(facts));
    if (!is_panic(facts) || is_runtime_error(facts))
        take_fault(facts);
}
