"""What --check says, and does not say, beyond the acceptance cases."""

import ctypes
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from driver import Kcc
from fatfile import FatFile

pytestmark = pytest.mark.devices("cpu")
SOURCE = Path(__file__).with_name("findings.c").read_text()

FAULTY = {
    "far_into_the_next_buffer": ("1x1", "out of bounds: write of x["),
    "constant_index": ("1x1", "out of bounds: read of pair[2], which has 2 elements"),
    "device_variable": ("1x5", "thread (4, 0, 0): out of bounds: write of table[4], which has 4 elements"),
    "constant_variable": ("1x5", "out of bounds: read of weights[4]"),
    "swapped_buffers": ("1x5", "out of bounds: write of ping[4]"),
    "private_through_recursion": ("1x2", "out of bounds: read of few[3]"),
    "long_copy": ("1x1", "out of bounds: read of y[64], which has 64 elements"),
    "misaligned_vector": ("1x1", "misaligned: read of y[1] needs an address that is a multiple of 16"),
    "null_pointer": ("1x1", "through a null pointer"),
    "missing_barrier": ("1x64", "race: write of tile[32] is not ordered with the read at"),
    "garbage_before_an_assertion": ("1x2", "uninitialized: atomic or volatile read of never[0]"),
    "stale_from_the_last_block": ("2x1", "block (1, 0, 0), thread (0, 0, 0): uninitialized: read of cell[0]"),
    "missing_syncwarp": ("1x32", "race: read of x[16]"),
    "syncwarp_across_warps": ("1x64", "race: write of x[32]"),
    "missing_fence": ("3x1", "by block (0, 0, 0), thread (0, 0, 0)"),
    "written_after_the_flag": ("1,3x1", "in block (0, 1, 0), thread (0, 0, 0): race: write of x[0]"),
    "atomic_and_plain": ("1x2", "race: atomic or volatile write of x[0] is not ordered with the read"),
    "last_reader_writes": ("1x64", "thread (63, 0, 0): race: write of x[0]"),
    "one_byte_of_a_word": ("1x2", "race: read of x[1]"),
    "different_values_in_a_warp": ("1x32", "race: write of x[0]"),
    "read_again_after_a_barrier": ("1x2", "thread (1, 0, 0): race: write of x[0] is not ordered with the read"),
    "last_lane_of_a_warp": ("1x64", "thread (63, 0, 0): out of bounds: read of x[64]"),
    "two_warps_write_a_row": ("1x96", "thread (64, 0, 0): race: write of x[32]"),
    "a_warp_writes_a_row_that_was_read": (
        "1x64",
        "thread (32, 0, 0): race: write of x[0] is not ordered with the read",
    ),
    "a_warp_reads_past_what_it_wrote": ("2x32", "block (1, 0, 0), thread (31, 0, 0): uninitialized: read of row[32]"),
}
CORRECT = {
    "many_raise_a_flag": "3x64",
    "syncwarp_in_a_chain": "1x32",
    "last_block_sums": "3x20",
    "plain_data_under_a_lock": "3x40",
    "release_and_acquire": "5x1",
    "atomic_from_swaps": "3x40",
    "padding_and_bit_fields": "1x8",
    "pointers_that_stray_and_return": "1x64",
}


@pytest.fixture(scope="module")
def checked(prefix, compiled, tmp_path_factory):
    return Kcc(prefix, "cpu", tmp_path_factory.mktemp("findings"), cache=compiled).compile(SOURCE, "--check")


def launch(kcc, fat, name, grid):
    return kcc.try_run(fat, "--kernel", name, "--grid", grid, "x=arange:64", "y=arange:64")


def test_every_kernel_is_listed():
    assert re.findall(r"__global__ void (\w+)", SOURCE) == [*FAULTY, *CORRECT]


@pytest.mark.parametrize("name", FAULTY)
def test_a_finding_names_its_lines_and_element(kcc, checked, name):
    grid, words = FAULTY[name]
    done = launch(kcc, checked, name, grid)
    assert done.returncode == 1
    assert words in done.stderr
    marked = {n for n, line in enumerate(SOURCE.splitlines(), 1) if line.endswith(f"// {name}")}
    assert set(map(int, re.findall(r"kernel\.c:(\d+)", done.stderr))) == marked, done.stderr


@pytest.mark.parametrize("name", CORRECT)
def test_a_correct_idiom_is_clean(kcc, checked, name):
    done = launch(kcc, checked, name, CORRECT[name])
    assert (done.returncode, done.stderr) == (0, "")


def test_variables_of_cuda_cpp_go_by_their_source_names(kcc):
    source = """
        struct Span { float *data; __device__ float &operator[](int i) const { return data[i]; } };
        template <int N> __global__ void fill(float *x) {
            __shared__ float tile[N][N];
            Span span{&tile[0][0]};
            [=](int i) { span[i] = x[0]; }(threadIdx.x);
        }
        template __global__ void fill<2>(float *);"""
    done = kcc.try_run(kcc.compile(source, "--check", name="k.cu"), "--grid", "1x5")
    assert "k.cu:6" in done.stderr
    assert "out of bounds: write of tile[4], which has 4 elements" in done.stderr


def test_the_application_s_own_memory_is_checked_for_races(kcc, checked):
    class Grid(ctypes.Structure):
        _fields_ = (("sizes", ctypes.c_uint32 * 6), ("shared", ctypes.c_size_t), ("stream", ctypes.c_void_p))

    library = ctypes.CDLL(str(next(kcc.prefix.rglob("libkcc.so.0"))))
    library.kcc_last_error.restype = ctypes.c_char_p
    module, kernel = ctypes.c_void_p(), ctypes.c_void_p()
    assert library.kcc_load_file(bytes(checked), b"cpu", ctypes.byref(module)) == 0
    assert library.kcc_find_kernel(module, b"last_reader_writes", ctypes.byref(kernel)) == 0
    buffers = np.zeros((2, 64), np.int32)
    pointers = np.uintp([row.ctypes.data for row in buffers])
    args = (ctypes.c_void_p * 2)(pointers.ctypes.data, pointers[1:].ctypes.data)
    statuses = [library.kcc_launch(kernel, Grid((1, 1, 1, threads, 1, 1)), args) for threads in (63, 63, 64)]
    assert statuses == [0, 0, 8]
    assert b"race: write of x[0]" in library.kcc_last_error()
    library.kcc_unload(module)


def test_only_a_checked_image_holds_the_checker(kcc, checked):
    assert not FatFile.read(checked).images("ptx")
    assert b"is not ordered with" in checked.read_bytes()
    assert b"is not ordered with" not in kcc.compile("__global__ void k(int *x) { *x = 1; }").read_bytes()


@pytest.mark.parametrize("flags", [["--cpu-arch", "none"], ["--cubin"], ["--emit", "ptx"]])
def test_check_has_no_gpu_side(kcc, flags):
    done = kcc.try_compile("", "--check", *flags)
    assert done.returncode == 2
    assert "for the CPU alone" in done.stderr


def test_the_benchmarks_are_clean_and_right(prefix):
    script = Path(__file__).parents[1] / "bench" / "check_cost.py"
    command = [sys.executable, script, "--prefix", prefix, "--size", "small"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
