#include "cmd/engine/cause/place.h"

#include "cmd/engine/cause/call.h"
#include "cmd/engine/cause/constants.h"
#include "cmd/engine/cause/names.h"

/* How many of the program's frames may lie between abort and a function that reports a failure. */
enum { FARTHEST_FIRST_REPORTER = 6, FARTHEST_NEXT_REPORTER = 2, FARTHEST_FINAL_REPORTER = 4 };
enum { SHORT_FUNCTION_LINES = 12, SHORT_FUNCTION_BYTES = 128 };

struct place_walk {
    const struct crash_facts *facts;
    enum cause_kind kind;
    bool is_deliberate;
    const struct frame *reporter; /* the outermost so far */
    enum pass_reason *reasons;    /* by level */
};

bool is_deliberate(const struct crash_facts *facts, const struct finding *finding)
{
    const enum cause_kind kind = finding->cause.kind;
    if (kind != CAUSE_SIGNAL)
        return kind == CAUSE_ABORT || kind == CAUSE_TRAP || is_by_assertion_helper(finding);
    /* Beneath a handler, a signal that the interrupted call had raised would have its code. */
    const bool only_interrupted = facts->was_handled && !facts->signal.has_code;
    return !only_interrupted && !signal_is_fault(&facts->signal) && !signal_is_from_outside(facts);
}

/* Makes the frame the outermost reporter. Always true. */
static bool pass_over(struct place_walk *walk, const struct frame *frame, enum pass_reason reason)
{
    walk->reporter = frame;
    walk->reasons[frame->level] = reason;
    return true;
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
static bool passes_on_name(const struct crash_facts *facts, const struct frame *frame)
{
    const char *text =
        frame->kind == FRAME_INLINE && frame->level ? call_text_of(facts, frame - 1).message : NULL;
    return text && strcmp(text, frame[1].location->function ?: "") == 0;
}

static bool is_named_for_failure(const struct frame *frame)
{
    AUTO_BUFFER name = {0};
    append_plain_function(frame->location->function ?: "", &name);
    return name_suggests_failure(buffer_text(&name));
}

static bool is_named_for_checking(const struct frame *frame)
{
    AUTO_BUFFER name = {0};
    append_plain_function(frame->location->function ?: "", &name);
    return name_has_word(buffer_text(&name),
                         (const char *[]){"check", "ensure", "expect", "require", "verify", NULL});
}

/* Only DWARF says that a function was meant never to return. Without it, the code must do. */
static bool never_returns(const struct crash_facts *facts, const struct frame *frame)
{
    return frame->location->has_debug_information ? origin_of(frame).flags & ORIGIN_IS_NORETURN
                                                  : callee_never_returns(facts, frame);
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

/* Passes over a function that ends the program on behalf of its caller. */
static bool pass_helper(struct place_walk *walk, const struct frame *frame)
{
    const struct crash_facts *facts = walk->facts;
    const bool is_innermost = !walk->reporter; /* only the runtime lies between it and the end */
    const uint32_t flags = origin_of(frame).flags;
    const struct call_text text = call_text_of(facts, frame);
    const bool is_named = is_named_for_failure(frame);
    if (text.names_caller || passes_on_name(facts, frame))
        return pass_over(walk, frame, PASSED_NAMES_CALLER);
    if ((flags & ORIGIN_IS_ARTIFICIAL) && frame->kind == FRAME_INLINE && !is_lambda(frame))
        return pass_over(walk, frame, PASSED_ARTIFICIAL);
    if (flags & ORIGIN_IS_NORETURN) {
        const bool only_fails =
            text.message || is_named || (is_innermost && is_near_its_start(frame));
        return only_fails && pass_over(walk, frame, PASSED_NEVER_RETURNS);
    }
    if (is_innermost && is_short_export(frame) && never_returns(facts, frame))
        return pass_over(walk, frame, PASSED_NEVER_RETURNS);
    if (!text.message)
        return false;
    if (is_named ||
        (is_innermost && (is_named_for_checking(frame) || frame_writes_output(facts, frame))))
        return pass_over(walk, frame, PASSED_GIVEN_MESSAGE);
    return false;
}

static const struct frame *next_own(const struct crash_facts *facts, const struct frame *frame)
{
    return next_own_frame(facts, &facts->crashed, frame);
}

/* Passes over the frames that rules name as reporters of this failure. */
static void pass_reporters_by_rule(struct place_walk *walk)
{
    const struct thread_frames *stack = &walk->facts->crashed;
    size_t others_allowed = 0; /* of the program's own frames, before the next reporter */
    if (walk->is_deliberate)
        others_allowed = FARTHEST_FIRST_REPORTER;
    else if (walk->kind == CAUSE_ASSERTION)
        others_allowed = 1; /* it may abort in a cold part, which has no name when it is stripped */
    for (size_t i = stack->first; i < stack->frames.count; i++) {
        const struct frame *frame = &stack->frames.items[i];
        const unsigned roles = frame_roles(walk->facts, frame);
        if (frame->kind == FRAME_SIGNAL || frame->machine->found_by == FOUND_BY_SCAN ||
            (roles & ROLE_OWN))
            return;
        if (roles & ROLE_REPORTER) {
            pass_over(walk, frame, PASSED_RULE);
            others_allowed = MIN(others_allowed, FARTHEST_NEXT_REPORTER);
        } else if (!(roles & ROLE_RUNTIME)) {
            if (!others_allowed || (!walk->is_deliberate && frame->location->function))
                return;
            others_allowed--;
        }
    }
}

static bool may_report(const struct crash_facts *facts, const struct frame *frame)
{
    return frame && !frame->info->is_main && !(frame_roles(facts, frame) & ROLE_OWN) &&
           next_own(facts, frame) == frame + 1 && frame[1].machine->found_by != FOUND_BY_SCAN;
}

/* A stripped helper that is given a source file may pass it on to others before the end. */
static void pass_stripped_reporter(struct place_walk *walk)
{
    const struct crash_facts *facts = walk->facts;
    const struct frame *frame = next_own(facts, NULL);
    for (size_t i = 0; i <= FARTHEST_NEXT_REPORTER && may_report(facts, frame); i++, frame++) {
        if (call_text_of(facts, frame).names_caller)
            pass_over(walk, frame, PASSED_NAMES_CALLER);
        if (walk->reporter || frame->location->function)
            return;
    }
}

/* A function that is called to fail, and never returns, has settled the end. What it calls on the
 * way there, such as a hook or a dump of the stack, need show no sign. */
static bool pass_final_reporter(struct place_walk *walk, const struct frame *frame)
{
    const struct crash_facts *facts = walk->facts;
    for (size_t i = 0; i <= FARTHEST_FINAL_REPORTER && may_report(facts, frame); i++, frame++) {
        if (!never_returns(facts, frame))
            continue;
        const struct call_text text = call_text_of(facts, frame);
        /* Where the name is stripped, a sentence stands for it. */
        if (is_named_for_failure(frame) || text.names_caller ||
            (!frame->location->function && strchr(text.message ?: "", ' ')))
            return pass_over(walk, frame, PASSED_NEVER_RETURNS);
    }
    return false;
}

static bool pass_next_reporter(struct place_walk *walk)
{
    const struct frame *frame = next_own(walk->facts, walk->reporter);
    if (may_report(walk->facts, frame) && pass_helper(walk, frame))
        return true;
    if (!walk->is_deliberate)
        return false;
    if (walk->reporter) {
        /* A check that fails on the way to another end is a bug of its own. */
        const struct call_text text = call_text_of(walk->facts, walk->reporter);
        if (text.message || text.names_caller)
            return false;
    }
    return pass_final_reporter(walk, frame);
}

static void pass_reporters(struct place_walk *walk)
{
    pass_reporters_by_rule(walk);
    const bool is_failed_check = walk->reporter && walk->kind == CAUSE_ASSERTION;
    if (!walk->is_deliberate && walk->kind != CAUSE_EXCEPTION && !is_failed_check)
        return;
    if (!walk->reporter)
        pass_stripped_reporter(walk);
    while (pass_next_reporter(walk))
        continue;
}

/* Gives a reason to each frame before the place that was not passed over as a reporter. */
static void add_other_reasons(struct place_walk *walk, const struct crash_place *place)
{
    const struct thread_frames *stack = &walk->facts->crashed;
    for (size_t level = stack->first; level < place->frame->level; level++) {
        if (!frame_is_own(walk->facts, &stack->frames.items[level]))
            walk->reasons[level] = PASSED_RUNTIME;
        else if (walk->reasons[level] == PASSED_AFTERMATH)
            walk->reasons[level] = place->reporter ? PASSED_FOR_REPORTER : PASSED_NOT_RECURRING;
    }
}

struct crash_place find_place(const struct crash_facts *facts, const struct finding *finding)
{
    struct place_walk walk = {
        facts, finding->cause.kind, is_deliberate(facts, finding),
        .reasons = arena_allocate(&facts->program->arena,
                                  facts->crashed.frames.count * sizeof *walk.reasons)};
    /* A language's runtime has said where its own frames end. */
    if (!finding->place && !facts->runtime_failure && !finding->cause.detail_names_place)
        pass_reporters(&walk);

    struct crash_place place = {.passed_over = walk.reasons};
    if (walk.reporter && next_own(facts, walk.reporter)) {
        place.frame = next_own(facts, walk.reporter);
        place.reporter = walk.reporter;
        place.request = call_text_of(facts, walk.reporter).message;
        place.was_asked_for = true;
    } else {
        place.frame = finding->place ?: next_own(facts, NULL);
        place.was_asked_for = walk.is_deliberate;
    }
    if (place.frame)
        add_other_reasons(&walk, &place);
    return place;
}

bool frame_is_inlined_helper(const struct frame *frame)
{
    if (frame->kind != FRAME_INLINE || !is_near_its_start(frame) || !frame_takes_pointer(frame))
        return false;
    return (origin_of(frame).flags & ORIGIN_SAYS_INLINE) ||
           strstr(frame->location->function ?: "", "::") ||
           strcmp(frame->location->file ?: "", frame[1].location->file ?: "") != 0;
}
