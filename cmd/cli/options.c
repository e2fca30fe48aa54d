#include "cmd/cli/options.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "cmd/cli/console.h"
#include "cmd/cli/rule_files.h"
#include "cmd/cli/spelling.h"
#include "core/base/version.h"

enum { MEGABYTE = 1000000, DEFAULT_CACHE_MEGABYTES = 2000 };

enum shared_option {
    HELP = 256,
    VERSION,
    VERBOSE,
    JSON,
    DEBUG_DIR,
    SYSROOT,
    LIB_DIR,
    CACHE_DIR,
    CACHE_SIZE,
    NO_CACHE,
    NO_DEBUGINFOD,
    THREAD,
    PAST_MAIN,
    ALL_GOROUTINES,
    UNWIND,
    ENGINE,
    COLOR,
    NO_ARGS,
    FULL,
    RAW,
    BRIEF,
    SHORT,
    LONG,
    RULES,
    PERF_MAP,
};

static const struct {
    unsigned group;
    struct option option;
} shared_options[] = {
    {0, {"help", no_argument, NULL, HELP}},
    {0, {"version", no_argument, NULL, VERSION}},
    {0, {"verbose", no_argument, NULL, VERBOSE}},
    {JSON_OPTION, {"json", no_argument, NULL, JSON}},
    {FILE_OPTIONS, {"debug-dir", required_argument, NULL, DEBUG_DIR}},
    {FILE_OPTIONS, {"sysroot", required_argument, NULL, SYSROOT}},
    {FILE_OPTIONS, {"lib-dir", required_argument, NULL, LIB_DIR}},
    {FILE_OPTIONS, {"cache-dir", required_argument, NULL, CACHE_DIR}},
    {FILE_OPTIONS, {"cache-size", required_argument, NULL, CACHE_SIZE}},
    {FILE_OPTIONS, {"no-cache", no_argument, NULL, NO_CACHE}},
    {FILE_OPTIONS, {"no-debuginfod", no_argument, NULL, NO_DEBUGINFOD}},
    {REPORT_OPTIONS, {"thread", required_argument, NULL, THREAD}},
    {REPORT_OPTIONS, {"all-goroutines", no_argument, NULL, ALL_GOROUTINES}},
    {REPORT_OPTIONS, {"past-main", no_argument, NULL, PAST_MAIN}},
    {REPORT_OPTIONS, {"unwind", required_argument, NULL, UNWIND}},
    {REPORT_OPTIONS, {"engine", required_argument, NULL, ENGINE}},
    {REPORT_OPTIONS, {"color", required_argument, NULL, COLOR}},
    {REPORT_OPTIONS, {"no-args", no_argument, NULL, NO_ARGS}},
    {REPORT_OPTIONS, {"full", no_argument, NULL, FULL}},
    {REPORT_OPTIONS, {"raw", no_argument, NULL, RAW}},
    {FORM_OPTIONS, {"brief", no_argument, NULL, BRIEF}},
    {FORM_OPTIONS, {"short", no_argument, NULL, SHORT}},
    {FORM_OPTIONS, {"long", no_argument, NULL, LONG}},
    {RULES_OPTION, {"rules", required_argument, NULL, RULES}},
    {PERF_MAP_OPTION, {"perf-map", required_argument, NULL, PERF_MAP}},
};

enum status wrong_usage(const struct command_line *line, const char *format, ...)
{
    AUTO_BUFFER message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&message, format, arguments);
    va_end(arguments);
    say("%s (see 'fastbt %s%s--help')", buffer_text(&message), line->name,
        line->name[0] ? " " : "");
    return STATUS_USAGE;
}

bool parse_count(const char *text, uint64_t *out)
{
    char *end;
    errno = 0;
    *out = strtoull(text, &end, 10);
    return isdigit((unsigned char)text[0]) && !*end && !errno;
}

bool take_positive(const char *option, const char *value, uint32_t *out)
{
    uint64_t number;
    if (!parse_count(value, &number) || !number || number > UINT32_MAX) {
        say("--%s takes a positive number, not '%s'", option, value);
        return false;
    }
    *out = (uint32_t)number;
    return true;
}

int choice_of(const char *option, const char *value, const char *const words[3])
{
    for (int i = 0; i < 3; i++)
        if (strcmp(value, words[i]) == 0)
            return i;
    say("--%s takes %s, %s or %s, not '%s'", option, words[0], words[1], words[2], value);
    return -1;
}

static bool take_checked(struct settings *settings, enum shared_option option, const char *value)
{
    uint64_t number;
    if (option == CACHE_SIZE) {
        const bool is_valid = parse_count(value, &number) && number <= UINT32_MAX;
        if (!is_valid)
            say("--cache-size takes a number of megabytes, not '%s'", value);
        settings->cache.size_limit = number * MEGABYTE;
        return is_valid;
    }
    if (option == THREAD) {
        const bool is_valid = parse_count(value, &number) && number && number <= UINT32_MAX;
        if (!is_valid)
            say("--thread takes a thread's number, not '%s'", value);
        settings->report.only_thread = (uint32_t)number;
        return is_valid;
    }
    if (option == ENGINE) {
        settings->prefers_libdw = strcmp(value, "libdw") == 0;
        const bool is_valid = settings->prefers_libdw || strcmp(value, "auto") == 0;
        if (!is_valid)
            say("--engine takes auto or libdw, not '%s'", value);
        return is_valid;
    }
    const int choice = option == UNWIND
                           ? choice_of("unwind", value, (const char *[]){"auto", "fp", "cfi"})
                           : choice_of("color", value, (const char *[]){"auto", "always", "never"});
    if (option == UNWIND)
        settings->report.unwind = choice;
    else
        settings->color = choice;
    return choice >= 0;
}

static const char *checked_folder(const char *option, const char *path)
{
    AUTO_FREE char *as_folder = string_format("%s/", path);
    if (*path && access(as_folder, F_OK))
        say("warning: --%s %s: %s", option, path, strerror(errno));
    return path;
}

static bool take_perf_map(struct settings *settings, const char *path)
{
    AUTO_BUFFER head = {0};
    AUTO_ERROR error = {0};
    const bool is_readable = file_read(NULL, path, 1, &head, &error);
    if (!is_readable)
        say("--perf-map %s: %s", path, error.message);
    settings->paths.perf_map = path;
    return is_readable;
}

static bool take_shared(struct settings *settings, enum shared_option option, const char *value)
{
    switch (option) {
    case VERBOSE:
        settings->is_verbose = true;
        return true;
    case JSON:
        settings->is_json = true;
        settings->report.keeps_raw = true;
        return true;
    case DEBUG_DIR:
        array_push(&settings->paths.debug_dirs, checked_folder("debug-dir", value));
        return true;
    case LIB_DIR:
        array_push(&settings->paths.library_dirs, checked_folder("lib-dir", value));
        return true;
    case SYSROOT:
        return (settings->paths.sysroot = checked_folder("sysroot", value));
    case CACHE_DIR:
    case NO_CACHE:
        settings->cache.path = value;
        settings->cache.reads_shared = value;
        return true;
    case NO_DEBUGINFOD:
        settings->paths.no_debuginfod = true;
        return true;
    case ALL_GOROUTINES:
        settings->report.all_goroutines = true;
        return true;
    case PAST_MAIN:
        settings->report.past_main = true;
        return true;
    case NO_ARGS:
        settings->report.arguments = ARGUMENTS_NONE;
        return true;
    case BRIEF:
        settings->is_brief = true;
        return true;
    case SHORT:
    case LONG:
        settings->is_short = option == SHORT;
        settings->is_long = option == LONG;
        return true;
    case RULES:
        return read_rules(settings, value);
    case PERF_MAP:
        return take_perf_map(settings, value);
    case RAW:
        settings->report.no_printers = true;
        settings->is_raw = true;
        return true;
    case FULL:
        settings->report.locals = true;
        return true;
    default:
        return take_checked(settings, option, value);
    }
}

static struct option *options_of(const struct command_line *line)
{
    ARRAY(struct option) options = {0};
    for (const struct option *own = line->options; own && own->name; own++)
        array_push(&options, *own);
    for (size_t i = 0; i < COUNT_OF(shared_options); i++)
        if (!(shared_options[i].group & ~line->groups))
            array_push(&options, shared_options[i].option);
    array_push(&options, (struct option){0});
    return options.items;
}

static enum status refuse_long_option(const struct command_line *line, const struct option *options,
                                      const char *word)
{
    const char *name = word + strspn(word, "-");
    struct spelling spelling = {name, .length = strcspn(name, "=")};
    AUTO_BUFFER longer = {0};
    for (const struct option *option = options; option->name; option++) {
        spelling_consider(&spelling, option->name);
        if (spelling.length && strncmp(option->name, name, spelling.length) == 0)
            buffer_format(&longer, "%s--%s", longer.size ? " or " : "", option->name);
    }
    if (optopt && name[spelling.length])
        return wrong_usage(line, "%.*s takes no value", (int)strcspn(word, "="), word);
    if (longer.size)
        return wrong_usage(line, "%s could be %s", word, buffer_text(&longer));
    if (spelling.nearest)
        return wrong_usage(line, "unknown option %s; did you mean --%s?", word, spelling.nearest);
    return wrong_usage(line, "unknown option %s", word);
}

static enum status refuse_option(const struct command_line *line, const struct option *options,
                                 int kind, const char *word)
{
    if (kind == ':')
        return wrong_usage(line, "%s needs a value", word);
    if (optopt > 0 && optopt < HELP && strncmp(word, "--", 2) != 0 && !line->allows_one_dash)
        return wrong_usage(line, "unknown option -%c", optopt);
    return refuse_long_option(line, options, word);
}

static void use_default_cache(struct settings *settings)
{
    settings->default_cache_path = path_in_xdg("XDG_CACHE_HOME", ".cache", "fastbt");
    settings->cache =
        (struct cache_folder){settings->default_cache_path,
                              (uint64_t)DEFAULT_CACHE_MEGABYTES * MEGABYTE, .reads_shared = true};
}

bool settings_read(struct settings *settings, const struct command_line *line, int count,
                   char **words, enum status *status)
{
    *settings = (struct settings){
        .sink = console(),
        .report = {.arguments = ARGUMENTS_SCALARS, .format = FORMAT_DEFAULTS, .summary = true}};
    use_default_cache(settings);
    if (line->groups & RULES_OPTION)
        read_default_rules(settings);
    AUTO_FREE struct option *options = options_of(line);
    AUTO_FREE char *letters =
        string_format("%s:h%s", line->ends_at_operand ? "+" : "", line->short_options ?: "");
    *status = STATUS_USAGE;
    for (int option; (option = (line->allows_one_dash ? getopt_long_only : getopt_long)(
                          count, words, letters, options, NULL)) != -1;) {
        if (option == HELP || option == 'h' || option == VERSION) {
            AUTO_BUFFER text = {0};
            buffer_string(&text, option == VERSION ? line->version ?: "fastbt " FASTBT_VERSION "\n"
                                                   : line->help);
            sink_flush(console(), &text);
            *status = STATUS_CLEAN;
            return false;
        }
        if (option == '?' || option == ':') {
            refuse_option(line, options, option, words[optind - 1]);
            return false;
        }
        if (!(option < HELP ? line->take(line->context, option, optarg)
                            : take_shared(settings, option, optarg)))
            return false;
    }
    if (settings->report.arguments == ARGUMENTS_NONE && !settings->report.locals)
        report_hide_values(&settings->report);
    for (int i = optind; i < count; i++)
        array_push(&settings->operands, words[i]);
    return true;
}
