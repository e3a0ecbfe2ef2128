// C's math library and CUDA's additions to it. Every kernel sees this without including it.
//
// The functions are only declared here. kcc links the ones that a kernel calls.
#pragma once

#include <kcc/base.h>

// In a .cu file, the host's <math.h> has these.
#ifndef __cplusplus
typedef float float_t;
typedef double double_t;

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define HUGE_VALF __builtin_inff()
#define HUGE_VAL __builtin_inf()
#define MAXFLOAT __FLT_MAX__

#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440

#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#define FP_ILOGB0 (-__INT_MAX__ - 1)
#define FP_ILOGBNAN (-__INT_MAX__ - 1)
#define FP_FAST_FMA 1
#define FP_FAST_FMAF 1

#define MATH_ERRNO 1
#define MATH_ERREXCEPT 2
#define math_errhandling 0
#endif

// clang-format off

// Functions of one real argument, then of two, that both C and C++ have.
#define __KCC_MATH_UNARY(X)                                                                        \
    X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atanh) X(cbrt) X(ceil) X(cos) X(cosh) X(erf)       \
    X(erfc) X(exp) X(exp2) X(expm1) X(fabs) X(floor) X(lgamma) X(log) X(log10) X(log1p) X(log2)    \
    X(logb) X(nearbyint) X(rint) X(round) X(sin) X(sinh) X(sqrt) X(tan) X(tanh) X(tgamma) X(trunc)
#define __KCC_MATH_BINARY(X)                                                                       \
    X(atan2) X(copysign) X(fdim) X(fmax) X(fmin) X(fmod) X(hypot) X(nextafter) X(pow) X(remainder)
#define __KCC_MATH_TESTS(X) X(isfinite) X(isinf) X(isnan) X(isnormal) X(signbit)
#define __KCC_MATH_ORDERS(X)                                                                       \
    X(isgreater) X(isgreaterequal) X(isless) X(islessequal) X(islessgreater) X(isunordered)

// Every name that belongs in namespace std.
#define __KCC_MATH_NAMES(X)                                                                        \
    __KCC_MATH_UNARY(X) __KCC_MATH_BINARY(X) __KCC_MATH_TESTS(X) __KCC_MATH_ORDERS(X)              \
    X(abs) X(fma) X(fpclassify) X(frexp) X(ilogb) X(ldexp) X(llrint) X(llround) X(lrint) X(lround) \
    X(modf) X(nan) X(nexttoward) X(remquo) X(scalbln) X(scalbn)

// clang-format on

// Declares `name` plus f, and `name` for both types. The label is the library's name for it.
#define __KCC_DECLARE(Result, name, parameters, label)                                             \
    __KCC_DEVICE Result name parameters __asm__(label);
#define __KCC_FOR_FLOAT(Result, name, parameters)                                                  \
    __KCC_DECLARE(Result, name##f, parameters, #name "f")                                          \
    __KCC_OVERLOAD __KCC_DECLARE(Result, name, parameters, #name "f")
#define __KCC_FOR_DOUBLE(Result, name, parameters) __KCC_DECLARE(Result, name, parameters, #name)

// An integer converts equally well to every real type. It should become a double, so each function
// has an overload for `long double`, which is the same type in a kernel, that wins ties.
#define __KCC_WINS_TIES __attribute__((enable_if(1, "")))
#define __KCC_FOR_INTEGER(Result, name, parameters)                                                \
    __KCC_OVERLOAD __KCC_DEVICE Result name parameters __asm__(#name) __KCC_WINS_TIES;

#define __KCC_RETURNING(Float, Double, name, ...)                                                  \
    __KCC_FOR_FLOAT(Float, name, (float __VA_ARGS__))                                              \
    __KCC_FOR_DOUBLE(Double, name, (double __VA_ARGS__))                                           \
    __KCC_FOR_INTEGER(Double, name, (long double __VA_ARGS__))
#define __KCC_UNARY(name) __KCC_RETURNING(float, double, name, )

// Arguments of different types meet in double.
#define __KCC_MIXED(name, A, B, ties)                                                              \
    __KCC_OVERLOADED double name(A __a, B __b) ties                                                \
    {                                                                                              \
        return name((double)__a, (double)__b);                                                     \
    }
#define __KCC_BINARY(name)                                                                         \
    __KCC_FOR_FLOAT(float, name, (float, float))                                                   \
    __KCC_FOR_DOUBLE(double, name, (double, double))                                               \
    __KCC_FOR_INTEGER(double, name, (double, long double))                                         \
    __KCC_FOR_INTEGER(double, name, (long double, double))                                         \
    __KCC_MIXED(name, float, double, )                                                             \
    __KCC_MIXED(name, double, float, )                                                             \
    __KCC_MIXED(name, float, long double, __KCC_WINS_TIES)                                         \
    __KCC_MIXED(name, long double, float, __KCC_WINS_TIES)                                         \
    __KCC_MIXED(name, long double, long double, __KCC_WINS_TIES __KCC_WINS_TIES)

// For the rest, the arguments must choose a type themselves. `T` stands for it.
#define __KCC_BOTH(name, signature)                                                                \
    signature(__KCC_FOR_FLOAT, name, float) signature(__KCC_FOR_DOUBLE, name, double)
#define __KCC_TWO(DECLARE, name, T) DECLARE(T, name, (T, T))
#define __KCC_THREE(DECLARE, name, T) DECLARE(T, name, (T, T, T))
#define __KCC_FOUR(DECLARE, name, T) DECLARE(T, name, (T, T, T, T))
#define __KCC_OF_ORDER(DECLARE, name, T) DECLARE(T, name, (int, T))
#define __KCC_OF_ARRAY(DECLARE, name, T) DECLARE(T, name, (int, const T *))
#define __KCC_SPLITS(DECLARE, name, T) DECLARE(T, name, (T, T *))
#define __KCC_DIVIDES(DECLARE, name, T) DECLARE(T, name, (T, T, int *))
#define __KCC_GIVES_TWO(DECLARE, name, T) DECLARE(void, name, (T, T *, T *))

__KCC_MATH_UNARY(__KCC_UNARY)
__KCC_UNARY(cospi)
__KCC_UNARY(cyl_bessel_i0)
__KCC_UNARY(cyl_bessel_i1)
__KCC_UNARY(erfcinv)
__KCC_UNARY(erfcx)
__KCC_UNARY(erfinv)
__KCC_UNARY(exp10)
__KCC_UNARY(j0)
__KCC_UNARY(j1)
__KCC_UNARY(normcdf)
__KCC_UNARY(normcdfinv)
__KCC_UNARY(rcbrt)
__KCC_UNARY(roundeven)
__KCC_UNARY(rsqrt)
__KCC_UNARY(sinpi)
__KCC_UNARY(y0)
__KCC_UNARY(y1)

__KCC_RETURNING(int, int, ilogb, )
__KCC_RETURNING(long, long, lrint, )
__KCC_RETURNING(long, long, lround, )
__KCC_RETURNING(long long, long long, llrint, )
__KCC_RETURNING(long long, long long, llround, )
__KCC_RETURNING(float, double, frexp, , int *)
__KCC_RETURNING(float, double, ldexp, , int)
__KCC_RETURNING(float, double, scalbn, , int)
__KCC_RETURNING(float, double, scalbln, , long)
__KCC_RETURNING(float, double, nexttoward, , long double)

__KCC_MATH_BINARY(__KCC_BINARY)
__KCC_BOTH(fma, __KCC_THREE)
__KCC_BOTH(jn, __KCC_OF_ORDER)
__KCC_BOTH(yn, __KCC_OF_ORDER)
__KCC_BOTH(modf, __KCC_SPLITS)
__KCC_BOTH(remquo, __KCC_DIVIDES)
__KCC_BOTH(sincos, __KCC_GIVES_TWO)
__KCC_BOTH(sincospi, __KCC_GIVES_TWO)
__KCC_BOTH(rhypot, __KCC_TWO)
__KCC_BOTH(norm3d, __KCC_THREE)
__KCC_BOTH(rnorm3d, __KCC_THREE)
__KCC_BOTH(norm4d, __KCC_FOUR)
__KCC_BOTH(rnorm4d, __KCC_FOUR)
__KCC_BOTH(rnorm, __KCC_OF_ARRAY)
__KCC_DECLARE(float, nanf, (const char *), "nanf")
__KCC_DECLARE(double, nan, (const char *), "nan")

// Overloaded throughout, because programs have a `norm` of their own more often than not.
__KCC_FOR_FLOAT(float, norm, (int, const float *))
__KCC_OVERLOAD __KCC_DEVICE double norm(int, const double *) __asm__("__kcc_norm");

// As in CUDA, an integer power keeps the type.
__KCC_OVERLOADED float pow(float __x, int __n)
{
    // Converting a large power would lose its parity.
    float __size = powf(__builtin_fabsf(__x), (float)__n);
    return __n & 1 ? __builtin_copysignf(__size, __x) : __size;
}
__KCC_MIXED(pow, double, int, )
__KCC_MIXED(pow, long double, int, __KCC_WINS_TIES)

// Every mixture of three, where the one that takes the most integers as they are wins.
#define __KCC_MIXED_FMA(A, B, C, ties)                                                             \
    __KCC_OVERLOADED double fma(A __a, B __b, C __c) ties                                          \
    {                                                                                              \
        return __builtin_elementwise_fma((double)__a, (double)__b, (double)__c);                   \
    }
#define __KCC_FMA_THIRD(A, B, ties)                                                                \
    __KCC_MIXED_FMA(A, B, float, ties);                                                            \
    __KCC_MIXED_FMA(A, B, double, ties);                                                           \
    __KCC_MIXED_FMA(A, B, long double, ties __KCC_WINS_TIES)
#define __KCC_FMA_AFTER(T, Other)                                                                  \
    __KCC_MIXED_FMA(T, T, Other, );                                                                \
    __KCC_MIXED_FMA(T, T, long double, __KCC_WINS_TIES);                                           \
    __KCC_FMA_THIRD(T, Other, );                                                                   \
    __KCC_FMA_THIRD(T, long double, __KCC_WINS_TIES);                                              \
    __KCC_FMA_THIRD(long double, T, __KCC_WINS_TIES)
__KCC_FMA_AFTER(float, double)
__KCC_FMA_AFTER(double, float)
__KCC_FMA_THIRD(long double, long double, __KCC_WINS_TIES __KCC_WINS_TIES)

#define __KCC_EXTREME(name, Result, A, B)                                                          \
    __KCC_OVERLOADED Result name(A __a, B __b)                                                     \
    {                                                                                              \
        return __builtin_elementwise_##name##imumnum((Result)__a, (Result)__b);                    \
    }
#define __KCC_EXTREMES(Result, A, B)                                                               \
    __KCC_EXTREME(min, Result, A, B) __KCC_EXTREME(max, Result, A, B)
__KCC_EXTREMES(float, float, float)
__KCC_EXTREMES(double, double, double)
__KCC_EXTREMES(double, float, double)
__KCC_EXTREMES(double, double, float)

__KCC_OVERLOADED float abs(float __x)
{
    return __builtin_fabsf(__x);
}

__KCC_OVERLOADED double abs(double __x)
{
    return __builtin_fabs(__x);
}

#ifdef __cplusplus
#define __KCC_TEST(name)                                                                           \
    __KCC_FUNCTION bool name(float __x)                                                            \
    {                                                                                              \
        return __builtin_##name(__x);                                                              \
    }                                                                                              \
    __KCC_FUNCTION bool name(double __x)                                                           \
    {                                                                                              \
        return __builtin_##name(__x);                                                              \
    }
#define __KCC_ORDER(name)                                                                          \
    __KCC_FUNCTION bool name(double __a, double __b)                                               \
    {                                                                                              \
        return __builtin_##name(__a, __b);                                                         \
    }
#define __KCC_CLASSIFY(T)                                                                          \
    __KCC_FUNCTION int fpclassify(T __x)                                                           \
    {                                                                                              \
        return __builtin_fpclassify(0, 1, 4, 3, 2, __x);                                           \
    }
__KCC_MATH_TESTS(__KCC_TEST)
__KCC_MATH_ORDERS(__KCC_ORDER)
__KCC_CLASSIFY(float)
__KCC_CLASSIFY(double)
#else
#define fpclassify(x) __builtin_fpclassify(FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL, FP_ZERO, x)
#define isfinite(x) __builtin_isfinite(x)
#define isinf(x) __builtin_isinf(x)
#define isnan(x) __builtin_isnan(x)
#define isnormal(x) __builtin_isnormal(x)
#define signbit(x) __builtin_signbit(x)
#define isgreater(x, y) __builtin_isgreater(x, y)
#define isgreaterequal(x, y) __builtin_isgreaterequal(x, y)
#define isless(x, y) __builtin_isless(x, y)
#define islessequal(x, y) __builtin_islessequal(x, y)
#define islessgreater(x, y) __builtin_islessgreater(x, y)
#define isunordered(x, y) __builtin_isunordered(x, y)
#endif

#include <kcc/math_intrinsics.h>
