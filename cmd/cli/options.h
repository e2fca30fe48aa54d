/* The options that several subcommands share, and the loop that reads a command line. */
#pragma once

#include <getopt.h>

#include "cmd/settings.h"

/* Which of the shared options a subcommand takes. */
enum option_groups {
    FILE_OPTIONS = 1, /* where files are found */
    RULES_OPTION = 8,
    FORM_OPTIONS = 32,                                /* how much of a text report is shown */
    REPORT_OPTIONS = 2 | RULES_OPTION | FORM_OPTIONS, /* what a backtrace shows */
    JSON_OPTION = 4,
    PERF_MAP_OPTION = 16, /* for commands that read one process */
};

struct command_line {
    const char *name; /* as in "fastbt NAME --help"; "" for the main command */
    const char *help;
    unsigned groups;
    const char *short_options;
    const struct option *options; /* its own, ending in a zeroed one; their values are below 256 */
    bool allows_one_dash;
    bool ends_at_operand; /* the words after the first operand are no options */
    /* Takes one of its own options. False, after saying why, if the value is wrong. */
    bool (*take)(void *context, int option, const char *value);
    void *context;
    const char *version; /* what --version prints; NULL for the usual line */
};

/* False if the program should end now, with `*status`: after --help, or on wrong usage. */
bool settings_read(struct settings *settings, const struct command_line *line, int count,
                   char **words, enum status *status);
/* Says what is wrong and where help is. */
enum status wrong_usage(const struct command_line *line, const char *format, ...) PRINTF_LIKE(2, 3);
/* The position of a long option's value among three words; or -1, after saying why. */
int choice_of(const char *option, const char *value, const char *const words[3]);
/* A whole decimal number. */
bool parse_count(const char *text, uint64_t *out);
/* The value of a long option. False, after saying why, unless it is a positive number. */
bool take_positive(const char *option, const char *value, uint32_t *out);
