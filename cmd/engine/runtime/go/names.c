/* What Go's frames are called and whose they are, with DWARF or without. */
#include "cmd/engine/owner.h"
#include "cmd/engine/runtime/go/go.h"
#include "cmd/engine/runtime/go/packages.h"
#include "core/base/text.h"

bool go_describe(struct program *program, struct pc_info *info, const struct source_location *blank)
{
    const struct go_code *code = go_module_of(program, info->module)
                                     ? go_code_at(program, info->address + info->module->bias)
                                     : NULL;
    if (!code)
        return false;
    go_level_array levels = {0};
    pclntab_levels(&code->module->table, &code->function, code->pc, &levels);
    info->entry = code->entry;
    info->level_count = levels.count;
    info->levels = arena_allocate(&program->arena, levels.count * sizeof *info->levels);
    for (size_t i = 0; i < levels.count; i++) {
        struct source_location *location = &info->levels[i].location;
        *location = *blank;
        location->function = arena_printable_string(&program->arena, levels.items[i].function);
        location->file = arena_printable_string(&program->arena, levels.items[i].file);
        location->full_path = levels.items[i].file;
        location->line = levels.items[i].line;
        location->hides_address = i > 0;
    }
    array_deinit(&levels);
    return true;
}

const struct go_code *go_code_of(const struct frame *frame)
{
    struct program *program = frame->stack->program;
    return go_was_seen(program) && frame->kind != FRAME_SIGNAL
               ? go_code_at(program, frame_code_address(frame))
               : NULL;
}

/* Without the types of a generic function, which DWARF and the table write differently. */
bool go_append_stable_name(const struct frame *frame, struct buffer *out)
{
    const char *name = frame->location->function;
    if (!name || !go_code_of(frame))
        return false;
    const char *open = strchr(name, '['), *close = strrchr(name, ']');
    if (open && close > open)
        buffer_format(out, "%.*s%s", (int)(open - name), name, close + 1);
    else
        buffer_string(out, name);
    return true;
}

bool go_is_runtime_frame(const struct frame *frame)
{
    /* Those of the standard library that fail on behalf of their callers. */
    static const char *const packages[] = {"runtime.", "runtime/", "internal/", "sync.", "sync/",
                                           "reflect.", "syscall.", "log.",      "type:", "type.."};
    const char *name = frame->location->function;
    if (!name || !go_code_of(frame))
        return false;
    for (size_t i = 0; i < COUNT_OF(packages); i++)
        if (starts_with(name, packages[i]))
            return true;
    return !strchr(name, '.') || strstr(name, "._Cfunc_");
}

bool go_find_owner(const struct frame *frame, struct ownership *out)
{
    const char *name = frame->location->function;
    if (!name || !go_code_of(frame))
        return false;
    switch (go_origin_of(go_package_of(name), go_module_list(frame->info->module))) {
    case GO_MAIN_MODULE:
        *out = (struct ownership){OWNER_PROGRAM, EVIDENCE_MAIN_MODULE};
        return true;
    case GO_OTHER_MODULE:
        *out = (struct ownership){OWNER_DEPENDENCY, EVIDENCE_OTHER_MODULE};
        return true;
    case GO_STANDARD_LIBRARY:
        *out = (struct ownership){OWNER_DEPENDENCY, EVIDENCE_STANDARD_LIBRARY};
        return true;
    default:
        return false;
    }
}
