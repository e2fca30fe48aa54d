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
    array_each (lane, lanes) {
        pthread_mutex_init(&lane->turn, NULL);
        settings_start_session(settings, &lane->session);
        lane->session.finder.diag = &lanes->diag;
    }
    sink_listen(settings->sink, &lanes->diag, settings->is_verbose);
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

/* The cache never has a small library's records. If it lacks the executable's, it is no guide to
 * what the next crash will need. */
static bool needed_dwarf(const struct program *program)
{
    array_each (module, &program->process.modules) {
        const struct index *index = session_existing_index(program->session, (*module)->binary);
        if (index && index->dwarf &&
            (*module == program->process.executable || index_has_costly_dwarf(index)))
            return true;
    }
    return false;
}

void lanes_leave(struct lanes *lanes, const struct visit *visit, const struct program *program)
{
    const bool needs_dwarf = needed_dwarf(program);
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
    array_each (lane, lanes) {
        array_each (damage, &lane->session.diag.damage)
            diag_damage(&lanes->diag, *damage);
        array_each (warning, &lane->session.diag.warnings)
            diag_warn(&lanes->diag, "%s", *warning);
    }
    sink_say_diagnostics(lanes->sink, &lanes->diag);
}

void lanes_finish(struct lanes *lanes)
{
    array_each (lane, lanes)
        finish_last_session(&lane->session);
    map_destroy_values(&lanes->homes, free);
}
