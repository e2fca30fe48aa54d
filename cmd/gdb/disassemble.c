/* disassemble: a function or a range of addresses, with its source if that is wanted. */
#include "cmd/gdb/code.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/source.h"
#include "cmd/gdb/stack.h"
#include "cmd/gdb/values.h"

struct dump {
    struct debugger *debugger;
    struct instruction_options options;
    bool shows_source;
    const char *function;        /* that is dumped whole; NULL for a range */
    struct source_location last; /* of the line of source that was shown last */
    struct map lines_with_code;
};

static uint64_t line_key(const struct source_location *location, uint32_t line)
{
    return hash_mix(hash_bytes(span_of_string(location->file ?: "")), line);
}

void note_lines_with_code(struct debugger *debugger, struct range range, struct map *lines)
{
    struct code_facts code;
    for (uint64_t at = range.start;
         at < range.end && code_describe(debugger_program(debugger), at, &code, NULL) &&
         code.is_code;
         at++)
        map_put_number(lines, line_key(&code.location, code.location.line), 1);
}

static bool is_in_same_file(const struct source_location *a, const struct source_location *b)
{
    return a->file && b->file && strcmp(a->file, b->file) == 0;
}

uint32_t first_line_to_show(const struct map *lines_with_code, const struct source_location *last,
                            const struct source_location *location)
{
    uint32_t first = location->line;
    while (is_in_same_file(location, last) && first > last->line + UINT64_C(1) &&
           !map_get(lines_with_code, line_key(location, first - 1)).number)
        first--;
    return first;
}

static void print_source(struct dump *dump, uint64_t address, bool is_first)
{
    struct debugger *debugger = dump->debugger;
    struct code_facts code;
    if (!code_describe(debugger_program(debugger), address, &code, NULL))
        return;
    const struct source_location *location = &code.location;
    const bool stays_in_file = is_in_same_file(location, &dump->last);
    if (!location->file || (stays_in_file && location->line == dump->last.line))
        return;
    buffer_string(&debugger->out, is_first ? "" : "\n");
    if (!stays_in_file)
        debugger_print(debugger, "%s:", location->file);
    const uint32_t first = first_line_to_show(&dump->lines_with_code, &dump->last, location);
    AUTO_BUFFER path = {0};
    const struct source_text *source = debugger_read_source(debugger, location, &path, NULL);
    for (uint64_t line = source ? first : location->line; line <= location->line; line++) {
        AUTO_BUFFER text = {0};
        if (source && source_line(source, line, &text)) {
            buffer_format(&debugger->out, "%ju\t%s\n", line, buffer_text(&text));
            continue;
        }
        buffer_format(&debugger->out, "%u\t", location->line);
        debugger_print(debugger, "in %s", location->file);
        break;
    }
    dump->last = *location;
}

/* " <main+4>", or in a whole function " <+4>". */
static void append_label(const struct dump *dump, uint64_t address, uint64_t entry)
{
    struct buffer *out = &dump->debugger->out;
    AUTO_BUFFER name = {0};
    if (dump->function) {
        buffer_format(out, " <%+jd>", (int64_t)(address - entry));
        return;
    }
    const int64_t offset = append_code_symbol(dump->debugger, address, &name);
    if (name.size)
        buffer_format(out, " <%s%+jd>", buffer_text(&name), offset);
}

static bool dump_range(struct dump *dump, struct range range, uint64_t entry)
{
    struct debugger *debugger = dump->debugger;
    dump->last = (struct source_location){0};
    if (dump->shows_source)
        note_lines_with_code(debugger, range, &dump->lines_with_code);
    for (uint64_t at = range.start; at < range.end;) {
        if (dump->shows_source)
            print_source(dump, at, at == range.start);
        buffer_format(&debugger->out, "%s0x%0*jx", code_marker(debugger, at),
                      2 * debugger_word_size(debugger), at);
        append_label(dump, at, entry);
        buffer_string(&debugger->out, ":\t");
        const size_t length = print_instruction(debugger, &dump->options, at);
        if (!length)
            return false;
        buffer_byte(&debugger->out, '\n');
        if (!debugger_goes_on(debugger))
            return false;
        at += MIN(length, range.end - at);
    }
    return true;
}

static bool dump_function(struct dump *dump, uint64_t address, const char *failure)
{
    struct debugger *debugger = dump->debugger;
    range_array ranges = {0};
    struct code_facts code;
    if (!code_describe(debugger_program(debugger), address, &code, NULL))
        return false;
    code_function_ranges(debugger_program(debugger), address, &ranges);
    if (!ranges.count)
        return debugger_error(debugger, "%s", failure);
    const uint64_t entry = code.entry ?: ranges.items[0].start;
    dump->function = function_name_at(debugger, entry);
    debugger_print(debugger, "Dump of assembler code for function %s:", dump->function);
    bool is_whole = true;
    array_each (range, &ranges) {
        if (is_whole && ranges.count > 1)
            debugger_print(debugger, "Address range 0x%jx to 0x%jx:", range->start, range->end);
        is_whole = is_whole && dump_range(dump, *range, entry);
    }
    array_deinit(&ranges);
    dump->function = NULL;
    return is_whole;
}

static bool dump_arguments(struct dump *dump, const char *text)
{
    struct debugger *debugger = dump->debugger;
    struct frame_facts frame;
    uint64_t start, end;
    if (!*text && !debugger->program)
        return debugger_error(debugger, "No frame selected.");
    if (!*text)
        return debugger_frame(debugger, &frame) &&
               dump_function(dump, frame.code_address,
                             "No function contains program counter for selected frame.");
    AUTO_FREE char *first = take_argument(&text);
    if (!debugger_evaluate_address(debugger, first, &start))
        return false;
    if (!*text)
        return dump_function(dump, start, "No function contains specified address.");
    text = skip_spaces(text + 1);
    if (!debugger_evaluate_address(debugger, text + (*text == '+'), &end))
        return false;
    end += *text == '+' ? start : 0;
    debugger_print(debugger, "Dump of assembler code from 0x%jx to 0x%jx:", start, end);
    return dump_range(dump, (struct range){start, end}, 0);
}

bool disassemble_command(struct debugger *debugger, const char *arguments)
{
    struct dump dump = {.debugger = debugger};
    bool shows_bytes = false;
    while (*arguments == '/') {
        const size_t length = strcspn(++arguments, SPACES);
        if (!length || strspn(arguments, "rbsm") < length)
            return debugger_error(debugger,
                                  length ? "Invalid disassembly modifier." : "Missing modifier.");
        shows_bytes |= strcspn(arguments, "rb") < length;
        dump.shows_source |= strcspn(arguments, "sm") < length;
        arguments = skip_spaces(arguments + length);
    }
    if (!code_options(debugger, &dump.options))
        return false;
    dump.options.shows_bytes = shows_bytes;
    const bool is_whole = dump_arguments(&dump, arguments);
    if (is_whole)
        debugger_print(debugger, "End of assembler dump.");
    map_deinit(&dump.lines_with_code);
    return is_whole;
}
