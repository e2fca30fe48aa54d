/* set */
#include "cmd/gdb/debugger.h"

static bool ignore(struct debugger *debugger, const char *arguments)
{
    (void)debugger;
    (void)arguments;
    return true;
}

static bool set_folders(struct debugger *debugger, const char *list, string_array *folders)
{
    char *rest;
    folders->count = 0;
    for (char *folder = strtok_r(arena_string(&debugger->settings->arena, list), ":", &rest);
         folder; folder = strtok_r(NULL, ":", &rest))
        array_push(folders, folder);
    debugger_reload(debugger);
    return true;
}

static bool set_debug_folders(struct debugger *debugger, const char *list)
{
    debugger->settings->paths.no_system_debug_dir = true;
    return set_folders(debugger, list, &debugger->settings->paths.debug_dirs);
}

static bool set_library_folders(struct debugger *debugger, const char *list)
{
    return set_folders(debugger, list, &debugger->settings->paths.library_dirs);
}

static bool set_sysroot(struct debugger *debugger, const char *folder)
{
    const bool is_ours = !*folder || strcmp(folder, "/") == 0 || strcmp(folder, "target:") == 0;
    debugger->settings->paths.sysroot =
        is_ours ? NULL : arena_string(&debugger->settings->arena, folder);
    debugger_reload(debugger);
    return true;
}

static bool read_limit(struct debugger *debugger, const char *text, uint64_t *out)
{
    int64_t number = 0;
    const char *rest = text;
    if ((!take_keyword(&rest, "u|nlimited") && !take_number(&rest, &number)) || *rest || number < 0)
        return debugger_error(debugger, "\"%s\" is not a number or \"unlimited\".", text);
    *out = (uint64_t)number;
    return true;
}

static bool read_switch(struct debugger *debugger, const char *text, bool *out)
{
    const bool is_on = !*text || take_keyword(&text, "on") || take_keyword(&text, "1") ||
                       take_keyword(&text, "y|es") || take_keyword(&text, "e|nable");
    if (!is_on && !take_keyword(&text, "of|f") && !take_keyword(&text, "0") &&
        !take_keyword(&text, "n|o") && !take_keyword(&text, "d|isable"))
        return debugger_error(debugger, "\"on\" or \"off\" expected.");
    *out = is_on;
    return true;
}

static bool set_frame_limit(struct debugger *debugger, const char *value)
{
    return read_limit(debugger, value, &debugger->settings->report.frame_limit);
}

static bool set_past_main(struct debugger *debugger, const char *value)
{
    return read_switch(debugger, value, &debugger->settings->report.past_main);
}

static bool set_debuginfod(struct debugger *debugger, const char *arguments)
{
    if (take_keyword(&arguments, "e|nabled"))
        debugger->settings->paths.no_debuginfod |= !take_keyword(&arguments, "on");
    return true;
}

static bool set_elements(struct debugger *debugger, const char *value)
{
    return read_limit(debugger, value, &debugger->print.elements);
}

static bool set_frame_arguments(struct debugger *debugger, const char *value)
{
    enum argument_detail *detail = &debugger->settings->report.arguments;
    const bool is_presence = take_keyword(&value, "p|resence");
    if (is_presence || take_keyword(&value, "n|one"))
        *detail = ARGUMENTS_NAMES;
    else if (take_keyword(&value, "s|calars"))
        *detail = ARGUMENTS_SCALARS;
    else if (take_keyword(&value, "a|ll"))
        *detail = ARGUMENTS_ALL;
    else
        return debugger_error(debugger, "Undefined item: \"%s\".", value);
    debugger->shows_only_presence = is_presence;
    return true;
}

static bool set_backtrace(struct debugger *debugger, const char *arguments)
{
    static const struct keyword keywords[] = {{"l|imit", set_frame_limit},
                                              {"past-m|ain", set_past_main}};
    return dispatch(debugger, keywords, COUNT_OF(keywords), "set backtrace ", arguments);
}

static bool set_print(struct debugger *debugger, const char *arguments)
{
    static const struct keyword keywords[] = {{"el|ements", set_elements},
                                              {"frame-a|rguments", set_frame_arguments},
                                              {"thr|ead-events", ignore},
                                              {"inf|erior-events", ignore},
                                              {"symbol-l|oading", ignore}};
    return dispatch(debugger, keywords, COUNT_OF(keywords), "set print ", arguments);
}

bool set_command(struct debugger *debugger, const char *arguments)
{
    static const struct keyword keywords[] = {
        {"sysr|oot", set_sysroot},
        {"solib-a|bsolute-prefix", set_sysroot},
        {"debug-f|ile-directory", set_debug_folders},
        {"solib-s|earch-path", set_library_folders},
        {"bac|ktrace", set_backtrace},
        {"p", set_print},
        {"pr", set_print},
        {"pri|nt", set_print},
        {"pag|ination", ignore},
        {"wi|dth", ignore},
        {"hei|ght", ignore},
        {"con|firm", ignore},
        {"auto-l|oad", ignore},
        {"verb|ose", ignore},
        {"sty|le", ignore},
        {"debugi|nfod", set_debuginfod},
    };
    return dispatch(debugger, keywords, COUNT_OF(keywords), "set ", arguments);
}
