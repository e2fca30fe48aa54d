#include "cmd/engine/cause/global_at.h"

#include "cmd/engine/format/address_name.h"
#include "cmd/engine/lookup/scopes.h"

bool find_global_at(struct frame_context *context, const struct frame *frame, uint64_t address,
                    struct arena *arena, struct global_variable *out)
{
    AUTO_BUFFER label = {0};
    append_address_name(context->program, address, &label);
    if (!label.size)
        return false;
    /* Without an offset, a version or the number of a function's static. */
    const char *symbol = buffer_text(&label) + strlen(" <");
    const char *name = arena_format(arena, "%.*s", (int)strcspn(symbol, "+>@."), symbol);
    struct name_query query =
        query_from(&(struct name_scope){context, .frame = frame}, name, 1 << NAME_VARIABLE);
    struct name_match match = global_find(&query, REACH_UNIT);
    if (!match_is_defined(&match))
        match = global_find(&query, REACH_SYMBOLS);
    array_deinit(&query.keys);
    if (!match_is_defined(&match))
        return false;
    *out = (struct global_variable){name, match_value(context, &match)};
    return true;
}
