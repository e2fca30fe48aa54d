/* The settings that `set`, `show` and `with` know. */
#pragma once

#include <stddef.h>

#include "cmd/gdb/debugger.h"

enum setting_kind {
    SETTING_IGNORED,  /* it cannot matter to a core, or to output that is never paged */
    SETTING_UNHEEDED, /* it would change gdb's text, so setting it gives a warning */
    SETTING_GROUP,
    SETTING_SWITCH, /* a bool */
    SETTING_LIMIT,  /* a uint64_t, where 0 is unlimited */
    SETTING_DEPTH,  /* a uint64_t, where UINT64_MAX is unlimited */
    SETTING_TEXT,   /* a string */
    SETTING_CHOICE, /* a uint8_t, which counts in `choices` */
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
    const char *const *choices; /* ends in NULL */
};

#define OWN(member) .offset = offsetof(struct debugger, member)
#define SHARED(member) .offset = offsetof(struct settings, member), .is_in_settings = true

/* Ends in a zeroed row, as do the members of a group. */
extern const struct setting gdb_settings[], print_settings[];

/* Consumes one word. NULL if the table has no such setting. */
const struct setting *take_setting(const struct setting *table, const char **text);
/* "on", "off" and their like. Only the second prints an error. */
bool parse_switch(const char *text, bool *out);
bool read_switch(struct debugger *debugger, const char *text, bool *out);
/* Sets the place of a word, or of the only word that it begins, in a list that ends in NULL. */
bool read_choice(struct debugger *debugger, const char *text, const char *const *choices,
                 uint8_t *out);

/* The setting with a name such as "print elements", which must exist. */
const struct setting *setting_named(const char *name);
bool store_setting(struct debugger *debugger, const struct setting *setting, const char *value);

bool set_language(struct debugger *debugger, const char *value);
void get_language(struct debugger *debugger, struct buffer *out);
bool set_input_radix(struct debugger *debugger, const char *value);
void get_input_radix(struct debugger *debugger, struct buffer *out);
bool set_output_radix(struct debugger *debugger, const char *value);
void get_output_radix(struct debugger *debugger, struct buffer *out);
bool set_radix(struct debugger *debugger, const char *value);
bool show_radix_command(struct debugger *debugger);
bool set_charsets(struct debugger *debugger, const char *name);
bool set_host_charset(struct debugger *debugger, const char *name);
void get_host_charset(struct debugger *debugger, struct buffer *out);
bool set_target_charset(struct debugger *debugger, const char *name);
void get_target_charset(struct debugger *debugger, struct buffer *out);
bool set_wide_charset(struct debugger *debugger, const char *name);
void get_wide_charset(struct debugger *debugger, struct buffer *out);
bool set_endian(struct debugger *debugger, const char *value);
bool set_architecture(struct debugger *debugger, const char *name);
/* gdb's name for the program's processor. */
const char *debugger_architecture(struct debugger *debugger);
/* What an unheeded setting spoils. One that spoils all answers spoils expressions too. */
enum spoiled { SPOILS_EXPRESSIONS, SPOILS_ALL_ANSWERS };
/* Why the settings leave that unanswered; or NULL. */
const char *settings_refusal(const struct debugger *debugger, enum spoiled what);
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
