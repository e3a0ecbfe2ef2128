#!/usr/bin/env python3
"""Times launching an empty kernel and waiting for it, beside Intel's OpenCL runtime in the same process.

The two take turns for five rounds of 400 launches, and each figure is the lowest of the rounds' medians. Back to back,
the workers are still spinning; after a pause they may have gone to sleep. Exits with 1 if a ratio misses its bar.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import peers
from harness.options import option_parser

# Blocks of 256 threads, microseconds between launches, and the least ratio of Intel's time to kcc's.
CASES = [(1, 0, 5.0), (64, 0, 1.0), (1, 2000, 5.0), (64, 2000, 1.0)]


def build(prefix: Path, folder: Path) -> list[Path]:
    """Returns the start of the command that times one case."""
    source, fat, program = folder / "empty.c", folder / "empty.fat", folder / "launch_latency"
    source.write_text("__global__ void empty(void) {}\n")
    subprocess.run([prefix / "bin" / "kcc", source, "--gpu-arch", "none", "-o", fat], check=True)
    roots = [prefix, peers.root() / "intel"]
    flags = [flag for root in roots for flag in (f"-I{root}/include", f"-L{root}/lib", f"-Wl,-rpath,{root}/lib")]
    timer = Path(__file__).with_suffix(".c")
    subprocess.run(["cc", "-O2", timer, *flags, "-lkcc", "-lOpenCL", "-o", program], check=True)
    return [program, fat]


def main() -> int:
    options = option_parser(__doc__).parse_args()
    if not peers.icd_folder("intel").is_dir():
        sys.exit(f"Intel's runtime is not installed under {peers.root()}; run setup-peers.sh")

    env = {**os.environ, "OCL_ICD_VENDORS": str(peers.icd_folder("intel"))}
    passed = True
    print(f"{'blocks':>6} {'pause':>7} {'kcc':>10} {'intel':>10} {'ratio':>7} {'bar':>4}")
    with tempfile.TemporaryDirectory() as folder:
        command = build(options.prefix, Path(folder))
        for blocks, pause, bar in CASES[:1] if options.quick else CASES:
            output = subprocess.check_output([*command, str(blocks), str(pause)], env=env)
            ours, theirs = map(float, output.split())
            passed &= theirs / ours >= bar
            print(f"{blocks:6} {pause / 1000:4.0f} ms {ours:7.2f} µs {theirs:7.2f} µs {theirs / ours:7.1f} {bar:4.0f}")
    return 0 if passed or options.quick else 1


if __name__ == "__main__":
    sys.exit(main())
