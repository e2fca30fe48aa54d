#include "cmd/engine/script_levels.h"

#include "cmd/engine/query/question.h"
#include "cmd/engine/stack/context.h"
#include "cmd/engine/stack/script.h"

static struct script_levels find_levels(struct call_stack *stack, struct arena *arena)
{
    struct script_frames rest = scripts_copy(stack_scripts(stack).frames, arena);
    struct script_level *items = arena_allocate(arena, rest.count * sizeof *items);
    size_t count = 0;
    struct frame frame;
    for (size_t level = 0; rest.count && stack_frame(stack, level, &frame); level++) {
        if (frame.kind != FRAME_NORMAL)
            continue;
        const struct script_frames own = scripts_take(&rest, frame.physical);
        array_each (script, &own)
            items[count++] = (struct script_level){*script, level};
    }
    return (struct script_levels){items, count};
}

struct script_levels program_script_levels(struct program *program, size_t thread,
                                           struct arena *arena)
{
    struct script_levels levels = {0};
    if (thread < program->target->threads.count)
        until_sound (program)
            levels = find_levels(program_shown_stack(program, thread), arena);
    return levels;
}
