/* fastbt -p PID --samples N */
#pragma once

#include "cmd/settings.h"

struct sampling {
    uint64_t count;       /* 0 unless samples were asked for */
    uint64_t interval_ms; /* from the start of one to the start of the next */
    bool is_folded;
};

/* The program's present stacks are the first sample. */
enum status print_samples(const struct settings *settings, struct program *program,
                          const struct sampling *sampling);
