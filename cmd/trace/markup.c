/* Symbolizer markup, as LLVM's "Symbolizer Markup Format" defines it:
 *
 *     {{{reset}}}
 *     {{{module:0:/srv/app:elf:5e1f}}}
 *     {{{mmap:0x55d000:0x2000:load:0:rx:0x1000}}}
 *     {{{bt:1:0x55d0c1:ra}}}                        or "pc", or neither
 *     {{{pc:0x55d0c1}}} */
#include "cmd/trace/form.h"
#include "cmd/trace/modules.h"
#include "cmd/trace/scan.h"

static bool scan_integer(struct cursor *in, uint64_t *out)
{
    return scan_address(in, out) || scan_decimal(in, out);
}

static void read_module(struct logged_process *process, struct cursor in)
{
    struct logged_module module = {0};
    struct span name;
    if (!logged_process_has_room(process) || !scan_integer(&in, &module.number) ||
        !scan_text(&in, ":") || !scan_past(&in, ":elf:", &name))
        return;
    scan_build_id(&in, &process->arena, &module.build_id);
    module.name = name.size ? arena_text(&process->arena, name) : NULL;
    array_push(&process->modules, module);
}

/* Each mapping of code is listed as a copy of its module. */
static void read_mapping(struct logged_process *process, struct cursor in)
{
    uint64_t start, size, number, address;
    struct span flags;
    if (!logged_process_has_room(process) || !scan_integer(&in, &start) || !scan_text(&in, ":") ||
        !scan_integer(&in, &size) || !scan_text(&in, ":load:") || !scan_integer(&in, &number) ||
        !scan_text(&in, ":") || !scan_past(&in, ":", &flags) || !scan_integer(&in, &address) ||
        (last_offset_of(flags, 'x') == SIZE_MAX && last_offset_of(flags, 'X') == SIZE_MAX))
        return;
    for (size_t i = process->modules.count; i--;) {
        struct logged_module module = process->modules.items[i];
        if (module.number != number)
            continue;
        module.code = (struct range){start, saturating_add(start, size)};
        module.bias = start - address;
        array_push(&process->modules, module);
        return;
    }
}

/* Mappings that overlap leave it open whose an address is. */
static void place_frame(const struct logged_process *process, struct arena *arena,
                        struct trace_frame *frame)
{
    const struct logged_module *owner = NULL;
    array_each (module, &process->modules) {
        if (!range_holds(module->code, frame->pc - (frame->role == PC_RETURNED_TO)))
            continue;
        if (owner && (owner->number != module->number || owner->bias != module->bias))
            return;
        owner = module;
    }
    if (!owner)
        return;
    frame->module = arena_string(arena, owner->name);
    frame->base = ADDRESS_IN_MODULE;
    frame->offset = frame->pc - owner->bias;
    copy_build_id(owner, arena, frame);
}

static void read_frame(struct log_line *line, struct logged_process *process, struct cursor in,
                       enum trace_pc usual_role)
{
    struct trace_frame frame = {.base = ADDRESS_IN_PROCESS, .role = usual_role};
    if (!scan_integer(&in, &frame.pc))
        return;
    if (scan_text(&in, ":ra"))
        frame.role = PC_RETURNED_TO;
    else if (scan_text(&in, ":pc"))
        frame.role = PC_INTERRUPTED;
    place_frame(process, line->arena, &frame);
    array_push(&line->found.frames, frame);
    process->has_had_trace = true;
}

static void reset(struct logged_process *process)
{
    const bool is_of_sanitizer = process->is_of_sanitizer && !process->has_had_trace;
    logged_process_clear(process);
    process->is_of_sanitizer = is_of_sanitizer;
}

static void read_element(struct log_line *line, struct logged_process *process, struct cursor in)
{
    if (scan_text(&in, "reset")) {
        reset(process);
    } else if (scan_text(&in, "module:")) {
        read_module(process, in);
    } else if (scan_text(&in, "mmap:")) {
        read_mapping(process, in);
    } else if (scan_text(&in, "bt:") && scan_integer(&in, &line->number) && scan_text(&in, ":")) {
        line->has_number = true;
        /* Sanitizers step back from return addresses, and do not say so. */
        read_frame(line, process, in, process->is_of_sanitizer ? PC_IN_CALL : PC_UNTOLD);
    } else if (scan_text(&in, "pc:")) {
        read_frame(line, process, in, PC_INTERRUPTED);
    }
}

static enum line_kind read_line(struct log_line *line)
{
    struct logged_process *process = logged_process_of(line->state, line->source);
    const bool is_summary = has_text(line->text, "SUMMARY: ");
    if (!is_summary &&
        (has_text(line->text, "Sanitizer: ") || has_text(line->text, ": runtime error: "))) {
        process->is_of_sanitizer = true;
        process->has_had_trace = false;
    }
    const bool is_first = !process->has_had_trace;
    bool has_markup = false;
    struct cursor in = cursor_over(line->text);
    for (struct span element; scan_past(&in, "{{{", NULL) && scan_past(&in, "}}}", &element);) {
        read_element(line, process, cursor_over(element));
        has_markup = true;
    }
    if (!line->found.frames.count)
        return has_markup ? LINE_NOTED : LINE_OTHER;
    /* A report's later stacks say where memory was freed, and its summary repeats a frame. */
    line->is_aside = !line->has_number || (process->is_of_sanitizer && !is_first);
    line->begins_trace = line->ends_trace = !line->has_number || is_summary;
    return LINE_OF_TRACE;
}

const struct trace_form markup_form = {
    "markup",
    {"{{{", "Sanitizer: ", ": runtime error: "},
    read_line,
    start_at_signal,
    .state_size = sizeof(struct logged_processes),
    .deinit_state = logged_processes_deinit,
};
