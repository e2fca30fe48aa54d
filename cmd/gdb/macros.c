/* macro, info macro and info macros. */
#include <ctype.h>

#include "cmd/engine/macro.h"
#include "cmd/gdb/commands.h"
#include "cmd/gdb/source.h"
#include "cmd/gdb/values.h"

static void print_site(struct debugger *debugger, const char *words, const struct macro_site *site)
{
    for (; site; site = site->includer, words = "  included at")
        debugger_print(debugger, "%s %s:%jd", words, site->path, (intmax_t)site->line);
}

static void print_definition(struct debugger *debugger, const char *opening,
                             const struct macro *macro, char separator)
{
    AUTO_BUFFER head = {0};
    buffer_append(&head, macro->name);
    buffer_string(&head, macro->has_parameters ? "(" : "");
    for (size_t i = 0; i < macro->parameters.size; i++)
        buffer_format(&head, "%c%s", macro->parameters.data[i],
                      macro->parameters.data[i] == ',' ? " " : "");
    buffer_string(&head, macro->has_parameters ? ")" : "");
    debugger_print(debugger, "%s%s%c%s", opening, buffer_text(&head), separator, macro->body);
}

static bool print_macros(struct debugger *debugger, const struct expression_scope *scope,
                         struct macro_query query)
{
    AUTO_ERROR error = {0};
    macro_array macros = {0};
    const struct macro_site *here;
    const bool is_found = macros_find(scope, query, &debugger->scratch, &macros, &here, &error);
    array_each (macro, &macros) {
        const bool is_option = !macro->site->line;
        print_site(debugger, "Defined at", macro->site);
        print_definition(debugger, is_option ? "-D" : "#define ", macro, is_option ? '=' : ' ');
    }
    if (is_found && !macros.count && query.name && !query.is_anywhere) {
        debugger_print(debugger, "The symbol `%s' has no definition as a C/C++ preprocessor macro",
                       query.name);
        print_site(debugger, "at", here);
    }
    array_deinit(&macros);
    return is_found || debugger_fail(debugger, &error);
}

bool info_macro_command(struct debugger *debugger, const char *arguments)
{
    struct macro_query query = {0};
    while (*arguments == '-' && !take_keyword(&arguments, "--")) {
        query.is_anywhere = take_keyword(&arguments, "-a|ll");
        if (!query.is_anywhere)
            return debugger_error(
                debugger,
                "Unrecognized option '%.*s' to info macro command.  Try \"help info macro\".",
                (int)strcspn(arguments, SPACES), arguments);
    }
    if (!*arguments) {
        debugger_error(debugger,
                       "You must follow the `info macro' command with the name of the macro");
        return debugger_error(debugger, "whose definition you want to see.");
    }
    query.name = arguments;
    const struct expression_scope scope = debugger_scope(debugger);
    return print_macros(debugger, &scope, query);
}

bool info_macros_command(struct debugger *debugger, const char *arguments)
{
    struct expression_scope scope = debugger_scope(debugger);
    AUTO_SITES sites = {0};
    if (*arguments) {
        if (!linespec_find(debugger, arguments, LINESPEC_FOR_TEXT, NULL, &sites))
            return false;
        const struct site *site = sites.items;
        scope.frame = (struct frame_id){0};
        scope.options.listed =
            (struct source_line){site->location.full_path, site->location.line, site->address};
    }
    return print_macros(debugger, &scope, (struct macro_query){0});
}

static bool expand_command(struct debugger *debugger, const char *text)
{
    if (!*text) {
        debugger_error(debugger,
                       "You must follow the `macro expand' command with the expression you");
        return debugger_error(debugger, "want to expand.");
    }
    const struct expression_scope scope = debugger_scope(debugger);
    AUTO_BUFFER expanded = {0};
    AUTO_ERROR error = {0};
    if (!macros_expand(&scope, text, &expanded, &error))
        return debugger_fail(debugger, &error);
    debugger_print(debugger, "expands to: %s", buffer_text(&expanded));
    return true;
}

static bool expand_once_command(struct debugger *debugger, const char *text)
{
    (void)text;
    return debugger_error(debugger, "Expand-once not implemented yet.");
}

static size_t name_length(const char *text)
{
    size_t length = 0;
    while (isalpha((uint8_t)text[length]) || text[length] == '_' ||
           (length && isdigit((uint8_t)text[length])))
        length++;
    return length;
}

static void forget(struct debugger *debugger, const char *text)
{
    const struct span name = {(const uint8_t *)text, name_length(text)};
    size_t kept = 0;
    array_each (definition, &debugger->user_macros)
        if (!span_equal(macro_of_text(*definition).name, name))
            debugger->user_macros.items[kept++] = *definition;
    debugger->user_macros.count = kept;
}

/* Consumes "(a, b...)", and appends it without spaces. */
static bool take_parameters(struct debugger *debugger, const char **text, struct buffer *out)
{
    const char *at = *text + 1;
    buffer_byte(out, '(');
    for (size_t count = 0; *(at = skip_spaces(at)) != ')'; count++) {
        if (count && *at++ != ',')
            return debugger_error(debugger, "',' or ')' expected at end of macro arguments.");
        at = skip_spaces(at);
        size_t length = name_length(at);
        length += strncmp(at + length, "...", 3) == 0 ? 3 : 0;
        if (!length)
            return debugger_error(debugger, "Macro is missing an argument.");
        const char *list = strchr(buffer_text(out), '(');
        for (; count && list; list = strchr(list + 1, ','))
            if (strncmp(list + 1, at, length) == 0 && strcspn(list + 1, ",") == length)
                return debugger_error(debugger, "Two macro arguments with identical names.");
        buffer_format(out, "%s%.*s", count ? "," : "", (int)length, at);
        at += length;
    }
    buffer_byte(out, ')');
    *text = at + 1;
    return true;
}

static bool define_macro_command(struct debugger *debugger, const char *text)
{
    if (!*text)
        return debugger_error(debugger,
                              "usage: macro define NAME[(ARGUMENT-LIST)] [REPLACEMENT-LIST]");
    const char *at = text + name_length(text);
    if (at == text)
        return debugger_error(debugger, "Invalid macro name.");
    AUTO_BUFFER definition = {0};
    buffer_format(&definition, "%.*s", (int)(at - text), text);
    if (*at == '(' && !take_parameters(debugger, &at, &definition))
        return false;
    buffer_format(&definition, " %s", skip_spaces(at));
    forget(debugger, text);
    array_push(&debugger->user_macros, debugger_keep(debugger, buffer_text(&definition)));
    return true;
}

static bool undefine_command(struct debugger *debugger, const char *name)
{
    if (!name_length(name))
        return debugger_error(debugger, *name ? "Invalid macro name." : "usage: macro undef NAME");
    forget(debugger, name);
    return true;
}

static bool list_macros_command(struct debugger *debugger, const char *arguments)
{
    (void)arguments;
    array_sort(&debugger->user_macros, compare_strings);
    array_each (definition, &debugger->user_macros) {
        const struct macro macro = macro_of_text(*definition);
        print_definition(debugger, "macro define ", &macro, ' ');
    }
    return true;
}

bool macro_command(struct debugger *debugger, const char *arguments)
{
    static const struct command commands[] = {
        {"exp|and", .run = expand_command},       {"expand-|once exp1", .run = expand_once_command},
        {"d|efine", .run = define_macro_command}, {"u|ndef", .run = undefine_command},
        {"l|ist", .run = list_macros_command},    {0},
    };
    if (!*arguments)
        return debugger_error(debugger, "\"macro\" takes expand, define, undef or list.");
    return run_from_table(debugger, commands, "macro ", arguments);
}
