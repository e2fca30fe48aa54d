/* A stored summary, made again with the names that debug files give. The process's memory is gone,
 * so what was read from it is taken from the stored cause. */
#include <signal.h>

#include "cmd/engine/cause/finish.h"
#include "cmd/engine/cause/names.h"
#include "cmd/engine/cause/recognisers.h"
#include "cmd/engine/cause/summary.h"

/* The signal that began the crash. The report's own is the last, which a handler may have raised.
 */
static struct signal_info first_signal(const struct cause *cause, const struct target *target)
{
    const struct cause_signal *first = &cause->first_signal;
    if (!first->number)
        return (struct signal_info){.number = target->signal.number};
    if (first->sender == SENDER_UNKNOWN)
        return (struct signal_info){first->number, first->has_code, first->code,
                                    .address = first->address};
    /* A stored pid may be of another namespace, so all that counts is whether it is the same. */
    const uint32_t another_pid = target->pid + 1;
    return (struct signal_info){first->number, true, SI_USER,
                                .sender_pid =
                                    first->sender == SENDER_ITSELF ? target->pid : another_pid};
}

/* The first run looked beneath each handler that lies above its place. */
static void pass_handlers(struct crash_facts *facts, size_t physical_place)
{
    struct thread_frames *stack = &facts->crashed;
    facts->interrupted = stack->frames.items[0].machine;
    array_each (frame, &stack->frames) {
        if (frame->machine->is_trampoline && frame != array_last(&stack->frames) &&
            frame->machine < &stack->stack->physical.frames.items[physical_place]) {
            stack->first = frame->level + 1;
            facts->interrupted = frame->machine + 1;
        }
    }
}

/* Whether it says only how the process ended, and not which check failed. */
static bool is_vague(const struct finding *finding)
{
    const enum cause_kind kind = finding->cause.kind;
    return kind == CAUSE_ABORT || kind == CAUSE_SIGNAL || kind == CAUSE_TRAP ||
           is_by_assertion_helper(finding);
}

static bool says_more(const struct finding *fresh, const struct finding *stored)
{
    if (!is_vague(stored))
        return false;
    if (fresh->cause.kind != CAUSE_ABORT)
        return true;
    return !is_by_assertion_helper(stored) &&
           !(stored->cause.kind == CAUSE_ABORT && has_message(stored));
}

static bool needs_memory_for_detail(const struct finding *finding)
{
    const enum cause_kind kind = finding->cause.kind;
    if (finding->cause.detail.size || finding->detail_is_from_code)
        return false;
    return kind == CAUSE_ASSERTION || kind == CAUSE_EXCEPTION || kind == CAUSE_TERMINATE ||
           kind == CAUSE_SANITIZER;
}

/* Whether the core, with these names, might have given another kind. */
static bool leaves_kind_open(const struct finding *fresh, const struct finding *stored)
{
    return !fresh->cause.detail.data && is_vague(stored) &&
           strcmp(fresh->cause.recogniser, stored->cause.recogniser ?: "") != 0;
}

/* Names may show a panic or a failed check where there seemed to be only an abort. */
static void recognise_again(const struct crash_facts *facts, struct finding *finding)
{
    struct finding fresh;
    if (!recognise(facts, GOES_BY_NAMES, &fresh))
        return;
    finding->first_frame = fresh.first_frame;
    if (says_more(&fresh, finding)) {
        *finding = fresh;
        if (needs_memory_for_detail(&fresh))
            finding->cause.detail = (struct span){0};
    } else if (fresh.cause.kind == CAUSE_PANIC || leaves_kind_open(&fresh, finding)) {
        finding->cause.detail = fresh.cause.detail;
    }
}

static struct finding recall_finding(const struct crash_facts *facts, const struct cause *stored)
{
    struct finding finding = finding_for(facts, stored->recogniser);
    if (stored->kind == CAUSE_STACK_OVERFLOW)
        conclude_overflow(facts, &finding);
    else
        finding.cause = *stored;
    const bool is_hang = stored->kind == CAUSE_DEADLOCK || stored->kind == CAUSE_LOCK_WAIT ||
                         stored->kind == CAUSE_HANG ||
                         (stored->kind == CAUSE_SIGNAL && stored->detail_names_place);
    if (!is_hang)
        recognise_again(facts, &finding);
    /* A hang is signed by the functions of its threads, as they were named then. */
    if (is_hang && names_have_offset(stored->detail))
        facts->replay->lacks_evidence = true;
    return finding;
}

/* What only the memory or the code showed. Debug files may restore a tail call's frame. */
static void recall_place(const struct crash_facts *facts, const struct summary *stored,
                         struct finding *finding)
{
    if (stored->place && (stored->has_line_only_from_check || stored->reasons & 1U << PROOF_RECORD))
        finding->record =
            (struct check_record){stored->place->file, stored->place->line,
                                  stored->has_line_only_from_check ? stored->level : 0};
    const struct frame *own = next_own(facts, NULL);
    const bool is_restored = stored->gap == GAP_TAIL_CALL && own && own->kind == FRAME_TAIL_CALL;
    if (stored->gap && stored->gap != GAP_NO_OWN_FRAME && !is_restored)
        finding->gap = stored->gap;
}

/* Whether the stored parts begin with the fresh ones, and so may only quote more. */
static bool parts_extend(struct cause_parts stored, struct cause_parts fresh)
{
    if (stored.count < fresh.count)
        return false;
    for (size_t i = 0; i < fresh.count; i++)
        if (!starts_with(stored.items[i].text, fresh.items[i].text))
            return false;
    return true;
}

struct summary summary_revise(struct program *program, const struct summary *stored, size_t thread,
                              size_t physical_place)
{
    const struct cause *old = &stored->cause;
    struct call_replay replay = {.calls = stored->calls};
    struct crash_facts facts = {program,
                                &program->process,
                                .is_stored = true,
                                .replay = &replay,
                                .failed_thread = thread,
                                .crashed = thread_frames_of(program, thread),
                                .signal = first_signal(old, program->target),
                                .was_handled = old->handling != HANDLING_NONE};
    pass_handlers(&facts, physical_place);
    struct finding finding = recall_finding(&facts, old);
    recall_place(&facts, stored, &finding);
    /* Only the frames' sizes chose that place. */
    while (is_by_huge_frame(&finding) && !stored->failed_in &&
           finding.first_frame < facts.crashed.frames.count &&
           facts.crashed.frames.items[finding.first_frame].physical < physical_place)
        finding.first_frame++;
    const struct crash_place place = settle_place(&facts, &finding);

    struct cause *cause = &finding.cause;
    if (cause->kind == old->kind && parts_extend(old->parts, cause->parts))
        cause->parts = old->parts;
    cause->first_signal = old->first_signal;
    cause->last_signal = old->last_signal;
    cause->handling = old->handling;
    cause->lock_waits = old->lock_waits;

    struct summary summary = finish_summary(&facts, &finding, &place, stored->script, DISCLOSE_ALL);
    summary.has_calls = stored->has_calls;
    summary.calls = stored->calls;
    crash_facts_deinit(&facts);
    return summary;
}
