"""Each inexact math function: its exact value, CUDA's error bounds, and inputs that probe it."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import mpmath as mp
import numpy as np

from elementwise import NARROW, evaluate

PRECISION = 160


@dataclass(frozen=True)
class Function:
    exact: Callable
    bounds: tuple[int, int]  # CUDA's, in ULPs from the correctly rounded float and double
    span: tuple[float, float]  # where the function is most used
    domain: tuple[float, float] = (-np.inf, np.inf)
    arity: int = 1
    ranges: tuple[float, float] | None = None  # the |x| beyond which a float and a double result stop changing


def erfcx(x):
    return mp.exp(x * x) * mp.erfc(x) if x < 1e10 else 1 / (x * mp.sqrt(mp.pi))


def erfcinv(y):
    if y > 1e-10:
        return mp.erfinv(1 - y)
    return mp.findroot(lambda x: mp.log(mp.erfc(x) / y), mp.sqrt(-mp.log(y)))


def length(*parts):
    return mp.sqrt(sum(part * part for part in parts))


def inverse_length(*parts):
    return 1 / length(*parts)


def cbrt(x):
    return mp.sign(x) * mp.cbrt(abs(x))


POSITIVE, UNIT = (0, np.inf), (-1, 1)
FUNCTIONS = {
    "acos": Function(mp.acos, (2, 2), UNIT, UNIT),
    "acosh": Function(mp.acosh, (4, 3), (1, 4), (1, np.inf)),
    "asin": Function(mp.asin, (2, 2), UNIT, UNIT),
    "asinh": Function(mp.asinh, (3, 3), (-4, 4)),
    "atan": Function(mp.atan, (2, 2), (-4, 4)),
    "atan2": Function(mp.atan2, (3, 2), (-4, 4), arity=2),
    "atanh": Function(mp.atanh, (3, 2), UNIT, UNIT),
    "cbrt": Function(cbrt, (1, 1), (-8, 8)),
    "cos": Function(mp.cos, (2, 2), (-10, 10)),
    "cosh": Function(mp.cosh, (2, 1), (-3, 3), ranges=(91, 712)),
    "cospi": Function(mp.cospi, (1, 2), (-2, 2)),
    "cyl_bessel_i0": Function(lambda x: mp.besseli(0, x), (6, 6), (-12, 12), ranges=(93, 716)),
    "cyl_bessel_i1": Function(lambda x: mp.besseli(1, x), (6, 6), (-12, 12), ranges=(93, 716)),
    "erf": Function(mp.erf, (2, 2), (-2, 2), ranges=(5, 7)),
    "erfc": Function(mp.erfc, (4, 5), (-2, 4), ranges=(11, 28)),
    "erfcinv": Function(erfcinv, (4, 6), (0, 2), (0, 2)),
    "erfcx": Function(erfcx, (4, 4), (-3, 8), (-28, np.inf)),
    "erfinv": Function(mp.erfinv, (2, 5), UNIT, UNIT),
    "exp": Function(mp.exp, (2, 1), (-2, 2), ranges=(106, 750)),
    "exp10": Function(lambda x: 10**x, (2, 1), (-2, 2), ranges=(47, 326)),
    "exp2": Function(lambda x: 2**x, (2, 1), (-2, 2), ranges=(152, 1080)),
    "expm1": Function(mp.expm1, (1, 1), (-2, 2), ranges=(90, 712)),
    "hypot": Function(length, (3, 2), (-4, 4), arity=2),
    "j0": Function(lambda x: mp.besselj(0, x), (9, 7), (-8, 8), (-8, 8)),
    "j1": Function(lambda x: mp.besselj(1, x), (9, 7), (-8, 8), (-8, 8)),
    "lgamma": Function(lambda x: mp.loggamma(x).real, (6, 4), (-2.26, 10), (-2.26, np.inf)),
    "log": Function(mp.log, (1, 1), (0, 4), POSITIVE),
    "log10": Function(mp.log10, (2, 1), (0, 4), POSITIVE),
    "log1p": Function(mp.log1p, (1, 1), (-1, 2), (-1, np.inf)),
    "log2": Function(lambda x: mp.log(x, 2), (1, 1), (0, 4), POSITIVE),
    "norm3d": Function(length, (3, 2), (-4, 4), arity=3),
    "norm4d": Function(length, (3, 2), (-4, 4), arity=4),
    "normcdf": Function(mp.ncdf, (5, 5), (-5, 3), ranges=(15, 39)),
    "normcdfinv": Function(lambda p: -mp.sqrt(2) * erfcinv(2 * p), (5, 8), (0, 1), (0, 1)),
    "pow": Function(mp.power, (4, 2), (0, 4), POSITIVE, arity=2),
    "rcbrt": Function(lambda x: 1 / cbrt(x), (1, 1), (-8, 8)),
    "rhypot": Function(inverse_length, (2, 1), (-4, 4), arity=2),
    "rnorm3d": Function(inverse_length, (2, 1), (-4, 4), arity=3),
    "rnorm4d": Function(inverse_length, (2, 1), (-4, 4), arity=4),
    "rsqrt": Function(lambda x: 1 / mp.sqrt(x), (2, 1), (0, 4), POSITIVE),
    "sin": Function(mp.sin, (2, 2), (-10, 10)),
    "sinh": Function(mp.sinh, (3, 2), (-3, 3), ranges=(91, 712)),
    "sinpi": Function(mp.sinpi, (1, 2), (-2, 2)),
    "sqrt": Function(mp.sqrt, (0, 0), (0, 4), POSITIVE),
    "tan": Function(mp.tan, (4, 2), (-10, 10)),
    "tanh": Function(mp.tanh, (2, 1), (-2, 2), ranges=(10, 20)),
    "tgamma": Function(mp.gamma, (5, 10), (-10, 10), ranges=(42, 185)),
    "y0": Function(lambda x: mp.bessely(0, x), (9, 7), (0, 8), (0, 8)),
    "y1": Function(lambda x: mp.bessely(1, x), (9, 7), (0, 8), (0, 8)),
}


def sample(function, dtype, count, rng):
    """A quarter each: the usual span, every exponent, the whole range, and close to where it ends or to 1."""
    limit = np.finfo(dtype).max if function.ranges is None else function.ranges[dtype == np.float64]
    low, high = max(function.domain[0], -float(limit)), min(function.domain[1], float(limit))
    size = np.dtype(dtype).itemsize
    anywhere = np.frombuffer(rng.bytes(64 * count * size), dtype)
    ends = rng.choice([low, high, 1, -1], 4 * count)
    near = ends * (1 + rng.uniform(-1, 1, ends.size) * 0.5 ** rng.integers(1, np.finfo(dtype).nmant, ends.size))
    whole = rng.uniform(max(low, -1e6), min(high, 1e6), 2 * count)
    parts = [np.asarray(part, dtype) for part in (anywhere, near, whole)]
    rare = np.concatenate([part[(low < part) & (part < high)][: count // 4] for part in parts])
    return np.concatenate([rng.uniform(*function.span, count - rare.size).astype(dtype), rare])


def inputs(name, dtype, count):
    """One row per argument."""
    function, rng = FUNCTIONS[name], np.random.default_rng(list(name.encode()))
    with np.errstate(all="ignore"):
        rows = np.stack([sample(function, dtype, count, rng) for _ in range(function.arity)])
        if name == "pow":  # so that results cover every exponent, and some overflow or vanish
            exponents = rng.uniform(-1.2, 1.05, count // 2) * np.finfo(dtype).maxexp
            rows[1, : count // 2] = rng.uniform(-8, 8, count // 2)
            rows[0] = rng.permutation(rows[0])
            rows[1, count // 2 :] = exponents / np.log2(np.where(rows[0] == 1, 2, rows[0])[count // 2 :])
    return rows


def nearest(value, dtype):
    """Rounds an mpmath number once."""
    info = np.finfo(dtype)
    if value == 0 or abs(value) >= mp.ldexp(1, info.maxexp):
        return dtype(float(mp.sign(value)) * np.inf if value else 0)
    last_place = max(mp.frexp(value)[1] - 1, info.minexp) - info.nmant
    with np.errstate(over="ignore"):
        return dtype(float(mp.ldexp(mp.nint(mp.ldexp(value, -last_place)), last_place)))


def rounded_results(name, rows):
    def result(arguments):
        try:
            return nearest(FUNCTIONS[name].exact(*map(mp.mpf, arguments)), rows.dtype.type)
        except (ValueError, ZeroDivisionError):  # a pole
            return np.nan

    with mp.workprec(PRECISION):
        return np.array([result(arguments) for arguments in rows.T.tolist()], rows.dtype)


def ulps(got, want):
    """How many values apart they are. Nothing is asked where `want` is NaN."""

    def ordinal(x):
        return [
            int(size) * (-1 if sign else 1)
            for size, sign in zip(np.abs(x).view(f"u{x.itemsize}"), np.signbit(x), strict=True)
        ]

    distance = np.array([abs(a - b) for a, b in zip(ordinal(got), ordinal(want), strict=True)], float)
    return np.where(np.isnan(want), 0, np.where(np.isnan(got), np.inf, distance))


@functools.cache
def probes(name, dtype, count):
    """Four rows of arguments, of which the function may use fewer, and its correctly rounded results."""
    rows = inputs(name, dtype, count)
    return np.resize(rows, (4, count)), rounded_results(name, rows)


def call_all(kcc, dtype, arguments):
    """Calls each function with `arguments(name)`, which gives four rows. rsqrtf is a hardware approximation."""
    suffix = "f" if dtype == np.float32 else ""
    names = [name for name in FUNCTIONS if name + suffix != "rsqrtf"]
    calls = [f"{name}{suffix}({', '.join('xyzw'[: FUNCTIONS[name].arity])})" for name in names]
    columns = np.stack([arguments(name) for name in names], axis=1)
    results = evaluate(kcc, calls, dtype, NARROW, **dict(zip("xyzw", columns, strict=True)))
    return dict(zip(names, results.values(), strict=True))


def measure(kcc, dtype, count):
    """Each function's largest error in ULPs, and the arguments that gave it."""
    worst = {}
    for name, got in call_all(kcc, dtype, lambda name: probes(name, dtype, count)[0]).items():
        rows, want = probes(name, dtype, count)
        errors = ulps(got, want)
        worst[name] = errors.max(), rows[: FUNCTIONS[name].arity, errors.argmax()].tolist()
    return worst
