/* Starting Python takes as long as reading a large program's first frame. Where the command line
 * will need both, they are done at once. */
#include "cmd/gdb/extension.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/gdb.h"
#include "cmd/gdb/words.h"
#include "core/base/parallel.h"

struct preparation {
    struct debugger *debugger;
    struct program *program;
    struct report_options options;
    const char *script; /* the first; may be NULL */
};

static void start_python(void *context)
{
    const struct preparation *work = context;
    /* The command that needs it will say why it cannot start. */
    work->debugger->control.silence++;
    work->debugger->extension->prepare(work->debugger, work->script);
    work->debugger->control.silence--;
}

static void read_first_frame(void *context, size_t job)
{
    (void)job;
    const struct preparation *work = context;
    CLEANUP(report_deinit) struct report report;
    report_build(work->program, &work->options, &report, NULL);
}

static bool needs_python(const struct gdb_command *command, const char **script)
{
    const char *text = command->text;
    if (command->is_early || command->is_source_folder)
        return false;
    if (!command->is_file && !take_spellings(&text, "so|urce"))
        return take_spellings(&text, "python py");
    if (is_python_file(text) && !*script)
        *script = text;
    return is_python_file(text);
}

/* With its arguments, whose values at entry may need the callers' debug information too. */
static struct report_options first_frame_options(const struct debugger *debugger)
{
    const struct report_options *usual = &debugger->settings->report;
    struct report_options options = {.unwind = usual->unwind,
                                     .past_main = usual->past_main,
                                     .arguments = usual->arguments,
                                     .format = debugger->print,
                                     .only_thread = 1,
                                     .frame_limit = 1,
                                     .no_scripts = true,
                                     .only_stacks = true};
    options.format.printers = NULL; /* they are Python's */
    return options;
}

void start_python_ahead(struct debugger *debugger, const struct gdb_request *request)
{
    struct preparation work = {debugger, debugger_program(debugger),
                               .options = first_frame_options(debugger)};
    bool is_needed = false;
    array_each (command, &request->commands)
        is_needed |= needs_python(command, &work.script);
    /* Only the thread that stopped a process may ask about it. */
    if (is_needed && debugger->extension && !debugger->extension->has_run() &&
        !target_is_running(debugger_target(debugger)))
        parallel_pair(start_python, read_first_frame, &work);
}
