/* Releases 0.1.0 and 0.2.0 stored a cause as a sentence. This reads one back into a record.
 *
 * The phrases are those releases' own. They stay as they are, whatever render.c comes to say. */
#include <ctype.h>
#include <signal.h>

#include "cmd/engine/cause.h"
#include "cmd/engine/signals.h"

static bool take(const char **text, const char *phrase)
{
    if (!starts_with(*text, phrase))
        return false;
    *text += strlen(phrase);
    return true;
}

static bool take_name(const char **text, const char *name)
{
    const char *rest = *text;
    if (!take(&rest, name) || isalnum((unsigned char)*rest) || *rest == '_')
        return false;
    *text = rest;
    return true;
}

static uint64_t take_number(const char **text, int base)
{
    char *end;
    const uint64_t number = strtoull(*text, &end, base);
    *text = end;
    return number;
}

static int32_t take_signal_name(const char **text)
{
    for (int32_t number = 1; number < NSIG; number++) {
        AUTO_BUFFER name = {0};
        append_signal_name(number, &name);
        if (take_name(text, buffer_text(&name)))
            return number;
    }
    return 0;
}

static void take_code(const char **text, struct cause_signal *signal)
{
    const char *rest = *text;
    if (!take(&rest, ", "))
        return;
    for (int32_t code = INT8_MIN; code <= SI_KERNEL; code++) {
        const char *name =
            signal_code_name(&(struct signal_info){signal->number, true, .code = code});
        if (name && take_name(&rest, name)) {
            signal->has_code = true;
            signal->code = code;
            *text = rest;
            return;
        }
    }
}

static void take_sender(const char **text, struct cause_signal *signal)
{
    if (take(text, ", raised by the process itself")) {
        signal->sender = SENDER_ITSELF;
    } else if (take(text, ", sent from outside its pid namespace")) {
        signal->sender = SENDER_OTHER_NAMESPACE;
    } else if (take(text, ", sent by pid ")) {
        signal->sender = SENDER_OTHER_PROCESS;
        signal->sender_pid = (uint32_t)take_number(text, 10);
        if (take(text, ", uid "))
            signal->sender_uid = (uint32_t)take_number(text, 10);
    }
}

static struct cause_signal take_signal(const char **text)
{
    struct cause_signal signal = {.number = take_signal_name(text)};
    if (!signal.number)
        return signal;
    take_code(text, &signal);
    signal.has_address = take(text, ", address 0x");
    if (signal.has_address)
        signal.address = take_number(text, 16);
    take_sender(text, &signal);
    return signal;
}

/* False unless the text, which follows " (", is the signals and whatever ends the sentence. */
static bool read_signals(const char *text, struct cause *cause)
{
    cause->first_signal = take_signal(&text);
    take(&text, "; ");
    if (take(&text, "its handler is running"))
        cause->handling = HANDLING_RUNNING;
    else if (take(&text, "a signal handler ended the process with "))
        cause->handling = HANDLING_ENDED;
    else if (take(&text, "after its handler was called, the process ended with "))
        cause->handling = HANDLING_INTERRUPTED;
    if (cause->handling == HANDLING_ENDED || cause->handling == HANDLING_INTERRUPTED) {
        cause->last_signal = take_signal(&text);
        if (!cause->last_signal.number)
            return false;
    }
    if ((!cause->first_signal.number && !cause->handling) || !take(&text, ")"))
        return false;
    if (take(&text, "; meanwhile "))
        cause->lock_waits = text;
    return cause->lock_waits || !*text;
}

/* Returns where the words before the signals end. A message may quote another crash's signals, so
 * the last such clause counts. */
static const char *split_off_signals(const char *sentence, struct cause *cause)
{
    enum { MOST_TRIES = 64 }; /* the waits that may follow have few parentheses */
    const char *end = strchr(sentence, 0);
    size_t tries = 0;
    for (size_t at = (size_t)(end - sentence); at-- && tries < MOST_TRIES;) {
        const char *rest = sentence + at;
        if (!take(&rest, " ("))
            continue;
        tries++;
        struct cause with_signals = *cause;
        if (read_signals(rest, &with_signals)) {
            *cause = with_signals;
            return sentence + at;
        }
    }
    return end;
}

/* Nothing says which of the words were the process's, so all are marked as that. */
static struct cause_parts parts_of(enum cause_kind kind, char *words, struct arena *arena)
{
    struct cause_part *parts = arena_allocate(arena, 2 * sizeof *parts);
    char *colon = strstr(words, ": ");
    if (colon && kind == CAUSE_SIGNAL)
        colon = strstr(colon + 1, ": ");
    parts[0] = (struct cause_part){PART_TEXT, .text = words};
    if (!colon || !colon[strlen(": ")])
        return (struct cause_parts){parts, 1};
    *colon = 0;
    parts[1] = (struct cause_part){PART_TEXT, .is_quote = true, .text = colon + strlen(": ")};
    return (struct cause_parts){parts, 2};
}

/* For a report without a basis. NULL if its words do not settle the detail. */
static const char *detail_in(const struct cause *cause, const char *words, struct arena *arena)
{
    AUTO_BUFFER name = {0};
    const char *condition = strchr(words, '`'), *type = strstr(words, ": ");
    switch (cause->kind) {
    case CAUSE_SIGNAL:
        append_signal_name(cause->first_signal.number ?: cause->last_signal.number, &name);
        return arena_text(arena, buffer_span(&name));
    case CAUSE_ASSERTION:
        /* A backslash may be an escape of ours. */
        return condition && !strchr(condition, '\\') ? arena_string(arena, condition) : NULL;
    case CAUSE_EXCEPTION:
    case CAUSE_TERMINATE:
        /* The detail is the type's mangled name, which the words do not have. */
        return strstr(words, "uncaught exception ") || strstr(words, " while handling ") ? NULL
                                                                                         : "";
    case CAUSE_SANITIZER:
        type = type ? type + strlen(": ") : "";
        type = arena_format(arena, "%.*s", (int)strcspn(type, ","), type);
        return strchr(type, ' ') ? NULL : type;
    case CAUSE_DEADLOCK:
        return NULL;
    default:
        return "";
    }
}

/* Release 0.2.0 signed such an assertion as the abort, trap or signal that ended it. */
static bool is_by_assertion_helper(const struct cause_in_words *stored, const struct cause *cause)
{
    if (stored->kind != CAUSE_ASSERTION)
        return false;
    if (stored->basis_detail)
        return stored->basis_kind != CAUSE_ASSERTION;
    return !strchr(stored->sentence, '`') && cause->first_signal.sender == SENDER_ITSELF;
}

struct cause cause_migrate(const struct cause_in_words *stored, struct arena *arena)
{
    struct cause cause = {.kind = stored->kind};
    const char *end = split_off_signals(stored->sentence, &cause);
    char *words = arena_format(arena, "%.*s", (int)(end - stored->sentence), stored->sentence);
    const char *detail = stored->basis_detail ?: detail_in(&cause, words, arena);
    if (cause.kind == CAUSE_SECCOMP)
        detail = ""; /* it was the signal's name */
    if (detail)
        cause.detail = span_of_string(detail);
    cause.detail_names_place = cause.kind == CAUSE_DEADLOCK && cause.detail.size;
    if (is_by_assertion_helper(stored, &cause))
        cause.recogniser = ASSERTION_HELPER;
    cause.parts = parts_of(cause.kind, words, arena);
    return cause;
}
