/* whatis and ptype. */
#include <ctype.h>

#include "cmd/engine/format/type_body.h"
#include "cmd/gdb/debugger.h"
#include "core/base/text.h"

static bool apply_flag(char flag, bool opens_type, struct body_options *options)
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
                       struct body_options *options)
{
    const char *at = *text;
    if (*at != '/')
        return true;
    if (!*++at)
        return debugger_error(debugger, "flag expected");
    for (; *at && !isspace((unsigned char)*at); at++)
        if (!apply_flag(*at, opens_type, options))
            return debugger_error(debugger, "unrecognized flag '%c'", *at);
    *text = at + strspn(at, SPACES);
    return true;
}

static void append_name(const struct type *type, const struct body_options *options,
                        struct buffer *out)
{
    AUTO_BUFFER name = {0};
    (options->shortens_names ? append_short_type_name : append_type_name)(type, options->language,
                                                                          &name);
    append_printable(buffer_span(&name), out);
}

/* Under `set print object`, what the virtual table says of an object or a pointer to one. */
static void append_real_type(struct debugger *debugger, const char *text,
                             const struct body_options *options)
{
    struct frame_context *context = debugger_evaluator(debugger).scope.context;
    struct value value, real;
    debugger->silence++;
    const bool has_value = debugger_evaluate(debugger, text, &value);
    debugger->silence--;
    if (!has_value ||
        !(value_dynamic_pointer(context, value, &real) || value_dynamic(context, value, &real)))
        return;
    buffer_string(&debugger->out, "/* real type = ");
    append_name(real.type, options, &debugger->out);
    buffer_string(&debugger->out, " */\n");
}

static bool show_type(struct debugger *debugger, const char *text, bool opens_type)
{
    struct body_options options = {0};
    struct buffer *out = &debugger->out;
    const struct type *type;
    bool is_type_name, is_whole = true;
    if (!take_flags(debugger, &text, opens_type, &options) ||
        !debugger_evaluate_type(debugger, *text ? text : "$", &type, &is_type_name))
        return false;
    options.language = debugger_evaluator(debugger).language;
    options.shortens_names = !options.is_raw && !debugger->settings->report.no_printers;
    const enum type_kind kind = type_unqualified(type)->kind;
    if (options.shows_offsets && (kind == TYPE_STRUCTURE || kind == TYPE_UNION))
        buffer_string(out, "/* offset      |    size */  ");
    buffer_string(out, "type = ");
    if (debugger->print.dynamic_types && !is_type_name)
        append_real_type(debugger, *text ? text : "$", &options);
    if (opens_type)
        is_whole = append_type_body(&debugger->program, &options, type, out);
    else
        append_name(is_type_name && type->kind == TYPE_TYPEDEF ? type->target : type, &options,
                    out);
    buffer_byte(out, '\n');
    return is_whole ||
           (debugger_goes_on(debugger) &&
            debugger_error(debugger, "The type was cut short at %d MiB.", MAX_BODY_TEXT >> 20));
}

bool whatis_command(struct debugger *debugger, const char *arguments)
{
    return show_type(debugger, arguments, false);
}

bool ptype_command(struct debugger *debugger, const char *arguments)
{
    return show_type(debugger, arguments, true);
}
