"""Times one kernel on one core, for the benchmarks that compare it with a library call."""

import json
import os
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

BLOCK = 256


@dataclass
class Bench:
    prefix: Path
    folder: Path

    def command(self, name: str, *words: object, **env: str) -> str:
        command = [str(self.prefix / "bin" / name), *map(str, words)]
        done = subprocess.run(
            command, cwd=self.folder, env={**os.environ, **env}, stdout=subprocess.PIPE, text=True, check=True
        )
        return done.stdout

    def compile(self, source: str, *flags: str) -> str:
        (self.folder / "kernels.c").write_text(source)
        return self.command("kcc", "kernels.c", *flags)

    def seconds(
        self, kernel: str, count: int, repeat: int, arrays: dict[str, NDArray[np.generic]], **env: str
    ) -> float:
        """The fastest launch of a kernel in kernels.fat that has `arrays` and then `n` as its parameters."""
        for name, array in arrays.items():
            np.save(self.folder / f"{name}.npy", array)
        words = ["--kernel", kernel, "--grid", f"{count // BLOCK}x{BLOCK}", "--repeat", repeat, "--json", f"n={count}"]
        words += [f"{name}={name}.npy" for name in arrays]
        report = self.command("kernel-run", "kernels.fat", "--device", "cpu", *words, KCC_NUM_THREADS="1", **env)
        return float(json.loads(report)["seconds"]["min"])


def map_kernel(name: str, parameters: str, statement: str) -> str:
    return f"""
        __global__ void {name}({parameters}, int n)
        {{
            int i = blockIdx.x * blockDim.x + threadIdx.x;
            if (i < n)
                {statement};
        }}"""


def fastest(action: Callable[[], object], repeat: int) -> float:
    times = []
    for _ in range(repeat):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)
