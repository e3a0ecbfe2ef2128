"""Computing with the 16-bit types: as C's types, through CUDA's headers, and with C++'s operators."""

from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest

from elementwise import NARROW, Program, check, random_bits, rounded, targets
from fatfile import FatFile
from lowprec import bits, convert, dtype_of, every_code

HALVES = pytest.mark.parametrize("name", ["float16", "bfloat16"])
LANGUAGES = pytest.mark.parametrize("file", ["kernel.c", "kernel.cu"])
CUDA = {"float16": ("cuda_fp16.h", "__half", "half"), "bfloat16": ("cuda_bf16.h", "__nv_bfloat16", "bfloat16")}

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def operands(name, count=1024):
    """Ordinary values, arbitrary ones, and every combination of a few special ones."""
    dtype = dtype_of(name)
    ordinary = convert(np.random.default_rng(3).normal(size=(3, count)), dtype)
    special = [grid.ravel() for grid in np.meshgrid(*[convert([0.0, -0.0, 1, np.inf, -np.inf, np.nan], dtype)] * 3)]
    return np.hstack([ordinary, random_bits(np.uint16, (3, count)).view(dtype), special])


def fused(a, b, c):
    wide = [convert(column, np.float64) for column in (a, b, c)]
    results = wide[0] * wide[1] + wide[2]
    for at in np.flatnonzero(np.isfinite(results) & (results != 0)):
        p, q, r = (Fraction(column[at]) for column in wide)
        results[at] = rounded(p * q + r, a.dtype)
    return convert(results, a.dtype)


def nearest(values, dtype):
    """Rounds doubles once, where ml_dtypes would go through float32."""
    info = ml_dtypes.finfo(dtype)
    last_place = np.maximum(np.frexp(values)[1] - 1, info.minexp) - info.nmant
    return convert(np.ldexp(np.rint(np.ldexp(values, -last_place)), last_place), dtype)


def smaller(a, b):
    a, b = convert(a, np.float32), convert(b, np.float32)
    return np.where(a == b, -np.copysign(a, -a - b), np.fmin(a, b))


@HALVES
def test_every_operation_rounds_once(kcc, name):
    a, b, c = operands(name)
    # A product that is a tie, which only an addend far too small for a double can break.
    a[:2], b[:2], c[:2] = 1.5, every_code(name)[bits(convert([1], a.dtype))[0] + 1], every_code(name)[[1, 0x8001]]
    tiny = every_code(name)[0x400 if name == "float16" else 0x80]
    cases = {
        "a + b": a + b,
        "a - b": a - b,
        "a * b + c": a * b + c,
        "a / b": a / b,
        "fma(a, b, c)": fused(a, b, c),
        "sqrt(a)": np.sqrt(a),
        "floor(a)": np.floor(a),
        "abs(a)": np.abs(a),
        "min(a, b)": smaller(a, b),
        "fmax(a, b)": -smaller(-a, -b),
        "__builtin_elementwise_copysign(a, b)": np.copysign(a, b),
        "__builtin_elementwise_roundeven(a)": np.rint(a),
        "(signed char)a": np.nan_to_num(convert(a, np.float32)).clip(-128, 127).astype(np.int8),
        "a <= b": a <= b,
        "isnormal(a)": np.isfinite(a) & (np.abs(a) >= tiny),
    }
    for flags in [("-O0",), *targets(kcc, "sm_80", "sm_90")]:
        check(kcc, cases, a.dtype, Program(flags=flags), a=a, b=b, c=c)


@HALVES
@pytest.mark.parametrize("level", ["-O0", "-O3"])
def test_values_pass_through_calls_structs_vectors_and_loops(kcc, name, level):
    preamble = f"""
        #include <kcc/dtypes.h>
        typedef {name}_t T;
        typedef T V __attribute__((ext_vector_type(4)));
        typedef struct {{ T first, rest[2]; }} S;
        __noinline__ static S rotate(S s, T by) {{ return (S){{s.rest[0] + by, {{s.rest[1], s.first}}}}; }}
        static T repeat(T x, int n) {{ return n ? x - repeat(x, n - 1) : x; }}
        static T twice(T x) {{ return x + x; }}
        static T negate(T x) {{ return -x; }}
        static T sum(T x, int n) {{ T total = 0; while (n--) total += x; return total; }}"""
    a, b, c = operands(name, 64)
    cases = {
        "rotate((S){a, {b, c}}, a).first": b + a,
        "repeat(a, blockDim.y + 1)": a - (a - a),
        "(a < b ? twice : negate)(c)": np.where(a < b, c + c, -c),
        "sum(a, blockDim.y + 2)": convert(0, a.dtype) + a + a + a,
        "((V){a, b, c, a}.wzyx * (V){b, b, a, a}).z": b * a,
    }
    check(kcc, cases, a.dtype, Program(preamble, (level,)), a=a, b=b, c=c)


@HALVES
@LANGUAGES
def test_cuda_s_functions(kcc, name, file):
    header, one, word = CUDA[name]
    a, b, c = operands(name, 256)
    x = convert(a, np.float32) * np.float32(1.001)
    finite = np.isfinite(x) & (x != 0)
    preamble = f"""
        #include <{header}>
        #define A (({one})a)
        #define B (({one})b)
        #define C (({one})c)
        #define P make_{word}2(A, B)
        #define Q __halves2{word}2(C, A)"""
    cases = {
        "__hsub(A, B)": a - b,
        "__hmul_sat(A, B)": np.nan_to_num(convert(a * b, np.float32)).clip(0, 1) + 0,
        "__hfma_relu(A, B, C)": np.maximum(convert(fused(a, b, c), np.float32), 0) + 0,
        "__hmin(A, B)": smaller(a, b),
        "__hmin_nan(A, B)": np.where(np.isnan(a) | np.isnan(b), np.nan, smaller(a, b)),
        "__low2float(__hadd2(P, Q))": a + c,
        "__high2float(__h2div(P, Q))": b / a,
        "__hfma2(P, Q, __lowhigh2highlow(Q)).y": fused(b, a, c),
        f"__{word}22float2(__hneg2(__habs2(P))).y": -np.abs(b),
        f"__floats2{word}2_rn(0, x).y": convert(x, a.dtype),
        f"__highs2{word}2(P, Q).x": b,
        f"__{word}2{word}2(C).y": c,
        f"__hisnan(A) ? 0 : __{word}_as_short(A)": np.where(np.isnan(a), 0, a.view(np.int16)),
        f"__{word}2short_rd(A)": np.nan_to_num(np.floor(convert(a, np.float32))).clip(-32768, 32767) + 0,
        f"__int2{word}_ru(2049 + (column & 1))": 2050 if name == "float16" else 2064,
        "__hne(A, B)": (a < b) | (a > b),
        "__hgeu(A, B)": ~(a < b),
        "__hblt2(P, Q)": (a < c) & (b < a),
        "__hle2(P, Q).y": b <= a,
        "__hgt2_mask(P, Q) >> 15 & 3": (a > c) + 2 * (b > a),
        "__hisinf(A)": np.isposinf(convert(a, np.float32)) * 1 - np.isneginf(convert(a, np.float32)),
        "__hisnan(A)": np.isnan(a),
        "h2sqrt(P).y": np.sqrt(b),
        "hrcp(A)": convert(1, a.dtype) / a,
    }
    for mode in ("rz", "ru", "rd"):
        exact = [rounded(Fraction(v), a.dtype, mode) if ok else v for v, ok in zip(x.tolist(), finite, strict=True)]
        cases[f"__float2{word}_{mode}(x)"] = exact
    check(kcc, cases, np.float32, Program(preamble, NARROW.flags, file), a=a, b=b, c=c, x=x)


@HALVES
@pytest.mark.devices("cpu")
def test_cuda_s_math_is_correctly_rounded_everywhere(kcc, name):
    a = every_code(name)
    x = convert(a, np.float64)
    exact = {f: getattr(np, f)(x) for f in "cos exp exp2 log log10 log2 sin tanh".split()}
    exact |= {"exp10": 10**x, "rsqrt": 1 / np.sqrt(x)}
    cases = {f"h{f}(a)": nearest(values, a.dtype) for f, values in exact.items()}
    check(kcc, cases, a.dtype, Program(f"#include <{CUDA[name][0]}>", NARROW.flags), a=a)


@pytest.mark.parametrize("name", ["float16", "bfloat16", "float8_e4m3fn", "float4_e2m1fn"])
def test_classes_compute_as_the_arithmetic_types_do(kcc, name):
    preamble = f"""
        #include <cuda_bf16.h>
        #include <cuda_fp16.h>
        typedef {CUDA[name][1] if name in CUDA else name + "_t"} T;
        __device__ __half constants[] = {{0, 1.5, 2.5f}};
        #define WITH(...) [=] {{ T a = x, b = y; return float(__VA_ARGS__); }}()"""
    x, y = np.float32(np.random.default_rng(4).normal(size=(2, 200)) * 3)
    a, b, one, three = (convert(value, dtype_of(name)) for value in (x, y, 1, 3))
    wide = convert(a, np.float32)
    cases = {
        "a * b + a": a * b + a,
        "3 - a * 3": three - a * three,
        "a * 0.3f": wide * np.float32(0.3),
        "a *= 0.3f": convert(wide * np.float32(0.3), a.dtype),
        "a -= b, ++a": a - b + one,
        "a--": a,
        "constants[0] + constants[1] + constants[2]": 4,
        "-a": -a,
        "a < b ? a : b": np.where(a < b, a, b),
        "int(a) + (a > 0) + !b": np.trunc(wide) + (wide > 0) + (convert(b, np.float32) == 0),
        "sqrt(a * a)": np.sqrt(convert(a * a, np.float32)),
        "__nv_bfloat16(a)": convert(wide, dtype_of("bfloat16")),
        "(b = __half(a), b)": a if name != "bfloat16" else convert(convert(wide, np.float16), a.dtype),
        "[&](volatile T &v) { v = b; T copy = v; return copy; }(a)": b,
        "sizeof(a + 1) + sizeof(a + 1.0) + __is_trivially_copyable(T)": a.itemsize + 9,
    }
    program = Program(preamble, NARROW.flags, "kernel.cu")
    check(kcc, {f"WITH(({text}))": row for text, row in cases.items()}, np.float32, program, x=x, y=y)


def test_small_integer_classes_wrap(kcc):
    x = np.arange(-8, 8, dtype=np.int32)
    a = x.astype(dtype_of("int4"))
    cases = {"a * a": a * a, "a + 3": (x + 11) % 16 - 8, "-a": (8 - x) % 16 - 8, "uint2_t(a)": x % 4, "a * 0.5f": x / 2}
    check(kcc, cases, np.float32, Program(name="kernel.cu"), a=a)


@HALVES
@LANGUAGES
def test_atomics_and_shuffles(kcc, name, file):
    header, one, word = CUDA[name]
    source = f"""
        #include <{header}>
        __global__ void k({name}_t *sums, {one}2 *pair, {one} *moved) {{
            __shared__ {one} total;
            int t = threadIdx.x;
            total = 0;
            __syncthreads();
            atomicAdd(&sums[t % 3], ({name}_t)1);
            atomicAdd(pair, __floats2{word}2_rn(1, -0.5f));
            atomicAdd(&total, 2);
            __syncthreads();
            if (blockIdx.x == 0) {{
                {one}2 both = __shfl_down_sync(~0u, make_{word}2(t, total), 1);
                moved[t] = __shfl_xor_sync(~0u, both.x, 1) + both.y + ({one})__shfl_sync(~0u, ({name}_t)t, 3);
            }}
        }}"""
    for flags in targets(kcc, "sm_90"):
        fat = kcc.compile(source, *flags, name=file)
        arrays = {key: np.zeros(size, dtype_of(name)) for key, size in {"sums": 4, "pair": 2, "moved": 32}.items()}
        got = {key: convert(array, float).tolist() for key, array in kcc.run(fat, "5x32", arrays).items()}
        assert got == {
            "sums": [55, 55, 50, 0],
            "pair": [160, -80],
            "moved": [min((t ^ 1) + 1, 31) + 67 for t in range(32)],
        }


@HALVES
@pytest.mark.devices("cpu")
@pytest.mark.parametrize("level", ["-O0", "-O3"])
def test_arm_images_need_no_support_library(kcc, name, level):
    """An image is linked with no imports, so compiling it is the check."""
    source = f"""
        #include <kcc/dtypes.h>
        __global__ void k({name}_t *x, const double *d, const long *n) {{
            int i = threadIdx.x;
            x[i] = fma(x[i], ({name}_t)d[i], ({name}_t)n[i]) / sqrt(x[i]) + (int)x[i];
            atomicAdd(x, min(x[i], floor(x[i])));
        }}"""
    assert FatFile.read(kcc.compile(source, level, "--cpu-arch", "aarch64")).images("elf")
