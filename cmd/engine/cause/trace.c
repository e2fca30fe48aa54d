#include "cmd/engine/cause/trace.h"

#include <inttypes.h>
#include <signal.h>

#include "cmd/engine/cause/call.h"
#include "cmd/engine/cause/finish.h"
#include "cmd/engine/cause/recognisers.h"
#include "cmd/engine/cause/told.h"
#include "cmd/engine/cause/trace_facts.h"
#include "cmd/engine/stack/script.h"

/* A finding, and what the text leaves open about it. */
struct trace_finding {
    struct finding finding;
    uint32_t kinds;      /* of a fault */
    const char *lacking; /* what the text does not say; NULL if it says enough */
    bool is_cut;         /* the trace lacks frames that a signature needs */
};

static struct trace_finding find_fault(const struct crash_facts *facts)
{
    struct trace_finding found = {.finding = finding_for(facts, "reported-fault")};
    if (recognise_reported_fault(facts, &found.finding))
        return found;
    found.finding = finding_for(facts, "trap");
    if (recognise_trap(facts, &found.finding))
        return found;
    found.kinds = kinds_of_told_fault(facts);
    if (!found.kinds) {
        found.finding = finding_for(facts, "other-fault");
        recognise_signal(facts, &found.finding);
        return found;
    }
    found.finding = finding_for(facts, "told-fault");
    conclude_told_fault(facts, found.kinds, &found.finding);
    note_allocator(facts, &found.finding);
    if (__builtin_popcount(found.kinds) > 1)
        found.lacking = "what kind of fault";
    return found;
}

static const char *lacking_in(const struct crash_facts *facts, const struct finding *finding)
{
    const struct cause *cause = &finding->cause;
    if (cause->kind == CAUSE_EXCEPTION && !cause->detail.size)
        return "its type";
    if (cause->kind == CAUSE_ASSERTION && !has_message(finding) &&
        FRAME_NAMED(&facts->crashed, "__assert_"))
        return "which";
    if (cause->kind == CAUSE_SANITIZER && !facts->told->type)
        return "which";
    return NULL;
}

static struct trace_finding find_cause(const struct crash_facts *facts)
{
    struct trace_finding found = {.finding = finding_for(facts, "sanitizer")};
    const bool is_aborting = facts->signal.number == SIGABRT && signal_was_sent(&facts->signal);
    const bool is_named = (is_aborting && conclude_told_error(facts, &found.finding)) ||
                          recognise(facts, GOES_BY_NAMES, &found.finding);
    if (is_named) {
        found.lacking = lacking_in(facts, &found.finding);
    } else if (signal_is_fault(&facts->signal)) {
        found = find_fault(facts);
    } else if (is_aborting && told_by(facts, SPEAKER_CHECK)) {
        /* A core's signature has what the place gave a reporter, whose frame is left out here. */
        found.finding = finding_for(facts, "failed-check");
        conclude(&found.finding, CAUSE_ASSERTION, "assertion failed");
        found.is_cut = true;
    } else if (is_aborting) {
        found.finding = finding_for(facts, "abort");
        conclude(&found.finding, CAUSE_ABORT, "the process aborted");
    } else if (facts->signal.number) {
        found.finding = finding_for(facts, "signal");
        recognise_signal(facts, &found.finding);
        found.lacking = signal_was_sent(&facts->signal) ? NULL : "why it came";
    } else {
        found.finding = finding_for(facts, "signal");
        conclude(&found.finding, CAUSE_SIGNAL, "a signal");
        found.kinds = kinds_of_told_fault(facts);
        found.lacking = is_by_handler(facts) ? "which, or whether it was fatal" : "which";
    }
    return found;
}

static struct summary summary_at(const struct crash_facts *facts, const struct finding *finding,
                                 const struct crash_place *place)
{
    /* The script's function would be in the signature. */
    const bool lacks_script =
        place->frame && is_interpreter_code(facts->program, frame_that_failed(place)->location);
    return finish_summary(facts, finding, place,
                          (struct script_origin){.caller = lacks_script ? "" : NULL}, DISCLOSE_ALL);
}

static const char *signature_if(struct crash_facts *facts, struct finding finding)
{
    const struct crash_place place = settle_place(facts, &finding);
    return summary_at(facts, &finding, &place).signature;
}

/* As glibc would have written it, from the constants of the call. NULL if they cannot be read. */
static const char *condition_by_call(const struct crash_facts *facts)
{
    const struct frame *own = next_own(facts, NULL);
    const char *condition = own && own->level ? call_text_of(facts, own - 1).message : NULL;
    return condition ? arena_format(&facts->program->arena, "`%s' failed.", condition) : NULL;
}

static void list_core_signatures(struct crash_facts *facts, const struct trace_finding *found,
                                 struct core_signatures *out)
{
    struct finding other;
    for (enum cause_kind kind = 0; kind < CAUSE_KIND_COUNT; kind++) {
        if (!(found->kinds & 1U << kind) || out->count == MOST_CORE_SIGNATURES)
            continue;
        other = finding_for(facts, found->finding.cause.recogniser);
        other.cause.kind = kind;
        if (kind == CAUSE_STACK_OVERFLOW)
            conclude_overflow(facts, &other);
        out->items[out->count++] = signature_if(facts, other);
    }
    other = found->finding;
    const char *condition = other.cause.kind == CAUSE_ASSERTION ? condition_by_call(facts) : NULL;
    if (!condition)
        return;
    set_detail(&other, span_of_string(condition));
    out->items[out->count++] = signature_if(facts, other);
}

static void append_site(const struct frame *frame, struct buffer *out)
{
    if (frame->location->file)
        buffer_format(out, " %s:%" PRIu32, path_basename(frame->location->file),
                      frame->location->line);
    else if (frame->location->function && !(frame->info->module && frame->info->module->binary))
        buffer_format(out, " %s", frame->location->function);
    else if (frame->info->module)
        buffer_format(out, " %s+0x%" PRIx64, path_basename(frame->info->module->path),
                      frame->info->address);
    else /* the rest of it differs from run to run */
        buffer_format(out, " %" PRIx64, frame->pc % ELF_PAGE_SIZE);
}

/* Keeps it apart from all that failed elsewhere, or that have another `mark`. */
static void narrow_detail(const struct crash_facts *facts, const struct crash_place *place,
                          const char *mark, struct finding *finding)
{
    enum { MOST_FRAMES = 12 };
    AUTO_BUFFER detail = {0};
    buffer_append(&detail, finding->cause.detail);
    buffer_format(&detail, " %s", mark ?: "");
    if (place->frame)
        append_site(place->frame, &detail);
    for (size_t i = 0; !place->frame && i < MIN(facts->crashed.frames.count, MOST_FRAMES); i++)
        append_site(&facts->crashed.frames.items[i], &detail);
    set_detail(finding, buffer_span(&detail));
    finding->is_provisional = true;
}

/* Whether the trace stops before the frame that a core would have for the place, or its caller. */
static bool ends_too_soon(const struct crash_facts *facts, const struct crash_place *place)
{
    const struct frame *last = array_last(&facts->crashed.frames);
    if (!place->frame || (frame_roles(facts, last) & ROLE_REPORTER))
        return true;
    return place->was_asked_for && place->frame->machine == last->machine && !last->info->is_main &&
           resembles_reporter(place->frame);
}

static struct summary summary_of(struct crash_facts *facts, const char *program,
                                 struct core_signatures *of_core)
{
    struct trace_finding found = find_cause(facts);
    struct finding *finding = &found.finding;
    if (found.lacking)
        list_core_signatures(facts, &found, of_core);
    const bool is_check = told_by(facts, SPEAKER_CHECK) || told_by(facts, SPEAKER_GLOG);
    if (is_check && !has_message(finding) &&
        (finding->cause.kind == CAUSE_ASSERTION || finding->cause.kind == CAUSE_ABORT))
        quote_told_check(facts, finding);

    const struct crash_place place = settle_place(facts, finding);
    if (found.lacking)
        add_constant(finding, "; the text does not tell %s", found.lacking);
    add_context(facts, finding);
    const bool is_vague = found.lacking || found.is_cut || ends_too_soon(facts, &place);
    /* A core's signature has the callers that matter. */
    if (is_vague)
        narrow_detail(facts, &place, place.frame ? of_core->items[0] : program, finding);
    finding->cause.first_signal = told_signal(facts);
    struct summary summary = summary_at(facts, finding, &place);
    if (is_vague)
        summary.cause.recogniser = VAGUE_TRACE;
    return summary;
}

struct summary summarize_trace(struct program *program, const struct trace *trace,
                               struct trace_checks checks, struct core_signatures *of_core)
{
    struct trace_facts gathered;
    struct summary summary = {0};
    *of_core = (struct core_signatures){0};
    if (trace_facts_gather(program, trace, checks, &gathered))
        summary = summary_of(&gathered.facts, trace->program, of_core);
    if (gathered.doubts && summary.place)
        summary.reasons = (summary.reasons >> FIRST_UNSURE << FIRST_UNSURE) | gathered.doubts;
    crash_facts_deinit(&gathered.facts);
    return summary;
}
