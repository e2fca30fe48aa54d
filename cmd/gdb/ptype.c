/* whatis, ptype and info vtbl. */
#include <ctype.h>

#include "cmd/engine/type.h"
#include "cmd/gdb/values.h"

static bool apply_flag(char flag, bool opens_type, struct type_options *options)
{
    if (flag == 'r')
        options->is_raw = true;
    else if (flag == 'm' || flag == 'M')
        options->hides_methods = flag == 'm';
    else if (flag == 't' || flag == 'T')
        options->hides_typedefs = flag == 't';
    else if (flag == 'x' || flag == 'd')
        options->in_hex = flag == 'x';
    else if (flag == 'o')
        options->shows_offsets = options->hides_methods = options->hides_typedefs = opens_type;
    else
        return false;
    return true;
}

static bool take_flags(struct debugger *debugger, const char **text, bool opens_type,
                       struct type_options *options)
{
    const char *at = *text;
    if (*at != '/')
        return true;
    if (!*++at)
        return debugger_error(debugger, "flag expected");
    for (; *at && !isspace((unsigned char)*at); at++)
        if (!apply_flag(*at, opens_type, options))
            return debugger_error(debugger, "unrecognized flag '%c'", *at);
    *text = skip_spaces(at);
    return true;
}

/* Under `set print object`, what the virtual table says of an object or a pointer to one. */
static void print_real_type(struct debugger *debugger, const struct expression_scope *scope,
                            const char *text, const struct type_options *options)
{
    AUTO_VALUE *value = value_evaluate(scope, text, NULL);
    AUTO_VALUE *real = value ? value_complete_object(scope, value, NULL) : NULL;
    if (!real)
        return;
    buffer_string(&debugger->out, "/* real type = ");
    type_append_name(scope->program, value_describe(real).type, options, &debugger->out, NULL);
    buffer_string(&debugger->out, " */\n");
}

static bool show_type(struct debugger *debugger, const char *text, bool opens_type)
{
    struct type_options options = debugger->types;
    if (!take_flags(debugger, &text, opens_type, &options))
        return false;
    text = *text ? text : "$";
    const struct expression_scope scope = debugger_scope(debugger);
    AUTO_ERROR error = {0};
    bool is_type_name;
    AUTO_VALUE *value = value_evaluate_type(&scope, text, &is_type_name, &error);
    if (!value)
        return debugger_fail(debugger, &error);
    options.language = scope.language;
    options.shortens_names = !options.is_raw && !debugger->settings->report.no_printers;
    options.printers = options.is_raw ? NULL : debugger_printers(debugger);
    struct buffer *out = &debugger->out;
    const struct type *type = value_describe(value).type;
    const enum type_kind kind = type_kind_of(type_unqualified(type));
    if (options.shows_offsets && (kind == TYPE_STRUCTURE || kind == TYPE_UNION))
        buffer_string(out, "/* offset      |    size */  ");
    buffer_string(out, "type = ");
    if (debugger->print.dynamic_types && !is_type_name)
        print_real_type(debugger, &scope, text, &options);
    if (!opens_type && is_type_name && type_kind_of(type) == TYPE_TYPEDEF)
        type = type_target(type);
    const bool is_whole = opens_type ? type_append_body(scope.program, type, &options, out, &error)
                                     : type_append_name(scope.program, type, &options, out, &error);
    buffer_byte(out, '\n');
    return is_whole || debugger_fail(debugger, &error);
}

bool whatis_command(struct debugger *debugger, const char *arguments)
{
    return show_type(debugger, arguments, false);
}

bool ptype_command(struct debugger *debugger, const char *arguments)
{
    return show_type(debugger, arguments, true);
}

bool info_vtbl_command(struct debugger *debugger, const char *arguments)
{
    if (!*arguments)
        return debugger_error(debugger, "Argument required (expression to compute).");
    const struct expression_scope scope = debugger_scope(debugger);
    AUTO_ERROR error = {0};
    return value_append_virtual_tables(&scope, arguments, debugger->print.dynamic_types,
                                       &debugger->out, &error) ||
           debugger_fail(debugger, &error);
}
