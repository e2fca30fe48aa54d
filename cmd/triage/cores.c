#include "cmd/triage/cores.h"

#include "cmd/print/output.h"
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
