/* The table of settings, and those that are more than a stored value. */
#include "cmd/gdb/setting.h"
#include "cmd/gdb/commands.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/stack.h"
#include "cmd/gdb/values.h"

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
    debugger->auto_loading.trusts_debug_folders = true;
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

static bool set_debuginfod(struct debugger *debugger, const char *arguments)
{
    if (take_keyword(&arguments, "e|nabled"))
        debugger->settings->paths.no_debuginfod |= !take_keyword(&arguments, "on");
    if (debugger->settings->paths.no_debuginfod)
        session_forbid_downloads(debugger->session);
    return true;
}

static void append_folders(const string_array *folders, struct buffer *out)
{
    array_each (folder, folders)
        buffer_format(out, "%s%s", folder == folders->items ? "" : ":", *folder);
}

static void get_debug_folders(struct debugger *debugger, struct buffer *out)
{
    const struct search_paths *paths = &debugger->settings->paths;
    append_folders(&paths->debug_dirs, out);
    if (!paths->no_system_debug_dir)
        buffer_format(out, "%s/usr/lib/debug", paths->debug_dirs.count ? ":" : "");
}

static void get_library_folders(struct debugger *debugger, struct buffer *out)
{
    append_folders(&debugger->settings->paths.library_dirs, out);
}

static void get_sysroot(struct debugger *debugger, struct buffer *out)
{
    buffer_string(out, debugger->settings->paths.sysroot ?: "target:");
}

static void get_debuginfod(struct debugger *debugger, struct buffer *out)
{
    buffer_string(out, debugger->settings->paths.no_debuginfod ? "enabled off" : "enabled on");
}

static bool set_max_value_size(struct debugger *debugger, const char *value)
{
    enum { LARGEST_SCALAR = 16 };
    int64_t size = 0;
    const bool is_unlimited = take_keyword(&value, "u|nlimited");
    if (!is_unlimited && !debugger_evaluate_integer(debugger, value, &size))
        return false;
    debugger->max_value_size = is_unlimited ? 0 : (uint64_t)MAX(size, LARGEST_SCALAR);
    debugger_drop_report(debugger);
    return is_unlimited || size >= LARGEST_SCALAR ||
           debugger_error(debugger, "max-value-size set too low, increasing to %d bytes",
                          LARGEST_SCALAR);
}

static void get_max_value_size(struct debugger *debugger, struct buffer *out)
{
    buffer_format(out, debugger->max_value_size ? "%ju bytes" : "unlimited",
                  debugger->max_value_size);
}

static void get_logging(struct debugger *debugger, struct buffer *out)
{
    buffer_string(out, debugger->logging.file ? "on" : "off");
}

bool set_logging(struct debugger *debugger, const char *value)
{
    struct logging *log = &debugger->logging;
    bool is_on = false;
    if (!read_switch(debugger, value, &is_on))
        return false;
    if (is_on == (log->file != NULL))
        return true;
    AUTO_ERROR error = {0};
    const char *mode = log->overwrites ? "we" : "ae";
    FILE *file = is_on ? debugger_open_output(debugger, log->path, mode, &error) : NULL;
    if (is_on && !file)
        return debugger_error(debugger, "set logging: %s: %s.", log->path, error.message);
    if (is_on && debugger->control.is_typed)
        debugger_print(debugger, "%s output to %s.", log->redirects ? "Redirecting" : "Copying",
                       log->path);
    sink_flush(debugger->settings->sink, &debugger->out);
    sink_log_to(debugger->settings->sink, file, is_on && log->redirects);
    if (log->file)
        fclose(log->file);
    log->file = file;
    if (!is_on && debugger->control.is_typed)
        debugger_print(debugger, "Done logging to %s.", log->path);
    return true;
}

static bool start_logging(struct debugger *debugger, const char *path)
{
    if (*path)
        debugger->logging.path = debugger_path(debugger, path);
    return set_logging(debugger, "on");
}

static bool stop_logging(struct debugger *debugger, const char *value)
{
    (void)value;
    return set_logging(debugger, "off");
}

static bool set_log_path(struct debugger *debugger, const char *path)
{
    if (!*path)
        return debugger_error(debugger, "Argument required (filename to set it to.).");
    debugger->logging.path = debugger_path(debugger, path);
    return true;
}

/* The built-in printers stand for the scripts that gdb would load. */
static bool set_python_loading(struct debugger *debugger, const char *value)
{
    bool is_on;
    if (!read_switch(debugger, value, &is_on))
        return false;
    debugger->settings->report.no_printers = debugger->auto_loading.skips_python = !is_on;
    return true;
}

static bool stop_auto_loading(struct debugger *debugger, const char *value)
{
    (void)value;
    debugger->auto_loading.skips_commands = true;
    return set_python_loading(debugger, "off");
}

static const struct setting backtrace_settings[] = {
    {"l|imit", SETTING_LIMIT, "An upper bound on the number of backtrace levels is @.",
     SHARED(report.frame_limit)},
    {"past-m|ain", SETTING_SWITCH, "Whether backtraces should continue past \"main\" is @.",
     SHARED(report.past_main)},
    {"past-e|ntry", .kind = SETTING_IGNORED},
    {0},
};

static const struct setting auto_load_settings[] = {
    {"p|ython-scripts", SETTING_SWITCH, "Auto-loading of Python scripts is @.",
     OWN(auto_loading.skips_python), .is_inverted = true, .set = set_python_loading},
    {"gd|b-scripts", SETTING_SWITCH, "Auto-loading of canned sequences of commands scripts is @.",
     OWN(auto_loading.skips_commands), .is_inverted = true},
    {"sa|fe-path", SETTING_OTHER,
     "List of directories from which it is safe to auto-load files is @.", .set = set_safe_path,
     .get = get_safe_path},
    {"sc|ripts-directory", SETTING_OTHER,
     "List of directories from which to load auto-loaded scripts is @.",
     .set = set_scripts_directory, .get = get_scripts_directory},
    {"of|f no 0", SETTING_OTHER, .set = stop_auto_loading},
    {"gu|ile-scripts li|bthread-db lo|cal-gdbinit", .kind = SETTING_IGNORED},
    {0},
};

static const struct setting logging_settings[] = {
    {"e|nabled", SETTING_OTHER, "Logging is @.", .set = set_logging, .get = get_logging},
    {"f|ile", SETTING_TEXT, "The current logfile is \"@\".", OWN(logging.path),
     .set = set_log_path},
    {"ov|erwrite", SETTING_SWITCH, "Overwriting of the log file is @.", OWN(logging.overwrites)},
    {"r|edirect", SETTING_SWITCH, "Output only to the log file is @.", OWN(logging.redirects)},
    {"on", SETTING_OTHER, .set = start_logging},
    {"of|f", SETTING_OTHER, .set = stop_logging},
    {"d|ebugredirect", .kind = SETTING_IGNORED},
    {0},
};

/* gdb's choice of how to read a slice, which has the same elements either way. */
static const struct setting fortran_settings[] = {
    {"r|epack-array-slices", .kind = SETTING_IGNORED},
    {0},
};

static const struct setting history_settings[] = {
    {"sa|ve", SETTING_SWITCH, "Saving of typed lines for later prompts is @.",
     OWN(control.saves_no_history), .is_inverted = true},
    {"e|xpansion f|ilename r|emove-duplicates si|ze", .kind = SETTING_IGNORED},
    {0},
};

static const struct setting style_settings[] = {
    {"e|nabled", SETTING_SWITCH, "Colour on a terminal is @.", OWN(control.forbids_color),
     .is_inverted = true},
    {"a|ddress c|ommand d|isassembler emoji error-prefix fi|lename fu|nction h|ighlight "
     "l|ine-number "
     "m|etadata s|ources ti|tle tui-a|ctive-border tui-b|order tui-c|urrent-position va|riable "
     "ve|rsion w|arning-prefix",
     .kind = SETTING_IGNORED},
    {0},
};

static const char *const python_stacks[] = {"message", "full", "none", NULL};

static const struct setting python_settings[] = {
    {"p|rint-stack", SETTING_CHOICE, "The mode of Python stack printing on error is \"@\".",
     OWN(control.python_stack), .choices = python_stacks},
    {"i|gnore-environment d|ont-write-bytecode", .kind = SETTING_IGNORED},
    {0},
};

static const char *const file_styles[] = {
    [FILE_RELATIVE] = "relative", [FILE_BASENAME] = "basename", [FILE_ABSOLUTE] = "absolute", NULL};

static const char *const case_sensitivities[] = {
    [CASE_AUTO] = "auto", [CASE_HEEDED] = "on", [CASE_IGNORED] = "off", NULL};

static const char *const flavors[] = {"att", "intel", NULL};
static const char *const fork_modes[] = {"parent", "child", NULL};

const struct setting gdb_settings[] = {
    {"cas|e-sensitive", SETTING_CHOICE, "Case sensitivity in name search is \"@\".",
     OWN(case_sensitivity), .choices = case_sensitivities},
    {"disassembly|-flavor", SETTING_CHOICE, "The disassembly flavor is \"@\".",
     OWN(disassembles_intel), .choices = flavors},
    {"auto-l|oad", SETTING_GROUP, .members = auto_load_settings},
    {"bac|ktrace", SETTING_GROUP, .members = backtrace_settings},
    {"debug-f|ile-directory", SETTING_OTHER,
     "The directory where separate debug symbols are searched for is \"@\".",
     .set = set_debug_folders, .get = get_debug_folders},
    {"debugi|nfod", SETTING_OTHER, "debuginfod @.", .set = set_debuginfod, .get = get_debuginfod},
    {"dir|ectories", SETTING_OTHER, "Source directories searched: @", .set = set_directories,
     .get = get_directories},
    {"filen|ame-display", SETTING_CHOICE, "Filenames are displayed as \"@\".",
     OWN(frame_style.file), .choices = file_styles},
    {"fo|rtran", SETTING_GROUP, .members = fortran_settings},
    {"his|tory", SETTING_GROUP, .members = history_settings},
    {"lan|guage", SETTING_OTHER, "The current source language is \"@\".", .set = set_language,
     .get = get_language},
    {"lis|tsize", SETTING_LIMIT, "Number of source lines gdb will list by default is @.",
     OWN(listing.size)},
    {"log|ging", SETTING_GROUP, .members = logging_settings},
    {"max-v|alue-size", SETTING_LIMIT, "Maximum value size is @.", OWN(max_value_size),
     .set = set_max_value_size, .get = get_max_value_size},
    {"op|aque-type-resolution", SETTING_SWITCH,
     "Resolution of opaque struct/class/union types (if set before loading symbols) is @.",
     OWN(target_settings.keeps_opaque_types), .is_inverted = true},
    {"ou|tput-radix", SETTING_OTHER, "Default output radix for printing of values is @.",
     .set = set_output_radix, .get = get_output_radix},
    {"inp|ut-radix", SETTING_OTHER, "Default input radix for entering numbers is @.",
     .set = set_input_radix, .get = get_input_radix},
    {"cha|rset", SETTING_OTHER, .set = set_charsets},
    {"host-c|harset", SETTING_OTHER, "The host character set is \"@\".", .set = set_host_charset,
     .get = get_host_charset},
    {"target-c|harset", SETTING_OTHER, "The target character set is \"@\".",
     .set = set_target_charset, .get = get_target_charset},
    {"target-w|ide-charset", SETTING_OTHER, "The target wide character set is \"@\".",
     .set = set_wide_charset, .get = get_wide_charset},
    {"end|ian", SETTING_OTHER, .set = set_endian},
    {"arc|hitecture", SETTING_OTHER, .set = set_architecture},
    {"rad|ix", SETTING_OTHER, .set = set_radix},
    {"pri|nt p pr", SETTING_GROUP, .members = print_settings},
    {"prom|pt", SETTING_TEXT, "Gdb's prompt is \"@\".", OWN(control.prompt)},
    {"python", SETTING_GROUP, .members = python_settings},
    {"solib-s|earch-path", SETTING_OTHER,
     "The search path for loading non-absolute shared library symbol files is @.",
     .set = set_library_folders, .get = get_library_folders},
    {"sty|le", SETTING_GROUP, .members = style_settings},
    {"sub|stitute-path", SETTING_OTHER, "List of all source path substitution rules:@",
     .set = set_substitution, .get = get_substitutions},
    {"sysr|oot solib-a|bsolute-prefix", SETTING_OTHER, "The current system root is \"@\".",
     .set = set_sysroot, .get = get_sysroot},
    {"trace-c|ommands", SETTING_SWITCH, "State of GDB CLI command tracing is @.",
     OWN(control.traces_commands)},
    {"arg|s", SETTING_TEXT,
     "Argument list to give program being debugged when it is started is \"@\".",
     OWN(startup.arguments), .reaches_shell = true},
    {"env|ironment", SETTING_OTHER, .set = set_environment, .reaches_shell = true},
    {"cw|d", SETTING_TEXT,
     "Current working directory that will be used when starting the inferior is \"@\".",
     OWN(startup.folder)},
    {"exec-w|rapper", SETTING_TEXT, "The wrapper for running programs is \"@\".",
     OWN(startup.wrapper), .reaches_shell = true},
    {"startup-w|ith-shell", SETTING_SWITCH, "Use of shell to start subprocesses is @.",
     OWN(startup.lacks_shell), .is_inverted = true},
    {"disab|le-randomization", SETTING_SWITCH,
     "Disabling randomization of debuggee's virtual address space is @.", OWN(startup.randomizes),
     .is_inverted = true},
    {"fol|low-fork-mode", SETTING_CHOICE,
     "Debugger response to a program call of fork or vfork is \"@\".", OWN(startup.follows_child),
     .choices = fork_modes},
    {"det|ach-on-fork", SETTING_SWITCH, "Whether gdb will detach the child of a fork is @.",
     OWN(startup.keeps_both_forks), .is_inverted = true},
    {"pag|ination wi|dth hei|ght con|firm verb|ose ed|iting tu|i int|eractive-mode "
     "ann|otate "
     "auto-s|olib-add libthread-db-search-path index-cache compl|aints debug "
     "guile "
     "max-c|ompletions max-u|ser-call-depth startup-q|uietly "
     "br|eakpoint follow-e|xec-mode non-s|top sch|eduler-locking unw|indonsignal target-async "
     "mi-async "
     "step|-mode remote tcp use-c|oredump-filter "
     "dump-e|xcluded-mappings "
     "basenames-may-differ disassemble-n|ext-line trust-r|eadonly-sections stack-c|ache "
     "code-c|ache "
     "may-call-functions coerce-f|loat-to-double can-use-hw-watchpoints displaced-stepping "
     "unwind-on-terminating-exception multiple-s|ymbols overload-r|esolution "
     "stop-on-solib-events dprintf-style dprintf-function dprintf-channel record remotetimeout "
     "mem auto-connect-native-target "
     "osabi gnutarget cp-abi demangle-style check",
     .kind = SETTING_IGNORED},
    {"inferior-t|ty", .kind = SETTING_UNHEEDED},
    {0},
};
