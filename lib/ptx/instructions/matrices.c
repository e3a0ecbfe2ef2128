// The tensor cores' instructions, as shuffles by constants and arithmetic in each lane.
//
// A matrix is made of tiles of eight lines: rows of A and C, or columns of B. Each tile takes one
// register of every lane, and each of its lines four neighbouring lanes, a *quad*.

#include "lib/ptx/build.h"

#include <stdlib.h>
#include <string.h>

enum {
    LINES = 8,
    QUAD = 4,
    MAX_REGISTERS = 16, // that one instruction reads
};

// These need the whole warp, so its lanes meet once and then shuffle among those who are there.
static Value gather_warp(Ptx *ptx)
{
    call_builtin(ptx->builder, BUILTIN_WARP_SYNC, (Value[]){number(ptx, 32, UINT64_MAX)});
    return call_builtin(ptx->builder, BUILTIN_ACTIVE_MASK, NULL);
}

static Value from_lane(Ptx *ptx, Value members, Value value, Value lane)
{
    Value words[2] = {value};
    unsigned count = width_of(value) / 32;
    for (unsigned i = 0; i < count; i++) {
        Value args[] = {members, part_of(ptx, value, 32, i), lane, number(ptx, 32, WARP_LANES)};
        words[i] = call_builtin(ptx->builder, BUILTIN_SHUFFLE, args);
    }
    return join_parts(ptx, words, count);
}

// Lane `place` of the quad that holds line `line`.
static Value lane_at(Ptx *ptx, Value line, Value place)
{
    return op(ptx, LLVMAdd, op_k(ptx, LLVMMul, line, QUAD), place);
}

typedef struct {
    Value members, lane, line, place;
} Seat;

static Seat seat_of(Ptx *ptx, Value members, Value lane)
{
    return (Seat){members, lane, op_k(ptx, LLVMLShr, lane, 2), op_k(ptx, LLVMAnd, lane, QUAD - 1)};
}

static Seat take_seat(Ptx *ptx)
{
    Value members = gather_warp(ptx);
    return seat_of(ptx, members, ptx_lane(ptx));
}

// Computes an instruction's results, in `inst->out`, from the registers that it was given.
typedef void Exchange(Ptx *ptx, Inst *inst, const Seat *seat, const Value *registers);

static void define_exchange(Ptx *ptx, Inst *inst, Exchange *exchange, Value function)
{
    LLVMSetLinkage(function, LLVMInternalLinkage);
    add_attribute(function, "convergent", 0);
    add_attribute(function, "nounwind", 0);
    add_string_attribute(function, TILES_ATTRIBUTE, "");
    Value caller = ptx->function, params[2 + MAX_REGISTERS];
    LLVMBasicBlockRef site = LLVMGetInsertBlock(ptx->builder);
    ptx->function = function;
    LLVMPositionBuilderAtEnd(ptx->builder, fresh_block(ptx));
    go_on_in(ptx, fresh_block(ptx));
    LLVMGetParams(function, params);
    Seat seat = seat_of(ptx, params[0], params[1]);
    exchange(ptx, inst, &seat, params + 2);
    LLVMBuildAggregateRet(ptx->builder, inst->out, inst->destination->terms.count);
    ptx->function = caller;
    LLVMPositionBuilderAtEnd(ptx->builder, site);
}

// Each form has one function, so that a back end may keep one copy: see TILES_ATTRIBUTE.
static void exchange_in_function(Ptx *ptx, Inst *inst, Exchange *exchange, const Value *registers,
                                 unsigned count)
{
    Value args[2 + MAX_REGISTERS] = {gather_warp(ptx)};
    args[1] = ptx_lane(ptx);
    memcpy(args + 2, registers, count * sizeof(Value));
    LLVMTypeRef types[2 + MAX_REGISTERS];
    for (unsigned i = 0; i < 2 + count; i++)
        types[i] = LLVMTypeOf(args[i]);
    unsigned results = inst->destination->terms.count;
    const char *name = arena_format(ptx->arena, "tiles.%s", inst->name);
    Value function = LLVMGetNamedFunction(ptx->module, name);
    if (!function) {
        LLVMTypeRef word = bits_type(ptx, inst->type->bits == 64 ? 64 : 32);
        function = LLVMAddFunction(
            ptx->module, name,
            LLVMFunctionType(LLVMArrayType2(word, results), types, 2 + count, false));
        define_exchange(ptx, inst, exchange, function);
    }
    Value all = call_function(ptx->builder, function, args);
    for (unsigned i = 0; i < results; i++)
        inst->out[i] = LLVMBuildExtractValue(ptx->builder, all, i, "");
}

static bool has_length(Ptx *ptx, const Inst *inst, const Operand *list, unsigned length)
{
    if (list->terms.count != length)
        ptx_refuse(ptx, "a list of '%s' has the wrong length", inst->name);
    return list->terms.count == length;
}

typedef struct {
    const Type *a, *b, *c;
    unsigned row_tiles, depth_tiles;
    unsigned steps; // that one register takes: its elements, or 1 if it is multiplied whole
    bool is_real;
    const Value *a_words, *b_words;
} Product;

// One step's factor, as a float, a double or an int, in its bits.
static Value factor(Ptx *ptx, const Product *product, const Type *type, Value word, unsigned step)
{
    if (type->mantissa == 10 && type->bits == 32) // tf32 ignores a float's low bits
        return op_k(ptx, LLVMAnd, word, UINT64_MAX << 13);
    if (product->steps == 1)
        return word;
    Value bits = part_of(ptx, word, type->bits, step);
    if (!product->is_real)
        return resize(ptx, bits, 32, is_signed(type));
    return LLVMBuildBitCast(ptx->builder, ptx_decode(ptx, type, bits, false), LLVMTypeOf(word), "");
}

static Value accumulate(Ptx *ptx, const Inst *inst, const Product *product, Value sum, Value a,
                        Value b)
{
    if (product->is_real) {
        a = LLVMBuildBitCast(ptx->builder, a, LLVMTypeOf(sum), "");
        b = LLVMBuildBitCast(ptx->builder, b, LLVMTypeOf(sum), "");
        sum = intrinsic(ptx, "llvm.fma", a, b, sum);
        // These products are exact, so a processor without fma need not emulate it.
        if (product->a->exponent <= 5)
            LLVMSetFastMathFlags(sum, LLVMFastMathAllowContract);
        return sum;
    }
    if (product->steps > 1)
        return op(ptx, LLVMAdd, sum, op(ptx, LLVMMul, a, b));
    if (product->a->bits == 8)
        return call_builtin(ptx->builder, BUILTIN_DOT,
                            (Value[]){a, b, sum, like(sum, is_signed(product->a))});
    Value both = op(ptx, has(inst, "xor") ? LLVMXor : LLVMAnd, a, b);
    return op(ptx, LLVMAdd, sum, intrinsic(ptx, "llvm.ctpop", both, NULL, NULL));
}

// A lane has two neighbouring columns of a row, in each tile of rows. The terms are added in order.
static void add_terms(Ptx *ptx, const Inst *inst, const Product *product, Seat seat,
                      Value sums[2][2])
{
    Value column = op_k(ptx, LLVMMul, seat.place, 2);
    for (unsigned tile = 0; tile < product->depth_tiles; tile++) {
        for (unsigned term = 0; term < QUAD * product->steps; term++) {
            Value place = like(column, term / product->steps), b[2];
            unsigned step = term % product->steps;
            for (unsigned j = 0; j < 2; j++)
                b[j] = from_lane(ptx, seat.members,
                                 factor(ptx, product, product->b, product->b_words[tile], step),
                                 lane_at(ptx, op_k(ptx, LLVMAdd, column, j), place));
            for (unsigned i = 0; i < product->row_tiles; i++) {
                Value word = product->a_words[tile * product->row_tiles + i];
                Value a = from_lane(ptx, seat.members, factor(ptx, product, product->a, word, step),
                                    lane_at(ptx, seat.line, place));
                for (unsigned j = 0; j < 2; j++)
                    sums[i][j] = accumulate(ptx, inst, product, sums[i][j], a, b[j]);
            }
        }
    }
}

static Product describe(const Inst *inst)
{
    const char *shape = ptx_word(inst, PTX_SHAPES);
    Product product = {.a = inst->types[1], .b = inst->types[2], .c = inst->types[3]};
    unsigned bits = product.a->bits, elements = bits < 32 ? 32 / bits : 1;
    product.row_tiles = strtoul(shape + 1, NULL, 10) / LINES;
    product.depth_tiles = strtoul(strchr(shape, 'k') + 1, NULL, 10) / QUAD / elements;
    product.is_real = product.a->kind == KIND_FLOAT;
    bool is_whole = !product.is_real && (bits == 1 || (bits == 8 && product.a == product.b));
    product.steps = is_whole ? 1 : elements;
    return product;
}

// The registers are those of A, B and C in turn.
static void multiply_tiles(Ptx *ptx, Inst *inst, const Seat *seat, const Value *registers)
{
    Product product = describe(inst);
    unsigned tiles = product.row_tiles;
    product.a_words = registers;
    product.b_words = product.a_words + (size_t)tiles * product.depth_tiles;
    const Value *c_words = product.b_words + product.depth_tiles;
    Value given[2][2] = {0}, sums[2][2] = {0};
    for (unsigned i = 0; i < tiles; i++) {
        for (unsigned j = 0; j < 2; j++) {
            Value c = product.c->bits == 16 ? part_of(ptx, c_words[i], 16, j) : c_words[2 * i + j];
            given[i][j] = product.is_real ? ptx_decode(ptx, product.c, c, false) : c;
            sums[i][j] = has(inst, "satfinite") ? like(c, 0) : given[i][j];
        }
    }
    add_terms(ptx, inst, &product, *seat, sums);
    for (unsigned i = 0; i < tiles; i++) {
        for (unsigned j = 0; j < 2; j++) {
            if (product.is_real)
                sums[i][j] = ptx_encode(ptx, inst, inst->type, sums[i][j], false);
            else if (has(inst, "satfinite"))
                sums[i][j] = intrinsic(ptx, "llvm.sadd.sat", given[i][j], sums[i][j], NULL);
            inst->out[2 * i + j] = sums[i][j];
        }
    }
    for (unsigned i = 0; inst->type->bits == 16 && i < tiles; i++)
        inst->out[i] = join_parts(ptx, sums[i], 2);
}

static Value multiply(Ptx *ptx, Inst *inst)
{
    Product product = describe(inst);
    unsigned tiles = product.row_tiles, count = 0;
    unsigned lengths[] = {tiles * product.depth_tiles, product.depth_tiles,
                          product.c->bits == 16 ? tiles : 2 * tiles};
    if (!has_length(ptx, inst, inst->destination, inst->type->bits == 16 ? tiles : 2 * tiles))
        return NULL;
    Value registers[MAX_REGISTERS];
    for (unsigned i = 0; i < countof(lengths); i++) {
        if (!has_length(ptx, inst, inst->sources[i], lengths[i]))
            return NULL;
        for (unsigned j = 0; j < lengths[i]; j++)
            registers[count++] = inst->lists[i][j];
    }
    exchange_in_function(ptx, inst, multiply_tiles, registers, count);
    return NULL;
}

static Value transpose_tile(Ptx *ptx, const Seat *seat, Value word)
{
    Value halves[2], shift = op_k(ptx, LLVMMul, op_k(ptx, LLVMAnd, seat->line, 1), 16);
    for (unsigned i = 0; i < 2; i++) {
        Value line = op_k(ptx, LLVMAdd, op_k(ptx, LLVMMul, seat->place, 2), i);
        Value pair = from_lane(ptx, seat->members, word,
                               lane_at(ptx, line, op_k(ptx, LLVMLShr, seat->line, 1)));
        halves[i] = resize(ptx, op(ptx, LLVMLShr, pair, shift), 16, false);
    }
    return join_parts(ptx, halves, 2);
}

static Value transpose(Ptx *ptx, Inst *inst)
{
    Seat seat = take_seat(ptx);
    return transpose_tile(ptx, &seat, inst->in[0]);
}

static unsigned count_tiles(const Inst *inst)
{
    return ptx_word(inst, "x1|x2|x4")[1] - '0';
}

// The first lanes each name one line's 16 bytes. The others' addresses may be anything.
static LLVMBasicBlockRef only_if_named(Ptx *ptx, const Inst *inst, const Seat *seat)
{
    return only_if(ptx, test_k(ptx, LLVMIntULT, seat->lane, (uint64_t)LINES * count_tiles(inst)));
}

// The one register is the address of the lane's line.
static void deal_lines(Ptx *ptx, Inst *inst, const Seat *given, const Value *registers)
{
    LLVMTypeRef type = LLVMVectorType(bits_type(ptx, 32), QUAD);
    Value slot = ptx_local(ptx, type);
    LLVMBuildStore(ptx->builder, LLVMConstNull(type), slot);
    LLVMBasicBlockRef loaded = only_if_named(ptx, inst, given);
    LLVMBuildStore(ptx->builder, LLVMBuildLoad2(ptx->builder, type, registers[0], ""), slot);
    go_on_in(ptx, loaded);
    Value words = LLVMBuildLoad2(ptx->builder, type, slot, "");
    Seat seat = *given;
    seat.members = gather_warp(ptx);
    for (unsigned tile = 0; tile < count_tiles(inst); tile++) {
        Value owner = op_k(ptx, LLVMAdd, seat.line, (uint64_t)LINES * tile), word = NULL;
        for (unsigned i = 0; i < QUAD; i++) {
            Value own = LLVMBuildExtractElement(ptx->builder, words, like(owner, i), "");
            Value moved = from_lane(ptx, seat.members, own, owner);
            word = i ? pick(ptx, test_k(ptx, LLVMIntEQ, seat.place, i), moved, word) : moved;
        }
        inst->out[tile] = has(inst, "trans") ? transpose_tile(ptx, &seat, word) : word;
    }
}

static Value load_tiles(Ptx *ptx, Inst *inst)
{
    if (has_length(ptx, inst, inst->destination, count_tiles(inst)))
        exchange_in_function(ptx, inst, deal_lines, inst->in, 1);
    return NULL;
}

static Value store_tiles(Ptx *ptx, Inst *inst)
{
    if (!has_length(ptx, inst, inst->sources[1], count_tiles(inst)))
        return NULL;
    Seat seat = take_seat(ptx);
    Value line = op_k(ptx, LLVMAnd, seat.lane, LINES - 1), own = op_k(ptx, LLVMLShr, seat.lane, 3);
    Value words[QUAD] = {0};
    for (unsigned tile = 0; tile < count_tiles(inst); tile++) {
        Value word = inst->lists[1][tile];
        word = has(inst, "trans") ? transpose_tile(ptx, &seat, word) : word;
        for (unsigned i = 0; i < QUAD; i++) {
            Value moved = from_lane(ptx, seat.members, word, lane_at(ptx, line, like(line, i)));
            words[i] = tile ? pick(ptx, test_k(ptx, LLVMIntEQ, own, tile), moved, words[i]) : moved;
        }
    }
    LLVMBasicBlockRef stored = only_if_named(ptx, inst, &seat);
    for (unsigned i = 0; i < QUAD; i++)
        LLVMBuildStore(ptx->builder, words[i],
                       advance(ptx, inst->in[0], number(ptx, 64, 4ULL * i)));
    go_on_in(ptx, stored);
    gather_warp(ptx);
    return NULL;
}

#define MMA(shapes) "sync aligned row col " shapes
#define TILES "sync aligned m8n8 x1|x2|x4 [trans] [shared|shared::cta]"

const Form PTX_MATRICES[] = {
    {"mma", MMA("m16n8k8|m16n8k16"), "f16|f32 f16 f16 f16|f32", "m=mmm", multiply},
    {"mma", MMA("m16n8k8|m16n8k16"), "f32 bf16 bf16 f32", "m=mmm", multiply},
    {"mma", MMA("m16n8k4|m16n8k8"), "f32 tf32 tf32 f32", "m=mmm", multiply},
    {"mma", MMA("m16n8k16|m16n8k32"), "f16|f32 e4m3|e5m2 e4m3|e5m2 f16|f32", "m=mmm", multiply},
    {"mma", MMA("m8n8k4|m16n8k4|m16n8k8|m16n8k16 [rn]"), "f64 f64 f64 f64", "m=mmm", multiply},
    {"mma", MMA("m8n8k16|m16n8k16|m16n8k32 [satfinite]"), "s32 s8|u8 s8|u8 s32", "m=mmm", multiply},
    {"mma", MMA("m8n8k32|m16n8k32|m16n8k64 [satfinite]"), "s32 s4|u4 s4|u4 s32", "m=mmm", multiply},
    {"mma", MMA("m8n8k128|m16n8k128|m16n8k256 xor|and popc"), "s32 b1 b1 s32", "m=mmm", multiply},
    {"ldmatrix", TILES, "b16", "m=a", load_tiles},
    {"stmatrix", TILES, "b16", "am", store_tiles},
    {"movmatrix", "sync aligned m8n8 trans", "b16", "r=r", transpose},
    {0},
};
