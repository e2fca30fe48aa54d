#include "cmd/systemd/since.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/array.h"

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR, MOST_DIGITS = 9 };

static const char *after_spaces(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

static bool is_only(const char *text, const char *word)
{
    return strncasecmp(text, word, strlen(word)) == 0 && !*after_spaces(text + strlen(word));
}

/* 0 if it is no unit. */
static time_t unit_seconds(const char *name, size_t length)
{
    static const struct {
        const char *names[5];
        time_t seconds;
    } units[] = {{{"s", "sec", "second", "seconds"}, 1},
                 {{"m", "min", "minute", "minutes"}, MINUTE},
                 {{"h", "hr", "hour", "hours"}, HOUR},
                 {{"d", "day", "days"}, DAY},
                 {{"w", "week", "weeks"}, (time_t)7 * DAY}};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        for (const char *const *known = units[i].names; *known; known++)
            if (strlen(*known) == length && strncmp(*known, name, length) == 0)
                return units[i].seconds;
    return 0;
}

/* "-1h30m", "2 days ago" or "10min". */
static bool parse_age(const char *text, time_t now, time_t *out)
{
    const char *const first = text + (*text == '-');
    *out = now;
    for (text = first; isdigit((unsigned char)*text) && *out > 0;) {
        const size_t digits = strspn(text, "0123456789");
        const char *unit = after_spaces(text + digits);
        const size_t length = strspn(unit, "abcdefghijklmnopqrstuvwxyz");
        if (digits > MOST_DIGITS || !unit_seconds(unit, length))
            return false;
        *out -= strtol(text, NULL, 10) * unit_seconds(unit, length);
        text = after_spaces(unit + length);
    }
    return text != first && (!*text || is_only(text, "ago"));
}

static bool parse_date(const char *text, time_t now, time_t *out)
{
    static const char *const formats[] = {"%F %T", "%FT%T", "%F %R", "%FT%R", "%F",
                                          "%T",    "%R",    "@%s",   "today", "yesterday"};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        struct tm date;
        localtime_r(&now, &date);
        date.tm_hour = date.tm_min = date.tm_sec = 0;
        date.tm_isdst = -1;
        date.tm_mday -= is_only(text, "yesterday");
        const char *rest = strptime(text, formats[i], &date);
        if (!rest)
            continue;
        rest = after_spaces(rest);
        const bool is_utc = is_only(rest, "UTC") || is_only(rest, "Z");
        if (is_utc || !*rest) {
            *out = is_utc ? timegm(&date) : mktime(&date);
            return true;
        }
    }
    return false;
}

bool since_parse(const char *text, time_t now, time_t *out)
{
    text = after_spaces(text);
    *out = now;
    return is_only(text, "now") || parse_date(text, now, out) || parse_age(text, now, out);
}
