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

static unsigned __int128 low_bits(unsigned __int128 bits, int count)
{
    return bits & (((unsigned __int128)1 << count) - 1);
}

real real_of(const struct value *value)
{
    const struct type *type = type_strip(value->type);
    const unsigned __int128 bits = value_bits(value);
    if (type->kind != TYPE_FLOAT)
        return is_signed(type) ? (real)integer_of(value) : (real)bits;
    if (type->size == 4)
        return (union number){.bits32 = (uint32_t)bits}.single;
    if (type->size == 8)
        return (union number){.bits64 = (uint64_t)bits}.twice;
    const unsigned __int128 widened =
        bits >> 64 << FRACTION_BITS | low_bits(bits, X87_FRACTION_BITS) << DROPPED_BITS;
    return (union number){.bits128 = type->flags & TYPE_IS_QUAD ? bits : widened}.widest;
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
