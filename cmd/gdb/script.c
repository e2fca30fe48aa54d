#include "cmd/gdb/script.h"
#include "cmd/gdb/commands.h"
#include "cmd/gdb/extension.h"
#include "cmd/gdb/files.h"

#include <errno.h>

static bool read_more(struct file_input *in)
{
    const ssize_t size = getline(&in->text, &in->capacity, in->file);
    const bool is_text = size >= 0 && strlen(in->text) == (size_t)size;
    in->reader = (struct line_reader){0};
    in->size = is_text ? (size_t)size : 0;
    if (is_text)
        return true;
    in->input.problem = size >= 0          ? "The line has a NUL byte: is the file in UTF-16?"
                        : ferror(in->file) ? strerror(errno)
                                           : NULL;
    in->input.line += in->input.problem != NULL;
    return false;
}

static char *read_physical_line(struct file_input *in)
{
    struct span line;
    while (!line_next(&in->reader, (struct span){(const uint8_t *)in->text, in->size}, true, &line))
        if (!read_more(in))
            return NULL;
    in->input.line++;
    char *text = in->text + (line.data - (const uint8_t *)in->text);
    text[line.size] = '\0';
    return text;
}

static const char *read_from_file(struct input *input, size_t depth)
{
    (void)depth;
    return read_physical_line((struct file_input *)input);
}

struct file_input file_input_of(FILE *file, const char *path)
{
    return (struct file_input){{read_from_file, .path = path}, .file = file};
}

const char *input_line(struct input *input, size_t depth, struct buffer *out)
{
    out->size = 0;
    for (const char *part; input && (part = input->read(input, depth));) {
        const size_t length = strlen(part);
        const bool goes_on = length && part[length - 1] == '\\';
        buffer_append(out, (struct span){(const uint8_t *)part, length - goes_on});
        if (!goes_on)
            return buffer_text(out);
    }
    return out->size ? buffer_text(out) : NULL;
}

static enum block_kind block_opened_by(const char *line)
{
    const struct command *command = take_command(gdb_commands, &line);
    if (!command)
        return BLOCK_NONE;
    if (command->run == if_command)
        return BLOCK_IF;
    if (command->run == python_command && !*line)
        return BLOCK_PYTHON;
    if (command->run == document_command || (command->run == guile_command && !*line))
        return BLOCK_TEXT;
    return command->run == while_command || command->run == define_command ||
                   command->run == breakpoint_commands_command
               ? BLOCK_COMMANDS
               : BLOCK_NONE;
}

static bool is_word(const char *line, const char *word)
{
    return take_keyword(&line, word) && !*line;
}

const char *block_read(struct input *input, enum block_kind kind, struct block *out)
{
    AUTO_BUFFER open = {0}; /* the kind of each block */
    AUTO_BUFFER text = {0};
    struct buffer *lines = &out->body;
    buffer_byte(&open, kind);
    for (const char *line; (line = input_line(input, open.size, &text));) {
        const enum block_kind innermost = open.data[open.size - 1];
        const char *words = skip_spaces(line);
        if (innermost != BLOCK_PYTHON)
            line = words;
        if (is_word(words, "end")) {
            if (!--open.size)
                break;
        } else if (open.size == 1 && kind == BLOCK_IF && is_word(line, "else")) {
            lines = &out->otherwise;
            continue;
        } else if (innermost != BLOCK_TEXT && innermost != BLOCK_PYTHON && block_opened_by(line)) {
            buffer_byte(&open, block_opened_by(line));
        }
        buffer_string(lines, line);
        buffer_byte(lines, '\0');
    }
    return input ? input->problem : NULL;
}

void block_deinit(struct block *block)
{
    buffer_deinit(&block->body);
    buffer_deinit(&block->otherwise);
}

static bool run_input(struct debugger *debugger, struct input *input)
{
    AUTO_BUFFER text = {0};
    AUTO_BUFFER command = {0};
    const bool was_typed = debugger->control.is_typed;
    bool succeeded = true;
    input->outer = debugger->control.input;
    debugger->control.input = input;
    debugger->control.is_typed = false;
    for (const char *line; succeeded && !debugger->control.has_quit &&
                           !debugger->control.loop_jump && (line = input_line(input, 0, &text));
         command.size = 0)
        succeeded = substitute_arguments(debugger, line, &command) &&
                    run_command(debugger, buffer_text(&command));
    if (succeeded && input->problem)
        succeeded = debugger_error(debugger, "%s", input->problem);
    debugger->control.is_typed = was_typed;
    debugger->control.input = input->outer;
    return succeeded;
}

struct block_input {
    struct input input;
    struct cursor lines;
};

static const char *read_from_block(struct input *input, size_t depth)
{
    struct cursor *lines = &((struct block_input *)input)->lines;
    (void)depth;
    return cursor_left(lines) ? cursor_string(lines) : NULL;
}

bool run_block(struct debugger *debugger, const struct buffer *lines)
{
    struct block_input in = {{.read = read_from_block}, cursor_over(buffer_span(lines))};
    return run_input(debugger, &in.input);
}

bool run_file(struct debugger *debugger, const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return debugger_error(debugger, "%s: %s.", path, strerror(errno));
    if (is_python_file(path)) {
        fclose(file);
        return run_python_file(debugger, path);
    }
    struct file_input in = file_input_of(file, path);
    const int loops = debugger->control.loops;
    debugger->control.loops = 0;
    const bool succeeded = run_input(debugger, &in.input);
    debugger->control.loops = loops;
    free(in.text);
    fclose(file);
    return succeeded;
}

bool source_command(struct debugger *debugger, const char *arguments)
{
    while (take_keyword(&arguments, "-s") || take_keyword(&arguments, "-v"))
        continue;
    if (!*arguments)
        return debugger_error(debugger, "source command requires file name of file to source.");
    return run_file(debugger, debugger_path(debugger, arguments));
}
