/* Backtraces counted for each bug, so that a crash loop neither fills the journal nor hides
 * another bug of the same program. */
#pragma once

#include "cmd/systemd/stored.h"
#include "core/base/map.h"

struct throttle {
    uint32_t burst, seconds; /* so many crashes are admitted in so long */
    struct map bugs;
};

/* A bug is a signature in one executable. Never 0. */
uint64_t throttle_bug(const struct stored_crash *crash, const char *signature);
/* Times are the journal's, so that a backlog is not taken for a loop. */
bool throttle_admits(const struct throttle *throttle, uint64_t bug, uint64_t time);
/* Counts a crash that was admitted, and returns how many of this bug's have been. */
uint64_t throttle_count(struct throttle *throttle, uint64_t bug, uint64_t time);
void throttle_deinit(struct throttle *throttle);
