/* -data-read-memory-bytes, and the older -data-read-memory. */
#include "cmd/gdb/files.h"
#include "cmd/gdb/readable.h"
#include "cmd/gdb/values.h"
#include "cmd/mi/server.h"

enum { MAX_READ_SIZE = 16 << 20, MAX_TABLE_SIZE = 1 << 20 };

/* Consumes [-o OFFSET] ADDRESS, if `after` more words follow, or up to `optional` more. */
static bool take_start(struct mi_server *server, const char *usage, size_t after, size_t optional,
                       uint64_t *out)
{
    struct mi_request *request = &server->request;
    int64_t offset = 0;
    if (mi_take_option(request, "-o") && !mi_take_integer(request, &offset))
        return mi_usage(server, usage);
    mi_take_option(request, "--");
    if (mi_words_left(request) <= after || mi_words_left(request) > 1 + after + optional)
        return mi_usage(server, usage);
    if (!debugger_evaluate_address(server->debugger, mi_take_word(request), out))
        return false;
    *out += (uint64_t)offset;
    return true;
}

static bool read_bytes(struct mi_server *server)
{
    static const char usage[] = "[ -o OFFSET ] ADDR LENGTH.";
    struct debugger *debugger = server->debugger;
    struct mi_record *out = &server->reply;
    uint64_t start = 0;
    int64_t length;
    if (!take_start(server, usage, 1, 0, &start))
        return false;
    if (!mi_take_integer(&server->request, &length) || length < 0)
        return mi_usage(server, usage);
    if (length > MAX_READ_SIZE)
        return debugger_error(debugger, "No more than %d bytes are read at once.", MAX_READ_SIZE);
    struct program *program = debugger_program(debugger);
    const uint8_t word_size = debugger_word_size(debugger);
    const uint64_t end = saturating_add(start, (uint64_t)length);
    bool has_any = false;
    mi_open_list(out, "memory");
    for (uint64_t at = start; at < end && debugger_goes_on(debugger);) {
        AUTO_BUFFER bytes = {0};
        AUTO_BUFFER digits = {0};
        append_readable(program, at, end - at, &bytes);
        if (bytes.size) {
            buffer_hex(&digits, buffer_span(&bytes));
            mi_open_tuple(out, NULL);
            mi_address(out, "begin", at, word_size);
            mi_address(out, "offset", at - start, word_size);
            mi_address(out, "end", at + bytes.size, word_size);
            mi_bytes(out, "contents", buffer_span(&digits));
            mi_close_tuple(out);
            has_any = true;
        }
        at += bytes.size ?: rest_of_page(at, end - at);
    }
    mi_close_list(out);
    return has_any || debugger_error(debugger, "Unable to read memory.");
}

struct memory_table {
    uint64_t start;
    char letter;
    int64_t word_size, rows, columns;
    const char *unprintable; /* stands for such bytes in a row's text; NULL for no text */
    struct span bytes;
};

static void append_unit(const struct memory_table *table, uint64_t bits, struct buffer *out)
{
    const int width = 8 * (int)table->word_size;
    const uint64_t sign = UINT64_C(1) << (width - 1);
    if (table->letter == 'x' || table->letter == 'z')
        buffer_format(out, "0x%0*jx", width / 4, bits);
    else if (table->letter == 'o')
        buffer_format(out, "%#jo", bits);
    else if (table->letter == 'd')
        buffer_format(out, "%jd", (int64_t)((bits ^ sign) - sign));
    else if (table->letter == 'u')
        buffer_decimal(out, bits);
    for (uint64_t bit = sign; table->letter == 't' && bit; bit >>= 1)
        buffer_byte(out, bits & bit ? '1' : '0');
}

static void write_row(struct mi_server *server, const struct memory_table *table, size_t row)
{
    struct mi_record *out = &server->reply;
    const size_t unit = (size_t)table->word_size, size = unit * (size_t)table->columns;
    const size_t start = row * size;
    mi_open_tuple(out, NULL);
    mi_address(out, "addr", table->start + start, debugger_word_size(server->debugger));
    mi_open_list(out, "data");
    AUTO_BUFFER text = {0};
    for (size_t at = start; at < start + size; at += unit, text.size = 0) {
        if (at + unit <= table->bytes.size)
            append_unit(table, span_element(table->bytes, at / unit, unit), &text);
        mi_string(out, NULL, text.size ? buffer_text(&text) : "N/A");
    }
    mi_close_list(out);
    for (size_t at = start; table->unprintable && at < start + size; at++) {
        const uint8_t byte = at < table->bytes.size ? table->bytes.data[at] : 'X';
        buffer_byte(&text, byte < ' ' || byte > '~' ? (uint8_t)*table->unprintable : byte);
    }
    if (table->unprintable)
        mi_bytes(out, "ascii", buffer_span(&text));
    mi_close_tuple(out);
}

static bool take_table(struct mi_server *server, struct memory_table *out)
{
    static const char usage[] = "ADDR WORD-FORMAT WORD-SIZE NR-ROWS NR-COLS [ASCHAR].";
    struct mi_request *request = &server->request;
    if (!take_start(server, usage, 4, 1, &out->start))
        return false;
    out->letter = *mi_take_word(request);
    if (!mi_take_integer(request, &out->word_size) || !mi_take_integer(request, &out->rows) ||
        !mi_take_integer(request, &out->columns) || out->rows < 1 || out->columns < 1)
        return mi_usage(server, usage);
    out->unprintable = mi_take_word(request);
    const int64_t unit = out->word_size;
    if (!out->letter || !strchr("xzodut", out->letter) ||
        (unit != 1 && unit != 2 && unit != 4 && unit != 8))
        return debugger_error(server->debugger,
                              "The format is x, o, d, u or t, and the size 1, 2, 4 or 8.");
    return out->rows <= MAX_TABLE_SIZE / unit / out->columns ||
           debugger_error(server->debugger, "No more than %d bytes are read at once.",
                          MAX_TABLE_SIZE);
}

static bool read_table(struct mi_server *server)
{
    struct debugger *debugger = server->debugger;
    struct mi_record *out = &server->reply;
    struct memory_table table = {0};
    if (!take_table(server, &table))
        return false;
    const uint64_t row_size = (uint64_t)(table.word_size * table.columns);
    const uint64_t size = row_size * (uint64_t)table.rows, start = table.start;
    AUTO_BUFFER bytes = {0};
    append_readable(debugger_program(debugger), start, size, &bytes);
    if (!bytes.size)
        return debugger_error(debugger, "Unable to read memory.");
    table.bytes = buffer_span(&bytes);
    const uint8_t word_size = debugger_word_size(debugger);
    mi_address(out, "addr", start, word_size);
    mi_number(out, "nr-bytes", bytes.size);
    mi_number(out, "total-bytes", size);
    mi_address(out, "next-row", start + row_size, word_size);
    mi_address(out, "prev-row", start - row_size, word_size);
    mi_address(out, "next-page", start + size, word_size);
    mi_address(out, "prev-page", start - size, word_size);
    mi_open_list(out, "memory");
    for (size_t row = 0; row < (size_t)table.rows; row++)
        write_row(server, &table, row);
    mi_close_list(out);
    return true;
}

const struct mi_command mi_memory_commands[] = {
    {"data-read-memory", read_table, .needs = GIVES_VALUES},
    {"data-read-memory-bytes", read_bytes, .needs = GIVES_VALUES},
    {0},
};
