"""Builds a small hardware check, and runs it against the simulator as a GPU's owner would run it."""

import json
import lzma
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from fatfile import FatFile
from ptxrun import find_tool

HERE = Path(__file__).parent
FILES = [
    "accept/test_language.py",
    "compiler/test_interface.py",
    "kernel_run/test_arguments.py",
    "accept/test_arrays.py",
]
CHOSEN = "four_shuffles or printf_prints or failed_assert or sub_inc_dec or statics_apart or named_by_their_path"
CHOSEN += " or types_an_untyped_file"


@pytest.fixture(scope="module")
def built(tmp_path_factory, prefix, simulator):
    if not find_tool("nvcc") or simulator is None:
        pytest.skip("needs the CUDA toolkit and the simulated driver")
    folder = tmp_path_factory.mktemp("hardware") / "check"
    words = [folder, "--prefix", prefix, "--simulator", simulator, "--benchmarks", "reverse"]
    tests = [*(HERE.parent / name for name in FILES), "-k", CHOSEN]
    subprocess.run([sys.executable, HERE / "build.py", *words, "--tests", *tests], check=True)
    return folder


@pytest.fixture
def moved(built, tmp_path):
    return Path(shutil.copytree(built, tmp_path / "elsewhere"))


def check(folder, simulator, **settings):
    environment = {"PATH": os.defpath, "LD_LIBRARY_PATH": str(simulator), **settings}
    command = [sys.executable, "-I", "check.py", "--jobs=1"]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)


def test_a_rehearsal_passes_and_claims_no_speed(moved, simulator):
    done = check(moved, simulator, CUDA_SIM_SEED="5")
    assert done.returncode == 0, done.stdout + done.stderr
    report = (moved / "report.md").read_text()
    assert "Nothing ran on a GPU" in report
    launches = len((moved / "launches.jsonl").read_text().splitlines())
    assert launches >= 10
    assert '"--call"' in (moved / "launches.jsonl").read_text()
    assert f"| {launches - 1} | same bits as the CPU |" in report
    assert "| 1 | differs, where the test allows it |" in report
    assert "| reverse | | | | right |" in report


def test_wrong_results_are_reported(moved, simulator):
    launch = next(json.loads(line) for line in (moved / "launches.jsonl").open() if "four_shuffles" in line)
    stored, fat = moved / "files" / launch["inputs"]["kernel.fat"], moved / "wrong.fat"
    fat.write_bytes(lzma.decompress(stored.read_bytes()))
    contents = FatFile.read(fat)
    for image in contents.images("ptx"):
        image["bytes"] = image["bytes"].replace(b"shfl.sync.bfly", b"shfl.sync.down")
    stored.write_bytes(lzma.compress(contents.write(fat).read_bytes()))
    ptx = moved / "ptx" / "reverse.kcc.ptx"
    ptx.write_text(ptx.read_text().replace("st.global", "// st.global"))

    done = check(moved, simulator)
    assert done.returncode == 1
    assert "| 1 | FAILED |" in done.stdout
    assert f"`{launch['test']}`: FAILED" in done.stdout
    assert "| reverse | | | | FAILED: out has" in done.stdout


def test_a_launch_that_is_too_much_for_the_gpu_is_counted_apart(moved, simulator):
    first = json.loads((moved / "launches.jsonl").read_text().splitlines()[0])
    launches = [first, first | {"capability": 80}, first | {"shared": 65537}]
    (moved / "launches.jsonl").write_text("\n".join(map(json.dumps, launches)))
    done = check(moved, simulator, CUDA_SIM_DEVICES="75")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "| 2 | needs a newer GPU |" in done.stdout


def test_a_machine_without_a_gpu_is_told_so(moved, simulator):
    done = check(moved, simulator, CUDA_SIM_DEVICES="none")
    assert done.returncode == 1
    assert "no working NVIDIA driver" in done.stderr


def test_the_folders_own_c_library_is_enough(built):
    loader, path = next((built / "glibc").glob("ld-*")), f"{built}/glibc:{built}/lib"
    listing = subprocess.check_output([loader, "--library-path", path, "--list", built / "bin/kernel-run"], text=True)
    assert all(str(built) in line for line in listing.splitlines() if "=>" in line)
