/* info functions, info variables and info types. */
#include "cmd/engine/name.h"
#include "cmd/gdb/values.h"

struct definition_list {
    struct debugger *debugger;
    bool shows_symbols;
    const char *file; /* of the last one; "" before the first, and NULL among the symbols */
};

static void print_definition(void *context, const struct declaration *found)
{
    struct definition_list *list = context;
    struct debugger *debugger = list->debugger;
    if (!found->file && !list->shows_symbols)
        return;
    if (list->file && (!found->file || strcmp(list->file, found->file) != 0)) {
        buffer_byte(&debugger->out, '\n');
        if (found->file)
            debugger_print(debugger, "File %s:", found->file);
        else
            debugger_print(debugger, "Non-debugging symbols:");
    }
    list->file = found->file;
    if (found->file) {
        buffer_format(&debugger->out, "%ju:\t", found->line);
        debugger_print(debugger, "%s;", found->text);
    } else {
        debugger_print(debugger, "0x%0*jx  %s", 2 * debugger_word_size(debugger), found->address,
                       found->text);
    }
}

static bool list_definitions(struct debugger *debugger, const char *arguments, const char *noun,
                             enum definition_kind kind)
{
    bool is_quiet = false, shows_symbols = true;
    while (*arguments == '-' && !take_keyword(&arguments, "--")) {
        if (take_keyword(&arguments, "-q"))
            is_quiet = true;
        else if (take_keyword(&arguments, "-n"))
            shows_symbols = false;
        else
            return debugger_error(debugger, "info %s takes -q, -n and a pattern of names.", noun);
    }
    if (!debugger->program)
        return debugger_error(debugger, "No symbol table is loaded.  Use the \"file\" command.");
    AUTO_ERROR error = {0};
    AUTO_PATTERN *pattern = pattern_compile(arguments, PATTERN_BASIC, &error);
    if (!pattern)
        return debugger_fail(debugger, &error);
    if (!is_quiet && *arguments)
        debugger_print(debugger, "All %s matching regular expression \"%s\":", noun, arguments);
    else if (!is_quiet)
        debugger_print(debugger, "All defined %s:", noun);
    const struct expression_scope scope = debugger_scope(debugger);
    struct definition_list list = {debugger, shows_symbols, .file = ""};
    return name_list_definitions(&scope, kind, pattern, print_definition, &list, &error) ||
           debugger_fail(debugger, &error);
}

bool info_functions_command(struct debugger *debugger, const char *arguments)
{
    return list_definitions(debugger, arguments, "functions", DEFINED_FUNCTIONS);
}

bool info_variables_command(struct debugger *debugger, const char *arguments)
{
    return list_definitions(debugger, arguments, "variables", DEFINED_VARIABLES);
}

bool info_types_command(struct debugger *debugger, const char *arguments)
{
    return list_definitions(debugger, arguments, "types", DEFINED_TYPES);
}
