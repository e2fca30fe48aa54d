/* Names that begin with $: the history, registers and convenience variables. */
#include "cmd/engine/expression/operations.h"
#include "cmd/engine/value/machine.h"

static struct value void_value(void)
{
    static const uint8_t zero;
    return value_of_bytes(&builtin_void, (struct span){&zero, 1});
}

size_t history_add(struct kept_values *kept, struct value value)
{
    array_push(&kept->history, value_keep(&kept->arena, value));
    return kept->history.count;
}

static struct convenience_variable *find_variable(const struct kept_values *kept, const char *name)
{
    array_each (variable, &kept->variables)
        if (strcmp(variable->name, name) == 0)
            return variable;
    return NULL;
}

void convenience_set(struct kept_values *kept, const char *name, struct value value)
{
    if (!find_variable(kept, name))
        array_push(&kept->variables,
                   (struct convenience_variable){.name = arena_string(&kept->arena, name)});
    struct convenience_variable *variable = find_variable(kept, name);
    struct arena arena = {0};
    variable->value = value_keep(&arena, value);
    arena_deinit(&variable->arena);
    variable->arena = arena;
}

struct value convenience_get(const struct evaluator *evaluator, const char *name)
{
    struct frame_context *context = evaluator->scope.context;
    const struct target *target = context->program->target;
    const struct convenience_variable *variable = find_variable(evaluator->kept, name);
    if (variable) /* A copy, because the same expression may assign to it. */
        return value_keep(context->arena, variable->value);
    if (strcmp(name, "_thread") == 0 || strcmp(name, "_gthread") == 0)
        return make_number(
            evaluator, &builtin_int,
            context->stack ? (size_t)(context->stack->thread - target->threads.items) + 1 : 0);
    if (strcmp(name, "_siginfo") == 0 && context->stack)
        return value_of_siginfo(context);
    if (strcmp(name, "_inferior") == 0)
        return make_number(evaluator, &builtin_int, 1);
    if (strcmp(name, "_inferior_thread_count") == 0)
        return make_number(evaluator, &builtin_int, target->threads.count);
    if (strcmp(name, "_exitsignal") == 0 && target->signal.number)
        return make_number(evaluator, &builtin_int, (uint32_t)target->signal.number);
    return void_value();
}

/* Only a built-in type has no details. */
void kept_values_forget_program(struct kept_values *kept)
{
    array_each (value, &kept->history)
        if (value->type->details)
            *value = void_value();
    array_each (variable, &kept->variables)
        if (variable->value.type->details)
            variable->value = void_value();
}

void kept_values_deinit(struct kept_values *kept)
{
    array_each (variable, &kept->variables)
        arena_deinit(&variable->arena);
    array_deinit(&kept->variables);
    array_deinit(&kept->history);
    arena_deinit(&kept->arena);
}

static bool names_history(const char *name)
{
    name += *name == '$';
    return !name[strspn(name, "0123456789")];
}

static struct value history_value(const struct evaluator *evaluator, const char *name)
{
    const size_t count = evaluator->kept->history.count;
    const bool is_relative = *name == '$';
    const uintmax_t number = is_relative && !name[1] ? 1 : strtoull(name + is_relative, NULL, 10);
    if (!is_relative && number)
        return number <= count ? evaluator->kept->history.items[number - 1]
                               : failure(evaluator, "History has not yet reached $%ju.", number);
    if (number < count)
        return evaluator->kept->history.items[count - 1 - number];
    return !count && number <= 1 ? failure(evaluator, "The history is empty.")
                                 : failure(evaluator, "History does not go back to $$%ju.", number);
}

struct value dollar_value(const struct evaluator *evaluator, const char *name)
{
    struct value value;
    if (names_history(name))
        return history_value(evaluator, name);
    return register_value(evaluator, name, &value) ? value : convenience_get(evaluator, name);
}

struct value dollar_assign(const struct evaluator *evaluator, const char *name, struct value value)
{
    struct value old;
    if (names_history(name))
        return failure(evaluator, "Left operand of assignment is not a modifiable lvalue.");
    if (register_value(evaluator, name, &old))
        return failure(evaluator, "fastbt only reads cores, and cannot change a register.");
    if (evaluator->wants_only_type)
        return value;
    value = value_fetch(evaluator->scope.context, value);
    if (!value.error)
        convenience_set(evaluator->kept, name, value);
    return value;
}
