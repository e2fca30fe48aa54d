/* Sessions for several threads. A session is not made for threads, so each lane has its own, and
 * its users take turns.
 *
 * A program's crashes keep to one lane, so that its DWARF is read once, while other programs are
 * read in other lanes. As long as the cache answers everything about a program, any lane will do.
 */
#pragma once

#include "cmd/engine/program.h"
#include "cmd/settings.h"

struct lane {
    struct session *session;
    pthread_mutex_t turn;
    size_t users;            /* with those that wait for their turn */
    size_t first_reads;      /* those of them that bring a new program */
    struct timespec overdue; /* when a first read counts as long */
};

struct lanes {
    struct sink *sink;
    struct lane *items; /* one for each processor */
    size_t count;
    struct diag diag; /* of all their files */
    struct map homes; /* by program */
    pthread_mutex_t lock;
    pthread_cond_t first_read_ended;
};

/* One crash's stay in a lane. */
struct visit {
    uint64_t program; /* any number that tells it from other programs */
    bool may_give_up; /* rather than wait behind a long first read */
    struct lane *lane;
    bool is_first_read;
};

void lanes_init(struct lanes *lanes, const struct settings *settings);
/* Chooses the visit's lane, and waits for its turn. False if it gave up. */
bool lanes_enter(struct lanes *lanes, struct visit *visit);
void lanes_leave(struct lanes *lanes, const struct visit *visit, bool needs_dwarf);
/* Says what the sessions have to say, each thing once. */
void lanes_say_diagnostics(struct lanes *lanes);
/* As finish_last_session, for each. */
void lanes_finish(struct lanes *lanes);
