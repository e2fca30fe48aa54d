/* The text of C++'s error codes and durations. */
#include <inttypes.h>
#include <stdlib.h>

#include "cmd/engine/view/standard.h"

/* The library's own categories are known by name only where it has DWARF. */
void view_error_code(struct view *view, const char *own, int32_t code, struct value pointer)
{
    const struct type *type = view_target(view, pointer);
    const uint64_t address = view_number(view, pointer);
    struct value category = value_at(type, address);
    view_word(view, address);
    if (view_failed(view))
        return;
    value_dynamic(view->context, category, &category);
    const char *name = type_strip(category.type)->name ?: "?";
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
void view_duration(struct view *view, const struct type *type, struct value count)
{
    static const char opening[] = "std::ratio<";
    const char *period = strstr(view_type_name(view, type), opening);
    if (!view_expect(view, period) || !period)
        return;
    char *end;
    const uint64_t numerator = strtoull(period + strlen(opening), &end, 10);
    const char *comma = strchr(end, ',');
    view->kind = VIEW_VALUE;
    view->heading = "std::chrono::duration = { ";
    view->inner = count;
    view->trailer =
        arena_format(view->context->arena, "%s }",
                     unit_of(view, numerator, comma ? strtoull(comma + 1, NULL, 10) : 1));
}
