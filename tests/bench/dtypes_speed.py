#!/usr/bin/env python3
"""Times the low-precision types on one core: memory-bound kernels against float's, and casts against ml_dtypes'.

Each time is the fastest of several passes over 2^25 elements. Exits with 1 if a speed-up is below its bar.
"""

import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import ml_dtypes
import numpy as np

from elementwise_timing import Bench, fastest, map_kernel
from harness.options import option_parser

REPEAT = 8
# Each is the name of a type and the speed-up that it must reach.
AXPY = {"bfloat16": 1, "float16": 1}
CASTS = {"bfloat16": 1, "float8_e4m3fn": 5, "float8_e5m2": 5}

Row = tuple[str, float, float, float]


def dtype_of(name: str) -> np.dtype[np.generic]:
    return np.dtype(getattr(ml_dtypes, name, name))


def kernels() -> str:
    source = "#include <kcc/dtypes.h>\ntypedef float float32_t;"
    for name in ["float32", *AXPY]:
        source += map_kernel(f"axpy_{name}", f"const {name}_t *x, {name}_t *y", "y[i] = 3 * x[i] + y[i]")
    for name in CASTS:
        source += map_kernel(f"cast_{name}", f"const float *x, {name}_t *y", f"y[i] = kcc_cast({name}_t, x[i])")
    return source


def rows(bench: Bench, count: int) -> Iterator[Row]:
    bench.compile(kernels(), "--gpu-arch", "none", "-o", "kernels.fat")
    x = np.random.default_rng(0).standard_normal(count, np.float32)
    single = bench.seconds("axpy_float32", count, REPEAT, {"x": x, "y": x})
    for name, bar in AXPY.items():
        narrow = x.astype(dtype_of(name))
        yield (
            f"y = 3x + y, {name} / float",
            bench.seconds(f"axpy_{name}", count, REPEAT, {"x": narrow, "y": narrow}),
            single,
            bar,
        )
    for name, bar in CASTS.items():
        y = np.zeros(count, dtype_of(name))
        # The conversion of astype, without the cost of allocating its result.
        theirs = fastest(partial(np.copyto, y, x, casting="unsafe"), 3)
        yield f"cast to {name} / ml_dtypes", bench.seconds(f"cast_{name}", count, REPEAT, {"x": x, "y": y}), theirs, bar


def main() -> int:
    options = option_parser(__doc__).parse_args()
    count = 2**12 if options.quick else 2**25
    with tempfile.TemporaryDirectory() as folder:
        results = list(rows(Bench(options.prefix, Path(folder)), count))
    print(f"{'ns per element':36} {'kcc':>7} {'other':>7} {'speed-up':>9} {'bar':>4}")
    for name, ours, theirs, bar in results:
        print(f"{name:36} {ours * 1e9 / count:7.3f} {theirs * 1e9 / count:7.3f} {theirs / ours:9.2f} {bar:4}")
    return int(not options.quick and any(theirs < bar * ours for _, ours, theirs, bar in results))


if __name__ == "__main__":
    sys.exit(main())
