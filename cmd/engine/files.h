/* A session's files and their indexes, for the tools that work on files and need no process:
 * `index`, `inspect` and `addr2line`. They go on with the layers beneath the engine. */
#pragma once

#include "cmd/engine/program.h"
#include "index/index.h"

struct finder *session_finder(struct session *session);
const struct cache_folder *session_cache(const struct session *session);
struct index *session_index(struct session *session, struct binary *binary,
                            enum record_detail detail);
/* Calls `ask` until what it finds rests on no damaged cache. Each call must start afresh, and take
 * its indexes from the session again. */
void session_ask(struct session *session, void (*ask)(void *context), void *context);

/* By its qualified name alone. */
bool class_may_have_printer(const char *name);

/* Gives `take` each module in the order of addresses, once its file has been looked for. */
void program_visit_modules(struct program *program,
                           void (*take)(void *context, const struct module *module), void *context);
