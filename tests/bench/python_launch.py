#!/usr/bin/env python3
"""Times a launch from Python, from the subscript to the return, for a kernel that does almost nothing."""

import os
import sys
import timeit
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[2] / "runtime" / "python"))

import kcc  # noqa: E402
from harness.options import option_parser  # noqa: E402

KERNELS = """
__global__ void one(float *x, int n) { x[0] = n; }
__global__ void saxpy(float *out, const float *x, const float *y, float a, int n) { out[0] = a * x[0] + y[0]; }
"""


def main() -> None:
    options = option_parser(__doc__).parse_args()
    os.environ["PATH"] = os.pathsep.join([str(options.prefix / "bin"), *os.get_exec_path()])
    x, y, out = np.ones((3, 32), np.float32)
    names = {"module": kcc.compile(KERNELS, device="cpu"), "x": x, "y": y, "out": out}
    number = 2 if options.quick else 2000
    for statement in ["module.one[1, 32](x, 32)", "module.saxpy[1, 32](out, x, y, 2.0, 32)"]:
        seconds = min(timeit.repeat(statement, globals=names, number=number, repeat=20)) / number
        print(f"{seconds * 1e6:5.1f} µs  {statement}")


if __name__ == "__main__":
    main()
