/* The line that stands for a frame or a thread, worded as gdb's commands have it. */
#include "cmd/gdb/context.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/source.h"
#include "cmd/gdb/stack.h"
#include "core/base/text.h"

/* As in gdb, -batch has no colour. Nor has a log, which gets the same bytes as the terminal. */
static bool uses_color(const struct debugger *debugger)
{
    const struct settings *settings = debugger->settings;
    const bool is_plain = !debugger->control.has_screen || settings->sink->log;
    if (debugger->control.forbids_color || (is_plain && settings->color == COLOR_AUTO))
        return false;
    return settings_use_color(settings);
}

struct text_writer debugger_writer(struct debugger *debugger)
{
    return (struct text_writer){&debugger->out, &debugger->last.report, uses_color(debugger),
                                .sink = debugger->control.silence ? NULL : debugger->settings->sink,
                                .shows_only_presence = debugger->frame_style.shows_only_presence};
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

/* Shows only the value on entry, as "name@entry=value". */
static void show_entry_value(struct shown_variable *argument, const char *unknown,
                             struct arena *arena)
{
    argument->name = arena_format(arena, "%s@entry", argument->name);
    argument->value = argument->entry_value ?: unknown;
    argument->entry_value = NULL;
}

static void restyle_argument(enum entry_value_style style, struct shown_variable *argument,
                             struct arena *arena)
{
    const char *unknown = argument->is_elided ? "..." : "<optimized out>";
    const bool has_entry = argument->entry_value, is_needed = has_entry && argument->is_absent;
    if (style == ENTRY_BOTH)
        argument->entry_value = arena_string(arena, argument->entry_value ?: unknown);
    else if (style == ENTRY_ONLY ||
             (style == ENTRY_PREFERRED && (has_entry || argument->is_absent)) ||
             (is_needed && (style == ENTRY_IF_NEEDED || style == ENTRY_COMPACT)))
        show_entry_value(argument, unknown, arena);
    else if (style != ENTRY_COMPACT)
        argument->entry_value = NULL;
}

static void restyle_location(const struct debugger *debugger, struct source_location *location,
                             struct arena *arena)
{
    const char *file = styled_file(debugger, location);
    location->file = file == location->file ? file : arena_printable(arena, span_of_string(file));
    if (debugger->frame_style.info == INFO_LOCATION_AND_ADDRESS)
        location->hides_address = false;
    if (debugger->frame_style.info == INFO_SHORT_LOCATION)
        location->file = location->library = NULL;
    location->hides_address |= debugger->print.hide_addresses;
}

struct report_frame debugger_restyle(struct debugger *debugger, struct report_frame shown,
                                     struct arena *arena)
{
    struct source_location *location = arena_copy(arena, shown.location, sizeof *location);
    struct frame_facts frame;
    shown.location = location;
    const char *function = location->function ?: "";
    if (location->has_debug_information &&
        (strpbrk(function, "[{") || strstr(function, "<lambda")) &&
        program_frame(debugger->program, debugger->thread - 1, shown.level, &frame, NULL))
        location->function =
            frame_name_with_parameters(debugger->program, frame.id, arena) ?: location->function;
    restyle_location(debugger, location, arena);
    if (debugger->frame_style.entry_values == ENTRY_DEFAULT ||
        debugger->settings->report.arguments == ARGUMENTS_NAMES)
        return shown;
    struct shown_variable *variables = arena_copy(
        arena, shown.variables, (shown.argument_count + shown.local_count) * sizeof *variables);
    for (uint32_t i = 0; i < shown.argument_count; i++)
        restyle_argument(debugger->frame_style.entry_values, &variables[i], arena);
    shown.variables = variables;
    return shown;
}

/* A command may print millions of frames, and needs each only for its line. */
static struct arena *line_arena(struct debugger *debugger)
{
    enum { MOST_KEPT = 64 << 10 };
    if (debugger->last.lines.total > MOST_KEPT)
        arena_deinit(&debugger->last.lines);
    return &debugger->last.lines;
}

/* What is shown of a frame, where the command would show `usual`. */
static enum frame_info info_of(const struct debugger *debugger, const struct report_frame *frame,
                               enum frame_info usual)
{
    if (!frame->location->file || frame->kind == FRAME_SIGNAL)
        return INFO_LOCATION;
    return debugger->frame_style.info ?: usual;
}

static void print_source(struct debugger *debugger, const struct report_frame *frame,
                         enum frame_info info)
{
    const struct source_location *location = frame->location;
    if (info == INFO_SOURCE_LINE && !location->hides_address && !debugger->print.hide_addresses)
        buffer_format(&debugger->out, "0x%0*jx\t", 2 * debugger_word_size(debugger), frame->pc);
    struct frame_facts facts = {.code_address = frame->pc};
    if ((info == INFO_SOURCE_LINE || info == INFO_SOURCE_AND_LOCATION) &&
        (!frame->level || debugger_frame_at(debugger, frame->level, &facts)))
        print_source_line(debugger, location, facts.code_address);
}

static void write_frame(struct debugger *debugger, struct text_writer writer,
                        const struct report_frame *frame, enum frame_info usual)
{
    const enum frame_info info = info_of(debugger, frame, usual);
    const struct report_frame shown = debugger_restyle(debugger, *frame, line_arena(debugger));
    if (debugger->thread == debugger->place.thread && frame->level == debugger->place.level &&
        !program_context(debugger->program, debugger->thread - 1))
        writer.place = &shown;
    if (info != INFO_SOURCE_LINE)
        text_frame_line(&writer, &shown, frame->level);
    print_source(debugger, frame, info);
    text_frame_details(&writer, &shown);
}

void print_report_frame(struct debugger *debugger, const struct text_writer *writer,
                        const struct report_frame *frame)
{
    write_frame(debugger, *writer, frame, INFO_LOCATION);
}

void print_frame(struct debugger *debugger, const struct frame_facts *frame, enum frame_info usual)
{
    struct report_options options = debugger->settings->report;
    options.locals = false;
    CLEANUP(report_deinit) struct report report;
    struct report_frame shown;
    if (!debugger_describe(debugger, frame, options, &report, &shown))
        return;
    struct source_location location = *shown.location;
    location.function = frame_name_with_parameters(debugger->program, frame->id, &report.arena)
                            ?: location.function;
    shown.location = &location;
    shown.level = frame->id.level;
    struct text_writer writer = debugger_writer(debugger);
    writer.report = &report;
    write_frame(debugger, writer, &shown, usual);
}

void print_selected_frame(struct debugger *debugger)
{
    struct frame_facts frame;
    if (debugger_frame(debugger, &frame))
        print_frame(debugger, &frame, INFO_SOURCE_AND_LOCATION);
}

void print_current_frame(struct debugger *debugger)
{
    if (debugger->level) {
        print_selected_frame(debugger);
        return;
    }
    /* The innermost frame is printed when a core is loaded, and must not wait for types. */
    const struct report_thread *thread = debugger_top(debugger);
    if (thread)
        write_frame(debugger, debugger_writer(debugger), &thread->frames.items[0],
                    INFO_SOURCE_AND_LOCATION);
}

void print_unnumbered_frame(struct debugger *debugger, const struct report_frame *frame,
                            enum frame_info usual)
{
    const enum frame_info info = info_of(debugger, frame, usual);
    if (info != INFO_SOURCE_LINE) {
        const struct text_writer writer = debugger_writer(debugger);
        const struct report_frame shown = debugger_restyle(debugger, *frame, &debugger->scratch);
        text_frame_body(&writer, &shown);
        buffer_byte(&debugger->out, '\n');
    }
    print_source(debugger, frame, info);
}

bool print_stop_place(struct debugger *debugger)
{
    const struct report_thread *thread = debugger_top(debugger);
    if (thread)
        print_unnumbered_frame(debugger, &thread->frames.items[0], INFO_SOURCE_AND_LOCATION);
    return thread != NULL;
}

void print_current_thread(struct debugger *debugger, const char *opening)
{
    const struct report_thread thread = debugger_thread_at(debugger, debugger->thread);
    buffer_format(&debugger->out, "[%s %u (", opening, thread.number);
    text_thread_id(&thread, &debugger->out);
    buffer_string(&debugger->out, ")]\n");
}
