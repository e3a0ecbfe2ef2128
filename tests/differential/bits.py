"""Work on bits and bytes, in the idioms that code generators match with special instructions."""

from random import Random

from differential.expressions import value
from differential.memory import any_spread
from differential.scope import Scope
from differential.syntax import INTEGERS, Node, bits_of, statement


def idioms(rng: Random, kind: str) -> list[str]:
    """Expressions of `a` and `b`, which have that type, and of `ua` and `ub`, their unsigned forms."""
    bits = bits_of(kind)
    signed, unsigned = f"i{bits}", f"u{bits}"
    m, n = (rng.choice([1, 8, bits // 2, bits - 1, rng.randrange(bits)]) % bits for _ in range(2))
    mask = f"({unsigned}){(2 ** rng.randint(1, bits) - 1 << rng.choice([0, m])) % 2**bits}ull"
    double = "__int128" if bits == 64 else "i64"
    return [
        f"a >> {m} & {mask}",
        f"({kind})(a & {mask}) >> {n}",
        f"({kind})(ua << {m}) >> {n}",
        f"(ua & {mask}) | (ub & ~{mask})",
        f"ua << {m} | ({unsigned})ub >> {-m % bits}",
        f"ua << (ub & {bits - 1}) | ({unsigned})ua >> (-ub & {bits - 1})",
        f"({unsigned})ub < {bits} ? ua << ({unsigned})ub : 0",
        f"({unsigned})ub < {bits} ? a >> ({unsigned})ub : a >> {bits - 1}",
        f"a >= ({kind})-1 && a <= 0 ? (u64)({signed})(ua << {m}) : ub",
        f"(ua ^ ({signed})b >> {bits - 1}) - (({signed})b >> {bits - 1})",
        "a > b ? ua - ub : ub - ua",
        "a > b ? ua - ub : 0",
        f"({unsigned})(ua + ub) < ({unsigned})ua ? ({unsigned})-1 : ua + ub",
        f"(({double})a + b + {rng.randrange(2)}) >> 1",
        f"(u64)(i64)a * (u64)(i64)({rng.choice(['b', f'({kind}){rng.randrange(2**bits)}ull'])})",
        f"((unsigned __int128)a * b) >> {bits}",
        f"(((unsigned __int128)a << 64 | ({unsigned})ub) >> (ub & 127))",
        f"__builtin_{rng.choice(['add', 'sub', 'mul'])}_overflow(a, b, &a) ? ub : a",
        f"__builtin_bswap{max(bits, 16)}(ua)",
        f"(u8)(ua >> {m}) | (u8)ub << 8 | (u32)(u8)(ub >> {n}) << 24",
        f"(i8)(ua >> {m}) * (i8)(ub >> {n}) + (u8)ua * (u8)ub",
        f"__byte_perm(ua, ub, {rng.choice(['ua ^ ub', hex(rng.randrange(2**16))])})",
        "(a > b) - (a < b)",
    ]


def twiddle(scope: Scope) -> Node:
    rng, kind = scope.plan.rng, scope.plan.rng.choice(INTEGERS)
    wide = "u64" if bits_of(kind) == 64 else "u32"
    first, second = (rng.choice(idioms(rng, kind)) for _ in range(2))
    return statement(
        f"{{\n{kind} a = $, b = $;\n{wide} ua = a, ub = b;\nub = b = ({kind})({first});\n"
        f"hash = hash * 31 + fold(({rng.choice(INTEGERS)})({second}));\n}}",
        *(value(scope, kind, any_spread(scope), 1) for _ in range(2)),
    )


def use_bit_fields(scope: Scope) -> Node:
    rng = scope.plan.rng
    fields = "".join(f"{rng.choice(['i64', 'u64'])} {name} : {rng.randint(2, 21)}; " for name in "xyz")
    p, q, r = rng.sample("xyz", 3)
    return statement(
        f"{{\nunion {{ u64 all; struct {{ {fields}}}; }} f = {{$}};\nf.{p} {rng.choice(['=', '^=', '+='])} (u16)$;\n"
        f"f.{q} = f.{p} < f.{r} ? f.{r} : f.{q} >> 1;\nhash = hash * 31 + fold(f.all) + f.{p};\n}}",
        *(value(scope, "u64", any_spread(scope), 1) for _ in range(2)),
    )


def use_packed_lanes(scope: Scope) -> Node:
    """Short vectors that fill one register, which PTX has instructions for."""
    rng = scope.plan.rng
    bits, lanes = rng.choice([(8, 2), (8, 4), (8, 4), (8, 8), (16, 2), (16, 2), (16, 4), (32, 2)])
    whole, order = f"u{bits * lanes}", ", ".join(str(rng.randrange(2 * lanes)) for _ in range(lanes))
    steps = [f"p {operator}= q" for operator in "+-*^&"] + [
        f"p = (U)((S)p {rng.choice(['<', '>=', '=='])} (S)q) & q",
        f"p ^= (U)(p {rng.choice(['<', '>='])} q)",
        f"p = (U)((S)p >> {rng.randrange(bits)})",
        f"p {rng.choice(['<<', '>>'])}= q & {bits - 1}",
        f"p = (U)__builtin_elementwise_{rng.choice(['min', 'max', 'add_sat', 'sub_sat'])}((S)p, (S)q)",
        f"p = __builtin_elementwise_{rng.choice(['min', 'max', 'add_sat', 'sub_sat'])}(p, q)",
        f"p = __builtin_shufflevector(p, q, {order})",
        f"p[{rng.choice(['q[0]', 'n', '1'])} & {lanes - 1}] = q[p[1] & {lanes - 1}]",
        f"q[{rng.randrange(lanes)}] = {rng.randrange(2**bits)}u",
    ]
    shape = f"__attribute__((vector_size({bits * lanes // 8})))"
    return statement(
        f"{{\ntypedef u{bits} U {shape};\ntypedef i{bits} S {shape};\nU p = (U)({whole})$, q = (U)({whole})$;\n"
        + "".join(f"{step};\n" for step in rng.choices(steps, k=3))
        + f"hash = hash * 31 + fold(({whole})p) + ((S)p)[{rng.randrange(lanes)}];\n}}",
        *(value(scope, whole, any_spread(scope), 1) for _ in range(2)),
    )


def move_bytes(scope: Scope) -> Node:
    """Writes that overlap, to a private buffer."""
    rng = scope.plan.rng

    def offset() -> str:
        return rng.choice([str(rng.randrange(16)), str(4 * rng.randrange(4)), "(by & 15)", "(n & 12)"])

    def step() -> str:
        size, kind = rng.choice([offset(), "4", "8", "16"]), rng.choice(["u8", "u16", "u32", "u64"])
        return rng.choice(
            [
                f"__builtin_memmove(bytes + {offset()}, bytes + {offset()}, {size});\n",
                f"__builtin_memset(bytes + {offset()}, by, {size});\n",
                f"__builtin_memcpy(bytes + {offset()}, in_u8 + {offset()}, {size});\n",
                f"(({kind} *)bytes)[{offset()} % 4] += by;\n",
            ]
        )

    return statement(
        "{\nu64 by = $, words[4] = {by, ~by, 3 * by, hash};\nu8 *bytes = (u8 *)words;\n"
        + "".join(step() for _ in range(3))
        + "hash += fold(words[0] + 3 * words[1] + 5 * words[2] + 7 * words[3]);\n}",
        value(scope, "u64", any_spread(scope), 1),
    )
