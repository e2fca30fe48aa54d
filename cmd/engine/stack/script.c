#include "cmd/engine/stack/script.h"

#include "cmd/engine/script_values.h"

bool program_has_scripts(struct program *program)
{
    return program_gives(program, GIVES_MEMORY) &&
           program->runtimes.interpreter->has_scripts(program);
}

struct script_stack stack_scripts(struct call_stack *stack)
{
    struct program *program = stack->program;
    if (stack->context || !program_gives(program, GIVES_REGISTERS) || !program_has_scripts(program))
        return (struct script_stack){0};
    return program->runtimes.interpreter->script_stack(stack);
}

struct script_variables script_variables_of(struct program *program,
                                            const struct script_frame *frame,
                                            const struct script_request *request,
                                            struct arena *arena)
{
    if (!frame->address || !program_has_scripts(program))
        return (struct script_variables){.is_partial = true};
    const uint64_t later_reads = program->target->later_reads;
    struct script_variables variables =
        program->runtimes.interpreter->variables(program, frame->address, request, arena);
    if (program->target->later_reads == later_reads || !variables.count)
        return variables;
    struct script_variable *marked =
        arena_copy(arena, variables.items, variables.count * sizeof *marked);
    for (size_t i = 0; i < variables.count; i++)
        marked[i].value = arena_format(arena, "%s " LATER_MARK, marked[i].value);
    variables.items = marked;
    return variables;
}

bool is_interpreter_code(const struct program *program, const struct source_location *location)
{
    return program->runtimes.interpreter->implements(location);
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

struct script_frames scripts_copy(struct script_frames scripts, struct arena *arena)
{
    struct script_frame *copy = arena_allocate(arena, scripts.count * sizeof *copy);
    for (size_t i = 0; i < scripts.count; i++) {
        copy[i] = scripts.items[i];
        copy[i].function = arena_string(arena, copy[i].function);
        copy[i].file = arena_string(arena, copy[i].file);
    }
    return (struct script_frames){copy, scripts.count};
}
