#include "cmd/triage/stored_cause.h"

#include "cmd/triage/json_fields.h"
#include "cmd/triage/stored_why.h"

static struct call_facts call_of(const json_t *json, struct arena *arena)
{
    const json_t *strings = json_object_get(json, "strings"),
                 *like = json_object_get(json, "like_calls");
    const char **texts = arena_allocate(arena, (json_array_size(strings) + 1) * sizeof *texts);
    uint64_t *pcs = arena_allocate(arena, (json_array_size(like) + 1) * sizeof *pcs);
    for (size_t i = 0; i < json_array_size(strings); i++)
        texts[i] = arena_string(arena, json_string_value(json_array_get(strings, i)));
    for (size_t i = 0; i < json_array_size(like); i++)
        pcs[i] = address_of(json_array_get(like, i));
    return (struct call_facts){address_in(json, "pc"),
                               texts,
                               pcs,
                               flag_in(json, "writes_output"),
                               address_in(json, "writing_callee"),
                               .callee_never_returns = flag_in(json, "callee_never_returns")};
}

static struct recorded_calls calls_of(const json_t *list, struct arena *arena)
{
    struct call_facts *calls = arena_allocate(arena, json_array_size(list) * sizeof *calls);
    for (size_t i = 0; i < json_array_size(list); i++)
        calls[i] = call_of(json_array_get(list, i), arena);
    return (struct recorded_calls){calls, json_array_size(list)};
}

static struct cause_parts parts_of(const json_t *list, struct arena *arena)
{
    struct cause_part *parts = arena_allocate(arena, json_array_size(list) * sizeof *parts);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *part = json_array_get(list, i);
        parts[i] = (struct cause_part){CHOICE_IN(part, "type", part_type_names, PART_TEXT),
                                       flag_in(part, "quote"),
                                       .text = text_in(part, "words", arena) ?: ""};
    }
    return (struct cause_parts){parts, json_array_size(list)};
}

static struct cause_signal signal_of(const json_t *json)
{
    return (struct cause_signal){.number = (int32_t)number_in(json, "number"),
                                 .has_code = json_is_integer(json_object_get(json, "code")),
                                 .has_address = string_in(json, "address"),
                                 .code = (int32_t)number_in(json, "code"),
                                 .address = address_in(json, "address"),
                                 .sender =
                                     CHOICE_IN(json, "sender", signal_sender_names, SENDER_UNKNOWN),
                                 .sender_pid = number_in(json, "sender_pid"),
                                 .sender_uid = number_in(json, "sender_uid")};
}

static struct cause record_of(const json_t *json, struct arena *arena)
{
    struct cause cause = {.kind = CHOICE_IN(json, "kind", cause_kind_names, CAUSE_KIND_COUNT),
                          .recogniser = text_in(json, "recogniser", arena),
                          .parts = parts_of(json_object_get(json, "parts"), arena),
                          .detail_names_place = flag_in(json, "detail_names_place"),
                          .first_signal = signal_of(json_object_get(json, "first_signal")),
                          .last_signal = signal_of(json_object_get(json, "last_signal")),
                          .handling =
                              CHOICE_IN(json, "handling", signal_handling_names, HANDLING_NONE),
                          .lock_waits = text_in(json, "lock_waits", arena)};
    if (string_in(json, "detail"))
        cause.detail = span_of_string(arena_string(arena, string_in(json, "detail")));
    return cause;
}

void stored_cause_read(const json_t *json, struct arena *arena, struct summary *summary)
{
    const json_t *basis = json_object_get(json, "basis");
    summary->why = stored_why_read(json_object_get(json, "why"), arena);
    summary->has_calls = json_is_object(basis);
    summary->calls = calls_of(json_object_get(basis, "calls"), arena);
    if (json_array_size(json_object_get(json, "parts"))) {
        summary->cause = record_of(json, arena);
        summary->sentence = cause_sentence(&summary->cause, arena);
        return;
    }
    const struct cause_in_words words = {
        CHOICE_IN(json, "kind", cause_kind_names, CAUSE_KIND_COUNT), text_in(json, "text", arena),
        CHOICE_IN(basis, "kind", cause_kind_names, CAUSE_NONE),
        arena_string(arena, string_in(basis, "detail"))};
    summary->sentence = words.sentence;
    if (words.sentence)
        summary->cause = cause_migrate(&words, arena);
}
