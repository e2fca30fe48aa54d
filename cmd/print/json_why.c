#include "cmd/print/json_why.h"

#include "cmd/engine/why.h"
#include "cmd/print/json.h"

static json_t *block_json(const struct why_block *block)
{
    if (!block->start)
        return NULL;
    return json_pack("{so so? sb sb ss?}", "start", json_address(block->start), "size",
                     block->size ? json_integer((json_int_t)block->size) : NULL, "freed",
                     block->is_freed, "merged", block->is_merged, "class", block->class_name);
}

static json_t *calls_json(struct why_calls calls, bool are_passings)
{
    json_t *list = json_array();
    array_each (call, &calls) {
        json_t *json = json_pack("{ss? ss? so?}", "function", call->function, "file", call->file,
                                 "line", call->file ? json_integer(call->line) : NULL);
        if (are_passings)
            json_object_update_new(json, json_pack("{ss? ss?}", "expression", call->expression,
                                                   "parameter", call->parameter));
        json_array_append_new(list, json);
    }
    return list;
}

static json_t *line_json(const struct why_line *line)
{
    json_t *json = json_pack(
        "{ss ss ss ss? ss? sb ss? ss? so? ss ss?}", "kind", why_kind_names[line->kind], "text",
        line->sentence, "role", why_role_names[line->role], "expression", line->expression,
        "function", line->function, "outside_place", line->is_outside_place, "origin", line->origin,
        "callee", line->callee, "value", line->has_value ? json_address(line->value) : NULL,
        "region", why_region_names[line->region], "name", line->name);
    json_object_update_new(
        json, json_pack("{so? so? ss? ss? so so}", "block", block_json(&line->block), "neighbour",
                        block_json(&line->neighbour), "value_text", line->value_text, "nearby_text",
                        line->nearby_text, "passed", calls_json(line->passed, true), "stack",
                        calls_json(line->stack, false)));
    json_object_set_new(json, "home", block_json(&line->home) ?: json_null());
    return json;
}

json_t *json_why(struct why_lines lines)
{
    json_t *list = json_array();
    array_each (line, &lines)
        json_array_append_new(list, line_json(line));
    return list;
}
