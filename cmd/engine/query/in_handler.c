#include "cmd/engine/signals.h"
#include "cmd/engine/stack/frame.h"
#include "cmd/engine/stack/machine_walk.h"

/* A frame was interrupted if a signal frame follows it, or a call that Go's handler has forged. A
 * scan may come upon those of a handler that returned long ago. */
void program_interrupted_pcs(struct program *program, size_t thread, u64_array *out)
{
    AUTO_MACHINE_WALK walk = {.stack = program_stack(program, thread)};
    const struct machine_frame *frame = machine_walk_next(&walk);
    for (bool follows_scan = false; frame && (frame = machine_walk_next(&walk));) {
        if (frame->was_running && !follows_scan)
            array_push(out, frame->pc);
        follows_scan = frame->found_by == FOUND_BY_SCAN;
    }
}
