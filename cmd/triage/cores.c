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
    if (!lanes_enter(reader->lanes, &visit))
        return false;
    struct program *program = program_of_core(visit.lane->session, core, &visit.lane->turn);
    struct report report;
    if (report_build(program, &options, &report, NULL))
        pile_add(reader->pile, &report,
                 (struct sighting){.kind = cause_kind_names[report.summary.kind],
                                   .core = source.name,
                                   .time = source.time ?: report.core_time});
    const bool needs_dwarf = !program_was_cached(program);
    report_deinit(&report);
    program_close(program);
    lanes_leave(reader->lanes, &visit, needs_dwarf);
    return true;
}

bool pile_add_core(struct core_reader *reader, struct core_source source)
{
    AUTO_ERROR error = {0};
    const struct observer quiet = {.cancel = reader->pile->sink->cancel};
    struct opened_target *core = core_open(source.path, quiet, &error);
    if (!core) {
        pile_add_unreadable(reader->pile, source.name, error.message);
        return true;
    }
    const bool is_done = examine(reader, core, source);
    if (is_done)
        sink_say_diagnostics(reader->pile->sink, core_diag(core));
    opened_target_release(core);
    return is_done;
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
    struct visit visit = {.program = hash_bytes(span_of_string(report->executable ?: ""))};
    lanes_enter(reader->lanes, &visit);
    symbolize(visit.lane->session, report, &result, NULL);
    if (result.is_revised) {
        report = &result.report;
        sighting.kind = cause_kind_names[report->summary.kind];
        sighting.is_before_rules = false;
    }
    pile_add(reader->pile, report, sighting);
    const bool needs_dwarf = !program_was_cached(result.program);
    symbolized_deinit(&result);
    lanes_leave(reader->lanes, &visit, needs_dwarf);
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
