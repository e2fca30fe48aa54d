/* The report's summary: the explanations in their order, and what they share. */
#include <inttypes.h>
#include <signal.h>

#include "cmd/engine/cause/analysis.h"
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
    [CAUSE_DEADLOCK] = "deadlock",
};

bool conclude(struct inquiry *inquiry, enum cause_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&inquiry->text, format, arguments);
    va_end(arguments);
    inquiry->kind = kind;
    return true;
}

bool append_message(struct inquiry *inquiry, uint64_t address, uint64_t size)
{
    AUTO_BUFFER message = {0};
    if (!process_read_string(inquiry->process, address, MIN(size, LONGEST_MESSAGE + 1), &message))
        return false;
    const bool is_cut = message.size > LONGEST_MESSAGE;
    while (message.size && message.data[message.size - 1] == '\n')
        message.size--;
    for (size_t i = 0; i < MIN(message.size, LONGEST_MESSAGE); i++)
        buffer_byte(&inquiry->text, message.data[i] == '\n' ? ' ' : message.data[i]);
    buffer_string(&inquiry->text, is_cut ? "..." : "");
    return message.size;
}

void append_program_text(struct inquiry *inquiry, uint64_t address, uint64_t size)
{
    const size_t before = inquiry->text.size;
    buffer_string(&inquiry->text, ": ");
    if (address && inquiry->reporter->options->hide_strings)
        buffer_string(&inquiry->text, "<string>");
    else if (!append_message(inquiry, address, size))
        inquiry->text.size = before;
}

void append_data_name(struct inquiry *inquiry, uint64_t address, struct buffer *out)
{
    AUTO_BUFFER name = {0};
    append_address_name(inquiry->reporter, address, &name);
    if (name.size)
        buffer_append(out, span_slice(buffer_span(&name), strlen(" <"), name.size - strlen(" <>")));
    else
        buffer_format(out, "0x%" PRIx64, address);
}

uint64_t word_at(struct inquiry *inquiry, uint64_t address, int64_t index)
{
    uint64_t word;
    return process_read_word(inquiry->process,
                             address + (uint64_t)index * inquiry->process->arch->word_size, &word)
               ? word
               : 0;
}

static bool explain_abort(struct inquiry *inquiry)
{
    return inquiry->signal.number == SIGABRT &&
           trail_find(&inquiry->crashed, (const char *[]){"abort", NULL}) &&
           conclude(inquiry, CAUSE_ABORT, "abort() was called");
}

bool explain_signal(struct inquiry *inquiry)
{
    if (!inquiry->signal.number)
        return conclude(inquiry, CAUSE_NONE, "none known: the core records no signal");
    conclude(inquiry, CAUSE_SIGNAL, "signal: ");
    append_signal_description(inquiry->signal.number, &inquiry->text);
    append_signal_name(inquiry->signal.number, &inquiry->identity);
    return true;
}

static void append_origin(const struct inquiry *inquiry, struct buffer *out)
{
    const struct signal_info *signal = &inquiry->signal;
    const char *code = signal_code_name(signal);
    if (code)
        buffer_format(out, ", %s", code);
    if (signal_has_address(signal))
        buffer_format(out, ", address 0x%" PRIx64, signal->address);
    if (!signal_was_sent(signal))
        return;
    if (!signal_is_from_outside(inquiry))
        buffer_string(out, ", raised by the process itself");
    else if (signal->sender_pid)
        buffer_format(out, ", sent by pid %" PRIu32 ", uid %" PRIu32, signal->sender_pid,
                      signal->sender_uid);
    else
        buffer_string(out, ", sent from outside its pid namespace");
}

static void append_signals(struct inquiry *inquiry)
{
    struct buffer *out = &inquiry->text;
    if (!inquiry->signal.number)
        return;
    buffer_string(out, " (");
    append_signal_name(inquiry->signal.number, out);
    append_origin(inquiry, out);
    if (inquiry->was_handled) {
        buffer_string(out, "; a signal handler ended the process with ");
        append_signal_name(inquiry->process->target->signal.number, out);
    }
    buffer_byte(out, ')');
}

static void explain(struct inquiry *inquiry)
{
    find_original_signal(inquiry);
    const bool is_own_doing = inquiry->signal.number && !signal_is_from_outside(inquiry);
    /* Rust ends some panics with a trap instruction, which is not the fault to report. */
    const bool is_explained =
        is_own_doing && (explain_panic(inquiry) || explain_fault(inquiry) ||
                         explain_exception(inquiry) || explain_failed_check(inquiry));
    if (!is_explained && !explain_deadlock(inquiry) && !(is_own_doing && explain_abort(inquiry)))
        explain_signal(inquiry);
    append_signals(inquiry);
}

void add_summary(struct reporter *reporter, struct stack *stacks)
{
    struct inquiry inquiry = {reporter, reporter->process, stacks,
                              .signal = reporter->process->target->signal};
    struct summary *summary = &reporter->report->summary;
    inquiry.crashed = trail_of(&inquiry, 0);
    explain(&inquiry);

    const struct shown_frame *own = trail_next_own(&inquiry, &inquiry.crashed, NULL);
    summary->kind = inquiry.kind;
    summary->cause = arena_printable(&reporter->report->arena, buffer_span(&inquiry.text));
    summary->thread = (uint32_t)(inquiry.crashed.stack - stacks) + 1;
    summary->place = own ? own->spot : NULL;
    summary->level = own ? (uint32_t)(own - inquiry.crashed.frames.items) : 0;
    summary->is_guess = own && own->machine->found_by == FOUND_BY_SCAN;
    summary->signature = make_signature(&inquiry);
    array_deinit(&inquiry.crashed.frames);
    buffer_deinit(&inquiry.text);
    buffer_deinit(&inquiry.identity);
}
