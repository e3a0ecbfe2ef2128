"""mma.sync and the instructions that move tiles, against NumPy and the layouts in PTX's manual."""

import re

import ml_dtypes
import numpy as np
import pytest

TYPES = {"f16": np.float16, "bf16": ml_dtypes.bfloat16, "tf32": np.float32, "f32": np.float32, "f64": np.float64}
TYPES |= {"e4m3": ml_dtypes.float8_e4m3fn, "e5m2": ml_dtypes.float8_e5m2, "s32": np.int32}
PRODUCTS = [
    "m16n8k8.f32.f16.f16.f32",
    "m16n8k16.f32.f16.f16.f32",
    "m16n8k16.f16.f16.f16.f16",
    "m16n8k8.f32.bf16.bf16.f32",
    "m16n8k16.f32.bf16.bf16.f32",
    "m16n8k4.f32.tf32.tf32.f32",
    "m16n8k8.f32.tf32.tf32.f32",
    "m16n8k32.f32.e4m3.e5m2.f32",
    "m8n8k4.f64.f64.f64.f64",
    "m16n8k16.f64.f64.f64.f64",
    "m8n8k16.s32.s8.s8.s32",
    "m16n8k16.s32.u8.s8.s32",
    "m16n8k32.satfinite.s32.u8.u8.s32",
    "m8n8k32.s32.s4.u4.s32",
    "m16n8k64.s32.u4.s4.s32",
    "m8n8k128.s32.b1.b1.s32.xor.popc",
    "m16n8k256.s32.b1.b1.s32.and.popc",
]


def bits_of(name):
    return 8 if name[0] == "e" else int(re.sub(r"\D", "", name))


def registers(lines, name, each):
    """Rows of A or C, or columns of B, as a row of registers for each lane, which has `each` neighbours of a line."""
    tiles = lines.reshape(-1, 8, lines.shape[1] // (4 * each), 4, each)
    elements = tiles.transpose(1, 3, 2, 0, 4).reshape(32, -1)
    if name in TYPES:
        return np.ascontiguousarray(elements.astype(TYPES[name])).view(np.uint64 if name == "f64" else np.uint32)
    bits = bits_of(name)
    fields = (elements.astype(np.int64) % 2**bits).reshape(32, -1, 32 // bits) << np.arange(0, 32, bits)
    return fields.sum(axis=2).astype(np.uint32)


def small_numbers(rng, name, shape):
    if name in TYPES:
        return rng.integers(-4, 5, shape)
    least = -(2 ** (bits_of(name) - 1)) if name[0] == "s" else 0
    return rng.integers(least, least + 2 ** bits_of(name), shape)


def product_kernel(form, counts):
    word, letter = ("double", "d") if "f64" in form else ("unsigned", "r")
    numbers = iter(range(sum(counts)))
    lists = ", ".join("{" + ", ".join(f"%{next(numbers)}" for _ in range(count)) + "}" for count in counts)
    d, *others = (
        ", ".join(f'"{"=" * (name == "d")}{letter}"({name}[{count} * threadIdx.x + {i}])' for i in range(count))
        for name, count in zip("dabc", counts, strict=True)
    )
    shape, rest = form.split(".", 1)
    return f"""__global__ void k({word} *d, {word} *a, {word} *b, {word} *c) {{
        asm volatile("mma.sync.aligned.{shape}.row.col.{rest} {lists};" : {d} : {", ".join(others)});
    }}"""


@pytest.mark.parametrize(
    ("form", "flags"),
    [(form, ()) for form in PRODUCTS] + [(form, ("-Xkeep-calls", "-Xverify")) for form in PRODUCTS[2::3]],
)
def test_a_product_has_the_documented_layout(kcc, form, flags):
    rows, depth = map(int, re.match(r"m(\d+)n8k(\d+)", form).groups())
    types = [word for word in form.split(".")[1:] if re.search(r"\d", word)]
    rng = np.random.default_rng(0)
    a, b = small_numbers(rng, types[1], (rows, depth)), small_numbers(rng, types[2], (8, depth))
    c = rng.integers(-9, 9, (rows, 8)) + ("satfinite" in form) * (2**31 - 500000)
    d = c + ((a[:, None] != b).sum(axis=2) if "xor" in form else a @ b.T)
    each = max(1, 32 // bits_of(types[1]))
    args = {"d": registers(np.minimum(d, 2**31 - 1), types[0], 2), "a": registers(a, types[1], each)}
    args |= {"b": registers(b, types[2], each), "c": registers(c, types[3], 2)}
    args = {name: value.view(np.float64) if "f64" in form else value for name, value in args.items()}
    fat = kcc.compile(product_kernel(form, [value.shape[1] for value in args.values()]), "--gpu-arch", "sm_90", *flags)
    np.testing.assert_array_equal(kcc.run(fat, "1x32", args | {"d": np.zeros_like(args["d"])})["d"], args["d"])


@pytest.mark.parametrize("form", ["m16n8k16.f32.f16.f16.f32", "m16n8k8.f32.tf32.tf32.f32"])
def test_sums_round_alike_on_both_devices(kcc, form):
    rng = np.random.default_rng(0)
    dtype, columns = (np.float32, 1) if "tf32" in form else (np.float16, 2)
    a, b = (rng.normal(size=(32, count * columns)).astype(dtype).view(np.uint32) for count in (4, 2))
    zeros = np.zeros((32, 4), np.uint32)
    fat = kcc.compile(product_kernel(form, [4, 4, 2, 4]), "--gpu-arch", "sm_80")
    assert kcc.run(fat, "1x32", {"d": zeros, "a": a, "b": b, "c": zeros})["d"].all()


@pytest.mark.parametrize("flags", [(), ("-Xkeep-calls",), ("-Xplain",), ("-Xplain", "-Xkeep-calls")], ids=" ".join)
def test_tiles_move_in_and_out_of_shared_memory(kcc, flags):
    source = r"""
        __global__ void k(unsigned short *memory, unsigned *out) {
            __shared__ __align__(16) unsigned short tiles[32][8];
            unsigned lane = threadIdx.x % 32, *r = out + 8 * lane;
            if (threadIdx.x < 32)
                return;
            for (int i = 0; i < 8; i++)
                tiles[lane][i] = memory[8 * lane + i];
            __syncwarp();
            unsigned row = __cvta_generic_to_shared(tiles[31 - lane]);
            asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                         : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3]) : "r"(row));
            asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.b16 {%0, %1}, [%2];"
                         : "=r"(r[4]), "=r"(r[5]) : "l"(lane < 16 ? tiles[lane] : 0));
            asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(r[6]) : "r"(row));
            asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(r[7]) : "r"(r[6]));
            asm volatile("stmatrix.sync.aligned.m8n8.x2.trans.shared.b16 [%0], {%1, %2};"
                         :: "r"(row), "r"(r[2]), "r"(r[3]) : "memory");
            __syncwarp();
            for (int i = 0; i < 8; i++)
                memory[8 * lane + i] = tiles[lane][i];
        }"""
    memory = np.arange(256, dtype=np.uint16).reshape(32, 8)
    fat = kcc.compile(source, "--gpu-arch", "sm_90", *flags)
    got = kcc.run(fat, "1x64", {"memory": memory, "out": np.zeros((32, 8), np.uint32)})
    forwards, backwards = memory.reshape(4, 8, 8), memory[::-1].reshape(4, 8, 8)
    tiles = [*backwards, forwards[0].T, forwards[1].T, backwards[0], backwards[0].T]
    np.testing.assert_array_equal(got["out"].T, [np.ascontiguousarray(tile).view(np.uint32).ravel() for tile in tiles])
    np.testing.assert_array_equal(got["memory"][::-1], np.concatenate([backwards[2].T, backwards[3].T, *backwards[2:]]))


def test_a_vast_kernel_calls_its_products_in_blocks_of_any_shape(kcc):
    product = """asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, "
        "{%0, %1, %2, %3};" : "+f"(s[0]), "+f"(s[1]), "+f"(s[2]), "+f"(s[3]) : "r"(a[0]), "r"(a[1]), "r"(b));"""
    source = f"""__device__ void step(float *s, const unsigned *a, unsigned b) {{ {product} }}
        __global__ void k(float4 *d, unsigned *a, unsigned *b) {{
            int lane = threadIdx.y * blockDim.x + threadIdx.x;
            float s[4] = {{0}};
            {"step(s, a + 2 * lane, b[lane]);" * 30}
            d[lane] = make_float4(s[0], s[1], s[2], s[3]);
        }}"""
    rng = np.random.default_rng(0)
    a, b = small_numbers(rng, "f16", (16, 8)), small_numbers(rng, "f16", (8, 8))
    args = {"d": np.zeros((32, 4), np.float32), "a": registers(a, "f16", 2), "b": registers(b, "f16", 2)}
    fat = kcc.compile(source)
    assert b"tiles" in fat.read_bytes()
    for grid in ("1x32", "1,1x8,4"):
        got = kcc.run(fat, grid, args)["d"].view(np.uint32).reshape(32, 4)
        np.testing.assert_array_equal(got, registers(30 * a @ b.T, "f32", 2))
