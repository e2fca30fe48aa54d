/* From a running coroutine's native frame to its handle, and on to those that await it. */
#include "cmd/engine/runtime/coroutine/coroutine.h"
#include "cmd/engine/value/locals.h"
#include "dwarf/info/names.h"

static bool find_awaiter(struct program *program, struct coroutine awaited, struct coroutine *out)
{
    const struct coroutine_function *function = awaited.function;
    const size_t word = program->process.arch->word_size;
    uint64_t link;
    if (!function->link_offset ||
        !process_read_uint(&program->process, awaited.handle + function->link_offset, word, &link))
        return false;
    if (!function->links_to_promise)
        return coroutine_open(program, link, out);
    return coroutine_open(program, link - 2 * word, out) &&
           out->function->promise_offset == 2 * word;
}

void coroutine_chain(struct program *program, struct coroutine first, coroutine_array *out)
{
    struct map seen = {0};
    struct coroutine at = first;
    do {
        array_push(out, at);
        map_put_number(&seen, at.handle, 1);
    } while (!program_is_cancelled(program) && find_awaiter(program, at, &at) &&
             !map_get(&seen, at.handle).number);
    map_deinit(&seen);
}

const struct suspension *coroutine_suspension(struct program *program, struct coroutine coroutine)
{
    const struct coroutine_function *function = coroutine.function;
    uint64_t index;
    if (!function->suspensions.count ||
        !process_read_uint(&program->process, coroutine.handle + function->index_offset,
                           function->index_size, &index))
        return NULL;
    const size_t below = array_count_up_to(&function->suspensions, index);
    const struct suspension *found = below ? &function->suspensions.items[below - 1] : NULL;
    return found && found->index == index && found->pc ? found : NULL;
}

/* gcc's DWARF gives it no symbol, but its one parameter has a name of its own. */
static bool is_gcc_resume(const struct pc_info *info)
{
    if (!info->has_record)
        return false;
    struct cursor in = cursor_over(info->levels[info->level_count - 1].scopes->variables);
    struct variable first;
    return cursor_left(&in) && scope_next_variable(&info->record, &in, &first) &&
           strcmp(first.name ?: "", "frame_ptr") == 0;
}

/* A test that reads no symbols or types. clang's DWARF names a resume function as it does the
 * coroutine, so only the caller tells. */
static bool may_be_coroutine(const struct frame *frame)
{
    if (frame->kind != FRAME_NORMAL || !frame->info->has_record || !frame->info->entry ||
        !language_is_cxx(frame->info->record.language))
        return false;
    if (is_gcc_resume(frame->info))
        return true;
    const struct logical_frame *caller = stack_logical_frame(frame->stack, frame->logical + 1);
    const char *name =
        caller && caller->info->level_count ? caller->info->levels[0].location.function : NULL;
    return name && starts_with(name, "std::") && strstr(name, "::coroutine_handle<");
}

static bool handle_by_variables(const struct frame *frame, struct frame_context *context,
                                const struct coroutine_function *function, uint64_t *out)
{
    local_array locals = {0};
    frame_locals(frame, &locals);
    *out = 0;
    array_each (local, &locals) {
        if (strcmp(local->name ?: "", function->is_gcc ? "frame_ptr" : "__promise") != 0)
            continue;
        const struct value value = value_located(context, local->location, local->type);
        __int128 number;
        if (function->is_gcc && value_number(context, value, &number))
            *out = (uint64_t)number;
        else if (!function->is_gcc && !value.error && value.in_memory)
            *out = value.address - function->promise_offset;
    }
    array_deinit(&locals);
    return *out;
}

static bool handle_by_registers(const struct frame *frame, struct frame_context *context,
                                const struct coroutine_function *function, uint64_t *out)
{
    uint64_t registers = handle_registers_at(function, frame_code_address(frame));
    if (!frame->machine->was_running)
        registers &= context->program->process.arch->callee_saved;
    unsigned __int128 held;
    if (!registers || !context_register(context, (uint64_t)__builtin_ctzll(registers), &held))
        return false;
    *out = (uint64_t)held;
    return true;
}

static bool running_coroutine(const struct frame *frame, struct coroutine *out)
{
    struct program *program = frame->stack->program;
    const struct coroutine_function *function = coroutine_function_at(program, frame->info->entry);
    if (!function)
        return false;
    struct arena arena = {0};
    struct frame_context context = context_of(frame, &arena);
    uint64_t handle;
    const bool is_known = handle_by_variables(frame, &context, function, &handle) ||
                          handle_by_registers(frame, &context, function, &handle);
    arena_deinit(&arena);
    return is_known && coroutine_open(program, handle, out) && out->function == function;
}

/* Without tail calls, gcc leaves a coroutine's native frame on the stack when it hands over to
 * another. Its own frame may have been freed and used again since. */
static bool has_handed_over(const struct frame *frame)
{
    return frame->logical &&
           is_gcc_resume(stack_logical_frame(frame->stack, frame->logical - 1)->info);
}

bool frame_coroutine(const struct frame *frame, struct coroutine *out)
{
    const struct saved_context *context = frame->stack->context;
    struct frame current; /* a look at its neighbours may have moved it */
    return !(context && context->coroutines.count) && may_be_coroutine(frame) &&
           !has_handed_over(frame) && stack_frame(frame->stack, frame->level, &current) &&
           running_coroutine(&current, out);
}

const struct awaiters *frame_awaiters(const struct frame *frame, bool hides_values,
                                      struct arena *arena)
{
    struct program *program = frame->stack->program;
    struct coroutine running;
    if (!frame_coroutine(frame, &running))
        return NULL;
    coroutine_array chain = {0};
    coroutine_chain(program, running, &chain);
    const size_t count = chain.count - 1;
    struct awaiter *items = arena_allocate(arena, count * sizeof *items);
    for (size_t i = 0; i < count; i++) {
        const struct coroutine one = chain.items[i + 1];
        const struct source_location *start = outermost_location(one.function->resume);
        const struct suspension *suspension = coroutine_suspension(program, one);
        items[i] = (struct awaiter){start->function, start->file, suspension ? suspension->line : 0,
                                    hides_values ? 0 : one.handle};
    }
    array_deinit(&chain);
    const struct awaiters awaiters = {items, count};
    return count ? arena_copy(arena, &awaiters, sizeof awaiters) : NULL;
}
