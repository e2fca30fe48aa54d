#include <inttypes.h>

#include "cmd/print/heap.h"
#include "cmd/print/json.h"
#include "core/base/plural.h"
#include "core/base/text.h"

/* With commas between the thousands, whatever the locale. */
static void append_grouped(uint64_t number, struct buffer *out)
{
    if (number < 1000) {
        buffer_decimal(out, number);
        return;
    }
    append_grouped(number / 1000, out);
    buffer_format(out, ",%03" PRIu64, number % 1000);
}

static void append_amount(uint64_t number, const char *unit, struct buffer *out)
{
    append_grouped(number, out);
    buffer_format(out, " %s%s", unit, plural(number));
}

static void append_count(struct block_count count, struct buffer *out)
{
    append_amount(count.bytes, "byte", out);
    buffer_string(out, " in ");
    append_amount(count.blocks, "block", out);
}

/* How much of the start is text. A pointer's low bytes often look like a few letters. */
static size_t length_of_text(struct span sample)
{
    enum { SHORTEST = 4, POINTER_BYTES = 6, ASCII_END = 0x7f };
    size_t length = 0, ascii = 0;
    for (; length < sample.size; length++) {
        const uint8_t byte = sample.data[length];
        if (byte < ' ' && byte != '\t' && byte != '\n' && byte != '\r')
            break;
        ascii += byte < ASCII_END;
    }
    const bool is_ended = length == sample.size || !sample.data[length];
    if (length <= POINTER_BYTES)
        return is_ended && length >= SHORTEST && ascii == length && length != POINTER_BYTES ? length
                                                                                            : 0;
    return ascii * 4 >= length * 3 ? length : 0;
}

/* Text in quotes, or else words in hex. */
static void append_sample(struct span sample, uint8_t word_size, struct buffer *out)
{
    enum { MOST_WORDS = 3 };
    const size_t length = length_of_text(sample);
    if (length) {
        buffer_byte(out, '"');
        append_printable(span_slice(sample, 0, length), out);
        buffer_string(out, length == sample.size ? "\"..." : "\"");
        return;
    }
    for (size_t i = 0; i < MIN(sample.size / word_size, MOST_WORDS); i++)
        buffer_format(out, "%s%#" PRIx64, i ? " " : "", span_element(sample, i, word_size));
}

static void append_cell(uint64_t number, int width, struct buffer *out)
{
    AUTO_BUFFER text = {0};
    append_grouped(number, &text);
    buffer_format(out, "%*s  ", width, buffer_text(&text));
}

enum { BYTES_WIDTH = 15, BLOCKS_WIDTH = 11, EXAMPLE_WIDTH = 14 };

static void append_row(const struct census_row *row, uint8_t word_size, struct buffer *out)
{
    append_cell(row->count.bytes, BYTES_WIDTH, out);
    append_cell(row->count.blocks, BLOCKS_WIDTH, out);
    buffer_format(out, "%#-*" PRIx64 "  ", EXAMPLE_WIDTH, row->example);
    if (row->class_name)
        append_safely(out, "%s, ", row->class_name);
    if (row->smallest != row->largest) {
        append_grouped(row->smallest, out);
        buffer_string(out, " to ");
    }
    append_amount(row->largest, "byte", out);
    if (row->sample.size) {
        buffer_string(out, ": ");
        append_sample(row->sample, word_size, out);
    }
    if (row->reached_from) {
        buffer_format(out, "\n%*sreached from ", BYTES_WIDTH + BLOCKS_WIDTH + EXAMPLE_WIDTH + 8,
                      "");
        append_referrer(row->reached_from, out);
    }
    buffer_byte(out, '\n');
}

static void append_losses(const struct heap_census *census, struct buffer *out)
{
    if (census->unread_bytes) {
        buffer_string(out, "Not read: ");
        append_amount(census->unread_bytes, "byte", out);
        buffer_byte(out, '\n');
    }
    if (census->damaged_headers) {
        buffer_string(out, "Damaged: ");
        append_amount(census->damaged_headers, "header", out);
        buffer_format(out, ", the first of the block at 0x%" PRIx64 "\n", census->first_damaged);
    }
    if (census->broken_lists) {
        buffer_string(out, "Not read to the end: ");
        append_amount(census->broken_lists, "list", out);
        buffer_string(out, " of freed blocks, so some of those may be counted as in use\n");
    }
    if (!census->arena_count)
        buffer_string(out,
                      "Not saved: the arenas, so this is only the main one's memory, and small "
                      "freed blocks may be counted as in use\n");
    else if (census->lacks_arenas)
        buffer_string(out, "Not read to the end: the list of arenas, so there may be others\n");
    if (census->other_allocator)
        append_safely(out, "Not counted: the blocks of %s", census->other_allocator);
    buffer_string(out, census->other_allocator ? "\n" : "");
}

void text_census(const struct heap_census *census, uint8_t word_size, struct buffer *out)
{
    buffer_string(out, "In use: ");
    append_count(census->in_use, out);
    buffer_string(out, "\nFree: ");
    append_amount(census->free.bytes, "byte", out);
    buffer_string(out, "\nOverhead: ");
    append_amount(census->overhead_bytes, "byte", out);
    if (census->arena_count)
        buffer_format(out, ", in %zu arena%s", census->arena_count, plural(census->arena_count));
    buffer_byte(out, '\n');
    append_losses(census, out);
    if (census->rows.count)
        buffer_format(out, "\n%*s  %*s  %-*s  Each\n", BYTES_WIDTH, "Bytes", BLOCKS_WIDTH, "Blocks",
                      EXAMPLE_WIDTH, "Example");
    struct block_count rest = census->in_use;
    for (size_t i = 0; i < MIN(census->rows.count, CENSUS_TOP_ROWS); i++) {
        append_row(&census->rows.items[i], word_size, out);
        rest.blocks -= census->rows.items[i].count.blocks;
        rest.bytes -= census->rows.items[i].count.bytes;
    }
    if (!rest.blocks)
        return;
    append_cell(rest.bytes, BYTES_WIDTH, out);
    append_cell(rest.blocks, BLOCKS_WIDTH, out);
    append_amount(census->rows.count - CENSUS_TOP_ROWS, "more row", out);
    buffer_string(out, "; --json has all\n");
}

static json_t *count_json(struct block_count count)
{
    return json_pack("{sI sI}", "blocks", (json_int_t)count.blocks, "bytes",
                     (json_int_t)count.bytes);
}

static json_t *variable_json(const struct referrer *variable)
{
    if (!variable)
        return json_null();
    if (variable->kind == REFERRER_GLOBAL)
        return json_pack("{so so}", "variable", json_printable(variable->expression), "module",
                         json_printable(variable->module));
    return json_pack("{so so sI sI}", "variable", json_printable(variable->expression), "function",
                     json_printable(variable->function), "thread", (json_int_t)variable->thread + 1,
                     "frame", (json_int_t)variable->level);
}

static json_t *row_json(const struct census_row *row, uint8_t word_size)
{
    AUTO_BUFFER sample = {0};
    append_sample(row->sample, word_size, &sample);
    return json_pack("{so sI sI sI sI so ss? so}", "class", json_printable(row->class_name),
                     "blocks", (json_int_t)row->count.blocks, "bytes", (json_int_t)row->count.bytes,
                     "smallest", (json_int_t)row->smallest, "largest", (json_int_t)row->largest,
                     "example", json_address(row->example), "sample",
                     sample.size ? buffer_text(&sample) : NULL, "reached_from",
                     variable_json(row->reached_from));
}

void json_print_census(struct sink *sink, const struct heap_census *census, uint8_t word_size)
{
    json_t *rows = json_array();
    array_each (row, &census->rows)
        json_array_append_new(rows, row_json(row, word_size));
    json_print(
        sink, json_pack("{si sb sI so so so sI sI sI so sI sb so so}", "schema", JSON_SCHEMA,
                        "complete", verdict_is_clean(census->verdict), "arenas",
                        (json_int_t)census->arena_count, "in_use", count_json(census->in_use),
                        "mapped", count_json(census->mapped), "free", count_json(census->free),
                        "overhead_bytes", (json_int_t)census->overhead_bytes, "unread_bytes",
                        (json_int_t)MIN(census->unread_bytes, INT64_MAX), "damaged_headers",
                        (json_int_t)census->damaged_headers, "first_damaged",
                        census->damaged_headers ? json_address(census->first_damaged) : json_null(),
                        "broken_lists", (json_int_t)census->broken_lists, "lacks_arenas",
                        census->lacks_arenas, "other_allocator",
                        json_printable(census->other_allocator), "rows", rows));
}
