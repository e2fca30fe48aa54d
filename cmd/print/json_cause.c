#include "cmd/print/json_cause.h"

#include "cmd/print/json.h"
#include "cmd/print/json_why.h"
#include "cmd/print/script.h"
#include "core/base/text.h"

/* NULL if it would have to be changed to be safe. */
static json_t *exact_string(const char *text)
{
    AUTO_BUFFER printable = {0};
    append_printable_lines(text, &printable);
    return strcmp(buffer_text(&printable), text) == 0 ? json_string(text) : NULL;
}

static json_t *detail_json(struct span detail)
{
    if (!detail.data || memchr(detail.data, 0, detail.size))
        return NULL;
    AUTO_BUFFER text = {0};
    buffer_append(&text, detail);
    return exact_string(buffer_text(&text));
}

static json_t *call_json(const struct call_facts *call)
{
    json_t *strings = json_array(), *like = json_array();
    bool is_exact = true;
    for (const char *const *text = call->strings; *text; text++)
        is_exact &= json_array_append_new(strings, exact_string(*text)) == 0;
    for (const uint64_t *pc = call->like_calls; *pc; pc++)
        json_array_append_new(like, json_address(*pc));
    json_t *json =
        json_pack("{so so so sb so* sb}", "pc", json_address(call->pc), "strings", strings,
                  "like_calls", like, "writes_output", call->writes_output, "writing_callee",
                  call->writing_callee ? json_address(call->writing_callee) : NULL,
                  "callee_never_returns", call->callee_never_returns);
    if (!is_exact)
        json_decref(json);
    return is_exact ? json : NULL;
}

static json_t *basis_json(const struct summary *summary)
{
    if (!summary->has_calls)
        return NULL;
    json_t *calls = json_array();
    array_each (call, &summary->calls)
        json_array_append_new(calls, call_json(call));
    return json_pack("{ss so? so}", "kind", cause_kind_names[summary->cause.kind], "detail",
                     detail_json(summary->cause.detail), "calls", calls);
}

static json_t *script_json(const struct script_origin *script)
{
    if (!script->caller)
        return NULL;
    json_t *json = json_script_frame(script->innermost);
    json_object_update_new(json, json_pack("{ss sb}", "caller", script->caller, "in_signature",
                                           script->is_in_signature));
    if (script->own)
        json_object_set_new(json, "own", json_script_frame(script->own));
    return json;
}

static json_t *location_json(const struct source_location *location, uint32_t level)
{
    if (!location)
        return NULL;
    return json_pack("{sI ss? ss? so? ss?}", "level", (json_int_t)level, "function",
                     location->function, "file", location->file, "line",
                     location->file ? json_integer(location->line) : NULL, "module",
                     location->module);
}

static json_t *place_json(const struct summary *summary)
{
    if (!summary->place)
        return NULL;
    json_t *json =
        json_pack("{sb sb sI}", "guess", summary->is_guess, "one_of_several",
                  summary->place->is_one_of_several, "thread", (json_int_t)summary->thread);
    json_object_update_new(json, location_json(summary->place, summary->level));
    if (summary->goroutine)
        json_object_update_new(
            json, json_pack("{sn sI}", "thread", "goroutine", (json_int_t)summary->goroutine));
    if (summary->has_line_only_from_check)
        json_object_set_new(json, "line_only_from_check", json_true());
    return json;
}

static json_t *reasons_json(const struct summary *summary)
{
    json_t *list = json_array();
    for (uint32_t reason = 0; reason < PLACE_REASON_COUNT; reason++)
        if (summary->reasons & 1U << reason)
            json_array_append_new(list, json_string(place_reasons[reason].name));
    return list;
}

static json_t *parts_json(struct cause_parts parts)
{
    json_t *list = json_array();
    array_each (part, &parts)
        json_array_append_new(list, json_pack("{ss sb ss}", "type", part_type_names[part->type],
                                              "quote", part->is_quote, "words", part->text));
    return list;
}

static json_t *signal_json(const struct cause_signal *signal)
{
    if (!signal->number)
        return NULL;
    json_t *json = json_pack("{si so? so? ss}", "number", signal->number, "code",
                             signal->has_code ? json_integer(signal->code) : NULL, "address",
                             signal->has_address ? json_address(signal->address) : NULL, "sender",
                             signal_sender_names[signal->sender]);
    if (signal->sender == SENDER_OTHER_PROCESS)
        json_object_update_new(json,
                               json_pack("{sI sI}", "sender_pid", (json_int_t)signal->sender_pid,
                                         "sender_uid", (json_int_t)signal->sender_uid));
    return json;
}

json_t *json_short_cause(const struct summary *summary)
{
    const struct cause *cause = &summary->cause;
    json_t *json = json_pack("{ss ss? so? so* so*}", "kind", cause_kind_names[cause->kind], "text",
                             summary->sentence, "place", place_json(summary), "basis",
                             basis_json(summary), "python", script_json(&summary->script));
    json_object_update_new(
        json, json_pack("{ss? so so? sb so? ss so? ss?}", "recogniser", cause->recogniser, "parts",
                        parts_json(cause->parts), "detail", detail_json(cause->detail),
                        "detail_names_place", cause->detail_names_place, "first_signal",
                        signal_json(&cause->first_signal), "handling",
                        signal_handling_names[cause->handling], "last_signal",
                        signal_json(&cause->last_signal), "lock_waits", cause->lock_waits));
    json_object_update_new(
        json, json_pack("{so? ss? so ss?}", "failed_in",
                        location_json(summary->failed_in, summary->failed_in_level), "certainty",
                        place_certainty(summary), "reasons", reasons_json(summary), "unknown",
                        place_gaps[summary->gap].name));
    json_object_set_new(json, "why", json_why(summary->why));
    return json;
}

json_t *json_cause(const struct summary *summary)
{
    json_t *json = json_short_cause(summary);
    if (!summary->passed_over)
        return json;
    json_t *reasons = json_array();
    for (uint32_t level = 0; level < summary->level; level++)
        json_array_append_new(reasons, json_string(pass_reasons[summary->passed_over[level]].name));
    json_object_set_new(json, "passed_over", reasons);
    return json;
}
