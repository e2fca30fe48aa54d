/* Diagnostics: what the lower layers have to say, kept for `cmd/` to print.
 *
 * Each message is kept once. Damage of one kind in one section is listed once and then counted.
 * Any thread may report. */
#pragma once

#include <pthread.h>

#include "core/base/arena.h"
#include "core/base/array.h"
#include "core/base/cancel.h"
#include "core/base/map.h"

struct damage {
    const char *file;
    const char *section;
    uint64_t offset;     /* of the first one met, within the section */
    const char *problem; /* a literal: what is wrong */
    const char *action;  /* a literal: what was done instead */
    uint64_t count;
};

/* Whoever follows work as it happens, and may stop it. A zeroed one is nobody. */
struct observer {
    /* Receives what --verbose shows, as it happens; NULL to drop it. */
    void (*trace)(void *listener, const char *message);
    /* Receives the state of long work; `total` may be 0 for unknown, `what` is NULL at the end. */
    void (*progress)(void *listener, const char *what, uint64_t done, uint64_t total);
    void *listener;
    struct cancel *cancel; /* which long work reads; its owner keeps it alive. May be NULL */
    /* Receives each line of a library's own log, if the user asked that library for it. */
    void (*relay)(void *listener, const char *line);
};

struct diag {
    struct observer observer;
    string_array warnings;
    ARRAY(struct damage) damage;
    _Atomic bool has_doubt; /* bytes that were already used have proved unreliable */

    pthread_mutex_t lock;
    struct arena arena;
    struct map seen;
};

void diag_init(struct diag *diag);
void diag_deinit(struct diag *diag);
/* Forgets what was reported so far. */
void diag_clear(struct diag *diag);
/* Adds what another has gathered. */
void diag_merge(struct diag *diag, const struct diag *other);

static inline bool diag_is_cancelled(const struct diag *diag)
{
    return is_cancelled(diag->observer.cancel);
}

void diag_warn(struct diag *diag, const char *format, ...) PRINTF_LIKE(2, 3);
void diag_damage(struct diag *diag, struct damage damage);
void diag_trace(const struct diag *diag, const char *format, ...) PRINTF_LIKE(2, 3);
void diag_progress(const struct diag *diag, const char *what, uint64_t done, uint64_t total);

/* Milliseconds on a clock that only goes forward. */
double clock_milliseconds(void);
/* Traces the time since `*since`, and moves that to now. */
void diag_phase(const struct diag *diag, const char *phase, double *since);
