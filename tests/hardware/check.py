#!/usr/bin/env python3
"""Checks kcc on this machine's NVIDIA GPU, and writes report.md. Needs a driver, and Python 3.10 with NumPy.

It repeats each launch of kcc's kernel tests on the GPU and the CPU and compares the results. Then it times
kcc's PTX for the benchmark kernels beside nvcc's.
"""

import argparse
import ctypes
import hashlib
import io
import json
import lzma
import os
import platform
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

HERE = Path(__file__).resolve().parent
sys.path[:0] = [str(HERE / "cuda-sim"), str(HERE / "bench")]

from benchmarks import SUITE, arguments_of, case_of, faults_in  # noqa: E402
from ptxrun import DriverError, Gpu  # noqa: E402

SAME = "same bits as the CPU"
AS_SIMULATED = "differs from the CPU exactly as on the simulator"
INEXACT = "differs, where the test allows it"
TOO_OLD = "needs a newer GPU"
FAILED = "FAILED"
TIMEOUT_SECONDS = 300


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]


def canonical(name: str, data: bytes) -> bytes:
    """Targets may differ in a NaN's payload."""
    if not name.endswith(".npy"):
        return data
    array = np.load(io.BytesIO(data))
    return bytes((np.where(np.isnan(array), np.nan, array) if array.dtype.kind == "f" else array).tobytes())


def summarize(status: int, printed: str, files: Mapping[str, bytes]) -> dict[str, object]:
    """Threads print in any order."""
    text = "\n".join(sorted(printed.splitlines())) if status == 0 else ""
    return {
        "status": status,
        "printed": digest(text.encode()),
        **{name: digest(canonical(name, data)) for name, data in files.items()},
    }


def kernel_run_command(folder: Path) -> list[str]:
    """Uses the folder's own C library only if the machine's is too old, since the driver may need the machine's."""
    program, libraries = str(folder / "bin" / "kernel-run"), os.environ.get("LD_LIBRARY_PATH", "")
    search = os.pathsep.join(filter(None, [str(folder / "lib"), libraries]))
    plain = ["env", f"LD_LIBRARY_PATH={search}", program]
    if subprocess.run([*plain, "--version"], capture_output=True, check=False).returncode == 0:
        return plain
    loader = next((folder / "glibc").glob("ld-*"))
    return [str(loader), "--library-path", f"{folder / 'glibc'}{os.pathsep}{search}", program]


@dataclass
class Replayer:
    command: list[str]
    device: str
    capability: int
    shared_bytes: int

    def run(self, launch: Mapping[str, Any], device: str) -> tuple[dict[str, object], str]:
        with tempfile.TemporaryDirectory() as scratch:
            outputs = launch["simulated"].keys() - {"status", "printed"}
            for name in [*launch["inputs"], *outputs]:
                Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
            for name, stored in launch["inputs"].items():
                Path(scratch, name).write_bytes(lzma.decompress((HERE / "files" / stored).read_bytes()))
            words = [*self.command, "--device", device, *launch["words"]]
            try:
                done = subprocess.run(
                    words,
                    cwd=scratch,
                    capture_output=True,
                    text=True,
                    errors="replace",
                    timeout=TIMEOUT_SECONDS,
                    check=False,
                )
            except subprocess.TimeoutExpired:
                return {"status": "timeout"}, "timeout"
            saved = {name: Path(scratch, name).read_bytes() for name in outputs if done.returncode == 0}
        return summarize(done.returncode, done.stdout, saved), done.stderr.strip()

    def judge(self, launch: Mapping[str, Any]) -> tuple[str, str]:
        """Returns a verdict, and details if it needs any."""
        if launch["capability"] > self.capability:
            return TOO_OLD, f"its PTX is for sm_{launch['capability']}"
        if launch["shared"] > self.shared_bytes:
            return TOO_OLD, f"it has {launch['shared']} bytes of shared memory"
        gpu, messages = self.run(launch, self.device)
        if gpu["status"] != launch["simulated"]["status"]:
            return FAILED, f"exit status {gpu['status']}: {messages}"
        cpu, _ = self.run(launch, "cpu")
        if gpu in (cpu, launch["simulated"]):
            return (SAME if gpu == cpu else AS_SIMULATED), ""
        different = ", ".join(key for key in gpu if gpu[key] != cpu.get(key))
        return (FAILED if launch["exact"] else INEXACT), f"{different} of `{' '.join(launch['words'])}`"


def check_launches(gpu: Gpu, ordinal: int, jobs: int) -> tuple[list[str], bool]:
    launches = [json.loads(line) for line in (HERE / "launches.jsonl").read_text().splitlines()]
    replayer = Replayer(kernel_run_command(HERE), f"cuda:{ordinal}", gpu.capability(), gpu.shared_bytes())
    with ThreadPoolExecutor(jobs) as pool:
        verdicts = list(pool.map(replayer.judge, launches))
    counts = Counter(verdict for verdict, _ in verdicts)
    lines = ["## Kernel tests", "", "| Launches | Result |", "|---:|---|"]
    lines += [f"| {counts[verdict]} | {verdict} |" for verdict in (SAME, AS_SIMULATED, INEXACT, TOO_OLD, FAILED)]
    lines.append("")
    for launch, (verdict, detail) in zip(launches, verdicts, strict=True):
        if verdict != SAME:
            lines.append(f"- `{launch['test']}`: {verdict}. {detail}".rstrip())
    return lines, counts[FAILED] == 0 and counts[SAME] > 0


def time_kernel(gpu: Gpu, name: str, compiler: str, size: str, repeat: int) -> tuple[float, list[str]]:
    """Returns the median of `repeat` launches in milliseconds, and what is wrong with the results."""
    module, case = gpu.load((HERE / "ptx" / f"{name}.{compiler}.ptx").read_text()), case_of(name, size)
    checked = arguments_of(case)
    module.launch(name, case.grid, case.block, *checked.values(), shared=case.shared_bytes)
    with module.prepare(name, case.grid, case.block, *arguments_of(case).values(), shared=case.shared_bytes) as launch:
        launch.run()
        return statistics.median(launch.milliseconds() for _ in range(repeat)), faults_in(case, checked)


def check_benchmarks(gpu: Gpu, simulated: bool) -> tuple[list[str], bool]:
    size, repeat = ("small", 1) if simulated else ("full", 21)
    lines = [
        "## Benchmark kernels",
        "",
        f"The {size} sizes, with the median of {repeat} launches between CUDA events.",
        "",
    ]
    lines += ["| Kernel | kcc, ms | nvcc, ms | kcc / nvcc | Results |", "|---|---:|---:|---:|---|"]
    ratios, passed = [], True
    for name in [name for name in SUITE if (HERE / "ptx" / f"{name}.kcc.ptx").exists()]:
        try:
            (ours, faults), (theirs, their_faults) = (
                time_kernel(gpu, name, who, size, repeat) for who in ("kcc", "nvcc")
            )
        except DriverError as error:
            lines.append(f"| {name} | | | | {FAILED}: {' '.join(str(error).split())} |")
            passed = False
            continue
        ratios.append(ours / theirs)
        times = "| |" if simulated else f"{ours:.4f} | {theirs:.4f} | {ours / theirs:.2f}"
        problems = [f"{FAILED}: {fault}" for fault in faults] + [f"nvcc's {fault}" for fault in their_faults]
        lines.append(f"| {name} | {times} | {'; '.join(problems) or 'right'} |")
        passed &= not faults
    if ratios and not simulated:
        lines.append(f"| geometric mean | | | {statistics.geometric_mean(ratios):.2f} | |")
    return lines, passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpu", type=int, default=0, help="the device's number (default: 0)")
    parser.add_argument("--jobs", type=int, default=4, help="launches checked at once (default: 4)")
    parser.add_argument("--report", type=Path, default=Path("report.md"))
    options = parser.parse_args()
    try:
        gpu = Gpu(ordinal=options.gpu)
    except (OSError, DriverError) as error:
        sys.exit(f"check.py: no working NVIDIA driver: {error}")
    version = ctypes.c_int()
    gpu.call("cuDriverGetVersion", ctypes.byref(version))
    major, rest = divmod(version.value, 1000)
    simulated = gpu.name().startswith("Simulated")

    print(f"Checking on {gpu.name()}...", file=sys.stderr)
    (tests, tests_pass), (timings, timings_pass) = (
        check_launches(gpu, options.gpu, options.jobs),
        check_benchmarks(gpu, simulated),
    )
    lines = [f"# kcc hardware check: {'passed' if tests_pass and timings_pass else FAILED}", ""]
    if simulated:
        lines += ["**A rehearsal on the simulator. Nothing ran on a GPU, so no times are given.**", ""]
    lines += [
        f"- GPU: {gpu.name()}, sm_{gpu.capability()}, driver for CUDA {major}.{rest // 10}",
        f"- Host: {platform.platform()}",
        *(f"- {line}" for line in (HERE / "built-with.txt").read_text().splitlines()),
    ]
    report = "\n".join([*lines, "", *tests, "", *timings, ""])
    options.report.write_text(report)
    print(report)
    return 0 if tests_pass and timings_pass else 1


if __name__ == "__main__":
    sys.exit(main())
