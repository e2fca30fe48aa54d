/* -data-disassemble. With source, the instructions are always in the order of their addresses. */
#include "cmd/gdb/code.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/readable.h"
#include "cmd/gdb/source.h"
#include "cmd/gdb/values.h"
#include "cmd/mi/frames.h"

enum { MAX_CODE_SIZE = 4 << 20 };

struct disassembly {
    struct debugger *debugger;
    struct mi_record *out;
    struct instruction_options options;
    bool shows_source, shows_bytes;
    uint64_t left; /* how many more instructions are wanted */
    struct map lines_with_code;
    struct source_location line; /* whose list of instructions is open */
    bool is_in_line;
};

static void open_line(struct disassembly *job, const struct source_location *location,
                      uint32_t line)
{
    mi_open_tuple(job->out, "src_and_asm_line");
    if (location->file) {
        mi_number(job->out, "line", line);
        mi_write_file(job->debugger, "file", location, job->out);
    }
    mi_open_list(job->out, "line_asm_insn");
    job->is_in_line = true;
}

static void close_line(struct disassembly *job)
{
    if (job->is_in_line)
        mi_close_list_and_tuple(job->out);
    job->is_in_line = false;
}

static void enter_line_of(struct disassembly *job, uint64_t address)
{
    enum { MAX_EMPTY_LINES = 10000 };
    struct code_facts code = {0};
    code_describe(debugger_program(job->debugger), address, &code, NULL);
    const struct source_location *location = &code.location;
    if (job->is_in_line && location->line == job->line.line &&
        strcmp(location->file ?: "", job->line.file ?: "") == 0)
        return;
    const uint32_t first = first_line_to_show(&job->lines_with_code, &job->line, location);
    for (uint64_t line = location->line - first > MAX_EMPTY_LINES ? location->line : first;
         line <= location->line; line++) {
        close_line(job);
        open_line(job, location, (uint32_t)line);
    }
    job->line = *location;
}

static void write_bytes(struct disassembly *job, uint64_t address, size_t length)
{
    AUTO_BUFFER text = {0};
    append_spaced_bytes(debugger_program(job->debugger), address, length, &text);
    mi_bytes(job->out, "opcodes", buffer_span(&text));
}

/* Returns its length, or 0 after an error. */
static size_t write_instruction(struct disassembly *job, uint64_t address)
{
    struct debugger *debugger = job->debugger;
    AUTO_BUFFER text = {0};
    AUTO_BUFFER symbol = {0};
    AUTO_ERROR error = {0};
    const size_t length =
        code_append_instruction(debugger_program(debugger), &job->options, address, &text, &error);
    if (!length) {
        debugger_fail(debugger, &error);
        return 0;
    }
    if (job->shows_source)
        enter_line_of(job, address);
    mi_open_tuple(job->out, NULL);
    mi_address(job->out, "address", address, debugger_word_size(debugger));
    const int64_t offset = append_code_symbol(debugger, address, &symbol);
    if (symbol.size) {
        mi_bytes(job->out, "func-name", buffer_span(&symbol));
        mi_format(job->out, "offset", "%jd", offset);
    }
    if (job->shows_bytes)
        write_bytes(job, address, length);
    mi_bytes(job->out, "inst", buffer_span(&text));
    mi_close_tuple(job->out);
    return length;
}

static bool write_range(struct disassembly *job, struct range range)
{
    if (range.end > range.start && range.end - range.start > MAX_CODE_SIZE)
        return debugger_error(job->debugger, "No more than %d bytes are disassembled at once.",
                              MAX_CODE_SIZE);
    if (job->shows_source)
        note_lines_with_code(job->debugger, range, &job->lines_with_code);
    for (uint64_t at = range.start; at < range.end && job->left; job->left--) {
        const size_t length = write_instruction(job, at);
        if (!length || !debugger_goes_on(job->debugger))
            return false;
        at += MIN(length, range.end - at);
    }
    return true;
}

struct disassembly_options {
    const char *start, *end, *address, *file, *line, *count, *opcodes;
};

static bool find_line(struct mi_server *server, const struct disassembly_options *given,
                      uint64_t *out)
{
    struct debugger *debugger = server->debugger;
    const char *place = arena_format(&server->request.arena, "'%s':%s", given->file, given->line);
    AUTO_SITES sites = {0};
    line_code_array codes = {0};
    const bool is_read = linespec_find(debugger, place, LINESPEC_FOR_CODE, NULL, &sites) &&
                         find_code_of_lines(debugger, &sites, &codes);
    *out = codes.count ? codes.items[0].range.start : 0;
    array_deinit(&codes);
    return is_read && (*out || debugger_error(debugger, "-data-disassemble: Invalid line number"));
}

static bool find_ranges(struct mi_server *server, const struct disassembly_options *given,
                        range_array *out)
{
    struct debugger *debugger = server->debugger;
    struct range range;
    if (given->start) {
        if (!debugger_evaluate_address(debugger, given->start, &range.start) ||
            !debugger_evaluate_address(debugger, given->end, &range.end))
            return false;
        array_push(out, range);
        return true;
    }
    if (!(given->address ? debugger_evaluate_address(debugger, given->address, &range.start)
                         : find_line(server, given, &range.start)))
        return false;
    code_function_ranges(debugger_program(debugger), range.start, out);
    return out->count ||
           debugger_error(debugger, "-data-disassemble: No function contains specified address");
}

static bool take_disassembly_options(struct mi_request *request, struct disassembly_options *given,
                                     struct disassembly *job)
{
    enum { WITH_SOURCE = 1 << 1 | 1 << 3 | 1 << 4 | 1 << 5, WITH_BYTES = 1 << 2 | 1 << 3 | 1 << 5 };
    for (bool has_more = true; has_more;)
        if (mi_take_option(request, "--source"))
            job->shows_source = true;
        else
            has_more = mi_take_value(request, "-s", &given->start) ||
                       mi_take_value(request, "-e", &given->end) ||
                       mi_take_value(request, "-a", &given->address) ||
                       mi_take_value(request, "-f", &given->file) ||
                       mi_take_value(request, "-l", &given->line) ||
                       mi_take_value(request, "-n", &given->count) ||
                       mi_take_value(request, "--opcodes", &given->opcodes);
    int64_t mode = 0, count = -1;
    mi_take_option(request, "--");
    mi_take_integer(request, &mode);
    if (mi_words_left(request) || mode < 0 || mode > 5 ||
        (given->count && !mi_parse_integer(given->count, &count)))
        return false;
    job->left = (uint64_t)count;
    job->shows_source |= WITH_SOURCE >> mode & 1;
    job->shows_bytes =
        (WITH_BYTES >> mode & 1) || (given->opcodes && strcmp(given->opcodes, "none") != 0);
    const int ways = (given->start != NULL) + (given->address != NULL) + (given->file != NULL);
    return ways == 1 && !given->start == !given->end && !given->file == !given->line;
}

static bool disassemble(struct mi_server *server)
{
    struct disassembly job = {server->debugger, .out = &server->reply};
    struct disassembly_options given = {0};
    if (!take_disassembly_options(&server->request, &given, &job))
        return mi_usage(server, "( [-f filename -l linenum [-n howmany]] | "
                                "[-s startaddr -e endaddr] | [-a addr] ) [--] mode.");
    range_array ranges = {0};
    bool succeeded =
        code_options(job.debugger, &job.options) && find_ranges(server, &given, &ranges);
    mi_open_list(job.out, "asm_insns");
    array_each (range, &ranges)
        succeeded = succeeded && write_range(&job, *range);
    close_line(&job);
    mi_close_list(job.out);
    array_deinit(&ranges);
    map_deinit(&job.lines_with_code);
    return succeeded;
}

const struct mi_command mi_disassembly_commands[] = {
    {"data-disassemble", disassemble, .needs = GIVES_MEMORY},
    {0},
};
