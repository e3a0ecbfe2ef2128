"""Each optimisation of the host back end: what it does to the code, and that it changes no result."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from levels import where_it_runs

pytestmark = pytest.mark.devices("cpu")

SWITCHES = Path(__file__).parents[2] / "backends/host/switches.c"
SEPARATE_STORES = r"extractelement <32 x i32> \S+ i32 17"
GLOBAL_INDEX = "int i = blockIdx.x * blockDim.x + threadIdx.x;"


@dataclass(frozen=True)
class Example:
    """`shows` matches the code with the optimisation on and not off, and `removes` the opposite."""

    body: str
    shows: str | None = None
    removes: str | None = None
    arch: str = "x86-64-v4"
    grid: str = "3x64"
    before: str = ""  # the source before the kernel
    stage: str | None = None  # look at the IR after this pass, not at the final code


def register_tile(pragma, steps):
    each = '_Pragma("unroll") for (int a = 0; a < 6; a++) _Pragma("unroll") for (int b = 0; b < 8; b++)'
    return f"""{GLOBAL_INDEX} int sums[6][8] = {{{{0}}}};
        for (int k = 0; k < n % 7; k++) {{
            {pragma} for (int d = 0; d < {steps}; d++) {{
                int v = in[i + k + d];
                {each} sums[a][b] += v * in[d + a * 8 + b + k];
            }}
            __syncthreads();
        }}
        {each} out[i] ^= sums[a][b];"""


EXAMPLES = {
    "patterns": Example(f"{GLOBAL_INDEX} out[i] = in[i];", shows=r"load <32 x i32>", removes=SEPARATE_STORES),
    "guards": Example(f"{GLOBAL_INDEX} out[i] = in[min(i + 1, n)];", shows=r"load <32 x i32>"),
    "contiguous-views": Example(
        f"{GLOBAL_INDEX} kcc_view(const int, 1) x = {{in, 300, {{300}}, {{n}}}}; out[i] = kcc_at(x, i % 8);",
        before="#include <kcc/view.h>\n",
        shows="strides:",
        stage="specialize-strides",
    ),
    "full-paths": Example(f"{GLOBAL_INDEX} if (i < n) out[i] = in[i];", shows=r"store <32 x i32>"),
    "scalar-tests": Example(f"{GLOBAL_INDEX} if (i < n) out[i] = in[i];", shows=r"add i32 %\S+, 31"),
    "shuffled-access": Example(
        f"{GLOBAL_INDEX} out[2 * i] = in[999 - i], out[2 * i + 1] = 5;",
        shows=r"store <64 x i32>",
        removes="store i32 5,",
    ),
    "padded-access": Example(
        """__shared__ int s[64];
        int t = threadIdx.x;
        s[t] = 1;
        __syncthreads();
        if (in[t] % 3) s[t] = t;
        __syncthreads();
        out[blockIdx.x * 64 + t] = s[63 - t];""",
        removes="masked.store",
        arch="x86-64-v3",
    ),
    "page-loads": Example(
        f"{GLOBAL_INDEX} const char *bytes = (const char *)in; out[i] = in[i] % 3 ? bytes[i] : 0;",
        shows=r"and i64 %\S+, 4095",
        arch="x86-64-v3",
    ),
    "local-atomics": Example(
        """__shared__ int s[64];
        s[threadIdx.x] = 0;
        __syncthreads();
        atomicAdd(&s[in[threadIdx.x] & 63], 1);
        __syncthreads();
        out[blockIdx.x * 64 + threadIdx.x] = s[threadIdx.x];""",
        removes="atomicrmw",
    ),
    "combined-atomics": Example(f"{GLOBAL_INDEX} atomicAdd(out, in[i]);", shows="vector.reduce.add"),
    "recompute": Example(
        f"{GLOBAL_INDEX} out[i] = 1; __syncthreads(); out[i] += in[i];", removes="host.restore", stage="extract-region"
    ),
    "compact-slots": Example(
        f"{GLOBAL_INDEX} for (int k = 0; k < n % 7; k++) {{ out[i] += in[k]; __syncthreads(); }}",
        removes=r"store <32 x i32> .*, align 1\b",
    ),
    "shared-slots": Example(
        """__shared__ int s[64];
        int t = threadIdx.x, v = in[t];
        for (int k = 0; k < 150; k++) {
            s[t] = in[t + k];
            __syncthreads();
            v = 3 * v + s[63 - t];
            __syncthreads();
        }
        out[blockIdx.x * 64 + t] = v;""",
        removes=r"(?s)(%\S+) = call i32 @kcc.host.restore.i32[^}]*save.i32\(i32 \d+, i32 \1\)",
        stage="extract-region",
    ),
    "gang-limits": Example(
        "if (threadIdx.x < n % 40) out[blockIdx.x * 64 + threadIdx.x] = 1;", shows="host.limit", stage="limit-gangs"
    ),
    "interleave": Example(
        f"""{GLOBAL_INDEX} int own[200];
        for (int k = 0; k < n; k++) own[k] = in[i + k];
        out[i] = own[n / 3];""",
        removes=SEPARATE_STORES,
    ),
    "sweep": Example(
        f"{GLOBAL_INDEX} for (; i < 5 * n; i += blockDim.x * gridDim.x) out[i] = in[i];",
        shows="host.yield",
        stage="yield-in-sweeps",
    ),
    "scalar-choice": Example(
        f"""{GLOBAL_INDEX} int sum = 0;
        for (int j = in[i] % 100, end = j + in[i + 1] % 9; j < end; j++) sum += in[in[j]] * in[j + 100];
        out[i] = sum;""",
        removes="<32 x",
    ),
    "prefetch": Example(f"{GLOBAL_INDEX} out[i] = in[i];", shows="llvm.prefetch"),
    "rows": Example(
        """int x = blockIdx.x * 16 + threadIdx.x, y = threadIdx.y, sum = 0;
        for (int k = 0; k < n; k++) sum += in[y * 50 + k] * in[k + x];
        out[y * 48 + x] = sum;""",
        shows="<64 x i32>",
        grid="3x16,8",
    ),
    "pin": Example(f"{GLOBAL_INDEX} out[i] = 1; if (threadIdx.x == 5) out[i + 500] = in[i];", removes="masked.store"),
    "unrolled-lanes": Example(f"{GLOBAL_INDEX} out[i] = in[in[i]];", removes="masked.gather"),
    "real-division": Example(f"{GLOBAL_INDEX} out[i] = in[i] / (in[i + 1] % 9);", shows="fdiv", removes="sdiv <"),
    "unpacked-masks": Example(
        f"{GLOBAL_INDEX} int v = in[i] + 1; while (v % 7) v = v * 3 / 2 + 1; out[i] = v;",
        removes=r"phi <\d+ x i1>",
        arch="x86-64-v3",
    ),
    "vector-calls": Example(
        f"{GLOBAL_INDEX} out[i] = stir(in[i]) + stir(in[i + 1]);",
        before=f"static __noinline__ unsigned stir(unsigned v) {{ {'v = v * 7 ^ v >> 3;' * 100} return v; }}",
        shows=r"call <32 x i32> @function.stir.wide\(<32 x i32>",
    ),
    "rolled-loops": Example(
        f"""{GLOBAL_INDEX} int own[16];
        _Pragma("unroll") for (int a = 0; a < 16; a++) own[a] = in[i + a];
        _Pragma("unroll") for (int a = 0; a < 64; a++)
            _Pragma("unroll") for (int b = 0; b < 16; b++) own[b] = own[b] * 3 ^ own[(b + a) % 16];
        out[i] = own[0] + own[15];""",
        shows="alloca",
        stage="simplify",
    ),
    "stride-versions": Example(
        """__shared__ int s[64];
        int t = threadIdx.x, v = in[t];
        for (int gap = 1; gap < 64; gap *= 2) {
            s[t] = v;
            __syncthreads();
            v += 3 * s[t ^ gap];
            __syncthreads();
        }
        out[blockIdx.x * 64 + t] = v;""",
        shows=r"shufflevector .*<i32 4, i32 5, i32 6, i32 7, i32 0, i32 1,",
    ),
    "packs": Example(
        f"{GLOBAL_INDEX} int4 v = ((const int4 *)in)[i]; out[i] = v.x * v.y - v.z * v.w;",
        shows="kcc.part",
        stage="tidy",
    ),
    "packed-arithmetic": Example(
        f"""{GLOBAL_INDEX} int4 v = ((const int4 *)in)[i];
        ((int4 *)out)[i] = make_int4(v.x * n + 1, v.y * n + 2, v.z * n + 3, v.w * n + 4);""",
        removes="call .*kcc.part",
        stage="pack-arithmetic",
    ),
    "narrow-integers": Example(
        f"""{GLOBAL_INDEX} const unsigned char *bytes = (const unsigned char *)in;
        ((unsigned char *)out)[i] = min(abs(bytes[i] - 2 * bytes[i + 1]) + bytes[i + 2], 255);""",
        shows="llvm.abs.v32i16",
    ),
    "branchless-lanes": Example(
        f"{GLOBAL_INDEX} if (in[i] % 3) out[i] = in[in[i]];", removes="lane.*phi|phi.*%lane", arch="x86-64-v3"
    ),
    "table-lookups": Example(
        """__shared__ int s[64];
        s[threadIdx.x] = in[threadIdx.x];
        __syncthreads();
        out[blockIdx.x * 64 + threadIdx.x] = s[in[threadIdx.x + 1] % 61];""",
        shows="vpermi2var",
    ),
    "whole-loads": Example(
        f"{GLOBAL_INDEX} int4 v = ((const int4 *)in)[in[i] / 4]; out[i] = v.x * v.y - v.z;", shows="load <4 x i32>"
    ),
    "runs": Example(f"{GLOBAL_INDEX} out[i] = in[i / 34 * 50 + i % 34];", shows="masked.load"),
    "logged-atomics": Example(
        f"{GLOBAL_INDEX} atomicAdd(out + in[i], i);", shows="kcc_add_i32_near", removes="atomicrmw"
    ),
    "tested-atomics": Example(
        f"{GLOBAL_INDEX} if (atomicCAS(out + in[i], 0, 1) == 0) atomicOr(out + in[i], 6);", shows="load atomic"
    ),
    "ordered-chains": Example(
        register_tile('_Pragma("unroll")', 4),
        shows=r"host.save.*\n(.+\n)*?.* = mul ",
        stage="order-chains",
    ),
    "unrolled-tiles": Example(register_tile("", "n % 16"), shows="unroll_iter", stage="simplify"),
    "short-extremes": Example(f"{GLOBAL_INDEX} out[i] = fminf(in[i] * 0.5f, in[i + 1] * 0.25f);", shows="range.ps"),
    "extensions": Example(
        f"{GLOBAL_INDEX} out[i] = __dp4a(in[i] * 7654321, in[i + 1] * -1234567, n);", shows="kcc_has_extensions"
    ),
    "joined-blocks": Example(
        f"{GLOBAL_INDEX} out[threadIdx.y * 100 + i] = in[i] + 1;",
        shows="host.together",
        stage="join-blocks",
        grid="9x7,3",
    ),
    "block-lanes": Example(
        """__shared__ int s[8];
        int t = threadIdx.x, v = in[blockIdx.x * 8 + t];
        for (int k = 0; k < n; k++) {
            s[t] = v;
            __syncthreads();
            v = 3 * v + s[(t + k) % 8] / 2;
            __syncthreads();
        }
        out[blockIdx.x * 8 + t] = v;""",
        shows="host.together",
        stage="extract-region",
        grid="37x8",
    ),
    "row-guess": Example(
        """int t = threadIdx.y * 16 + threadIdx.x;
        out[t] = __shfl_xor_sync(~0u, in[threadIdx.y * n + threadIdx.x], 17);""",
        shows="load <16 x i32>",
        grid="1x16,4",
    ),
    "sunk-addresses": Example(
        """__shared__ int s[128];
        int t = threadIdx.x, at = t * 2 + (in[t] & 1);
        s[at] = t;
        __syncthreads();
        out[blockIdx.x * 64 + t] = s[at] + 1;""",
        removes="host.restore.ptr",
        stage="extract-region",
    ),
    "jammed-loops": Example(
        f"""{GLOBAL_INDEX} int own[64];
        for (int d = 0; d < 64; d++) own[d] = in[i + d];
        _Pragma("nounroll") for (int j = 0; j < 12; j++)
            _Pragma("nounroll") for (int d = 0; d < 64; d++) own[d] = own[d] * 5 + in[j * 64 + d];
        out[i] = own[n % 64];""",
        shows=r"add nsw i32 %j\S*, 3",
        stage="jam-loops",
    ),
    "row-walks": Example(
        f"{GLOBAL_INDEX} int sum = 0; for (int k = 0; k < n; k++) sum += in[i * (n % 29) + k] * in[k]; out[i] = sum;",
        shows="load <4 x i32>",
    ),
    "sunk-saves": Example(
        f"""__shared__ int s[64];
        int t = threadIdx.x, v = in[t];
        for (int k = 0; k < n; k++) {{
            s[t] = k;
            __syncthreads();
            if (t < k) {{ {"v = v * 7 ^ v >> 3 ^ s[63 - t];" * 10} }}
            __syncthreads();
        }}
        out[blockIdx.x * 64 + t] = v;""",
        removes=r"(?s)(%\S+) = phi i32 [^}]*save.i32\(i32 \d+, i32 \1\)",
        stage="sink-saves",
    ),
    "fused-atomics": Example(
        """__shared__ int s[64];
        int t = threadIdx.x, a = in[t] & 63, b = in[t + 1] & 63;
        s[t] = 0;
        __syncthreads();
        atomicAdd(&s[a], t);
        atomicAdd(&s[b], n);
        __syncthreads();
        out[blockIdx.x * 64 + t] = s[t];""",
        shows=r"(%lanes\d*) = alloca",
    ),
}


def source_of(example):
    return f"{example.before}\n__global__ void k(int *out, const int *in, int n) {{\n{example.body}\n}}"


def code_of(kcc, example, *flags):
    """The code for blocks that gangs tile exactly."""
    (kcc.folder / "kernel.c").write_text(source_of(example))
    dump = [f"-Xdump-after={example.stage}"] if example.stage else []
    target = ["--cpu-arch", example.arch, "--gpu-arch", "none"]
    done = kcc.command("kcc", "kernel.c", *target, "-Xverify", *dump, *flags, "--emit", "llvm", "-o", "-")
    assert done.returncode == 0, done.stderr
    return done.stderr if example.stage else re.search(r"define [^\n]*@k\.full\(.*?\n}", done.stdout, re.DOTALL)[0]


def test_every_switch_has_an_example():
    assert set(re.findall(r'"no-([a-z-]+)"', SWITCHES.read_text())) == {*EXAMPLES, "hurried-code"}


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_optimisation_shapes_the_code_until_it_is_switched_off(kcc, name):
    example = EXAMPLES[name]
    on, off = code_of(kcc, example), code_of(kcc, example, f"-Xno-{name}")
    if example.shows:
        assert re.search(example.shows, on) and not re.search(example.shows, off)
    if example.removes:
        assert re.search(example.removes, off) and not re.search(example.removes, on)


def test_only_a_large_and_rare_variant_is_generated_in_a_hurry(kcc):
    def build(count, *flags):
        steps = "".join(f"if (in[i + {k}] % 3) v = v * 5 + in[i + {k} * n];" for k in range(count))
        source = source_of(Example(f"{GLOBAL_INDEX} int v = 0; {steps} out[i] = v;"))
        return kcc.compile(source, "--gpu-arch", "none", "--cpu-arch", "x86-64", *flags)

    sizes = {count: [build(count, *off).stat().st_size for off in [(), ("-Xno-hurried-code",)]] for count in (2, 100)}
    assert sizes[2][0] == sizes[2][1] and sizes[100][0] != sizes[100][1]
    args = {"out": np.zeros(100, "i4"), "in": np.arange(400, dtype="i4"), "n": 2}
    for grid in ["1x96", "1x99"]:
        hurried, careful = (kcc.run(build(100, *off), grid, args)["out"] for off in [(), ("-Xno-hurried-code",)])
        assert hurried.any() and hurried.tolist() == careful.tolist()


def assert_same_results(kcc, name, env):
    example = EXAMPLES[name]
    args = {"out": np.zeros(1000, "i4"), "in": np.random.default_rng(1).integers(0, 1000, 1200, "i4"), "n": 150}
    results = [
        kcc.run(kcc.compile(source_of(example), "--gpu-arch", "none", *flags), example.grid, args, env=env)["out"]
        for flags in [["-O0"], [], [f"-Xno-{name}"]]
    ]
    assert results[0].any()
    assert results[0].tolist() == results[1].tolist() == results[2].tolist()


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_optimisation_changes_no_result(kcc, name):
    assert_same_results(kcc, name, {})


@pytest.mark.parametrize("name", [pytest.param(name, marks=where_it_runs(EXAMPLES[name].arch)) for name in EXAMPLES])
def test_an_optimisation_changes_no_result_in_the_image_that_shows_it(kcc, name):
    assert_same_results(kcc, name, {"KCC_CPU_ARCH": EXAMPLES[name].arch})


@pytest.mark.parametrize(
    "index",
    ["t > 0 ? t - 1 : t", "i / n * 300 + i % n", "(i + 1) & (n - 1)", "(size_t)n * blockIdx.x + t", "t / 4 + i / 32"],
)
def test_common_index_arithmetic_is_not_reported_as_a_gather(kcc, index):
    source = source_of(Example(f"{GLOBAL_INDEX} int t = threadIdx.x; out[i] = in[{index}];"))
    done = kcc.try_compile(source, "--report", "--cpu-arch", "x86-64-v4", "--gpu-arch", "none")
    assert "vectorized, 32 threads" in done.stderr
    assert "slow" not in done.stderr


def test_the_report_gives_the_width_and_the_slow_lines(kcc):
    source = """__global__ void k(int *out, const int *in) {
        int t = threadIdx.x, v = in[t] * in[t + 1] + in[t + 2] * in[t + 3];
        v += in[v];
        atomicAdd(&out[t], v * v);
    }"""
    done = kcc.try_compile(source, "--report", "--cpu-arch", "x86-64,x86-64-v4", "-Xno-scalar-choice")
    assert done.returncode == 0
    remarks = re.findall(r"kernel\.c:(\d+)[:\d]*: remark: (.*)", done.stderr)
    assert [line for line, text in remarks if "gather" in text] == ["3", "3"]
    assert [line for line, text in remarks if "atomic" in text] == ["4", "4"]
    assert [re.findall(r"(\d+) threads", text) for line, text in remarks if line == "1"] == [["8"], ["32"]]


@pytest.mark.parametrize(
    ("body", "remark"),
    [
        ("int4 v = ((const int4 *)in)[i]; out[i] = v.y * v.w + (v.x >> n) - v.z;", "transposed"),
        (
            "for (int z = 0, at = i + blockIdx.y * n; z < n; z++, at += n * n) out[at] = in[at] + 1, __syncthreads();",
            "another short stretch",
        ),
        ("int v = in[i]; while (v > 1) v = v & 1 ? 3 * v + 1 : v / 2, n++; out[i] = n;", "wait for the last"),
        ("atomicAdd(&out[in[i]], 1);", "is logged"),
        ("out[i] = atomicAdd(&out[in[i]], 1);", "each with a lock"),
        ("out[in[i]] = i;", "store to scattered"),
    ],
    ids=["pack", "march", "idle", "logged", "locked", "scatter"],
)
def test_the_report_names_each_cliff(kcc, body, remark):
    source = source_of(Example(f"{GLOBAL_INDEX}\n{body}"))
    done = kcc.try_compile(source, "--report", "--cpu-arch", "x86-64-v4", "--gpu-arch", "none", "-Xno-scalar-choice")
    assert re.search(rf"kernel.c:4:\d+: remark: slow: .*{remark}.*: about \d+% of the time", done.stderr)


def test_the_report_counts_a_tile_s_registers(kcc):
    done = kcc.try_compile(source_of(EXAMPLES["ordered-chains"]), "--report", "--cpu-arch", "x86-64-v3")
    assert re.search(r"its values need \d+ registers of the 16", done.stderr)


@pytest.mark.parametrize(
    "walk",
    [
        "for (int *p = own + 1; p != own + n; p++) *p += p[-1];",
        "for (int r = 0; r < n; r++) { int d = own[0]; own[0] = r; for (int k = 1; k < n; k++) own[k] += d; }",
    ],
    ids=["by-pointer", "with-a-hoisted-load"],
)
def test_a_private_array_stays_interleaved_however_it_is_walked(kcc, walk):
    body = f"{GLOBAL_INDEX} int own[99]; for (int k = 0; k < n; k++) own[k] = in[i + k]; {walk} out[i] = own[n - 1];"
    assert "scatter" not in code_of(kcc, Example(body))
    args = {"out": np.zeros(128, "i4"), "in": np.arange(200, dtype="i4"), "n": 7}
    ours, reference = (kcc.run(kcc.compile(source_of(Example(body)), flag), "2x64", args) for flag in ("-O3", "-O0"))
    assert ours["out"].tolist() == reference["out"].tolist()


@pytest.mark.parametrize(("index", "prefetches"), [("in[in[i]] + i", True), ("in[in[i]]", False)])
def test_only_a_scatter_into_buckets_is_prefetched(kcc, index, prefetches):
    code = code_of(kcc, Example(f"{GLOBAL_INDEX} out[{index}] = 1;"))
    assert (code.count("llvm.prefetch") >= 8) == prefetches


def test_a_gang_with_many_breaks_does_not_take_them_one_by_one(kcc):
    example = Example(f"{GLOBAL_INDEX} int at = i / (n - 48); out[i] = in[at];")
    assert re.search(SEPARATE_STORES, code_of(kcc, example))
    args = {"out": np.zeros(128, "i4"), "in": np.arange(5, 200, dtype="i4"), "n": 50}
    got = kcc.run(kcc.compile(source_of(example)), "2x64", args)
    assert got["out"].tolist() == [5 + i // 2 for i in range(128)]


@pytest.mark.parametrize(("between", "reused"), [("", True), ("out[i + 1] = 0;", False)], ids=["alone", "past-a-store"])
def test_a_member_that_only_a_branch_uses_comes_with_the_rest(kcc, between, reused):
    body = f"""{GLOBAL_INDEX} const int4 *p = (const int4 *)in + in[i];
        if (p->x * p->y > p->z) {{ {between} out[i] = p->w; }}"""
    assert code_of(kcc, Example(body, stage="extract-region")).count("load i32") == (1 if reused else 2) * 2


def test_a_block_of_64_with_rows_is_taken_for_a_square(kcc):
    source = "__global__ void __launch_bounds__(64) k(int *out, int n) { out[threadIdx.y * n + threadIdx.x] = n; }"
    assert "2 rows of 8 threads" in kcc.try_compile(source, "--report", "--cpu-arch", "x86-64-v4").stderr


def test_a_stride_given_by_its_exponent_is_versioned_too(kcc):
    example = EXAMPLES["stride-versions"]
    body = example.body.replace("int gap = 1; gap < 64; gap *= 2", "int e = 0; e < 6; e++").replace("gap", "(1 << e)")
    assert re.search(example.shows, code_of(kcc, Example(body)))


@pytest.mark.parametrize("gang", ["-Xwidth=32", "-Xwidth=64"])
def test_a_masked_access_may_span_more_than_64_elements(kcc, gang):
    source = source_of(Example(f"{GLOBAL_INDEX} if (in[i] % 3) out[i / 4 * 8 + i % 4] = in[4 * i];"))
    values, i = np.arange(1, 600, dtype="i4"), np.flatnonzero(np.arange(1, 129) % 3)
    expected = np.zeros(256, "i4")
    expected[i // 4 * 8 + i % 4] = values[4 * i]
    got = kcc.run(kcc.compile(source, gang), "2x64", {"out": np.zeros(256, "i4"), "in": values, "n": 0})
    assert got["out"].tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("index", "width"),
    [
        ("(threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x", 32),
        ("(blockIdx.y * blockDim.y + threadIdx.y) * n + threadIdx.x", 16),
    ],
)
def test_a_linear_rank_does_not_suggest_short_rows(kcc, index, width):
    done = kcc.try_compile(source_of(Example(f"out[{index}] = n;")), "--report", "--cpu-arch", "x86-64-v4")
    assert f"vectorized, {width} threads" in done.stderr


@pytest.mark.parametrize(("arch", "width"), [("x86-64-v3", 16), ("x86-64-v4", 32), ("aarch64", 16)])
def test_a_loop_s_running_values_leave_registers_to_work_in(kcc, arch, width):
    body = f"""{GLOBAL_INDEX} int a = i, b = in[i], c = 1;
        for (int k = 0; k < n; k++) a = a * b + in[k], b ^= c * a, c += a >> 3;
        out[i] = a + b + c;"""
    done = kcc.try_compile(source_of(Example(body)), "--report", "--cpu-arch", arch, "--gpu-arch", "none")
    assert f"vectorized, {width} threads" in done.stderr


def test_a_large_warp_kernel_is_built_once_for_the_oldest_level(kcc):
    source = "#include <kcc/array.h>\n" + source_of(Example("out[threadIdx.x] = kcc_sum(in, n) + kcc_median(in, n);"))
    target = ["--cpu-arch", "x86-64", "--gpu-arch", "none"]
    code = kcc.compile(source, *target, "--emit", "llvm").read_text()
    assert re.findall(r"define [^\n]*@k\.(\w+)", code) == ["ragged"]
    args = {"out": np.zeros(64, "i4"), "in": np.arange(101, dtype="i4"), "n": 101}
    assert kcc.run(kcc.compile(source, *target), "1x64", args)["out"].tolist() == [5100] * 64


@pytest.mark.parametrize(
    ("index", "expected"),
    [
        ("int(x + 1) + 3 * int(y)", lambda x, y, odd: x + 1 + 3 * y),
        ("int(x + (1ULL << 32)) - int(y - 9)", lambda x, y, odd: x - y + 9),
        ("(in[i] % 2 ? int(x) + 2 : int(y) + int(x))", lambda x, y, odd: np.where(odd, x + 2, y + x)),
    ],
)
def test_a_flat_index_that_is_split_into_ints_gives_neighbours(kcc, index, expected):
    body = f"{GLOBAL_INDEX} size_t x = 5 + i % (size_t)n, y = i / (size_t)n; out[i] = in[{index}];"
    source = source_of(Example(re.sub(r"int\(", "(int)(", body)))
    values, i = np.repeat(np.arange(30, dtype="i4"), 20) * 1001 + np.arange(600, dtype="i4") * 2, np.arange(192)
    got = kcc.run(kcc.compile(source), "3x64", {"out": np.zeros(192, "i4"), "in": values, "n": 50})["out"]
    assert got.tolist() == values[expected(5 + i % 50, i // 50, values[i] % 2)].tolist()
    code = kcc.compile(source, "--cpu-arch", "x86-64-v4", "--gpu-arch", "none", "--emit", "llvm").read_text()
    assert re.search(r"masked\.load", code.split("@k.ragged")[0])


def test_sixteen_bytes_are_copied_as_one_vector(kcc):
    body = f"{GLOBAL_INDEX} __builtin_memcpy(out + 4 * i, in + in[i], 16);"
    assert "load <4 x i32>" in code_of(kcc, Example(body, stage="simplify"))
    values = np.arange(70, dtype="i4")[::-1] % 66
    got = kcc.run(kcc.compile(source_of(Example(body))), "1x64", {"out": np.zeros(256, "i4"), "in": values, "n": 0})
    assert got["out"].tolist() == values[values[:64, None] + np.arange(4)].ravel().tolist()


def test_a_vast_kernel_shares_its_loops_over_lanes(kcc):
    steps = "".join(f"v = ((const int4 *)in)[(v.x + v.y * v.z + v.w + {k}) % 64];" for k in range(300))
    example = Example(f"{GLOBAL_INDEX} int4 v = {{i, 1, 2, 3}}; {steps} out[i] = v.x;")
    values = np.random.default_rng(0).integers(0, 99, (64, 4), dtype="i4")
    v = np.array([[i, 1, 2, 3] for i in range(40)])
    for k in range(300):
        v = values[(v[:, 0] + v[:, 1] * v[:, 2] + v[:, 3] + k) % 64]
    fat = kcc.compile(source_of(example), "--gpu-arch", "none", "--cpu-arch", "x86-64", "-Xwidth=16")
    assert b"gather." in fat.read_bytes()
    assert kcc.run(fat, "1x40", {"out": np.zeros(40, "i4"), "in": values, "n": 0})["out"].tolist() == v[:, 0].tolist()
