/* set, show and with. */
#include "cmd/gdb/commands.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/setting.h"
#include "cmd/gdb/shell.h"
#include "cmd/gdb/values.h"
#include "core/base/version.h"

bool parse_switch(const char *text, bool *out)
{
    const bool is_on = !*text || take_keyword(&text, "on") || take_keyword(&text, "1") ||
                       take_keyword(&text, "y|es") || take_keyword(&text, "e|nable");
    if (!is_on && !take_keyword(&text, "of|f") && !take_keyword(&text, "0") &&
        !take_keyword(&text, "n|o") && !take_keyword(&text, "d|isable"))
        return false;
    *out = is_on;
    return true;
}

bool read_switch(struct debugger *debugger, const char *text, bool *out)
{
    return parse_switch(text, out) || debugger_error(debugger, "\"on\" or \"off\" expected.");
}

bool read_choice(struct debugger *debugger, const char *text, const char *const *choices,
                 uint8_t *out)
{
    AUTO_BUFFER all = {0};
    size_t matches = 0;
    uint8_t found = 0;
    for (uint8_t i = 0; choices[i]; i++) {
        buffer_format(&all, "%s%s", i ? ", " : "", choices[i]);
        if (strncmp(choices[i], text, strlen(text)) != 0)
            continue;
        found = i;
        if (strcmp(choices[i], text) == 0) {
            matches = 1;
            break;
        }
        matches++;
    }
    if (!*text)
        return debugger_error(debugger, "Requires an argument. Valid arguments are %s.",
                              buffer_text(&all));
    if (matches != 1)
        return debugger_error(debugger,
                              matches ? "Ambiguous item \"%s\"." : "Undefined item: \"%s\".", text);
    *out = found;
    return true;
}

static bool read_limit(struct debugger *debugger, const char *text, uint64_t unlimited,
                       uint64_t *out)
{
    int64_t number;
    const char *rest = text;
    if (!*text)
        return debugger_error(debugger,
                              "Argument required (integer to set it to, or \"unlimited\").");
    if (take_keyword(&rest, "u|nlimited") && !*rest)
        number = (int64_t)unlimited;
    else if (!debugger_evaluate_integer(debugger, text, &number))
        return false;
    if (number < -1 && unlimited)
        return debugger_error(debugger, "only -1 is allowed to set as unlimited");
    if (number < 0 && number != (int64_t)unlimited)
        return debugger_error(debugger, "integer %jd out of range", number);
    *out = (uint64_t)number;
    return true;
}

const struct setting *take_setting(const struct setting *table, const char **text)
{
    return take_row(text, table, sizeof *table);
}

const struct setting *setting_named(const char *name)
{
    const struct setting *setting = take_setting(gdb_settings, &name);
    while (*name)
        setting = take_setting(setting->members, &name);
    return setting;
}

/* Consumes its words. It is a group only if no word follows. NULL after an error. */
static const struct setting *find_setting(struct debugger *debugger, const char *verb,
                                          const char **text)
{
    AUTO_BUFFER kind = {0};
    buffer_format(&kind, "%s ", verb);
    for (const struct setting *table = gdb_settings, *setting;; table = setting->members) {
        setting = take_setting(table, text);
        if (!setting)
            undefined_command(debugger, buffer_text(&kind), *text);
        if (!setting || !setting->members || !**text)
            return setting;
        append_command_name(setting->spellings, &kind);
        buffer_byte(&kind, ' ');
    }
}

static void *storage_of(struct debugger *debugger, const struct setting *setting)
{
    return (setting->is_in_settings ? (char *)debugger->settings : (char *)debugger) +
           setting->offset;
}

static uint64_t unlimited_of(const struct setting *setting)
{
    return setting->kind == SETTING_DEPTH ? UINT64_MAX : 0;
}

bool store_setting(struct debugger *debugger, const struct setting *setting, const char *value)
{
    void *storage = storage_of(debugger, setting);
    if (setting->reaches_shell && !may_use_shell(debugger))
        return false;
    if (setting->set)
        return setting->set(debugger, value);
    switch (setting->kind) {
    case SETTING_GROUP:
        return debugger_error(debugger, "Argument required (the name of a setting).");
    case SETTING_SWITCH:
        if (!read_switch(debugger, value, storage))
            return false;
        *(bool *)storage ^= setting->is_inverted;
        return true;
    case SETTING_LIMIT:
    case SETTING_DEPTH:
        return read_limit(debugger, value, unlimited_of(setting), storage);
    case SETTING_CHOICE:
        return read_choice(debugger, value, setting->choices, storage);
    case SETTING_TEXT:
        *(const char **)storage = debugger_keep(debugger, value);
        return true;
    case SETTING_UNHEEDED:
        debugger_warn(debugger, "that setting has no effect in fastbt.");
        return true;
    default:
        return true;
    }
}

/* Appends it as `show` words it. */
static void append_value(struct debugger *debugger, const struct setting *setting,
                         struct buffer *out)
{
    const void *storage = storage_of(debugger, setting);
    if (setting->get)
        setting->get(debugger, out);
    else if (setting->kind == SETTING_SWITCH)
        buffer_string(out, *(const bool *)storage != setting->is_inverted ? "on" : "off");
    else if (setting->kind == SETTING_CHOICE)
        buffer_string(out, setting->choices[*(const uint8_t *)storage]);
    else if (setting->kind == SETTING_TEXT)
        buffer_string(out, *(const char *const *)storage);
    else if (*(const uint64_t *)storage == unlimited_of(setting))
        buffer_string(out, "unlimited");
    else
        buffer_decimal(out, *(const uint64_t *)storage);
}

/* As `set` takes it: without a unit, or what "auto" stands for. */
static const char *plain_value(struct debugger *debugger, const struct setting *setting,
                               struct buffer *text)
{
    append_value(debugger, setting, text);
    if (setting->get && strncmp(buffer_text(text), "auto; ", strlen("auto; ")) == 0)
        return "auto";
    if (setting->kind == SETTING_LIMIT)
        text->size = strcspn(buffer_text(text), " ");
    return buffer_text(text);
}

bool describe_setting(void *context, const char *name, struct setting_facts *out)
{
    struct debugger *debugger = context;
    const struct setting *setting = take_setting(gdb_settings, &name);
    while (setting && setting->members)
        setting = take_setting(setting->members, &name);
    if (!setting || !setting->sentence || *name)
        return false;
    AUTO_BUFFER shown = {0};
    const char *text = plain_value(debugger, setting, &shown);
    const bool is_radix = setting->set == set_input_radix || setting->set == set_output_radix;
    *out = (struct setting_facts){.text = debugger_keep(debugger, text), .is_number = true};
    if (setting->kind == SETTING_SWITCH)
        out->number = strcmp(text, "on") == 0;
    else if (setting->kind == SETTING_LIMIT || setting->kind == SETTING_DEPTH || is_radix)
        out->number = *text == 'u' ? (int64_t)unlimited_of(setting) : strtoll(text, NULL, 10);
    else
        out->is_number = false;
    out->is_signed = setting->kind != SETTING_LIMIT && !is_radix;
    return true;
}

bool set_command(struct debugger *debugger, const char *arguments)
{
    const char *rest = arguments;
    if (take_spellings(&rest, "var|iable"))
        return assignment_command(debugger, rest);
    if (!take_setting(gdb_settings, &rest))
        return assignment_command(debugger, arguments);
    const struct setting *setting = find_setting(debugger, "set", &arguments);
    return setting && store_setting(debugger, setting, arguments);
}

static void show_one(struct debugger *debugger, const struct setting *setting)
{
    const int before = (int)strcspn(setting->sentence, "@");
    buffer_format(&debugger->out, "%.*s", before, setting->sentence);
    append_value(debugger, setting, &debugger->out);
    buffer_format(&debugger->out, "%s\n", setting->sentence + before + 1);
}

static void show_table(struct debugger *debugger, const struct setting *table, const char *prefix)
{
    for (const struct setting *setting = table; setting->spellings; setting++) {
        AUTO_BUFFER name = {0};
        buffer_format(&name, "%s%s", prefix, *prefix ? " " : "");
        append_command_name(setting->spellings, &name);
        if (setting->members) {
            show_table(debugger, setting->members, buffer_text(&name));
        } else if (setting->sentence) {
            buffer_format(&debugger->out, "%s:  ", buffer_text(&name));
            show_one(debugger, setting);
        }
    }
}

bool show_command(struct debugger *debugger, const char *arguments)
{
    const char *name = arguments;
    if (!*arguments) {
        show_table(debugger, gdb_settings, "");
        return true;
    }
    if (take_spellings(&arguments, "vers|ion")) {
        buffer_string(&debugger->out, "fastbt " FASTBT_VERSION "\n");
        return true;
    }
    if (take_spellings(&arguments, "arc|hitecture")) {
        debugger_print(debugger, "The target architecture is set to \"auto\" (currently \"%s\").",
                       debugger_architecture(debugger));
        return true;
    }
    if (take_spellings(&arguments, "end|ian")) {
        const bool is_big = program_target(debugger_program(debugger))->arch->is_big_endian;
        debugger_print(debugger,
                       "The target endianness is set automatically (currently %s endian).",
                       is_big ? "big" : "little");
        return true;
    }
    if (take_spellings(&arguments, "conv|enience"))
        return show_convenience_command(debugger);
    if (take_spellings(&arguments, "env|ironment"))
        return show_environment_command(debugger, arguments);
    if (take_spellings(&arguments, "cha|rset"))
        return show_command(debugger, "host-charset") && show_command(debugger, "target-charset") &&
               show_command(debugger, "target-wide-charset");
    if (take_spellings(&arguments, "rad|ix"))
        return show_radix_command(debugger);
    if (take_spellings(&arguments, "va|lues"))
        return show_values_command(debugger, arguments);
    const struct setting *setting = find_setting(debugger, "show", &arguments);
    if (setting && setting->members)
        show_table(debugger, setting->members, name);
    else if (setting && setting->sentence)
        show_one(debugger, setting);
    else if (setting)
        debugger_print(debugger, "\"%s\" has no effect in fastbt.", name);
    return setting;
}

/* The first "--" that stands alone. */
static const char *find_delimiter(const char *text)
{
    const char *at = text;
    while ((at = strstr(at, "--")) &&
           !(at > text && strchr(SPACES, at[-1]) && strchr(SPACES, at[2])))
        at++;
    return at;
}

/* A value that was shown is decimal, whatever the input radix. */
static void restore(struct debugger *debugger, const struct setting *setting, const char *shown)
{
    const uint32_t radix = debugger->input_radix;
    debugger->input_radix = 0;
    store_setting(debugger, setting, shown);
    debugger->input_radix = debugger->input_radix ?: radix;
}

bool with_command(struct debugger *debugger, const char *arguments)
{
    if (!*arguments)
        return debugger_error(debugger, "Missing arguments.");
    if (strncmp(arguments, "--", 2) == 0)
        return debugger_error(debugger, "Missing setting before '--' delimiter");
    const char *delimiter = find_delimiter(arguments);
    const char *command =
        delimiter && delimiter[2] ? delimiter + 2 : buffer_text(&debugger->control.last_command);
    if (!*command)
        return debugger_error(debugger, "No previous command to relaunch");
    AUTO_FREE char *words =
        string_trimmed(arguments, delimiter ? (size_t)(delimiter - arguments) : strlen(arguments));
    const char *value = words;
    const struct setting *setting = find_setting(debugger, "set", &value);
    if (setting && setting->set && (setting->set == set_substitution || !setting->sentence))
        return debugger_error(debugger, "Cannot use this setting with the \"with\" command");
    if (!setting)
        return false;
    AUTO_BUFFER shown = {0};
    const char *before = setting->sentence ? plain_value(debugger, setting, &shown) : NULL;
    if (!store_setting(debugger, setting, value))
        return false;
    const bool succeeded = run_command(debugger, command);
    if (before)
        restore(debugger, setting, before);
    return succeeded;
}
