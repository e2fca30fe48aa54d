/* The script that was running. An interpreter fails in the same few functions for every script, so
 * there the script's function is what tells bugs apart. */
#include "cmd/engine/stack/script.h"
#include "cmd/engine/cause/place.h"
#include "core/base/file.h"

/* The innermost function outside the standard library, or failing that the innermost of all. */
static const char *caller_in(struct script_frames frames, struct arena *arena)
{
    const struct script_frame *caller = frames.items;
    while (caller < frames.items + frames.count && caller->is_of_library)
        caller++;
    if (caller == frames.items + frames.count)
        caller = frames.items;
    return caller->function
               ? arena_format(arena, "%s in %s", caller->function, path_basename(caller->file))
               : "";
}

struct script_origin find_script(const struct crash_facts *facts, struct script_origin stored)
{
    const struct script_frames frames = stack_scripts(facts->crashed.stack).frames;
    if (!frames.count)
        return stored;
    return (struct script_origin){frames.items,
                                  .caller = caller_in(frames, &facts->program->arena)};
}
