/* Selecting frames: frame, up, down and frame apply; and a frame's variables. */
#include "cmd/gdb/apply.h"
#include "cmd/gdb/commands.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/source.h"
#include "cmd/gdb/stack.h"
#include "cmd/gdb/values.h"
#include "core/base/brackets.h"

bool debugger_frame_at(struct debugger *debugger, size_t level, struct frame_facts *out)
{
    return program_frame(debugger_program(debugger), debugger->thread - 1, level, out, NULL);
}

bool debugger_frame(struct debugger *debugger, struct frame_facts *out)
{
    if (!debugger->program)
        return debugger_error(debugger, "No stack.");
    struct program *program = debugger_program(debugger);
    const size_t depth = program_stack_depth(program, debugger->thread - 1, debugger->level + 1);
    /* The stack may have become shorter, as by `set backtrace past-main off`. */
    if (debugger_goes_on(debugger))
        debugger->level = MAX(depth, 1) - 1;
    AUTO_ERROR error = {0};
    return program_frame(program, debugger->thread - 1, debugger->level, out, &error) ||
           debugger_fail(debugger, &error);
}

/* How many frames `bt` would show, counting no further than `most`. */
static size_t depth_up_to(struct debugger *debugger, uint64_t most)
{
    return program_stack_depth(debugger_program(debugger), debugger->thread - 1,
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
    for (const char *at = function; at && length;) {
        if (strncmp(at, name, length) == 0) {
            const char *rest = at + length;
            if (!*rest || *rest == '(' || (*rest == '<' && !rest[name_bracketed_length(rest)]))
                return true;
        }
        const char *scope = name_first_scope_operator(at);
        at = scope ? scope + 2 : NULL;
    }
    return false;
}

static bool select_function(struct debugger *debugger, const char *name)
{
    struct frame_facts frame;
    uint64_t address;
    if (!*name)
        return debugger_error(debugger, "Missing function name argument");
    for (size_t level = 0; debugger_frame_at(debugger, level, &frame); level++)
        if (function_is_named(frame.location->function, name)) {
            debugger->level = level;
            return true;
        }
    if (!debugger_find_function(debugger, name, &address))
        return false;
    for (size_t level = 0; debugger_frame_at(debugger, level, &frame); level++)
        if (frame.kind != FRAME_INLINE && frame.entry == address) {
            debugger->level = level;
            return true;
        }
    return debugger_error(debugger, "No frame for function \"%s\".", name);
}

static bool select_address(struct debugger *debugger, const char *text)
{
    struct frame_facts frame;
    uint64_t address;
    if (!debugger_evaluate_address(debugger, text, &address))
        return false;
    for (size_t level = 0; address && debugger_frame_at(debugger, level, &frame); level++)
        if (frame.cfa == address && frame.kind != FRAME_INLINE && frame.kind != FRAME_TAIL_CALL) {
            debugger->level = level;
            return true;
        }
    return debugger_error(debugger, "No frame at address %s.", text);
}

bool select_frame_command(struct debugger *debugger, const char *arguments)
{
    if (!debugger->program)
        return debugger_error(debugger, *arguments ? "No registers." : "No stack.");
    if (take_keyword(&arguments, "f|unction"))
        return select_function(debugger, arguments);
    if (take_keyword(&arguments, "ad|dress"))
        return select_address(debugger, arguments);
    if (take_keyword(&arguments, "vi|ew"))
        return debugger_error(debugger, "fastbt shows only the frames of a thread's stack.");
    if (!*arguments)
        return true;
    take_keyword(&arguments, "l|evel");
    return select_level(debugger, arguments);
}

static bool apply_to_frames(struct debugger *debugger, const range_array *levels,
                            struct apply_flags flags, const char *command)
{
    if (!*command)
        return debugger_error(debugger, "Please specify a command to apply on the selected frames");
    const uint32_t thread = debugger->thread;
    const size_t selected = debugger->level;
    bool succeeded = true;
    array_each (range, levels)
        for (size_t level = range->start;
             level < range->end && succeeded && !debugger->control.has_quit; level++) {
            const size_t start = debugger->out.size;
            struct frame_facts frame;
            debugger->level = level;
            succeeded = debugger_frame(debugger, &frame);
            /* Silence keeps the heading unsent, so that it can be taken back. */
            debugger->control.silence += flags.is_silent;
            if (succeeded && !flags.is_quiet)
                print_frame(debugger, &frame, INFO_LOCATION);
            debugger->control.silence -= flags.is_silent;
            succeeded = succeeded && run_applied(debugger, flags, command, start);
            debugger->thread = thread;
        }
    debugger->level = selected;
    return succeeded;
}

static bool take_levels(struct debugger *debugger, const char **text, range_array *out)
{
    for (int64_t first; **text != '-' && take_number(text, &first);) {
        const struct range levels = {(uint64_t)first, (uint64_t)take_range_end(text, first) + 1};
        if (levels.end <= levels.start)
            return debugger_error(debugger, "inverted range");
        array_push(out, levels);
    }
    return out->count || debugger_error(debugger, "Missing LEVEL... argument");
}

static bool apply_to_levels(struct debugger *debugger, const char *arguments)
{
    range_array levels = {0};
    struct apply_flags flags;
    bool succeeded = take_levels(debugger, &arguments, &levels) &&
                     take_apply_flags(debugger, &arguments, true, &flags);
    array_each (range, &levels)
        if (succeeded && depth_up_to(debugger, range->end) < range->end)
            succeeded = debugger_error(debugger, "No frame at level %ju.", range->end - 1);
    succeeded = succeeded && apply_to_frames(debugger, &levels, flags, arguments);
    array_deinit(&levels);
    return succeeded;
}

/* A negative count is of the outermost frames. */
static bool apply_to_count(struct debugger *debugger, const char *arguments)
{
    int64_t count = INT64_MAX;
    struct apply_flags flags;
    if (!*arguments)
        return debugger_error(debugger, "Missing COUNT argument.");
    if (!take_keyword(&arguments, "a|ll") && (!take_number(&arguments, &count) || !count))
        return debugger_error(debugger, "Invalid COUNT argument.");
    if (!take_apply_flags(debugger, &arguments, true, &flags))
        return false;
    const size_t depth = depth_up_to(debugger, count < 0 ? SIZE_MAX : (uint64_t)count);
    struct range levels = {count < 0 ? depth - MIN(depth, -(uint64_t)count) : 0, depth};
    return apply_to_frames(debugger, &(range_array){.items = &levels, .count = 1}, flags,
                           arguments);
}

static bool frame_apply(struct debugger *debugger, const char *arguments)
{
    if (!debugger_thread_count(debugger))
        return debugger_error(debugger, "No stack.");
    const bool past_main = debugger->settings->report.past_main;
    const bool succeeded = take_keyword(&arguments, "l|evel") ? apply_to_levels(debugger, arguments)
                                                              : apply_to_count(debugger, arguments);
    debugger->settings->report.past_main = past_main;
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

static bool run_after(struct debugger *debugger, const char *opening, const char *subject,
                      const char *command)
{
    if (!*command)
        return debugger_error(debugger, "Please specify a command to apply on all %s", subject);
    AUTO_FREE char *line = string_format("%s %s", opening, command);
    return run_command(debugger, line);
}

bool faas_command(struct debugger *debugger, const char *arguments)
{
    return run_after(debugger, "frame apply all -s", "frames", arguments);
}

bool taas_command(struct debugger *debugger, const char *arguments)
{
    return run_after(debugger, "thread apply all -s", "threads", arguments);
}

bool tfaas_command(struct debugger *debugger, const char *arguments)
{
    return run_after(debugger, "thread apply all -s -- frame apply all -s", "frames of all threads",
                     arguments);
}

/* As in gdb, a count that is given stops at the stack's end without an error. */
static bool move(struct debugger *debugger, const char *arguments, bool is_up)
{
    struct frame_facts frame = {0};
    int64_t count = 1;
    if (!debugger_frame(debugger, &frame) ||
        (*arguments && !debugger_evaluate_integer(debugger, arguments, &count)))
        return false;
    const uint64_t distance = count < 0 ? -(uint64_t)count : (uint64_t)count;
    debugger->level = is_up == (count >= 0)
                          ? depth_up_to(debugger, saturating_add(frame.id.level + 1, distance)) - 1
                          : frame.id.level - MIN(frame.id.level, distance);
    return *arguments || debugger->level != frame.id.level ||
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
