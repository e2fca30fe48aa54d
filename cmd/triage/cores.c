#include "cmd/triage/cores.h"

#include "cmd/engine/report/symbolize.h"
#include "cmd/print/output.h"
#include "cmd/triage/reports.h"
#include "core/dump/dump.h"

static void examine(struct core_reader *reader, struct target *target, struct core_source source)
{
    static const struct report_options options = {
        .summary = true, .only_thread = 1, .frame_limit = SUMMARY_DEPTH};
    struct program program;
    struct report report;
    pthread_mutex_lock(&reader->turn);
    program_init(&program, reader->session, target, NULL);
    report_build(&program, &options, &report);
    pile_add(reader->pile, &report,
             (struct sighting){.kind = cause_kind_names[report.summary.kind],
                               .core = source.name,
                               .time = source.time ?: report.core_time});
    pthread_mutex_unlock(&reader->turn);
    report_deinit(&report);
    program_deinit(&program);
}

void pile_add_core(struct core_reader *reader, struct core_source source)
{
    struct diag diag;
    diag_init(&diag);
    const char *failure;
    struct target *target = dump_open(source.path, &diag, &failure);
    if (target) {
        examine(reader, target, source);
        say_diagnostics(&diag);
    } else {
        pile_add_unreadable(reader->pile, source.name, failure);
    }
    diag_deinit(&diag);
}

static void take_report(void *context, json_t *json, const struct stored_report *stored)
{
    (void)json;
    struct core_reader *reader = context;
    const struct report *report = &stored->report;
    struct sighting sighting = {.kind = stored->kind,
                                .core = report->core_path,
                                .host = stored->host,
                                .time = report->core_time,
                                .is_before_rules = report->is_before_rules};
    if (!report->summary.is_provisional && report->summary.place && report->summary.place->file) {
        pile_add(reader->pile, report, sighting);
        return;
    }
    struct symbolized result;
    pthread_mutex_lock(&reader->turn);
    symbolize(reader->session, report, &result);
    if (result.is_revised) {
        report = &result.report;
        sighting.kind = cause_kind_names[report->summary.kind];
        sighting.is_before_rules = false;
    }
    pile_add(reader->pile, report, sighting);
    pthread_mutex_unlock(&reader->turn);
    symbolized_deinit(&result);
}

static void refuse(void *context, const char *where, const char *problem)
{
    const struct core_reader *reader = context;
    pile_add_unreadable(reader->pile, where, problem);
}

void pile_add_reports(struct core_reader *reader, FILE *stream, const char *name)
{
    read_reports(&(struct report_sink){take_report, refuse, reader}, stream, name);
}
