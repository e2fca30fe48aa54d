#include "cmd/triage/lanes.h"

#include "cmd/print/output.h"
#include "core/base/parallel.h"

struct home {
    struct lane *lane;
    enum { NOT_YET_READ, ALL_IN_CACHE, NEEDS_DWARF } state;
};

void lanes_init(struct lanes *lanes, const struct settings *settings)
{
    *lanes = (struct lanes){.sink = settings->sink,
                            .count = processor_count(),
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .first_read_ended = PTHREAD_COND_INITIALIZER};
    lanes->items = allocate_zeroed(lanes->count, sizeof *lanes->items);
    diag_init(&lanes->diag);
    struct session_options options = settings_session_options(settings);
    lanes->diag.observer = options.observer;
    options.files_diag = &lanes->diag;
    array_each (lane, lanes) {
        pthread_mutex_init(&lane->turn, NULL);
        lane->session = session_create(&options);
    }
}

/* Of equals the first, which has most of the common libraries open. */
static struct lane *emptiest(const struct lanes *lanes)
{
    struct lane *best = lanes->items;
    array_each (lane, lanes)
        if (lane->users < best->users)
            best = lane;
    return best;
}

/* A small program is read in less, and to come back to a core costs more than a short wait. */
static struct timespec end_of_patience(void)
{
    enum { PATIENCE_NANOSECONDS = 50000000, SECOND = 1000000000 };
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    const long sum = now.tv_nsec + PATIENCE_NANOSECONDS;
    return (struct timespec){now.tv_sec + sum / SECOND, sum % SECOND};
}

static struct lane *settle(struct lanes *lanes, uint64_t program)
{
    struct home *home = allocate_zeroed(1, sizeof *home);
    home->lane = emptiest(lanes);
    home->lane->first_reads++;
    home->lane->overdue = end_of_patience();
    map_put_pointer(&lanes->homes, program, home);
    return home->lane;
}

static struct lane *choose(struct lanes *lanes, const struct home *home, bool may_give_up)
{
    while (home->state != ALL_IN_CACHE && home->lane->first_reads) {
        const struct timespec overdue = home->lane->overdue;
        if (!may_give_up)
            pthread_cond_wait(&lanes->first_read_ended, &lanes->lock);
        else if (pthread_cond_clockwait(&lanes->first_read_ended, &lanes->lock, CLOCK_MONOTONIC,
                                        &overdue))
            return NULL;
    }
    return home->state == ALL_IN_CACHE && home->lane->users ? emptiest(lanes) : home->lane;
}

bool lanes_enter(struct lanes *lanes, struct visit *visit)
{
    pthread_mutex_lock(&lanes->lock);
    const struct home *home = map_get(&lanes->homes, visit->program).pointer;
    visit->is_first_read = !home;
    visit->lane = home ? choose(lanes, home, visit->may_give_up) : settle(lanes, visit->program);
    if (visit->lane)
        visit->lane->users++;
    pthread_mutex_unlock(&lanes->lock);
    if (visit->lane)
        pthread_mutex_lock(&visit->lane->turn);
    return visit->lane;
}

void lanes_leave(struct lanes *lanes, const struct visit *visit, bool needs_dwarf)
{
    pthread_mutex_unlock(&visit->lane->turn);
    pthread_mutex_lock(&lanes->lock);
    struct home *home = map_get(&lanes->homes, visit->program).pointer;
    if (home->state != NEEDS_DWARF && (needs_dwarf || visit->is_first_read))
        *home = (struct home){visit->lane, needs_dwarf ? NEEDS_DWARF : ALL_IN_CACHE};
    visit->lane->users--;
    if (visit->is_first_read) {
        visit->lane->first_reads--;
        pthread_cond_broadcast(&lanes->first_read_ended);
    }
    pthread_mutex_unlock(&lanes->lock);
}

void lanes_say_diagnostics(struct lanes *lanes)
{
    array_each (lane, lanes)
        diag_merge(&lanes->diag, session_diag(lane->session));
    sink_say_diagnostics(lanes->sink, &lanes->diag);
}

void lanes_finish(struct lanes *lanes)
{
    array_each (lane, lanes)
        finish_last_session(lane->session);
    map_destroy_values(&lanes->homes, free);
}
