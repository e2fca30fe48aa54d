#include "cmd/engine/goroutines.h"

#include "cmd/engine/context.h"
#include "cmd/engine/program/soundness.h"
#include "cmd/engine/stack/prefetch.h"

const struct goroutine_list *program_goroutines(struct program *program, struct error *error)
{
    const struct goroutine_list *list;
    until_sound (program) {
        program_unwind(program, all_threads(program));
        list = program->runtimes.language->goroutines(program, UINT64_MAX);
    }
    if (program_is_cancelled(program)) {
        error_cancelled(error);
        return NULL;
    }
    if (!list)
        error_set(error, ERROR_NOT_FOUND, "No goroutines");
    return list;
}

bool program_goroutine_context(struct program *program, uint64_t address, struct saved_context *out,
                               struct error *error)
{
    struct frame_state state;
    if (!program->runtimes.language->goroutine_state(program, address, &state))
        return error_set(error, ERROR_NOT_FOUND, "The goroutine's registers are not known");
    *out = (struct saved_context){state.registers, .was_running = state.was_running};
    return true;
}
