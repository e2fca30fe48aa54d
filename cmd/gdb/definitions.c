/* info functions, info variables and info types. */
#include "cmd/engine/name.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/options.h"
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
        if (found->line)
            buffer_format(out, "%u:", (unsigned)found->line);
        buffer_byte(out, '\t');
    } else {
        char address[ADDRESS_TEXT_SIZE];
        address_text(found->address, debugger_word_size(debugger), address);
        buffer_string(out, address);
        buffer_string(out, "  ");
    }
    append_printable(span_of_string(found->text), out);
    buffer_string(out, found->file && !found->is_base_type ? ";\n" : "\n");
    if (!debugger->control.silence)
        sink_drain(debugger->settings->sink, out);
}

static void print_heading(struct debugger *debugger, const char *noun, const char *names,
                          const char *type)
{
    AUTO_FREE char *subject =
        *names ? string_format("%s matching regular expression \"%s\"", noun, names)
               : string_format("defined %s", noun);
    if (*type)
        debugger_print(debugger, "All %s with type matching regular expression \"%s\"%s:", subject,
                       type, *names ? "" : " ");
    else
        debugger_print(debugger, "All %s:", subject);
}

static bool list_definitions(struct debugger *debugger, const char *arguments, const char *noun,
                             enum definition_kind kind)
{
    bool is_quiet = false, hides_symbols = false;
    const char *type = "";
    const struct command_option options[] = {{"q", .flag = &is_quiet},
                                             {"n", .flag = &hides_symbols},
                                             {kind == DEFINED_TYPES ? NULL : "t", .text = &type},
                                             {0}};
    if (!take_options(debugger, &arguments, options, OPTIONS_REFUSE_UNKNOWN))
        return false;
    AUTO_ERROR error = {0};
    AUTO_PATTERN *pattern = pattern_compile(arguments, PATTERN_BASIC, &error);
    if (!pattern)
        return debugger_fail(debugger, &error);
    AUTO_PATTERN *type_pattern = *type ? pattern_compile(type, PATTERN_BASIC, &error) : NULL;
    if (*type && !type_pattern)
        return debugger_fail(debugger, &error);
    if (!is_quiet)
        print_heading(debugger, noun, arguments, type);
    const struct expression_scope scope = debugger_scope(debugger);
    struct definition_list list = {debugger, !hides_symbols, .file = ""};
    return name_list_definitions(&scope, kind, pattern, type_pattern, print_definition, &list,
                                 &error) ||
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
