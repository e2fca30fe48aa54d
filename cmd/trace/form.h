/* A form: one way in which programs write a stack into a log. Each is a row of the table in
 * forms.c.
 *
 * A row reads one line at a time, and never sees most of a log: it is shown a line that has one of
 * its clues, or that comes from a process whose trace in this form is still open. Any logger's
 * prefix may come before what it reads, and a wrapper's end, such as JSON's, after it. */
#pragma once

#include "cmd/engine/trace.h"
#include "cmd/trace/clues.h"

enum { MOST_CLUES_OF_FORM = 10 };

enum line_kind {
    LINE_OTHER,    /* not this form's. The next row is tried, and what was filled in is dropped */
    LINE_OF_TRACE, /* it has frames, or is a heading or a frameless line that keeps a trace open */
    LINE_NOTED,    /* this form's, but of no trace: it only changed the row's state */
};

struct log_line {
    struct span text;    /* without its ending */
    uint64_t source;     /* tells processes apart, where the prefix does; else 0 */
    struct trace *open;  /* the latest unfinished one of this form and source, to amend; or NULL */
    void *state;         /* the row's own, which lasts for the whole log */
    struct arena *arena; /* for the strings of `found`; it lasts as long as their trace */

    /* The row fills in the rest, which starts zeroed. */
    struct trace found; /* push the line's frames; all else counts only on a trace's first line */
    size_t prefix_size; /* if set, frames behind prefixes with other words are of other traces */
    bool begins_trace, ends_trace;
    bool repeats_frame; /* the open trace's last, which now belongs to this line */
    bool is_aside;   /* the trace that it begins is not that of the failure, as of another thread */
    bool has_number; /* then the trace goes on past other text, while the numbers rise */
    uint64_t number;
};

struct trace_form {
    const char *name;
    /* Each line with a clue costs as much as a hundred without, so "+0x" is too little. */
    const char *clues[MOST_CLUES_OF_FORM];
    enum line_kind (*read)(struct log_line *line);
    /* Once a trace has its first line, and the failure that the text before it tells. May be NULL.
     */
    void (*revise_start)(struct trace *trace);
    bool needs_executable;             /* it is tried only with --exe */
    size_t state_size;                 /* it starts zeroed */
    void (*deinit_state)(void *state); /* may be NULL */
};

/* A revise_start for forms whose first frame, after a signal, is the one that was interrupted. */
void start_at_signal(struct trace *trace);

/* In the order in which they are tried. */
extern const struct trace_form *const trace_forms[];
extern const size_t trace_form_count;

extern const struct trace_form sanitizer_form, glibc_form, bare_form;
extern const struct trace_form kernel_form, systemd_form, markup_form, glog_form, ceph_form,
    seastar_form, hotspot_form;
