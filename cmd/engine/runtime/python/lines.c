/* The formats are those of CPython's Objects/lnotab_notes.txt and Objects/locations.md. */
#include "cmd/engine/runtime/python/lines.h"

/* 3.9: each pair says how far on the next line starts. */
static uint32_t line_by_starts(struct cursor in, uint32_t line, uint64_t offset)
{
    for (uint64_t start = 0; cursor_left(&in) >= 2 && (start += cursor_u8(&in)) <= offset;)
        line += (uint32_t)(int8_t)cursor_u8(&in);
    return line;
}

/* 3.10: each pair has the length of a range, and its line. */
static uint32_t line_by_ranges(struct cursor in, uint32_t line, uint64_t offset)
{
    for (uint64_t end = 0; cursor_left(&in) >= 2;) {
        end += cursor_u8(&in);
        const int8_t step = (int8_t)cursor_u8(&in);
        line += step == INT8_MIN ? 0 : (uint32_t)step;
        if (offset < end)
            return step == INT8_MIN ? 0 : line;
    }
    return 0;
}

/* Six bits to a byte, with the sign in the lowest. */
static uint32_t read_line_step(struct cursor *in)
{
    uint32_t value = 0;
    for (unsigned shift = 0, byte = 64; (byte & 64) && shift < 32; shift += 6) {
        byte = cursor_u8(in);
        value |= (byte & 63) << shift;
    }
    return value & 1 ? -(value >> 1) : value >> 1;
}

/* 3.11 and later: only the first byte of an entry has its top bit set. */
static uint32_t line_by_locations(struct cursor in, uint32_t line, uint64_t offset)
{
    enum { SAME_LINE = 10, NO_COLUMNS = 13, LONG_FORM = 14, NO_LOCATION = 15 };
    for (uint64_t end = 0; cursor_left(&in);) {
        const unsigned head = cursor_u8(&in), form = head >> 3 & 15;
        if (!(head & 128))
            continue;
        if (form == NO_COLUMNS || form == LONG_FORM)
            line += read_line_step(&in);
        else if (form > SAME_LINE && form < NO_COLUMNS)
            line += form - SAME_LINE;
        end += 2 * ((head & 7) + 1ULL);
        if (offset < end)
            return form == NO_LOCATION || in.failed ? 0 : line;
    }
    return 0;
}

uint32_t python_line_at(unsigned minor, struct span table, uint32_t first_line, uint64_t offset)
{
    const struct cursor in = cursor_over(table);
    const uint32_t line = minor == 9    ? line_by_starts(in, first_line, offset)
                          : minor == 10 ? line_by_ranges(in, first_line, offset)
                                        : line_by_locations(in, first_line, offset);
    return line <= INT32_MAX ? line : 0;
}
