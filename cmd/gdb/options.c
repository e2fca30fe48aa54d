#include "cmd/gdb/options.h"

#include "cmd/gdb/setting.h"

struct saved_settings save_settings(struct debugger *debugger)
{
    return (struct saved_settings){debugger, debugger->print, debugger->frame_style,
                                   debugger->settings->report};
}

void restore_settings(const struct saved_settings *saved)
{
    saved->debugger->print = saved->print;
    saved->debugger->frame_style = saved->frame_style;
    saved->debugger->settings->report = saved->report;
}

static bool is_delimiter(const char *text)
{
    return strncmp(text, "--", 2) == 0 && strchr(SPACES, text[2]);
}

static bool has_delimiter(const char *text)
{
    if (*text != '-')
        return false;
    while (*text && !is_delimiter(text))
        text = next_word(text);
    return *text;
}

static const char *take_text(struct debugger *debugger, const char **text)
{
    AUTO_BUFFER word = {0};
    take_quoted_word(text, &word);
    return arena_string(&debugger->scratch, buffer_text(&word));
}

/* "on" may be left out. */
static bool take_switch(struct debugger *debugger, const char **text,
                        const struct command_option *option, bool is_delimited)
{
    const struct setting *setting = setting_named(option->setting);
    AUTO_FREE char *word = string_trimmed(*text, strcspn(*text, SPACES));
    bool is_on;
    if (*word && parse_switch(word, &is_on)) {
        *text = next_word(*text);
        return store_setting(debugger, setting, word);
    }
    if (is_delimited && *word != '-')
        return debugger_error(debugger, "Value given for `-%s' is not a boolean: %s", option->name,
                              word);
    return store_setting(debugger, setting, "on");
}

static bool take_value(struct debugger *debugger, const char **text,
                       const struct command_option *option, bool is_delimited)
{
    if (option->flag) {
        *option->flag = true;
        return true;
    }
    const bool is_missing = !**text || is_delimiter(*text);
    if (option->text && is_missing)
        return debugger_error(debugger, "-%s requires an argument", option->name);
    if (option->text) {
        *option->text = take_text(debugger, text);
        return true;
    }
    const struct setting *setting = setting_named(option->setting);
    if (setting->kind == SETTING_SWITCH || setting->kind == SETTING_IGNORED)
        return take_switch(debugger, text, option, is_delimited);
    return store_setting(debugger, setting, is_missing ? "" : take_text(debugger, text));
}

/* Returns how many options the word may stand for. */
static size_t find_option(const struct command_option *options, const char *word,
                          const struct command_option **out)
{
    const size_t length = strcspn(word, SPACES);
    size_t matches = 0;
    for (; options->name; options++) {
        if (strncmp(options->name, word, length) != 0)
            continue;
        *out = options;
        if (!options->name[length])
            return 1;
        matches++;
    }
    return matches;
}

bool take_options(struct debugger *debugger, const char **text,
                  const struct command_option *options, enum option_ending ending)
{
    const bool is_delimited = has_delimiter(*text);
    if (ending == OPTIONS_NEED_DELIMITER && !is_delimited)
        return true;
    while (!is_delimiter(*text)) {
        const struct command_option *option = NULL;
        const size_t matches = **text == '-' ? find_option(options, *text + 1, &option) : 0;
        if (matches > 1)
            return debugger_error(debugger, "Ambiguous option at: %s", *text);
        if (!matches && (ending == OPTIONS_END_AT_UNKNOWN ||
                         (ending == OPTIONS_REFUSE_UNKNOWN && **text != '-')))
            return true;
        if (!matches)
            return debugger_error(debugger, "Unrecognized option at: %s", *text);
        *text = next_word(*text);
        if (!take_value(debugger, text, option, ending == OPTIONS_NEED_DELIMITER))
            return false;
    }
    *text = next_word(*text);
    return true;
}
