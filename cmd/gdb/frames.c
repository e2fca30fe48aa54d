/* Selecting frames: frame, up, down and frame apply; and a frame's variables. */
#include "cmd/gdb/apply.h"

static struct call_stack *current_stack(struct debugger *debugger)
{
    return program_stack(debugger_program(debugger), debugger->thread - 1);
}

/* How many frames `bt` would show, counting no further than `most`. */
static size_t depth_up_to(struct debugger *debugger, uint64_t most)
{
    return stack_depth(current_stack(debugger),
                       MIN(most, debugger->settings->report.frame_limit ?: SIZE_MAX));
}

static bool select_level(struct debugger *debugger, const char *text)
{
    int64_t level;
    if (!*text)
        return debugger_error(debugger, "Missing level argument");
    if (!debugger_evaluate_integer(debugger, text, &level))
        return false;
    if (level < 0 || depth_up_to(debugger, (uint64_t)level + 1) <= (uint64_t)level)
        return debugger_error(debugger, "No frame at level %s.", text);
    debugger->level = (size_t)level;
    return true;
}

bool function_is_named(const char *function, const char *name)
{
    const size_t length = strlen(name);
    for (const char *at = function; at && length; at = strstr(at, "::"), at = at ? at + 2 : NULL)
        if (strncmp(at, name, length) == 0 &&
            (!at[length] || at[length] == '(' ||
             (at[length] == '<' && function[strlen(function) - 1] == '>' &&
              !strstr(at + length, ">::"))))
            return true;
    return false;
}

static bool select_function(struct debugger *debugger, const char *name)
{
    struct frame frame;
    uint64_t address;
    if (!*name)
        return debugger_error(debugger, "Missing function name argument");
    for (size_t level = 0; stack_frame(current_stack(debugger), level, &frame); level++)
        if (function_is_named(frame.location->function, name)) {
            debugger->level = level;
            return true;
        }
    if (!debugger_find_function(debugger, name, &address))
        return false;
    for (size_t level = 0; stack_frame(current_stack(debugger), level, &frame); level++)
        if (frame.kind != FRAME_INLINE && frame.info->entry == address) {
            debugger->level = level;
            return true;
        }
    return debugger_error(debugger, "No frame for function \"%s\".", name);
}

bool select_frame_command(struct debugger *debugger, const char *arguments)
{
    if (!debugger->is_loaded)
        return debugger_error(debugger, *arguments ? "No registers." : "No stack.");
    if (take_keyword(&arguments, "f|unction"))
        return select_function(debugger, arguments);
    return !*arguments || (take_keyword(&arguments, "l|evel"), select_level(debugger, arguments));
}

static bool apply_to_frames(struct debugger *debugger, const range_array *levels,
                            const char *command)
{
    const struct apply_flags flags = take_apply_flags(&command);
    if (!*command)
        return debugger_error(debugger, "Please specify a command to apply on the selected frames");
    const uint32_t thread = debugger->thread;
    const size_t selected = debugger->level;
    bool succeeded = true;
    array_each (range, levels)
        for (size_t level = range->start; level < range->end && succeeded && !debugger->has_quit;
             level++) {
            const size_t start = debugger->out.size;
            struct frame frame;
            debugger->level = level;
            succeeded = debugger_frame(debugger, &frame);
            debugger->silence += flags.is_silent; /* so that the heading can be taken back */
            if (succeeded && !flags.is_quiet)
                print_frame(debugger, &frame);
            debugger->silence -= flags.is_silent;
            succeeded = succeeded && run_applied(debugger, flags, command, start);
            debugger->thread = thread;
        }
    debugger->level = selected;
    return succeeded;
}

static bool take_levels(struct debugger *debugger, const char **text, range_array *out)
{
    for (int64_t first, last; **text != '-' && take_number(text, &first);) {
        last = -first;
        if (**text == '-' && (*text)[-1] != ' ')
            take_number(text, &last);
        const struct range levels = {(uint64_t)first, -(uint64_t)last + 1};
        if (levels.end <= levels.start)
            return debugger_error(debugger, "inverted range");
        if (depth_up_to(debugger, levels.end) < levels.end)
            return debugger_error(debugger, "No frame at level %ju.", levels.end - 1);
        array_push(out, levels);
    }
    return out->count || debugger_error(debugger, "Missing LEVEL... argument");
}

static bool take_frames(struct debugger *debugger, const char **text, range_array *out)
{
    int64_t count = INT64_MAX;
    if (take_keyword(text, "l|evel"))
        return take_levels(debugger, text, out);
    if (!*text[0])
        return debugger_error(debugger, "Missing COUNT argument.");
    if (!take_keyword(text, "a|ll") && (!take_number(text, &count) || !count))
        return debugger_error(debugger, "Invalid COUNT argument.");
    const size_t depth = depth_up_to(debugger, count < 0 ? SIZE_MAX : (uint64_t)count);
    array_push(out, (struct range){count < 0 ? depth - MIN(depth, -(uint64_t)count) : 0, depth});
    return true;
}

static bool frame_apply(struct debugger *debugger, const char *arguments)
{
    if (!debugger->is_loaded)
        return debugger_error(debugger, "No stack.");
    range_array levels = {0};
    const bool succeeded =
        take_frames(debugger, &arguments, &levels) && apply_to_frames(debugger, &levels, arguments);
    array_deinit(&levels);
    return succeeded;
}

static bool show_selected(struct debugger *debugger)
{
    print_selected_frame(debugger);
    return true;
}

bool frame_command(struct debugger *debugger, const char *arguments)
{
    if (take_keyword(&arguments, "ap|ply"))
        return frame_apply(debugger, arguments);
    return select_frame_command(debugger, arguments) && show_selected(debugger);
}

static bool run_after(struct debugger *debugger, const char *opening, const char *command)
{
    if (!*command)
        return debugger_error(debugger, "Please specify a command to apply");
    AUTO_FREE char *line = string_format("%s %s", opening, command);
    return run_command(debugger, line);
}

bool faas_command(struct debugger *debugger, const char *arguments)
{
    return run_after(debugger, "frame apply all -s", arguments);
}

bool taas_command(struct debugger *debugger, const char *arguments)
{
    return run_after(debugger, "thread apply all -s", arguments);
}

bool tfaas_command(struct debugger *debugger, const char *arguments)
{
    return run_after(debugger, "thread apply all -s -- frame apply all -s", arguments);
}

/* As in gdb, a count that is given stops at the stack's end without an error. */
static bool move(struct debugger *debugger, const char *arguments, bool is_up)
{
    struct frame frame;
    int64_t count = 1;
    if (!debugger_frame(debugger, &frame) ||
        (*arguments && !debugger_evaluate_integer(debugger, arguments, &count)))
        return false;
    const uint64_t distance = count < 0 ? -(uint64_t)count : (uint64_t)count;
    debugger->level = is_up == (count >= 0)
                          ? depth_up_to(debugger, saturating_add(frame.level + 1, distance)) - 1
                          : frame.level - MIN(frame.level, distance);
    return *arguments || debugger->level != frame.level ||
           debugger_error(debugger, is_up
                                        ? "Initial frame selected; you cannot go up."
                                        : "Bottom (innermost) frame selected; you cannot go down.");
}

bool up_silently_command(struct debugger *debugger, const char *arguments)
{
    return move(debugger, arguments, true);
}

bool down_silently_command(struct debugger *debugger, const char *arguments)
{
    return move(debugger, arguments, false);
}

bool up_command(struct debugger *debugger, const char *arguments)
{
    return move(debugger, arguments, true) && show_selected(debugger);
}

bool down_command(struct debugger *debugger, const char *arguments)
{
    return move(debugger, arguments, false) && show_selected(debugger);
}
