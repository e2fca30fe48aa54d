/* The settings that `set`, `show` and `with` know. */
#pragma once

#include "cmd/gdb/debugger.h"

enum setting_kind {
    SETTING_IGNORED,  /* it cannot matter to a core, or to output that is never paged */
    SETTING_UNHEEDED, /* it would change gdb's text, so setting it gives a warning */
    SETTING_GROUP,
    SETTING_SWITCH, /* a bool */
    SETTING_LIMIT,  /* a uint64_t, where 0 is unlimited */
    SETTING_DEPTH,  /* a uint64_t, where UINT64_MAX is unlimited */
    SETTING_TEXT,   /* a string */
    SETTING_OTHER,
};

struct setting {
    const char *spellings; /* as in struct command */
    enum setting_kind kind;
    const char *sentence; /* what `show` prints, with @ for the value */
    uint32_t offset;
    bool is_in_settings; /* the offset is in struct settings, not struct debugger */
    bool is_inverted;    /* a switch that is stored as its opposite */
    bool reaches_shell;  /* when `run` starts the program */
    bool (*set)(struct debugger *debugger, const char *value);
    void (*get)(struct debugger *debugger, struct buffer *out);
    const struct setting *members;
};

/* Ends in a zeroed row, as do the members of a group. */
extern const struct setting gdb_settings[], print_settings[];

/* Consumes one word. NULL if the table has no such setting. */
const struct setting *take_setting(const struct setting *table, const char **text);
bool read_switch(struct debugger *debugger, const char *text, bool *out);

/* `storage` is where the value goes: the setting's own place, or a copy of it. */
bool store_setting(struct debugger *debugger, const struct setting *setting, const char *value,
                   void *storage);

bool set_language(struct debugger *debugger, const char *value);
void get_language(struct debugger *debugger, struct buffer *out);
bool set_input_radix(struct debugger *debugger, const char *value);
void get_input_radix(struct debugger *debugger, struct buffer *out);
bool set_output_radix(struct debugger *debugger, const char *value);
void get_output_radix(struct debugger *debugger, struct buffer *out);
bool set_radix(struct debugger *debugger, const char *value);
bool show_radix_command(struct debugger *debugger);
bool set_logging(struct debugger *debugger, const char *value);
bool set_directories(struct debugger *debugger, const char *value);
void get_directories(struct debugger *debugger, struct buffer *out);
bool set_substitution(struct debugger *debugger, const char *value);
void get_substitutions(struct debugger *debugger, struct buffer *out);

/* A setting_reader, whose context is the debugger. */
bool describe_setting(void *context, const char *name, struct setting_facts *out);

bool set_command(struct debugger *debugger, const char *arguments);
bool show_command(struct debugger *debugger, const char *arguments);
bool unset_command(struct debugger *debugger, const char *arguments);
bool with_command(struct debugger *debugger, const char *arguments);
