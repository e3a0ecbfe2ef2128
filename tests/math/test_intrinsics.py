"""CUDA's rounding-mode, conversion and approximate intrinsics, and --fast-math."""

import math
import operator
from fractions import Fraction

import numpy as np
import pytest

from elementwise import NARROW, Program, c_type, check, evaluate, every_pair, random_bits, rounded, special_values

MODES = {"rn": np.rint, "rz": np.trunc, "ru": np.ceil, "rd": np.floor}
INTEGERS = {"int": np.int32, "uint": np.uint32, "ll": np.int64, "ull": np.uint64}
PRECISIONS = pytest.mark.parametrize("dtype", [np.float32, np.float64], ids=["float", "double"])


def root(x):
    """Close enough to round correctly: an inexact root gets a tiny odd tail."""
    scaled = int(x * 4**700)
    whole = math.isqrt(scaled)
    return Fraction(2 * whole + (whole * whole != scaled), 2**701)


def expect(operation, columns, mode):
    """Rounds the exact result. Zeros and whatever is not finite follow IEEE 754's rules, which NumPy applies."""
    results = []
    for row in zip(*columns, strict=True):
        with np.errstate(all="ignore"):
            wide = [np.longdouble(value) for value in row]
            special = np.sqrt(*wide) if operation is root else operation(*wide)
            if mode == "rd" and operation in (operator.add, operator.sub, multiply_add) and special == 0:
                special = -operation(-wide[0], *(-w if i == len(wide) - 2 else w for i, w in enumerate(wide[1:])))
        ordinary = np.isfinite(row).all() and np.isfinite(special)
        exact = operation(*(Fraction(float(value)) for value in row)) if ordinary else 0
        results.append(rounded(exact, columns[0].dtype, mode) if exact else float(special))
    return results


def multiply_add(a, b, c):
    return a * b + c


@PRECISIONS
def test_arithmetic_rounds_in_the_direction_asked(kcc, dtype):
    near = dtype(np.random.default_rng(2).normal(size=(2, 100)))
    x, y = np.hstack([every_pair(special_values(dtype)[::2]), random_bits(dtype, (2, 150)), near, [near[0]] * 2])
    with np.errstate(all="ignore"):
        z = np.where(np.arange(x.size) % 2, -(x * y), np.roll(x, 5))
    t, fma = ("f", "fmaf") if dtype == np.float32 else ("d", "fma")
    operations = {
        f"__{t}add_%s(x, y)": (operator.add, [x, y]),
        f"__{t}sub_%s(x, y)": (operator.sub, [x, y]),
        f"__{t}mul_%s(x, y)": (operator.mul, [x, y]),
        f"__{t}div_%s(x, y)": (operator.truediv, [x, y]),
        f"__{t}rcp_%s(x)": (lambda a: 1 / a, [x]),
        f"__{t}sqrt_%s(x)": (root, [x]),
        f"__{fma}_%s(x, y, z)": (multiply_add, [x, y, z]),
    }
    cases = {call % mode: expect(*operation, mode) for call, operation in operations.items() for mode in MODES}
    check(kcc, cases, dtype, NARROW, x=x, y=y, z=z)


def test_rounded_operations_never_contract(kcc):
    x = np.float32([1 + 2**-12])
    cases = {"x * x - 1": [2**-11 + 2**-24], "__fmul_rn(x, x) - 1": [2**-11], "__fadd_rn(x * x, -1)": [2**-11]}
    check(kcc, cases, np.float32, x=x)


@PRECISIONS
def test_conversions_to_integers_round_and_saturate(kcc, dtype):
    x = np.concatenate([special_values(dtype), dtype([1.5, -1.5, 0.3, -0.7, 2**31, 2**32, -(2**31) - 0.5, 2**63])])
    cases = {}
    for name, integer in INTEGERS.items():
        limits = np.iinfo(integer)
        for mode, to_whole in MODES.items():
            values = [int(min(max(v, limits.min), limits.max)) for v in np.nan_to_num(to_whole(x)).tolist()]
            cases[f"__{c_type(dtype)}2{name}_{mode}(x)"] = np.uint64([v % 2**64 for v in values])
    check(kcc, cases, np.uint64, x=x)


@PRECISIONS
def test_conversions_to_reals_round_in_the_direction_asked(kcc, dtype):
    i = random_bits(np.int64, 192) >> np.arange(192) % 64
    i[:3] = 2**63 - 1, -(2**63), 2**62 + 2**38 + 1
    x = np.ldexp(np.float64(i), np.arange(192) * 2 - 250)
    sources = {f"__{name}2{c_type(dtype)}_%s(i)": i.astype(integer) for name, integer in INTEGERS.items()}
    if dtype == np.float32:
        sources["__double2float_%s(x)"] = x
    cases = {
        call % mode: [rounded(Fraction(value), dtype, mode) for value in values.tolist()]
        for call, values in sources.items()
        for mode in (["rn"] if "int2double" in call else MODES)
    }
    check(kcc, cases, dtype, NARROW, i=i, x=x)


def test_bit_casts_and_saturation(kcc):
    x = special_values(np.float64)[:-1]
    with np.errstate(over="ignore"):
        single = np.float32(x)
    cases = {
        "__float_as_int(x)": single.view(np.int32),
        "__uint_as_float(__float_as_uint(x) ^ 1u << 31)": -single,
        "__double2hiint(x)": x.view(np.int64) >> 32,
        "__hiloint2double(__double2hiint(x), __double2loint(x))": x,
        "__longlong_as_double(__double_as_longlong(x))": x,
        "__saturatef(x) + __saturatef(NAN)": single.clip(0, 1) + 0,
        "__frsqrt_rn(fabs(x) + 3)": np.float32(1 / np.sqrt(np.float64(np.abs(single) + 3))),
    }
    check(kcc, cases, np.float64, x=x)


APPROXIMATED = {
    "expf(x)": np.exp,
    "exp10f(x)": lambda x: 10**x,
    "logf(x)": np.log,
    "log2f(x)": np.log2,
    "log10f(x)": np.log10,
    "sinf(x)": np.sin,
    "cosf(x)": np.cos,
    "tanf(x)": np.tan,
    "powf(x, 2.5f)": lambda x: x**2.5,
    "tanhf(x)": np.tanh,
}


@pytest.mark.inexact("hardware approximations")
@pytest.mark.parametrize("flags", [(), ("--fast-math",), ("-O0",)], ids=str)
def test_approximations_are_close(kcc, flags):
    prefix = "" if "--fast-math" in flags else "__"
    cases = {prefix + call: function for call, function in APPROXIMATED.items()}
    cases |= {
        "rsqrtf(x)": lambda x: x**-0.5,
        "__fdividef(3, x)": lambda x: 3 / x,
        f"({prefix}sincosf(x, &x, &y), x - y)": lambda x: np.sin(x) - np.cos(x),
    }
    x = np.linspace(0.01, 1.3, 100, dtype=np.float32)
    for call, got in evaluate(kcc, list(cases), np.float32, Program("", flags), x=x, y=x).items():
        np.testing.assert_allclose(got, cases[call](x.astype(float)), rtol=4e-6, atol=1e-6, err_msg=call)


@pytest.mark.devices("cpu")
def test_only_fast_math_approximates(kcc):
    (kcc.folder / "k.c").write_text("__global__ void k(float *x) { x[0] = expf(x[0]) + sinf(x[1]) / sqrtf(x[2]); }")
    exact, fast = (kcc.command("kcc", "k.c", "--emit", "ptx", "-o", "-", *flags) for flags in ([], ["--fast-math"]))
    assert "div.rn" in exact.stdout and "approx" not in exact.stdout
    assert "ex2.approx" in fast.stdout and "sin.approx" in fast.stdout and "div.rn" not in fast.stdout
