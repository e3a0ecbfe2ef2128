#!/usr/bin/env python3
"""Compares kcc's PTX for the benchmark kernels with nvcc's. Needs the CUDA toolkit, but no GPU.

Instructions are those that threads execute in the simulator, at the small size, with the results verified.
Registers and spills are ptxas's. These are counts: none of them is a GPU's speed.
"""

import argparse
import json
import re
import shlex
import subprocess
import sys
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import geometric_mean

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests" / "cuda-sim"))

from benchmarks import SUITE, run_case, source_of  # noqa: E402
from harness.options import option_parser  # noqa: E402
from ptxrun import find_tool, nvcc_ptx, run_tool, simulator  # noqa: E402

LIMITS = {"instructions": 1.15, "registers": 1.25}


@dataclass(frozen=True)
class Cost:
    instructions: int
    registers: int
    spilled_bytes: int


def measure(name: str, ptx: Path, options: argparse.Namespace) -> Cost:
    counts = ptx.with_suffix(".counts")
    counts.write_text("")
    gpu = simulator(options.simulator, counts=counts, devices=re.sub(r"\D", "", options.arch))
    if faults := run_case(gpu.load(ptx.read_text()), name):
        sys.exit(f"{ptx.name}: {'; '.join(faults)}")
    report = run_tool("ptxas", "-v", f"-arch={options.arch}", ptx, "-o", ptx.with_suffix(".cubin"))
    return Cost(
        instructions=int(counts.read_text().split()[1]),
        registers=int(re.findall(r"Used (\d+) registers", report)[0]),
        spilled_bytes=sum(map(int, re.findall(r"(\d+) bytes spill stores", report))),
    )


def compare(name: str, folder: Path, options: argparse.Namespace) -> tuple[Cost, Cost]:
    ours, theirs = folder / f"{name}.kcc.ptx", folder / f"{name}.nvcc.ptx"
    flags = ["--cpu-arch", "none", "--gpu-arch", options.arch, "--emit", "ptx", *shlex.split(options.flags)]
    subprocess.run([options.prefix / "bin" / "kcc", *flags, source_of(name), "-o", ours], check=True)
    theirs.write_text(nvcc_ptx(source_of(name), arch=options.arch))
    return measure(name, ours, options), measure(name, theirs, options)


def ratio(costs: tuple[Cost, Cost], column: str) -> float:
    return float(getattr(costs[0], column) / getattr(costs[1], column))


def format_row(name: str, costs: tuple[Cost, Cost]) -> str:
    cells = [f"{getattr(costs[0], c):>10} {getattr(costs[1], c):>10} {ratio(costs, c):>6.2f}" for c in LIMITS]
    return f"{name:<14} {' '.join(cells)} {costs[0].spilled_bytes:>7}"


def parse_options() -> argparse.Namespace:
    parser = option_parser(__doc__)
    add = parser.add_argument
    add("--simulator", type=Path, metavar="DIR", help="has libcuda.so.1 (default: PREFIX/../tests/cuda-sim)")
    add("--arch", default="sm_80", help="default: %(default)s")
    add("--only", nargs="+", choices=SUITE, default=list(SUITE), metavar="KERNEL")
    add("--flags", default="", help="more options for kcc, as in --flags=--fast-math")
    add("--keep", type=Path, metavar="DIR", help="leave both compilers' PTX and cubins here")
    add("--json", type=Path, metavar="FILE", help="also write the counts here")
    options = parser.parse_args()
    options.simulator = options.simulator or options.prefix.parent / "tests" / "cuda-sim"
    if not find_tool("nvcc"):
        parser.error("nvcc is not in PATH or $CUDA_HOME/bin")
    return options


def main() -> int:
    options = parse_options()
    print(f"{'':<14} {'executed instructions':>28} {'registers':>28} {'spilled':>7}")
    print(f"{options.arch:<14}" + f" {'kcc':>10} {'nvcc':>10} {'ratio':>6}" * 2 + f" {'bytes':>7}")
    rows = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for name in options.only[:1] if options.quick else options.only:
            rows[name] = compare(name, folder, options)
            print(format_row(name, rows[name]), flush=True)

    means = {column: geometric_mean(ratio(costs, column) for costs in rows.values()) for column in LIMITS}
    print("geometric mean" + "".join(f" {mean:>28.2f}" for mean in means.values()))
    if options.json:
        kernels = {name: {"kcc": asdict(ours), "nvcc": asdict(theirs)} for name, (ours, theirs) in rows.items()}
        options.json.write_text(json.dumps({"arch": options.arch, "ratios": means, "kernels": kernels}, indent=2))

    failures = [f"{column} are over {limit} times nvcc's" for column, limit in LIMITS.items() if means[column] > limit]
    failures += [f"{name} spills" for name, (ours, _) in rows.items() if ours.spilled_bytes]
    for failure in failures:
        print(f"FAIL: {failure}")
    return 1 if failures and not options.quick else 0


if __name__ == "__main__":
    sys.exit(main())
