/* A frame's registers, by name. */
#include "cmd/engine/format/printed.h"
#include "cmd/engine/query/question.h"
#include "cmd/engine/value/held.h"
#include "core/arch/float_state.h"

static float_register_array float_registers_of(const struct expression_scope *scope)
{
    const struct target *target = scope->program->target;
    float_register_array all = {0};
    if (scope->frame.epoch && scope_is_current(scope, NULL))
        list_float_registers(target->arch, target->threads.items[scope->frame.thread].float_state,
                             &all);
    return all;
}

static enum register_group group_of(const struct float_register *saved)
{
    const bool is_float = saved->kind == FLOAT_STACK || saved->kind == FLOAT_CONTROL ||
                          saved->kind == FLOAT_SINGLE || saved->kind == FLOAT_DOUBLE;
    return is_float ? REGISTERS_FLOAT : REGISTERS_VECTOR;
}

void registers_list(const struct expression_scope *scope, unsigned groups, struct arena *arena,
                    string_array *out)
{
    if (groups & REGISTERS_GENERAL) {
        char *rest = arena_string(arena, scope->program->target->arch->general_registers);
        for (const char *name; (name = strtok_r(rest, " ", &rest));)
            array_push(out, name);
    }
    float_register_array all = float_registers_of(scope);
    array_each (saved, &all)
        if (groups & group_of(saved))
            array_push(out, arena_string(arena, saved->name));
    array_deinit(&all);
}

struct held_value *register_read(const struct expression_scope *scope, const char *name,
                                 struct error *error)
{
    if (!scope_is_current(scope, error))
        return NULL;
    AUTO_QUESTION question = {0};
    struct value value;
    until_sound (scope->program)
        if (!register_value(question_start(&question, scope), name, &value))
            value =
                value_failure(&question.context, ERROR_NOT_FOUND, "Invalid register `%s'", name);
    return question_answer(scope, value, error);
}

bool register_append_flags(const struct held_value *held, struct buffer *out)
{
    const char *const *names = held->value.type->flag_names;
    if (names)
        append_flags(names, (uint64_t)value_bits(&held->value), out);
    return names != NULL;
}
