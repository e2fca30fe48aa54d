/* Crashes, sorted into bugs. It keeps one sample for each signature and way there, so its
 * memory follows the number of those and not of crashes. Any thread may add to it. */
#pragma once

#include "cmd/print/output.h"
#include "cmd/triage/sites.h"

/* A function, and its "file:line" or its module. Both are NULL where there is no such site. */
struct shown_site {
    const char *function, *file;
    bool has_line;
};

/* The place as a report's summary shows it, which may be a script's line. */
struct shown_place {
    struct shown_site place, failed_in;
    struct shown_site script; /* that led to a native place */
    const char *marks;        /* of doubt, each after a space */
};

/* One crash. Strings other than the first two may be NULL. */
struct crash_record {
    const char *kind, *cause;
    const char *signature, *place, *failed_in, *core, *host;
    const char *certainty, *mark, *unknown; /* constants that qualify the place */
    const char *script_function; /* the Python function that is in its signature, or NULL */
    const char *bare_cause;      /* without its signals */
    struct shown_place shown;
    int64_t time; /* 0 if unknown */
    bool is_provisional, is_from_log;
    const struct core_signatures *core_signatures; /* of a trace; only groups_add reads them */
};

/* What tells bugs apart. Healthy processes have no signature, and share a row. */
static inline const char *crash_key(const struct crash_record *crash)
{
    return crash->signature ?: "";
}

/* Until the groups are sorted, the crashes with one signature and the same sites. */
struct bug {
    uint64_t count;
    int64_t first_seen, last_seen;
    struct crash_record sample; /* the latest of those with the highest rank; it owns its strings */
    struct sites sites;
    string_array programs;
};

struct unreadable {
    const char *path, *problem;
};

struct groups {
    struct sink *sink;
    ARRAY(struct bug) bugs;
    ARRAY(struct unreadable) unreadable;
    struct map numbers;  /* of the bugs, by signature and sites */
    struct map programs; /* the pairs of bug and program that were seen */
    struct map warned;
    _Atomic bool has_doubt; /* of a file that a trace was read with */
    struct arena arena;
    pthread_mutex_t lock;
};

/* `crash` has what the report does not say: its kind, core, host and time. */
void groups_add(struct groups *groups, const struct report *report, struct crash_record crash);
/* Also says so. */
void groups_add_unreadable(struct groups *groups, const char *path, const char *problem);
/* Says each thing once. */
void groups_warn(struct groups *groups, const char *warning);
/* Joins what is one bug, and puts the most frequent first. Nothing can be added afterwards. */
void groups_sort(struct groups *groups);
void groups_deinit(struct groups *groups);

/* join.c. For each of the bugs, which must be in order of rank, the number of the first that is the
 * same bug. The caller frees them. */
size_t *find_same_bugs(const struct bug *bugs, size_t count);

void groups_print_table(const struct groups *groups);
/* With SIZE_MAX for `columns`, nothing is cut. */
void groups_print_screen(const struct groups *groups, size_t columns, bool uses_color);
void groups_print_json(const struct groups *groups);
