#include "cmd/cli/llvm/symbolizer.h"

#include <errno.h>

#include "cmd/cli/console.h"
#include "cmd/cli/input_lines.h"
#include "cmd/cli/llvm/requests.h"
#include "cmd/cli/options.h"

static const char help[] =
    "Usage: llvm-symbolizer [OPTIONS] [REQUEST...]\n"
    "fastbt as LLVM's symbolizer. Without requests, answers each line of standard input.\n"
    "A request is [CODE|DATA|FRAME] [FILE] ADDRESS.\n"
    "\n"
    "  -e, --obj FILE         the file of all requests; or --build-id HEX\n"
    "  --output-style STYLE   LLVM, GNU or JSON\n"
    "  --functions=WHICH      linkage, short or none\n"
    "  --no-inlines           leave out inlined calls\n"
    "  --no-demangle          leave names as the linker has them\n"
    "  -a, -p, --verbose      also show the address; one line for each place; more\n"
    "  -s, --relativenames    no folders; not the folder of the build\n"
    "  --adjust-vma OFFSET    what the addresses have over the file's\n"
    "  --debug-file-directory DIR   look for debug files here first\n"
    "\n"
    "Example: llvm-symbolizer -e ./server 0x11a7\n";

enum long_option {
    BUILD_ID = 1,
    STYLE,
    INLINING,
    DEMANGLE,
    NO_INLINES,
    NO_DEMANGLE,
    RELATIVE_NAMES,
    VERBOSE,
    ADJUSTMENT,
    DEBUG_FOLDER,
    NEEDLESS, /* it is for other systems, or asks for what is done anyway */
};

static const struct option options[] = {
    {"obj", required_argument, NULL, 'e'},
    {"exe", required_argument, NULL, 'e'},
    {"build-id", required_argument, NULL, BUILD_ID},
    {"output-style", required_argument, NULL, STYLE},
    {"functions", optional_argument, NULL, 'f'},
    {"addresses", no_argument, NULL, 'a'},
    {"print-address", no_argument, NULL, 'a'},
    {"inlines", no_argument, NULL, 'i'},
    {"inlining", optional_argument, NULL, INLINING},
    {"no-inlines", no_argument, NULL, NO_INLINES},
    {"demangle", optional_argument, NULL, DEMANGLE},
    {"no-demangle", no_argument, NULL, NO_DEMANGLE},
    {"pretty-print", no_argument, NULL, 'p'},
    {"basenames", no_argument, NULL, 's'},
    {"relativenames", no_argument, NULL, RELATIVE_NAMES},
    {"verbose", no_argument, NULL, VERBOSE},
    {"adjust-vma", required_argument, NULL, ADJUSTMENT},
    {"debug-file-directory", required_argument, NULL, DEBUG_FOLDER},
    {"fallback-debug-path", required_argument, NULL, DEBUG_FOLDER},
    {"debuginfod", no_argument, NULL, NEEDLESS},
    {"default-arch", required_argument, NULL, NEEDLESS},
    {"dsym-hint", required_argument, NULL, NEEDLESS},
    {"relative-address", no_argument, NULL, NEEDLESS},
    {"no-untag-addresses", no_argument, NULL, NEEDLESS},
    {"use-symbol-table", optional_argument, NULL, NEEDLESS},
    {0}};

struct invocation {
    struct symbolizer symbolizer;
    struct settings *settings;
};

static bool take_style(struct answer_writer *writer, const char *value)
{
    const int choice = choice_of("output-style", value, (const char *[]){"LLVM", "GNU", "JSON"});
    writer->style = choice;
    return choice >= 0;
}

static bool take_functions(struct answer_writer *writer, const char *value)
{
    const int choice = choice_of("functions", value, (const char *[]){"none", "short", "linkage"});
    writer->functions = choice;
    return choice >= 0;
}

static bool take_adjustment(struct symbolizer *symbolizer, const char *value)
{
    char *end;
    symbolizer->adjustment = strtoull(value, &end, 0);
    if (*value && !*end)
        return true;
    say("--adjust-vma takes a number, not '%s'", value);
    return false;
}

static bool is_true(const char *value)
{
    return !value || (strcmp(value, "false") != 0 && strcmp(value, "0") != 0);
}

static bool take_option(void *context, int option, const char *value)
{
    struct invocation *invocation = context;
    struct symbolizer *symbolizer = &invocation->symbolizer;
    struct answer_writer *writer = &symbolizer->writer;
    switch (option) {
    case 'e':
        symbolizer->path = value + (*value == '=');
        return true;
    case BUILD_ID:
        symbolizer->path = arena_format(&symbolizer->arena, "BUILDID:%s", value);
        return true;
    case STYLE:
        return take_style(writer, value);
    case 'f':
        return take_functions(writer, value ?: "linkage");
    case 'i':
    case INLINING:
    case NO_INLINES:
        writer->has_inlines = option != NO_INLINES && is_true(value);
        return true;
    case 'C':
    case DEMANGLE:
    case NO_DEMANGLE:
        writer->demangles = option != NO_DEMANGLE && is_true(value);
        return true;
    case 's':
    case RELATIVE_NAMES:
        writer->paths = option == 's' ? PATHS_BASE : PATHS_RELATIVE;
        return true;
    case ADJUSTMENT:
        return take_adjustment(symbolizer, value);
    case DEBUG_FOLDER:
        array_push(&invocation->settings->paths.debug_dirs, value);
        return true;
    default:
        writer->has_addresses |= option == 'a';
        writer->is_pretty |= option == 'p';
        writer->is_verbose |= option == VERBOSE;
        return true;
    }
}

/* A copy of the words, in which those that getopt would take for several letters have two dashes.
 */
static char **respelled(int count, char **words, struct arena *arena)
{
    char **copy = arena_copy(arena, (void *)words, (size_t)(count + 1) * sizeof *words);
    for (int i = 1; i < count; i++) {
        if (strncmp(words[i], "-f=", 3) == 0)
            copy[i] = arena_format(arena, "--functions%s", words[i] + 2);
        for (const struct option *option = options; option->name && words[i][0] == '-'; option++)
            if (starts_with(words[i] + 1, option->name))
                copy[i] = arena_format(arena, "-%s", words[i]);
    }
    return copy;
}

static void answer_lines(void *context, const string_array *lines)
{
    struct symbolizer *symbolizer = context;
    symbolizer_answer(symbolizer, lines, false);
    sink_flush(console(), &symbolizer->writer.out);
}

static enum status serve(struct symbolizer *symbolizer, const string_array *operands)
{
    const bool is_json = symbolizer->writer.style == STYLE_JSON;
    if (symbolizer->path && symbolizer_open(symbolizer, symbolizer->path) && !is_json)
        return STATUS_NO_ANSWER;
    if (operands->count) {
        symbolizer_answer(symbolizer, operands, is_json);
        sink_flush(console(), &symbolizer->writer.out);
    } else if (!read_input_lines(answer_lines, symbolizer)) {
        say("standard input: %s", strerror(errno));
        return STATUS_NO_ANSWER;
    }
    return STATUS_CLEAN;
}

static bool is_addr2line_name(const char *name)
{
    return starts_with(name, "llvm-addr2line");
}

bool is_llvm_symbolizer_name(const char *name)
{
    return starts_with(name, "llvm-symbolizer") || is_addr2line_name(name);
}

enum status llvm_symbolizer_main(int count, char **words)
{
    AUTO_SETTINGS settings = {0};
    struct invocation invocation = {.settings = &settings};
    struct symbolizer *symbolizer = &invocation.symbolizer;
    symbolizer->is_addr2line = is_addr2line_name(path_basename(words[0]));
    if (symbolizer->is_addr2line)
        symbolizer->writer.style = STYLE_GNU;
    else
        symbolizer->writer = (struct answer_writer){
            .functions = FUNCTIONS_LINKAGE, .has_inlines = true, .demangles = true};
    const struct command_line line = {
        "llvm-symbolizer",     help, FILE_OPTIONS, "e:afiCps", options, .take = take_option,
        .context = &invocation};
    enum status status;
    if (settings_read(&settings, &line, count, respelled(count, words, &symbolizer->arena),
                      &status)) {
        symbolizer->session = settings_start_session(&settings);
        status = serve(symbolizer, &settings.operands);
        sink_say_diagnostics(console(), session_diag(symbolizer->session));
        finish_last_session(symbolizer->session);
    }
    symbolizer_deinit(symbolizer);
    return status;
}
