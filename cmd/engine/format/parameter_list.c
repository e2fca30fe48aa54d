#include "cmd/engine/format/type_name.h"
#include "dwarf/info/names.h"

/* As a template's argument is spelled: "char const**". */
static void append_canonical_parameter(const struct type *type, uint16_t language,
                                       struct buffer *out)
{
    AUTO_BUFFER plain = {0};
    AUTO_BUFFER canonical = {0};
    buffer_byte(&plain, '<');
    append_type_name(type_unqualified(type), language, &plain);
    buffer_byte(&plain, '>');
    append_canonical(buffer_text(&plain), &canonical);
    buffer_format(out, "%.*s", (int)canonical.size - 2, buffer_text(&canonical) + 1);
}

void append_parameter_list(const struct type *function, uint16_t language, bool is_lambda,
                           struct buffer *out)
{
    const char *separator = "", *qualifier = "";
    buffer_byte(out, '(');
    array_each (parameter, type_members(function)) {
        if (parameter->flags & MEMBER_IS_ARTIFICIAL) {
            qualifier =
                type_strip(parameter->type)->target->flags & TYPE_IS_CONST ? " const" : qualifier;
            continue;
        }
        buffer_string(out, separator);
        if (is_lambda)
            append_type_name(parameter->type, language, out);
        else
            append_canonical_parameter(parameter->type, language, out);
        separator = ", ";
    }
    if (function->flags & TYPE_IS_VARIADIC)
        buffer_format(out, "%s...", separator);
    else if (is_lambda && !*separator)
        buffer_string(out, "void");
    buffer_format(out, ")%s", qualifier);
}
