#include "cmd/triage/logs.h"

#include <signal.h>

#include "cmd/trace/form.h"
#include "cmd/trace/reader.h"
#include "core/base/unread_formats.h"

/* A crash is counted only when the next trace has proved to be of another. */
struct held_crash {
    struct resolved_trace resolved; /* without a signature if there is none */
    const char *form;
    int32_t signal;
    uint64_t thread_id;
    uint64_t only_pc; /* if it has no other frame */
};

struct log_visit {
    struct core_reader *reader;
    struct crash_record crash;
    struct visit visit;
    struct trace_resolver *resolver; /* NULL until the first trace, as most logs need no worker */
    struct held_crash held;
    /* Of silent handlers, which a later trace may show to have been survived. */
    ARRAY(struct resolved_trace) undecided;
    bool has_crash;
};

bool head_is_of_log(struct span head)
{
    return head_is_text(span_slice(head, 0, FORMAT_HEAD_SIZE)) && !core_head_is_compressed(head) &&
           !head_is_of_reports(head);
}

static uint64_t pc_of_place(const struct report *report)
{
    const struct report_thread *thread = report->threads.items;
    return report->summary.level < thread->frames.count
               ? thread->frames.items[report->summary.level].pc
               : 0;
}

/* A failed check writes a trace, and the handler of its abort another. Ceph writes each again among
 * its recent events, and a handler that only returns meets the same fault again. */
static bool only_repeats(const struct held_crash *last, const struct held_crash *next)
{
    const struct report *first = &last->resolved.report, *second = &next->resolved.report;
    if (!first->summary.signature ||
        strcmp(first->summary.signature, second->summary.signature) != 0)
        return false;
    return (!last->signal && next->signal == SIGABRT) ||
           (last->resolved.handler && last->resolved.handler == next->resolved.handler) ||
           (next->form == ceph_form.name && pc_of_place(first) == pc_of_place(second));
}

static bool has_pc(const struct report *report, uint64_t pc)
{
    array_each (frame, &report->threads.items[0].frames)
        if (frame->pc == pc)
            return true;
    return false;
}

/* A whole stack says more than the pc alone, which the kernel or a handler wrote before it. */
static bool supersedes(const struct held_crash *last, const struct held_crash *next)
{
    if (last->thread_id || next->thread_id)
        return last->form == kernel_form.name && next->form != last->form &&
               last->thread_id == next->thread_id;
    return last->only_pc && !next->only_pc && has_pc(&next->resolved.report, last->only_pc);
}

static bool was_survived(const struct resolved_trace *last, const struct resolved_trace *harmless)
{
    return last->handler && last->handler == harmless->handler &&
           last->report.summary.cause.kind == CAUSE_SIGNAL;
}

/* Takes over the trace, which may be zeroed. */
static void count_crash(struct log_visit *log, struct resolved_trace *resolved)
{
    if (resolved->report.summary.signature) {
        log->crash.kind = cause_kind_names[resolved->report.summary.cause.kind];
        log->crash.core_signatures = &resolved->core_signatures;
        groups_add(log->reader->groups, &resolved->report, log->crash);
    }
    resolved_trace_deinit(resolved);
}

static void release_held_crash(struct log_visit *log)
{
    enum { MOST_UNDECIDED = 64 };
    if (log->held.resolved.handler && log->undecided.count < MOST_UNDECIDED)
        array_push(&log->undecided, log->held.resolved);
    else
        count_crash(log, &log->held.resolved);
}

static void drop_survived(struct log_visit *log, const struct resolved_trace *harmless)
{
    size_t kept = 0;
    array_each (earlier, &log->undecided) {
        if (was_survived(earlier, harmless))
            resolved_trace_deinit(earlier);
        else
            log->undecided.items[kept++] = *earlier;
    }
    log->undecided.count = kept;
    if (was_survived(&log->held.resolved, harmless)) {
        resolved_trace_deinit(&log->held.resolved);
        log->held = (struct held_crash){0};
    }
}

/* Takes over the crash. */
static void hold_crash(struct log_visit *log, struct held_crash *crash)
{
    const struct report *report = &crash->resolved.report;
    array_each (warning, &report->warnings)
        groups_warn(log->reader->groups, *warning);
    if (!verdict_is_clean(report->verdict))
        log->reader->groups->has_doubt = true;
    log->has_crash = true;
    if (only_repeats(&log->held, crash)) {
        log->held.signal = crash->signal;
        resolved_trace_deinit(&crash->resolved);
        return;
    }
    if (supersedes(&log->held, crash))
        resolved_trace_deinit(&log->held.resolved);
    else
        release_held_crash(log);
    log->held = *crash;
}

static void add_trace(struct log_visit *log, const struct logged_trace *logged)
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
    const struct trace *trace = &logged->trace;
    struct held_crash crash = {.form = logged->form,
                               .signal = trace->failure.signal,
                               .thread_id = trace->failure.thread_id,
                               .only_pc = trace->frames.count == 1 ? trace->frames.items[0].pc : 0};
    const bool is_resolved = trace_resolve(log->resolver, trace, &crash.resolved, &error);
    if (!is_resolved)
        groups_add_unreadable(log->reader->groups, log->crash.core, error.message);
    if (is_resolved && crash.resolved.report.summary.signature) {
        hold_crash(log, &crash);
        return;
    }
    drop_survived(log, &crash.resolved);
    resolved_trace_deinit(&crash.resolved);
}

static void take_passage(void *log, const struct passage *passage)
{
    array_each (logged, &passage->traces)
        if ((*logged)->is_complete && (*logged)->trace.is_of_failure)
            add_trace(log, *logged);
}

bool groups_add_log(struct core_reader *reader, const struct text_input *input, const char *name,
                    int64_t time)
{
    struct log_visit log = {reader,
                            {.core = name, .time = time, .is_from_log = true},
                            .visit = {.program = hash_bytes(span_of_string("a log"))}};
    struct log_reader *lines =
        log_reader_create((struct passage_sink){take_passage, &log}, reader->executable);
    AUTO_ERROR error = {0};
    log_reader_feed(lines, buffer_span(&input->head));
    const bool is_whole = input->has_ended || log_reader_read(lines, input->descriptor, &error);
    log_reader_finish(lines);
    if (!is_whole)
        groups_add_unreadable(reader->groups, name, error.message);
    if (log.visit.worker) {
        array_each (resolved, &log.undecided)
            count_crash(&log, resolved);
        array_deinit(&log.undecided);
        count_crash(&log, &log.held.resolved);
        trace_resolver_destroy(log.resolver);
        workers_leave(reader->workers, &log.visit, true);
    }
    return log.has_crash || !is_whole || (log.visit.worker && !log.resolver);
}
