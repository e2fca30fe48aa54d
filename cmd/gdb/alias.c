/* Aliases: a word that stands for a command and its first arguments. */
#include "cmd/gdb/commands.h"
#include "cmd/gdb/script.h"

const struct alias *take_alias(struct debugger *debugger, const char **text)
{
    const uint64_t number = take_numbered(&debugger->control.alias_numbers, text);
    return number ? &debugger->control.aliases.items[number - 1] : NULL;
}

/* An abbreviation is no command's name, unless it is listed as one. */
static bool is_taken(struct debugger *debugger, const char *name)
{
    const char *rest = name;
    if (take_alias(debugger, &rest) || take_user_command(debugger, &rest))
        return true;
    const struct command *command = take_command(gdb_commands, &rest);
    AUTO_FREE char *longer = string_format(" %s ", name);
    AUTO_BUFFER names = {0};
    buffer_byte(&names, ' ');
    for (const char *at = command ? command->spellings : ""; *at; at++)
        if (*at != '|')
            buffer_byte(&names, (uint8_t)*at);
    buffer_byte(&names, ' ');
    return strstr(buffer_text(&names), longer);
}

bool alias_command(struct debugger *debugger, const char *arguments)
{
    /* It would carry the program's text to a later `shell`. */
    if (debugger->control.inserted_texts)
        return debugger_error(debugger,
                              "No alias is made once eval has inserted text by %%s or %%c.");
    take_keyword(&arguments, "-a");
    take_keyword(&arguments, "--");
    const char *equals = strchr(arguments, '=');
    const char *command = equals ? skip_spaces(equals + 1) : "", *rest = command;
    if (!*command || equals == arguments)
        return debugger_error(debugger, "Usage: alias [-a] [--] ALIAS = COMMAND [DEFAULT-ARGS...]");
    AUTO_FREE char *name = string_trimmed(arguments, (size_t)(equals - arguments));
    if (name[command_word_length(name)] || strpbrk(name, "|!"))
        return debugger_error(debugger, "An alias is named by one word, not \"%s\".", name);
    if (is_taken(debugger, name))
        return debugger_error(debugger, "Alias already exists: %s", name);
    const struct alias *other = take_alias(debugger, &rest);
    if (!other && !take_user_command(debugger, &rest) && !take_command(gdb_commands, &rest))
        return undefined_command(debugger, "", command);
    /* Expanded now, so that no alias can lead back to itself. */
    struct arena *arena = &debugger->settings->arena;
    const struct alias alias = {arena_string(arena, name),
                                other ? arena_format(arena, "%s %s", other->command, rest)
                                      : arena_string(arena, command)};
    array_push(&debugger->control.aliases, alias);
    map_put_number(&debugger->control.alias_numbers, hash_bytes(span_of_string(name)),
                   debugger->control.aliases.count);
    return true;
}
