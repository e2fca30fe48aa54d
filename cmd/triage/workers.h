/* Sessions for several threads. A session is not made for threads, so each worker has its own, and
 * its users take turns.
 *
 * A program's crashes keep to one worker, so that its DWARF is read once, while other programs are
 * read by other workers. As long as the cache answers everything about a program, any worker will
 * do.
 */
#pragma once

#include "cmd/engine/program.h"
#include "cmd/settings.h"

struct worker {
    struct session *session;
    pthread_mutex_t session_lock;
    size_t users;            /* with those that wait for their turn */
    size_t first_reads;      /* those of them that bring a new program */
    struct timespec overdue; /* when a first read counts as long */
    pthread_t last_user;
    uint64_t last_program;
};

struct workers {
    struct sink *sink;
    struct worker *items; /* one for each processor */
    size_t count;
    struct diag diag; /* of all their files */
    struct map homes; /* by program */
    pthread_mutex_t lock;
    pthread_cond_t first_read_ended;
};

/* One crash's use of a worker. */
struct visit {
    uint64_t program; /* any number that tells it from other programs */
    bool may_give_up; /* rather than wait behind a long first read */
    struct worker *worker;
    bool is_first_read;
};

void workers_init(struct workers *workers, const struct settings *settings);
/* Chooses the visit's worker, and waits for its turn. False if it gave up. */
bool workers_enter(struct workers *workers, struct visit *visit);
void workers_leave(struct workers *workers, const struct visit *visit, bool needs_dwarf);
/* Says what the sessions have to say, each thing once. */
void workers_say_diagnostics(struct workers *workers);
/* As finish_last_session, for each. */
void workers_finish(struct workers *workers);
