#include "cmd/systemd/throttle.h"

enum { MICROSECONDS = 1000000 };

struct tally {
    uint64_t interval_start, in_interval, admitted;
};

uint64_t throttle_bug(const struct stored_crash *crash, const char *signature)
{
    const char *name = stored_crash_program(crash) ?: "";
    return hash_mix(hash_bytes(span_of_string(name)), hash_bytes(span_of_string(signature))) ?: 1;
}

static bool is_over(const struct throttle *throttle, const struct tally *tally, uint64_t time)
{
    return time - tally->interval_start >= (uint64_t)throttle->seconds * MICROSECONDS;
}

bool throttle_admits(const struct throttle *throttle, uint64_t bug, uint64_t time)
{
    const struct tally *tally = map_get(&throttle->bugs, bug).pointer;
    return !tally || is_over(throttle, tally, time) || tally->in_interval < throttle->burst;
}

uint64_t throttle_count(struct throttle *throttle, uint64_t bug, uint64_t time)
{
    struct tally *tally = map_get(&throttle->bugs, bug).pointer;
    if (!tally) {
        tally = allocate_zeroed(1, sizeof *tally);
        map_put_pointer(&throttle->bugs, bug, tally);
    }
    if (is_over(throttle, tally, time)) {
        tally->interval_start = time;
        tally->in_interval = 0;
    }
    tally->in_interval++;
    return ++tally->admitted;
}

void throttle_deinit(struct throttle *throttle)
{
    map_destroy_values(&throttle->bugs, free);
}
