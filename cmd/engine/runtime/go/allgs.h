/* runtime.allgs, the list of every goroutine, and the members of runtime.g that tell what each
 * does. They are found without symbols, and checked against what they must hold. */
#pragma once

#include "cmd/engine/runtime/go/go.h"

/* From runtime/runtime2.go. */
enum g_status {
    G_IDLE,
    G_RUNNABLE,
    G_RUNNING,
    G_SYSCALL,
    G_WAITING,
    G_DEAD = 6,
    G_COPYING_STACK = 8,
    G_PREEMPTED,
    G_LEAKED,
    G_DEAD_EXTRA,
    G_STATUS_COUNT
};

enum { MOST_REASON_TABLES = 4 };

struct allgs {
    struct process *process;
    const struct module *module;
    uint64_t items, count;
    /* runtime.waitReasonStrings, and any copy of it that the program has; 0 after the last. */
    uint64_t reason_tables[MOST_REASON_TABLES];
    unsigned syscall_word, status_word, creator_word; /* of runtime.g */
};

struct g_record {
    uint64_t address, id, m;
    struct range stack;
    uint64_t sp, pc; /* where it goes on, unless it is running */
    uint64_t creator_pc, start_pc;
    enum g_status status;
    uint8_t wait_reason;
};

bool allgs_find(struct program *program, const struct module *module, struct allgs *out);
/* False if it cannot be read, or is no goroutine. */
bool allgs_read(const struct allgs *allgs, uint64_t g, struct g_record *out);
/* Bytes of the module's file; empty if unknown. */
struct span allgs_wait_reason(const struct allgs *allgs, uint8_t reason);

static inline bool g_is_alive(const struct g_record *g)
{
    return g->status != G_IDLE && g->status != G_DEAD && g->status != G_DEAD_EXTRA;
}
