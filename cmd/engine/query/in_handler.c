#include "cmd/engine/signals.h"
#include "cmd/engine/stack/frame.h"
#include "cmd/engine/stack/machine_walk.h"

/* Go's handler returns, but into a call of this function that it has forged
 * (runtime/signal_unix.go).
 */
static bool is_go_fault(struct program *program, uint64_t pc)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct symbol_facts symbol;
    return program_symbol_at(program, pc, &arena, &symbol, NULL) &&
           strcmp(symbol.name, "runtime.sigpanic") == 0;
}

void program_interrupted_pcs(struct program *program, size_t thread, u64_array *out)
{
    AUTO_MACHINE_WALK walk = {.stack = program_stack(program, thread)};
    struct machine_frame callee = {0};
    for (const struct machine_frame *frame; (frame = machine_walk_next(&walk)); callee = *frame)
        if (callee.is_trampoline || is_go_fault(program, callee.pc))
            array_push(out, frame->pc);
}
