#include "core/dump/apport.h"

bool is_apport_report(struct span first_bytes)
{
    /* No more than this is asked of a file's start. */
    return span_starts_with(first_bytes, "ProblemT");
}

static bool is_blank(uint8_t byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r';
}

static void seek_core(struct apport *apport, uint8_t byte)
{
    static const char key[] = "CoreDump:base64";
    if (byte == '\n') {
        const bool is_found = !apport->is_other_key && !key[apport->column];
        *apport = (struct apport){.place = is_found ? APPORT_IN_CORE : APPORT_BEFORE_CORE};
    } else if (byte && byte == (uint8_t)key[apport->column]) {
        apport->column++;
    } else if (!is_blank(byte) || !apport->column) {
        apport->is_other_key = true;
    }
}

/* Each digit's value plus one. A table, because branches on random digits are mispredicted. */
#define RUN2(first, value) [first] = (value) + 1, [(first) + 1] = (value) + 2
#define RUN8(first, value)                                                                         \
    RUN2(first, value), RUN2((first) + 2, (value) + 2), RUN2((first) + 4, (value) + 4),            \
        RUN2((first) + 6, (value) + 6)
#define RUN26(first, value)                                                                        \
    RUN8(first, value), RUN8((first) + 8, (value) + 8), RUN8((first) + 16, (value) + 16),          \
        RUN2((first) + 24, (value) + 24)
static const uint8_t digits[256] = {RUN26('A', 0), RUN26('a', 26), RUN8('0', 52),
                                    RUN2('8', 60), ['+'] = 63,     ['/'] = 64};

/* Anything in the core's lines but a digit, and anything at a line's start. */
static void read_layout(struct apport *apport, uint8_t byte)
{
    if (byte == '\n')
        apport->column = 0;
    else if (is_blank(byte))
        apport->column = apport->column || byte != '\r';
    else if (!apport->column)
        apport->place = APPORT_AFTER_CORE;
    else if (byte == '=')
        apport->bit_count = 0;
    else
        apport->place = APPORT_CORRUPT;
}

size_t apport_extract(struct apport *apport, struct cursor *in, uint8_t *into, size_t room)
{
    /* Copies, which can stay in registers while `into` is written. */
    struct apport state = *apport;
    struct cursor text = *in;
    size_t made = 0;
    while (cursor_left(&text) && state.place == APPORT_BEFORE_CORE)
        seek_core(&state, cursor_u8(&text));
    while (cursor_left(&text) && state.place == APPORT_IN_CORE && made < room) {
        const uint8_t byte = cursor_u8(&text);
        if (!digits[byte] || !state.column) {
            read_layout(&state, byte);
            continue;
        }
        state.bits = state.bits << 6 | (digits[byte] - 1U);
        state.bit_count += 6;
        if (state.bit_count >= 8) {
            state.bit_count -= 8;
            into[made++] = (uint8_t)(state.bits >> state.bit_count);
        }
    }
    *apport = state;
    *in = text;
    return made;
}
