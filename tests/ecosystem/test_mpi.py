"""docs/examples/heat under Open MPI, on this machine alone."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest

from manual import block_with
from outside import succeeded
from projects import EXAMPLES, environment, run

SIZE, STEPS = 130, 40
PAGE = EXAMPLES / "README.md"
LOCAL = {"OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader", "OMPI_MCA_oob_tcp_if_include": "lo"}


@pytest.fixture
def folder(kcc, simulator):
    """Open MPI is not for root, so all that the ranks need goes where the user `nobody` can reach it."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copytree(EXAMPLES / "heat", folder / "docs" / "examples" / "heat")
        shutil.copy(kcc.prefix / "lib" / "libkcc.so.0", folder)
        if kcc.device != "cpu" and simulator:
            shutil.copy(simulator / "libcuda.so.1", folder)
        run(folder, "sh", "-ec", block_with("mpicc", PAGE), env=environment(kcc.prefix))
        if os.geteuid() == 0:
            shutil.chown(folder, "nobody")
        yield folder


def as_user(folder, script, **settings):
    env = {"PATH": "/usr/bin:/bin", "HOME": folder, "TMPDIR": folder, "LD_LIBRARY_PATH": folder, **LOCAL, **settings}
    user = "nobody" if os.geteuid() == 0 else None
    done = subprocess.run(
        ["sh", "-ec", script], cwd=folder, env=env, user=user, capture_output=True, text=True, timeout=300, check=False
    )
    succeeded(done)
    return sorted(re.findall(r"rank (\d): \d+ rows on (\S+), processors: (\d+)", done.stderr))


def reference():
    y, x = np.mgrid[-1 : SIZE + 1, :SIZE]
    plate = 100.0 * (abs(x - SIZE // 3) + abs(y - SIZE // 2) < SIZE // 4)
    for _ in range(STEPS):
        around = plate[1:-1, :-2] + plate[1:-1, 2:] + plate[:-2, 1:-1] + plate[2:, 1:-1]
        plate[1:-1, 1:-1] += 0.2 * (around - 4 * plate[1:-1, 1:-1])
    return plate[1:-1].ravel()


def test_any_number_of_ranks_gives_the_same_bits(kcc, folder, simulator):
    two = f"mpirun --bind-to none -n 2 --oversubscribe ./heat {SIZE} {STEPS} two.raw"
    on_cpu = as_user(folder, two, KCC_DEVICE="cpu")
    assert sum(int(threads) for _, _, threads in on_cpu) <= max(2, len(os.sched_getaffinity(0)))

    forced = {"KCC_DEVICE": "cpu"} if kcc.device == "cpu" else {}
    ranks = as_user(folder, block_with("mpirun", PAGE), CUDA_SIM_DEVICES="75,90", **forced)
    if kcc.device != "cpu" and simulator:
        assert [device for _, device, _ in ranks] == ["cuda:0", "cuda:0", "cuda:1", "cuda:0", "cuda:1"]
    one, two, four = ((folder / f"{name}.raw").read_bytes() for name in ["one", "two", "four"])
    assert one == two == four
    np.testing.assert_allclose(np.frombuffer(one, np.float32), reference(), rtol=1e-4, atol=1e-20)
