/* What outlives one core: the files found so far, each with its CFI and its index. */
#pragma once

#include "dwarf/unwind/unwind.h"
#include "index/index.h"

struct session {
    struct diag diag;
    struct finder finder;
    struct cfi_cache cfi;
    struct map indexes[2]; /* by binary: ordinary and detailed */
};

void session_init(struct session *session, const struct search_paths *paths);
void session_deinit(struct session *session);
struct index *session_index(struct session *session, struct binary *binary, bool is_detailed);
