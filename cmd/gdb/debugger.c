#include "cmd/gdb/debugger.h"

#include <errno.h>

#include "cmd/gdb/script.h"
#include "cmd/print/output.h"
#include "core/base/text.h"
#include "core/dump/dump.h"
#include "core/live/live.h"

/* Outermost first. */
static void append_script_places(const struct input *input, struct buffer *out)
{
    if (!input)
        return;
    append_script_places(input->outer, out);
    if (input->path) {
        append_printable(span_of_string(input->path), out);
        buffer_format(out, ":%zu: Error in sourced command file:\n", input->line);
    }
}

PRINTF_LIKE(2, 0)
static void append_line(struct buffer *out, const char *format, va_list arguments)
{
    append_printable_vformat(out, format, arguments);
    buffer_byte(out, '\n');
}

bool debugger_error(struct debugger *debugger, const char *format, ...)
{
    /* After damage to the cache, the command is run again. */
    if (debugger->silence || session_has_damaged_cache(debugger->session))
        return false;
    AUTO_BUFFER text = {0};
    if (!debugger->catchers)
        append_script_places(debugger->input, &text);
    va_list arguments;
    va_start(arguments, format);
    append_line(debugger->catchers ? &debugger->out : &text, format, arguments);
    va_end(arguments);
    sink_flush(debugger->settings->sink, &debugger->out);
    sink_error(debugger->settings->sink, &text);
    return false;
}

void debugger_warn(struct debugger *debugger, const char *format, ...)
{
    if (debugger->silence)
        return;
    AUTO_BUFFER text = {0};
    buffer_string(&text, "warning: ");
    va_list arguments;
    va_start(arguments, format);
    append_line(&text, format, arguments);
    va_end(arguments);
    sink_flush(debugger->settings->sink, &debugger->out);
    sink_error(debugger->settings->sink, &text);
}

void debugger_print(struct debugger *debugger, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append_line(&debugger->out, format, arguments);
    va_end(arguments);
}

FILE *debugger_open_output(struct debugger *debugger, const char *path, const char *mode,
                           const char **failure)
{
    if (is_crash_file(&debugger->files, path) ||
        (debugger->is_loaded && process_has_file(&debugger->program.process, path))) {
        *failure = "fastbt is reading that file";
        return NULL;
    }
    FILE *file = fopen(path, mode);
    *failure = file ? NULL : strerror(errno);
    return file;
}

bool debugger_goes_on(struct debugger *debugger)
{
    return !debugger->program.is_interrupted;
}

static void drop_report(struct debugger *debugger)
{
    if (debugger->has_report)
        report_deinit(&debugger->report);
    debugger->has_report = false;
}

bool debugger_recover(struct debugger *debugger)
{
    if (!debugger->is_loaded || !session_has_damaged_cache(debugger->session))
        return false;
    drop_report(debugger);
    return program_recover(&debugger->program);
}

void debugger_say_diagnostics(struct debugger *debugger)
{
    sink_flush(debugger->settings->sink, &debugger->out);
    if (!debugger->is_loaded)
        return;
    sink_say_diagnostics(debugger->settings->sink, &debugger->target_diag);
    sink_say_diagnostics(debugger->settings->sink, &debugger->session->diag);
}

void debugger_unload(struct debugger *debugger)
{
    drop_report(debugger);
    debugger->listing.place.file = NULL;
    if (!debugger->is_loaded)
        return;
    const uint32_t pid = debugger->program.target->outer_pid;
    if (pid) {
        live_release(debugger->program.target);
        debugger_print(debugger, "[Inferior 1 (process %u) detached]", pid);
    }
    debugger_say_diagnostics(debugger);
    kept_values_forget_program(&debugger->kept);
    program_deinit(&debugger->program);
    diag_deinit(&debugger->target_diag);
    debugger->is_loaded = false;
}

void debugger_deinit(struct debugger *debugger)
{
    debugger_unload(debugger);
    sink_flush(debugger->settings->sink, &debugger->out);
    sink_log_to(debugger->settings->sink, NULL, false);
    if (debugger->logging.file)
        fclose(debugger->logging.file);
    kept_values_deinit(&debugger->kept);
    arena_deinit(&debugger->values);
    if (debugger->bare.target)
        program_deinit(&debugger->bare);
    buffer_deinit(&debugger->out);
    buffer_deinit(&debugger->last_command);
    array_deinit(&debugger->user_commands);
    array_deinit(&debugger->aliases);
    array_deinit(&debugger->listing.directories);
    array_deinit(&debugger->listing.substitutions);
}

/* Like gdb, goes on without an executable that cannot be read. */
static struct binary *open_executable(struct debugger *debugger)
{
    const char *path = debugger->files.executable;
    AUTO_ERROR error = {0};
    struct binary *binary = path ? finder_open(&debugger->session->finder, path, &error) : NULL;
    if (path && !binary) {
        debugger_error(debugger, "%s: %s.", path, error.message);
        debugger->files.executable = NULL;
    }
    return binary;
}

static struct target *open_target(struct debugger *debugger)
{
    const struct crash_files *files = &debugger->files;
    AUTO_ERROR error = {0};
    struct target *target = files->pid ? live_open(files->pid, true, &debugger->settings->paths,
                                                   &debugger->target_diag, &error)
                                       : dump_open(&debugger->settings->paths.resolver, files->core,
                                                   &debugger->target_diag, &error);
    if (!target && files->pid)
        debugger_error(debugger, "%s.", error.message);
    else if (!target)
        debugger_error(debugger, "%s: %s.", files->core, error.message);
    return target;
}

bool debugger_load(struct debugger *debugger)
{
    struct binary *executable = open_executable(debugger);
    diag_init_like(&debugger->target_diag, &debugger->session->diag);
    struct target *target = open_target(debugger);
    if (!target) {
        diag_deinit(&debugger->target_diag);
        debugger->files.pid = 0;
        return false;
    }
    program_init(&debugger->program, debugger->session, target, executable);
    debugger->thread = 1;
    debugger->level = 0;
    return debugger->is_loaded = true;
}

void debugger_reload(struct debugger *debugger)
{
    if (!debugger->is_loaded)
        return;
    drop_report(debugger);
    session_store(debugger->session);
    session_deinit(debugger->session);
    settings_start_session(debugger->settings, debugger->session);
    program_reload(&debugger->program, open_executable(debugger));
}

struct program *debugger_program(struct debugger *debugger)
{
    const struct report_options *report = &debugger->settings->report;
    struct program *program = &debugger->program;
    const uint64_t max_value_size = MIN(debugger->max_value_size ?: UINT64_MAX, LARGEST_VALUE_SIZE);
    if (program->options.past_main != report->past_main ||
        program->max_value_size != max_value_size)
        drop_report(debugger);
    program->max_value_size = max_value_size;
    program_set_options(program, (struct stack_options){report->unwind, report->past_main});
    return program;
}

bool debugger_frame(struct debugger *debugger, struct frame *out)
{
    if (!debugger->is_loaded)
        return debugger_error(debugger, "No stack.");
    struct call_stack *stack = program_stack(debugger_program(debugger), debugger->thread - 1);
    /* The stack may have become shorter, as by `set backtrace past-main off`. */
    debugger->level = MAX(stack_depth(stack, debugger->level + 1), 1) - 1;
    return stack_frame(stack, debugger->level, out) || debugger_error(debugger, "No stack.");
}

/* Compares from the first member to the last, which have no padding between them. */
static bool same_format(const struct format_options *a, const struct format_options *b)
{
    return !memcmp(a, b,
                   offsetof(struct format_options, hide_addresses) + sizeof a->hide_addresses);
}

static bool same_options(const struct report_options *a, const struct report_options *b)
{
    return a->past_main == b->past_main && a->arguments == b->arguments && a->locals == b->locals &&
           a->no_printers == b->no_printers && a->raw_arguments == b->raw_arguments &&
           same_format(&a->format, &b->format) && a->frame_limit == b->frame_limit &&
           a->only_thread == b->only_thread;
}

const struct report_thread *debugger_stack(struct debugger *debugger, struct report_options options)
{
    struct program *program = debugger_program(debugger);
    options.no_scripts = true;
    options.format = debugger->print;
    options.only_thread = debugger->visits_many_threads ? 0 : debugger->thread;
    if (!debugger->has_report || !same_options(&options, &debugger->report_options)) {
        drop_report(debugger);
        report_build(program, &options, &debugger->report);
        debugger->has_report = true;
        debugger->report_options = options;
    }
    return &debugger->report.threads.items[options.only_thread ? 0 : debugger->thread - 1];
}

const struct report_thread *debugger_top(struct debugger *debugger)
{
    struct report_options options = debugger->settings->report;
    options.frame_limit = 1;
    options.locals = false;
    return debugger_stack(debugger, options);
}
