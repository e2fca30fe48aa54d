/* py-bt and its kin, which in gdb come from the interpreter's own script. */
#include <inttypes.h>
#include <stdlib.h>

#include "cmd/engine/script_levels.h"
#include "cmd/engine/script_values.h"
#include "cmd/gdb/python.h"
#include "cmd/gdb/source.h"
#include "cmd/gdb/stack.h"
#include "cmd/print/script.h"

static void append_source(struct debugger *debugger, const struct script_frame *frame,
                          struct buffer *out)
{
    const struct source_text *source =
        frame->line ? debugger_open_source(debugger, frame->file ?: "", NULL) : NULL;
    AUTO_BUFFER line = {0};
    if (source && source_line(source, frame->line, &line)) {
        const char *text = buffer_text(&line);
        buffer_format(out, "    %s\n", text + strspn(text, " \t"));
    }
}

static void append_frame(struct debugger *debugger, const struct script_frame *frame,
                         struct buffer *out)
{
    buffer_string(out, "  ");
    if (!frame->function)
        append_script_frame(frame, out);
    else if (frame->line)
        buffer_format(out, "File \"%s\", line %" PRIu32 ", in %s", frame->file, frame->line,
                      frame->function);
    else
        buffer_format(out, "File \"%s\", line ?, in %s", frame->file, frame->function);
    buffer_byte(out, '\n');
    append_source(debugger, frame, out);
}

bool py_bt_command(struct debugger *debugger, const char *arguments)
{
    struct frame_facts selected;
    if (*arguments)
        return debugger_error(debugger, "py-bt takes no arguments.");
    if (!debugger_frame(debugger, &selected))
        return false;
    struct script_frames frames;
    AUTO_ERROR error = {0};
    if (!frame_scripts(debugger->program, selected.id, &debugger->scratch, &frames, &error))
        return debugger_fail(debugger, &error);
    buffer_string(&debugger->out, frames.count ? "Traceback (most recent call first):\n"
                                               : "Unable to locate python frame\n");
    for (size_t i = 0; i < frames.count && debugger_goes_on(debugger); i++)
        append_frame(debugger, &frames.items[i], &debugger->out);
    return true;
}

/* The one that py-up chose among the selected frame's, or else the innermost from there outwards.
 * NULL after an error. */
static const struct script_frame *selected_script(struct debugger *debugger)
{
    struct frame_facts selected;
    struct script_frames frames;
    AUTO_ERROR error = {0};
    if (!debugger_frame(debugger, &selected))
        return NULL;
    if (!frame_scripts(debugger->program, selected.id, &debugger->scratch, &frames, &error)) {
        debugger_fail(debugger, &error);
        return NULL;
    }
    array_each (frame, &frames)
        if (frame->function && frame->address == debugger->script_frame &&
            frame->physical == frames.items->physical)
            return frame;
    if (frames.count && frames.items->function)
        return frames.items;
    debugger_error(debugger, "Unable to locate python frame");
    return NULL;
}

static bool move_among_scripts(struct debugger *debugger, const char *arguments, bool is_up)
{
    if (*arguments)
        return debugger_error(debugger, "py-%s takes no arguments.", is_up ? "up" : "down");
    const struct script_frame *from = selected_script(debugger);
    if (!from)
        return false;
    const struct script_levels levels =
        program_script_levels(debugger->program, debugger->thread - 1, &debugger->scratch);
    size_t at = 0;
    while (at < levels.count && levels.items[at].frame.address != from->address)
        at++;
    if (at == levels.count || (is_up ? at + 1 == levels.count : at == 0))
        return debugger_error(debugger, "Unable to find %s python frame",
                              is_up ? "an older" : "a newer");
    const struct script_level *to = &levels.items[is_up ? at + 1 : at - 1];
    char level[sizeof "18446744073709551615"];
    snprintf(level, sizeof level, "%zu", to->level);
    if (!select_frame_command(debugger, level))
        return false;
    debugger->script_frame = to->frame.address;
    append_frame(debugger, &to->frame, &debugger->out);
    return true;
}

bool py_up_command(struct debugger *debugger, const char *arguments)
{
    return move_among_scripts(debugger, arguments, true);
}

bool py_down_command(struct debugger *debugger, const char *arguments)
{
    return move_among_scripts(debugger, arguments, false);
}

static struct script_variables variables_in(struct debugger *debugger,
                                            const struct script_frame *frame,
                                            enum script_scope scope, const char *name)
{
    const struct script_request request = {&debugger->print, scope, name, .arguments = true,
                                           .locals = true};
    return script_frame_variables(debugger->program, frame, &request, &debugger->scratch);
}

bool py_locals_command(struct debugger *debugger, const char *arguments)
{
    if (*arguments)
        return debugger_error(debugger, "py-locals takes no arguments.");
    const struct script_frame *frame = selected_script(debugger);
    if (!frame)
        return false;
    const struct script_variables variables = variables_in(debugger, frame, SCRIPT_LOCALS, NULL);
    array_each (variable, &variables)
        buffer_format(&debugger->out, "%s = %s\n", variable->name, variable->value);
    return !variables.is_partial || debugger_error(debugger, "Some variables cannot be read.");
}

bool py_print_command(struct debugger *debugger, const char *arguments)
{
    static const char *const scopes[] = {
        [SCRIPT_LOCALS] = "local", [SCRIPT_GLOBALS] = "global", [SCRIPT_BUILTINS] = "builtin"};
    if (!*arguments)
        return debugger_error(debugger, "py-print takes the name of a variable.");
    const struct script_frame *frame = selected_script(debugger);
    if (!frame)
        return false;
    for (enum script_scope scope = SCRIPT_LOCALS; scope <= SCRIPT_BUILTINS; scope++) {
        const struct script_variables found = variables_in(debugger, frame, scope, arguments);
        if (found.count) {
            buffer_format(&debugger->out, "%s '%s' = %s\n", scopes[scope], found.items->name,
                          found.items->value);
            return true;
        }
        if (found.is_partial)
            return debugger_error(debugger, "Some %s variables cannot be read.", scopes[scope]);
    }
    return debugger_error(debugger, "'%s' not found", arguments);
}

bool py_list_command(struct debugger *debugger, const char *arguments)
{
    enum { AROUND = 5 };
    const struct script_frame *frame = selected_script(debugger);
    if (!frame)
        return false;
    char *rest = NULL;
    uint64_t first =
        *arguments ? strtoull(arguments, &rest, 10) : MAX(frame->line, AROUND) - AROUND;
    uint64_t last = rest ? saturating_add(first, 2 * AROUND) : (uint64_t)frame->line + AROUND;
    if (rest && *rest == ',')
        last = strtoull(rest + 1, &rest, 10);
    if (rest && *rest)
        return debugger_error(debugger, "py-list takes FIRST or FIRST,LAST.");
    AUTO_ERROR error = {0};
    const struct source_text *source = debugger_open_source(debugger, frame->file, &error);
    if (!source)
        return debugger_fail(debugger, &error);
    AUTO_BUFFER text = {0};
    for (uint64_t line = MAX(first, 1); line <= last && source_line(source, line, &text); line++) {
        char number[sizeof ">18446744073709551615"];
        snprintf(number, sizeof number, "%s%" PRIu64, line == frame->line ? ">" : "", line);
        buffer_format(&debugger->out, "%5s    %s\n", number, buffer_text(&text));
        text.size = 0;
    }
    return true;
}
