#include "cmd/engine/stack/script.h"

static const struct runtime *interpreter_of(struct program *program)
{
    if (program->uses_libdw)
        return NULL;
    each_runtime_with (runtime, has_scripts)
        if ((*runtime)->has_scripts(program))
            return *runtime;
    return NULL;
}

bool program_has_scripts(struct program *program)
{
    return interpreter_of(program);
}

struct script_stack stack_scripts(struct call_stack *stack)
{
    const struct runtime *runtime = stack->is_recalled ? NULL : interpreter_of(stack->program);
    return runtime ? runtime->script_stack(stack) : (struct script_stack){0};
}

bool is_interpreter_code(const struct source_location *location)
{
    each_runtime_with (runtime, implements)
        if ((*runtime)->implements(location))
            return true;
    return false;
}

struct script_frames scripts_take(struct script_frames *rest, size_t physical)
{
    while (rest->count &&
           (rest->items->physical == SCRIPT_UNPLACED || rest->items->physical < physical))
        *rest = (struct script_frames){rest->items + 1, rest->count - 1};
    struct script_frames taken = {rest->items, 0};
    for (; rest->count && rest->items->physical == physical; taken.count++)
        *rest = (struct script_frames){rest->items + 1, rest->count - 1};
    return taken;
}

uint64_t scripts_hash(uint64_t hash, struct script_frames frames, bool with_lines)
{
    array_each (frame, &frames) {
        hash = hash_mix(hash, hash_bytes(span_of_string(frame->function ?: "")));
        hash = hash_mix(hash, hash_bytes(span_of_string(frame->file ?: "")));
        hash = hash_mix(hash, with_lines ? frame->line : 0);
    }
    return hash;
}
