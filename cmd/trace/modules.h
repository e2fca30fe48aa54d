/* The modules that a log lists before its frames, for each of the last few processes that did. */
#pragma once

#include "cmd/engine/trace.h"
#include "core/base/arena.h"

struct logged_module {
    const char *name;
    struct span build_id;
    uint64_t number;
    struct range code; /* in the process, if that is told */
    uint64_t bias;
};

struct logged_process {
    uint64_t source;
    ARRAY(struct logged_module) modules;
    struct arena arena; /* holds their strings */
    uint32_t pid;
    int32_t signal;
    const char *executable;
    bool has_had_trace;
    bool is_of_sanitizer;
};

/* A form's state. A zeroed one is empty. */
struct logged_processes {
    struct logged_process items[16];
    size_t newest;
};

/* A new source gets an empty one, in place of the oldest. */
struct logged_process *logged_process_of(struct logged_processes *processes, uint64_t source);
void logged_process_clear(struct logged_process *process);
/* Whether it may take more. A full one drops what comes, and so leaves frames without proof. */
bool logged_process_has_room(const struct logged_process *process);
/* Gives the frame the module's build id, in memory of the frame's trace. */
void copy_build_id(const struct logged_module *module, struct arena *arena,
                   struct trace_frame *frame);
void logged_processes_deinit(void *state);
