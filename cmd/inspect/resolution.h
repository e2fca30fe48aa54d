/* Whether two links resolve alike: the same offset in the same function gives the same file, line
 * and inline chain. */
#pragma once

#include "cmd/inspect/survey.h"

/* The first offset of a function at which they do not. The texts are safe to print. */
struct disagreement {
    const char *function;
    uint64_t offset;
    const char *answers[2];
};

struct resolution {
    uint64_t alike, resized, only_in[2];
    ARRAY(struct disagreement) disagreements; /* by address in the first file */
    bool is_unrelated;
    struct arena arena;
};

void resolution_compare(const struct survey surveys[2], struct resolution *out);
void resolution_deinit(struct resolution *resolution);
