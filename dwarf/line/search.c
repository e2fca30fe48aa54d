#include "dwarf/line/search.h"

enum { WIDTH = 16, PATTERN_SIZE = 3 };

typedef uint8_t vector __attribute__((vector_size(WIDTH)));

static bool may_start_here(const uint8_t *at, const uint8_t pattern[PATTERN_SIZE])
{
    vector bytes[PATTERN_SIZE];
    memcpy(&bytes[0], at, WIDTH);
    memcpy(&bytes[1], at + 1, WIDTH);
    memcpy(&bytes[2], at + 2, WIDTH);
    const vector hits =
        (vector)((bytes[0] == pattern[0]) & (bytes[1] == pattern[1]) & (bytes[2] == pattern[2]));
    uint64_t halves[2];
    memcpy(halves, &hits, WIDTH);
    return halves[0] | halves[1];
}

/* For so short a pattern, glibc's memmem goes a byte or two at a time. */
bool line_skip_past(struct cursor *in, uint8_t opcode, uint8_t operand_size)
{
    const uint8_t pattern[PATTERN_SIZE] = {0, operand_size + 1, opcode};
    struct cursor rest = *in;
    while (cursor_left(&rest) >= WIDTH + PATTERN_SIZE && !may_start_here(rest.at, pattern))
        cursor_skip(&rest, WIDTH);
    while (cursor_left(&rest) >= PATTERN_SIZE && memcmp(rest.at, pattern, PATTERN_SIZE) != 0)
        cursor_skip(&rest, 1);
    const bool found = cursor_left(&rest) >= PATTERN_SIZE;
    cursor_skip(&rest, MIN(cursor_left(&rest), PATTERN_SIZE));
    *in = rest;
    return found;
}
