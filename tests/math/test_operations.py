"""Operators that targets disagree on or lack, and how calls of the library are resolved."""

from fractions import Fraction

import numpy as np
import pytest

from elementwise import NARROW, Program, c_type, check, evaluate, every_pair, random_bits, rounded
from outside import refused

LANGUAGES = pytest.mark.parametrize("name", ["kernel.c", "kernel.cu"])


@pytest.mark.parametrize("level", ["-O0", "-O3"])
@pytest.mark.parametrize("dtype", [np.int32, np.int64])
def test_an_oversized_shift_shifts_everything_out(kcc, dtype, level):
    n = dtype([0, 1, 31, 32, 33, 63, 64, 65, 255, 256, 1000, -1] * 2)
    x = dtype([0x12345679] * 12 + [-0x12345679] * 12)
    unsigned = f"u{x.itemsize}"
    cases = {
        "x << n": x.view(unsigned) << n.view(unsigned),
        "x >> n": x >> np.where(n < 0, 999, n),
        f"(u{c_type(dtype)})x >> n": x.view(unsigned) >> n.view(unsigned),
    }
    check(kcc, cases, dtype, Program("", (level,)), x=x, n=n)


def test_128_bit_integers_divide_and_convert(kcc):
    high, low = random_bits(np.int64, (2, 128)) >> np.arange(128) % 64
    a = [(h << 64) + v for h, v in zip(high.tolist(), low.tolist(), strict=True)]
    b = [v * 3**20 + 1 for v in np.roll(low, 40).tolist()]
    program = Program(
        """
        #define A (((__int128)high << 64) + low)
        #define B ((__int128)small * 3486784401 + 1)
        #define U (unsigned __int128)
        static int64_t fold(__int128 x) { return x ^ x >> 64; }""",
        NARROW.flags,
    )

    def fold(values):
        return np.uint64([(v ^ v >> 64) % 2**64 for v in values])

    def clamp(value, low, high):
        return max(low, min(high, int(value)))

    quotients = [int(Fraction(p, q)) for p, q in zip(a, b, strict=True)]
    doubles, floats = ([rounded(Fraction(v), dtype) for v in a] for dtype in (np.float64, np.float32))
    cases = {
        "fold(A / B)": fold(quotients),
        "fold(A % B)": fold(p - k * q for p, k, q in zip(a, quotients, b, strict=True)),
        "fold(U A / U B)": fold(p % 2**128 // (q % 2**128) for p, q in zip(a, b, strict=True)),
        "fold(U A % U B)": fold(p % 2**128 % (q % 2**128) for p, q in zip(a, b, strict=True)),
        "fold((_BitInt(100))B / -7)": fold(int(Fraction(q, -7)) for q in b),
        "__double_as_longlong(A)": np.float64(doubles).view(np.uint64),
        "__float_as_uint(U A)": np.float32([rounded(Fraction(v % 2**128), np.float32) for v in a]).view(np.uint32),
        "fold((double)A * 64)": fold(clamp(v * 64, -(2**127), 2**127 - 1) for v in doubles),
        "fold(U(float)A)": fold(clamp(v, 0, 2**128) for v in floats),
        "fold((_BitInt(100))(float)A)": fold(clamp(v, -(2**99), 2**99 - 1) for v in floats),
    }
    check(kcc, cases, np.uint64, program, high=high, low=low, small=np.roll(low, 40))


def test_compiler_builtins_use_the_library(kcc):
    program = Program("typedef float V __attribute__((ext_vector_type(2)));", NARROW.flags)
    same = {
        "__builtin_expf(x)": "expf(x)",
        "__builtin_pow(x, y)": "pow((double)x, y)",
        "__builtin_powi(x, 3)": "pow((double)x, 3)",
        "__builtin_fmodf(x, y)": "fmodf(x, y)",
        "__builtin_ldexpf(x, 130)": "ldexpf(x, 130)",
        "__builtin_lroundf(x)": "lroundf(x)",
        "__builtin_atan2f(x, y)": "atan2f(x, y)",
        "(__builtin_frexpf(x, &n), n)": "(frexpf(x, &n), n)",
        "__builtin_modff(x, &y)": "modff(x, &y)",
        "(__builtin_sincosf(x, &x, &y), y)": "cosf(x)",
        "__builtin_elementwise_log((V){x, y}).y": "logf(y)",
        "__builtin_elementwise_sin((_Float16)x)": "(_Float16)sinf((_Float16)x)",
    }
    x, y = every_pair(np.float32([0.1, 0.75, 2.5, 19]))
    got = evaluate(kcc, [*same, *same.values()], np.float64, program, x=x, y=y, n=np.zeros(x.size, np.int32))
    assert [builtin for builtin, call in same.items() if (got[builtin] != got[call]).any()] == []


def test_constant_arguments_give_the_library_s_bits(kcc):
    """The compiler must not fold a call with the libm of the machine that it runs on."""
    values = [float(v) for v in np.float32(np.linspace(0.1, 1.5, 24))]
    calls = [
        " + ".join(f"({name}({v.hex()}f) != {name}(x * {v.hex()}f))" for v in values) for name in ("tanf", "tanhf")
    ]
    check(kcc, dict.fromkeys(calls, 0), np.int32, Program(""), x=np.float32([1]))


@LANGUAGES
@pytest.mark.devices("cpu")
@pytest.mark.parametrize("header", ["math.h", "kcc/dtypes.h"])
def test_the_arguments_choose_the_precision(kcc, name, header):
    single = "sqrt(f)", "abs(f)", "pow(f, f)", "pow(f, i)", "fma(f, f, f)", "ldexp(f, i)", "min(f, f)"
    double = (
        *("sqrt(d)", "sqrt(i)", "exp(u)", "pow(i, i)", "pow(d, i)", "pow(f, d)", "pow(d, f)", "pow(i, f)"),
        *(
            "fmod(d, u)",
            "fmod(u, d)",
            "atan2(i, u)",
            "fmax(f, i)",
            "max(f, d)",
            "fma(f, d, f)",
            "fma(d, 2, d)",
            "fma(f, 2, 1)",
            "fma(i, i, i)",
        ),
    )
    checks = [f"static_assert(sizeof({call}) == {8 if call in double else 4});" for call in (*single, *double)]
    body = "\n".join(checks)
    kcc.compile(
        f"#include <{header}>\n__global__ void k(float f, double d, int i, uint64_t u) {{ {body} }}".replace(
            "uint64_t", "unsigned long"
        ),
        name=name,
    )


@LANGUAGES
def test_a_program_s_own_function_may_have_a_library_name(kcc, name):
    own = """
        static __device__ float norm(float2 v) { return v.x + v.y; }
        __device__ float expf(float x) { return 42; }"""
    cases = {"norm(make_float2(x, 1))": 3, "expf(x)": 42, "erfcf(x + 8) < 1e-44f": 1, "({ int y0 = 5; y0; })": 5}
    check(kcc, cases, np.float32, Program(own, name=name), x=np.float32([2]))


@pytest.mark.devices("cpu")
def test_a_library_function_declared_with_another_type_is_undefined(kcc):
    source = 'int mine(int) __asm__("cbrt");\n__global__ void k(int *x) { *x = mine(*x); }'
    refused(kcc.try_compile(source), "kernel.c:2", "cbrt")
