#include "cmd/engine/cause/summary.h"

#include "cmd/engine/cause/call.h"
#include "cmd/engine/cause/failed_thread.h"
#include "cmd/engine/cause/finish.h"
#include "cmd/engine/cause/goroutines.h"
#include "cmd/engine/cause/kept_calls.h"
#include "cmd/engine/cause/names.h"
#include "cmd/engine/cause/owner.h"
#include "cmd/engine/cause/recognisers.h"
#include "cmd/engine/cause/script.h"
#include "cmd/engine/cause/signature.h"

static struct finding find_cause(struct crash_facts *facts)
{
    struct finding finding;
    if (recognise(facts, OF_FAILURE, &finding))
        return finding;
    if (find_thread_in_handler(facts) && recognise(facts, OF_FAILURE, &finding))
        return finding;
    crash_facts_add_waits(facts);
    recognise(facts, OF_LAST_RESORT, &finding);
    if (facts->waits.unconfirmed_count)
        finding.withheld = "a wait in glibc";
    return finding;
}

struct crash_place settle_place(struct crash_facts *facts, struct finding *finding)
{
    facts->crashed.first = finding->first_frame;
    if (finding->thread)
        crash_facts_take_frames(facts, finding->thread - 1);
    const struct crash_place place = find_place(facts, finding);
    add_request(facts, &place, finding);
    if (finding->withheld)
        add_constant(finding, "; %s is left out, as its layout could not be confirmed",
                     finding->withheld);
    return place;
}

static struct cause_signal record_signal(const struct signal_info *signal,
                                         const struct target *target)
{
    struct cause_signal record = {signal->number, signal->has_code, signal_has_address(signal),
                                  .code = signal->code};
    if (record.has_address)
        record.address = signal->address;
    if (!signal_was_sent(signal))
        return record;
    if (signal->sender_pid == target->pid) {
        record.sender = SENDER_ITSELF;
    } else if (signal->sender_pid) {
        record.sender = SENDER_OTHER_PROCESS;
        record.sender_pid = signal->sender_pid;
        record.sender_uid = signal->sender_uid;
    } else {
        record.sender = SENDER_OTHER_NAMESPACE;
    }
    return record;
}

static void add_signals(const struct crash_facts *facts, struct cause *cause)
{
    const struct target *target = facts->process->target;
    if (!facts->signal.number)
        return;
    if (!facts->is_signal_unknown)
        cause->first_signal = record_signal(&facts->signal, target);
    if (target_goes_on(target)) {
        cause->handling = HANDLING_RUNNING;
    } else if (facts->was_handled) {
        cause->last_signal = record_signal(&target->signal, target);
        const enum signal_sender sender = cause->last_signal.sender;
        const bool is_from_outside =
            sender == SENDER_OTHER_PROCESS || sender == SENDER_OTHER_NAMESPACE;
        cause->handling =
            is_from_outside || facts->failed_thread ? HANDLING_INTERRUPTED : HANDLING_ENDED;
    }
}

static bool rests_on_calls(const struct crash_facts *facts, const struct finding *finding)
{
    return !signal_is_fault(&facts->signal) || finding->cause.kind == CAUSE_TRAP ||
           is_by_deliberate_fault(finding);
}

static void add_place(const struct crash_place *place, struct summary *summary)
{
    summary->gap = place->gap;
    if (!place->frame)
        return;
    summary->place = place->frame->location;
    if (place->failed_in) {
        summary->failed_in = place->recorded ?: place->failed_in->location;
        summary->failed_in_level = (uint32_t)place->failed_in->level;
    } else if (place->recorded) {
        summary->place = place->recorded;
        summary->has_line_only_from_check = !place->frame->location->has_debug_information;
    }
    summary->place = location_in_full(place->frame, summary->place);
    if (place->failed_in)
        summary->failed_in = location_in_full(place->failed_in, summary->failed_in);
    summary->reasons = place->reasons;
    summary->level = (uint32_t)place->frame->level;
    summary->is_guess = place->frame->machine->found_by == FOUND_BY_SCAN;
    summary->passed_over = place->passed_over;
}

/* As numpy is for a script that was not installed with it. */
static bool is_others_extension(const struct crash_facts *facts, const struct frame *frame,
                                const struct script_frame *own)
{
    if (!frame || !own || frame_ownership(facts, frame).evidence != EVIDENCE_INSTALLED_EXTENSION)
        return false;
    return !script_is_installed(own) && strstr(frame->info->module->path, "-packages/");
}

/* An interpreter fails in the same few functions for every script. */
static void add_script(const struct crash_facts *facts, const struct crash_place *place,
                       struct script_origin script, struct summary *summary)
{
    const struct source_location *failed = summary->failed_in ?: summary->place;
    const bool is_in_extension = is_others_extension(facts, place->frame, script.own);
    const bool failed_for_script = !failed || summary->gap == GAP_NO_OWN_FRAME || is_in_extension ||
                                   is_interpreter_code(facts->program, failed);
    const bool is_wanted = script.caller && !summary->cause.detail_names_place && failed_for_script;
    script.is_in_signature = is_wanted && *script.caller;
    summary->script = script;
    summary->is_provisional |= is_wanted && !*script.caller;
    if (!script.caller || !*script.caller || !failed_for_script ||
        (summary->failed_in && !is_in_extension))
        return;
    if (summary->place && script.own && script_is_installed(script.own))
        summary->reasons |= 1U << UNSURE_OWNER;
    /* Only the script is the program's own code. */
    if (summary->gap == GAP_NO_OWN_FRAME) {
        summary->gap = GAP_NONE;
        summary->reasons &= ~(1U << UNSURE_GAP);
    }
    if (summary->place)
        summary->reasons =
            (summary->reasons >> FIRST_UNSURE << FIRST_UNSURE) | 1U << UNSURE_IN_SCRIPT;
}

struct summary finish_summary(const struct crash_facts *facts, const struct finding *finding,
                              const struct crash_place *place, struct script_origin stored_script,
                              enum disclosure disclosure)
{
    struct summary summary = {
        finding->cause, .failed_thread = (uint32_t)facts->failed_thread + 1,
        .thread = (uint32_t)crashed_thread_number(facts), .cycle = finding->cycle,
        .is_provisional = finding->is_provisional || facts->has_unknown_layout};
    /* A process that is only running has no place to point at. */
    if (summary.cause.kind != CAUSE_NONE || !target_goes_on(facts->process->target)) {
        add_place(place, &summary);
        add_script(facts, place, find_script(facts, stored_script), &summary);
    }
    if (summary.cause.kind != CAUSE_NONE)
        sign(facts, place, &summary);
    /* Without its detail, a stored report stays provisional when it is signed again. */
    if (finding->withheld)
        summary.cause.detail = (struct span){0};
    summary.lacks_evidence = facts->replay->lacks_evidence || !summary.cause.detail.data;
    summary.is_provisional =
        summary.signature && (summary.is_provisional || summary.lacks_evidence || summary.gap);
    cause_hide(&summary.cause, disclosure, finding->arena);
    summary.sentence = cause_sentence(&summary.cause, finding->arena);
    return summary;
}

struct summary summarize(struct crash_facts *facts, enum disclosure disclosure)
{
    struct finding finding = find_cause(facts);
    struct crash_place place = settle_place(facts, &finding);
    const struct goroutine_group *blamed = blame_goroutines(facts, &finding, &place);
    add_context(facts, &finding);
    add_signals(facts, &finding.cause);
    /* These say so little that a hang may be the reason. */
    if (finding.cause.kind == CAUSE_ABORT || finding.cause.kind == CAUSE_SIGNAL) {
        crash_facts_add_waits(facts);
        add_lock_waits(facts, &finding.cause);
    }
    struct summary summary =
        finish_summary(facts, &finding, &place, (struct script_origin){0}, disclosure);
    if (blamed)
        place_at_goroutine(blamed, &summary);
    summary.has_calls =
        place.frame && summary.cause.detail.data &&
        (!place.frame->location->file || !frame_that_failed(&place)->location->file);
    if (summary.has_calls && rests_on_calls(facts, &finding))
        summary.calls = record_calls(facts, NULL);
    return summary;
}

void summary_keep_calls(struct program *program, struct buffer *out)
{
    struct crash_facts facts = crash_facts_gather(program);
    struct finding finding = find_cause(&facts);
    const struct crash_place place = settle_place(&facts, &finding);
    const struct frame *lacks_callee = place.gap == GAP_TAIL_CALL ? place.frame : NULL;
    if (lacks_callee || rests_on_calls(&facts, &finding)) {
        const struct recorded_calls calls = record_calls(&facts, lacks_callee);
        kept_calls_write(&calls, out);
    }
    crash_facts_deinit(&facts);
}

struct summary summary_without_core(int32_t signal, const char *program, struct arena *arena)
{
    static const struct cause_part unread = {PART_CONSTANT,
                                             .text = "none known: the core was not read"};
    const struct cause cause = {CAUSE_NONE, .parts = {&unread, 1},
                                .first_signal = {.number = signal}};
    return (struct summary){cause, cause_sentence(&cause, arena),
                            .signature = signature_without_core(signal, program, arena),
                            .is_provisional = true};
}
