"""Zeros, infinities and NaNs in the expressions that compilers rewrite, by what they know of each operand."""

import itertools
import os
import random

import ml_dtypes
import numpy as np
import pytest

from driver import differing_bits
from elementwise import OLDER_PROCESSORS, c_type, targets

TYPES = pytest.mark.parametrize("dtype", [np.float32, np.float64, np.float16, ml_dtypes.bfloat16])
# With blockIdx, all of a block's threads have the same operands, and the CPU uses scalar instructions.
INDICES = pytest.mark.parametrize("index", ["threadIdx.x", "blockIdx.x"])


def special_values(dtype):
    """Of both signs, and with a signalling NaN."""
    sizes = np.array([0, 1, 2, np.inf, np.nan], dtype).view(f"u{np.dtype(dtype).itemsize}")
    sizes = np.append(sizes, sizes[3] | sizes[3].dtype.type(1))
    return np.concatenate([sizes, sizes | np.array(-0.0, dtype).view(sizes.dtype)]).view(dtype)


def inputs(dtype):
    """x, y and n in every combination."""
    values = special_values(dtype)
    return [grid.ravel() for grid in np.meshgrid(values, values, np.int32([0, 1]))]


def check(kcc, expected, index, x, y, n, functions=""):
    """The expressions are not in branches, where the compiler could merge them and forget their operands."""
    stores = "\n".join(f"out[{row * x.size} + i] = {text};" for row, text in enumerate(expected))
    source = f"""
        #include <kcc/dtypes.h>
        typedef {c_type(x.dtype)} T;
        {functions}
        __global__ void k(T *out, const T *xs, const T *ys, const int *ns)
        {{
            int i = {index}, n = ns[i];
            T x = xs[i], y = ys[i];
            {stores}
        }}"""
    grid = f"1x{x.size}" if index == "threadIdx.x" else f"{x.size}x1"
    arguments = {"out": np.full((len(expected), x.size), 7, x.dtype), "xs": x, "ys": y, "ns": n}
    results, faults = {}, []
    for flags in targets(kcc, "sm_90"):
        fat = kcc.compile(source, *flags)
        results[flags] = kcc.run(fat, grid, arguments)["out"]
        for arch in OLDER_PROCESSORS if kcc.device == "cpu" else []:
            results[arch] = kcc.run(fat, grid, arguments, env={"KCC_CPU_ARCH": arch})["out"]
    for target, out in results.items():
        for (text, want), got in zip(expected.items(), out, strict=True):
            faults += [
                f"{target} {text} is {got[at]}, not {want[at]}, for {x[at]}, {y[at]} and {n[at]}"
                for at in differing_bits(got, want.astype(x.dtype))[:1]
            ]
    assert not faults, "\n".join(faults)


def smaller(a, b):
    """Without NumPy's fmin, which leaves zeros and signalling NaNs to the machine."""
    return np.where(np.isnan(b) | (a < b) | ((a == b) & np.signbit(a)), a, b)


ORDERS = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}
EXTREMES = {
    "minimumnum": smaller,
    "maximumnum": lambda a, b: -smaller(-a, -b),
    "minimum": lambda a, b: np.where(np.isnan(a) | np.isnan(b), np.nan, smaller(a, b)),
    "maximum": lambda a, b: np.where(np.isnan(a) | np.isnan(b), np.nan, -smaller(-a, -b)),
}


@TYPES
@INDICES
@np.errstate(invalid="ignore")
def test_minima_and_maxima(kcc, dtype, index):
    x, y, n = inputs(dtype)
    wide = x.astype(np.float64)
    others = {
        "y": y.astype(np.float64),
        "__builtin_elementwise_abs(y)": abs(y.astype(np.float64)),
        "(T)n": n * 1.0,
        "(T)-(T)n": n * -1.0,
        "(T)(n * 2 - 1)": n * 2 - 1.0,
        **{f"(T){text}": np.full(x.size, float(text)) for text in ["0.0", "-0.0", "1.0", "-1.0"]},
    }
    expected = {}
    for (name, operation), (text, other) in itertools.product(EXTREMES.items(), others.items()):
        # Reading xs[i] afresh keeps the compiler from merging the two orders.
        expected[f"__builtin_elementwise_{name}(xs[i], {text})"] = operation(wide, other)
        expected[f"__builtin_elementwise_{name}({text}, xs[i])"] = operation(other, wide)
    check(kcc, expected, index, x, y, n)


@TYPES
@INDICES
@np.errstate(invalid="ignore")
def test_comparisons_that_resemble_them(kcc, dtype, index):
    x, y, n = inputs(dtype)
    a, b = x.astype(np.float64), y.astype(np.float64)
    bounds = {"(T)n": n * 1.0, "(T)-(T)n": n * -1.0, "(T)0": n * 0.0, "(T)-0.0": n * -0.0, "(T)1": n * 0 + 1.0}
    expected = {}
    for sign, compare in ORDERS.items():
        for text, c in bounds.items():
            left, right = f"(xs[i] {sign} {text})", f"(ys[i] {sign} {text})"
            expected[f"{left} | {right}"] = compare(a, c) | compare(b, c)
            expected[f"{left} & {right}"] = compare(a, c) & compare(b, c)
            expected[f"!{left} & !{right}"] = ~compare(a, c) & ~compare(b, c)
            expected[f"{left} ? xs[i] : {text}"] = np.where(compare(a, c), a, c)
            expected[f"{left} ? {text} : xs[i]"] = np.where(compare(a, c), c, a)
    check(kcc, expected, index, x, y, n)


@TYPES
@np.errstate(invalid="ignore")
@pytest.mark.parametrize("bound", [0, 1])
def test_a_second_clamp_is_not_dropped(kcc, dtype, bound):
    """Two clamps meet only once they are inlined and the loops unrolled. Each pair is alone in its function."""
    x, y, n = inputs(dtype)
    clamps = {text: f for pair in ORDERS.items() for text, f in list(choices(*pair).items())[:2]}
    functions = "".join(f"static __device__ T clamp{i}(T a, T b) {{ return {text}; }}" for i, text in enumerate(clamps))
    expected = {}
    for (i, first), (j, second) in itertools.product(enumerate(clamps.values()), repeat=2):
        functions += f"""
            static __device__ __attribute__((noinline, cold)) T pair{i}{j}(T x, T y)
            {{
                T v[2] = {{x, y}};
                for (int k = 0; k < 2; k++) v[k] = clamp{i}(v[k], {bound});
                for (int k = 0; k < 2; k++) v[k] = clamp{j}(v[k], {bound});
                return v[0];
            }}"""
        expected[f"pair{i}{j}(x, y)"] = second(first(x.astype(np.float64), bound, None), bound, None)
    check(kcc, expected, "threadIdx.x", x, y, n, functions)


@TYPES
@np.errstate(invalid="ignore")
def test_nor_is_one_whose_bound_is_disguised(kcc, dtype):
    x, y, n = inputs(dtype)
    bodies = [
        "T b[2] = {1, 1}; for (int k = 0; k < 2; k++) x = k ? (x > b[k] ? x : b[k]) : (x < b[k] ? b[k] : x); return x;",
        "T v = -x > -1 ? 1 : x; return v > 1 ? v : 1;",
        "T v = x - 1 < 0 ? 1 : x; return v > 1 ? v : 1;",
        "T b = 0; for (int k = 0; k < 4; k++) b += 0.25f; T v = x < b ? b : x; return v > b ? v : b;",
    ]
    functions = "".join(
        f"static __device__ __attribute__((noinline, cold)) T pair{i}(T x) {{ {body} }}"
        for i, body in enumerate(bodies)
    )
    expected = {f"pair{i}(x)": np.where(x > 1, x, 1) for i in range(len(bodies))}
    check(kcc, expected, "threadIdx.x", x, y, n, functions)


def whole(a):
    return np.trunc(np.clip(np.nan_to_num(a), -(2.0**31), 2.0**31 - 1)) + 0.0


def choices(sign, compare):
    return {
        f"a {sign} b ? a : b": lambda a, b, _: np.where(compare(a, b), a, b),
        f"a {sign} b ? b : a": lambda a, b, _: np.where(compare(a, b), b, a),
        f"a {sign} b ? a : c": lambda a, b, c: np.where(compare(a, b), a, c),
        f"a {sign} b ? c : b": lambda a, b, c: np.where(compare(a, b), c, b),
        f"a {sign} (T)0 ? a : -a": lambda a, *_: np.where(compare(a, 0), a, -a),
        f"a {sign} c || b {sign} c": lambda a, b, c: compare(a, c) | compare(b, c),
    }


def random_expression(rng, leaves, dtype):
    """A few statements that reuse their operands. Each rounds once, so that none is fused with the next."""
    arithmetic = {
        "a + b": lambda a, b, _: a + b,
        "a - b": lambda a, b, _: a - b,
        "a * b": lambda a, b, _: a * b,
        "a / b": lambda a, b, _: a / b,
        "-a": lambda a, *_: -a,
        "__builtin_elementwise_abs(a)": lambda a, *_: abs(a),
        "__builtin_elementwise_floor(a)": lambda a, *_: np.floor(a),
        "__builtin_elementwise_trunc(a)": lambda a, *_: np.trunc(a),
        "__builtin_elementwise_sqrt(a)": lambda a, *_: np.sqrt(a),
        "(int)a": lambda a, *_: whole(a),
        **{f"__builtin_elementwise_{name}(a, b)": lambda a, b, _, f=f: f(a, b) for name, f in EXTREMES.items()},
    }
    values = dict(rng.sample(sorted(leaves.items()), 3) + [("x", leaves["x"])])
    statements = []
    for step in range(rng.randint(2, 4)):
        relation = rng.choice([*ORDERS.items(), ("==", np.equal), ("!=", np.not_equal)])
        text, operation = rng.choice(list(rng.choice([arithmetic, choices(*relation)]).items()))
        names = [list(values)[-1], *rng.choices(list(values), k=2)]
        names[:2] = rng.sample(names[:2], 2)
        values[f"v{step}"] = operation(*(values[name] for name in names)).astype(dtype).astype(np.float64)
        statements.append(f"T v{step} = ({{ T a = {names[0]}, b = {names[1]}, c = {names[2]}; (T)({text}); }});")
    return f"({{ {' '.join(statements)} v{step}; }})", values[f"v{step}"]


@TYPES
@INDICES
@pytest.mark.parametrize("seed", range(int(os.environ.get("KCC_TEST_SEEDS", "1"))))
@np.errstate(all="ignore")
def test_random_expressions(kcc, dtype, index, seed):
    x, y, n = inputs(dtype)
    leaves = {"x": x.astype(np.float64), "y": y.astype(np.float64), "(T)n": n * 1.0, "(T)-(T)n": n * -1.0}
    leaves |= {f"(T){text}": np.full(x.size, float(text)) for text in ["0.0", "-0.0", "1.0", "-1.0"]}
    rng = random.Random(f"{seed} {x.dtype} {index}")
    check(kcc, dict(random_expression(rng, leaves, dtype) for _ in range(100)), index, x, y, n)
