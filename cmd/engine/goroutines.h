/* A Go program's goroutines, as plain data. Those that are alike share one group and one stack. */
#pragma once

#include "cmd/engine/report.h"

struct saved_context;

/* How a goroutine waits. The later ones are less like being idle. */
enum goroutine_wait {
    AWAITS_OUTSIDE, /* time, input or the kernel; or it does not wait */
    AWAITS_SELECT,
    AWAITS_EVENT, /* a message, a condition or a WaitGroup */
    AWAITS_LOCK,
    AWAITS_RECEIVER, /* or a nil channel */
    GOROUTINE_WAIT_COUNT
};

struct goroutine_group {
    const char *state;       /* in the runtime's words, as is the next */
    const char *wait_reason; /* NULL if it has none */
    enum goroutine_wait wait;
    bool is_busy;    /* it runs, or could */
    bool is_runtime; /* the runtime started it for its own work */
    /* Without variables. Its `number` is that of the thread that runs it, or 0. */
    struct report_thread stack;
    const struct source_location *creator; /* the `go` statement; NULL for the first goroutine */
    /* The innermost frame of the program's own, or else outside the runtime; or NULL. */
    const struct report_frame *place;
    const char *stable_name; /* of that one's function */
    struct {
        uint64_t *items;
        size_t count;
    } ids; /* rising */
};

struct goroutine {
    uint64_t id, address;
    const struct goroutine_group *group;
};

struct goroutine_list {
    struct {
        const struct goroutine *items;
        size_t count;
    } all; /* by id */
    struct {
        const struct goroutine_group *const *items;
        size_t count;
    } groups;             /* the largest first */
    const char *omission; /* why some or all are missing, as a sentence; or NULL */
};

static inline const char *goroutine_status(const struct goroutine_group *group)
{
    return group->wait_reason ?: group->state;
}

/* It lasts until the next question. Fails with ERROR_NOT_FOUND if the program has no Go. */
const struct goroutine_list *program_goroutines(struct program *program, struct error *error);
/* Where the goroutine at an address, which no thread runs, will go on. */
bool program_goroutine_context(struct program *program, uint64_t address, struct saved_context *out,
                               struct error *error);
