/* info common, info modules and info module. */
#include "cmd/engine/fortran.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/options.h"
#include "cmd/gdb/stack.h"
#include "cmd/gdb/values.h"
#include "core/base/text.h"

static void print_variable(struct debugger *debugger, const struct expression_scope *scope,
                           const char *name)
{
    AUTO_ERROR error = {0};
    AUTO_VALUE *value = value_evaluate(scope, name, &error);
    append_printable(span_of_string(name), &debugger->out);
    buffer_string(&debugger->out, " = ");
    if (value && value_append(scope, value, &debugger->print, STYLE_BARE, &debugger->out, &error))
        buffer_byte(&debugger->out, '\n');
    else
        debugger_print(debugger, "<error reading variable: %s>", error.message);
}

bool info_common_command(struct debugger *debugger, const char *arguments)
{
    struct frame_facts frame;
    if (!debugger->program)
        return debugger_error(debugger, "No frame selected.");
    if (!debugger_frame(debugger, &frame))
        return false;
    const struct expression_scope scope = debugger_scope(debugger);
    CLEANUP(arena_deinit) struct arena arena = {0};
    common_name_array names = {0};
    const char *block = NULL;
    names_in_common_blocks(&scope, &arena, &names);
    array_each (name, &names) {
        if (*arguments && strcasecmp(arguments, name->block) != 0)
            continue;
        if (name->block != block) {
            buffer_string(&debugger->out, block ? "\n" : "");
            if (strcmp(name->block, "__BLNK__") == 0)
                debugger_print(debugger, "Contents of blank COMMON block:");
            else
                debugger_print(debugger, "Contents of F77 COMMON block '%s':", name->block);
        }
        block = name->block;
        print_variable(debugger, &scope, name->variable);
    }
    array_deinit(&names);
    if (!frame.location->has_debug_information)
        debugger_print(debugger, "No symbol table info available.");
    else if (!block && *arguments)
        debugger_print(debugger, "No common block '%s'.", arguments);
    else if (!block)
        debugger_print(debugger, "No common blocks.");
    return true;
}

struct module_listing {
    struct debugger *debugger;
    bool has_members;
    const char *module, *file; /* of the last entry */
};

static void print_entry(void *context, const struct module_entry *entry)
{
    struct module_listing *list = context;
    struct buffer *out = &list->debugger->out;
    if (list->has_members && entry->module != list->module) {
        buffer_byte(out, '\n');
        debugger_print(list->debugger, "Module \"%s\":", entry->module);
        list->file = "";
    }
    if (strcmp(entry->file, list->file) != 0) {
        buffer_byte(out, '\n');
        debugger_print(list->debugger, "File %s:", entry->file);
    }
    list->module = entry->module;
    list->file = entry->file;
    buffer_format(out, "%ju:\t", (uintmax_t)entry->line);
    append_printable(span_of_string(entry->text), out);
    buffer_string(out, list->has_members ? ";\n" : "\n");
}

static bool list_modules(struct debugger *debugger, struct module_query query, const char *modules,
                         const char *names, const char *types)
{
    AUTO_ERROR error = {0};
    AUTO_PATTERN *of_modules = pattern_compile(modules, PATTERN_BASIC, &error);
    AUTO_PATTERN *of_names = of_modules ? pattern_compile(names, PATTERN_BASIC, &error) : NULL;
    AUTO_PATTERN *of_types = of_names ? pattern_compile(types, PATTERN_BASIC, &error) : NULL;
    query = (struct module_query){query.subject, of_modules, of_names, of_types};
    const struct expression_scope scope = debugger_scope(debugger);
    struct module_listing list = {debugger, query.subject != OF_MODULES, .file = ""};
    return (of_types && modules_list(&scope, &query, print_entry, &list, &error)) ||
           debugger_fail(debugger, &error);
}

bool info_modules_command(struct debugger *debugger, const char *arguments)
{
    const bool is_quiet = take_keyword(&arguments, "-q");
    take_keyword(&arguments, "--");
    if (!is_quiet && *arguments)
        debugger_print(debugger, "All modules matching regular expression \"%s\":", arguments);
    else if (!is_quiet)
        debugger_print(debugger, "All defined modules:");
    return list_modules(debugger, (struct module_query){.subject = OF_MODULES}, arguments, "", "");
}

static void print_heading(struct debugger *debugger, const char *noun, const char *modules,
                          const char *names, const char *types)
{
    struct buffer *out = &debugger->out;
    buffer_format(out, "All %s", noun);
    if (*names)
        buffer_format(out, " matching regular expression \"%s\"%s", names,
                      *types || *modules ? ",\n" : "");
    if (*types)
        buffer_format(out, "%swith type matching regular expression \"%s\"%s", *names ? "\t" : " ",
                      types,
                      !*modules ? ""
                      : *names  ? ",\n"
                                : "\n");
    buffer_format(out, "%sin all modules", *modules && (*names || *types) ? "\t" : " ");
    if (*modules)
        buffer_format(out, " matching regular expression \"%s\"", modules);
    buffer_string(out, ":\n");
}

bool info_module_command(struct debugger *debugger, const char *arguments)
{
    const bool of_variables = take_spellings(&arguments, "v|ariables");
    if (!of_variables && !take_spellings(&arguments, "f|unctions"))
        return debugger_error(debugger,
                              "\"info module\" must be followed by functions or variables.");
    const char *modules = "", *types = "";
    bool is_quiet = false;
    const struct command_option options[] = {
        {"q", .flag = &is_quiet}, {"m", .text = &modules}, {"t", .text = &types}, {0}};
    if (!take_options(debugger, &arguments, options, OPTIONS_REFUSE_UNKNOWN))
        return false;
    if (!is_quiet)
        print_heading(debugger, of_variables ? "variables" : "functions", modules, arguments,
                      types);
    const struct module_query query = {.subject = of_variables ? OF_MODULE_VARIABLES
                                                               : OF_MODULE_FUNCTIONS};
    return list_modules(debugger, query, modules, arguments, types);
}
