/* Classes that wrap one number: error codes, durations and the results of comparisons. */
#include <inttypes.h>
#include <stdlib.h>

#include "cmd/engine/view/gnu/gnu.h"

/* The library's own categories are known by name only where it has DWARF. */
void gnu_error_code(struct view *view, struct value object)
{
    const int32_t code = (int32_t)view_number_at(view, object, "_M_value");
    const struct value pointer = view_member(view, object, "_M_cat");
    const struct type *type = view_target(view, pointer);
    const uint64_t address = view_number(view, pointer);
    struct value category = value_at(type, address);
    view_word(view, address);
    if (view_failed(view))
        return;
    value_dynamic(view->context, category, &category);
    const char *name = type_strip(category.type)->name ?: "?",
               *own = gnu_class_name(view, object.type);
    const bool is_generic = strcmp(name, "(anonymous namespace)::generic_error_category") == 0,
               is_system = strcmp(name, "(anonymous namespace)::system_error_category") == 0;
    const char *symbol = code && (is_generic || is_system) ? strerrorname_np(code) : NULL;
    name = is_generic ? "\"generic\"" : is_system ? "\"system\"" : name;
    if (!code && (strcmp(own, "std::error_code") == 0 ? is_system : is_generic))
        view_heading(view, "%s = { }", own);
    else if (symbol)
        view_heading(view, "%s = {%s: %s}", own, name, symbol);
    else
        view_heading(view, "%s = {%s: %" PRId32 "}", own, name, code);
}

/* gdb takes its printers from the library that the process loaded, and durations have had one since
 * GCC 13, whose library is libstdc++.so.6.0.31. */
static bool predates_duration_printer(struct program *program)
{
    static const char stem[] = "libstdc++.so.6.0.";
    array_each (module, &program->process.modules) {
        const char *name = strstr((*module)->path ?: "", stem);
        if (name)
            return strtoul(name + strlen(stem), NULL, 10) < 31;
    }
    return false;
}

static const char *unit_of(struct view *view, uint64_t numerator, uint64_t denominator)
{
    static const struct {
        uint64_t numerator, denominator;
        const char *name;
    } units[] = {{1, 1000000000, "ns"}, {1, 1000000, "us"}, {1, 1000, "ms"}, {1, 1, "s"},
                 {60, 1, "min"},        {3600, 1, "h"},     {86400, 1, "d"}};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (units[i].numerator == numerator && units[i].denominator == denominator)
            return units[i].name;
    if (denominator == 1)
        return arena_format(view->context->arena, "[%" PRIu64 "]s", numerator);
    return arena_format(view->context->arena, "[%" PRIu64 "/%" PRIu64 "]s", numerator, denominator);
}

/* The period is read from the name, because DWARF often only declares std::ratio. */
void gnu_duration(struct view *view, struct value object)
{
    static const char opening[] = "std::ratio<";
    const char *period = strstr(object.type->name, opening);
    if (!view_expect(view, period && !predates_duration_printer(view->context->program)) || !period)
        return;
    char *end;
    const uint64_t numerator = strtoull(period + strlen(opening), &end, 10);
    const char *comma = strchr(end, ',');
    view->kind = VIEW_VALUE;
    view->heading = "std::chrono::duration = { ";
    view->inner = view_member(view, object, "__r");
    view->trailer =
        arena_format(view->context->arena, "%s }",
                     unit_of(view, numerator, comma ? strtoull(comma + 1, NULL, 10) : 1));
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
