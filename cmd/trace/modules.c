#include "cmd/trace/modules.h"

enum { MOST_MODULES = 4096, MOST_BYTES = 1 << 20 };

struct logged_process *logged_process_of(struct logged_processes *processes, uint64_t source)
{
    for (size_t i = 0; i < COUNT_OF(processes->items); i++) {
        const size_t at =
            (processes->newest + COUNT_OF(processes->items) - i) % COUNT_OF(processes->items);
        if (processes->items[at].source == source)
            return &processes->items[at];
    }
    processes->newest = (processes->newest + 1) % COUNT_OF(processes->items);
    struct logged_process *process = &processes->items[processes->newest];
    logged_process_clear(process);
    process->source = source;
    return process;
}

void logged_process_clear(struct logged_process *process)
{
    array_deinit(&process->modules);
    arena_deinit(&process->arena);
    *process = (struct logged_process){.source = process->source};
}

bool logged_process_has_room(const struct logged_process *process)
{
    return process->modules.count < MOST_MODULES && process->arena.total < MOST_BYTES;
}

void copy_build_id(const struct logged_module *module, struct arena *arena,
                   struct trace_frame *frame)
{
    const struct span id = module->build_id;
    if (id.size)
        frame->build_id = (struct span){arena_copy(arena, id.data, id.size), id.size};
}

void logged_processes_deinit(void *state)
{
    struct logged_processes *processes = state;
    for (size_t i = 0; i < COUNT_OF(processes->items); i++)
        logged_process_clear(&processes->items[i]);
}
