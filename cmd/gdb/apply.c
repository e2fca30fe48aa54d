#include "cmd/gdb/apply.h"

#include "cmd/gdb/commands.h"
#include "cmd/gdb/options.h"

bool take_apply_flags(struct debugger *debugger, const char **text, bool is_for_frames,
                      struct apply_flags *out)
{
    *out = (struct apply_flags){0};
    struct command_option options[] = {{"q", .flag = &out->is_quiet},
                                       {"c", .flag = &out->goes_on},
                                       {"s", .flag = &out->is_silent},
                                       {"past-main", .setting = "backtrace past-main"},
                                       {"past-entry", .setting = "backtrace past-entry"},
                                       {0}};
    if (!is_for_frames) {
        options[3] = (struct command_option){"ascending", .flag = &out->ascends};
        options[4] = (struct command_option){0};
    }
    if (!take_options(debugger, text, options, OPTIONS_END_AT_UNKNOWN))
        return false;
    return !out->goes_on || !out->is_silent ||
           debugger_error(debugger, "%s apply: -c and -s are mutually exclusive",
                          is_for_frames ? "frame" : "thread");
}

bool run_applied(struct debugger *debugger, struct apply_flags flags, const char *command,
                 size_t start)
{
    const size_t heading_end = debugger->out.size;
    debugger->control.silence += flags.is_silent;
    debugger->control.catchers += flags.goes_on;
    const bool succeeded = run_command(debugger, command);
    debugger->control.catchers -= flags.goes_on;
    debugger->control.silence -= flags.is_silent;
    if (flags.is_silent && (!succeeded || debugger->out.size == heading_end))
        debugger->out.size = MIN(start, debugger->out.size);
    return (succeeded || flags.goes_on || flags.is_silent) && debugger_goes_on(debugger);
}
