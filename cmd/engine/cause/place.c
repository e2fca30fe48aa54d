/* The place: the code that asked for the failure, beneath the helpers that report it. */
#include <ctype.h>

#include "cmd/engine/cause/call.h"
#include "cmd/engine/cause/constants.h"
#include "cmd/engine/cause/message.h"

/* How many of the program's frames may lie between abort and a function that reports a failure. */
enum { FARTHEST_FIRST_REPORTER = 6, FARTHEST_NEXT_REPORTER = 2, FARTHEST_FINAL_REPORTER = 4 };
enum { SHORT_FUNCTION_LINES = 12, SHORT_FUNCTION_BYTES = 128 };

/* Whether the program chose to end, and the runtime's check that ended it is not already known. */
static bool is_deliberate(const struct crash_analysis *analysis)
{
    const enum cause_kind kind = analysis->kind;
    /* Beneath a handler, a signal that the interrupted call had raised would have its code. */
    const bool only_interrupted = analysis->was_handled && !analysis->signal.has_code;
    return kind == CAUSE_ABORT || kind == CAUSE_TRAP ||
           (kind == CAUSE_SIGNAL && !only_interrupted && !signal_is_fault(&analysis->signal) &&
            !signal_is_from_outside(analysis));
}

static bool is_word_start(const char *name, const char *at)
{
    return at == name || !isalpha((unsigned char)at[-1]) ||
           (isupper((unsigned char)*at) && islower((unsigned char)at[-1]));
}

static bool has_word(const struct frame *frame, const char *const *words)
{
    AUTO_BUFFER plain = {0};
    append_plain_function(frame->location->function ?: "", &plain);
    const char *name = buffer_text(&plain);
    for (; *words; words++)
        for (const char *at = name; (at = strcasestr(at, *words)); at++) {
            const char *end = at + strlen(*words);
            if (is_word_start(name, at) &&
                (!isalpha((unsigned char)*end) || is_word_start(name, end)))
                return true;
        }
    return false;
}

static struct origin origin_of(const struct frame *frame)
{
    return frame->location->has_debug_information
               ? origin_get(frame->info->record.pool, frame->function->scopes[0].origin)
               : (struct origin){0};
}

static bool is_near_its_start(const struct frame *frame)
{
    const struct origin origin = origin_of(frame);
    return origin.definition &&
           frame->location->line - origin_line(&origin) <= SHORT_FUNCTION_LINES;
}

static bool is_lambda(const struct frame *frame)
{
    return strstr(frame->location->function ?: "", "operator()");
}

/* An inlined helper's arguments may be lost, yet it hands on its caller's __func__. */
static bool passes_on_name(struct crash_analysis *analysis, const struct frame *frame)
{
    const char *text = frame->kind == FRAME_INLINE && frame->level
                           ? call_text_of(analysis, frame - 1).message
                           : NULL;
    return text && strcmp(text, frame[1].location->function ?: "") == 0;
}

static bool is_named_for_failure(const struct frame *frame)
{
    return has_word(frame,
                    (const char *[]){"abort", "assert", "assertion", "bug", "die", "fail", "failed",
                                     "failure", "unreachable", "fatal", "panic", "throw", NULL});
}

/* Only DWARF says that a function was meant never to return. Without it, the code must do. */
static bool never_returns(struct crash_analysis *analysis, const struct frame *frame)
{
    return frame->location->has_debug_information ? origin_of(frame).flags & ORIGIN_IS_NORETURN
                                                  : callee_never_returns(analysis, frame);
}

/* Without DWARF, a library's helper is a short function that it exports, and calls itself. */
static bool is_short_export(const struct frame *frame)
{
    const struct pc_info *info = frame->info;
    AUTO_BUFFER name = {0};
    append_plain_function(frame->location->function ?: "", &name);
    struct symbol symbol;
    return !frame->location->has_debug_information && info->module->binary &&
           info->module == frame[1].info->module && elf_soname(info->module->binary->elf) &&
           symbol_find_exported(&info->module->binary->exported, buffer_text(&name), &symbol) &&
           symbol.size <= SHORT_FUNCTION_BYTES;
}

/* Whether a function that ends the program does so on behalf of its caller. `is_innermost` says
 * that nothing but the runtime lies between it and the end. */
static bool reports_for_caller(struct crash_analysis *analysis, const struct frame *frame,
                               bool is_innermost)
{
    static const char *const checking[] = {"check", "ensure", "expect", "require", "verify", NULL};
    const uint32_t flags = origin_of(frame).flags;
    const struct call_text text = call_text_of(analysis, frame);
    const bool is_named = is_named_for_failure(frame);
    if (text.names_caller || passes_on_name(analysis, frame))
        return true;
    if ((flags & ORIGIN_IS_ARTIFICIAL) && frame->kind == FRAME_INLINE && !is_lambda(frame))
        return true;
    if (flags & ORIGIN_IS_NORETURN)
        return text.message || is_named || (is_innermost && is_near_its_start(frame));
    if (is_innermost && is_short_export(frame) && never_returns(analysis, frame))
        return true;
    return text.message && (is_named || (is_innermost && (has_word(frame, checking) ||
                                                          frame_writes_output(analysis, frame))));
}

static const struct frame *next_own(struct crash_analysis *analysis, const struct frame *frame)
{
    return trail_next_own(analysis, &analysis->crashed, frame);
}

/* The outermost of the frames that rules name as reporters of this failure, or NULL. */
static const struct frame *reporter_by_rule(struct crash_analysis *analysis)
{
    const struct trail *trail = &analysis->crashed;
    const struct frame *found = NULL;
    /* An assertion may abort in a cold part, which has no name when it is stripped. */
    size_t allowed =
        is_deliberate(analysis) ? FARTHEST_FIRST_REPORTER : analysis->kind == CAUSE_ASSERTION;
    for (size_t i = trail->first; i < trail->frames.count; i++) {
        const struct frame *frame = &trail->frames.items[i];
        const unsigned roles = frame_roles(analysis, frame);
        if (frame->kind == FRAME_SIGNAL || frame->machine->found_by == FOUND_BY_SCAN ||
            (roles & ROLE_OWN))
            break;
        if (roles & ROLE_REPORTER) {
            found = frame;
            allowed = MIN(allowed, FARTHEST_NEXT_REPORTER);
        } else if (!(roles & ROLE_RUNTIME) &&
                   (!allowed-- || (!is_deliberate(analysis) && frame->location->function))) {
            break;
        }
    }
    return found;
}

static bool may_report(struct crash_analysis *analysis, const struct frame *frame)
{
    return frame && !frame->info->is_main && !(frame_roles(analysis, frame) & ROLE_OWN) &&
           next_own(analysis, frame) == frame + 1 && frame[1].machine->found_by != FOUND_BY_SCAN;
}

/* A stripped helper that is given a source file may pass it on to others before the end. */
static const struct frame *stripped_reporter(struct crash_analysis *analysis,
                                             const struct frame *frame)
{
    for (size_t i = 0; i <= FARTHEST_NEXT_REPORTER && may_report(analysis, frame); i++, frame++) {
        if (call_text_of(analysis, frame).names_caller)
            return frame;
        if (frame->location->function)
            break;
    }
    return NULL;
}

/* A function that is called to fail, and never returns, has settled the end. What it calls on the
 * way there, such as a hook or a dump of the stack, need show no sign. */
static const struct frame *final_reporter(struct crash_analysis *analysis,
                                          const struct frame *frame)
{
    for (size_t i = 0; i <= FARTHEST_FINAL_REPORTER && may_report(analysis, frame); i++, frame++) {
        if (!never_returns(analysis, frame))
            continue;
        const struct call_text text = call_text_of(analysis, frame);
        /* Where the name is stripped, a sentence stands for it. */
        if (is_named_for_failure(frame) || text.names_caller ||
            (!frame->location->function && strchr(text.message ?: "", ' ')))
            return frame;
    }
    return NULL;
}

static const struct frame *next_reporter(struct crash_analysis *analysis, const struct frame *found)
{
    const struct frame *frame = next_own(analysis, found);
    if (may_report(analysis, frame) && reports_for_caller(analysis, frame, !found))
        return frame;
    if (!is_deliberate(analysis))
        return NULL;
    /* A check that fails on the way to another end is a bug of its own. */
    const struct call_text text = found ? call_text_of(analysis, found) : (struct call_text){0};
    return text.message || text.names_caller ? NULL : final_reporter(analysis, frame);
}

static const struct frame *outermost_reporter(struct crash_analysis *analysis)
{
    const struct frame *found = reporter_by_rule(analysis);
    const bool is_failed_check = found && analysis->kind == CAUSE_ASSERTION;
    if (!is_deliberate(analysis) && analysis->kind != CAUSE_EXCEPTION && !is_failed_check)
        return found;
    if (!found)
        found = stripped_reporter(analysis, next_own(analysis, NULL));
    for (const struct frame *frame; (frame = next_reporter(analysis, found));)
        found = frame;
    return found;
}

/* A short function that was inlined, and faults on a pointer that its caller gave it, is many bugs'
 * last step. */
bool frame_is_inlined_helper(const struct frame *frame)
{
    if (frame->kind != FRAME_INLINE || !is_near_its_start(frame) || !frame_takes_pointer(frame))
        return false;
    return (origin_of(frame).flags & ORIGIN_SAYS_INLINE) ||
           strstr(frame->location->function ?: "", "::") ||
           strcmp(frame->location->file ?: "", frame[1].location->file ?: "") != 0;
}

/* A helper that was given no text may have had one of its own for the next. */
static const char *inner_request(struct crash_analysis *analysis, const struct frame *reporter)
{
    const struct trail *trail = &analysis->crashed;
    const char *message = NULL;
    while (is_identifier(message ?: "") && reporter-- > trail->frames.items + trail->first)
        if (frame_roles(analysis, reporter) & ROLE_REPORTER)
            message = call_text_of(analysis, reporter).message ?: message;
    return message;
}

/* A bare word may only be the name of a stripped caller, which its helper has a sentence for. */
static const char *sentence_beneath(struct crash_analysis *analysis, const struct frame *reporter)
{
    const char *sentence = inner_request(analysis, reporter) ?: "";
    return strchr(sentence, ' ') && !strchr(sentence, '%') ? sentence : NULL;
}

static void append_request(struct crash_analysis *analysis, const char *text)
{
    buffer_string(&analysis->text, ": ");
    append_line(analysis, span_of_string(text));
}

static void explain_request(struct crash_analysis *analysis, const struct frame *reporter)
{
    const bool is_assertion = callee_roles(analysis, reporter) & ROLE_ASSERTION;
    if (is_assertion && is_deliberate(analysis)) {
        analysis->signed_kind = analysis->kind;
        analysis->text.size = 0;
        analysis->has_message = false;
        conclude(analysis, CAUSE_ASSERTION, "assertion failed");
    }
    if (analysis->has_message || !(is_assertion || is_deliberate(analysis)))
        return;
    const char *message = analysis->request ?: inner_request(analysis, reporter);
    if (message && !append_qt_message(analysis, reporter, message))
        append_request(analysis, message);
    if (is_assertion || !is_identifier(message ?: ""))
        return;
    const char *sentence = sentence_beneath(analysis, reporter);
    if (sentence)
        append_request(analysis, sentence);
    else
        append_python_message(analysis);
}

void find_place(struct crash_analysis *analysis)
{
    if (analysis->place)
        return;
    const struct frame *reporter =
        analysis->identity_has_place ? NULL : outermost_reporter(analysis);
    analysis->place = reporter ? next_own(analysis, reporter) : NULL;
    if (!analysis->place) {
        analysis->place = next_own(analysis, NULL);
        analysis->was_asked_for = is_deliberate(analysis);
        append_last_words(analysis);
        return;
    }
    analysis->was_asked_for = true;
    analysis->request = call_text_of(analysis, reporter).message;
    explain_request(analysis, reporter);
}
