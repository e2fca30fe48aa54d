#include "cmd/gdb/crash.h"

#include "cmd/gdb/files.h"
#include "cmd/gdb/goroutines.h"
#include "cmd/gdb/stack.h"
#include "cmd/print/summary.h"

bool debugger_build_summary(struct debugger *debugger, struct report *out)
{
    struct report_options options = debugger->settings->report;
    options.summary = true;
    options.frame_limit = 1;
    options.only_thread = 1;
    return report_build(debugger_program(debugger), &options, out, NULL);
}

void debugger_print_summary(struct debugger *debugger, const struct report *report,
                            bool shows_source)
{
    struct text_writer writer = debugger_writer(debugger);
    writer.report = report;
    writer.shows_source = shows_source;
    if (debugger->control.has_screen)
        writer.columns = settings_text_writer(debugger->settings, writer.out, report).columns;
    const struct summary *summary = &report->summary;
    debugger->place.thread = summary->place && !place_in_script(summary) ? summary->thread : 0;
    debugger->place.level = summary->level;
    text_heading(&writer);
    text_summary(&writer);
}

void debugger_select_place(struct debugger *debugger, const struct report *report)
{
    const bool is_in_thread = report->summary.place && !report->summary.goroutine;
    debugger->thread = is_in_thread ? report->summary.thread : report_failed_thread(report);
    debugger->level = is_in_thread ? report->summary.level : 0;
}

bool info_crash_command(struct debugger *debugger, const char *arguments)
{
    if (*arguments)
        return debugger_error(debugger, "\"info crash\" takes no argument.");
    if (!debugger->program)
        return debugger_error(debugger, "No core file or process is loaded.");
    CLEANUP(report_deinit) struct report report;
    if (!debugger_build_summary(debugger, &report))
        return false;
    debugger_print_summary(debugger, &report, true);
    return true;
}

bool debugger_open_at_place(struct debugger *debugger)
{
    if (!debugger_load(debugger))
        return false;
    CLEANUP(report_deinit) struct report report;
    if (!debugger_build_summary(debugger, &report))
        return false;
    debugger_print_summary(debugger, &report, false);
    debugger_select_place(debugger, &report);
    buffer_byte(&debugger->out, '\n');
    const uint64_t goroutine = report.summary.goroutine;
    if (goroutine && debugger_select_goroutine(debugger, goroutine)) {
        debugger->level = report.summary.level;
        debugger_print(debugger, "[Current goroutine is %ju]", goroutine);
    } else if (debugger_target(debugger)->threads.count > 1) {
        print_current_thread(debugger, "Current thread is");
    }
    print_current_frame(debugger);
    return true;
}
