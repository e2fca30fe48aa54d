#include "cmd/triage/cores.h"

#include "cmd/engine/report/symbolize.h"
#include "cmd/print/output.h"
#include "cmd/triage/reports.h"
#include "core/dump/dump.h"

/* The executable's path, and what tells most builds apart without reading the core's memory. */
static uint64_t program_of(const struct target *target)
{
    const uint64_t entry = target_auxiliary(target, AT_ENTRY);
    const struct mapping *code = target_mapping_at(target, entry);
    if (!code)
        return hash_bytes(target->program_name);
    return hash_mix(hash_mix(hash_bytes(span_of_string(code->path)), entry - code->range.start),
                    code->range.end - entry);
}

static bool examine(struct core_reader *reader, struct target *target, struct core_source source)
{
    static const struct report_options options = {
        .summary = true, .only_thread = 1, .frame_limit = SUMMARY_DEPTH};
    struct program program;
    struct report report;
    struct visit visit = {program_of(target),
                          .may_give_up = reader->may_put_off && target->is_file};
    if (!lanes_enter(reader->lanes, &visit)) {
        target_close(target);
        return false;
    }
    program_init(&program, &visit.lane->session, target, NULL);
    program.turn = &visit.lane->turn;
    report_build(&program, &options, &report);
    pile_add(reader->pile, &report,
             (struct sighting){.kind = cause_kind_names[report.summary.kind],
                               .core = source.name,
                               .time = source.time ?: report.core_time});
    lanes_leave(reader->lanes, &visit, &program);
    report_deinit(&report);
    program_deinit(&program);
    return true;
}

bool pile_add_core(struct core_reader *reader, struct core_source source)
{
    struct diag diag;
    diag_init(&diag);
    AUTO_ERROR error = {0};
    struct target *target = dump_open(NULL, source.path, &diag, &error);
    const bool is_done = !target || examine(reader, target, source);
    if (!target)
        pile_add_unreadable(reader->pile, source.name, error.message);
    else if (is_done)
        sink_say_diagnostics(reader->pile->sink, &diag);
    diag_deinit(&diag);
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
    symbolize(&visit.lane->session, report, &result);
    if (result.is_revised) {
        report = &result.report;
        sighting.kind = cause_kind_names[report->summary.kind];
        sighting.is_before_rules = false;
    }
    pile_add(reader->pile, report, sighting);
    lanes_leave(reader->lanes, &visit, &result.program);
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
