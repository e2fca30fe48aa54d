/* A session is what several programs share: where files are looked for, the files found so far,
 * and their indexes. One thread uses it, and its programs, at a time; other sessions are
 * independent of it.
 *
 * The headers of this folder are the engine's front door, and all that a front end may include.
 * Nothing behind them prints, exits or keeps state outside a session. */
#pragma once

#include "core/base/cancel.h"
#include "core/base/error.h"
#include "core/locate/binary.h"
#include "index/cache/cache.h"

struct frame_rules;
struct session;

struct session_options {
    struct search_paths paths;       /* copied, like the cache's path */
    struct cache_folder cache;       /* without a path, nothing is stored */
    const struct frame_rules *rules; /* the user's, or NULL; must outlive the session */
    bool prefers_libdw;              /* even for the processors that we know */
    struct observer observer;        /* what it points to must outlive it too */
    struct diag *files_diag; /* for what is wrong with files, if sessions share that; or NULL */
};

struct session *session_create(const struct session_options *options);
/* The session ends when its last program has. NULL is ignored. */
void session_release(struct session *session);

/* The same for a process that is about to exit: the memory is left to the system, since freeing it
 * takes milliseconds. */
void session_abandon(struct session *session);

/* The warnings and the damage met so far, for the caller to show and clear. */
struct diag *session_diag(struct session *session);
/* Writes the records that had to be made to the cache. */
void session_store(struct session *session);
/* Names the same cache folder by another path, as a change of working folder requires. */
void session_rename_cache(struct session *session, const char *path);
/* Asks debuginfod nothing more. */
void session_forbid_downloads(struct session *session);
/* Whether the file is an executable or a library that could be given for a program. */
bool session_check_executable(struct session *session, const char *path, struct error *error);
/* The same for a file that is read without a process, which may also be an object file. */
bool session_check_unstarted(struct session *session, const char *path, struct error *error);
