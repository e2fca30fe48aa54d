#include "cmd/engine/cause/place.h"

#include "cmd/engine/cause/call.h"
#include "cmd/engine/cause/function_code.h"
#include "cmd/engine/cause/owner.h"
#include "cmd/engine/stack/script.h"

static enum owner owner_of(const struct crash_facts *facts, const struct frame *frame)
{
    return frame_ownership(facts, frame).owner;
}

bool was_only_stopped(const struct crash_facts *facts, const struct finding *finding)
{
    const enum cause_kind kind = finding->cause.kind;
    return kind == CAUSE_NONE || kind == CAUSE_HANG || kind == CAUSE_DEADLOCK ||
           kind == CAUSE_LOCK_WAIT ||
           (kind == CAUSE_SIGNAL && !signal_is_fault(&facts->signal) &&
            !is_deliberate(facts, finding));
}

/* A compiler and a check may spell one file's path from different folders. */
static bool is_in_file(const struct frame *frame, const char *file)
{
    return frame->location->file &&
           strcmp(path_basename(frame->location->file), path_basename(file)) == 0;
}

static const struct source_location *location_by_record(const struct crash_facts *facts,
                                                        const struct frame *frame,
                                                        struct check_record record)
{
    struct source_location location = *frame->location;
    if (!location.file)
        location.file = location.full_path = record.file;
    location.line = record.line;
    return arena_copy(&facts->program->arena, &location, sizeof location);
}

/* A frame without a line may hold code that was inlined from another owner's file. */
static bool may_have_record(const struct crash_facts *facts, const struct frame *frame,
                            struct check_record record)
{
    if (frame->location->file)
        return is_in_file(frame, record.file);
    for (const struct frame *at = facts->crashed.frames.items; at < frame; at++)
        if (is_in_file(at, record.file))
            return false;
    struct frame placed = *frame;
    placed.location = location_by_record(facts, frame, record);
    return owner_of(facts, &placed) == owner_of(facts, frame);
}

/* Whether a frame without a line gave its callee the record as Rust's Location: a file's address
 * and length, and then the line. */
static bool hands_over_record(const struct crash_facts *facts, const struct frame *frame,
                              struct check_record record)
{
    if (frame->location->file)
        return false;
    if (record.level)
        return frame->level == record.level;
    if (!frame_has_code(facts, frame) || !facts->process->arch->loaded_address)
        return false;
    AUTO_FUNCTION_CODE code = function_code_of(facts, frame);
    u64_array loaded = {0};
    bool found = false;
    if (code.call)
        list_loaded(facts->process->arch, &code, code.call, &loaded);
    array_each (address, &loaded)
        found |= *address && (uint32_t)word_at(facts, *address, 2) == record.line &&
                 word_at(facts, *address, 1) - strlen(record.file) <= 1; /* it may count a NUL */
    array_deinit(&loaded);
    return found;
}

/* The frame, from `frame` on, that the record is of; or NULL. It may be a caller's, as with Rust's
 * #[track_caller] or a std::source_location. Where a compiler merged two checks, no line agrees. */
static const struct frame *frame_of_record(const struct crash_facts *facts,
                                           const struct frame *frame, struct check_record record)
{
    enum { FARTHEST_CALLER = 6 };
    if (!frame || !record.file || !record.line)
        return NULL;
    const struct frame *at = frame;
    for (size_t i = 0; at && i < FARTHEST_CALLER; i++, at = next_own(facts, at))
        if ((is_in_file(at, record.file) && at->location->line == record.line) ||
            (at != frame && hands_over_record(facts, at, record)))
            return at;
    /* A check inside a helper that was passed over says nothing of the helper's caller. */
    const bool is_first = frame == next_own(facts, NULL);
    for (at = next_own(facts, NULL); !is_first && at && at < frame; at = next_own(facts, at))
        if (owner_of(facts, at) == owner_of(facts, frame) &&
            !(frame_roles(facts, at) & ROLE_REPORTER) &&
            (!at->location->file || is_in_file(at, record.file)))
            return NULL;
    return may_have_record(facts, frame, record) ? frame : NULL;
}

/* An interpreter that runs a script is no better a place than the library that it called. */
static bool is_programs_own(const struct crash_facts *facts, const struct frame *frame)
{
    return owner_of(facts, frame) == OWNER_PROGRAM &&
           !is_interpreter_code(facts->program, frame->location);
}

static const struct frame *programs_frame_after(const struct crash_facts *facts,
                                                const struct frame *frame)
{
    while ((frame = next_own(facts, frame)) && !is_programs_own(facts, frame))
        continue;
    return frame;
}

/* A recursion inside a library, as of std::regex, leaves the program's call far out. */
static const struct frame *distant_programs_frame(struct crash_facts *facts)
{
    struct thread_frames *stack = &facts->crashed;
    struct arena *arena = &facts->program->arena;
    const size_t interrupted = (size_t)(facts->interrupted - stack->stack->physical.frames.items);
    struct frame frame, *found = NULL;
    for (size_t level = stack->frames.count; !found && stack_frame(stack->stack, level, &frame);
         level++) {
        if (!is_programs_own(facts, &frame))
            continue;
        frame.machine = arena_copy(arena, frame.machine, sizeof *frame.machine);
        found = arena_copy(arena, &frame, sizeof frame);
    }
    thread_frames_refresh(stack);
    facts->interrupted = &stack->stack->physical.frames.items[interrupted];
    return found;
}

/* From the frame that failed, out to the program's own. */
static void leave_dependencies(struct crash_facts *facts, const struct finding *finding,
                               struct crash_place *place)
{
    const struct frame *failed = place->frame;
    if (failed && owner_of(facts, failed) == OWNER_PROGRAM)
        return;
    const struct frame *own = failed ? programs_frame_after(facts, failed) : NULL;
    if (!own && finding->cause.kind == CAUSE_STACK_OVERFLOW && !facts->is_stored) {
        own = distant_programs_frame(facts);
        place->is_distant = own;
    }
    if (own) {
        place->frame = own;
        place->failed_in = was_only_stopped(facts, finding) ? NULL : failed;
    } else if (!place->gap && finding->cause.kind != CAUSE_NONE) {
        place->gap = GAP_NO_OWN_FRAME;
    }
}

/* Gives a reason to each frame before the place that was not passed over as a reporter. */
static void add_other_reasons(const struct crash_facts *facts, const struct crash_place *place,
                              enum pass_reason *reasons)
{
    const struct thread_frames *stack = &facts->crashed;
    for (size_t level = stack->first; level < place->frame->level; level++) {
        const struct frame *frame = &stack->frames.items[level];
        const enum owner owner = owner_of(facts, frame);
        if (owner == OWNER_RUNTIME)
            reasons[level] = PASSED_RUNTIME;
        else if (reasons[level] != PASSED_AFTERMATH)
            continue;
        else if (place->reporter && frame < place->reporter)
            reasons[level] = PASSED_FOR_REPORTER;
        else if (owner == OWNER_DEPENDENCY || (place->failed_in && frame > place->failed_in))
            reasons[level] = PASSED_DEPENDENCY;
        else
            reasons[level] = place->recorded ? PASSED_BY_RECORD : PASSED_NOT_RECURRING;
    }
}

struct crash_place find_place(struct crash_facts *facts, const struct finding *finding)
{
    enum pass_reason *reasons =
        arena_allocate(&facts->program->arena, facts->crashed.frames.count * sizeof *reasons);
    const struct reporters reporters = find_reporters(facts, finding, reasons);
    struct crash_place place = {.gap = finding->gap, .was_asked_for = reporters.is_deliberate};
    if (reporters.outermost && next_own(facts, reporters.outermost)) {
        place.frame = next_own(facts, reporters.outermost);
        place.reporter = reporters.outermost;
        place.request = call_text_of(facts, place.reporter).message;
        place.was_asked_for = true;
        place.faults_on_purpose = reporters.is_deliberate && !is_deliberate(facts, finding);
    } else {
        place.frame = finding->place ?: next_own(facts, NULL);
    }
    const struct frame *recorded = frame_of_record(facts, place.frame, finding->record);
    if (recorded) {
        place.frame = recorded;
        place.recorded = location_by_record(facts, recorded, finding->record);
    }
    leave_dependencies(facts, finding, &place);
    if (!place.frame)
        return place;
    if (!place.is_distant) {
        add_other_reasons(facts, &place, reasons);
        place.passed_over = reasons;
        if (!place.gap && !recorded && lacks_frame_below(facts, finding, place.frame))
            place.gap = GAP_TAIL_CALL;
    }
    weigh_place(facts, finding, &place);
    return place;
}
