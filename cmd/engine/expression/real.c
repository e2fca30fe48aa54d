/* Floating-point numbers of the core's formats, to and from the one in which we compute. */
#include "cmd/engine/expression/operations.h"

/* The x87's format has the sign and the exponent of IEEE's widest, and stores the leading bit. */
enum { FRACTION_BITS = 112, X87_FRACTION_BITS = 63, DROPPED_BITS = 49, EXPONENT_MASK = 0x7fff };

union number {
    uint32_t bits32;
    uint64_t bits64;
    unsigned __int128 bits128;
    float single;
    double twice;
    real widest;
};

/* Of the formats of two bytes: bfloat16, or IEEE's half. */
static int short_fraction_bits(const struct type *type)
{
    return type->flags & TYPE_IS_BRAIN_FLOAT ? 7 : 10;
}

static real widen_short(const struct type *type, unsigned bits)
{
    const int fraction_bits = short_fraction_bits(type), all_ones = 0x7fff >> fraction_bits;
    const int exponent = (int)(bits >> fraction_bits) & all_ones;
    const unsigned __int128 fraction = low_bits(bits, fraction_bits);
    const int shift = EXPONENT_MASK / 2 - all_ones / 2;
    const unsigned __int128 scale =
        (unsigned __int128)(exponent == all_ones ? EXPONENT_MASK : MAX(exponent, 1) + shift)
        << FRACTION_BITS;
    real number =
        (union number){.bits128 = scale | fraction << (FRACTION_BITS - fraction_bits)}.widest;
    if (!exponent) /* no leading one is implied */
        number -= (union number){.bits128 = scale}.widest;
    return bits >> 15 ? -number : number;
}

/* Magnitudes are in the order of their bits, so the nearest is found by bisection. */
static unsigned narrow_to_short(const struct type *type, real number)
{
    const int fraction_bits = short_fraction_bits(type);
    const unsigned infinity = 0x7fffU >> fraction_bits << fraction_bits;
    const unsigned sign = (unsigned)((union number){.widest = number}.bits128 >> 127) << 15;
    const real magnitude = sign ? -number : number;
    if (__builtin_isunordered(number, number))
        return sign | infinity | 1U << (fraction_bits - 1);
    unsigned below = 0;
    for (unsigned step = 1U << 14; step; step >>= 1)
        if (below + step < infinity && widen_short(type, below + step) <= magnitude)
            below += step;
    const unsigned even = below & ~1U;
    const real gap = widen_short(type, even + 1) - widen_short(type, even);
    const real excess = 2 * (magnitude - widen_short(type, below));
    return sign | (below + (excess > gap || (excess == gap && below != even)));
}

static unsigned __int128 widen_x87(unsigned __int128 bits)
{
    unsigned __int128 top = bits >> 64;
    /* A pseudo-denormal has the leading bit, and so the value that the least exponent gives. */
    if (!(top & EXPONENT_MASK) && (bits >> X87_FRACTION_BITS & 1))
        top |= 1;
    return top << FRACTION_BITS | low_bits(bits, X87_FRACTION_BITS) << DROPPED_BITS;
}

real real_of(const struct value *value)
{
    const struct type *type = type_strip(value->type);
    const unsigned __int128 bits = value_bits(value);
    if (type->kind != TYPE_FLOAT)
        return is_signed(type) ? (real)integer_of(value) : (real)bits;
    if (is_decimal(type))
        return real_of_decimal(value);
    if (type->size == 2)
        return widen_short(type, (unsigned)bits);
    if (type->size == 4)
        return (union number){.bits32 = (uint32_t)bits}.single;
    if (type->size == 8)
        return (union number){.bits64 = (uint64_t)bits}.twice;
    return (union number){.bits128 = type->flags & TYPE_IS_QUAD ? bits : widen_x87(bits)}.widest;
}

/* Rounds to the nearest, and a tie to even. */
static unsigned __int128 narrow_to_x87(unsigned __int128 bits)
{
    bits += (UINT64_C(1) << (DROPPED_BITS - 1)) - 1 + (bits >> DROPPED_BITS & 1);
    const unsigned __int128 top = bits >> FRACTION_BITS, leading = (top & EXPONENT_MASK) != 0;
    return top << 64 | leading << X87_FRACTION_BITS |
           low_bits(bits >> DROPPED_BITS, X87_FRACTION_BITS);
}

struct value value_of_real(const struct evaluator *evaluator, const struct type *type, real number)
{
    const unsigned __int128 bits = (union number){.widest = number}.bits128;
    switch (type_size(type)) {
    case 2:
        return make_number(evaluator, type, narrow_to_short(type_strip(type), number));
    case 4:
        return make_number(evaluator, type, (union number){.single = (float)number}.bits32);
    case 8:
        return make_number(evaluator, type, (union number){.twice = (double)number}.bits64);
    case 12:
    case 16:
        return make_number(evaluator, type,
                           type_strip(type)->flags & TYPE_IS_QUAD ? bits : narrow_to_x87(bits));
    default:
        return failure(evaluator, "Invalid cast.");
    }
}
