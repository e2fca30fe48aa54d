/* The script that was running. An interpreter fails in the same few functions for every script, so
 * there the script's function is what tells bugs apart. */
#include "cmd/engine/cause/analysis.h"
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

void find_script(struct crash_analysis *analysis)
{
    const struct script_frames frames = stack_scripts(analysis->crashed.stack).frames;
    if (frames.count)
        analysis->script = (struct script_origin){
            frames.items[0], .caller = caller_in(frames, &analysis->program->arena)};
    const bool is_wanted =
        analysis->script.caller && !analysis->identity_has_place &&
        (!analysis->place || is_interpreter_code(analysis->program, analysis->place->location));
    analysis->script.is_in_signature = is_wanted && *analysis->script.caller;
    analysis->is_provisional |= is_wanted && !*analysis->script.caller;
}
