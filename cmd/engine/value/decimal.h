/* Decimal floating-point numbers of IEEE 754-2008, stored with binary coefficients ("BID").
 *
 * A number keeps its trailing zeros: 1.50 is 150 times ten to the -2. Every result is rounded to
 * the format of `size` bytes, which is 4, 8 or 16, to the nearest and a tie to even. */
#pragma once

#include "core/base/buffer.h"

struct decimal {
    enum { DECIMAL_FINITE, DECIMAL_INFINITE, DECIMAL_NAN, DECIMAL_SIGNALLING_NAN } kind;
    bool is_negative;
    int32_t exponent;
    unsigned __int128 coefficient; /* or the payload of a NaN */
};

struct decimal decimal_decode(unsigned __int128 bits, uint64_t size);
unsigned __int128 decimal_encode(struct decimal number, uint64_t size);

/* Reads a number as strtod would, without its hexadecimal form. */
struct decimal decimal_parse(const char *text, const char **end, uint64_t size);
/* The standard's scientific string, as gdb shows it: "1.50", "1.2E+10". */
void decimal_append(struct decimal number, struct buffer *out);

/* `operation` is one of + - * /. An invalid one gives a NaN. */
struct decimal decimal_apply(int operation, struct decimal a, struct decimal b, uint64_t size);
/* Negative, zero or positive. Neither is a NaN. */
int decimal_compare(struct decimal a, struct decimal b);
/* Its magnitude without the fraction. False if it has none that fits. */
bool decimal_truncate(struct decimal number, unsigned __int128 *out);

static inline bool decimal_is_nan(struct decimal number)
{
    return number.kind >= DECIMAL_NAN;
}
