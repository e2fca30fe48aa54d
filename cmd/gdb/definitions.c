/* info functions, info variables and info types. */
#include "cmd/engine/name.h"
#include "cmd/gdb/values.h"
#include "core/base/text.h"

struct definition_list {
    struct debugger *debugger;
    bool shows_symbols;
    const char *file; /* of the last one; "" before the first, and NULL among the symbols */
};

static void print_definition(void *context, const struct declaration *found)
{
    struct definition_list *list = context;
    struct debugger *debugger = list->debugger;
    struct buffer *out = &debugger->out;
    if (!found->file && !list->shows_symbols)
        return;
    if (list->file && (!found->file || strcmp(list->file, found->file) != 0)) {
        buffer_byte(out, '\n');
        if (found->file)
            debugger_print(debugger, "File %s:", found->file);
        else
            debugger_print(debugger, "Non-debugging symbols:");
    }
    list->file = found->file;
    if (found->file) {
        buffer_decimal(out, found->line);
        buffer_string(out, ":\t");
    } else {
        char address[ADDRESS_TEXT_SIZE];
        address_text(found->address, debugger_word_size(debugger), address);
        buffer_string(out, address);
        buffer_string(out, "  ");
    }
    append_printable(span_of_string(found->text), out);
    buffer_string(out, found->file ? ";\n" : "\n");
    if (!debugger->control.silence)
        sink_drain(debugger->settings->sink, out);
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
