#include "cmd/engine/value/decimal.h"

#include <stdlib.h>
#include <strings.h>

typedef unsigned __int128 wide;

/* The widest format has 34 digits, and 128 bits hold 38. The others decide how to round. */
enum { WORKING_DIGITS = 37, HALF_DIGITS = 17, FARTHEST_EXPONENT = 20000 };

/* After the sign, the five bits that mark what is no finite number (IEEE 754-2008, 3.5.2). */
enum { INFINITE_MARK = 0x1e, NAN_MARK = 0x1f };

struct format {
    int bits, digits, exponent_bits, bias, greatest_exponent;
};

static struct format format_of(uint64_t size)
{
    if (size == 4)
        return (struct format){32, 7, 8, 101, 90};
    return size == 8 ? (struct format){64, 16, 10, 398, 369}
                     : (struct format){128, 34, 14, 6176, 6111};
}

static wide power_of_ten(int exponent)
{
    wide power = 1;
    while (exponent-- > 0)
        power *= 10;
    return power;
}

static bool is_zero(struct decimal number)
{
    return number.kind == DECIMAL_FINITE && !number.coefficient;
}

struct decimal decimal_decode(wide bits, uint64_t size)
{
    const struct format format = format_of(size);
    struct decimal number = {.is_negative = bits >> (format.bits - 1) & 1};
    const unsigned mark = (unsigned)(bits >> (format.bits - 6)) & NAN_MARK;
    int width = format.bits - 1 - format.exponent_bits, digits = format.digits;
    if (mark == INFINITE_MARK) {
        number.kind = DECIMAL_INFINITE;
    } else if (mark == NAN_MARK) {
        number.kind = bits >> (format.bits - 7) & 1 ? DECIMAL_SIGNALLING_NAN : DECIMAL_NAN;
        number.coefficient = low_bits(bits, width - 3);
        digits--;
    } else {
        if (mark >> 3 == 3) { /* the coefficient starts with an implied 100 */
            number.coefficient = (wide)1 << width;
            width -= 2;
        }
        number.coefficient |= low_bits(bits, width);
        number.exponent = (int)low_bits(bits >> width, format.exponent_bits) - format.bias;
    }
    if (number.coefficient >= power_of_ten(digits)) /* not canonical, and so zero */
        number.coefficient = 0;
    return number;
}

/* `has_more` says that nonzero digits were dropped beneath the coefficient's. */
static struct decimal rounded(struct decimal number, bool has_more, uint64_t size)
{
    const struct format format = format_of(size);
    const wide limit = power_of_ten(format.digits);
    unsigned dropped = 0;
    if (number.kind != DECIMAL_FINITE)
        return number;
    for (; number.coefficient >= limit || number.exponent < -format.bias; number.exponent++) {
        has_more |= dropped != 0;
        dropped = (unsigned)(number.coefficient % 10);
        number.coefficient /= 10;
    }
    if (dropped > 5 || (dropped == 5 && (has_more || number.coefficient & 1)))
        number.coefficient++;
    if (number.coefficient == limit) {
        number.coefficient /= 10;
        number.exponent++;
    }
    for (; number.exponent > format.greatest_exponent; number.exponent--)
        if ((number.coefficient *= 10) >= limit)
            return (struct decimal){DECIMAL_INFINITE, .is_negative = number.is_negative};
    return number;
}

wide decimal_encode(struct decimal number, uint64_t size)
{
    const struct format format = format_of(size);
    const int width = format.bits - 1 - format.exponent_bits;
    number = rounded(number, false, size);
    const wide sign = (wide)number.is_negative << (format.bits - 1);
    const wide exponent = (unsigned)(number.exponent + format.bias);
    if (number.kind != DECIMAL_FINITE)
        return sign | (wide)(decimal_is_nan(number) ? NAN_MARK : INFINITE_MARK)
                          << (format.bits - 6);
    if (!(number.coefficient >> width))
        return sign | exponent << width | number.coefficient;
    return sign | (wide)3 << (format.bits - 3) | exponent << (width - 2) |
           low_bits(number.coefficient, width - 2);
}

struct decimal decimal_parse(const char *text, const char **end, uint64_t size)
{
    struct decimal number = {.is_negative = *text == '-'};
    const wide limit = power_of_ten(WORKING_DIGITS);
    bool has_point = false, has_more = false;
    int64_t exponent = 0;
    text += number.is_negative;
    if (strncasecmp(text, "inf", 3) == 0 || strncasecmp(text, "nan", 3) == 0) {
        number.kind = (*text | 0x20) == 'i' ? DECIMAL_INFINITE : DECIMAL_NAN;
        *end = text + 3;
        return number;
    }
    for (; (*text >= '0' && *text <= '9') || (*text == '.' && !has_point); text++) {
        if (*text == '.') {
            has_point = true;
        } else if (number.coefficient < limit) {
            number.coefficient = number.coefficient * 10 + (unsigned)(*text - '0');
            exponent -= has_point;
        } else {
            has_more |= *text != '0';
            exponent += !has_point;
        }
    }
    *end = text;
    if ((*text | 0x20) == 'e') {
        char *after;
        const long long written = strtoll(text + 1, &after, 10);
        exponent += MAX(MIN(written, INT32_MAX), INT32_MIN);
        *end = after > text + 1 ? after : text;
    }
    number.exponent = (int32_t)MAX(MIN(exponent, FARTHEST_EXPONENT), -FARTHEST_EXPONENT);
    return rounded(number, has_more, size);
}

void decimal_append(struct decimal number, struct buffer *out)
{
    char text[40] = {0}, *digits = text + sizeof text - 1;
    for (wide rest = number.coefficient; rest || !*digits; rest /= 10)
        *--digits = (char)('0' + rest % 10);
    const int count = (int)strlen(digits), whole = count + number.exponent;
    buffer_string(out, number.is_negative ? "-" : "");
    if (number.kind == DECIMAL_INFINITE)
        buffer_string(out, "Infinity");
    else if (decimal_is_nan(number))
        buffer_format(out, "%sNaN%s", number.kind == DECIMAL_NAN ? "" : "s",
                      number.coefficient ? digits : "");
    else if (number.exponent > 0 || whole < -5)
        buffer_format(out, "%c%s%sE%+d", *digits, count > 1 ? "." : "", digits + 1, whole - 1);
    else if (whole <= 0)
        buffer_format(out, "0.%.*s%s", -whole, "00000", digits);
    else
        buffer_format(out, "%.*s%s%s", whole, digits, whole < count ? "." : "", digits + whole);
}

static struct decimal add(struct decimal a, struct decimal b, bool *has_more)
{
    if (a.kind == DECIMAL_INFINITE && b.kind == DECIMAL_INFINITE && a.is_negative != b.is_negative)
        return (struct decimal){.kind = DECIMAL_NAN};
    if (a.kind == DECIMAL_INFINITE || b.kind == DECIMAL_INFINITE)
        return a.kind == DECIMAL_INFINITE ? a : b;
    if (a.exponent < b.exponent)
        return add(b, a, has_more);
    const wide limit = power_of_ten(WORKING_DIGITS);
    for (; a.exponent > b.exponent && a.coefficient < limit; a.exponent--)
        a.coefficient *= 10;
    for (; b.exponent < a.exponent; b.exponent++, b.coefficient /= 10)
        *has_more |= b.coefficient % 10 != 0;
    if (a.is_negative == b.is_negative) {
        a.coefficient += b.coefficient;
    } else if (a.coefficient > b.coefficient) {
        a.coefficient -= b.coefficient + *has_more; /* the dropped digits borrow */
    } else {
        a.coefficient = b.coefficient - a.coefficient;
        a.is_negative = b.is_negative && a.coefficient;
    }
    return a;
}

static struct decimal multiply(struct decimal a, struct decimal b, bool *has_more)
{
    struct decimal product = {.is_negative = a.is_negative != b.is_negative,
                              .exponent = a.exponent + b.exponent};
    if (a.kind == DECIMAL_INFINITE || b.kind == DECIMAL_INFINITE) {
        product.kind = is_zero(a) || is_zero(b) ? DECIMAL_NAN : DECIMAL_INFINITE;
        return product;
    }
    /* By halves, into high * whole + low. */
    const wide half = power_of_ten(HALF_DIGITS), whole = half * half;
    const wide a_high = a.coefficient / half, a_low = a.coefficient % half;
    const wide b_high = b.coefficient / half, b_low = b.coefficient % half;
    const wide middle = a_high * b_low + a_low * b_high;
    wide low = a_low * b_low + middle % half * half;
    wide high = a_high * b_high + middle / half + low / whole;
    low %= whole;
    for (; high >= power_of_ten(WORKING_DIGITS - 2 * HALF_DIGITS); high /= 10, product.exponent++) {
        *has_more |= low % 10 != 0;
        low = (high % 10 * whole + low) / 10;
    }
    product.coefficient = high * whole + low;
    return product;
}

static struct decimal divide(struct decimal a, struct decimal b, bool *has_more)
{
    struct decimal quotient = {.is_negative = a.is_negative != b.is_negative,
                               .exponent = a.exponent - b.exponent};
    if (a.kind == DECIMAL_INFINITE || is_zero(b)) {
        quotient.kind = is_zero(a) || b.kind == DECIMAL_INFINITE ? DECIMAL_NAN : DECIMAL_INFINITE;
        return quotient;
    }
    if (b.kind == DECIMAL_INFINITE) {
        quotient.exponent = -FARTHEST_EXPONENT;
        return quotient;
    }
    const wide limit = power_of_ten(WORKING_DIGITS);
    wide rest = a.coefficient % b.coefficient;
    quotient.coefficient = a.coefficient / b.coefficient;
    for (; rest && quotient.coefficient < limit; quotient.exponent--) {
        quotient.coefficient = quotient.coefficient * 10 + rest * 10 / b.coefficient;
        rest = rest * 10 % b.coefficient;
    }
    *has_more = rest != 0;
    return quotient;
}

struct decimal decimal_apply(int operation, struct decimal a, struct decimal b, uint64_t size)
{
    if (decimal_is_nan(a) || decimal_is_nan(b))
        return decimal_is_nan(a) ? a : b;
    bool has_more = false;
    b.is_negative ^= operation == '-';
    const struct decimal result = operation == '*'   ? multiply(a, b, &has_more)
                                  : operation == '/' ? divide(a, b, &has_more)
                                                     : add(a, b, &has_more);
    return rounded(result, has_more, size);
}

int decimal_compare(struct decimal a, struct decimal b)
{
    const struct decimal difference = decimal_apply('-', a, b, sizeof(wide));
    if (is_zero(difference) || decimal_is_nan(difference)) /* as of two like infinities */
        return 0;
    return difference.is_negative ? -1 : 1;
}

bool decimal_truncate(struct decimal number, wide *out)
{
    for (; number.exponent < 0; number.exponent++)
        number.coefficient /= 10;
    for (; number.exponent > 0; number.exponent--)
        if (__builtin_mul_overflow(number.coefficient, 10, &number.coefficient))
            return false;
    *out = number.coefficient;
    return number.kind == DECIMAL_FINITE;
}
