/* A stored summary, made again with the names that debug files give. The process's memory is gone,
 * so what was read from it is taken from the stored cause. */
#include <ctype.h>
#include <signal.h>

#include "cmd/engine/cause/message.h"

/* Where append_signals began its part of a cause. */
static const char *signals_in(const char *cause)
{
    const char *last = NULL;
    for (const char *at = cause; (at = strstr(at, " (")); at++)
        if (!strncmp(at, " (SIG", 5) || !strncmp(at, " (a signal h", 12) ||
            !strncmp(at, " (after its h", 13))
            last = at;
    return last ?: strchr(cause, 0);
}

static bool take_word(const char **text, const char *word)
{
    const size_t length = strlen(word);
    const bool matches =
        strncmp(*text, word, length) == 0 && !isalnum((unsigned char)(*text)[length]);
    *text += matches ? length : 0;
    return matches;
}

static int32_t take_signal(const char **text)
{
    for (int32_t number = 1; number < NSIG; number++) {
        AUTO_BUFFER name = {0};
        buffer_string(&name, " (");
        append_signal_name(number, &name);
        if (take_word(text, buffer_text(&name)))
            return number;
    }
    return 0;
}

/* The signal that began the crash. The report's own is the last, which a handler may have raised.
 */
static struct signal_info first_signal(const char *text, const struct target *target)
{
    struct signal_info signal = {take_signal(&text), true, SI_USER, .sender_pid = target->pid};
    if (!signal.number)
        return (struct signal_info){.number = target->signal.number};
    if (!take_word(&text, ","))
        return (struct signal_info){.number = signal.number};
    text += *text == ' ';
    if (take_word(&text, "sent"))
        signal.sender_pid = ~target->pid;
    else if (!take_word(&text, "raised"))
        signal.code = SI_KERNEL; /* only whether it was a fault matters now */
    if (signal.code == SI_KERNEL && !take_word(&text, "SI_KERNEL"))
        signal.code = 1;
    return signal;
}

/* The Itanium C++ ABI's name for a class that is no template, or for a common thrown type. */
static bool append_mangled(const char *type, struct buffer *out)
{
    if (take_word(&type, "int") || take_word(&type, "char const*")) {
        buffer_string(out, type[-1] == '*' ? "PKc" : "i");
        return !*type || strncmp(type, ": ", 2) == 0;
    }
    AUTO_BUFFER names = {0};
    const bool is_standard = strncmp(type, "std::", 5) == 0;
    size_t count = 0;
    for (type += is_standard ? 5 : 0;; type += strlen("::")) {
        int length = 0;
        while (isalnum((unsigned char)type[length]) || type[length] == '_')
            length++;
        buffer_format(&names, "%d%.*s", length, length, type);
        count++;
        if (strncmp(type += length, "::", 2) != 0)
            break;
    }
    buffer_format(out, "%s%s%s%s", count > 1 ? "N" : "", is_standard ? "St" : "",
                  buffer_text(&names), count > 1 ? "E" : "");
    /* A single word may be a fundamental type's. */
    return (!*type || strncmp(type, ": ", 2) == 0) &&
           (is_standard || count > 1 || strpbrk(buffer_text(&names), "ABCDEFGHIJKLMNOPQRSTUVWXYZ"));
}

static const char *after(const char *text, const char *part)
{
    const char *found = strstr(text, part);
    return found ? found + strlen(part) : NULL;
}

/* For a report without a basis. False if its text does not settle the detail. */
static bool detail_from_text(struct crash_analysis *analysis, const char *text, struct buffer *out)
{
    const char *type = after(text, "uncaught exception ") ?: after(text, " while handling ");
    switch (analysis->kind) {
    case CAUSE_SIGNAL:
    case CAUSE_SECCOMP:
        append_signal_name(analysis->signal.number, out);
        return true;
    case CAUSE_ASSERTION:
        buffer_string(out, strchr(text, '`') ?: "");
        return out->size && !strchr(buffer_text(out), '\\');
    case CAUSE_EXCEPTION:
    case CAUSE_TERMINATE:
        return !type || append_mangled(type, out);
    case CAUSE_SANITIZER:
        type = after(text, ": ") ?: "";
        buffer_format(out, "%.*s", (int)strcspn(type, ","), type);
        return !strchr(buffer_text(out), ' ');
    default:
        return analysis->kind != CAUSE_DEADLOCK;
    }
}

/* The first run looked beneath each handler that lies above its place. */
static void pass_handlers(struct crash_analysis *analysis, size_t physical_place)
{
    struct trail *trail = &analysis->crashed;
    analysis->interrupted = trail->frames.items[0].machine;
    array_each (frame, &trail->frames) {
        if (frame->machine->is_trampoline && frame != array_last(&trail->frames) &&
            frame->machine < &trail->stack->physical.frames.items[physical_place]) {
            trail->first = frame->level + 1;
            analysis->interrupted = frame->machine + 1;
        }
    }
}

static bool is_bare(enum cause_kind kind)
{
    return kind == CAUSE_ABORT || kind == CAUSE_SIGNAL || kind == CAUSE_TRAP;
}

static void replace(struct buffer *buffer, struct buffer *with)
{
    buffer->size = 0;
    buffer_append(buffer, buffer_span(with));
}

/* Names may show a panic or a failed check where there seemed to be only an abort. */
static void explain_again(struct crash_analysis *analysis)
{
    struct crash_analysis fresh = *analysis;
    fresh.text = fresh.identity = (struct buffer){0};
    fresh.has_message = false;
    const bool is_explained = explain_by_names(&fresh);
    analysis->crashed.first = fresh.crashed.first;
    if (is_explained && is_bare(analysis->kind) &&
        !(fresh.kind == CAUSE_ABORT && analysis->has_message && analysis->kind == CAUSE_ABORT)) {
        analysis->kind = fresh.kind;
        analysis->signed_kind = fresh.signed_kind;
        analysis->has_message = fresh.has_message;
        replace(&analysis->text, &fresh.text);
        replace(&analysis->identity, &fresh.identity);
        analysis->lacks_evidence |=
            !fresh.identity.size && !fresh.signed_kind &&
            (fresh.kind == CAUSE_ASSERTION || fresh.kind == CAUSE_EXCEPTION ||
             fresh.kind == CAUSE_TERMINATE || fresh.kind == CAUSE_SANITIZER);
    } else if (is_explained && fresh.kind == CAUSE_PANIC) {
        replace(&analysis->identity, &fresh.identity);
    }
    buffer_deinit(&fresh.text);
    buffer_deinit(&fresh.identity);
}

static void recall_explanation(struct crash_analysis *analysis, const struct summary *stored,
                               const char *text)
{
    const struct signature_basis *basis = &stored->basis;
    /* find_place may make an assertion of an abort, and will do so again. */
    analysis->kind = basis->detail && stored->kind == CAUSE_ASSERTION ? basis->kind : stored->kind;
    analysis->signed_kind = stored->kind == CAUSE_SECCOMP ? CAUSE_SIGNAL : CAUSE_NONE;
    if (span_starts_with(span_of_string(text), TCMALLOC_CORRUPTION))
        analysis->signed_kind = CAUSE_ABORT;
    analysis->has_message = strstr(text, ": ") && stored->kind != CAUSE_SIGNAL;
    buffer_string(&analysis->text, text);
    if (stored->kind == CAUSE_STACK_OVERFLOW) {
        analysis->text.size = 0;
        explain_recursion(analysis);
    } else if (basis->detail) {
        buffer_string(&analysis->identity, basis->detail);
    } else {
        analysis->lacks_evidence = !detail_from_text(analysis, text, &analysis->identity);
    }
    /* A cycle is signed by the functions of its threads, as they were named then. */
    if (stored->kind == CAUSE_DEADLOCK && analysis->identity.size) {
        analysis->identity_has_place = true;
        analysis->lacks_evidence = strstr(buffer_text(&analysis->identity), "+0x");
    }
    if (stored->kind != CAUSE_DEADLOCK && stored->kind != CAUSE_LOCK_WAIT)
        explain_again(analysis);
}

struct summary summary_revise(struct program *program, const struct summary *stored, size_t thread,
                              size_t physical_place)
{
    const char *signals = signals_in(stored->cause);
    AUTO_FREE char *text = string_format("%.*s", (int)(signals - stored->cause), stored->cause);
    struct crash_analysis analysis = {program,
                                      &program->process,
                                      .signal = first_signal(signals, program->target),
                                      .failed_thread = thread,
                                      .was_handled = strstr(signals, " handler "),
                                      .stored = &stored->basis,
                                      .script = stored->script};
    analysis.crashed = trail_of(&analysis, thread);
    pass_handlers(&analysis, physical_place);
    recall_explanation(&analysis, stored, text);
    find_place(&analysis);
    /* The stored text may quote more. */
    if (analysis.kind == stored->kind &&
        span_starts_with(span_of_string(text), buffer_text(&analysis.text))) {
        analysis.text.size = 0;
        buffer_string(&analysis.text, text);
    }
    buffer_string(&analysis.text, signals);
    return finish_analysis(&analysis);
}
