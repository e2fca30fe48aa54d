/* info args, info locals and info frame. */
#include "cmd/gdb/options.h"
#include "cmd/gdb/stack.h"
#include "cmd/gdb/values.h"
#include "core/base/pattern.h"

/* Which variables to list. */
struct filter {
    struct pattern *name, *type; /* the second may be NULL */
};

static bool passes(struct debugger *debugger, struct filter filter,
                   const struct shown_variable *variable)
{
    if (!pattern_matches(filter.name, variable->name))
        return false;
    if (!filter.type)
        return true;
    AUTO_BUFFER type = {0};
    const struct type_options options = {.language = debugger_scope(debugger).language};
    type_append_name(debugger->program, variable->type, &options, &type, NULL);
    return pattern_matches(filter.type, buffer_text(&type));
}

static size_t print_matching(struct debugger *debugger, const struct frame_facts *frame,
                             bool are_locals, struct filter filter)
{
    struct report_options options = debugger->settings->report;
    options.arguments = are_locals ? ARGUMENTS_NONE : ARGUMENTS_ALL;
    options.locals = are_locals;
    options.raw_arguments = debugger->print.raw;
    options.lists_arguments = true;
    CLEANUP(report_deinit) struct report report;
    struct report_frame shown;
    if (!debugger_describe(debugger, frame, options, &report, &shown))
        return 0;
    size_t count = 0;
    for (uint32_t i = 0; i < shown.argument_count + shown.local_count; i++)
        if (passes(debugger, filter, &shown.variables[i])) {
            buffer_format(&debugger->out, "%s = %s\n", shown.variables[i].name,
                          shown.variables[i].value);
            count++;
        }
    return count;
}

static bool print_variables(struct debugger *debugger, const char *arguments, bool are_locals)
{
    struct frame_facts frame;
    bool is_quiet = false;
    const char *type_text = NULL;
    const struct command_option options[] = {
        {"q", .flag = &is_quiet}, {"t", .text = &type_text}, {0}};
    if (!take_options(debugger, &arguments, options, OPTIONS_END_AT_UNKNOWN))
        return false;
    if (!debugger_thread_count(debugger))
        return debugger_error(debugger, "No frame selected.");
    if (!debugger_frame(debugger, &frame))
        return false;
    AUTO_ERROR error = {0};
    AUTO_PATTERN *name = pattern_compile(arguments, PATTERN_BASIC, &error);
    AUTO_PATTERN *type =
        name && type_text ? pattern_compile(type_text, PATTERN_BASIC, &error) : NULL;
    if (!name || (type_text && !type))
        return debugger_fail(debugger, &error);
    const size_t count = print_matching(debugger, &frame, are_locals, (struct filter){name, type});
    if (!pattern_check(name, &error) || (type && !pattern_check(type, &error)))
        return debugger_fail(debugger, &error);
    if (!debugger_goes_on(debugger))
        return false;
    if (!count && !is_quiet && !frame.location->has_debug_information)
        debugger_print(debugger, "No symbol table info available.");
    else if (!count && !is_quiet)
        debugger_print(debugger, "No %s%s.", *arguments || type ? "matching " : "",
                       are_locals ? "locals" : "arguments");
    return true;
}

bool info_args_command(struct debugger *debugger, const char *arguments)
{
    return print_variables(debugger, arguments, false);
}

bool info_locals_command(struct debugger *debugger, const char *arguments)
{
    return print_variables(debugger, arguments, true);
}

static void print_neighbours(struct debugger *debugger, const struct frame_facts *frame)
{
    struct buffer *out = &debugger->out;
    const size_t level = frame->id.level;
    struct frame_facts other;
    const bool has_caller =
        frame->kind != FRAME_INLINE && debugger_frame_at(debugger, level + 1, &other);
    if (frame->kind == FRAME_INLINE)
        buffer_format(out, " inlined into frame %zu", level + 1);
    else if (frame->kind == FRAME_TAIL_CALL)
        buffer_string(out, " tail call frame");
    else if (has_caller && !other.cfa)
        buffer_string(out, " called by frame at unknown address");
    else if (has_caller)
        buffer_format(out, " called by frame at 0x%jx", other.cfa);
    const bool has_text =
        has_caller || frame->kind == FRAME_INLINE || frame->kind == FRAME_TAIL_CALL;
    const bool has_callee = level && debugger_frame_at(debugger, level - 1, &other);
    if (has_callee)
        buffer_format(out, "%s caller of frame at 0x%jx", has_text ? "," : "", other.cfa);
    buffer_string(out, has_text || has_callee ? "\n" : "");
}

static void print_frame_base(struct debugger *debugger, const struct frame_facts *frame,
                             const struct frame_layout *layout)
{
    struct buffer *out = &debugger->out;
    if (!layout->has_base) {
        buffer_string(out, " Arglist at unknown address.\n Locals at unknown address,");
        return;
    }
    struct report_options options = debugger->settings->report;
    options.locals = false;
    CLEANUP(report_deinit) struct report report;
    struct report_frame shown;
    if (!debugger_describe(debugger, frame, options, &report, &shown))
        return;
    buffer_format(out, " Arglist at 0x%jx, args: ", layout->base);
    const struct text_writer writer = debugger_writer(debugger);
    text_arguments(&writer, &shown);
    buffer_format(out, "\n Locals at 0x%jx,", layout->base);
}

static void describe_frame(struct debugger *debugger, const struct frame_facts *frame,
                           const struct frame_layout *layout, bool is_selected)
{
    struct buffer *out = &debugger->out;
    const struct source_location *location = frame->location;
    if (is_selected)
        buffer_format(out, "Stack level %zu, frame at 0x%jx:\n", frame->id.level, frame->cfa);
    else
        buffer_format(out, "Stack frame at 0x%jx:\n", frame->cfa);
    buffer_format(out, " %s = 0x%jx", layout->pc_name, frame->pc);
    if (location->function)
        buffer_format(out, " in %s", location->function);
    if (location->file)
        buffer_format(out, " (%s:%u)", location->file, location->line);
    buffer_format(out, "; saved %s = ", layout->pc_name);
    if (layout->has_return_address)
        buffer_format(out, "0x%jx\n", layout->return_address);
    else
        buffer_string(out, "<not saved>\n");
    print_neighbours(debugger, frame);
    if (location->file)
        buffer_format(out, " source language %s.\n", language_name(frame->language));
    print_frame_base(debugger, frame, layout);
    if (frame->cfa)
        buffer_format(out, " Previous frame's sp is 0x%jx", frame->cfa);
    buffer_byte(out, '\n');
    for (size_t i = 0; i < layout->saved_count; i++)
        buffer_format(out, "%s %s at 0x%jx", i ? "," : " Saved registers:\n ",
                      layout->saved[i].name, layout->saved[i].address);
    buffer_string(out, layout->saved_count ? "\n" : "");
}

bool info_frame_command(struct debugger *debugger, const char *arguments)
{
    const size_t selected = debugger->level;
    struct frame_facts frame;
    const bool is_found =
        select_frame_command(debugger, arguments) && debugger_frame(debugger, &frame);
    debugger->level = selected;
    if (!is_found)
        return false;
    struct frame_layout layout;
    AUTO_ERROR error = {0};
    if (!frame_find_layout(debugger->program, frame.id, &layout, &error))
        return debugger_fail(debugger, &error);
    describe_frame(debugger, &frame, &layout, !*arguments);
    return true;
}
