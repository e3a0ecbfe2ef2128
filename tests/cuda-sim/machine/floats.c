// Converts between doubles and the bits of each floating-point format, in any rounding.

#include "machine/floats.h"

static int bias_of(const Type *type)
{
    return (int)low_bits(type->exponent - 1);
}

static uint64_t sign_bit(const Type *type)
{
    return low_bits(type->exponent + type->mantissa) + 1;
}

// The first magnitude above the finite ones.
static uint64_t beyond_finite(const Type *type)
{
    return type->no_infinity ? sign_bit(type) - 1 : low_bits(type->exponent) << type->mantissa;
}

static uint64_t flush_subnormal(const Type *type, uint64_t bits)
{
    return (bits & (sign_bit(type) - 1)) >> type->mantissa ? bits : bits & sign_bit(type);
}

static double decode_magnitude(const Type *type, uint64_t bits)
{
    if (bits >= beyond_finite(type))
        return bits == beyond_finite(type) && !type->no_infinity ? INFINITY : NAN;
    int exponent = (int)(bits >> type->mantissa);
    uint64_t leading_one = (uint64_t)(exponent != 0) << type->mantissa;
    uint64_t significand = leading_one | (bits & low_bits(type->mantissa));
    return ldexp((double)significand,
                 (exponent ? exponent : 1) - bias_of(type) - (int)type->mantissa);
}

double decode_element(const Type *type, uint64_t bits, unsigned index, bool flush)
{
    if (index)
        bits >>= element_bits(type);
    if (flush)
        bits = flush_subnormal(type, bits);
    if (is_single(type))
        return single_value(bits);
    double value;
    if (is_double(type)) {
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    value = decode_magnitude(type, bits & (sign_bit(type) - 1));
    return bits & sign_bit(type) ? -value : value;
}

double largest_finite(const Type *type)
{
    return decode_magnitude(type, beyond_finite(type) - 1);
}

// Whether a directed rounding increases the magnitude.
static bool rounds_outward(Rounding rounding, bool negative)
{
    return rounding == (negative ? ROUND_DOWN : ROUND_UP);
}

static uint64_t shift_and_round(uint64_t value, int shift, Rounding rounding, bool negative)
{
    if (shift <= 0)
        return value << -shift;
    shift = shift > 66 ? 66 : shift;
    unsigned __int128 unit = (unsigned __int128)1 << shift, rest = value % unit;
    uint64_t kept = value / unit;
    if (rounding == ROUND_NEAREST)
        return kept + (2 * rest > unit || (2 * rest == unit && kept % 2));
    if (rounding == ROUND_AWAY)
        return kept + (2 * rest >= unit);
    return kept + (rest && rounds_outward(rounding, negative));
}

uint64_t round_to_format(const Type *type, bool negative, uint64_t significand, int exponent,
                         Rounding rounding)
{
    uint64_t sign = negative ? sign_bit(type) : 0;
    if (!significand)
        return sign;
    int leading = exponent + 63 - __builtin_clzll(significand), lowest = 1 - bias_of(type);
    leading = leading > lowest ? leading : lowest;

    // A normal number's leading one adds to the exponent field, as does a carry from rounding.
    uint64_t bits =
        ((uint64_t)(leading - lowest) << type->mantissa) +
        shift_and_round(significand, leading - (int)type->mantissa - exponent, rounding, negative);
    if (bits < beyond_finite(type))
        return sign | bits;
    bool overflows =
        rounding == ROUND_NEAREST || rounding == ROUND_AWAY || rounds_outward(rounding, negative);
    return sign | (beyond_finite(type) - !overflows);
}

uint64_t encode_element(const Type *type, double value, Rounding rounding, bool flush)
{
    uint64_t bits = 0;
    if (is_double(type)) {
        memcpy(&bits, &value, sizeof value);
    } else if (isnan(value)) {
        bits = sign_bit(type) - 1;
    } else if (is_single(type) && rounding == ROUND_NEAREST) {
        bits = single_bits(value);
    } else if (isinf(value)) {
        bits = (value < 0 ? sign_bit(type) : 0) | beyond_finite(type);
    } else {
        int exponent;
        uint64_t significand = (uint64_t)ldexp(frexp(fabs(value), &exponent), 53);
        bits = round_to_format(type, signbit(value), significand, exponent - 53, rounding);
    }
    return flush ? flush_subnormal(type, bits) : bits;
}

double clamp_result(const Inst *inst, double value)
{
    if (HAS(inst, sat))
        return value > 0 ? fmin(value, 1) : 0;
    return HAS(inst, relu) && value <= 0 ? 0 : value;
}
