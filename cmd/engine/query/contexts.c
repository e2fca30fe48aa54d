/* From a value to the context that it holds. */
#include "cmd/engine/context_value.h"
#include "cmd/engine/query/question.h"
#include "cmd/engine/runtime/coroutine/coroutine.h"
#include "cmd/engine/stack/saved.h"
#include "cmd/engine/type_parts.h"
#include "cmd/engine/value_parts.h"

/* A type that is a context, or whose member leads to one. */
struct holder {
    const char *name; /* without template arguments */
    enum saved_kind kind;
    const char *member;
};

static const struct holder holders[] = {
    {"ucontext_t", .kind = SAVED_UCONTEXT},
    {"ucontext", .kind = SAVED_UCONTEXT},
    {"__ucontext", .kind = SAVED_UCONTEXT},
    {"__jmp_buf_tag", .kind = SAVED_JMP_BUF},
    {"boost::context::detail::fcontext_t", .kind = SAVED_BOOST},
    {"boost::context::detail::transfer_t", .member = "fctx"},
    {"boost::context::fiber", .member = "fctx_"},
    {"boost::context::continuation", .member = "fctx_"},
    {"boost::coroutines2::detail::pull_coroutine", .member = "cb_"},
    {"boost::coroutines2::detail::push_coroutine", .member = "cb_"},
    {"boost::fibers::fiber", .member = "impl_"},
    {"boost::intrusive_ptr", .member = "px"},
    {"boost::fibers::context", .member = "c_"},
};

enum { MOST_STEPS = 16 };

static const struct holder *holder_named(const char *name)
{
    static const struct holder control_block = {.member = "c"};
    if (starts_with(name, "boost::coroutines2::") && strstr(name, ">::control_block"))
        return &control_block;
    const size_t length = strcspn(name, "<");
    for (size_t i = 0; i < COUNT_OF(holders); i++)
        if (strlen(holders[i].name) == length && strncmp(holders[i].name, name, length) == 0)
            return &holders[i];
    return NULL;
}

static const struct holder *holder_of(const struct type *type)
{
    for (int step = 0; type && step < MOST_STEPS; step++) {
        const struct type_facts facts = type_describe(type);
        const struct holder *holder = facts.name ? holder_named(facts.name) : NULL;
        if (holder || facts.kind != TYPE_TYPEDEF)
            return holder;
        type = facts.target;
    }
    return NULL;
}

/* A jmp_buf is an array of one. */
static bool leads_to_one(const struct value_facts *facts)
{
    if (facts->kind == TYPE_ARRAY)
        return type_describe(type_strip(facts->type)).high == 0;
    return (facts->kind == TYPE_POINTER || facts->kind == TYPE_REFERENCE) &&
           type_kind_of(type_strip(type_target(type_strip(facts->type)))) != TYPE_VOID;
}

static bool read_context(const struct expression_scope *scope, struct held_value *value,
                         enum saved_kind kind, struct saved_context *out, struct error *error)
{
    const struct value_facts facts = value_describe(value);
    int64_t address = (int64_t)facts.address;
    if (kind == SAVED_BOOST && !value_to_integer(scope, value, &address, error))
        return false;
    if (kind != SAVED_BOOST && !facts.in_memory)
        return error_set(error, ERROR_UNAVAILABLE, "That context is not in the program's memory.");
    if (!program_can_give(scope->program, GIVES_UNWINDING, error))
        return false;
    AUTO_ERROR error_met = {0};
    bool is_read;
    until_sound (scope->program)
        is_read = saved_context_read(scope->program, kind, (uint64_t)address, out, &error_met);
    return question_succeeded(scope->program, is_read ? NULL : &error_met, error);
}

/* A handle is also known by its address alone, as a report shows it. */
static bool is_handle(const struct program *program, const struct value_facts *facts)
{
    return type_is_coroutine_handle(facts->type) ||
           (facts->kind == TYPE_INTEGER &&
            type_size(facts->type) == program->process.arch->word_size) ||
           (facts->kind == TYPE_POINTER && !leads_to_one(facts));
}

static bool read_coroutine(const struct expression_scope *scope, struct held_value *value,
                           struct saved_context *out, struct error *error)
{
    /* libstdc++'s name for the address, or libc++'s. */
    AUTO_VALUE *pointer = type_is_coroutine_handle(value_describe(value).type)
                              ? value_get_member(scope, value, "_M_fr_ptr", NULL)
                                    ?: value_get_member(scope, value, "__handle_", error)
                              : value_hold(value);
    int64_t handle;
    if (!pointer || !value_to_integer(scope, pointer, &handle, error) ||
        !program_can_give(scope->program, GIVES_UNWINDING, error))
        return false;
    AUTO_ERROR error_met = {0};
    bool is_read;
    until_sound (scope->program)
        is_read = coroutine_context(scope->program, (uint64_t)handle, out, &error_met);
    return question_succeeded(scope->program, is_read ? NULL : &error_met, error);
}

bool value_to_context(const struct expression_scope *scope, struct held_value *value,
                      struct saved_context *out, struct error *error)
{
    AUTO_VALUE *at = value_hold(value);
    for (int step = 0; step < MOST_STEPS; step++) {
        const struct value_facts facts = value_describe(at);
        const struct holder *holder = holder_of(facts.type);
        if (holder && !holder->member)
            return read_context(scope, at, holder->kind, out, error);
        if (!holder && is_handle(scope->program, &facts))
            return read_coroutine(scope, at, out, error);
        if (!holder && !leads_to_one(&facts))
            break;
        struct held_value *next = holder ? value_get_member(scope, at, holder->member, error)
                                         : value_get_target(scope, at, error);
        if (!next)
            return false;
        value_release(at);
        at = next;
    }
    return error_set(
        error, ERROR_NOT_FOUND,
        "That is no ucontext_t, jmp_buf, coroutine handle, or context or fiber of Boost's.");
}

bool context_with_changes(const struct program *program, size_t thread,
                          const struct registers *changes, struct saved_context *out)
{
    const struct target *target = program->target;
    const struct registers own = thread_registers(&target->threads.items[thread], target->arch);
    const struct saved_context *current = program_context(program, thread);
    *out =
        current ? *current : (struct saved_context){own, .was_running = true, .is_assigned = true};
    for (unsigned number = 0; number < MAX_REGISTERS; number++)
        if (register_is_known(changes, number))
            register_set(&out->registers, number, changes->value[number]);
    return !out->is_assigned || out->registers.known != own.known ||
           memcmp(out->registers.value, own.value, sizeof own.value) != 0;
}
