#include "cmd/cli/handler.h"

#include <time.h>

struct handler handler_defaults(void)
{
    return (struct handler){.limits = {.seconds = 300, .megabytes = 4000},
                            .spool = {.megabytes = 500, .samples = 3}};
}

bool handler_take_option(void *context, int option, const char *value)
{
    static const struct option options[] = {HANDLER_OPTIONS};
    struct handler *handler = context;
    bool *const flags[HANDLER_OPTION_COUNT] = {[KEEP_ENVIRONMENT] = &handler->keeps_environment,
                                               [VALUES] = &handler->shows_values,
                                               [STRINGS] = &handler->shows_strings};
    if (flags[option]) {
        *flags[option] = true;
        return true;
    }
    if (option == SPOOL) {
        handler->spool.folder = value;
        return true;
    }
    uint32_t *const numbers[] = {[TIME_LIMIT] = &handler->limits.seconds,
                                 [MEMORY_LIMIT] = &handler->limits.megabytes,
                                 [SPOOL_SIZE] = &handler->spool.megabytes,
                                 [SAMPLES] = &handler->spool.samples};
    return take_positive(options[option].name, value, numbers[option]);
}

void handler_hide_values(const struct handler *handler, struct report_options *report)
{
    report->keeps_environment = handler->keeps_environment;
    report->format.hide_strings = !handler->shows_strings;
    if (!handler->shows_values && !handler->shows_strings && !report->locals)
        report_hide_values(report);
}

uint64_t handler_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}
