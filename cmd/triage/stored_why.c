#include "cmd/triage/stored_why.h"

#include "cmd/engine/why.h"
#include "cmd/triage/json_fields.h"

static struct why_block block_of(const json_t *json, struct arena *arena)
{
    return (struct why_block){
        address_in(json, "start"), (uint64_t)json_integer_value(json_object_get(json, "size")),
        flag_in(json, "freed"), flag_in(json, "merged"), text_in(json, "class", arena)};
}

static struct why_calls calls_of(const json_t *list, struct arena *arena)
{
    struct why_call *calls = arena_allocate(arena, json_array_size(list) * sizeof *calls);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *call = json_array_get(list, i);
        calls[i] = (struct why_call){text_in(call, "function", arena), text_in(call, "file", arena),
                                     number_in(call, "line"), text_in(call, "expression", arena),
                                     text_in(call, "parameter", arena)};
    }
    return (struct why_calls){calls, json_array_size(list)};
}

static struct why_line line_of(const json_t *json, struct arena *arena)
{
    return (struct why_line){.kind = CHOICE_IN(json, "kind", why_kind_names, WHY_KIND_COUNT),
                             .role = CHOICE_IN(json, "role", why_role_names, WHY_AS_NOTHING),
                             .expression = text_in(json, "expression", arena),
                             .function = text_in(json, "function", arena),
                             .is_outside_place = flag_in(json, "outside_place"),
                             .origin = text_in(json, "origin", arena),
                             .callee = text_in(json, "callee", arena),
                             .has_value = string_in(json, "value"),
                             .value = address_in(json, "value"),
                             .region = CHOICE_IN(json, "region", why_region_names, WHY_IN_UNKNOWN),
                             .name = text_in(json, "name", arena),
                             .block = block_of(json_object_get(json, "block"), arena),
                             .home = block_of(json_object_get(json, "home"), arena),
                             .neighbour = block_of(json_object_get(json, "neighbour"), arena),
                             .value_text = text_in(json, "value_text", arena),
                             .nearby_text = text_in(json, "nearby_text", arena),
                             .passed = calls_of(json_object_get(json, "passed"), arena),
                             .stack = calls_of(json_object_get(json, "stack"), arena)};
}

struct why_lines stored_why_read(const json_t *list, struct arena *arena)
{
    struct why_line *lines = arena_allocate(arena, json_array_size(list) * sizeof *lines);
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(list); i++) {
        lines[count] = line_of(json_array_get(list, i), arena);
        if (lines[count].kind == WHY_KIND_COUNT)
            continue;
        lines[count].sentence = why_sentence(&lines[count], arena);
        count++;
    }
    return (struct why_lines){lines, count};
}
