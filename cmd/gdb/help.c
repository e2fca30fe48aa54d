/* help, and the completion of a line. Both read the tables of commands. */
#include <glob.h>

#include "cmd/gdb/commands.h"
#include "cmd/gdb/extension.h"
#include "cmd/gdb/script.h"
#include "cmd/gdb/setting.h"

static void list_commands(struct debugger *debugger, const struct command *table,
                          const char *prefix)
{
    for (; table->spellings; table++) {
        if (!table->help)
            continue;
        buffer_string(&debugger->out, prefix);
        append_command_name(table->spellings, &debugger->out);
        buffer_format(&debugger->out, " -- %s\n", table->help);
    }
}

static void describe_user_command(struct debugger *debugger, const struct user_command *command)
{
    if (!command->help.size)
        debugger_print(debugger, "User-defined.");
    for (struct cursor in = cursor_over(buffer_span(&command->help)); cursor_left(&in);)
        debugger_print(debugger, "%s", cursor_string(&in));
}

bool help_command(struct debugger *debugger, const char *arguments)
{
    const char *name = arguments;
    if (!*arguments) {
        list_commands(debugger, gdb_commands, "");
        array_each (own, &debugger->control.user_commands)
            debugger_print(debugger, "%s -- %s", own->name,
                           own->help.size ? (const char *)own->help.data : "User-defined.");
        return true;
    }
    const struct alias *alias = take_alias(debugger, &arguments);
    if (alias) {
        debugger_print(debugger, "alias %s = %s", alias->name, alias->command);
        return true;
    }
    const struct user_command *own = take_user_command(debugger, &arguments);
    if (own) {
        describe_user_command(debugger, own);
        return true;
    }
    const bool is_info = take_spellings(&arguments, "inf|o i");
    if (is_info && !*arguments) {
        list_commands(debugger, info_commands, "info ");
        return true;
    }
    const struct command *command =
        take_command(is_info ? info_commands : gdb_commands, &arguments);
    if (!command)
        return undefined_command(debugger, is_info ? "info " : "", arguments);
    if (command->help)
        debugger_print(debugger, "%s", command->help);
    else
        debugger_print(debugger, "There is no help for \"%s\".", name);
    return true;
}

void completions_offer(struct completions *completions, const char *name)
{
    if (strncmp(name, completions->word, strlen(completions->word)) == 0)
        array_push(&completions->matches, arena_string(&completions->arena, name));
}

/* They are sorted, so the first and the last share what all do. */
size_t completions_shared_length(const struct completions *completions)
{
    const char *first = completions->matches.items[0], *last = *array_last(&completions->matches);
    size_t length = 0;
    while (first[length] && first[length] == last[length])
        length++;
    return length;
}

void completions_deinit(struct completions *completions)
{
    array_deinit(&completions->matches);
    arena_deinit(&completions->arena);
}

static void offer_spelling(struct completions *out, const char *spellings)
{
    AUTO_BUFFER name = {0};
    append_command_name(spellings, &name);
    completions_offer(out, buffer_text(&name));
}

static bool is_last_word(const char *text)
{
    return !text[command_word_length(text)];
}

static void complete_file(const char *text, struct completions *out)
{
    AUTO_BUFFER pattern = {0};
    for (out->word = text; *text; text++)
        buffer_format(&pattern, "%s%c", strchr("*?[\\", *text) ? "\\" : "", *text);
    buffer_byte(&pattern, '*');
    glob_t found = {0};
    glob(buffer_text(&pattern), GLOB_MARK, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        completions_offer(out, found.gl_pathv[i]);
    globfree(&found);
}

static void complete_setting(const char *text, struct completions *out)
{
    const struct setting *table = gdb_settings;
    while (table && !is_last_word(text)) {
        const struct setting *group = take_setting(table, &text);
        table = group ? group->members : NULL;
    }
    for (out->word = text; table && table->spellings; table++)
        if (table->members || table->sentence)
            offer_spelling(out, table->spellings);
}

/* Moves past what `thread apply` and `frame apply` take before their command. */
static const char *skip_apply_words(const char *text)
{
    while (!is_last_word(text)) {
        if (strchr("-0123456789", *text)) {
            text = next_word(text);
        } else if (!take_spellings(&text, "a|pply all level")) {
            break;
        }
    }
    return text;
}

static void complete_command_name(struct debugger *debugger, const struct command *table,
                                  const char *text, struct completions *out)
{
    out->word = text;
    for (const struct command *command = table; command->spellings; command++)
        if (command->help)
            offer_spelling(out, command->spellings);
    array_each (own, &debugger->control.user_commands)
        if (table == gdb_commands)
            completions_offer(out, own->name);
    array_each (alias, &debugger->control.aliases)
        if (table == gdb_commands)
            completions_offer(out, alias->name);
}

static void complete_from(struct debugger *debugger, const char *text, struct completions *out)
{
    const struct command *table = gdb_commands;
    while (!is_last_word(text)) {
        if (table == gdb_commands && take_spellings(&text, "inf|o i")) {
            table = info_commands;
            continue;
        }
        const struct command *command = take_command(table, &text);
        switch (command ? command->completion : COMPLETE_NOTHING) {
        case COMPLETE_COMMAND:
            table = gdb_commands;
            text = skip_apply_words(text);
            continue;
        case COMPLETE_FILE:
            complete_file(text, out);
            return;
        case COMPLETE_EXPRESSION:
            complete_expression(debugger, text, out);
            return;
        case COMPLETE_SETTING:
            complete_setting(text, out);
            return;
        default:
            return;
        }
    }
    complete_command_name(debugger, table, text, out);
}

void complete_line(struct debugger *debugger, const char *line, struct completions *out)
{
    string_array *matches = &out->matches;
    out->word = line;
    if (!debugger->extension || !debugger->extension->complete(line, out))
        complete_from(debugger, skip_spaces(line), out);
    array_sort(matches, compare_strings);
    size_t kept = 0;
    array_each (match, matches)
        if (!kept || strcmp(*match, matches->items[kept - 1]) != 0)
            matches->items[kept++] = *match;
    matches->count = kept;
}

bool complete_command(struct debugger *debugger, const char *line)
{
    CLEANUP(completions_deinit) struct completions found = {0};
    complete_line(debugger, line, &found);
    array_each (match, &found.matches)
        debugger_print(debugger, "%.*s%s", (int)(found.word - line), line, *match);
    return true;
}
