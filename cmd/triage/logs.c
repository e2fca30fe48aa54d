#include "cmd/triage/logs.h"

#include <signal.h>

#include "cmd/trace/reader.h"
#include "core/base/unread_formats.h"

/* The crash that was counted last. */
struct last_crash {
    uint64_t signature; /* a digest; 0 if there is none */
    uint32_t pid;
    bool was_announced; /* by a failed check, before any signal */
};

struct log_visit {
    struct core_reader *reader;
    struct crash_record crash;
    struct visit visit;
    struct trace_resolver *resolver; /* NULL until the first trace, as most logs need no worker */
    struct last_crash last;
};

bool head_is_of_log(struct span head)
{
    return head_is_text(span_slice(head, 0, FORMAT_HEAD_SIZE)) && !core_head_is_compressed(head) &&
           !head_is_of_reports(head);
}

/* A failed check writes a trace, and then the handler of its abort writes another. */
static bool is_told_again(struct last_crash last, struct last_crash now, const struct trace *trace)
{
    return last.signature == now.signature &&
           ((last.was_announced && trace->failure.signal == SIGABRT) ||
            (now.pid && now.pid == last.pid));
}

static void add_crash(struct log_visit *log, const struct trace *trace,
                      const struct resolved_trace *resolved)
{
    const struct report *report = &resolved->report;
    const struct last_crash now = {hash_bytes(span_of_string(report->summary.signature)),
                                   trace->pid, !trace->failure.signal};
    if (!is_told_again(log->last, now, trace)) {
        log->crash.kind = cause_kind_names[report->summary.cause.kind];
        log->crash.core_signatures = &resolved->core_signatures;
        groups_add(log->reader->groups, report, log->crash);
    }
    log->last = now;
    array_each (warning, &report->warnings)
        groups_warn(log->reader->groups, *warning);
    if (!verdict_is_clean(report->verdict))
        log->reader->groups->has_doubt = true;
}

static void add_trace(struct log_visit *log, const struct trace *trace)
{
    AUTO_ERROR error = {0};
    if (!log->visit.worker) {
        workers_enter(log->reader->workers, &log->visit);
        log->resolver =
            trace_resolver_create(log->visit.worker->session, log->reader->executable, &error);
        if (!log->resolver)
            groups_add_unreadable(log->reader->groups, log->crash.core, error.message);
    }
    if (!log->resolver)
        return;
    struct resolved_trace resolved;
    if (!trace_resolve(log->resolver, trace, &resolved, &error))
        groups_add_unreadable(log->reader->groups, log->crash.core, error.message);
    else if (resolved.report.summary.signature)
        add_crash(log, trace, &resolved);
    resolved_trace_deinit(&resolved);
}

static void take_passage(void *log, const struct passage *passage)
{
    array_each (logged, &passage->traces)
        if ((*logged)->is_complete && (*logged)->trace.is_of_failure)
            add_trace(log, &(*logged)->trace);
}

bool groups_add_log(struct core_reader *reader, const struct text_input *input, const char *name,
                    int64_t time)
{
    struct log_visit log = {reader,
                            {.core = name, .time = time, .is_from_log = true},
                            .visit = {.program = hash_bytes(span_of_string("a log"))}};
    struct log_reader *lines = log_reader_create((struct passage_sink){take_passage, &log}, reader->executable);
    AUTO_ERROR error = {0};
    log_reader_feed(lines, buffer_span(&input->head));
    const bool is_whole = input->has_ended || log_reader_read(lines, input->descriptor, &error);
    log_reader_finish(lines);
    if (!is_whole)
        groups_add_unreadable(reader->groups, name, error.message);
    if (log.visit.worker) {
        trace_resolver_destroy(log.resolver);
        workers_leave(reader->workers, &log.visit, true);
    }
    return log.last.signature || !is_whole || (log.visit.worker && !log.resolver);
}
