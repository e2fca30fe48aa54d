#include "cmd/triage/stored_report.h"

#include "cmd/print/json.h"
#include "cmd/triage/json_fields.h"
#include "cmd/triage/stored_cause.h"

/* A number that another tool has made into text or a fraction must not be read as 0. */
static bool is_integer_or_unknown(const json_t *value)
{
    return !value || json_is_null(value) || json_is_integer(value);
}

static const struct source_location *location_of(const json_t *object, struct arena *arena)
{
    const struct source_location location = {
        text_in(object, "function", arena),
        text_in(object, "file", arena),
        .line = number_in(object, "line"),
        .module = text_in(object, "module", arena) ?: "",
        .offset = address_in(object, "offset"),
        .is_one_of_several = flag_in(object, "one_of_several")};
    return arena_copy(arena, &location, sizeof location);
}

static struct shown_variable variable_of(const json_t *json, struct arena *arena)
{
    struct shown_variable variable = {text_in(json, "name", arena) ?: "",
                                      text_in(json, "value", arena) ?: "",
                                      .entry_value = text_in(json, "entry_value", arena)};
    if (variable.entry_value && strcmp(variable.entry_value, variable.value) == 0)
        variable.entry_value = variable.value;
    if (string_in(json, "readable")) {
        variable.raw = arena_copy(arena, &variable, sizeof variable);
        variable.value = text_in(json, "readable", arena);
    }
    return variable;
}

static void read_variables(const json_t *json, struct report *report, struct report_frame *frame)
{
    const json_t *arguments = json_object_get(json, "arguments"),
                 *locals = json_object_get(json, "locals");
    report->has_arguments |= arguments != NULL;
    report->has_locals |= locals != NULL;
    frame->argument_count = (uint32_t)json_array_size(arguments);
    frame->local_count = (uint32_t)json_array_size(locals);
    const size_t count = (size_t)frame->argument_count + frame->local_count;
    struct shown_variable *variables = arena_allocate(&report->arena, count * sizeof *variables);
    for (size_t i = 0; i < count; i++)
        variables[i] = variable_of(json_array_get(arguments, i)
                                       ?: json_array_get(locals, i - frame->argument_count),
                                   &report->arena);
    frame->variables = variables;
}

static struct script_frame script_frame_of(const json_t *json, struct arena *arena)
{
    const char *file = text_in(json, "file", arena);
    return (struct script_frame){file ? text_in(json, "function", arena) : NULL, file,
                                 .line = number_in(json, "line")};
}

static struct script_frames scripts_in(const json_t *object, const char *key, struct arena *arena)
{
    const json_t *list = json_object_get(object, key);
    struct script_frame *frames = arena_allocate(arena, json_array_size(list) * sizeof *frames);
    for (size_t i = 0; i < json_array_size(list); i++)
        frames[i] = script_frame_of(json_array_get(list, i), arena);
    return (struct script_frames){frames, json_array_size(list)};
}

static const struct awaiters *awaiters_in(const json_t *frame, struct arena *arena)
{
    const json_t *list = json_object_get(frame, "awaiters");
    const size_t count = json_array_size(list);
    if (!count)
        return NULL;
    struct awaiter *items = arena_allocate(arena, count * sizeof *items);
    for (size_t i = 0; i < count; i++) {
        const json_t *json = json_array_get(list, i);
        items[i] =
            (struct awaiter){text_in(json, "function", arena) ?: "??", text_in(json, "file", arena),
                             number_in(json, "line"), address_in(json, "handle")};
    }
    const struct awaiters awaiters = {items, count};
    return arena_copy(arena, &awaiters, sizeof awaiters);
}

static struct report_frame frame_of(const json_t *json, size_t level, struct report *report)
{
    struct report_frame frame = {
        address_in(json, "pc"),
        location_of(json, &report->arena),
        .kind = CHOICE_IN(json, "kind", frame_kind_names, FRAME_NORMAL),
        .found_by = flag_in(json, "guess") ? FOUND_BY_SCAN
                                           : CHOICE_IN(json, "found_by", found_by_names,
                                                       level ? FOUND_BY_CFI : FOUND_BY_REGISTERS),
        .hides_pc = !string_in(json, "pc"),
        .awaiters = awaiters_in(json, &report->arena),
        .scripts = scripts_in(json, "python", &report->arena)};
    read_variables(json, report, &frame);
    return frame;
}

/* The index of the frame at a level; the count if there is none. */
static size_t index_of_level(const struct report_thread *thread, uint64_t level)
{
    size_t low = 0, high = thread->frames.count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (thread->frames.items[middle].level < level)
            low = middle + 1;
        else
            high = middle;
    }
    return low < thread->frames.count && thread->frames.items[low].level == level
               ? low
               : thread->frames.count;
}

static uint64_t count_in(const json_t *object, const char *key)
{
    const json_int_t count = json_integer_value(json_object_get(object, key));
    return count > 0 ? (uint64_t)count : 0;
}

/* It follows the frames that `thread` has so far. NULL if it does not fit them. */
static const struct frame_fold *fold_of(const json_t *json, const struct report_thread *thread,
                                        struct arena *arena)
{
    const json_t *list = json_object_get(json, "calls");
    struct repeated_call *calls = arena_allocate(arena, json_array_size(list) * sizeof *calls);
    const struct frame_fold fold = {
        count_in(json, "count"), count_in(json, "period"), {calls, json_array_size(list)}};
    if (!fold.count || !fold.calls.count || fold.period > MIN(fold.count, thread->frames.count))
        return NULL;
    for (size_t i = 0; i < fold.calls.count; i++) {
        const json_t *call = json_array_get(list, i);
        calls[i] = (struct repeated_call){index_of_level(thread, count_in(call, "level")),
                                          count_in(call, "times")};
        if (calls[i].frame == thread->frames.count || !calls[i].times)
            return NULL;
    }
    return arena_copy(arena, &fold, sizeof fold);
}

static bool read_frames(const json_t *list, struct report *report, struct report_thread *thread)
{
    for (size_t i = 0, level = 0; i < json_array_size(list); i++, level++) {
        const json_t *json = json_array_get(list, i), *folded = json_object_get(json, "folded");
        struct report_frame frame = frame_of(json, i, report);
        frame.fold = folded ? fold_of(folded, thread, &report->arena) : NULL;
        if (folded && !frame.fold)
            return false;
        level += frame.fold ? frame.fold->count : 0;
        frame.level = level;
        array_push(&thread->frames, frame);
    }
    return true;
}

static bool read_thread(const json_t *json, struct report *report)
{
    const json_t *frames = json_object_get(json, "frames");
    struct report_thread thread = {number_in(json, "number"),
                                   number_in(json, "lwp"),
                                   address_in(json, "pthread"),
                                   .end = CHOICE_IN(json, "end", stack_end_names, STACK_GOES_ON),
                                   .unplaced_scripts =
                                       scripts_in(json, "python_unplaced", &report->arena),
                                   .holds_gil = flag_in(json, "holds_gil")};
    const bool is_read = read_frames(frames, report, &thread);
    array_push(&report->threads, thread);
    return is_read;
}

static void read_module(const json_t *json, struct report *report)
{
    struct arena *arena = &report->arena;
    array_push(
        &report->modules,
        (struct report_module){text_in(json, "path", arena) ?: "", text_in(json, "build_id", arena),
                               .range = {address_in(json, "start"), address_in(json, "end")}});
}

static struct script_origin script_of(const json_t *json, struct arena *arena)
{
    const char *caller = text_in(json, "caller", arena);
    const struct script_frame innermost = script_frame_of(json, arena);
    const struct script_frame own = script_frame_of(json_object_get(json, "own"), arena);
    return (struct script_origin){arena_copy(arena, &innermost, sizeof innermost),
                                  own.function ? arena_copy(arena, &own, sizeof own) : NULL, caller,
                                  caller && flag_in(json, "in_signature")};
}

static uint32_t reasons_in(const json_t *cause)
{
    const json_t *list = json_object_get(cause, "reasons");
    uint32_t reasons = 0;
    for (size_t i = 0; i < json_array_size(list); i++)
        for (uint32_t reason = 0; reason < PLACE_REASON_COUNT; reason++)
            if (strcmp(json_string_value(json_array_get(list, i)) ?: "",
                       place_reasons[reason].name) == 0)
                reasons |= 1U << reason;
    /* A later release may have doubts that this one has no name for. */
    if (!(reasons >> FIRST_UNSURE) && strcmp(string_in(cause, "certainty") ?: "", "likely") == 0)
        reasons = 1U << UNSURE_GAP;
    return reasons;
}

static enum place_gap gap_in(const json_t *cause)
{
    for (enum place_gap gap = GAP_NONE + 1; gap < PLACE_GAP_COUNT; gap++)
        if (strcmp(string_in(cause, "unknown") ?: "", place_gaps[gap].name) == 0)
            return gap;
    return GAP_NONE;
}

static struct summary summary_of(const json_t *json, struct arena *arena)
{
    const json_t *cause = json_object_get(json, "cause"), *place = json_object_get(cause, "place");
    const json_t *failed_in = json_object_get(cause, "failed_in");
    const json_t *provisional = json_object_get(json, "signature_provisional");
    struct summary summary = {
        .place = json_is_object(place) ? location_of(place, arena) : NULL,
        .thread = number_in(place, "thread"),
        .goroutine = (uint64_t)json_integer_value(json_object_get(place, "goroutine")),
        .level = number_in(place, "level"),
        .is_guess = flag_in(place, "guess"),
        .reasons = reasons_in(cause),
        .has_line_only_from_check = flag_in(place, "line_only_from_check"),
        .gap = gap_in(cause),
        .failed_thread = number_in(place, "thread"),
        .signature = text_in(json, "signature", arena),
        .is_provisional = provisional ? json_is_true(provisional) : !string_in(place, "function"),

        .script = script_of(json_object_get(cause, "python"), arena)};
    if (summary.place && json_is_object(failed_in)) {
        summary.failed_in = location_of(failed_in, arena);
        summary.failed_in_level = number_in(failed_in, "level");
    }
    stored_cause_read(cause, arena, &summary);
    return summary;
}

static void read_process(const json_t *json, struct report *report)
{
    const json_t *process = json_object_get(json, "process");
    report->pid = number_in(process, "pid");
    report->name = text_in(process, "name", &report->arena);
    report->command = text_in(process, "command", &report->arena) ?: "";
    report->executable = text_in(process, "executable", &report->arena);
    report->arch = arch_named(string_in(process, "architecture") ?: "") ?: &arch_x86_64;
    report->signal.number = (int32_t)number_in(json_object_get(json, "signal"), "number");
    report->hides_values = true; /* the address that ended a stack is not stored */
}

const char *stored_report_read(const json_t *json, struct stored_report *out)
{
    const json_t *cause = json_object_get(json, "cause"), *core = json_object_get(json, "core");
    const json_t *time = json_object_get(core, "time"),
                 *warnings = json_object_get(json, "warnings");
    const json_t *modules = json_object_get(json, "modules");
    const json_t *threads = json_object_get(json, "threads");
    struct report *report = &out->report;
    struct arena *arena = &report->arena;
    *report = (struct report){.core_time = json_integer_value(time)};
    report->core_path = text_in(core, "path", arena);
    out->kind = text_in(cause, "kind", arena);
    out->host = text_in(core, "host", arena);
    read_process(json, report);
    report->summary = summary_of(json, arena);
    const bool is_healthy =
        report->summary.cause.kind == CAUSE_NONE && report->summary.cause.recogniser;
    if ((!report->summary.signature && !is_healthy) || !out->kind || !report->summary.sentence)
        return "it has no cause and signature";
    if (!is_integer_or_unknown(json_object_get(json_object_get(cause, "place"), "line")) ||
        !is_integer_or_unknown(time))
        return "its line or time is not an integer";
    for (size_t i = 0; i < json_array_size(modules); i++)
        read_module(json_array_get(modules, i), report);
    for (size_t i = 0; i < json_array_size(threads); i++)
        if (!read_thread(json_array_get(threads, i), report))
            return "its folded frames do not fit the others";
    for (size_t i = 0; i < json_array_size(warnings); i++)
        array_push(
            &report->warnings,
            arena_printable_string(arena, json_string_value(json_array_get(warnings, i)) ?: ""));
    return NULL;
}
