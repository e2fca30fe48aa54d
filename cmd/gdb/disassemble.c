/* disassemble: a function or a range of addresses, with its source if that is wanted. */
#include "cmd/engine/format/address_name.h"
#include "cmd/gdb/code.h"
#include "core/base/text.h"

struct dump {
    struct debugger *debugger;
    struct disassembler disassembler;
    bool shows_bytes, shows_source;
    const char *function;        /* that is dumped whole; NULL for a range */
    struct source_location last; /* of the line of source that was shown last */
    struct map lines_with_code;
};

static uint64_t line_key(const struct source_location *location, uint32_t line)
{
    return hash_mix(hash_bytes(span_of_string(location->file ?: "")), line);
}

static const struct source_location *location_at(const struct dump *dump, uint64_t address)
{
    return &pc_info_at(&dump->debugger->program, address, false)->levels[0].location;
}

static void note_lines(struct dump *dump, struct range range)
{
    for (uint64_t at = range.start; at < range.end && debugger_goes_on(dump->debugger); at++) {
        const struct source_location *location = location_at(dump, at);
        if (!process_is_code(&dump->debugger->program.process, at))
            return;
        map_put_number(&dump->lines_with_code, line_key(location, location->line), 1);
    }
}

/* The lines without code that lead up to a line are shown with it. */
static void print_source(struct dump *dump, uint64_t address, bool is_first)
{
    struct debugger *debugger = dump->debugger;
    const struct source_location *location = location_at(dump, address);
    const bool stays_in_file =
        location->file && dump->last.file && strcmp(location->file, dump->last.file) == 0;
    if (!location->file || (stays_in_file && location->line == dump->last.line))
        return;
    buffer_string(&debugger->out, is_first ? "" : "\n");
    if (!stays_in_file)
        debugger_print(debugger, "%s:", location->file);
    uint32_t first = location->line;
    while (stays_in_file && first > dump->last.line + 1 &&
           !map_get(&dump->lines_with_code, line_key(location, first - 1)).number)
        first--;
    AUTO_BUFFER source = {0};
    AUTO_BUFFER path = {0};
    const bool is_missing = !debugger_read_source(debugger, location, &source, &path, NULL);
    for (uint64_t line = is_missing ? location->line : first; line <= location->line; line++) {
        AUTO_BUFFER text = {0};
        if (!is_missing && !source_line(&source, (uint32_t)line, &text)) {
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
    append_code_label(dump->debugger, address, &name);
    if (!name.size)
        return;
    size_t end = --name.size;
    while (name.data[end - 1] >= '0' && name.data[end - 1] <= '9')
        end--;
    buffer_append(out, buffer_span(&name));
    buffer_string(out, end < name.size && (name.data[end - 1] == '+' || name.data[end - 1] == '-')
                           ? ">"
                           : "+0>");
}

static bool dump_range(struct dump *dump, struct range range, uint64_t entry)
{
    struct debugger *debugger = dump->debugger;
    dump->last = (struct source_location){0};
    if (dump->shows_source)
        note_lines(dump, range);
    for (uint64_t at = range.start; at < range.end;) {
        if (dump->shows_source)
            print_source(dump, at, at == range.start);
        buffer_format(&debugger->out, "%s0x%0*jx", code_marker(debugger, at),
                      2 * dump->disassembler.arch->word_size, at);
        append_label(dump, at, entry);
        buffer_string(&debugger->out, ":\t");
        const size_t length = code_append(debugger, &dump->disassembler, at, dump->shows_bytes);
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
    AUTO_BUFFER name = {0};
    code_function_ranges(debugger, address, &ranges);
    if (!ranges.count)
        return debugger_error(debugger, "%s", failure);
    const uint64_t entry =
        pc_info_at(&debugger->program, address, false)->entry ?: ranges.items[0].start;
    append_address_name(&debugger->program, entry, &name);
    dump->function = name.size ? (name.size--, buffer_text(&name) + strlen(" <")) : "??";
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
    struct frame frame;
    uint64_t start, end;
    if (!*text)
        return debugger_frame(debugger, &frame) &&
               dump_function(dump, frame_code_address(&frame),
                             "No function contains program counter for selected frame.");
    AUTO_FREE char *first = take_argument(&text);
    if (!debugger_evaluate_address(debugger, first, &start))
        return false;
    if (!*text)
        return dump_function(dump, start, "No function contains specified address.");
    text += 1 + strspn(text + 1, SPACES);
    if (!debugger_evaluate_address(debugger, text + (*text == '+'), &end))
        return false;
    end += *text == '+' ? start : 0;
    debugger_print(debugger, "Dump of assembler code from 0x%jx to 0x%jx:", start, end);
    return dump_range(dump, (struct range){start, end}, 0);
}

bool disassemble_command(struct debugger *debugger, const char *arguments)
{
    struct dump dump = {.debugger = debugger};
    while (*arguments == '/') {
        const size_t length = strcspn(++arguments, SPACES);
        if (!length || strspn(arguments, "rbsm") < length)
            return debugger_error(debugger,
                                  length ? "Invalid disassembly modifier." : "Missing modifier.");
        dump.shows_bytes |= strcspn(arguments, "rb") < length;
        dump.shows_source |= strcspn(arguments, "sm") < length;
        arguments += length + strspn(arguments + length, SPACES);
    }
    if (!code_open(debugger, &dump.disassembler))
        return false;
    const bool is_whole = dump_arguments(&dump, arguments);
    if (is_whole)
        debugger_print(debugger, "End of assembler dump.");
    disassembler_close(&dump.disassembler);
    map_deinit(&dump.lines_with_code);
    return is_whole;
}
