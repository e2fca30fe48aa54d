#include "cmd/gdb/display.h"

#include "cmd/gdb/stack.h"
#include "cmd/gdb/values.h"

/* A size, an instruction or a string makes it an `x` rather than an `output`. */
static bool examines(const struct display *display)
{
    return strpbrk(display->format, "bhwgis");
}

static uint64_t selected_function(struct debugger *debugger)
{
    struct frame_facts frame;
    return debugger_thread_count(debugger) && debugger_frame_at(debugger, debugger->level, &frame)
               ? frame.entry
               : 0;
}

static bool is_in_scope(struct debugger *debugger, const struct display *display)
{
    return !display->function || display->function == selected_function(debugger);
}

struct examine_format {
    long count;
    char letter, size;
};

static struct examine_format parse_format(const char *text)
{
    char *rest;
    const long count = strtol(text, &rest, 10);
    const char *letter = strpbrk(rest, "xzotducafsi"), *size = strpbrk(rest, "bhwg");
    return (struct examine_format){rest == text ? 1 : count, letter ? *letter : 'x',
                                   size ? *size : 'b'};
}

static void show_memory(struct debugger *debugger, const struct display *display)
{
    const struct examine_format format = parse_format(display->format);
    buffer_string(&debugger->out, "x/");
    if (format.count != 1)
        buffer_format(&debugger->out, "%ld", format.count);
    buffer_byte(&debugger->out, (uint8_t)format.letter);
    if (!strchr("is", format.letter))
        buffer_byte(&debugger->out, (uint8_t)format.size);
    buffer_format(&debugger->out, " %s%s", display->expression,
                  format.count != 1 || format.letter == 'i' ? "\n" : "  ");
    AUTO_FREE char *arguments =
        string_format("/%ld%c%c %s", format.count, format.letter, format.size, display->expression);
    examine_command(debugger, arguments);
}

static void show_value(struct debugger *debugger, const struct display *display)
{
    AUTO_FREE char *arguments = *display->format
                                    ? string_format("/%s %s", display->format, display->expression)
                                    : string_format("%s", display->expression);
    buffer_format(&debugger->out, "%s = ", arguments);
    if (output_command(debugger, arguments))
        buffer_byte(&debugger->out, '\n');
}

/* An error takes the place of the value. The last format of `x` and `print` stays. */
static void show_display(struct debugger *debugger, const struct display *display)
{
    const struct examination examination = debugger->examination;
    buffer_format(&debugger->out, "%jd: ", display->number);
    debugger->control.catchers++;
    (examines(display) ? show_memory : show_value)(debugger, display);
    debugger->control.catchers--;
    debugger->examination.letter = examination.letter;
    debugger->examination.size = examination.size;
}

void show_displays(struct debugger *debugger)
{
    array_each (display, &debugger->displays.list)
        if (!display->is_disabled && is_in_scope(debugger, display) && debugger_goes_on(debugger))
            show_display(debugger, display);
}

/* Notes whether it needs the variables of the selected frame. Registers are in every frame. */
static bool find_scope(struct debugger *debugger, struct display *display)
{
    struct expression_scope scope = debugger_scope(debugger);
    AUTO_ERROR error = {0};
    bool is_type_name;
    if (strchr(display->expression, '$'))
        return true;
    AUTO_VALUE *here = value_evaluate_type(&scope, display->expression, &is_type_name, &error);
    if (!here)
        return debugger_fail(debugger, &error);
    scope.frame = (struct frame_id){0};
    AUTO_VALUE *anywhere = value_evaluate_type(&scope, display->expression, &is_type_name, NULL);
    display->function = anywhere ? 0 : selected_function(debugger);
    return true;
}

bool display_command(struct debugger *debugger, const char *arguments)
{
    if (!*arguments) {
        show_displays(debugger);
        return true;
    }
    const bool has_format = *arguments == '/';
    arguments += has_format;
    const size_t length = has_format ? strspn(arguments, "-0123456789xzotducafsibhwgr") : 0;
    AUTO_FREE char *format = string_trimmed(arguments, length);
    arguments = skip_spaces(arguments + length);
    if (!*arguments)
        return debugger_error(debugger, "Argument required (expression to compute).");
    struct display display = {.format = debugger_keep(debugger, format),
                              .expression = debugger_keep(debugger, arguments)};
    if (!find_scope(debugger, &display))
        return false;
    display.number = ++debugger->displays.last_number;
    array_push(&debugger->displays.list, display);
    if (debugger->control.is_typed)
        show_display(debugger, &display);
    return true;
}

enum display_change { CHANGE_DELETE, CHANGE_ENABLE, CHANGE_DISABLE };

/* Returns whether any display has such a number. */
static bool change_range(struct displays *displays, int64_t first, int64_t last,
                         enum display_change change)
{
    size_t kept = 0;
    bool is_found = false;
    array_each (display, &displays->list) {
        const bool is_named = display->number >= first && display->number <= last;
        is_found |= is_named;
        if (is_named)
            display->is_disabled = change == CHANGE_DISABLE;
        if (!is_named || change != CHANGE_DELETE)
            displays->list.items[kept++] = *display;
    }
    displays->list.count = kept;
    return is_found;
}

/* Numbers and ranges such as "1 3-5"; none stands for all. */
static bool change_displays(struct debugger *debugger, const char *text, enum display_change change)
{
    if (!*text)
        change_range(&debugger->displays, 1, INT64_MAX, change);
    while (*text) {
        int64_t first;
        if (*text == '-' || !take_number(&text, &first))
            return debugger_error(debugger, "Arguments must be display numbers.");
        if (!change_range(&debugger->displays, first, take_range_end(&text, first), change))
            debugger_print(debugger, "No display number %jd.", first);
    }
    return true;
}

bool undisplay_command(struct debugger *debugger, const char *arguments)
{
    return change_displays(debugger, arguments, CHANGE_DELETE);
}

bool switch_displays(struct debugger *debugger, const char *arguments, bool is_on)
{
    return change_displays(debugger, arguments, is_on ? CHANGE_ENABLE : CHANGE_DISABLE);
}

bool info_display_command(struct debugger *debugger, const char *arguments)
{
    (void)arguments;
    struct buffer *out = &debugger->out;
    buffer_string(out, debugger->displays.list.count
                           ? "Auto-display expressions now in effect:\nNum Enb Expression\n"
                           : "There are no auto-display expressions now.\n");
    array_each (display, &debugger->displays.list) {
        const struct examine_format format = parse_format(display->format);
        buffer_format(out, "%jd:   %c  ", display->number, display->is_disabled ? 'n' : 'y');
        if (examines(display))
            buffer_format(out, "/%ld%c%c ", format.count, format.size, format.letter);
        else if (*display->format)
            buffer_format(out, "/%s ", display->format);
        debugger_print(
            debugger, "%s%s", display->expression,
            is_in_scope(debugger, display) ? "" : " (cannot be evaluated in the current context)");
    }
    return true;
}
