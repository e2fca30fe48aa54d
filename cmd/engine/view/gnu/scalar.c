/* Classes that wrap one number: error codes, times and the results of comparisons. */
#include <stdlib.h>

#include "cmd/engine/view/gnu/gnu.h"

void gnu_error_code(struct view *view, struct value object)
{
    view_error_code(view, gnu_class_name(view, object.type),
                    (int32_t)view_number_at(view, object, "_M_value"),
                    view_member(view, object, "_M_cat"));
}

bool gnu_predates_gcc_13(struct program *program)
{
    static const char stem[] = "libstdc++.so.6.0.";
    array_each (module, &program->process.modules) {
        const char *name = strstr((*module)->path ?: "", stem);
        if (name)
            return strtoul(name + strlen(stem), NULL, 10) < 31;
    }
    return false;
}

void gnu_duration(struct view *view, struct value object)
{
    view_expect(view, !gnu_predates_gcc_13(view->context->program));
    view_duration(view, object.type, view_member(view, object, "__r"));
}

void gnu_time_point(struct view *view, struct value object)
{
    const struct value duration = view_member(view, object, "__d");
    view_expect(view, !gnu_predates_gcc_13(view->context->program));
    view_time_point(view, object.type, duration, view_member(view, duration, "__r"));
}

/* Unordered was 2, and is -128 since GCC 16. */
void gnu_ordering(struct view *view, struct value object)
{
    const int8_t order = (int8_t)view_number_at(view, object, "_M_value");
    const char *name = object.type->name;
    const bool is_unordered = strstr(name, "partial") && (order == 2 || order == INT8_MIN);
    view_check(view, is_unordered || abs(order) <= 1, "it is none of its values");
    view_heading(view, "%s::%s", name,
                 is_unordered             ? "unordered"
                 : order < 0              ? "less"
                 : order > 0              ? "greater"
                 : strstr(name, "strong") ? "equal"
                                          : "equivalent");
}
