#include "cmd/print/fit.h"

#include <inttypes.h>

#include "core/base/file.h"
#include "core/base/text.h"

#define NEXT_LINE_INDENT "        "

enum {
    WIDEST_TEMPLATE = 64, /* a wider name is hard to read even where it fits */
    WIDEST_VALUE = 48,
    COLUMNS_FOR_ADDRESSES = 150,
    ELLIPSIS = sizeof "..." - 1,
};

/* The widths of the parts of a line that can be cut. */
struct shares {
    size_t name, path, arguments;
};

/* Each gets the least that is of use, and the arguments what is left. */
static struct shares least_shares(struct named_place place, size_t room, bool has_arguments)
{
    const size_t arguments = has_arguments ? ELLIPSIS : 0, bare = bare_name_columns(place.function);
    room = columns_left(room, arguments);
    size_t path = text_columns(place.path);
    path = MIN(path, text_columns(path_basename(place.path)) + strlen(".../"));
    path = MIN(path, MAX(room / 2, columns_left(room, bare)));
    const size_t name = MIN(bare, room - path);
    return (struct shares){name, path, room - path - name + arguments};
}

/* Hands what the arguments did not need to the path, and then to the name. */
static void cut_place(struct named_place place, struct shares least, size_t spare,
                      struct buffer *name, struct buffer *path)
{
    append_cut_path(place.path, least.path + spare, path);
    const size_t left = least.name + least.path + spare - text_columns(buffer_text(path));
    append_cut_name(place.function, MIN(left, MAX(least.name, WIDEST_TEMPLATE)), name);
}

struct named_place named_place_of(const struct source_location *location)
{
    return (struct named_place){location->function ?: "??", location->file ?: location->module ?: "??",
                                location->file ? location->line : 0, location->file};
}

void append_fitted_place(const struct text_writer *writer, struct named_place place,
                         enum style style, size_t taken)
{
    AUTO_BUFFER name = {0}, path = {0}, line = {0};
    if (place.line || place.is_in_source)
        buffer_format(&line, ":%" PRIu32, place.line);
    if (writer->columns) {
        const size_t room = columns_left(writer->columns, taken + strlen(" at ") + line.size);
        const struct shares least = least_shares(place, room, false);
        cut_place(place, least, least.arguments, &name, &path);
        place.function = buffer_text(&name);
        place.path = buffer_text(&path);
    }
    append_styled(writer->uses_color, style, place.function, writer->out);
    buffer_string(writer->out, line.size ? " at " : " in ");
    append_styled(writer->uses_color, STYLE_FILE, place.path, writer->out);
    buffer_append(writer->out, buffer_span(&line));
}

static bool is_lost(const char *value)
{
    return strcmp(value, "<optimized out>") == 0;
}

/* With its value on entry only where that says something else. */
static void append_argument(const struct text_writer *writer, const struct shown_variable *argument,
                            size_t widest, struct buffer *out)
{
    const bool has_other = argument->entry_value && argument->entry_value != argument->value;
    if (!has_other || !is_lost(argument->value)) {
        append_styled(writer->uses_color, STYLE_VARIABLE, argument->name, out);
        buffer_byte(out, '=');
        append_cut(argument->value, widest, out);
        buffer_string(out, has_other ? ", " : "");
    }
    if (has_other) {
        append_styled(writer->uses_color, STYLE_VARIABLE, argument->name, out);
        buffer_string(out, "@entry=");
        append_cut(argument->entry_value, widest, out);
    }
}

/* The first that have values. No number is cut, since a part of it would be another number. */
static void write_some_arguments(const struct text_writer *writer, const struct report_frame *frame,
                                 size_t room, struct buffer *out)
{
    size_t count = 0, last_with_room = 0; /* for the ellipsis */
    out->size = 0;
    for (uint32_t i = 0; i < frame->argument_count && !writer->shows_only_presence; i++) {
        const struct shown_variable *argument = &frame->variables[i];
        if (is_lost(argument->value) && !argument->entry_value)
            continue;
        append_argument(writer, argument, WIDEST_VALUE, out);
        const size_t columns = text_columns(buffer_text(out));
        if (columns > room)
            break;
        if (++count == frame->argument_count)
            return;
        buffer_string(out, ", ");
        if (columns + strlen(", ...") <= room)
            last_with_room = out->size;
    }
    out->size = last_with_room;
    buffer_string(out, "...");
}

/* Replaces the buffer's text. True if all fit, whole. */
static bool write_arguments(const struct text_writer *writer, const struct report_frame *frame,
                            size_t room, struct buffer *out)
{
    out->size = 0;
    for (uint32_t i = 0; i < frame->argument_count; i++) {
        buffer_string(out, i ? ", " : "");
        append_argument(writer, &frame->variables[i], SIZE_MAX, out);
        if (writer->shows_only_presence || text_columns(buffer_text(out)) > room) {
            write_some_arguments(writer, frame, room, out);
            return false;
        }
    }
    return true;
}

static void append_start(const struct text_writer *writer, const struct report_frame *frame,
                         size_t level, struct buffer *out)
{
    const enum style style = frame == writer->place ? STYLE_FAULT : STYLE_PLAIN;
    style_begin(writer->uses_color, style, out);
    buffer_format(out, "#%-2zu", level);
    style_end(writer->uses_color, style, out);
    buffer_byte(out, ' ');
    if (frame->kind == FRAME_SIGNAL || frame->location->hides_address ||
        (frame->location->function && writer->columns < COLUMNS_FOR_ADDRESSES))
        return;
    char address[ADDRESS_TEXT_SIZE];
    address_text(frame->pc, writer->report->arch->word_size, address);
    append_styled(writer->uses_color, STYLE_ADDRESS, frame->hides_pc ? "<address>" : address, out);
    buffer_string(out, frame->pc_was_signed ? " [PAC] in " : " in ");
}

static void append_end(const struct text_writer *writer, const struct report_frame *frame,
                       struct buffer *out)
{
    struct text_writer marks = *writer;
    marks.out = out;
    /* A whole build id would leave no room for the rest. */
    marks.shows_offsets = false;
    if (frame->location->file)
        buffer_format(out, ":%" PRIu32, frame->location->line);
    else if (writer->shows_offsets && frame->location->build_id.size)
        buffer_format(out, " [+0x%" PRIx64 "]", frame->location->offset);
    text_frame_marks(&marks, frame);
}

void append_fitted_frame(const struct text_writer *writer, const struct report_frame *frame,
                         size_t level)
{
    const struct source_location *location = frame->location;
    AUTO_BUFFER start = {0}, name = {0}, arguments = {0}, path = {0}, end = {0};
    append_start(writer, frame, level, &start);
    append_end(writer, frame, &end);
    buffer_append(writer->out, buffer_span(&start));
    if (frame->kind == FRAME_SIGNAL) {
        buffer_string(writer->out, "<signal handler called>");
        text_frame_marks(writer, frame);
        return;
    }
    struct named_place place = named_place_of(location);
    if (!location->file)
        place.path = !location->library             ? ""
                     : writer->report->hides_values ? place.path
                                                    : location->library;
    const char *joint = location->file ? " at " : *place.path ? " from " : "";
    const size_t head =
        columns_left(writer->columns, text_columns(buffer_text(&start)) + strlen(" ()"));
    const size_t tail = strlen(joint) + end.size;
    const struct shares least =
        least_shares(place, columns_left(head, tail), frame->argument_count);
    const bool is_whole = write_arguments(writer, frame, least.arguments, &arguments);
    const bool breaks = !is_whole && *place.path &&
                        (frame == writer->place || (frame->is_own && writer->breaks_own_frames));
    if (breaks) {
        append_cut_name(place.function,
                        MIN(bare_name_columns(place.function), columns_left(head, ELLIPSIS)),
                        &name);
        write_arguments(writer, frame, head - text_columns(buffer_text(&name)), &arguments);
        append_cut_path(place.path, columns_left(writer->columns, strlen(NEXT_LINE_INDENT) + tail),
                        &path);
    } else {
        cut_place(place, least, least.arguments - text_columns(buffer_text(&arguments)), &name,
                  &path);
    }
    append_styled(writer->uses_color, function_style(writer, frame), buffer_text(&name),
                  writer->out);
    buffer_format(writer->out, " (%s)%s%s", buffer_text(&arguments),
                  breaks ? "\n" NEXT_LINE_INDENT : "", joint);
    append_styled(writer->uses_color, STYLE_FILE, buffer_text(&path), writer->out);
    buffer_append(writer->out, buffer_span(&end));
}
