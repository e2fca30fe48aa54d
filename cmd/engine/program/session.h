/* The inside of a session: the files found so far, each with its CFI and its index. */
#pragma once

#include "cmd/engine/files.h"
#include "cmd/engine/program/runtime.h"
#include "cmd/engine/program/stack_source.h"

struct session {
    /* Its creator, its programs and their targets. A core's program may end outside the lock. */
    _Atomic size_t holders;
    struct search_paths paths;
    struct arena arena; /* of their strings */
    struct diag diag;
    struct finder finder;
    struct cfi_cache cfi;
    struct cache_folder cache;
    const struct frame_rules *rules; /* the user's; NULL if there are none */
    struct map roles;                /* what all rules give, plus one, by a hash of the names */
    const struct runtimes *runtimes;
    /* For cores of the processors that our unwinder does not know; or for all cores. */
    const struct stack_source *fallback_source;
    bool prefers_fallback;
    struct map indexes;                    /* by binary and detail */
    ARRAY(struct index *) in_use, dropped; /* types may still point into the second */
    size_t damage_count;                   /* of the cache files that have been dropped */
};

struct session *session_create_with(const struct session_options *options,
                                    const struct runtimes *runtimes,
                                    const struct stack_source *fallback_source);
void session_hold(struct session *session);

/* Its index of arguments; NULL if it has none yet. */
const struct index *session_existing_index(const struct session *session,
                                           const struct binary *binary);
bool session_has_damaged_cache(const struct session *session);
/* Replaces the indexes whose cache files have proved damaged. */
void session_drop_damaged_caches(struct session *session);
/* The same, and returns what has taken the place of one of them. */
struct index *session_sound_index(struct session *session, const struct index *damaged);
/* Asks debuginfod for what a module lacks. If it is true, list the modules and unwind again. */
bool session_download(struct session *session, struct module *module);
