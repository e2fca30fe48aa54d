#include "cmd/engine/cause/kept_calls.h"

#include "core/base/arena.h"
#include "core/base/cursor.h"

enum { NEVER_RETURNS = 1, LEFT_NO_FRAME = 2 }; /* of the callee */

static void write_call(const struct call_facts *call, struct buffer *out)
{
    buffer_byte(out, call->writes_output);
    buffer_byte(out, (call->callee_never_returns ? NEVER_RETURNS : 0) |
                         (call->callee_left_no_frame ? LEFT_NO_FRAME : 0));
    buffer_uleb(out, call->writing_callee);
    for (const uint64_t *like = call->like_calls; *like; like++)
        buffer_uleb(out, *like);
    buffer_uleb(out, 0);
    for (const char *const *text = call->strings; *text; text++) {
        buffer_string(out, *text);
        buffer_byte(out, 0);
    }
}

void kept_calls_write(const struct recorded_calls *calls, struct buffer *out)
{
    array_each (call, calls) {
        AUTO_BUFFER bytes = {0};
        write_call(call, &bytes);
        excerpt_write((struct excerpt){call->pc, buffer_span(&bytes)}, out);
    }
}

static bool read_call(struct excerpt excerpt, struct arena *arena, struct call_facts *out)
{
    struct cursor in = cursor_over(excerpt.bytes);
    out->pc = excerpt.address;
    out->writes_output = cursor_u8(&in);
    const uint8_t callee = cursor_u8(&in);
    out->callee_never_returns = callee & NEVER_RETURNS;
    out->callee_left_no_frame = callee & LEFT_NO_FRAME;
    out->writing_callee = cursor_uleb(&in);

    u64_array like = {0};
    for (uint64_t pc; (pc = cursor_uleb(&in)) && !in.failed;)
        array_push(&like, pc);
    array_push(&like, 0);
    out->like_calls = arena_copy(arena, like.items, like.count * sizeof *like.items);
    array_deinit(&like);

    string_array strings = {0};
    while (cursor_left(&in) && !in.failed)
        array_push(&strings, arena_string(arena, cursor_string(&in)));
    array_push(&strings, NULL);
    out->strings = arena_copy(arena, strings.items, strings.count * sizeof *strings.items);
    array_deinit(&strings);
    return !in.failed;
}

struct recorded_calls kept_calls_read(const excerpt_array *excerpts, struct arena *arena)
{
    struct call_facts *calls = arena_allocate(arena, excerpts->count * sizeof *calls);
    size_t count = 0;
    array_each (excerpt, excerpts)
        count += read_call(*excerpt, arena, &calls[count]);
    return (struct recorded_calls){calls, count};
}
