/* Crashes counted for each executable, so that a crash loop cannot keep the watcher busy. */
#pragma once

#include "cmd/systemd/stored.h"
#include "core/base/map.h"

struct throttle {
    uint32_t burst, seconds; /* so many crashes are admitted in so long */
    struct map programs;
};

/* How many of this executable's crashes have been admitted, with this one; 0 if it is not. */
uint64_t throttle_admit(struct throttle *throttle, const struct stored_crash *crash);
void throttle_deinit(struct throttle *throttle);
