"""Threads that wait for each other or call out of line, where running them as lanes could go wrong."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal


def zeros(count):
    return np.zeros(count, np.int32)


@pytest.mark.parametrize("threads", [5, 32, 70])
def test_each_thread_waits_for_the_one_after_it(kcc, threads):
    fat = kcc.compile("""
        __global__ void relay(int *out) {
            __shared__ volatile int sums[71];
            int t = threadIdx.x;
            sums[t] = 0, sums[blockDim.x] = 1;
            __syncthreads();
            while (sums[t + 1] == 0) {
            }
            sums[t] = out[t] = sums[t + 1] + t;
        }""")
    out = kcc.run(fat, f"1x{threads}", {"out": zeros(threads)})["out"]
    assert_array_equal(out, 1 + np.arange(threads)[::-1].cumsum()[::-1])


def test_a_warp_regroups_for_a_shuffle_after_taking_turns_at_a_lock(kcc):
    fat = kcc.compile("""
        __global__ void turns(int *out, int *lock, volatile int *count) {
            while (atomicCAS(lock, 0, 1)) {
            }
            __threadfence();
            *count = *count + 1;
            __threadfence();
            atomicExch(lock, 0);
            int v = threadIdx.x;
            for (int step = 16; step; step /= 2)
                v += __shfl_xor_sync(~0u, v, step);
            out[threadIdx.x] = v;
        }""")
    got = kcc.run(fat, "1x64", {"out": zeros(64), "lock": zeros(1), "count": zeros(1)})
    assert got["count"][0] == 64
    assert_array_equal(got["out"], np.arange(64).reshape(2, 32).sum(axis=1).repeat(32))


@pytest.mark.parametrize("n", [0, 100, 1000, 1013])
def test_a_warp_regroups_after_grid_stride_loops_of_uneven_length(kcc, n):
    fat = kcc.compile("""
        __global__ void totals(int *out, const int *x, int n) {
            int first = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
            for (int i = first; i < n; i += blockDim.x * gridDim.x)
                sum += x[i];
            for (int i = first; i < n / 2; i += blockDim.x * gridDim.x)
                sum += 1000 * x[i];
            for (int step = 16; step; step /= 2)
                sum += __shfl_xor_sync(~0u, sum, step);
            out[first] = sum;
        }""")
    x = np.random.default_rng(1).integers(0, 100, 1100, np.int32)
    weights = (np.arange(n) < n // 2) * 1000 + 1
    expected = np.bincount(np.arange(n) % 192 // 32, x[:n] * weights, minlength=6).repeat(32)
    assert_array_equal(kcc.run(fat, "3x64", {"out": zeros(192), "x": x, "n": n})["out"], expected)


def test_a_recursive_function_sees_shared_memory_and_its_thread(kcc):
    fat = kcc.compile("""
        static __device__ int *table(void) { __shared__ int s[40]; return s; }
        static __device__ int walk(int depth) {
            return depth ? walk(depth - 1) * 2 + walk(depth / 2) : table()[39 - threadIdx.x] + blockIdx.x;
        }
        __global__ void start(int *out) {
            table()[threadIdx.x] = threadIdx.x;
            __syncthreads();
            out[blockIdx.x * 40 + threadIdx.x] = walk(threadIdx.x % 4);
        }""")
    t = np.arange(40)
    expected = [(39 - t + block) * np.array([1, 3, 9, 21])[t % 4] for block in range(2)]
    assert_array_equal(kcc.run(fat, "2x40", {"out": zeros(80)})["out"], np.ravel(expected))


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_helpers_may_leave_by_barriers_of_their_own(kcc, level):
    source = """__global__ void k(int *out) {
        __shared__ int s[40];
        if (threadIdx.x < 40) { s[threadIdx.x] = threadIdx.x; __syncthreads(); __syncthreads(); return; }
        __syncthreads();
        out[threadIdx.x - 40] = s[79 - threadIdx.x];
        __syncthreads();
        out[threadIdx.x - 40] += 1;
    }"""
    assert kcc.run(kcc.compile(source, level), "1x80", {"out": zeros(40)})["out"].tolist() == list(range(40, 0, -1))


@pytest.mark.parametrize("flags", [(), ("-Xwidth=1",), ("-Xwidth=64",), ("-Xcut-joins",), ("-Xplain",)])
@pytest.mark.parametrize("threads", [96, 75])
def test_threads_at_different_barriers_all_count_as_arrived(kcc, flags, threads):
    """Three groups, which part within warps too, pass values on for different numbers of turns."""
    source = """
        #define TURN(factor) { int v = s[(t + 37) % n]; __syncthreads(); s[t] = v * factor % 1009; __syncthreads(); }
        __global__ void k(int *out) {
            __shared__ int s[96];
            int t = threadIdx.x, n = blockDim.x;
            s[t] = t + blockIdx.x;
            __syncthreads();
            if (t < 40) for (int i = 0; i < n / 16; i++) TURN(3)
            else if (t % 3) { TURN(5) TURN(5) }
            else for (int i = 0; i < n / 25; i++) TURN(7)
            out[blockIdx.x * n + t] = s[t];
        }"""
    t = np.arange(threads)
    factor, turns = (np.where(t < 40, a, np.where(t % 3, b, c)) for a, b, c in [(3, 5, 7), (threads // 16, 2, 3)])
    want = t + np.arange(3)[:, None]
    for turn in range(turns.max()):
        want = np.where(turn < turns, want[:, (t + 37) % threads] * factor % 1009, want)
    assert_array_equal(
        kcc.run(kcc.compile(source, *flags), f"3x{threads}", {"out": zeros(3 * threads)})["out"], want.ravel()
    )


@pytest.mark.devices("cpu")
def test_threads_at_different_barriers_fail_a_kernel_that_counts_votes(kcc):
    fat = kcc.compile("""__global__ void split(int *out) {
            if (threadIdx.x < 40) { out[0] = 1; out[1] = __syncthreads_count(1); }
            else { out[2] = 1; out[3] = __syncthreads_count(1); }
        }""")
    assert kcc.try_run(fat, "--grid", "1x40", "out=zeros:4").returncode == 0
    done = kcc.try_run(fat, "--grid", "1x64", "out=zeros:4")
    assert done.returncode == 1
    assert "divergent barrier" in done.stderr and "kernel.c:" in done.stderr


@pytest.mark.parametrize("across", [1, 2])
def test_shuffles_on_two_sides_of_a_branch_meet(kcc, across):
    fat = kcc.compile("""__global__ void sides(int *x, int across) {
            int t = threadIdx.x;
            if (t % 2)
                x[t] = __shfl_xor_sync(~0u, 10 * t, across) + 1;
            else
                x[t + 32] = __shfl_xor_sync(~0u, 20 * t, across);
        }""")
    got, t = kcc.run(fat, "1x32", {"x": zeros(64), "across": across})["x"], np.arange(32)
    other = (np.where(t % 2, 10, 20) * t)[t ^ across]
    assert_array_equal(got, np.append(np.where(t % 2, other + 1, 0), np.where(t % 2, 0, other)))


def optional_barriers(count):
    """Each of `count` steps, which a bit of `steps` turns on, mixes a thread's value with its neighbour's."""
    step = "if (steps >> {} & 1) {{ s[t] = v; __syncthreads(); v = 3 * v + s[t ^ 1]; __syncthreads(); }}\n"
    return f"""__global__ void k(unsigned *x, unsigned steps) {{
        __shared__ unsigned s[64];
        unsigned t = threadIdx.x, v = x[t];
        {"".join(map(step.format, range(count)))}
        x[t] = v;
    }}"""


def test_a_long_chain_of_barriers_that_may_be_skipped(kcc):
    steps, expected = 0x8D3A61, np.arange(40, dtype=np.uint32)
    args = {"x": expected.copy(), "steps": steps}
    for _ in range(steps.bit_count()):
        expected = 3 * expected + expected[np.arange(40) ^ 1]
    assert_array_equal(kcc.run(kcc.compile(optional_barriers(24)), "1x40", args)["x"], expected)


@pytest.mark.devices("cpu")
def test_the_code_for_such_a_chain_grows_only_in_proportion(kcc):
    def size(count):
        flags = ["--cpu-arch", "x86-64", "--gpu-arch", "none", "--emit", "llvm"]
        return kcc.compile(optional_barriers(count), *flags).read_text().count("\n")

    assert size(32) < 2.3 * size(16)


def test_restrict_does_not_hide_what_was_written_under_a_lock(kcc):
    fat = kcc.compile("""__global__ void k(int *__restrict__ sum, int *__restrict__ lock) {
            for (int turn = 0; turn < 3; turn++) {
                while (atomicCAS(lock, 0, 1)) {
                }
                __threadfence();
                *sum += turn + 1;
                __threadfence();
                atomicExch(lock, 0);
            }
        }""")
    assert kcc.run(fat, "4x40", {"sum": zeros(1), "lock": zeros(1)})["sum"][0] == 6 * 160


@pytest.mark.devices("cpu")
@pytest.mark.parametrize("level", ["x86-64", "x86-64-v3"])
def test_a_tree_whose_barriers_are_nested_ends_in_one_warp(kcc, level):
    steps = "".join(
        f"{'__syncthreads();' * int(half > 16)} if (t < {half}) {{ s[t] += s[t + {half}];"
        for half in 128 >> np.arange(8)
    )
    source = f"""__global__ void k(double *x) {{
        __shared__ double s[256]; unsigned t = threadIdx.x; s[t] = x[t]; {steps} x[0] = s[0]; {"}" * 8} }}"""
    fat = kcc.compile(source, "--cpu-arch", f"{level},x86-64" if level != "x86-64" else level, "--gpu-arch", "none")
    assert kcc.run(fat, "1x256", {"x": np.arange(256.0)})["x"][0] == 255 * 128
