/* The report's summary: the explanations in their order, and what they share. */
#include <inttypes.h>
#include <signal.h>

#include "cmd/engine/cause/call.h"
#include "cmd/engine/cause/kept_calls.h"
#include "core/base/text.h"

enum { LONGEST_MESSAGE = 2000 };

const char *const cause_kind_names[CAUSE_KIND_COUNT] = {
    [CAUSE_NONE] = "none",
    [CAUSE_SIGNAL] = "signal",
    [CAUSE_NULL_POINTER] = "null-pointer",
    [CAUSE_BAD_ADDRESS] = "bad-address",
    [CAUSE_STACK_OVERFLOW] = "stack-overflow",
    [CAUSE_BAD_JUMP] = "bad-jump",
    [CAUSE_READ_ONLY] = "read-only",
    [CAUSE_DIVISION_BY_ZERO] = "division-by-zero",
    [CAUSE_DIVISION_OVERFLOW] = "division-overflow",
    [CAUSE_FILE_CUT_SHORT] = "file-cut-short",
    [CAUSE_TRAP] = "trap",
    [CAUSE_ABORT] = "abort",
    [CAUSE_ASSERTION] = "assertion",
    [CAUSE_HEAP_CORRUPTION] = "heap-corruption",
    [CAUSE_STACK_SMASHING] = "stack-smashing",
    [CAUSE_BUFFER_OVERFLOW] = "buffer-overflow",
    [CAUSE_EXCEPTION] = "exception",
    [CAUSE_TERMINATE] = "terminate",
    [CAUSE_PANIC] = "panic",
    [CAUSE_SANITIZER] = "sanitizer",
    [CAUSE_SECCOMP] = "seccomp",
    [CAUSE_DEADLOCK] = "deadlock",
    [CAUSE_LOCK_WAIT] = "lock-wait",
};

bool conclude(struct crash_analysis *analysis, enum cause_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&analysis->text, format, arguments);
    va_end(arguments);
    analysis->kind = kind;
    return true;
}

bool append_line(struct crash_analysis *analysis, struct span message)
{
    const bool is_cut = message.size > LONGEST_MESSAGE;
    while (message.size && message.data[message.size - 1] == '\n')
        message.size--;
    for (size_t i = 0; i < MIN(message.size, LONGEST_MESSAGE); i++)
        buffer_byte(&analysis->text, message.data[i] == '\n' ? ' ' : message.data[i]);
    buffer_string(&analysis->text, is_cut ? "..." : "");
    analysis->has_message |= message.size > 0;
    return message.size;
}

bool append_message(struct crash_analysis *analysis, uint64_t address, uint64_t size)
{
    AUTO_BUFFER message = {0};
    return process_read_string(analysis->process, address, MIN(size, LONGEST_MESSAGE + 1),
                               &message) &&
           append_line(analysis, buffer_span(&message));
}

void append_program_text(struct crash_analysis *analysis, uint64_t address, uint64_t size)
{
    const size_t before = analysis->text.size;
    buffer_string(&analysis->text, ": ");
    if (address && analysis->hides_strings)
        buffer_string(&analysis->text, "<string>");
    else if (!append_message(analysis, address, size))
        analysis->text.size = before;
}

void append_data_name(struct crash_analysis *analysis, uint64_t address, struct buffer *out)
{
    AUTO_BUFFER name = {0};
    append_address_name(analysis->program, address, &name);
    if (name.size)
        buffer_append(out, span_slice(buffer_span(&name), strlen(" <"), name.size - strlen(" <>")));
    else
        buffer_format(out, "0x%" PRIx64, address);
}

uint64_t word_at(struct crash_analysis *analysis, uint64_t address, int64_t index)
{
    uint64_t word;
    return process_read_word(analysis->process,
                             address + (uint64_t)index * analysis->process->arch->word_size, &word)
               ? word
               : 0;
}

static bool explain_abort(struct crash_analysis *analysis)
{
    const struct trail *trail = &analysis->crashed;
    if (analysis->signal.number != SIGABRT || !trail_find(trail, (const char *[]){"abort", NULL}))
        return false;
    if (trail_find(trail, (const char *[]){"alloc::alloc::handle_alloc_error", NULL}))
        return conclude(analysis, CAUSE_ABORT, "Rust could not allocate memory");
    return conclude(analysis, CAUSE_ABORT, "abort() was called");
}

bool explain_signal(struct crash_analysis *analysis)
{
    if (!analysis->signal.number)
        return conclude(analysis, CAUSE_NONE, "none known: %s",
                        target_is_running(analysis->process->target)
                            ? "no thread is seen to wait for a lock"
                            : "the core records no signal");
    conclude(analysis, CAUSE_SIGNAL, "signal: ");
    if (analysis->is_signal_unknown)
        buffer_string(&analysis->text, "one that the core does not name");
    else
        append_signal_description(analysis->signal.number, &analysis->text);
    append_signal_name(analysis->signal.number, &analysis->identity);
    return true;
}

static void append_signal(struct crash_analysis *analysis, const struct signal_info *signal)
{
    struct buffer *out = &analysis->text;
    const char *code = signal_code_name(signal);
    append_signal_name(signal->number, out);
    if (code)
        buffer_format(out, ", %s", code);
    if (signal_has_address(signal) && !analysis->hides_numbers)
        buffer_format(out, ", address 0x%" PRIx64, signal->address);
    if (!signal_was_sent(signal))
        return;
    if (signal->sender_pid == analysis->process->target->pid)
        buffer_string(out, ", raised by the process itself");
    else if (signal->sender_pid)
        buffer_format(out, ", sent by pid %" PRIu32 ", uid %" PRIu32, signal->sender_pid,
                      signal->sender_uid);
    else
        buffer_string(out, ", sent from outside its pid namespace");
}

static void append_signals(struct crash_analysis *analysis)
{
    const struct target *target = analysis->process->target;
    const struct signal_info *last = &target->signal;
    struct buffer *out = &analysis->text;
    if (!analysis->signal.number)
        return;
    buffer_string(out, " (");
    if (!analysis->is_signal_unknown) {
        append_signal(analysis, &analysis->signal);
        buffer_string(out, analysis->was_handled ? "; " : "");
    }
    const bool is_from_outside = signal_was_sent(last) && last->sender_pid != target->pid;
    if (target_is_running(target)) {
        buffer_string(out, "its handler is running");
    } else if (analysis->was_handled && (is_from_outside || analysis->failed_thread)) {
        buffer_string(out, "after its handler was called, the process ended with ");
        append_signal(analysis, last);
    } else if (analysis->was_handled) {
        buffer_string(out, "a signal handler ended the process with ");
        append_signal_name(last->number, out);
    }
    buffer_byte(out, ')');
}

static bool is_own_doing(const struct crash_analysis *analysis)
{
    return analysis->signal.number && !signal_is_from_outside(analysis);
}

static bool explain_failure(struct crash_analysis *analysis)
{
    /* Rust ends some panics with a trap instruction, which is not the fault to report. */
    return is_own_doing(analysis) &&
           (explain_panic(analysis) || explain_message(analysis) ||
            explain_reported_fault(analysis) || explain_fault(analysis) ||
            explain_exception(analysis) || explain_failed_check(analysis));
}

bool explain_by_names(struct crash_analysis *analysis)
{
    return is_own_doing(analysis) &&
           (explain_panic(analysis) || explain_message(analysis) || explain_exception(analysis) ||
            explain_failed_check(analysis) || explain_abort(analysis));
}

static void explain_without_memory(struct crash_analysis *analysis)
{
    pass_handlers_by_names(analysis);
    if (!explain_failure(analysis) && !(is_own_doing(analysis) && explain_abort(analysis)))
        explain_signal(analysis);
    find_place(analysis);
    append_signals(analysis);
}

static void explain(struct crash_analysis *analysis)
{
    find_original_signal(analysis);
    const bool is_explained = analysis->program->runtimes.language->explain(analysis) ||
                              explain_failure(analysis) ||
                              (turn_to_failed_thread(analysis) && explain_failure(analysis));
    if (!is_explained && !explain_deadlock(analysis) &&
        !(is_own_doing(analysis) && explain_abort(analysis)))
        explain_signal(analysis);
    find_place(analysis);
    append_signals(analysis);
    append_lock_waits(analysis);
}

static bool rests_on_calls(const struct crash_analysis *analysis)
{
    return !signal_is_fault(&analysis->signal) || analysis->kind == CAUSE_TRAP;
}

static struct signature_basis basis_of(struct crash_analysis *analysis)
{
    if (analysis->stored)
        return *analysis->stored;
    /* A condition that the cause hides may be the program's data. */
    const bool is_secret =
        analysis->kind == CAUSE_ASSERTION && strstr(buffer_text(&analysis->text), "<string>");
    if (!analysis->place || analysis->place->location->file || is_secret)
        return (struct signature_basis){0};
    struct signature_basis basis = {
        analysis->signed_kind ?: analysis->kind,
        .detail = arena_text(&analysis->program->arena, buffer_span(&analysis->identity))};
    if (rests_on_calls(analysis))
        record_calls(analysis, &basis);
    return basis;
}

struct summary finish_analysis(struct crash_analysis *analysis)
{
    struct program *program = analysis->program;
    /* A process that is only running has no place to point at. */
    const bool is_well =
        analysis->kind == CAUSE_NONE && target_is_running(analysis->process->target);
    const struct frame *own = is_well ? NULL : analysis->place;
    if (!is_well)
        find_script(analysis);
    const char *signature = make_signature(analysis);
    const struct summary summary = {
        .kind = analysis->kind,
        .cause = arena_printable(&program->arena, buffer_span(&analysis->text)),
        .place = own ? own->location : NULL,
        .failed_thread = (uint32_t)analysis->failed_thread + 1,
        .thread = (uint32_t)(analysis->crashed.stack - program->stacks) + 1,
        .level = own ? (uint32_t)own->level : 0,
        .is_guess = own && own->machine->found_by == FOUND_BY_SCAN,
        .signature = signature,
        .is_provisional = analysis->is_provisional || analysis->lacks_evidence,
        .lacks_evidence = analysis->lacks_evidence,
        .basis = basis_of(analysis),
        .script = analysis->script};
    array_deinit(&analysis->crashed.frames);
    buffer_deinit(&analysis->text);
    buffer_deinit(&analysis->identity);
    return summary;
}

static void analyze(struct crash_analysis *analysis, struct program *program,
                    enum disclosure disclosure)
{
    *analysis = (struct crash_analysis){
        program,
        &program->process,
        .hides_strings = disclosure != DISCLOSE_ALL,
        .hides_numbers = disclosure == DISCLOSE_NOTHING,
        .signal = program->target->signal,
        .kept = kept_calls_read(&program->target->excerpts[EXCERPT_CALL], &program->arena)};
    analysis->crashed = trail_of(analysis, 0);
    (program_gives(program, GIVES_MEMORY) ? explain : explain_without_memory)(analysis);
}

struct summary summarize(struct program *program, enum disclosure disclosure)
{
    struct crash_analysis analysis;
    analyze(&analysis, program, disclosure);
    return finish_analysis(&analysis);
}

void summary_keep_calls(struct program *program, struct buffer *out)
{
    struct crash_analysis analysis;
    struct signature_basis basis = {0};
    analyze(&analysis, program, DISCLOSE_ALL);
    if (rests_on_calls(&analysis))
        record_calls(&analysis, &basis);
    kept_calls_write(&basis, out);
    finish_analysis(&analysis);
}
