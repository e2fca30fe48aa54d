#include "cmd/engine/cause/script.h"

#include "cmd/engine/cause/folders.h"
#include "core/base/file.h"

/* The folder of the installed package or vendored tree that has the file; empty if none has. */
static struct span package_of(const struct script_frame *frame, struct buffer *path)
{
    append_plain_path(frame->file, path);
    const char *text = buffer_text(path);
    const struct span folder = foreign_folder_of(text).path;
    /* A package may be a single file. */
    return !folder.size && strstr(text, "-packages/") ? span_of_string(text) : folder;
}

bool script_is_installed(const struct script_frame *frame)
{
    AUTO_BUFFER path = {0};
    return package_of(frame, &path).size;
}

/* As the few lines that pip writes to start an installed program. */
static bool is_launcher(const struct script_frame *frame)
{
    const char *folder = strstr(frame->file, "/bin/");
    return folder && !strpbrk(folder + strlen("/bin/"), "/.") &&
           strcmp(frame->function, "<module>") == 0;
}

bool script_may_be_own(const struct script_frame *frame)
{
    return frame->function && !frame->is_of_library;
}

/* The outermost frame that is more than a launcher, if there is one. */
static const struct script_frame *entry_frame(struct script_frames frames)
{
    const struct script_frame *entry = NULL;
    array_each (frame, &frames)
        if (script_may_be_own(frame) &&
            !(entry && script_is_installed(entry) && is_launcher(frame)))
            entry = frame;
    return entry;
}

const struct script_frame *own_script_frame(const struct crash_facts *facts,
                                            struct script_frames frames)
{
    const struct script_frame *entry = entry_frame(frames), *in_package = NULL;
    if (!entry)
        return NULL;
    AUTO_BUFFER entry_path = {0};
    const struct span home = package_of(entry, &entry_path);
    for (const struct script_frame *frame = frames.items; frame <= entry; frame++) {
        /* Libraries compile code from strings, under names such as <string>. */
        if (!script_may_be_own(frame) ||
            (*frame->file == '<' && strcmp(frame->file, entry->file) != 0))
            continue;
        const unsigned roles = roles_of(facts, (struct frame_names){.source = frame->file});
        if (roles & ROLE_DEPENDENCY)
            continue;
        AUTO_BUFFER path = {0};
        if ((roles & ROLE_OWN) || !package_of(frame, &path).size)
            return frame;
        if (!in_package && folder_holds(home, buffer_text(&path)))
            in_package = frame;
    }
    /* The program is itself installed. */
    return in_package;
}

const char *script_function_name(const struct script_frame *frame, struct arena *arena)
{
    return arena_format(arena, "%s in %s", frame->function, path_basename(frame->file));
}

/* The innermost function outside the standard library, or failing that the innermost of all. */
static const char *caller_in(struct script_frames frames, struct arena *arena)
{
    const struct script_frame *caller = frames.items;
    while (caller < frames.items + frames.count && caller->is_of_library)
        caller++;
    if (caller == frames.items + frames.count)
        caller = frames.items;
    return caller->function ? script_function_name(caller, arena) : "";
}

struct script_origin find_script(const struct crash_facts *facts, struct script_origin stored)
{
    const struct script_frames frames = stack_scripts(facts->crashed.stack).frames;
    if (!frames.count)
        return stored;
    return (struct script_origin){frames.items, .own = own_script_frame(facts, frames),
                                  .caller = caller_in(frames, &facts->program->arena)};
}
