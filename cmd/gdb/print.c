/* print, output and call; and the values that they have kept. */
#include "cmd/gdb/commands.h"
#include "cmd/gdb/options.h"
#include "cmd/gdb/values.h"

bool debugger_show_value(struct debugger *debugger, const struct format_options *options,
                         struct held_value *value)
{
    const struct expression_scope scope = debugger_scope(debugger);
    const struct format_options heeded = debugger_with_printers(debugger, *options);
    AUTO_ERROR error = {0};
    return value_append(&scope, value, &heeded, STYLE_PRINT, &debugger->out, &error) ||
           debugger_fail(debugger, &error);
}

static bool take_print_options(struct debugger *debugger, const char **text,
                               struct format_options *out)
{
#define PRINT_OPTION(name)                                                                         \
    {                                                                                              \
        name, .setting = "print " name                                                             \
    }
    static const struct command_option options[] = {PRINT_OPTION("address"),
                                                    PRINT_OPTION("array"),
                                                    PRINT_OPTION("array-indexes"),
                                                    PRINT_OPTION("elements"),
                                                    PRINT_OPTION("max-depth"),
                                                    PRINT_OPTION("memory-tag-violations"),
                                                    PRINT_OPTION("nibbles"),
                                                    PRINT_OPTION("null-stop"),
                                                    PRINT_OPTION("object"),
                                                    PRINT_OPTION("pretty"),
                                                    PRINT_OPTION("raw-values"),
                                                    PRINT_OPTION("repeats"),
                                                    PRINT_OPTION("static-members"),
                                                    PRINT_OPTION("symbol"),
                                                    PRINT_OPTION("union"),
                                                    PRINT_OPTION("vtbl"),
                                                    {0}};
    AUTO_SAVED_SETTINGS saved = save_settings(debugger);
    const bool is_valid = take_options(debugger, text, options, OPTIONS_NEED_DELIMITER);
    *out = debugger->print;
    return is_valid;
}

static bool take_letter(struct debugger *debugger, const char **text, const char *command,
                        struct format_options *options)
{
    if (**text != '/')
        return true;
    char *at;
    const long count = strtol(*text + 1, &at, 10);
    if (at > *text + 1 && count != 1)
        return debugger_error(debugger, "Item count other than 1 is meaningless in \"%s\" command.",
                              command);
    for (; *at >= 'a' && *at <= 'z'; at++) {
        if (strchr("bhwg", *at))
            return debugger_error(debugger, "Size letters are meaningless in \"%s\" command.",
                                  command);
        if (*at == 'i')
            return debugger_error(debugger, "Format letter \"i\" is meaningless in \"%s\" command.",
                                  command);
        if (!strchr("xzotducafsr", *at))
            return debugger_error(debugger, "Undefined output format \"%c\".", *at);
        if (*at == 'r')
            options->raw = true;
        else
            options->letter = *at;
    }
    /* As in gdb, a slash without a letter, as in `print/r`, means the last letter. */
    char *last = &debugger->examination.letter;
    if (options->letter)
        *last = options->letter;
    else if (*last != 'i')
        options->letter = *last;
    *text = skip_spaces(at);
    return true;
}

static bool print_numbered(struct debugger *debugger, const struct format_options *options,
                           size_t number, struct held_value *value)
{
    buffer_format(&debugger->out, "$%zu = ", number);
    const bool is_shown = debugger_show_value(debugger, options, value);
    buffer_byte(&debugger->out, '\n');
    return is_shown;
}

static bool print_and_keep(struct debugger *debugger, const char *text, bool shows_void)
{
    struct format_options options;
    if (!take_print_options(debugger, &text, &options) ||
        !take_letter(debugger, &text, "print", &options))
        return false;
    AUTO_VALUE *value = debugger_read(debugger, *text ? text : "$");
    if (!value)
        return false;
    if (!shows_void && value_describe(value).kind == TYPE_VOID)
        return true;
    const struct value_facts facts = value_describe(value);
    if (facts.in_memory)
        examine_next_at(debugger, facts.address + facts.bytes.size);
    return print_numbered(debugger, &options, history_add(debugger->kept, value), value);
}

bool print_command(struct debugger *debugger, const char *arguments)
{
    return print_and_keep(debugger, arguments, true);
}

bool call_command(struct debugger *debugger, const char *arguments)
{
    return print_and_keep(debugger, arguments, false);
}

bool output_command(struct debugger *debugger, const char *arguments)
{
    struct format_options options = debugger->print;
    if (!take_letter(debugger, &arguments, "output", &options))
        return false;
    AUTO_VALUE *value = debugger_read(debugger, arguments);
    return value && debugger_show_value(debugger, &options, value);
}

bool show_convenience_command(struct debugger *debugger)
{
    const struct kept_list variables = convenience_list(debugger->kept);
    bool is_shown = true;
    for (size_t i = variables.count; is_shown && i-- > 0;) {
        buffer_format(&debugger->out, "$%s = ", variables.items[i].name);
        is_shown = debugger_show_value(debugger, &debugger->print, variables.items[i].value);
        buffer_byte(&debugger->out, '\n');
    }
    return is_shown;
}

/* The last ten, or the ten around a number. */
bool show_values_command(struct debugger *debugger, const char *arguments)
{
    enum { SHOWN = 10 };
    int64_t middle = (int64_t)history_list(debugger->kept).count - SHOWN / 2 + 1;
    if (*arguments && !debugger_evaluate_integer(debugger, arguments, &middle))
        return false;
    const struct kept_list history = history_list(debugger->kept);
    const size_t first = middle > SHOWN / 2 ? (size_t)middle - SHOWN / 2 : 1;
    for (size_t number = first; number < first + SHOWN && number <= history.count; number++)
        if (!print_numbered(debugger, &debugger->print, number, history.items[number - 1].value))
            return false;
    return true;
}
