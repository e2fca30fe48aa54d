/* How sure the place is. It is proved by the faulting instruction, by a check's own record, by a
 * rule, or by being the program's last call. Wherever a sign chose, or might have, it is likely. */
#include "cmd/engine/cause/constants.h"
#include "cmd/engine/cause/names.h"
#include "cmd/engine/cause/owner.h"
#include "cmd/engine/cause/place.h"
#include "cmd/engine/source.h"
#include "cmd/engine/trace.h"

static void add_reason(struct crash_place *place, bool holds, enum place_reason reason)
{
    if (holds)
        place->reasons |= 1U << reason;
}

static enum place_reason proof_of(const struct crash_facts *facts, const struct crash_place *place)
{
    if (place->failed_in || place->is_distant)
        return PROOF_LAST_CALL;
    if (place->recorded)
        return PROOF_RECORD;
    if (place->reporter && (frame_roles(facts, place->reporter) & ROLE_REPORTER))
        return PROOF_RULE;
    if (place->reporter && place->passed_over[place->reporter->level] == PASSED_NAMES_CALLER)
        return PROOF_RECORD;
    const bool has_faulted = signal_is_fault(&facts->signal) && place->frame->machine->was_running;
    return has_faulted ? PROOF_INSTRUCTION : PROOF_LAST_CALL;
}

/* Whether the last function of the program's that was passed over only looked like a helper. */
static bool passed_helper_by_signs(const struct crash_facts *facts, const struct crash_place *place)
{
    if (!place->reporter || place->is_distant || (place->recorded && !place->failed_in))
        return false;
    for (size_t level = place->reporter->level + 1; level-- > facts->crashed.first;) {
        const enum pass_reason reason = place->passed_over[level];
        if (reason == PASSED_RULE || reason == PASSED_NAMES_CALLER)
            return false;
        if (reason != PASSED_ARTIFICIAL &&
            frame_ownership(facts, &facts->crashed.frames.items[level]).owner == OWNER_PROGRAM)
            return true;
    }
    return false;
}

/* Whether the place, or what was passed over as another's, may be another owner's. */
static bool rests_on_weak_ownership(const struct crash_facts *facts,
                                    const struct crash_place *place)
{
    bool is_weak = owner_evidence[frame_ownership(facts, place->frame).evidence].is_weak;
    for (const struct frame *frame = place->failed_in;
         frame && !place->is_distant && frame < place->frame; frame++)
        is_weak |= owner_evidence[frame_ownership(facts, frame).evidence].is_weak;
    return is_weak;
}

static bool follows_guess(const struct crash_facts *facts, const struct crash_place *place)
{
    bool is_guess = place->frame->machine->found_by == FOUND_BY_SCAN;
    array_each (frame, &facts->crashed.frames)
        is_guess |= frame->level < place->frame->level && frame->machine->found_by == FOUND_BY_SCAN;
    return is_guess;
}

/* As `take_lock` or `xfree`, which does for many callers what the library's function does. */
static bool may_be_wrapper(const struct frame *frame, enum cause_kind kind)
{
    const char *name = unqualified_name(stable_name_of(frame));
    if (kind == CAUSE_HEAP_CORRUPTION)
        return strcasestr(name, "free") &&
               (!frame->location->has_debug_information || frame_takes_pointer(frame));
    return (kind == CAUSE_DEADLOCK || kind == CAUSE_LOCK_WAIT) &&
           name_has_word(name, NAMES("lock", "mutex", "rdlock", "wrlock"));
}

/* Whether it traps, or calls abort or its like, rather than a function of the runtime's that does.
 */
static bool chose_to_end(const struct crash_facts *facts, const struct frame *frame)
{
    if (frame->level <= facts->crashed.first || !frame[-1].location->function)
        return true;
    return name_has_word(stable_name_of(frame - 1), NAMES("abort", "gsignal", "kill", "raise",
                                                          "sigqueue", "syscall", "tgkill"));
}

static bool throws_by_itself(const struct crash_facts *facts, const struct frame *frame)
{
    const char *callee = frame->level ? frame[-1].location->function ?: "" : "";
    return strstr(callee, "__cxa_throw") || strstr(callee, "::panic_fmt") ||
           strstr(callee, "runtime.gopanic") ||
           (facts->runtime_failure && strcmp(callee, "panic") == 0);
}

static bool is_named_for_throwing(const struct frame *frame)
{
    return name_has_word(unqualified_name(stable_name_of(frame)),
                         NAMES("bad", "error", "exception", "invalid", "missing", "not", "raise",
                               "reject", "report", "throw", "unexpected", "unknown",
                               "unsupported"));
}

/* Whether a function may have failed only on behalf of its caller. */
static void weigh_helper(const struct crash_facts *facts, const struct finding *finding,
                         struct crash_place *place)
{
    const struct frame *frame = place->frame;
    const enum cause_kind kind = finding->cause.kind;
    const struct frame *caller = place->is_distant ? NULL : next_own(facts, frame);
    if (!caller || (frame->info->is_main && frame->kind != FRAME_INLINE) ||
        (roles_of(facts, (struct frame_names){.function = frame->location->function}) & ROLE_OWN))
        return;
    const bool is_wrapper = may_be_wrapper(frame, kind);
    add_reason(place, is_wrapper, UNSURE_MAY_BE_HELPER);
    if (was_only_stopped(facts, finding))
        return;
    const bool was_chosen = place->was_asked_for || kind == CAUSE_ASSERTION ||
                            kind == CAUSE_EXCEPTION || kind == CAUSE_PANIC;
    const bool ends_by_itself = place->was_asked_for && !place->reporter && !place->recorded &&
                                !place->failed_in && chose_to_end(facts, frame);
    const bool resembles = resembles_reporter(frame);
    /* Without a name, a function shows too few signs either way. */
    const bool is_opaque =
        was_chosen && !frame->location->function && !place->recorded && !place->failed_in;
    /* A check with a line or words of its own was written for this very function. */
    const bool is_anonymous = !place->recorded && !place->failed_in && !place->request &&
                              proof_of(facts, place) != PROOF_RECORD;
    const bool may_serve = was_chosen && is_anonymous &&
                           (place->reporter || ends_by_itself || throws_by_itself(facts, frame));
    const bool is_told = may_serve && may_fail_for_caller(facts, frame);
    const bool only_fails = may_serve && !is_told && does_nothing_but_fail(facts, frame);
    /* Only lines show whether a Location is a function's own, or came by #[track_caller]. */
    const bool may_track_caller = kind == CAUSE_PANIC && place->recorded && !place->failed_in &&
                                  !frame->location->has_debug_information;
    add_reason(place,
               ends_by_itself || resembles || is_opaque || is_told || only_fails ||
                   may_track_caller,
               UNSURE_MAY_BE_HELPER);
    /* An exception has its type to tell it apart, and a stub that throws is a bug of its own. */
    const bool fails_for_many =
        only_fails && (kind != CAUSE_EXCEPTION || is_named_for_throwing(frame));
    place->needs_caller = is_wrapper || is_told || fails_for_many || (was_chosen && resembles) ||
                          (ends_by_itself && is_guard(frame));
}

void weigh_place(const struct crash_facts *facts, const struct finding *finding,
                 struct crash_place *place)
{
    const enum cause_kind kind = finding->cause.kind;
    add_reason(place, follows_guess(facts, place), UNSURE_GUESSED_FRAME);
    add_reason(place, place->frame->location->is_one_of_several, UNSURE_FOLDED);
    /* Code that inlined functions share is described as their caller's. */
    const struct source_location *location = place->frame->location;
    add_reason(place, location->has_debug_information && !location->line && !place->recorded,
               UNSURE_NO_LINE);
    add_reason(place, passed_helper_by_signs(facts, place), UNSURE_PASSED_HELPER);
    add_reason(place, rests_on_weak_ownership(facts, place), UNSURE_OWNER);
    add_reason(place,
               was_only_stopped(facts, finding) && kind != CAUSE_DEADLOCK &&
                   kind != CAUSE_LOCK_WAIT,
               UNSURE_BYSTANDER);
    add_reason(place, place->gap, UNSURE_GAP);
    weigh_helper(facts, finding, place);
    add_reason(place, !place->reasons, proof_of(facts, place));
}

const char *place_certainty(const struct summary *summary)
{
    if (!summary->place || !summary->reasons)
        return NULL;
    return place_is_likely(summary) ? "likely" : "proved";
}

bool summary_lacks_names(const struct summary *summary)
{
    const struct source_location *place = summary->place, *failed_in = summary->failed_in;
    return summary->is_provisional && ((!summary->gap && !summary_is_vague(summary)) || !place ||
                                       !place->function || (failed_in && !failed_in->function));
}

bool summary_is_final(const struct summary *summary)
{
    return summary->place && summary->place->file && !summary->has_line_only_from_check &&
           !summary_lacks_names(summary);
}
