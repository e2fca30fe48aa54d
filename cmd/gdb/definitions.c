/* info functions, info variables and info types. */
#include "cmd/engine/lookup/definitions.h"

#include "cmd/engine/format/type_name.h"
#include "cmd/gdb/debugger.h"

static void append_definition(const struct definition *found, struct buffer *out)
{
    const struct type_speller speller = {found->language,
                                         .strips_typedefs = found->kind == NAME_TYPEDEF};
    const bool has_parameters = found->kind == NAME_FUNCTION && strchr(found->name, '(');
    buffer_string(out, found->is_static              ? "static "
                       : found->kind == NAME_TYPEDEF ? "typedef "
                                                     : "");
    if (found->kind == NAME_TYPEDEF) {
        append_declaration(&speller, found->type->target, "", out);
        buffer_format(out, " %s", found->name);
    } else if (has_parameters) {
        append_declaration(&speller, found->type->target, found->name, out);
    } else {
        append_declaration(&speller, found->type, VALUE_KINDS >> found->kind & 1 ? found->name : "",
                           out);
    }
}

static void print_definitions(struct debugger *debugger, const definition_array *all,
                              bool shows_symbols)
{
    AUTO_BUFFER text = {0};
    const char *file = "";
    array_each (found, all) {
        if (!debugger_goes_on(debugger) || (!found->file && !shows_symbols))
            return;
        if (file && (!found->file || strcmp(file, found->file) != 0)) {
            buffer_byte(&debugger->out, '\n');
            if (found->file)
                debugger_print(debugger, "File %s:", found->file);
            else
                debugger_print(debugger, "Non-debugging symbols:");
        }
        file = found->file;
        if (!file) {
            debugger_print(debugger, "0x%0*jx  %s", 2 * debugger->program.process.arch->word_size,
                           found->address, found->name);
            continue;
        }
        text.size = 0;
        append_definition(found, &text);
        buffer_format(&debugger->out, "%ju:\t", found->line);
        debugger_print(debugger, "%s;", buffer_text(&text));
    }
}

static bool list_definitions(struct debugger *debugger, const char *arguments, const char *noun,
                             uint32_t kinds)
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
    regex_t pattern;
    if (!debugger->is_loaded)
        return debugger_error(debugger, "No symbol table is loaded.  Use the \"file\" command.");
    if (regcomp(&pattern, arguments, REG_NOSUB))
        return debugger_error(debugger, "Invalid regexp: %s", arguments);
    definition_array all = {0};
    lookup_definitions(debugger_evaluator(debugger).scope.context, kinds, &pattern, &all);
    regfree(&pattern);
    if (!is_quiet && *arguments)
        debugger_print(debugger, "All %s matching regular expression \"%s\":", noun, arguments);
    else if (!is_quiet)
        debugger_print(debugger, "All defined %s:", noun);
    print_definitions(debugger, &all, shows_symbols);
    array_deinit(&all);
    return debugger_goes_on(debugger);
}

bool info_functions_command(struct debugger *debugger, const char *arguments)
{
    return list_definitions(debugger, arguments, "functions", 1 << NAME_FUNCTION);
}

bool info_variables_command(struct debugger *debugger, const char *arguments)
{
    return list_definitions(debugger, arguments, "variables", 1 << NAME_VARIABLE);
}

bool info_types_command(struct debugger *debugger, const char *arguments)
{
    return list_definitions(debugger, arguments, "types", TYPE_KINDS);
}
