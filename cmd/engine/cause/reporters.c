#include "cmd/engine/cause/reporters.h"

#include <fnmatch.h>

#include "cmd/engine/cause/call.h"
#include "cmd/engine/cause/function_code.h"
#include "cmd/engine/cause/names.h"
#include "cmd/engine/cause/owner.h"
#include "cmd/engine/value/locals.h"

/* How many of the program's frames may lie between abort and a function that reports a failure. */
enum { FARTHEST_FIRST_REPORTER = 6, FARTHEST_NEXT_REPORTER = 2, FARTHEST_FINAL_REPORTER = 4 };
enum { SHORT_FUNCTION_LINES = 12, GUARD_LINES = 4 };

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

static bool is_near_its_start(const struct frame *frame, uint32_t lines)
{
    const struct origin origin = origin_of(frame);
    return origin.definition && frame->location->line - origin_line(&origin) <= lines;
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
    return frame->location->function && name_suggests_failure(stable_name_of(frame));
}

static bool has_word_in_name(const struct frame *frame, const char *const *words)
{
    return frame->location->function && name_has_word(stable_name_of(frame), words);
}

static bool is_named_for_checking(const struct frame *frame)
{
    return has_word_in_name(
        frame, NAMES("check", "enforce", "ensure", "expect", "must", "require", "verify"));
}

/* As `must` or `die_if`, whose names say nothing of what is checked. */
static bool is_named_only_for_checking(const struct frame *frame)
{
    static const char *const words[] = {
        "abort", "assert", "check",   "die",  "enforce", "ensure", "err",    "error", "expect",
        "fail",  "fatal",  "fatalf",  "if",   "must",    "no",     "ok",     "on",    "or",
        "panic", "panicf", "require", "that", "true",    "unless", "verify", NULL};
    const char *last = unqualified_name(stable_name_of(frame));
    return (name_suggests_failure(last) || is_named_for_checking(frame)) &&
           name_has_only_words(last, words);
}

/* Without its typedefs. NULL if it has none, or no debug information. */
static const struct type *first_parameter_of(const struct frame *frame)
{
    local_array parameters = {0};
    frame_parameters(frame, &parameters);
    const struct type *type = parameters.count ? type_strip(parameters.items[0].type) : NULL;
    array_deinit(&parameters);
    return type;
}

/* A parameter's summary does not say what it points at, so this asks for whole types. */
static bool takes_void_pointer(const struct frame *frame)
{
    local_array locals = {0};
    bool found = false;
    frame_locals(frame, &locals);
    array_each (local, &locals) {
        const struct type *type = type_strip(local->type);
        found |= local->is_parameter && type->kind == TYPE_POINTER &&
                 type_strip(type_target(type))->kind == TYPE_VOID;
    }
    array_deinit(&locals);
    return found;
}

/* As `xmalloc` or `pool_free`, which hand out or take back memory of any type. */
static bool wraps_allocator(const struct frame *frame)
{
    const char *last = unqualified_name(stable_name_of(frame));
    if (!frame->location->function || fnmatch("*alloc", last, FNM_CASEFOLD) == 0)
        return frame->location->function;
    return strcasestr(last, "free") && takes_void_pointer(frame);
}

/* As the function that a library is given to call when it fails. */
static bool is_error_handler(const struct crash_facts *facts, const struct frame *frame)
{
    return frame_ownership(facts, frame + 1).owner == OWNER_DEPENDENCY &&
           frame_ownership(facts, frame).owner == OWNER_PROGRAM &&
           (is_named_for_failure(frame) || has_word_in_name(frame, NAMES("err", "error")));
}

/* Only DWARF says that a function was meant never to return. Without it, the code must do. */
static bool never_returns(const struct crash_facts *facts, const struct frame *frame)
{
    return frame->location->has_debug_information ? origin_of(frame).flags & ORIGIN_IS_NORETURN
                                                  : callee_never_returns(facts, frame);
}

/* As a program's own log function: it was given a sentence, and its reporter none. */
static bool hands_on_message(const struct place_walk *walk, const struct frame *frame,
                             const char *message)
{
    if (!walk->is_deliberate || !walk->reporter || walk->reporter + 1 != frame ||
        !strchr(message, ' ') || (frame_roles(walk->facts, walk->reporter) & ROLE_ASSERTION) ||
        frame_ownership(walk->facts, frame).owner != OWNER_PROGRAM)
        return false;
    const struct call_text inner = call_text_of(walk->facts, walk->reporter);
    return !inner.names_caller &&
           (is_identifier(inner.message ?: "") || strcmp(inner.message ?: "", message) == 0);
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
    if (is_innermost && (is_named_only_for_checking(frame) || wraps_allocator(frame)))
        return pass_over(walk, frame, PASSED_NAME);
    if (is_innermost && walk->is_deliberate && is_error_handler(facts, frame))
        return pass_over(walk, frame, PASSED_ERROR_HANDLER);
    if (flags & ORIGIN_IS_NORETURN) {
        const bool only_fails = text.message || is_named ||
                                (is_innermost && is_near_its_start(frame, SHORT_FUNCTION_LINES));
        return only_fails && pass_over(walk, frame, PASSED_NEVER_RETURNS);
    }
    if (!text.message)
        return false;
    if (is_named || hands_on_message(walk, frame, text.message) ||
        (is_innermost && (is_named_for_checking(frame) || frame_writes_output(facts, frame))))
        return pass_over(walk, frame, PASSED_GIVEN_MESSAGE);
    return false;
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
    if (!walk->is_deliberate || !frame)
        return false;
    if (walk->reporter) {
        /* A check that fails on the way to another end is a bug of its own. */
        const struct call_text text = call_text_of(walk->facts, walk->reporter);
        if (text.message || text.names_caller)
            return false;
    }
    return pass_final_reporter(walk, frame);
}

static void pass_helpers(struct place_walk *walk)
{
    const bool is_failed_check = walk->reporter && walk->kind == CAUSE_ASSERTION;
    if (!walk->is_deliberate && walk->kind != CAUSE_EXCEPTION && !is_failed_check)
        return;
    if (!walk->reporter)
        pass_stripped_reporter(walk);
    while (pass_next_reporter(walk))
        continue;
}

/* Whether the function has nothing left to do after the instruction that faulted. */
static bool fault_is_last_act(const struct crash_facts *facts, const struct frame *frame)
{
    enum { MOST_STEPS = 5 }; /* an epilogue, or the arguments of a call of _exit */
    AUTO_FUNCTION_CODE code = function_code_of(facts, frame);
    const size_t next = array_count_up_to(&code.instructions, frame->pc);
    for (size_t i = next; next && i < next + MOST_STEPS; i++) {
        if (i == code.instructions.count)
            return true;
        const struct instruction *at = &code.instructions.items[i];
        if (at->is_call)
            return i + 1 == code.instructions.count || !at->target ||
                   (roles_of_target(facts, at) & (ROLE_RUNTIME | ROLE_OUTPUT)) == ROLE_RUNTIME ||
                   at[1].starts_block;
        if (at->may_leave || at->target == at->address)
            return true;
        if (at->target)
            return at->target < at->address; /* for (;;) */
    }
    return false;
}

/* As `*(volatile int *)0 = line`, in a function that is called to end the process. */
static bool faults_on_purpose(const struct crash_facts *facts, const struct finding *finding,
                              const struct frame *frame)
{
    const enum cause_kind kind = finding->cause.kind;
    if ((kind != CAUSE_NULL_POINTER && kind != CAUSE_BAD_ADDRESS) || !may_report(facts, frame) ||
        frame->machine != facts->interrupted)
        return false;
    if (is_by_deliberate_fault(finding))
        return true;
    const bool is_named = is_named_for_failure(frame) || has_word_in_name(frame, NAMES("crash"));
    if (!frame_has_code(facts, frame) || !frame_has_code(facts, frame + 1)) {
        facts->replay->lacks_evidence |= is_named && (origin_of(frame).flags & ORIGIN_IS_NORETURN);
        return false;
    }
    /* A compiler also ends a function so where it has proved that a pointer is null. */
    const bool is_declared = origin_of(frame).flags & ORIGIN_IS_NORETURN;
    if ((!is_named && !is_declared && frame->location->function) ||
        !fault_is_last_act(facts, frame))
        return false;
    const struct call_text text = call_text_of(facts, frame);
    const bool was_told_why = text.names_caller || text.message;
    if (!frame->location->function)
        return (text.names_caller || strchr(text.message ?: "", ' ')) &&
               never_returns(facts, frame);
    return is_named ? was_told_why || is_declared : was_told_why;
}

struct reporters find_reporters(const struct crash_facts *facts, const struct finding *finding,
                                enum pass_reason *reasons)
{
    struct place_walk walk = {facts, finding->cause.kind, is_deliberate(facts, finding),
                              .reasons = reasons};
    const struct frame *first = next_own(facts, NULL);
    if (walk.kind == CAUSE_DEADLOCK || walk.kind == CAUSE_LOCK_WAIT) {
        for (const struct frame *frame = first;
             !facts->runtime_failure && locks_for_caller(facts, &facts->crashed, frame);
             frame = next_own(facts, frame))
            pass_over(&walk, frame, PASSED_NAME);
    }
    if (finding->place || finding->cause.detail_names_place ||
        (walk.reporter && !walk.is_deliberate)) {
        /* The recogniser knows better. */
    } else if (facts->runtime_failure) {
        /* A language's runtime has said where its own frames end. */
        if (walk.kind == CAUSE_PANIC && may_report(facts, first) &&
            is_named_only_for_checking(first))
            pass_over(&walk, first, PASSED_NAME);
    } else {
        pass_reporters_by_rule(&walk);
        if (!walk.reporter && faults_on_purpose(facts, finding, first))
            walk.is_deliberate = pass_over(&walk, first, PASSED_FAULTS_ON_PURPOSE);
        if (!walk.reporter && walk.kind == CAUSE_HEAP_CORRUPTION && may_report(facts, first) &&
            frame_ownership(facts, first).owner == OWNER_PROGRAM && wraps_allocator(first))
            pass_over(&walk, first, PASSED_NAME);
        pass_helpers(&walk);
    }
    return (struct reporters){walk.reporter, walk.is_deliberate, reasons};
}

bool resembles_reporter(const struct frame *frame)
{
    return (origin_of(frame).flags & ORIGIN_IS_NORETURN) ||
           (frame->location->function &&
            name_suggests_failure(unqualified_name(stable_name_of(frame)))) ||
           is_named_only_for_checking(frame);
}

bool may_fail_for_caller(const struct crash_facts *facts, const struct frame *frame)
{
    const struct type *given = first_parameter_of(frame);
    if (is_named_for_checking(frame) ||
        (given && given->kind == TYPE_BOOLEAN && is_near_its_start(frame, GUARD_LINES)))
        return true;
    return may_report(facts, frame) && strchr(call_text_of(facts, frame).message ?: "", ' ');
}

bool does_nothing_but_fail(const struct crash_facts *facts, const struct frame *frame)
{
    if (!may_report(facts, frame))
        return false;
    const bool is_short = is_guard(frame) || !frame->location->has_debug_information;
    return is_short && frame->kind == FRAME_NORMAL && callee_never_returns(facts, frame) &&
           !call_siblings_of(facts, frame).count;
}

bool is_guard(const struct frame *frame)
{
    return is_near_its_start(frame, GUARD_LINES) && first_parameter_of(frame);
}

bool frame_is_inlined_helper(const struct frame *frame)
{
    if (frame->kind != FRAME_INLINE || !is_near_its_start(frame, SHORT_FUNCTION_LINES) ||
        !frame_takes_pointer(frame))
        return false;
    return (origin_of(frame).flags & ORIGIN_SAYS_INLINE) ||
           strstr(frame->location->function ?: "", "::") ||
           strcmp(frame->location->file ?: "", frame[1].location->file ?: "") != 0;
}
