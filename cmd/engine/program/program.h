/* One core, opened with its executable. */
#pragma once

#include "cmd/engine/program/session.h"

struct crash {
    struct session *session;
    struct target *target;
    struct process process;
    struct binary *executable;
};

/* `executable` may be NULL. Returns NULL; or a message that names the file and the cause, for the
 * caller to free. Close it either way. */
char *crash_open(struct crash *crash, struct session *session, const char *core,
                 const char *executable);
/* Lists the modules afresh. */
void crash_reload(struct crash *crash);
/* True if pages of a streamed core were missed and have now been fetched. */
bool crash_fetch_missed(struct crash *crash);
void crash_close(struct crash *crash);
