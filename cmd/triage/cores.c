#include "cmd/triage/cores.h"

#include "cmd/print/output.h"
#include "cmd/print/summary.h"
#include "core/dump/dump.h"

static void add_report(struct pile *pile, const struct report *report, struct core_source source)
{
    const struct summary *summary = &report->summary;
    AUTO_FREE char *place = summary_place_text(summary);
    pile_add(pile, &(struct sighting){summary->signature, cause_kind_names[summary->kind],
                                      summary->cause, place, report->executable ?: report->name,
                                      source.name, .time = source.time ?: report->core_time});
}

static void examine(struct core_reader *reader, struct target *target, struct core_source source)
{
    static const struct report_options options = {
        .summary = true, .only_thread = 1, .frame_limit = SUMMARY_DEPTH};
    struct program program;
    struct report report;
    pthread_mutex_lock(&reader->turn);
    program_init(&program, reader->session, target, NULL);
    report_build(&program, &options, &report);
    add_report(reader->pile, &report, source);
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
