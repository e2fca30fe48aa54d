#include "cmd/triage/cores.h"

#include "cmd/engine/report.h"
#include "cmd/print/output.h"
#include "cmd/triage/reports.h"

static bool examine(struct core_reader *reader, struct opened_target *core,
                    struct core_source source)
{
    static const struct report_options options = {
        .summary = true, .only_thread = 1, .frame_limit = SUMMARY_DEPTH};
    struct visit visit = {core_program_key(core),
                          .may_give_up = reader->may_put_off && core_is_file(core)};
    if (!workers_enter(reader->workers, &visit))
        return false;
    struct program *program =
        program_of_core(visit.worker->session, core, &visit.worker->session_lock);
    struct report report;
    if (report_build(program, &options, &report, NULL))
        groups_add(reader->groups, &report,
                   (struct crash_record){.kind = cause_kind_names[report.summary.cause.kind],
                                         .core = source.name,
                                         .time = source.time ?: report.core_time});
    workers_leave(reader->workers, &visit, !program_was_cached(program));
    report_deinit(&report);
    program_close(program);
    return true;
}

bool groups_add_core(struct core_reader *reader, struct core_source source)
{
    AUTO_ERROR error = {0};
    const struct observer quiet = {.cancel = reader->groups->sink->cancel};
    struct opened_target *core = core_open(source.path, quiet, &error);
    if (!core) {
        groups_add_unreadable(reader->groups, source.name, error.message);
        return true;
    }
    const bool is_done = examine(reader, core, source);
    if (is_done)
        sink_say_diagnostics(reader->groups->sink, core_diag(core));
    opened_target_release(core);
    return is_done;
}

static void take_report(void *context, json_t *json, const struct stored_report *stored)
{
    (void)json;
    struct core_reader *reader = context;
    const struct report *report = &stored->report;
    struct crash_record crash = {.kind = stored->kind,
                                 .core = report->core_path,
                                 .host = stored->host,
                                 .time = report->core_time};
    if (summary_is_final(&report->summary)) {
        groups_add(reader->groups, report, crash);
        return;
    }
    struct symbolized result;
    struct visit visit = {.program = hash_bytes(span_of_string(report->executable ?: ""))};
    workers_enter(reader->workers, &visit);
    symbolize(visit.worker->session, report, &result, NULL);
    if (result.is_revised) {
        report = &result.report;
        crash.kind = cause_kind_names[report->summary.cause.kind];
    }
    groups_add(reader->groups, report, crash);
    workers_leave(reader->workers, &visit, !program_was_cached(result.program));
    symbolized_deinit(&result);
}

static void refuse(void *context, const char *where, const char *problem)
{
    const struct core_reader *reader = context;
    groups_add_unreadable(reader->groups, where, problem);
}

void groups_add_reports(struct core_reader *reader, FILE *stream, const char *name)
{
    read_reports(&(struct report_sink){take_report, refuse, .context = reader}, stream, name);
}
