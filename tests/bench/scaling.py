#!/usr/bin/env python3
"""Times compute-bound kernels on one core and on two. Exits with 1 if two give less than 1.8 times one."""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from harness.backends import Kcc
from harness.case import build_case, load_suite
from harness.measure import Trial, launch_arguments
from harness.options import option_parser

KERNELS = ["nbody", "mandelbrot", "sgemm", "bitonic"]
LEAST = 1.8
ROUNDS, REPEAT = 5, 20


def main() -> int:
    options = option_parser(__doc__).parse_args()
    backend, suite = Kcc(options.prefix / "bin", "cpu"), Path(__file__).resolve().parent
    names, size = (KERNELS[:1], "small") if options.quick else (KERNELS, "full")
    gains = []
    print(f"{'kernel':12}{'1 core ms':>11}{'2 cores ms':>11}{'gain':>7}")
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            case, scratch = build_case(name, load_suite(suite)[name], size), Path(folder)
            trial = Trial(case, suite / "kernels" / f"{name}.c", scratch, launch_arguments(case, scratch, REPEAT))
            command = backend.prepare(trial.source, scratch)
            commands = [replace(command, env={"KCC_NUM_THREADS": count}) for count in "12"]
            one, two = map(min, zip(*([trial.run(each) for each in commands] for _ in range(ROUNDS)), strict=True))
        gains.append(one / two)
        print(f"{name:12}{one * 1e3:11.3f}{two * 1e3:11.3f}{gains[-1]:7.2f}")
    return int(min(gains) < LEAST and not options.quick)


if __name__ == "__main__":
    sys.exit(main())
