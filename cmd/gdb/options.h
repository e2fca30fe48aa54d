/* A command's options, such as `-elements 4`. Most stand for a setting, for that one command. */
#pragma once

#include "cmd/gdb/debugger.h"

/* A list of them ends in a zeroed row. Each has one of the three places for its value. */
struct command_option {
    const char *name;    /* without the minus; any start that no other name shares will do */
    const char *setting; /* its whole name */
    bool *flag;          /* takes no value */
    const char **text;   /* a word, or a quoted text; it lasts as long as the command */
};

enum option_ending {
    OPTIONS_NEED_DELIMITER, /* without a "--", what starts with a minus is an expression */
    OPTIONS_END_AT_UNKNOWN, /* an unknown option is the first operand */
    OPTIONS_REFUSE_UNKNOWN, /* it is an error, unless it follows a "--" */
};

/* Consumes the options, and a "--" after them. */
bool take_options(struct debugger *debugger, const char **text,
                  const struct command_option *options, enum option_ending ending);

/* The settings that options can change, put back at the end of the block. */
struct saved_settings {
    struct debugger *debugger;
    struct format_options print;
    struct frame_style frame_style;
    struct report_options report;
};

struct saved_settings save_settings(struct debugger *debugger);
void restore_settings(const struct saved_settings *saved);
#define AUTO_SAVED_SETTINGS                                                                        \
    __attribute__((unused)) CLEANUP(restore_settings) const struct saved_settings
