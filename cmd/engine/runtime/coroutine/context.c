/* A suspended coroutine and its awaiters as a context. */
#include "cmd/engine/runtime/coroutine/coroutine.h"
#include "cmd/engine/stack/suspended.h"

static struct suspended_frame frame_of(struct program *program, struct coroutine coroutine)
{
    const struct coroutine_function *function = coroutine.function;
    const struct suspension *at = coroutine_suspension(program, coroutine);
    const uint64_t pc = at ? at->pc : function->resume->entry;
    return (struct suspended_frame){coroutine.handle, pc, at ? at->line : 0,
                                    handle_registers_at(function, pc), function->slot};
}

/* Its index is then that of the point which it has left. */
static bool is_running(struct program *program, uint64_t handle, size_t *thread)
{
    for (*thread = 0; *thread < program->target->threads.count; ++*thread) {
        struct call_stack *stack = program_stack(program, *thread);
        struct coroutine running;
        struct frame frame;
        for (size_t level = 0; stack_frame(stack, level, &frame); level++)
            if (frame_coroutine(&frame, &running) && running.handle == handle)
                return true;
    }
    return false;
}

bool coroutine_context(struct program *program, uint64_t handle, struct saved_context *out,
                       struct error *error)
{
    struct coroutine first;
    uint64_t resume;
    size_t thread;
    if (!coroutine_open(program, handle, &first)) {
        const bool has_finished = process_read_uint(&program->process, handle,
                                                    program->process.arch->word_size, &resume) &&
                                  !resume;
        return error_format(error, ERROR_NOT_FOUND, "No suspended coroutine is at 0x%jx: %s.",
                            (uintmax_t)handle,
                            !handle        ? "the handle is null"
                            : has_finished ? "it has finished, or was destroyed"
                                           : "it was destroyed, or has no debug information");
    }
    if (is_running(program, handle, &thread))
        return error_format(error, ERROR_NOT_FOUND,
                            "The coroutine at 0x%jx is running, in thread %zu.", (uintmax_t)handle,
                            thread + 1);
    coroutine_array chain = {0};
    coroutine_chain(program, first, &chain);
    struct suspended_frame *frames =
        arena_allocate(&program->lasting, chain.count * sizeof *frames);
    for (size_t i = 0; i < chain.count; i++)
        frames[i] = frame_of(program, chain.items[i]);
    *out = (struct saved_context){.coroutines = {frames, chain.count}};
    array_deinit(&chain);
    return true;
}
