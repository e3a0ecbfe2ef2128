"""A second suite, for structures that the first lacks. Run it with `run.py --suite tests/bench/more`."""

import ml_dtypes
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from harness.case import Builder, Case, Rng, Tolerance, blocks, uniform, unwritten


def per_item(n: int, args: dict, expected: dict, tolerance: Tolerance | None = None) -> Case:
    """One thread for each of `n` items. The outputs are added to the arguments."""
    outputs = {name: unwritten(values.size, values.dtype) for name, values in expected.items()}
    return Case((blocks(n, 256),), (256,), {**args, **outputs}, expected, tolerance or Tolerance())


def layernorm(rng: Rng, full: bool) -> Case:
    rows, cols = (8_191, 768) if full else (11, 100)
    data, weight = uniform(rng, -1, 3, rows, cols), uniform(rng, 0, 2, cols)
    normal = (data - data.mean(axis=1, keepdims=True)) / np.sqrt(data.var(axis=1, keepdims=True) + 1e-5)
    args = {"rows": rows, "cols": cols, "in": data, "weight": weight}
    return per_item(32 * rows, args, {"out": normal * weight}, Tolerance(atol=1e-4))


def dot_product(rng: Rng, full: bool) -> Case:
    n, grid = (8_000_009, 1_056) if full else (3_001, 4)
    x, y = uniform(rng, 0, 1, n), uniform(rng, 0, 1, n)
    sums = np.bincount(np.arange(n) // 256 % grid, x.astype(np.float64) * y).astype(np.float32)
    return per_item(256 * grid, {"n": n, "x": x, "y": y}, {"sums": sums}, Tolerance(rtol=1e-5))


def jacobi(rng: Rng, full: bool) -> Case:
    n = 150 if full else 13
    cube = rng.random((n, n, n))
    out, inner = cube.copy(), (slice(1, -1),) * 3
    out[inner] = sum(np.roll(cube, step, axis)[inner] for axis in range(3) for step in (-1, 1)) / 6
    return Case(
        grid=(blocks(n, 32), blocks(n, 4), blocks(n, 2)),
        block=(32, 4, 2),
        args={"n": n, "in": cube, "out": unwritten(n**3, np.float64)},
        expected={"out": out},
        tolerance=Tolerance(atol=1e-14),
    )


def montecarlo(_: Rng, full: bool) -> Case:
    n, samples = (100_003, 200) if full else (1_001, 9)
    state, hits = np.arange(n, dtype=np.uint64) << 32, np.zeros(n, np.int32)
    for _sample in range(samples):
        state += 0x9E3779B97F4A7C15
        bits = (state ^ state >> 30) * 0xBF58476D1CE4E5B9
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB
        bits ^= bits >> 31
        hits += (bits >> 33) ** 2 + (bits & 0x7FFFFFFF) ** 2 < 2**62
    return per_item(n, {"n": n, "samples": samples}, {"hits": hits})


def median(rng: Rng, full: bool) -> Case:
    n, window = (300_007 if full else 701), 15
    data = uniform(rng, -1, 1, n + window - 1)
    medians = np.median(sliding_window_view(data, window), axis=1)
    return per_item(n, {"n": n, "window": window, "in": data}, {"out": medians})


def search(rng: Rng, full: bool) -> Case:
    n, length = (8_000_009, 9) if full else (2_003, 3)
    text = rng.integers(0, 4, n, dtype=np.uint8)
    pattern = text[100 : 100 + length]
    found = (sliding_window_view(text, length) == pattern).all(axis=1).astype(np.uint8)
    return per_item(n, {"n": n, "length": length, "text": text, "pattern": pattern}, {"found": found})


def paths(rng: Rng, full: bool) -> Case:
    rows, strips = (100, 300) if full else (7, 3)
    costs = rng.integers(0, 10, (rows, strips, 256), dtype=np.int32)
    totals = np.zeros((strips, 256), np.int32)
    for row in costs:
        totals = sliding_window_view(np.pad(totals, ((0, 0), (1, 1)), "edge"), 3, axis=1).min(axis=2) + row
    return per_item(256 * strips, {"rows": rows, "cols": 256 * strips, "costs": costs}, {"totals": totals})


def convolve(rng: Rng, full: bool) -> Case:
    width, height = (2_000, 1_500) if full else (41, 35)
    image, weights = uniform(rng, -1, 1, height, width), uniform(rng, -1, 1, 5, 5)
    padded = np.pad(image.astype(np.float64), 2)
    out = sum(padded[y : y + height, x : x + width] * weights[y, x] for y, x in np.ndindex(5, 5))
    output = unwritten(image.size, np.float32)
    return Case(
        grid=(blocks(width, 16), blocks(height, 16)),
        block=(16, 16),
        args={"width": width, "height": height, "in": image, "weights": weights, "out": output},
        expected={"out": out},
        tolerance=Tolerance(atol=1e-5),
    )


def gelu(rng: Rng, full: bool) -> Case:
    n = 8_000_009 if full else 1_001
    data = uniform(rng, -2, 4, n).astype(ml_dtypes.bfloat16)
    x = data.astype(np.float64)
    out = (0.5 * x * (1 + np.tanh(0.7978845608 * (x + 0.044715 * x**3)))).astype(ml_dtypes.bfloat16)
    # As bits, so the tolerance is one unit in the last place.
    return per_item(n, {"n": n, "in": data.view(np.uint16)}, {"out": out.view(np.uint16)}, Tolerance(atol=1))


def product(rng: Rng, n: int, tile: int, block: tuple[int, ...]) -> Case:
    a, b = uniform(rng, -1, 1, n, n), uniform(rng, -1, 1, n, n)
    return Case(
        grid=(blocks(n, tile), blocks(n, tile)),
        block=block,
        args={"n": n, "a": a, "b": b, "c": unwritten(n * n, np.float32)},
        expected={"c": a.astype(np.float64) @ b},
        tolerance=Tolerance(atol=1e-4),
    )


def matmul(rng: Rng, full: bool) -> Case:
    return product(rng, 500 if full else 37, 16, (16, 16))


def blockgemm(rng: Rng, full: bool) -> Case:
    return product(rng, 640 if full else 128, 64, (256,))


def matvec(rng: Rng, full: bool) -> Case:
    rows, cols = (4_001, 1_500) if full else (301, 23)
    a, x = uniform(rng, -1, 1, rows, cols), uniform(rng, -1, 1, cols)
    return per_item(rows, {"rows": rows, "cols": cols, "a": a, "x": x}, {"y": a @ x}, Tolerance(atol=1e-3))


def grey(rng: Rng, full: bool) -> Case:
    width, height = (3_000, 2_000) if full else (75, 19)
    pitch = 3 * width + 8
    rgb = rng.integers(0, 256, (height, pitch), dtype=np.uint8)
    out = (rgb[:, : 3 * width].reshape(-1, 3) @ np.int32([77, 150, 29]) >> 8).astype(np.uint8)
    return per_item(out.size, {"width": width, "height": height, "pitch": pitch, "rgb": rgb}, {"out": out})


def kmeans(rng: Rng, full: bool) -> Case:
    n, dimensions, k = (200_003, 16, 24) if full else (601, 5, 7)
    # Small integers make every distance exact, so ties fall the same way everywhere.
    points, centres = (rng.integers(0, 100, shape).astype(np.float32) for shape in ((dimensions, n), (k, dimensions)))
    nearest = np.argmin([((points - centre[:, None]) ** 2).sum(axis=0) for centre in centres], axis=0)
    args = {"n": n, "dimensions": dimensions, "k": k, "points": points, "centres": centres}
    return per_item(n, args, {"nearest": nearest.astype(np.int32)})


def walsh(rng: Rng, full: bool) -> Case:
    data = rng.integers(-1000, 1000, (8_000 if full else 3, 256), dtype=np.int32)
    index = np.arange(256)
    signs = np.where(np.bitwise_count(index[:, None] & index) % 2, -1.0, 1.0)
    return per_item(data.size, {"in": data}, {"out": (data @ signs).astype(np.int32)})


def lookup(rng: Rng, full: bool) -> Case:
    n, size = (1_000_003, 50_000) if full else (901, 100)
    table, keys = np.sort(rng.integers(0, 2**30, size, dtype=np.int32)), rng.integers(0, 2**30, n, dtype=np.int32)
    places = np.searchsorted(table, keys).astype(np.int32)
    return per_item(n, {"n": n, "size": size, "table": table, "keys": keys}, {"places": places})


CASES: dict[str, Builder] = {
    builder.__name__: builder
    for builder in (
        layernorm,
        dot_product,
        jacobi,
        montecarlo,
        median,
        search,
        paths,
        convolve,
        gelu,
        matmul,
        blockgemm,
        matvec,
        grey,
        kmeans,
        walsh,
        lookup,
    )
}
