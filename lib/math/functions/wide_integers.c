// Division and conversion of 128-bit integers, which x86 and Arm leave to a support library.
// ../libcalls.c makes the calls.

#include "real.h"

typedef unsigned __int128 Wide;
typedef __int128 SignedWide;

static int bit_length(Wide x)
{
    return 128 - __builtin_clzg(x, 128);
}

static Wide magnitude(SignedWide x)
{
    return x < 0 ? -x : x;
}

// The bits that do not fit in 64 only break ties, so they are folded into the lowest.
real REAL(__kcc_to_real)(Wide x)
{
    int dropped = bit_length(x >> 64);
    Wide kept = x >> dropped;
    return (real)((uint64_t)kept | (kept << dropped != x)) * power_of_two(dropped);
}

real REAL(__kcc_signed_to_real)(SignedWide x)
{
    return (x < 0 ? -1 : 1) * REAL(__kcc_to_real)(magnitude(x));
}

// Saturates to an integer of that many bits.
Wide REAL(__kcc_from_real)(real x, int bits)
{
    if (x >= ldexp((real)1, bits))
        return ~(Wide)0 >> (128 - bits);
    real high = x > 0 ? trunc(x * (real)0x1p-64) : 0;
    return (Wide)(uint64_t)high << 64 | (uint64_t)(x - high * (real)0x1p64);
}

SignedWide REAL(__kcc_signed_from_real)(real x, int bits)
{
    Wide size = REAL(__kcc_from_real)(fabs(x), bits - 1);
    return x <= -ldexp((real)1, bits - 1) ? ~size : x < 0 ? -size : size;
}

#if REAL_BITS == 64

typedef struct {
    Wide quotient, rest;
} Division;

// Long division, one bit at a time. Dividing by zero gives all ones, as for narrower integers.
static Division divide(Wide a, Wide b)
{
    if (b == 0)
        return (Division){~(Wide)0, a};
    if ((a | b) >> 64 == 0)
        return (Division){(uint64_t)a / (uint64_t)b, (uint64_t)a % (uint64_t)b};
    Wide quotient = 0;
    for (int shift = bit_length(a) - bit_length(b); shift >= 0; shift--) {
        bool fits = a >= b << shift;
        a -= fits ? b << shift : 0;
        quotient = quotient << 1 | fits;
    }
    return (Division){quotient, a};
}

Wide __kcc_quotient(Wide a, Wide b)
{
    return divide(a, b).quotient;
}

Wide __kcc_rest(Wide a, Wide b)
{
    return divide(a, b).rest;
}

SignedWide __kcc_signed_quotient(SignedWide a, SignedWide b)
{
    Wide quotient = divide(magnitude(a), magnitude(b)).quotient;
    return b != 0 && (a < 0) != (b < 0) ? -quotient : quotient;
}

SignedWide __kcc_signed_rest(SignedWide a, SignedWide b)
{
    Wide rest = divide(magnitude(a), magnitude(b)).rest;
    return a < 0 ? -rest : rest;
}

#endif
