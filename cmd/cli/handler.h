/* What `capture` and `watch` have in common: they handle crashes with nobody looking on. */
#pragma once

#include "cmd/cli/options.h"
#include "cmd/spool/spool.h"
#include "core/base/child.h"

struct handler {
    struct child_limits limits;
    struct spool spool; /* its folder is NULL if there is none */
    bool shows_values, shows_strings, keeps_environment;
};

enum {
    TIME_LIMIT,
    MEMORY_LIMIT,
    SPOOL_SIZE,
    SAMPLES,
    SPOOL,
    VALUES,
    STRINGS,
    KEEP_ENVIRONMENT,
    HANDLER_OPTION_COUNT
};

/* The first rows of a subcommand's options. */
/* clang-format off */
#define HANDLER_OPTIONS \
    {"time-limit", required_argument, NULL, TIME_LIMIT}, \
    {"memory-limit", required_argument, NULL, MEMORY_LIMIT}, \
    {"spool-size", required_argument, NULL, SPOOL_SIZE}, \
    {"samples", required_argument, NULL, SAMPLES}, \
    {"spool", required_argument, NULL, SPOOL}, \
    {"values", no_argument, NULL, VALUES}, \
    {"strings", no_argument, NULL, STRINGS}, \
    {"keep-environment", no_argument, NULL, KEEP_ENVIRONMENT}
/* clang-format on */

struct handler handler_defaults(void);
/* As `take` of struct command_line, with a struct handler as the context. */
bool handler_take_option(void *context, int option, const char *value);
/* Leaves out of the report whatever the options did not ask for. */
void handler_hide_values(const struct handler *handler, struct report_options *report);
/* Now, in microseconds as the journal counts them. */
uint64_t handler_time(void);
