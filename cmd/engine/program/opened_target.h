/* A target with its own diagnostics. Each program that has been reopened from it shares it. */
#pragma once

#include "cmd/engine/program/session.h"

struct opened_target {
    size_t holders;
    struct target *target;
    struct diag diag;
    char *path;              /* of a core, which the target refers to */
    struct session *session; /* held while the target refers to its search paths; or NULL */
};

/* The caller fills in `target`, and has one hold. */
struct opened_target *opened_target_create(struct observer observer);
/* The target will refer to this session's paths from now on. */
void opened_target_hold_session(struct opened_target *opened, struct session *session);
