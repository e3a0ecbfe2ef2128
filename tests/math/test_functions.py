"""The math library against mpmath, and against this machine's libm where C fixes the result."""

import ctypes
import ctypes.util
import functools
import re

import mpmath as mp
import numpy as np
import pytest

from elementwise import NARROW, c_type, check, evaluate, every_pair, random_bits, special_values
from math_reference import FUNCTIONS, call_all, measure

LIBM = ctypes.CDLL(ctypes.util.find_library("m"))
CUDA_ONLY = {name for name in FUNCTIONS if re.search(r"^r|^norm|^cyl|pi$|inv$|cx$", name)}
INF, NAN = np.inf, np.nan

pytestmark = pytest.mark.parametrize(("dtype", "f"), [(np.float32, "f"), (np.float64, "")], ids=["float", "double"])


def libm(name, *columns, result=None):
    function = getattr(LIBM, name)
    function.argtypes = [np.ctypeslib.as_ctypes_type(column.dtype) for column in columns]
    function.restype = np.ctypeslib.as_ctypes_type(result or columns[-1].dtype)
    return np.array([function(*row) for row in zip(*(c.tolist() for c in columns), strict=True)], function.restype)


def test_every_function_is_within_cuda_s_bound(kcc, dtype, f):
    errors = measure(kcc, dtype, 256)
    assert {name: error for name, error in errors.items() if error[0] > FUNCTIONS[name].bounds[not f]} == {}


def test_special_values_are_those_of_c(kcc, dtype, f):
    x, y = every_pair(special_values(dtype))
    results = call_all(kcc, dtype, lambda _: [x, y, x, y])
    faults = []
    for name in sorted(set(FUNCTIONS) - CUDA_ONLY):
        got, want = results[name], libm(name + f, *(x, y)[: FUNCTIONS[name].arity])
        exact = (want == 0) | ~np.isfinite(want)
        wrong = np.where(
            exact,
            got.astype(str) != want.astype(str),
            ~np.isclose(got, want, 8 * np.finfo(dtype).eps, np.finfo(dtype).eps * (name == "lgamma")),
        )
        faults += [f"{name} is {got[at]}, not {want[at]}, at {x[at]}, {y[at]}" for at in np.flatnonzero(wrong)[:1]]
    assert not faults, "\n".join(faults)


def test_special_values_of_cuda_s_additions(kcc, dtype, f):
    cases = {
        "cospi(x)": [1, 1, NAN, NAN, NAN, -1, -1, 1],
        "cospi(x + (T)0.5)": [0, 0, NAN, NAN, NAN, 0, 0, 0],
        "sinpi(x)": [0.0, -0.0, NAN, NAN, NAN, 0.0, -0.0, 0.0],
        "erfinv(x)": [0.0, -0.0, NAN, NAN, NAN, INF, -INF, NAN],
        "erfcinv(x)": [INF, INF, NAN, NAN, NAN, 0, NAN, -INF],
        "normcdfinv(x)": [-INF, -INF, NAN, NAN, NAN, INF, NAN, NAN],
        "normcdfinv(x / 2) * (x == 1)": [NAN, NAN, NAN, NAN, NAN, 0, NAN, NAN],
        "normcdf(x * 50)": [0.5, 0.5, 1, 0, NAN, 1, 0, 1],
        "erfcx(x * (x < 0 ? 50 : INFINITY))": [NAN, NAN, 0, INF, NAN, 0, INF, 0],
        "erfcx(x * 0)": [1, 1, NAN, NAN, NAN, 1, 1, 1],
        "rcbrt(x * x * x)": [INF, -INF, 0.0, -0.0, NAN, 1, -1, 0.5],
        "rhypot(x, x * 0)": [INF, INF, 0, 0, NAN, 1, 1, 0.5],
        "norm3d(2 * x, 3 * x, 6 * x)": [0, 0, INF, INF, NAN, 7, 7, 14],
        "norm(4, (T[]){x, x, x, x})": [0, 0, INF, INF, NAN, 2, 2, 4],
        "rnorm(4, (T[]){x, x, x, x})": [INF, INF, 0, 0, NAN, 0.5, 0.5, 0.25],
        "cyl_bessel_i0(x * 1000)": [1, 1, INF, INF, NAN, INF, INF, INF],
        "cyl_bessel_i1(x * 1000)": [0.0, -0.0, INF, -INF, NAN, INF, -INF, INF],
    }
    cases = {call.replace("(T", f"({c_type(dtype)}"): row for call, row in cases.items()}
    check(kcc, cases, dtype, NARROW, x=dtype([0.0, -0.0, INF, -INF, NAN, 1, -1, 2]))


def test_results_that_people_expect_to_be_exact(kcc, dtype, f):
    n = np.arange(11)
    cases = {
        "exp2(x)": 2**n,
        "log2(exp2(x))": n,
        "log10(y)": n,
        "pow(x + 3, 2)": (n + 3) ** 2,
        f"pow(2.0{f}, -x)": 0.5**n,
        "pow(-x, 3)": -(n.astype(dtype) ** 3),
        "cbrt(x * x * x)": n,
        "erfc(0 * x)": 1,
        "normcdf(0 * x)": 0.5,
        "tgamma(x + 1)": np.cumprod(np.maximum(n, 1)),
        f"sin(({c_type(dtype)})M_PI_2 + 0 * x)": 1,
    }
    check(kcc, cases, dtype, NARROW, x=n.astype(dtype), y=dtype(10.0**n))


def test_exact_functions_are_libm_s(kcc, dtype, f):
    rng = np.random.default_rng(1)
    halves = dtype(rng.integers(-40, 40, (2, 300)) / 2)
    tiny = dtype(rng.integers(-999, 999, (2, 100))) * np.finfo(dtype).smallest_subnormal
    with np.errstate(invalid="ignore"):
        x, y = np.hstack([every_pair(special_values(dtype)), random_bits(dtype, (2, 600)) * 1, halves, tiny])
    n = np.int32(rng.integers(-2.2 * np.finfo(dtype).maxexp, 2.2 * np.finfo(dtype).maxexp, x.size))
    unary = "ceil fabs floor logb nearbyint rint round roundeven sqrt trunc"
    cases = {f"{name}{f}(x)": libm(name + f, x) for name in unary.split()}
    cases |= {f"{name}{f}(x, y)": libm(name + f, x, y) for name in "fdim fmod nextafter remainder".split()}
    with np.errstate(all="ignore"):
        cases |= {
            "copysign(x, y)": np.copysign(x, y),
            "fma(x, y, x)": libm("fma" + f, x, y, x),
            "fmin(x, y)": np.where(x == y, -np.copysign(x, -x - y), np.fmin(x, y)),
            "fmax(x, y)": np.where(x == y, np.copysign(x, x + y), np.fmax(x, y)),
            "ldexp(x, n)": np.ldexp(x, n),
            "scalbn(x, -n)": np.ldexp(x, -n),
            "scalbln(x, (long)n << 32)": np.ldexp(x, n * 9999),
            "frexp(x, &n)": np.frexp(x)[0],
            "(frexp(x, &n), n)": np.where(np.isfinite(x), np.frexp(x)[1], 0),
            "modf(x, &y)": np.modf(x)[0],
            "(modf(x, &y), y)": np.modf(x)[1],
            "ilogb(x)": np.where(
                np.isnan(x), -(2**31), np.nan_to_num(libm("logb" + f, x), posinf=2**31 - 1, neginf=-(2**31))
            ),
            "llrint(x)": np.nan_to_num(np.rint(x)).clip(-(2.0**63), 2.0**63) + 0,
            "lround(x)": np.nan_to_num(libm("round" + f, x)).clip(-(2.0**63), 2.0**63) + 0,
        }
    check(kcc, cases, dtype, NARROW, x=x, y=y, n=n)


def test_remquo_gives_the_low_bits_of_the_quotient(kcc, dtype, f):
    x, y = every_pair(dtype([-1000.5, -21, -3, 0.25, 2, 7, 6, 123456]))
    quotient = np.rint(x.astype(float) / y)
    cases = {"remquo(x, y, &n)": libm("remainder" + f, x, y), "(remquo(x, y, &n), n)": np.fmod(quotient, 8) + 0}
    check(kcc, cases, dtype, NARROW, x=x, y=y, n=np.zeros(x.size, np.int32))


def test_sincos_agrees_with_its_halves(kcc, dtype, f):
    x = np.concatenate([dtype(np.linspace(-9, 9, 200)), dtype(1.7 ** np.arange(150))])
    calls = [f"(sincos{pi}(x, &s, &c), {part[0]} - {part}{pi}(x))" for pi in ("", "pi") for part in ("sin", "cos")]
    check(kcc, dict.fromkeys(calls, 0), dtype, NARROW, x=x, s=x, c=x)


@functools.cache
def bessel(kind, orders, points):
    return np.array([float(getattr(mp, f"bessel{kind}")(n, x)) for n, x in zip(orders, points, strict=True)])


def test_bessel_functions_of_large_arguments_and_any_order(kcc, dtype, f):
    """Here CUDA bounds the absolute error."""
    x = dtype(np.geomspace(0.7, 3000, 48))
    n = np.resize(np.int32([2, 3, 7, 20, -3, 0, 1]), x.size)
    orders = {"{}0(x)": 0 * n, "{}1(x)": 0 * n + 1, "{}n(n, x)": n}
    cases = {
        call.format(k): bessel(k, tuple(o.tolist()), tuple(x.tolist())) for call, o in orders.items() for k in "jy"
    }
    for call, got in evaluate(kcc, list(cases), dtype, NARROW, x=x, n=n).items():
        eps = np.finfo(dtype).eps
        np.testing.assert_allclose(got, cases[call], rtol=20 * eps, atol=4 * eps, err_msg=call)
