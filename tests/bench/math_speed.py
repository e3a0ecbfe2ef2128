#!/usr/bin/env python3
"""Compares the common float functions with glibc's libmvec on the CPU, and with libdevice in the simulator.

CPU times are the fastest pass over 65,536 elements on one core. GPU figures are the PTX instructions that a warp
executes beyond those of a kernel that only copies: counts, not a GPU's speed. Exits with 1 if a ratio is above 1.5.
"""

import ctypes
import platform
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "cuda-sim"))

from elementwise_timing import BLOCK, Bench, fastest, map_kernel  # noqa: E402
from harness.options import option_parser  # noqa: E402
from ptxrun import find_tool, nvcc_ptx, simulator  # noqa: E402

LIMIT = 1.5
COUNT, REPEAT, ROUNDS = 65536, 300, 3
SPANS = {"expf": (-20, 20), "logf": (0.001, 1000), "sinf": (-100, 100), "cosf": (-100, 100)}
SPANS |= {"tanhf": (-4, 4), "powf": (0.001, 100), "erff": (-3, 3)}
# The processor flag that each level needs, and its letter and lanes in the vector function ABI.
LEVELS = {"x86-64-v3": ("avx2", "d", 8), "x86-64-v4": ("avx512vl", "e", 16)}
PARAMETERS = "float *out, const float *x, const float *y"

Row = tuple[str, str, float, float]


def call(name: str, index: str = "[i]") -> str:
    return f"{name}(x{index}, y{index})" if name == "powf" else f"{name}(x{index})"


def arrays(name: str, count: int) -> dict[str, NDArray[np.generic]]:
    rng = np.random.default_rng(0)
    columns = {
        "out": np.zeros(count),
        "x": rng.uniform(*SPANS.get(name, (0, 1)), count),
        "y": rng.uniform(-4, 4, count),
    }
    return {key: np.float32(column) for key, column in columns.items()}


def kernels() -> str:
    statements = {name: call(name) for name in SPANS} | {"copy": "x[i]"}
    return "".join(map_kernel(f"map_{name}", PARAMETERS, f"out[i] = {value}") for name, value in statements.items())


def build_libmvec_loops(folder: Path, level: str) -> ctypes.CDLL:
    _, letter, lanes = LEVELS[level]
    source = f"typedef float V __attribute__((vector_size({4 * lanes})));\n"
    for name in SPANS:
        count = 2 if name == "powf" else 1
        source += f"""
            V vector_{name}({", ".join("V" * count)}) __asm__("_ZGV{letter}N{lanes}{"v" * count}_{name}");
            void map_{name}(V *out, const V *x, const V *y, int n)
            {{
                for (int i = 0; i < n / {lanes}; i++)
                    out[i] = vector_{call(name)};
            }}"""
    library = folder / f"{level}.so"
    command = ["cc", "-O2", f"-march={level}", "-shared", "-fPIC", "-xc", "-", "-lmvec", "-o", str(library)]
    subprocess.run(command, input=source, text=True, check=True)
    return ctypes.CDLL(str(library))


def aligned(array: NDArray[np.generic]) -> NDArray[np.generic]:
    room = np.empty(array.size + 16, array.dtype)
    view = room[-room.ctypes.data % 64 // 4 :][: array.size]
    view[:] = array
    return view


def cpu_rows(bench: Bench) -> Iterator[Row]:
    flags = Path("/proc/cpuinfo").read_text().split() if platform.machine() == "x86_64" else []
    for level in (level for level, (flag, _, _) in LEVELS.items() if flag in flags):
        bench.compile(kernels(), "--cpu-arch", level, "--gpu-arch", "none", "-o", "kernels.fat")
        loops = build_libmvec_loops(bench.folder, level)
        for name in SPANS:
            data = {key: aligned(array) for key, array in arrays(name, COUNT).items()}
            loop = partial(loops[f"map_{name}"], *(ctypes.c_void_p(a.ctypes.data) for a in data.values()), COUNT)
            rounds = [(bench.seconds(f"map_{name}", COUNT, REPEAT, data), fastest(loop, REPEAT)) for _ in range(ROUNDS)]
            ours, theirs = np.min(rounds, axis=0) * 1e9 / COUNT
            yield f"{level}, ns", name, ours, theirs


def executed(ptx: str, bench: Bench) -> dict[str, float]:
    counts = bench.folder / "counts"
    counts.write_text("")
    module = simulator(bench.prefix.parent / "tests" / "cuda-sim", counts=counts).load(ptx)
    names = [*SPANS, "copy"]
    for name in names:
        module.launch(f"map_{name}", 4, BLOCK, *arrays(name, 4 * BLOCK).values(), 4 * BLOCK)
    totals = [int(line.split()[2]) / (4 * BLOCK / 32) for line in counts.read_text().splitlines()]
    return {name: total - totals[-1] for name, total in zip(names, totals, strict=True)}


def gpu_rows(bench: Bench) -> Iterator[Row]:
    ours = executed(bench.compile(kernels(), "--emit", "ptx", "-o", "-"), bench)
    theirs = executed(nvcc_ptx(bench.folder / "kernels.c"), bench)
    for name in SPANS:
        yield "sm_75, instructions", name, ours[name], theirs[name]


def main() -> int:
    options = option_parser(__doc__).parse_args()
    if options.quick:
        for name in SPANS.keys() - {"expf"}:
            del SPANS[name]
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options.prefix, Path(folder))
        rows = [*cpu_rows(bench), *(gpu_rows(bench) if find_tool("nvcc") else [])]
    print(f"{'':20} {'':8} {'kcc':>7} {'peer':>7} {'ratio':>7}")
    for target, name, ours, theirs in rows:
        print(f"{target:20} {name:8} {ours:7.3g} {theirs:7.3g} {ours / theirs:7.2f}")
    return int(not options.quick and any(ours > LIMIT * theirs for _, _, ours, theirs in rows))


if __name__ == "__main__":
    sys.exit(main())
