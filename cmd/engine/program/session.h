/* What outlives one core: the files found so far, each with its CFI and its index. */
#pragma once

#include "cmd/engine/program/runtime.h"
#include "cmd/engine/program/stack_source.h"
#include "dwarf/unwind/unwind.h"
#include "index/index.h"

struct frame_rules;

struct session {
    struct diag diag;
    struct finder finder;
    struct cfi_cache cfi;
    struct cache_folder cache;
    const struct frame_rules *rules; /* the user's; NULL if there are none */
    const struct runtimes *runtimes;
    /* For cores of the processors that our unwinder does not know; or for all cores. */
    const struct stack_source *fallback_source;
    bool prefers_fallback;
    struct map indexes; /* by binary and detail */
    ARRAY(struct index *) in_use, dropped;
};

void session_init(struct session *session, const struct search_paths *paths,
                  struct cache_folder cache, const struct runtimes *runtimes,
                  const struct stack_source *fallback_source);
void session_deinit(struct session *session);
struct index *session_index(struct session *session, struct binary *binary,
                            enum record_detail detail);
/* Its index of arguments; NULL if it has none yet. */
const struct index *session_existing_index(const struct session *session,
                                           const struct binary *binary);
bool session_has_damaged_cache(const struct session *session);
/* True if a cache file turned out to be damaged. What was read from it must then be read again. */
bool session_drop_damaged_caches(struct session *session);
/* Asks debuginfod for what a module lacks. If it is true, list the modules and unwind again. */
bool session_download(struct session *session, struct module *module);
/* Stores the records that had to be made. */
void session_store(struct session *session);
