/* The text of C++'s error codes, durations and time points. */
#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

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

/* In seconds. */
struct period {
    uint64_t numerator, denominator;
};

static const char *unit_of(struct view *view, struct period period)
{
    const uint64_t numerator = period.numerator, denominator = period.denominator;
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

/* It is read from a duration's name, because DWARF often only declares std::ratio. */
static struct period period_of(struct view *view, const struct type *duration)
{
    static const char opening[] = "std::ratio<";
    const char *period = strstr(view_type_name(view, duration), opening);
    if (!view_expect(view, period) || !period)
        return (struct period){1, 1};
    char *end;
    const uint64_t numerator = strtoull(period + strlen(opening), &end, 10);
    const char *comma = strchr(end, ',');
    return (struct period){numerator, comma ? strtoull(comma + 1, NULL, 10) : 1};
}

void view_duration(struct view *view, const struct type *type, struct value count)
{
    view->kind = VIEW_VALUE;
    view->heading = "std::chrono::duration = { ";
    view->inner = count;
    view->trailer =
        arena_format(view->context->arena, "%s }", unit_of(view, period_of(view, type)));
}

/* " [1970-01-01 00:30:00]"; empty unless it is a whole count, in the years 1 to 9999. */
static const char *date_of(struct view *view, struct value count, struct period period,
                           int64_t epoch)
{
    const int64_t first = -62135596800, last = 253402300799;
    __int128 ticks;
    if (type_strip(count.type)->kind != TYPE_INTEGER || !period.denominator ||
        !value_number(view->context, count, &ticks) ||
        __builtin_mul_overflow(ticks, period.numerator, &ticks))
        return "";
    const __int128 seconds = ticks / period.denominator - (ticks % period.denominator < 0);
    struct tm date;
    if (seconds < first - epoch || seconds > last - epoch ||
        !gmtime_r(&(time_t){(time_t)(seconds + epoch)}, &date))
        return "";
    return arena_format(view->context->arena, " [%04d-%02d-%02d %02d:%02d:%02d]",
                        date.tm_year + 1900, date.tm_mon + 1, date.tm_mday, date.tm_hour,
                        date.tm_min, date.tm_sec);
}

void view_time_point(struct view *view, const struct type *type, struct value duration,
                     struct value count)
{
    static const struct {
        const char *clock, *name;
        bool has_date; /* it has a known epoch, and counts no leap seconds */
        int64_t epoch; /* in seconds since 1970 */
    } clocks[] = {
        {"std::chrono::_V2::system_clock", "sys_time", .has_date = true},
        {"std::chrono::system_clock", "sys_time", .has_date = true},
        {"std::chrono::local_t", "local_time", .has_date = true},
        {"std::filesystem::__file_clock", "file_time", true, 6437664000}, /* bits/chrono.h */
        {"std::chrono::utc_clock", .name = "utc_time"},
        {"std::chrono::gps_clock", .name = "gps_time"},
        {"std::chrono::tai_clock", .name = "tai_time"},
    };
    const char *clock = view_type_name(view, type_strip(view_type_argument(view, type, 0)));
    const struct period period = period_of(view, type_strip(duration.type));
    const char *date = "";
    view->kind = VIEW_VALUE;
    view->inner = count;
    view_heading(view, "%s time_point = { ", clock);
    for (size_t i = 0; i < COUNT_OF(clocks); i++)
        if (strcmp(clock, clocks[i].clock) == 0) {
            view_heading(view, "std::chrono::%s = { ", clocks[i].name);
            date = clocks[i].has_date ? date_of(view, count, period, clocks[i].epoch) : "";
        }
    view->trailer = arena_format(view->context->arena, "%s%s }", unit_of(view, period), date);
}
