#include "cmd/triage/cores.h"

#include "cmd/print/output.h"
#include "cmd/print/summary.h"
#include "core/dump/wanted.h"

static void add_report(struct pile *pile, const struct report *report, struct core_source source)
{
    const struct summary *summary = &report->summary;
    AUTO_FREE char *place = summary_place_text(summary);
    pile_add(pile, &(struct sighting){summary->signature, cause_kind_names[summary->kind],
                                      summary->cause, place, report->executable ?: report->name,
                                      source.name, .time = source.time ?: report->core_time});
}

static const char *examine(struct core_reader *reader, struct crash *crash,
                           struct core_source source)
{
    static const struct report_options options = {
        .summary = true, .only_thread = 1, .frame_limit = SUMMARY_DEPTH};
    const char *failure =
        process_init(&crash->process, &crash->core, &reader->session.finder, NULL);
    if (failure)
        return failure;
    struct report report;
    report_build(crash, &options, &report);
    add_report(reader->pile, &report, source);
    report_deinit(&report);
    return NULL;
}

static void decode_ahead(struct core_file *core)
{
    struct notes notes = {0};
    notes_read(&notes, core);
    read_stream(core, &notes);
    notes_deinit(&notes);
}

void pile_add_core(struct core_reader *reader, struct core_source source)
{
    struct crash crash = {.session = &reader->session};
    struct diag diag;
    diag_init(&diag);
    const char *failure = core_file_open(&crash.core, source.path, &diag);
    if (!failure) {
        decode_ahead(&crash.core);
        pthread_mutex_lock(&reader->turn);
        failure = examine(reader, &crash, source);
        pthread_mutex_unlock(&reader->turn);
    }
    if (failure)
        pile_add_unreadable(reader->pile, source.name, failure);
    else
        say_diagnostics(&diag);
    crash_close(&crash);
    diag_deinit(&diag);
}
