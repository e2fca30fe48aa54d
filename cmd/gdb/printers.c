/* enable, disable and info pretty-printer. The built-in printers are switched as one. */
#include "cmd/gdb/commands.h"
#include "cmd/gdb/display.h"
#include "cmd/gdb/values.h"

#define PRETTY_PRINTER "pr|etty-printer"

static bool switch_printers(struct debugger *debugger, const char *arguments, bool is_on)
{
    if (take_spellings(&arguments, "disp|lay"))
        return switch_displays(debugger, arguments, is_on);
    if (!take_spellings(&arguments, PRETTY_PRINTER))
        return live_command(debugger, arguments);
    if (*arguments)
        debugger_warn(debugger, "fastbt's printers are enabled and disabled all together.");
    debugger->settings->report.no_printers = !is_on;
    return true;
}

bool enable_command(struct debugger *debugger, const char *arguments)
{
    return switch_printers(debugger, arguments, true);
}

bool disable_command(struct debugger *debugger, const char *arguments)
{
    return switch_printers(debugger, arguments, false);
}

bool info_printers_command(struct debugger *debugger, const char *arguments)
{
    static const char *const libraries[] = {"libstdc++", "libc++", "rust"};
    (void)arguments;
    debugger_print(debugger, "global pretty-printers:\n  builtin");
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        debugger_print(debugger, "    %s%s", libraries[i],
                       debugger->settings->report.no_printers ? " [disabled]" : "");
    return true;
}
