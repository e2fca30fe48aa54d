/* Exit statuses, the same for every subcommand. */
#pragma once

#include "cmd/engine/verdict.h"

enum status {
    STATUS_CLEAN = 0,
    STATUS_NO_ANSWER = 1,
    STATUS_USAGE = 2,
    STATUS_NOT_CLEAN = 3,
};

static inline enum status status_of(struct verdict verdict)
{
    return verdict_is_clean(verdict) ? STATUS_CLEAN : STATUS_NOT_CLEAN;
}
