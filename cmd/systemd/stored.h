/* The crashes that systemd-coredump has stored, and the way to each one's core.
 *
 * Anyone can write a journal entry, so every field is untrusted and not yet safe to print. */
#pragma once

#include "core/base/arena.h"
#include "core/base/array.h"
#include "core/base/error.h"

enum crash_field {
    CRASH_PID,
    CRASH_UID,
    CRASH_GID,
    CRASH_SIGNAL,
    CRASH_TIMESTAMP,
    CRASH_COMM,
    CRASH_EXE,
    CRASH_HOSTNAME,
    CRASH_UNIT,
    CRASH_USER_UNIT,
    CRASH_FILENAME,
    CRASH_TRUNCATED,
    CRASH_FIELD_COUNT
};

/* As the journal has them: "COREDUMP_PID" and so on. */
extern const char *const crash_field_names[CRASH_FIELD_COUNT];

struct stored_crash {
    uint64_t time;                         /* when it was stored, in microseconds since 1970 */
    const char *fields[CRASH_FIELD_COUNT]; /* NULL if unknown */
    const char *cursor;                    /* of its journal entry; NULL if it has none */
    bool is_in_journal;                    /* the entry holds the core itself */
};

/* A user's unit says more than the user@.service around it. NULL if unknown. */
static inline const char *stored_crash_unit(const struct stored_crash *crash)
{
    return crash->fields[CRASH_USER_UNIT] ?: crash->fields[CRASH_UNIT];
}

/* Its executable, or else its name. NULL if unknown. */
static inline const char *stored_crash_program(const struct stored_crash *crash)
{
    return crash->fields[CRASH_EXE] ?: crash->fields[CRASH_COMM];
}

static inline bool stored_crash_is_truncated(const struct stored_crash *crash)
{
    return strcmp(crash->fields[CRASH_TRUNCATED] ?: "", "1") == 0;
}

struct stored_crashes {
    ARRAY(struct stored_crash) list; /* oldest first */
    struct arena arena;
};

/* `matches` are coredumpctl's: pids, names, paths and FIELD=value; or units' names. The coredump
 * folder answers if the journal has nothing. Returns NULL, or the match that is malformed. Deinit
 * it either way. */
const char *stored_crashes_find(const string_array *matches, struct stored_crashes *out);
void stored_crashes_deinit(struct stored_crashes *crashes);

enum core_state {
    CORE_PRESENT,
    CORE_IN_JOURNAL,
    CORE_TRUNCATED,
    CORE_NOT_STORED,
    CORE_GONE,
    CORE_FORBIDDEN,
    CORE_REFUSED
};

enum core_state stored_core_state(const struct stored_crash *crash);
/* One word. */
const char *core_state_name(enum core_state state);
/* What is wrong and what to do about it; NULL if nothing is. */
const char *core_state_problem(enum core_state state);

static inline bool core_state_is_readable(enum core_state state)
{
    return state <= CORE_TRUNCATED;
}

struct stored_core {
    char *path; /* for crash_open */
    int copy;   /* the descriptor of a core that was copied out of the journal, or -1 */
};

/* Fails if there is no core to read. Close it either way. */
bool stored_core_open(const struct stored_crash *crash, struct stored_core *out,
                      struct error *error);
void stored_core_close(struct stored_core *core);
