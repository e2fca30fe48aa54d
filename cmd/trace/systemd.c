/* systemd-coredump's message, from journalctl, coredumpctl or syslog:
 *
 *     Executable: /srv/app                          only coredumpctl has this, and "Signal:"
 *     Process 88 (app) of user 0 dumped core.
 *     Module libz.so.1 with build-id 5e1f           or "Found module", or ", build-id=5e1f"
 *     Stack trace of thread 88:
 *     #1  0x000055d0c1 total (app + 0x10c1)         the offset is missing in old releases
 *
 * The thread that failed comes first, as in the core. */
#include "cmd/trace/form.h"
#include "cmd/trace/modules.h"
#include "cmd/trace/scan.h"
#include "core/base/file.h"

/* coredumpctl's fields come before the message that they belong to. */
static bool read_field(struct logged_process *process, struct span text)
{
    struct cursor in = cursor_over(text);
    uint64_t number;
    scan_spaces(&in);
    if (scan_text(&in, "Signal: ") && scan_decimal(&in, &number) && number < INT8_MAX) {
        logged_process_clear(process);
        process->signal = (int32_t)number;
        return true;
    }
    if (!process->signal || process->executable || !scan_text(&in, "Executable: "))
        return false;
    process->executable = arena_text(&process->arena, cursor_rest(&in));
    return true;
}

static bool read_process(struct log_line *line, struct span text)
{
    struct cursor in = cursor_over(text);
    uint64_t pid;
    if (!scan_past(&in, "Process ", NULL) || !scan_decimal(&in, &pid) ||
        !scan_past(&in, ") of user ", NULL))
        return false;
    /* journalctl writes a prefix only before a message's first line. */
    const uint64_t sources[] = {line->source, 0};
    for (size_t i = 0; i < (line->source ? COUNT_OF(sources) : 1); i++) {
        struct logged_process *process = logged_process_of(line->state, sources[i]);
        if (process->pid || process->has_had_trace || process->modules.count || line->source)
            logged_process_clear(process);
        process->pid = pid <= UINT32_MAX ? (uint32_t)pid : 0;
    }
    return true;
}

static bool read_module(struct logged_process *process, struct span text)
{
    struct cursor in = cursor_over(text);
    struct span name;
    if (!scan_past(&in, "odule ", NULL))
        return false;
    if (!scan_past(&in, " with build-id", &name) && !scan_past(&in, ", build-id=", &name))
        return false;
    struct cursor package = cursor_over(name);
    scan_past(&package, " from ", &name);
    scan_text(&in, ":");
    scan_spaces(&in);
    if (process->has_had_trace)
        logged_process_clear(process);
    struct logged_module module = {0};
    if (!logged_process_has_room(process) || !scan_build_id(&in, &process->arena, &module.build_id))
        return false;
    module.name = arena_text(&process->arena, name);
    array_push(&process->modules, module);
    return true;
}

static void name_module(const struct logged_process *process, struct span name, struct arena *arena,
                        struct trace_frame *frame)
{
    const struct logged_module *listed = NULL;
    size_t count = 0;
    array_each (module, &process->modules) {
        if (span_equal(span_of_string(module->name), name)) {
            count += !listed || !span_equal(listed->build_id, module->build_id);
            listed = module;
        }
    }
    if (count == 1)
        copy_build_id(listed, arena, frame);
    if (process->executable && span_equal(span_of_string(path_basename(process->executable)), name))
        name = span_of_string(process->executable);
    frame->module = arena_text(arena, name);
}

static bool scan_frame_start(struct cursor *in, uint64_t *number, uint64_t *pc)
{
    while (scan_past(in, "#", NULL))
        if (scan_decimal(in, number) && scan_spaces(in) && scan_address(in, pc))
            return true;
    return false;
}

static bool read_frame(struct log_line *line, const struct logged_process *process,
                       struct span text)
{
    struct cursor in = cursor_over(text);
    struct trace_frame frame = {.base = ADDRESS_IN_PROCESS};
    struct span function, place;
    uint64_t number;
    if (!scan_frame_start(&in, &number, &frame.pc) || !scan_text(&in, " ") ||
        !scan_past(&in, " (", &function))
        return false;
    const bool has_offset = scan_past(&in, " + 0x", &place);
    if (has_offset) {
        if (!scan_hex(&in, &frame.offset) || !scan_text(&in, ")"))
            return false;
    } else if (!line->open || !scan_past(&in, ")", &place)) {
        return false;
    }
    const struct span unknown = span_of_string("n/a");
    if (!span_equal(place, unknown)) {
        name_module(process, place, line->arena, &frame);
        frame.base = has_offset ? ADDRESS_IN_MODULE : ADDRESS_IN_PROCESS;
    }
    if (!span_equal(function, unknown))
        frame.function = arena_text(line->arena, function);
    frame.may_be_inlined = true;
    frame.role = number ? PC_RETURNED_TO : PC_INTERRUPTED;
    line->has_number = true;
    line->number = number;
    array_push(&line->found.frames, frame);
    return true;
}

static void begin_thread(struct log_line *line, struct logged_process *process)
{
    line->begins_trace = true;
    line->is_aside = process->has_had_trace;
    line->found.pid = process->pid;
    line->found.program = arena_string(line->arena, process->executable);
    struct cursor in = cursor_over(line->text);
    if (scan_past(&in, "trace of thread ", NULL))
        scan_decimal(&in, &line->found.failure.thread_id);
    if (!line->is_aside)
        line->found.failure.signal = process->signal;
    process->has_had_trace = true;
}

/* Of a message that a logger has made one line, only the first thread is read. */
static enum line_kind read_line(struct log_line *line)
{
    enum line_kind kind = LINE_OTHER;
    for (struct cursor in = cursor_over(line->text); cursor_left(&in);) {
        const struct span text = scan_joined_line(&in);
        struct logged_process *process = logged_process_of(line->state, line->source);
        struct cursor heading = cursor_over(text);
        if (scan_past(&heading, "Stack trace of thread ", NULL)) {
            if (kind == LINE_OF_TRACE)
                break;
            begin_thread(line, process);
            kind = LINE_OF_TRACE;
        } else if (read_frame(line, process, text)) {
            kind = LINE_OF_TRACE;
        } else if (has_text(text, "ELF object binary architecture: ")) {
            logged_process_clear(process); /* the message ends so */
        } else if (kind != LINE_OF_TRACE &&
                   (read_process(line, text) || read_module(process, text) ||
                    read_field(process, text))) {
            kind = LINE_NOTED;
        }
    }
    line->ends_trace = line->found.frames.count > 1;
    return kind;
}

const struct trace_form systemd_form = {
    "systemd-coredump",
    {"Stack trace of thread ", " + 0x", ") of user ", "build-id", "Signal: ", "Executable: "},
    read_line,
    .state_size = sizeof(struct logged_processes),
    .deinit_state = logged_processes_deinit,
};
