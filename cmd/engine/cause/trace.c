#include "cmd/engine/cause/trace.h"

#include <inttypes.h>
#include <signal.h>

#include "cmd/engine/cause/call.h"
#include "cmd/engine/cause/delivery.h"
#include "cmd/engine/cause/finish.h"
#include "cmd/engine/cause/linked.h"
#include "cmd/engine/cause/recognisers.h"
#include "cmd/engine/cause/told.h"
#include "cmd/engine/stack/script.h"

#define FRAME_NAMED(stack, ...) find_frame(stack, (const char *[]){__VA_ARGS__, NULL})

/* Whether the frames, up to the next handler's, begin with a call that raises a signal. */
static bool raises_signal(const struct crash_facts *facts)
{
    struct thread_frames runtime = facts->crashed;
    for (runtime.frames.count = runtime.first; runtime.frames.count < facts->crashed.frames.count;
         runtime.frames.count++) {
        const struct frame *frame = &runtime.frames.items[runtime.frames.count];
        if (frame->machine->is_trampoline || frame_is_own(facts, frame))
            break;
    }
    return FRAME_NAMED(&runtime, "abort", "raise", "gsignal", "pthread_kill", "__pthread_kill_");
}

/* A handler that wrote the trace is on top of it, and so is one that passed its signal on. One that
 * was itself interrupted is where the failure is. */
static void pass_handlers(struct crash_facts *facts)
{
    struct thread_frames *stack = &facts->crashed;
    facts->interrupted = stack->frames.items[0].machine;
    array_each (frame, &stack->frames) {
        if (!frame->machine->is_trampoline || frame == array_last(&stack->frames))
            continue;
        const bool has_raised = raises_signal(facts);
        if (facts->interrupted->was_running && facts->interrupted != frame->machine && !has_raised)
            return;
        stack->first = frame->level + 1;
        facts->interrupted = frame->machine + 1;
        facts->was_handled = true;
    }
}

/* Whether the process is on its way to abort, as where a handler of std::terminate or a failed
 * check writes the trace itself. */
static bool is_about_to_abort(const struct crash_facts *facts)
{
    if (FRAME_NAMED(&facts->crashed, "std::terminate", "__cxxabiv1::__terminate"))
        return true;
    if (told_by(facts, SPEAKER_SANITIZER) || told_by(facts, SPEAKER_GLOG))
        return !facts->was_handled;
    if (facts->was_handled)
        return false;
    array_each (frame, &facts->crashed.frames)
        if (frame_roles(facts, frame) & ROLE_ASSERTION)
            return true;
    return false;
}

/* Without the C library's file, a trampoline is only a nameless frame of that library which follows
 * the handler's. The library's frames at the bottom of a stack have no frame of the program after
 * them but `_start`. NULL if there is none. */
static const struct frame *guess_trampoline(const struct crash_facts *facts)
{
    const struct frame *last = array_last(&facts->crashed.frames);
    for (const struct frame *frame = facts->crashed.frames.items + 1; frame < last; frame++) {
        const struct module *module = frame->info->module;
        if (!module || module->binary || !(module_roles(facts, module) & ROLE_RUNTIME))
            continue;
        const struct frame *own = next_own_frame(facts, &facts->crashed, frame);
        return own && own != last && !frame->location->function ? frame : NULL;
    }
    return NULL;
}

/* False if a handler may be on top, and nothing shows where it ends. */
static bool find_interrupted(struct crash_facts *facts)
{
    pass_handlers(facts);
    if (facts->was_handled || facts->interrupted->was_running || raises_signal(facts) ||
        is_about_to_abort(facts))
        return true;
    const struct frame *trampoline = facts->told->signal ? guess_trampoline(facts) : NULL;
    if (!trampoline)
        return false;
    facts->crashed.first = trampoline->level + 1;
    facts->interrupted = trampoline->machine + 1;
    return true;
}

/* The signal as a core would have it, as far as the frames bear out the text. */
static struct signal_info signal_of(const struct crash_facts *facts)
{
    const struct trace_failure *told = facts->told;
    struct signal_info own = {told->signal, true, SI_TKILL,
                              .sender_pid = facts->process->target->pid};
    if (raises_signal(facts)) {
        if (FRAME_NAMED(&facts->crashed, "abort"))
            own.number = SIGABRT;
        return own.number ? own : (struct signal_info){0};
    }
    const bool is_told_abort = told->signal == SIGABRT && told->speaker;
    own.number = SIGABRT;
    if (is_told_abort || ((!told->signal || told->signal == SIGABRT) && is_about_to_abort(facts)))
        return own;
    const bool may_be_fault = told->signal != SIGABRT &&
                              (is_crash_signal(told->signal) || told->signal == SIGTRAP) &&
                              !(told->has_code && told->code <= 0) &&
                              !is_at_system_call(facts->process, facts->interrupted->pc);
    if (!may_be_fault)
        return (struct signal_info){.number = told->signal};
    /* Each signal's first code is that of a plain fault. */
    return (struct signal_info){told->signal, true, told->has_code ? told->code : 1,
                                .address = told->address};
}

/* Only what the text says: the facts have more, so that recognisers can be asked. */
static struct cause_signal told_signal(const struct crash_facts *facts)
{
    const struct trace_failure *told = facts->told;
    if (told->signal != facts->signal.number)
        return (struct cause_signal){0};
    if (!signal_is_fault(&facts->signal))
        return (struct cause_signal){.number = told->signal};
    const bool has_address = told->has_address && signal_has_address(&facts->signal);
    return (struct cause_signal){told->signal, told->has_code, has_address, .code = told->code,
                                 .address = has_address ? told->address : 0};
}

/* A finding, and what the text leaves open about it. */
struct trace_finding {
    struct finding finding;
    uint32_t kinds;      /* of a fault */
    const char *lacking; /* what the text does not say; NULL if it says enough */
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
        found.lacking = "which";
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
    const struct frame *own = next_own_frame(facts, &facts->crashed, NULL);
    const char *condition = own && own->level ? call_text_of(facts, own - 1).message : NULL;
    return condition ? arena_format(&facts->program->arena, "`%s' failed.", condition) : NULL;
}

static void list_core_signatures(struct crash_facts *facts, const struct trace_finding *found,
                                 struct core_signatures *out)
{
    struct finding other = found->finding;
    for (enum cause_kind kind = 0; kind < CAUSE_KIND_COUNT; kind++) {
        other.cause.kind = kind;
        if ((found->kinds & 1U << kind) && out->count < MOST_CORE_SIGNATURES)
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
    else if (frame->info->module)
        buffer_format(out, " %s+0x%" PRIx64, path_basename(frame->info->module->path),
                      frame->info->address);
}

/* Keeps it apart from all that failed elsewhere, or that have another `mark`. */
static void narrow_detail(const struct crash_facts *facts, const struct crash_place *place,
                          const char *mark, struct finding *finding)
{
    AUTO_BUFFER detail = {0};
    buffer_append(&detail, finding->cause.detail);
    buffer_format(&detail, " %s", mark ?: "");
    append_site(place->frame ?: &facts->crashed.frames.items[facts->crashed.first], &detail);
    set_detail(finding, buffer_span(&detail));
    finding->is_provisional = true;
}

/* Whether the trace stops before the frame that a core would have for the place, or its caller. */
static bool ends_too_soon(const struct crash_facts *facts, const struct crash_place *place)
{
    const struct frame *last = array_last(&facts->crashed.frames);
    if (!place->frame)
        return true;
    return place->was_asked_for && place->frame->machine == last->machine && !last->info->is_main &&
           resembles_reporter(place->frame);
}

/* A sanitizer that was linked in has plain names, as `strcpy`, which only the file's symbols tell
 * from the program's. Without the file, it is what has no line where its caller has one. */
static bool pass_lineless_frames(struct crash_facts *facts)
{
    const struct frame *first = next_own_frame(facts, &facts->crashed, NULL), *frame = first;
    for (; frame && !frame->location->file; frame = next_own_frame(facts, &facts->crashed, frame)) {
        const struct module *module = frame->info->module;
        if (module->binary || !frame->location->function ||
            (module != facts->process->executable && !module_is_unknown(module)))
            return false;
    }
    if (!frame || frame == first || !module_is_unknown(frame->info->module))
        return false;
    facts->crashed.first = frame->level;
    return true;
}

static void add_doubt(struct summary *summary, bool holds, enum place_reason reason)
{
    if (holds && summary->place)
        summary->reasons = (summary->reasons >> FIRST_UNSURE << FIRST_UNSURE) | 1U << reason;
}

static struct summary summary_of(struct crash_facts *facts, const char *program, struct core_signatures *of_core)
{
    const bool is_beneath_guess = facts->crashed.first && !facts->was_handled;
    const bool has_passed_by_lines = !raises_signal(facts) && pass_lineless_frames(facts);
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
    const bool is_vague = found.lacking || ends_too_soon(facts, &place);
    /* A core's signature has the callers that matter. */
    if (is_vague)
        narrow_detail(facts, &place, place.frame ? of_core->items[0] : program, finding);
    finding->cause.first_signal = told_signal(facts);
    struct summary summary = summary_at(facts, finding, &place);
    if (is_vague)
        summary.cause.recogniser = VAGUE_TRACE;
    add_doubt(&summary, is_beneath_guess, UNSURE_GUESSED_FRAME);
    add_doubt(&summary, has_passed_by_lines, UNSURE_OWNER);
    return summary;
}

struct summary summarize_trace(struct program *program, const struct trace *trace,
                               struct core_signatures *of_core)
{
    struct call_replay replay = {0};
    struct crash_facts facts = {program,           &program->process,
                                .is_stored = true, .told = &trace->failure,
                                .replay = &replay, .crashed = thread_frames_of(program, 0)};
    struct summary summary = {0};
    *of_core = (struct core_signatures){0};
    if (facts.crashed.frames.count && find_interrupted(&facts)) {
        facts.signal = signal_of(&facts);
        if (facts.signal.number || facts.was_handled)
            summary = summary_of(&facts, trace->program, of_core);
    }
    crash_facts_deinit(&facts);
    return summary;
}
