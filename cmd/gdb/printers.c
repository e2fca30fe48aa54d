/* Which printers are in use, and the commands that list and switch them. The built-in ones are
 * switched as one. */
#include "cmd/gdb/commands.h"
#include "cmd/gdb/display.h"
#include "cmd/gdb/extension.h"
#include "cmd/gdb/values.h"

static bool has_scripts(const struct debugger *debugger)
{
    return debugger->extension && debugger->extension->has_run();
}

const struct user_printers *debugger_printers(const struct debugger *debugger)
{
    return has_scripts(debugger) && !debugger->settings->is_raw ? debugger->extension->printers()
                                                                : NULL;
}

struct format_options debugger_with_printers(const struct debugger *debugger,
                                             struct format_options options)
{
    options.no_builtin_views = debugger->settings->report.no_printers;
    options.printers = debugger_printers(debugger);
    return options;
}

static bool switch_type_printers(struct debugger *debugger, const char *names, bool is_on)
{
    const char *command = is_on ? "enable type-printer" : "disable type-printer";
    if (has_scripts(debugger))
        return debugger->extension->printers_command(debugger, command, names);
    if (*names)
        debugger_print(debugger, "No type printer named '%s'", names);
    return true;
}

static bool switch_printers(struct debugger *debugger, const char *arguments, bool is_on)
{
    if (take_spellings(&arguments, "disp|lay"))
        return switch_displays(debugger, arguments, is_on);
    if (take_spellings(&arguments, "ty|pe-printer"))
        return switch_type_printers(debugger, arguments, is_on);
    if (!take_spellings(&arguments, "pr|etty-printer"))
        return live_command(debugger, arguments);
    debugger->settings->is_raw &= !is_on;
    const char *command = is_on ? "enable pretty-printer" : "disable pretty-printer";
    if (has_scripts(debugger))
        return debugger->extension->printers_command(debugger, command, arguments);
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
    static const char *const libraries[] = {"glibc", "libstdc++", "libc++", "rust"};
    if (has_scripts(debugger))
        return debugger->extension->printers_command(debugger, "info pretty-printer", arguments);
    debugger_print(debugger, "global pretty-printers:");
    debugger_print(debugger, "  builtin");
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        debugger_print(debugger, "    %s%s", libraries[i],
                       debugger->settings->report.no_printers ? " [disabled]" : "");
    return true;
}

bool info_type_printers_command(struct debugger *debugger, const char *arguments)
{
    return !has_scripts(debugger) ||
           debugger->extension->printers_command(debugger, "info type-printer", arguments);
}

static bool refuse_in_printer(struct debugger *debugger)
{
    return debugger_error(debugger, "A printer cannot run that command.");
}

/* Any other could change the program, the stacks or the report that the engine is working on. */
bool may_run_in_printer(struct debugger *debugger, const char *text)
{
    static const char commands[] =
        "p|rint ins|pect ou|tput cal|l x printf ec|ho pt|ype wha|tis sho|w li|st l disas|semble";
    static const char subjects[] = "sy|mbol li|ne ad|dress vt|bl ty|pes va|riables fu|nctions "
                                   "sh|aredlibrary proc aux|v fi|les tar|get r|egisters he|ap";
    if (take_spellings(&text, "inf|o i"))
        return take_spellings(&text, subjects) || refuse_in_printer(debugger);
    if (take_spellings(&text, "set"))
        return *text == '$' || take_spellings(&text, "var|iable pri|nt lan|guage") ||
               refuse_in_printer(debugger);
    return take_spellings(&text, commands) || refuse_in_printer(debugger);
}
