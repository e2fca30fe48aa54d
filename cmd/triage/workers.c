#include "cmd/triage/workers.h"

#include "cmd/print/output.h"
#include "core/base/parallel.h"

struct home {
    struct worker *worker;
    enum { NOT_YET_READ, ALL_IN_CACHE, NEEDS_DWARF } state;
};

void workers_init(struct workers *workers, const struct settings *settings)
{
    *workers = (struct workers){.sink = settings->sink,
                                .count = processor_count(),
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .first_read_ended = PTHREAD_COND_INITIALIZER};
    workers->items = allocate_zeroed(workers->count, sizeof *workers->items);
    diag_init(&workers->diag);
    struct session_options options = settings_session_options(settings);
    workers->diag.observer = options.observer;
    options.files_diag = &workers->diag;
    array_each (worker, workers) {
        pthread_mutex_init(&worker->session_lock, NULL);
        worker->session = session_create(&options);
    }
}

/* Of equals the first, which has most of the common libraries open. */
static struct worker *emptiest(const struct workers *workers)
{
    struct worker *best = workers->items;
    array_each (worker, workers)
        if (worker->users < best->users)
            best = worker;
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

static struct worker *settle(struct workers *workers, uint64_t program)
{
    struct home *home = allocate_zeroed(1, sizeof *home);
    home->worker = emptiest(workers);
    home->worker->first_reads++;
    home->worker->overdue = end_of_patience();
    map_put_pointer(&workers->homes, program, home);
    return home->worker;
}

/* What a thread used last is still in its processor's caches. */
static struct worker *used_last(const struct workers *workers, uint64_t program)
{
    array_each (worker, workers)
        if (!worker->users && worker->last_program == program &&
            pthread_equal(worker->last_user, pthread_self()))
            return worker;
    return NULL;
}

static struct worker *choose(struct workers *workers, const struct home *home,
                             const struct visit *visit)
{
    while (home->state != ALL_IN_CACHE && home->worker->first_reads) {
        const struct timespec overdue = home->worker->overdue;
        if (!visit->may_give_up)
            pthread_cond_wait(&workers->first_read_ended, &workers->lock);
        else if (pthread_cond_clockwait(&workers->first_read_ended, &workers->lock, CLOCK_MONOTONIC,
                                        &overdue))
            return NULL;
    }
    if (home->state != ALL_IN_CACHE)
        return home->worker;
    return used_last(workers, visit->program)
               ?: (home->worker->users ? emptiest(workers) : home->worker);
}

bool workers_enter(struct workers *workers, struct visit *visit)
{
    pthread_mutex_lock(&workers->lock);
    const struct home *home = map_get(&workers->homes, visit->program).pointer;
    visit->is_first_read = !home;
    visit->worker = home ? choose(workers, home, visit) : settle(workers, visit->program);
    if (visit->worker) {
        visit->worker->users++;
        visit->worker->last_user = pthread_self();
        visit->worker->last_program = visit->program;
    }
    pthread_mutex_unlock(&workers->lock);
    if (visit->worker)
        pthread_mutex_lock(&visit->worker->session_lock);
    return visit->worker;
}

void workers_leave(struct workers *workers, const struct visit *visit, bool needs_dwarf)
{
    pthread_mutex_unlock(&visit->worker->session_lock);
    pthread_mutex_lock(&workers->lock);
    struct home *home = map_get(&workers->homes, visit->program).pointer;
    if (home->state != NEEDS_DWARF && (needs_dwarf || visit->is_first_read))
        *home = (struct home){visit->worker, needs_dwarf ? NEEDS_DWARF : ALL_IN_CACHE};
    visit->worker->users--;
    if (visit->is_first_read) {
        visit->worker->first_reads--;
        pthread_cond_broadcast(&workers->first_read_ended);
    }
    pthread_mutex_unlock(&workers->lock);
}

void workers_say_diagnostics(struct workers *workers)
{
    array_each (worker, workers)
        diag_merge(&workers->diag, session_diag(worker->session));
    sink_say_diagnostics(workers->sink, &workers->diag);
}

void workers_finish(struct workers *workers)
{
    array_each (worker, workers)
        finish_last_session(worker->session);
    map_destroy_values(&workers->homes, free);
}
