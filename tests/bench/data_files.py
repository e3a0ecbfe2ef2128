#!/usr/bin/env python3
"""Measures what kernel-run needs to read large files, and exits 1 if that is over a limit.

It needs 2 GB of free disk in the temporary folder. Peak memory is the kernel's `ru_maxrss`, which cannot be lower
than this script's own, and bytes read are `rchar` in /proc, so both include the program's own start.
"""

import json
import os
import random
import struct
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from harness.options import option_parser

MB, GB = 10**6, 10**9
KERNEL = "__global__ void twice(float *x) { x[threadIdx.x] *= 2; }"
BLOCK_ITEMS = 125_000


@dataclass(frozen=True)
class Case:
    name: str
    words: list[str]
    memory_limit: float
    read_limit: float
    status: int = 0


def write_floats(file, code, size):
    block = struct.pack(f"{code[0]}{BLOCK_ITEMS}{'f' if code[2] == '4' else 'd'}", *floats())
    for _ in range(size // len(block)):
        file.write(block)


def floats():
    return (random.random() for _ in range(BLOCK_ITEMS))


def write_npy(path, code, shape, size, fortran=False):
    header = f"{{'descr': '{code}', 'fortran_order': {fortran}, 'shape': {shape}, }}".ljust(117) + "\n"
    with open(path, "wb") as file:
        file.write(b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header.encode())
        write_floats(file, code, size)


def write_model(path):
    """A thousand tensors of 4 MB. All but the middle one are a hole in the file."""
    size = 4 * MB
    entries = {
        f"layer.{i}": {"dtype": "F32", "shape": [1000, 1000], "data_offsets": [i * size, (i + 1) * size]}
        for i in range(1000)
    }
    header = json.dumps(entries).encode()
    with open(path, "wb") as file:
        file.write(struct.pack("<Q", len(header)) + header)
        file.truncate(file.tell() + 1000 * size)
        file.seek(500 * size, os.SEEK_CUR)
        write_floats(file, "<f4", size)


def cases(folder, size):
    """Writes each case's file just before it is needed. Names and limits are for a `size` of 1 GB."""
    data, square = folder / "data.npy", (12_500, size // 50_000)
    arguments = [f"x={data}", "--json"]
    write_npy(data, "<f4", square, size)
    yield Case("1 GB .npy", arguments, 1.2 * GB, 1.01 * GB)
    yield Case("the same, saved again", [*arguments, "--save", f"x={data}"], 1.2 * GB, 1.01 * GB)
    write_npy(data, ">f4", square, size, fortran=True)
    yield Case("1 GB .npy, big-endian, Fortran order", arguments, 1.2 * GB, 1.01 * GB)
    write_npy(data, "<f8", (size // 8,), size)
    yield Case("1 GB .npy of float64, converted", arguments, 0.6 * GB, 1.01 * GB)
    write_npy(data, "<f4", (GB,), MB)
    yield Case("1 MB .npy that claims 4 GB", arguments, 30 * MB, 0.5 * MB, status=1)
    write_model(folder / "model.safetensors")
    yield Case("4 MB of a 4 GB safetensors", [f"x={folder}/model.safetensors:layer.500", "--json"], 30 * MB, 5 * MB)


def bytes_read():
    """By this process, and by the children that it has waited for."""
    return int(Path("/proc/self/io").read_text().split()[1])


def measure(command, case):
    before, start = bytes_read(), time.monotonic()
    child = subprocess.Popen([*command, *case.words], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    memory, read = usage.ru_maxrss * 1024, bytes_read() - before
    within = memory <= case.memory_limit and read <= case.read_limit
    verdict = f"exit {child.returncode}" if child.returncode != case.status else "ok" if within else "over"
    print(f"{case.name:38}{memory / MB:9.0f}{read / MB:9.1f}{time.monotonic() - start:9.2f}  {verdict}", flush=True)
    return verdict == "ok"


def main():
    options = option_parser(__doc__).parse_args()
    kcc, kernel_run = (options.prefix / "bin" / name for name in ["kcc", "kernel-run"])
    with tempfile.TemporaryDirectory(prefix="kcc-data-files-") as name:
        folder = Path(name)
        (folder / "twice.c").write_text(KERNEL)
        subprocess.run([kcc, folder / "twice.c", "-o", folder / "twice.fat"], check=True)
        command = [kernel_run, folder / "twice.fat", "--device", "cpu", "--grid", "1x32"]
        print(f"{'':38}{'peak MB':>9}{'read MB':>9}{'seconds':>9}")
        verdicts = [measure(command, case) for case in cases(folder, MB if options.quick else GB)]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
