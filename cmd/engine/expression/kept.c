/* Names that begin with $: the history, registers and convenience variables. */
#include "cmd/engine/expression/operations.h"
#include "cmd/engine/expression/user_call.h"
#include "cmd/engine/stack/context.h"
#include "cmd/engine/value/held.h"
#include "cmd/engine/value/machine.h"

struct kept_values {
    ARRAY(struct kept_value) history, variables;
    struct map numbers;   /* of the variables, from 1, by the hashes of their names */
    struct map functions; /* by the same; they lie among the names */
    struct arena names;
};

struct value void_value(void)
{
    static const uint8_t zero;
    return value_of_bytes(&builtin_void, (struct span){&zero, 1});
}

struct kept_values *kept_values_create(void)
{
    return allocate_zeroed(1, sizeof(struct kept_values));
}

void kept_values_destroy(struct kept_values *kept)
{
    array_each (entry, &kept->history)
        value_release(entry->value);
    array_each (entry, &kept->variables)
        value_release(entry->value);
    array_deinit(&kept->history);
    array_deinit(&kept->variables);
    map_deinit(&kept->numbers);
    map_deinit(&kept->functions);
    arena_deinit(&kept->names);
    free(kept);
}

struct kept_list history_list(const struct kept_values *kept)
{
    return (struct kept_list){kept->history.items, kept->history.count};
}

struct kept_list convenience_list(const struct kept_values *kept)
{
    return (struct kept_list){kept->variables.items, kept->variables.count};
}

static bool list_uses_file(struct kept_list list, const char *path, struct map *asked)
{
    array_each (entry, &list) {
        const struct value *value = &entry->value->value;
        struct program *const programs[] = {
            value->origin, value->type->details ? value->type->details->home : NULL};
        for (size_t i = 0; i < COUNT_OF(programs); i++) {
            if (!programs[i] || map_get(asked, (uintptr_t)programs[i]).number)
                continue;
            map_put_number(asked, (uintptr_t)programs[i], 1);
            if (program_uses_file(programs[i], path))
                return true;
        }
    }
    return false;
}

bool kept_values_use_file(const struct kept_values *kept, const char *path)
{
    struct map asked = {0};
    const bool is_used = list_uses_file(history_list(kept), path, &asked) ||
                         list_uses_file(convenience_list(kept), path, &asked);
    map_deinit(&asked);
    return is_used;
}

size_t history_add(struct kept_values *kept, struct held_value *value)
{
    array_push(&kept->history, (struct kept_value){.value = value_hold(value)});
    return kept->history.count;
}

static struct kept_value *find_variable(const struct kept_values *kept, const char *name)
{
    const uint64_t number = map_get(&kept->numbers, hash_bytes(span_of_string(name))).number;
    return number ? &kept->variables.items[number - 1] : NULL;
}

void convenience_set(struct kept_values *kept, const char *name, struct held_value *value)
{
    if (!find_variable(kept, name)) {
        array_push(&kept->variables, (struct kept_value){.name = arena_string(&kept->names, name)});
        map_put_number(&kept->numbers, hash_bytes(span_of_string(name)), kept->variables.count);
    }
    struct kept_value *variable = find_variable(kept, name);
    value_hold(value);
    value_release(variable->value);
    variable->value = value;
}

void convenience_forget(struct kept_values *kept, const char *name)
{
    struct kept_value *variable = find_variable(kept, name);
    if (!variable)
        return;
    value_release(variable->value);
    *variable = kept->variables.items[--kept->variables.count];
    map_put_number(&kept->numbers, hash_bytes(span_of_string(variable->name)),
                   (uint64_t)(variable - kept->variables.items) + 1);
    map_put_number(&kept->numbers, hash_bytes(span_of_string(name)), 0);
}

void convenience_define(struct kept_values *kept, const char *name, struct user_function function)
{
    map_put_pointer(&kept->functions, hash_bytes(span_of_string(name)),
                    arena_copy(&kept->names, &function, sizeof function));
}

const struct user_function *find_user_function(const struct kept_values *kept, const char *name)
{
    return map_get(&kept->functions, hash_bytes(span_of_string(name))).pointer;
}

/* All are copied first, because one may be part of a variable that another replaces. */
void kept_values_assign(struct kept_values *kept, struct program *program,
                        const assignment_array *assignments)
{
    ARRAY(struct kept_value) copies = {0};
    array_each (assignment, assignments)
        array_push(&copies,
                   (struct kept_value){assignment->name, held_create(program, (struct frame_id){0},
                                                                     assignment->value)});
    array_each (copy, &copies) {
        convenience_set(kept, copy->name, copy->value);
        value_release(copy->value);
    }
    array_deinit(&copies);
}

/* What it may have pointed at in its frame is not kept. */
static struct value kept_value_of(const struct kept_value *entry)
{
    return held_in_frame(entry->value, (struct frame_id){0});
}

struct value convenience_get(const struct evaluator *evaluator, const char *name)
{
    struct frame_context *context = evaluator->scope.context;
    const struct target *target = context->program->target;
    const assignment_array *assigned = evaluator->assignments;
    for (size_t i = assigned->count; i--;)
        if (strcmp(assigned->items[i].name, name) == 0)
            return assigned->items[i].value;
    const struct kept_value *variable = find_variable(evaluator->kept, name);
    if (variable)
        return kept_value_of(variable);
    if (strcmp(name, "_thread") == 0 || strcmp(name, "_gthread") == 0)
        return make_number(evaluator, &builtin_int,
                           context->stack ? stack_thread_number(context->stack) + 1 : 0);
    if (strcmp(name, "_siginfo") == 0 && context->stack)
        return value_of_siginfo(context);
    /* gdb has these only where a running program has stopped at a probe. */
    if (strcmp(name, "_exception") == 0 || starts_with(name, "_probe_arg"))
        return failure(evaluator, "$%s is known only at a catchpoint or a probe.", name);
    if (is_convenience_function(name) || find_user_function(evaluator->kept, name))
        return failure(evaluator, "$%s is a function, and has a value only when it is called.",
                       name);
    /* The release whose answers are given, for scripts that choose by it. */
    if (strcmp(name, "_gdb_major") == 0 || strcmp(name, "_gdb_minor") == 0)
        return make_number(evaluator, &builtin_int, strcmp(name, "_gdb_major") == 0 ? 13 : 1);
    if (strcmp(name, "_inferior") == 0)
        return make_number(evaluator, &builtin_int, 1);
    if (strcmp(name, "_inferior_thread_count") == 0)
        return make_number(evaluator, &builtin_int, target->threads.count);
    if (strcmp(name, "_exitsignal") == 0 && target->signal.number && !target_is_running(target))
        return make_number(evaluator, &builtin_int, (uint32_t)target->signal.number);
    return void_value();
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
        return number <= count ? kept_value_of(&evaluator->kept->history.items[number - 1])
                               : failure(evaluator, "History has not yet reached $%ju.", number);
    if (number < count)
        return kept_value_of(&evaluator->kept->history.items[count - 1 - number]);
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
        return register_assign(evaluator, name, value);
    if (evaluator->wants_only_type)
        return value;
    value = value_fetch(evaluator->scope.context, value);
    if (!value.error)
        array_push(evaluator->assignments,
                   (struct assignment){arena_string(evaluator->scope.context->arena, name), value});
    return value;
}

struct value dollar_assign_part(const struct evaluator *evaluator, const char *name,
                                struct value part, struct value value)
{
    const struct value whole = dollar_value(evaluator, name);
    const uintptr_t offset = (uintptr_t)part.bytes.data - (uintptr_t)whole.bytes.data;
    if (whole.error || part.is_lazy || !part.bytes.size || offset >= whole.bytes.size)
        return failure(evaluator, "%s",
                       part.is_lazy ? "fastbt only reads cores, and cannot assign to the program."
                                    : "fastbt cannot assign to that part of a variable.");
    if (!value_is_known(&whole))
        return value_not_known(&whole);
    value = value_fetch(evaluator->scope.context, cast(evaluator, NODE_CAST, part.type, value));
    if (value.error || !value_is_known(&value))
        return value.error ? value : value_not_known(&value);
    if (value.bytes.size != part.bytes.size)
        return failure(evaluator, "Invalid cast.");
    uint8_t *bytes =
        arena_copy(evaluator->scope.context->arena, whole.bytes.data, whole.bytes.size);
    memcpy(bytes + offset, value.bytes.data, value.bytes.size);
    const struct value changed = dollar_assign(
        evaluator, name, value_of_bytes(whole.type, (struct span){bytes, whole.bytes.size}));
    return changed.error ? changed : value;
}
