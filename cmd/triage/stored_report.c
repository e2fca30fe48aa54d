#include "cmd/triage/stored_report.h"

#include "cmd/print/json.h"

static const char *string_in(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static uint32_t number_in(const json_t *object, const char *key)
{
    return (uint32_t)json_integer_value(json_object_get(object, key));
}

static uint64_t address_in(const json_t *object, const char *key)
{
    return strtoull(string_in(object, key) ?: "", NULL, 16);
}

/* A number that another tool has made into text or a fraction must not be read as 0. */
static bool is_integer_or_unknown(const json_t *value)
{
    return !value || json_is_null(value) || json_is_integer(value);
}

static const struct source_location *location_of(const json_t *object, struct arena *arena)
{
    const struct source_location location = {
        string_in(object, "function"), string_in(object, "file"), .line = number_in(object, "line"),
        .module = string_in(object, "module") ?: "",
        .is_one_of_several = json_is_true(json_object_get(object, "one_of_several"))};
    return arena_copy(arena, &location, sizeof location);
}

static enum frame_kind kind_of(const json_t *frame)
{
    enum frame_kind kind = FRAME_SIGNAL;
    while (kind != FRAME_NORMAL &&
           strcmp(frame_kind_names[kind], string_in(frame, "kind") ?: "") != 0)
        kind--;
    return kind;
}

static void read_thread(const json_t *json, struct report *report)
{
    const json_t *frames = json_object_get(json, "frames");
    struct report_thread thread = {.number = number_in(json, "number"),
                                   .lwp = number_in(json, "lwp")};
    for (size_t i = 0; i < json_array_size(frames); i++) {
        const json_t *frame = json_array_get(frames, i);
        const bool is_guess = json_is_true(json_object_get(frame, "guess"));
        array_push(&thread.frames,
                   (struct report_frame){address_in(frame, "pc"),
                                         location_of(frame, &report->arena), .kind = kind_of(frame),
                                         .found_by = is_guess ? FOUND_BY_SCAN : FOUND_BY_CFI});
    }
    array_push(&report->threads, thread);
}

static void read_module(const json_t *json, struct report *report)
{
    array_push(
        &report->modules,
        (struct report_module){string_in(json, "path") ?: "", string_in(json, "build_id"),
                               .range = {address_in(json, "start"), address_in(json, "end")}});
}

static struct summary summary_of(const json_t *json, struct arena *arena)
{
    const json_t *cause = json_object_get(json, "cause"), *place = json_object_get(cause, "place");
    const json_t *provisional = json_object_get(json, "signature_provisional");
    return (struct summary){.cause = string_in(cause, "text"),
                            .place = json_is_object(place) ? location_of(place, arena) : NULL,
                            .thread = number_in(place, "thread"),
                            .level = number_in(place, "level"),
                            .is_guess = json_is_true(json_object_get(place, "guess")),
                            .signature = string_in(json, "signature"),
                            .is_provisional = provisional ? json_is_true(provisional)
                                                          : !string_in(place, "function")};
}

const char *stored_report_read(const json_t *json, struct stored_report *out)
{
    const json_t *cause = json_object_get(json, "cause"), *core = json_object_get(json, "core");
    const json_t *process = json_object_get(json, "process"), *time = json_object_get(core, "time");
    const json_t *modules = json_object_get(json, "modules");
    const json_t *threads = json_object_get(json, "threads");
    struct report *report = &out->report;
    *out = (struct stored_report){{.name = string_in(process, "name"),
                                   .executable = string_in(process, "executable"),
                                   .core_path = string_in(core, "path"),
                                   .core_time = json_integer_value(time)},
                                  string_in(cause, "kind"),
                                  string_in(core, "host"),
                                  !json_object_get(json, "signature_provisional")};
    report->summary = summary_of(json, &report->arena);
    if (!report->summary.signature || !out->kind || !report->summary.cause)
        return "it has no cause and signature";
    if (!is_integer_or_unknown(json_object_get(json_object_get(cause, "place"), "line")) ||
        !is_integer_or_unknown(time))
        return "its line or time is not an integer";
    for (size_t i = 0; i < json_array_size(modules); i++)
        read_module(json_array_get(modules, i), report);
    for (size_t i = 0; i < json_array_size(threads); i++)
        read_thread(json_array_get(threads, i), report);
    return NULL;
}
