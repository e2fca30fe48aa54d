/* The line that stands for a frame or a thread, worded as gdb's commands have it. */
#include "cmd/gdb/debugger.h"
#include "core/base/text.h"
#include "core/elf/demangle.h"
#include "dwarf/info/names.h"

struct text_writer debugger_writer(struct debugger *debugger)
{
    return (struct text_writer){&debugger->out, &debugger->report,
                                debugger->settings->color == COLOR_ALWAYS,
                                .sink = debugger->silence ? NULL : debugger->settings->sink,
                                .shows_only_presence = debugger->shows_only_presence};
}

struct report_frame debugger_describe(struct debugger *debugger, const struct frame *frame,
                                      struct report_options options, struct report *report)
{
    options.format = debugger->print;
    return report_build_frame(frame, &options, report);
}

/* gdb cuts the parameters off a name by parsing it, which fails for lambdas and ABI tags. */
static const char *name_with_parameters(const struct frame *frame, struct arena *arena)
{
    if (!frame->location->has_debug_information)
        return NULL;
    const char *symbol =
        origin_get(frame->info->record.pool, frame->function->scopes[0].origin).symbol;
    AUTO_BUFFER name = {0};
    if (symbol && language_is_cxx(frame->info->record.language))
        demangle(symbol, NAME_AS_DEFINED, &name);
    return strchr(buffer_text(&name), '{') || strstr(buffer_text(&name), "[abi:")
               ? arena_printable(arena, buffer_span(&name))
               : NULL;
}

static const char *styled_file(const struct debugger *debugger,
                               const struct source_location *location)
{
    const char *slash = location->file ? strrchr(location->file, '/') : NULL;
    switch (debugger->frame_style.file) {
    case FILE_BASENAME:
        return slash ? slash + 1 : location->file;
    case FILE_ABSOLUTE:
        return location->file ? location->full_path ?: location->file : NULL;
    default:
        return location->file;
    }
}

struct report_frame debugger_restyle(struct debugger *debugger, uint32_t thread, size_t level,
                                     struct report_frame shown)
{
    struct arena *arena = &debugger->values;
    struct source_location *location = arena_copy(arena, shown.location, sizeof *location);
    struct frame frame;
    shown.location = location;
    const char *function = location->function ?: "";
    if (location->has_debug_information &&
        (strpbrk(function, "[{") || strstr(function, "<lambda")) &&
        program_gives(&debugger->program, GIVES_RECORDS) &&
        stack_frame(program_stack(&debugger->program, thread - 1), level, &frame))
        location->function = name_with_parameters(&frame, arena) ?: location->function;
    const char *file = styled_file(debugger, location);
    location->file = file == location->file ? file : arena_printable(arena, span_of_string(file));
    if (!debugger->frame_style.hides_entry_values)
        return shown;
    struct shown_variable *variables = arena_copy(
        arena, shown.variables, (shown.argument_count + shown.local_count) * sizeof *variables);
    for (uint32_t i = 0; i < shown.argument_count; i++)
        variables[i].entry_value = NULL;
    shown.variables = variables;
    return shown;
}

void print_frame(struct debugger *debugger, const struct frame *frame)
{
    struct report_options options = debugger->settings->report;
    options.locals = false;
    CLEANUP(report_deinit) struct report report;
    struct report_frame shown =
        debugger_restyle(debugger, debugger->thread, frame->level,
                         debugger_describe(debugger, frame, options, &report));
    struct source_location location = *shown.location;
    location.function = name_with_parameters(frame, &report.arena) ?: location.function;
    shown.location = &location;
    struct text_writer writer = debugger_writer(debugger);
    writer.report = &report;
    text_frame(&writer, &shown, frame->level);
}

void print_selected_frame(struct debugger *debugger)
{
    struct frame frame = {0};
    if (debugger_frame(debugger, &frame) && frame.info) {
        print_frame(debugger, &frame);
        print_source_line(debugger, frame.location, frame_code_address(&frame));
    }
}

void print_current_frame(struct debugger *debugger)
{
    /* The innermost frame is printed when a core is loaded, and must not wait for types. */
    if (!debugger->level) {
        const struct report_frame *top = &debugger_top(debugger)->frames.items[0];
        const struct text_writer writer = debugger_writer(debugger);
        const struct report_frame shown = debugger_restyle(debugger, debugger->thread, 0, *top);
        text_frame(&writer, &shown, 0);
        print_source_line(debugger, top->location, top->pc);
    } else {
        print_selected_frame(debugger);
    }
}

void print_current_thread(struct debugger *debugger, const char *opening)
{
    const struct report_thread *thread = debugger_top(debugger);
    buffer_format(&debugger->out, "[%s %u (", opening, thread->number);
    text_thread_id(thread, &debugger->out);
    buffer_string(&debugger->out, ")]\n");
}
