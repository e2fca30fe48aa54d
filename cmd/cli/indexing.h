/* Making complete indexes, for the user's cache or for everyone. */
#pragma once

#include "cmd/engine/files.h"
#include "cmd/settings.h"
#include "cmd/status.h"

enum index_place { IN_OWN_CACHE, IN_SYSTEM_CACHE, BESIDE_DEBUG_FILE };

struct indexing {
    enum index_place place;
    bool is_backtrace_only;
    bool trusts_existing; /* a current file, here or shared, is not compared with its source */
};

/* Each says what went wrong. */
enum status index_binary(struct session *session, struct binary *binary,
                         const struct indexing *indexing);
/* An executable, a library, a debug file, or every module of a core. */
enum status index_file(struct session *session, const char *path, const struct indexing *indexing);
