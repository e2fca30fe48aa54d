#include "cmd/systemd/throttle.h"

enum { MICROSECONDS = 1000000 };

struct program {
    uint64_t interval_start, in_interval, admitted;
};

uint64_t throttle_admit(struct throttle *throttle, const struct stored_crash *crash)
{
    const char *name = crash->fields[CRASH_EXE] ?: crash->fields[CRASH_COMM] ?: "";
    const uint64_t key = hash_bytes(span_of_string(name));
    struct program *program = map_get(&throttle->programs, key).pointer;
    if (!program) {
        program = allocate_zeroed(1, sizeof *program);
        map_put_pointer(&throttle->programs, key, program);
    }
    /* By the journal's clock, so that a backlog is not taken for a loop. */
    if (crash->time - program->interval_start >= (uint64_t)throttle->seconds * MICROSECONDS) {
        program->interval_start = crash->time;
        program->in_interval = 0;
    }
    return ++program->in_interval <= throttle->burst ? ++program->admitted : 0;
}

void throttle_deinit(struct throttle *throttle)
{
    map_destroy_values(&throttle->programs, free);
}
