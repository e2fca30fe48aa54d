/* What the place said as it failed: the text that it gave a reporter, or wrote just before. */
#include "cmd/engine/cause/call.h"
#include "cmd/engine/cause/constants.h"
#include "cmd/engine/cause/message.h"
#include "cmd/engine/cause/place.h"

/* A helper that was given no text may have had one of its own for the next. */
static const char *inner_request(const struct crash_facts *facts, const struct frame *reporter)
{
    const struct thread_frames *stack = &facts->crashed;
    const char *message = NULL;
    while (is_identifier(message ?: "") && reporter-- > stack->frames.items + stack->first)
        if (frame_roles(facts, reporter) & ROLE_REPORTER)
            message = call_text_of(facts, reporter).message ?: message;
    return message;
}

/* A bare word may only be the name of a stripped caller, which its helper has a sentence for. */
static const char *sentence_beneath(const struct crash_facts *facts, const struct frame *reporter)
{
    const char *sentence = inner_request(facts, reporter) ?: "";
    return strchr(sentence, ' ') && !strchr(sentence, '%') ? sentence : NULL;
}

void add_request(const struct crash_facts *facts, const struct crash_place *place,
                 struct finding *finding)
{
    const struct frame *reporter = place->reporter;
    if (!reporter) {
        quote_last_words(facts, place->is_distant ? NULL : frame_that_failed(place), finding);
        return;
    }
    const bool is_assertion = callee_roles(facts, reporter) & ROLE_ASSERTION;
    if (place->faults_on_purpose && !is_by_deliberate_fault(finding)) {
        finding->cause.recogniser = DELIBERATE_FAULT;
        add_constant(finding, ", on purpose");
    }
    const bool was_deliberate = is_deliberate(facts, finding) || place->faults_on_purpose;
    if (is_assertion && was_deliberate) {
        *finding = finding_for(facts, ASSERTION_HELPER);
        conclude(finding, CAUSE_ASSERTION, "assertion failed");
    }
    if (has_message(finding) || !(is_assertion || was_deliberate))
        return;
    const char *message = place->request ?: inner_request(facts, reporter);
    /* The values are gone, and the format is in no source of the user's. */
    if (message && place->failed_in && !is_assertion && strstr(message, "%s"))
        add_constant(finding, " with a message of the form");
    if (message)
        quote_constant(finding, message);
    if (is_assertion || !is_identifier(message ?: ""))
        return;
    const char *sentence = sentence_beneath(facts, reporter);
    if (sentence)
        quote_constant(finding, sentence);
    else
        quote_python_message(facts, finding);
}
