// Widens warp operations. A kernel that has any is widened to exactly a warp, so lanes are already
// in step and a shuffle is a permutation of a vector.

#include "backends/host/widen/runner.h"

// A constant where the low bits of each lane are known, so that LLVM folds what is built from it.
static LLVMValueRef lane_operand(Gang *gang, LLVMValueRef value)
{
    const Shape *shape = shape_in(gang, value);
    if (needs_vector(shape) || shape->known < 5)
        return LLVMBuildAnd(gang->builder, vector_of(gang, value),
                            splat(gang, int32(gang->host, WARP_SIZE - 1)), "");
    int64_t lanes[MAX_WIDTH];
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        lanes[lane] = low_bits(shape, lane, 5);
    return lane_constants(gang, gang->host->i32, lanes);
}

// Follows PTX's shfl.sync: a lane whose source is outside its segment keeps its own value.
static LLVMValueRef source_lanes(Gang *gang, LLVMValueRef inst)
{
    LLVMBuilderRef builder = gang->builder;
    LLVMValueRef self = lane_numbers(gang), operand = lane_operand(gang, LLVMGetOperand(inst, 2));
    LLVMValueRef top = splat(gang, int32(gang->host, WARP_SIZE - 1));
    LLVMValueRef negated = LLVMBuildNeg(builder, vector_of(gang, LLVMGetOperand(inst, 3)), "");
    LLVMValueRef segment = LLVMBuildAnd(builder, negated, top, ""),
                 within = LLVMBuildXor(builder, segment, top, "");
    LLVMValueRef first = LLVMBuildAnd(builder, self, segment, ""),
                 last = LLVMBuildOr(builder, first, within, "");

    Builtin builtin = builtin_of(inst);
    if (builtin == BUILTIN_SHUFFLE)
        return LLVMBuildOr(builder, first, LLVMBuildAnd(builder, operand, within, ""), "");
    bool up = builtin == BUILTIN_SHUFFLE_UP;
    LLVMOpcode opcode = builtin == BUILTIN_SHUFFLE_XOR ? LLVMXor : LLVMAdd;
    LLVMValueRef source = LLVMBuildBinOp(builder, up ? LLVMSub : opcode, self, operand, "");
    LLVMValueRef inside =
        LLVMBuildICmp(builder, up ? LLVMIntSGE : LLVMIntSLE, source, up ? first : last, "");
    return blend(gang, inside, source, self);
}

static LLVMValueRef permute(Gang *gang, LLVMValueRef values, LLVMValueRef sources)
{
    LLVMBuilderRef builder = gang->builder;
    Host *host = gang->host;
    if (LLVMIsConstant(sources))
        return LLVMBuildShuffleVector(builder, values, LLVMGetPoison(LLVMTypeOf(values)), sources,
                                      "");

    // An inactive lane's source may be poison.
    sources = LLVMBuildAnd(builder, LLVMBuildFreeze(builder, sources, ""),
                           splat(gang, int32(host, WARP_SIZE - 1)), "");
    if (host->cpu->wide_permutes) {
        LLVMValueRef halves[2];
        for (unsigned i = 0; i < 2; i++) {
            LLVMValueRef args[] = {slice(gang->host, values, 0, 16),
                                   slice(gang->host, sources, 16 * i, 16),
                                   slice(gang->host, values, 16, 16)};
            halves[i] = call_intrinsic(builder, "llvm.x86.avx512.vpermi2var.d.512", NULL, args);
        }
        return concatenate(gang->host, halves, 2);
    }
    LLVMValueRef table = add_local(host, LLVMTypeOf(values), "warp"),
                 result = LLVMGetPoison(LLVMTypeOf(values));
    LLVMBuildStore(builder, values, table);
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        LLVMValueRef source = get_part(gang, sources, lane);
        LLVMValueRef address = LLVMBuildInBoundsGEP2(builder, host->i32, table, &source, 1, "");
        result = set_part(gang, result, lane, LLVMBuildLoad2(builder, host->i32, address, ""));
    }
    return result;
}

static LLVMValueRef widen_shuffle(Gang *gang, LLVMValueRef inst)
{
    // Reading an inactive lane gives some value, as on a GPU, and not poison.
    LLVMValueRef values =
        LLVMBuildFreeze(gang->builder, vector_of(gang, LLVMGetOperand(inst, 1)), "");
    if (!is_uniform(shape_in(gang, inst)))
        return permute(gang, values, source_lanes(gang, inst));
    LLVMValueRef lane = LLVMBuildAnd(gang->builder, base_of(gang, LLVMGetOperand(inst, 2)),
                                     int32(gang->host, WARP_SIZE - 1), "");
    return LLVMBuildExtractElement(gang->builder, values, lane, "");
}

static LLVMValueRef among_members(Gang *gang, LLVMValueRef inst, LLVMValueRef lanes)
{
    LLVMValueRef members = LLVMGetOperand(inst, 0);
    if (is_uniform(shape_in(gang, inst)))
        return LLVMBuildAnd(gang->builder, lanes, base_of(gang, members), "");
    return LLVMBuildAnd(gang->builder, is_scalar(LLVMTypeOf(lanes)) ? splat(gang, lanes) : lanes,
                        vector_of(gang, members), "");
}

// Takes one distinct value at a time, and tells its lanes about each other.
static LLVMValueRef match_any(Gang *gang, LLVMValueRef inst)
{
    LLVMBuilderRef builder = gang->builder;
    LLVMValueRef values = LLVMBuildFreeze(builder, vector_of(gang, LLVMGetOperand(inst, 1)), "");
    LLVMValueRef result = add_local(gang->host, wide_type(gang, gang->host->i32), "");
    Repeat loop = begin_repeat(gang, mask_bits(gang, gang->mask), "match");
    LLVMValueRef value =
        LLVMBuildExtractElement(builder, values, count_bits(gang, "llvm.cttz", loop.variable), "");
    LLVMValueRef equal = narrow_mask(
        gang, gang->mask, LLVMBuildICmp(builder, LLVMIntEQ, values, splat(gang, value), ""));
    LLVMValueRef peers = mask_bits(gang, equal);
    LLVMBuildStore(builder, blend(gang, equal, splat(gang, peers), load_local(gang->host, result)),
                   result);
    LLVMValueRef rest = LLVMBuildXor(builder, loop.variable, peers, "");
    end_repeat(gang, loop, rest, LLVMBuildIsNotNull(builder, rest, ""));
    return among_members(gang, inst, load_local(gang->host, result));
}

LLVMValueRef true_lanes(Gang *gang, LLVMValueRef predicate)
{
    LLVMValueRef set = LLVMBuildIsNotNull(gang->builder, vector_of(gang, predicate), "");
    return mask_bits(gang, narrow_mask(gang, gang->mask, set));
}

// Whether some other warp operation might be run by the lanes that pass this one by.
static bool has_sibling(const Gang *gang, LLVMValueRef inst)
{
    const Cfg *cfg = gang->shapes.cfg;
    const Node *own = node_of(cfg, inst);
    for (size_t i = 0; gang->shapes.flow[own->index].apart && i < cfg->nodes.count; i++) {
        const Node *other = cfg->nodes.items[i];
        for_each_inst_in (candidate, other->block)
            if (builtin_of(candidate) == builtin_of(inst) && gang->shapes.flow[i].apart &&
                other != own)
                return true;
    }
    return false;
}

// The lanes whose part an active lane needs.
static LLVMValueRef needed_lanes(Gang *gang, LLVMValueRef inst)
{
    LLVMValueRef lanes = vector_of(gang, LLVMGetOperand(inst, 0));
    if (builtin_of(inst) >= BUILTIN_SHUFFLE && builtin_of(inst) <= BUILTIN_SHUFFLE_XOR) {
        LLVMValueRef source = LLVMBuildShl(gang->builder, int_constant(LLVMTypeOf(lanes), 1),
                                           source_lanes(gang, inst), "");
        lanes = LLVMBuildAnd(gang->builder, lanes, source, "");
    }
    lanes = blend(gang, gang->mask, lanes, LLVMConstNull(LLVMTypeOf(lanes)));
    return call_intrinsic(gang->builder, "llvm.vector.reduce.or", LLVMTypeOf(lanes), &lanes);
}

// A GPU lets lanes on two sides of a branch meet at different statements. Here one side runs first,
// so the exchange would be wrong. Needing a lane that never comes is harmless, and common.
static void refuse_split_meeting(Gang *gang, LLVMValueRef inst)
{
    LLVMBuilderRef builder = gang->builder;
    const Runner *runner = gang->runner;
    LLVMValueRef active = mask_bits(gang, gang->mask),
                 earlier = load_local(gang->host, runner->met_lanes);
    LLVMValueRef missed =
        LLVMBuildAnd(builder, needed_lanes(gang, inst), LLVMBuildNot(builder, active, ""), "");
    LLVMValueRef crossed = LLVMBuildOr(
        builder, LLVMBuildAnd(builder, missed, earlier, ""),
        LLVMBuildAnd(builder, load_local(gang->host, runner->missed_lanes), active, ""), "");
    LLVMValueRef disjoint =
        LLVMBuildIsNull(builder, LLVMBuildAnd(builder, active, earlier, ""), "");
    fail_if(gang, both(gang, disjoint, LLVMBuildIsNotNull(builder, crossed, "")), inst,
            "on the CPU, lanes cannot meet at warp operations on different sides of a branch; move "
            "the operation out of the branch");
    LLVMBuildStore(builder, active, runner->met_lanes);
    LLVMBuildStore(builder, missed, runner->missed_lanes);
}

LLVMValueRef widen_warp_operation(Gang *gang, LLVMValueRef inst)
{
    if (gang->mask && operand_count(inst) && has_sibling(gang, inst)) {
        refuse_split_meeting(gang, inst);
    } else if (operand_count(inst) &&
               !gang->shapes.flow[node_of(gang->shapes.cfg, inst)->index].apart) {
        // Everyone is here, so nothing before this is waiting for anything after it.
        LLVMBuildStore(gang->builder, int32(gang->host, 0), gang->runner->met_lanes);
        LLVMBuildStore(gang->builder, int32(gang->host, 0), gang->runner->missed_lanes);
    }
    switch (builtin_of(inst)) {
    case BUILTIN_WARP_SYNC:
        return NULL;
    case BUILTIN_ACTIVE_MASK:
        return mask_bits(gang, gang->mask);
    case BUILTIN_BALLOT:
        return among_members(gang, inst, true_lanes(gang, LLVMGetOperand(inst, 1)));
    case BUILTIN_MATCH_ANY:
        return match_any(gang, inst);
    default:
        return widen_shuffle(gang, inst);
    }
}
