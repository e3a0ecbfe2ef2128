"""Makes the kernel for a seed."""

import math
import random

from differential.expressions import value
from differential.memory import any_spread
from differential.scope import Array, Index, Plan, Scope, Spread, Variable
from differential.statements import any_statement
from differential.syntax import TYPES, Kernel, Launch, bits_of, statement

# Each kernel gets only some features, by these chances. One with all of them would never reach a back end's fast paths.
FEATURES = {
    "loops": 0.8,
    "butterflies": 0.5,
    "barriers": 0.5,
    "warps": 0.25,
    "atomics": 0.3,
    "locks": 0.2,
    "strides": 0.3,
    "returns": 0.4,
    "gotos": 0.3,
    "switches": 0.3,
    "privates": 0.3,
    "pointers": 0.15,
    "vectors": 0.3,
    "bits": 0.3,
    "calls": 0.1,
    "recursion": 0.05,
    "library": 0.1,
}

IDS = {
    "tx": "threadIdx.x",
    "ty": "threadIdx.y",
    "tz": "threadIdx.z",
    "threads": "blockDim.x * blockDim.y * blockDim.z",
    "block": "(blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x",
    "total": "threads * gridDim.x * gridDim.y * gridDim.z",
    "tid": "(tz * blockDim.y + ty) * blockDim.x + tx",
    "gid": "block * threads + tid",
    "lane": "tid % 32",
}


def make_launches(rng: random.Random, flat: bool) -> list[Launch]:
    """One block shape of whole gangs, one with ragged rows, and one at random."""
    shapes = [
        (rng.choice([32, 64, 64, 96, 128, 256, 1024 if rng.random() < 0.2 else 32]), 1, 1),
        (rng.choice([1, 3, 7, 17, 31, 33, 50, 65, 100, 130]), 1, 1),
        (rng.randint(1, 80), 1, 1),
    ]
    if not flat:
        shapes[0] = rng.choice([(32, 4, 1), (16, 4, 2), (16, 8, 1), (8, 8, 1), (32, 2, 2), (4, 4, 4), (48, 4, 1)])
        shapes[1] = rng.choice([shapes[1], shapes[1], (16, 3, 1), (16, 2, 1), (24, 4, 1), (8, 6, 1), (64, 1, 2)])
        shapes[2] = (rng.choice([1, 2, 3, 5, 9, 12, 20, 35]), rng.randint(1, 5), rng.randint(1, 3))
    grids = [(1, 1, 1), (2, 1, 1), (3, 1, 1), (5, 1, 1), *[(2, 2, 1), (1, 2, 2)] * (not flat)]
    launches = []
    for shape in shapes:
        grid = rng.choice(grids[:2] if math.prod(shape) > 256 else grids)
        big = rng.choice([2**32, 2**32, 2**31]) - rng.randint(1, 40)
        launches.append(Launch(grid, shape, rng.choice([rng.randint(0, 40), rng.randint(0, 400)]), big))
    return launches


def declare_ids(plan: Plan, flat: bool) -> None:
    ids = IDS | (
        {"threads": "blockDim.x", "block": "blockIdx.x", "total": "blockDim.x * gridDim.x", "tid": "tx"} if flat else {}
    )
    for name, text in ids.items():
        plan.declare(name, f"int {name} = {text};")
    launches = plan.kernel.launches
    x, y, z = (max(launch.threads[axis] for launch in launches) for axis in range(3))
    plan.indices = [
        Index("tx", 0, x - 1),
        Index("tid", 0, plan.block_size - 1),
        Index("gid", 0, plan.size - 1),
        Index("block", 0, 4, Spread.BLOCKS),
        Index("(int)blockDim.x", 1, x, Spread.BLOCKS),
        Index("n", 0, max(launch.n for launch in launches), Spread.BLOCKS),
    ]
    if not flat:
        pitch = plan.rng.choice([8, 16, 17, 32, 33])
        plan.indices += [
            Index("ty", 0, y - 1),
            Index("tz", 0, z - 1),
            Index("(int)(blockIdx.x * blockDim.x + threadIdx.x)", 0, 5 * x - 1),
            Index("(int)(blockIdx.y * blockDim.y + threadIdx.y)", 0, 2 * y - 1),
            Index(f"(ty * {pitch} + tx)", 0, (y - 1) * pitch + x - 1),
            Index(f"(tx * {pitch} + ty)", 0, (x - 1) * pitch + y - 1),
            Index("(ty * n + tx)", 0, (y - 1) * max(launch.n for launch in launches) + x - 1),
        ]
    if "warps" in plan.features:
        plan.indices += [Index("lane", 0, 31), Index("(tid / 32)", 0, (plan.block_size - 1) // 32, Spread.WARPS)]


def declare_variables(scope: Scope) -> None:
    plan, rng = scope.plan, scope.plan.rng
    plan.declare("hash", "u32 hash = 1;")
    spreads = (
        [Spread.THREADS] * rng.randint(1, 4) + [Spread.BLOCKS] * rng.randint(0, 2) + [Spread.WARPS] * scope.has("warps")
    )
    for spread in spreads:
        variable = Variable(plan.fresh("bwv"[spread] + "_"), rng.choice(plan.kinds), spread)
        initial = value(scope, variable.kind, min(spread, any_spread(scope)), 1)
        plan.declare(variable.name, f"{variable.kind} {variable.name} = $;", initial)
        plan.variables.append(variable)
    for _ in range(rng.randint(1, 2) * scope.has("privates")):
        array = Array(plan.fresh("private"), rng.choice(plan.kinds), rng.choice([2, 3, 4, 8, 13, 40]))
        first = [value(scope, array.kind, any_spread(scope), 0) for _ in range(2)]
        plan.declare(array.name, f"{array.kind} {array.name}[{array.length}] = {{$, $}};", *first)
        plan.privates.append(array)


def declare_block_array(plan: Plan) -> Array:
    """Static or dynamic shared memory, or the block's own part of a global buffer."""
    rng, name, kind = plan.rng, plan.fresh("shared"), plan.rng.choice(plan.kinds)
    length = max(64, 2 ** (plan.block_size - 1).bit_length())
    length = length * (rng.choice([1, 2, 3]) if length <= 256 else 1) + rng.choice([0, 0, 1, 5])
    place = rng.random()
    if place < 0.15:
        text = f"{kind} *{name} = {plan.region(kind, 5 * length)} + block * {length};"
    elif place < 0.35 and not plan.kernel.shared_bytes:
        plan.kernel.shared_bytes = length * bits_of(kind) // 8
        text = f"extern __shared__ {kind} {plan.kernel.name}_dynamic[];\n{kind} *{name} = {plan.kernel.name}_dynamic;"
    else:
        text = f"__shared__ {kind} {name}[{length}];"
    plan.declare(name, f"{text}\nfor (int j = tid; j < {length}; j += threads) {name}[j] = j * 7 + block;")
    return Array(name, kind, length)


def save_results(plan: Plan, arrays: tuple[Array, ...]) -> None:
    body, results = plan.kernel.body.parts, {"hash": "u32"} | {v.name: v.kind for v in plan.variables}
    body += [statement(f"{plan.region(kind, plan.size)}[gid] = {name};") for name, kind in results.items()]
    for array in plan.privates:
        out = plan.region(array.kind, plan.size * array.length)
        body.append(statement(f"for (int j = 0; j < {array.length}; j++) {out}[j * total + gid] = {array.name}[j];"))
    for array in arrays:
        target = f"{plan.region(array.kind, 5 * array.length)}[block * {array.length} + j]"
        body.append(
            statement(
                f"__syncthreads();\nfor (int j = tid; j < {array.length}; j += threads) {target} = {array.name}[j];"
            )
        )


def generate(seed: int) -> Kernel:
    rng = random.Random(seed)
    flat = rng.random() < 0.5
    kernel = Kernel(f"random{seed}", make_launches(rng, flat), restrict=rng.random() < 0.5)
    features = {name for name, chance in FEATURES.items() if rng.random() < chance}
    plan = Plan(
        rng, kernel, features, ["u32", *rng.sample(TYPES, rng.randint(1, 4))], budget=rng.choice([4, 8, 12, 20])
    )
    declare_ids(plan, flat)
    declare_variables(Scope(plan))
    arrays = tuple(declare_block_array(plan) for _ in range(rng.randint(1, 2) * ("barriers" in features)))
    while plan.budget > 0:
        kernel.body.parts.append(any_statement(Scope(plan, idle=arrays)))
    save_results(plan, arrays)
    return kernel
