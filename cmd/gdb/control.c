/* Commands that open a block: if, while, define and document; and the user's own commands. */
#include <ctype.h>

#include "cmd/gdb/commands.h"
#include "cmd/gdb/inferior.h"
#include "cmd/gdb/script.h"
#include "cmd/gdb/values.h"

bool take_block(struct debugger *debugger, enum block_kind kind, struct block *out)
{
    const char *problem = block_read(debugger->control.input, kind, out);
    return debugger_goes_on(debugger) && (!problem || debugger_error(debugger, "%s", problem));
}

bool if_command(struct debugger *debugger, const char *condition)
{
    AUTO_BLOCK block = {0};
    bool value;
    if (!*condition)
        return debugger_error(debugger, "if command requires an argument.");
    return take_block(debugger, BLOCK_IF, &block) &&
           debugger_evaluate_condition(debugger, condition, &value) &&
           run_block(debugger, value ? &block.body : &block.otherwise);
}

bool while_command(struct debugger *debugger, const char *condition)
{
    AUTO_BLOCK block = {0};
    if (!*condition)
        return debugger_error(debugger, "while command requires an argument.");
    bool succeeded = take_block(debugger, BLOCK_COMMANDS, &block);
    debugger->control.loops++;
    for (bool value;
         succeeded && !debugger->control.has_quit && debugger->control.loop_jump != JUMP_BREAK;) {
        debugger->control.loop_jump = JUMP_NONE;
        succeeded =
            debugger_goes_on(debugger) && debugger_evaluate_condition(debugger, condition, &value);
        if (!succeeded || !value)
            break;
        succeeded = run_block(debugger, &block.body);
    }
    debugger->control.loop_jump = JUMP_NONE;
    debugger->control.loops--;
    return succeeded;
}

static bool jump(struct debugger *debugger, enum loop_jump kind, const char *name)
{
    if (!debugger->control.loops)
        return undefined_command(debugger, "", name);
    debugger->control.loop_jump = kind;
    return true;
}

bool loop_break_command(struct debugger *debugger, const char *arguments)
{
    (void)arguments;
    return jump(debugger, JUMP_BREAK, "loop_break");
}

bool loop_continue_command(struct debugger *debugger, const char *arguments)
{
    (void)arguments;
    return jump(debugger, JUMP_CONTINUE, "loop_continue");
}

bool end_command(struct debugger *debugger, const char *arguments)
{
    (void)arguments;
    return debugger_error(debugger, "This command cannot be used at the top level.");
}

bool guile_command(struct debugger *debugger, const char *arguments)
{
    AUTO_BLOCK block = {0};
    return (*arguments || take_block(debugger, BLOCK_TEXT, &block)) &&
           debugger_error(debugger, "fastbt runs no Guile.");
}

bool breakpoint_commands_command(struct debugger *debugger, const char *arguments)
{
    AUTO_BLOCK block = {0};
    return take_block(debugger, BLOCK_COMMANDS, &block) && break_command(debugger, arguments);
}

uint64_t take_numbered(const struct map *numbers, const char **text)
{
    const struct span word = {(const uint8_t *)*text, command_word_length(*text)};
    const uint64_t number = map_get(numbers, hash_bytes(word)).number;
    if (number)
        *text = skip_spaces(*text + word.size);
    return number;
}

struct user_command *take_user_command(struct debugger *debugger, const char **text)
{
    const uint64_t number = take_numbered(&debugger->control.user_command_numbers, text);
    return number ? &debugger->control.user_commands.items[number - 1] : NULL;
}

void control_deinit(struct control *control)
{
    array_each (command, &control->user_commands) {
        buffer_deinit(&command->body);
        buffer_deinit(&command->help);
    }
    array_deinit(&control->user_commands);
    array_deinit(&control->aliases);
    map_deinit(&control->user_command_numbers);
    map_deinit(&control->alias_numbers);
    buffer_deinit(&control->last_command);
}

static void keep_block(const struct block *block, struct buffer *out)
{
    out->size = 0;
    buffer_append(out, buffer_span(&block->body));
}

bool define_command(struct debugger *debugger, const char *name)
{
    if (!*name)
        return debugger_error(debugger, "Argument required (name of command to define).");
    if (debugger->control.is_typed && debugger->control.has_terminal)
        buffer_format(&debugger->out,
                      "Type commands for definition of \"%s\".\n"
                      "End with a line saying just \"end\".\n",
                      name);
    AUTO_BLOCK block = {0};
    if (!take_block(debugger, BLOCK_COMMANDS, &block))
        return false;
    if (name[command_word_length(name)] || strpbrk(name, "|!"))
        return debugger_error(debugger, "Junk in argument list: \"%s\"", name);
    struct user_command *command = take_user_command(debugger, &name);
    if (!command) {
        array_push(&debugger->control.user_commands,
                   (struct user_command){.name = debugger_keep(debugger, name)});
        map_put_number(&debugger->control.user_command_numbers, hash_bytes(span_of_string(name)),
                       debugger->control.user_commands.count);
        command = array_last(&debugger->control.user_commands);
    }
    keep_block(&block, &command->body);
    return true;
}

bool document_command(struct debugger *debugger, const char *name)
{
    AUTO_BLOCK block = {0};
    if (!take_block(debugger, BLOCK_TEXT, &block))
        return false;
    struct user_command *command = take_user_command(debugger, &name);
    if (!command)
        return debugger_error(debugger, "Undefined command: \"%s\".", name);
    keep_block(&block, &command->help);
    return true;
}

/* Quotes and backslashes keep spaces in an argument, and stay in it. */
static size_t argument_length(const char *text)
{
    size_t length = 0;
    for (char quote = 0; text[length] && (quote || !strchr(SPACES, text[length])); length++) {
        if (text[length] == '\\' && text[length + 1])
            length++;
        else if (quote == text[length])
            quote = 0;
        else if (!quote && strchr("'\"", text[length]))
            quote = text[length];
    }
    return length;
}

bool run_user_command(struct debugger *debugger, const struct user_command *command,
                      const char *arguments)
{
    AUTO_BUFFER body = {0}; /* a command may define itself again while it runs */
    buffer_append(&body, buffer_span(&command->body));
    const char *outer = debugger->control.user_arguments;
    const int loops = debugger->control.loops;
    debugger->control.user_arguments = arguments;
    debugger->control.loops = 0;
    const bool succeeded = run_block(debugger, &body);
    debugger->control.loops = loops;
    debugger->control.user_arguments = outer;
    return succeeded;
}

/* Moves past at most `most` arguments, and returns how many there were. */
static uint64_t skip_arguments(const char **text, uint64_t most)
{
    uint64_t count = 0;
    for (; **text && count < most; count++)
        *text = skip_spaces(*text + argument_length(*text));
    return count;
}

bool substitute_arguments(struct debugger *debugger, const char *line, struct buffer *out)
{
    while (debugger->control.user_arguments && *line) {
        const char *argument = debugger->control.user_arguments;
        if (strncmp(line, "$argc", 5) == 0) {
            buffer_decimal(out, skip_arguments(&argument, UINT64_MAX));
            line += 5;
        } else if (strncmp(line, "$arg", 4) == 0 && isdigit((unsigned char)line[4])) {
            char *end;
            const uint64_t number = strtoull(line + 4, &end, 10);
            skip_arguments(&argument, number);
            if (!*argument)
                return debugger_error(debugger, "Missing argument %ju in user function.", number);
            buffer_append(out, (struct span){(const uint8_t *)argument, argument_length(argument)});
            line = end;
        } else {
            buffer_byte(out, (uint8_t)*line++);
        }
    }
    buffer_string(out, line);
    return true;
}
