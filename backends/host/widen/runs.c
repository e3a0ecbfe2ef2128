// Accesses whose lanes are neighbours except at a few breaks, as where a tile's rows end, an index
// wraps round or a choice changes. The breaks are found at run time, and each run between them is
// one masked access. A gang that turns out to have many breaks makes the access in the usual way.
//
//   index - lane:  7 7 7 7 7 41 41 41    five lanes load from base + 7, and three from base + 41

#include "backends/host/widen/places.h"
#include "backends/host/widen/scattered.h"

enum {
    MAX_VISITS = 100,
    SHORTEST_RUN = 8, // that a constant divisor may give
};

static const int64_t UNKNOWN = INT64_MIN;

typedef struct {
    Gang *gang;
    unsigned visits;
} Search;

static int64_t usual_step(Search *search, LLVMValueRef value);

static int64_t scaled(int64_t step, int64_t factor)
{
    int64_t product;
    return step == UNKNOWN || __builtin_mul_overflow(step, factor, &product) ? UNKNOWN : product;
}

static int64_t added(int64_t a, int64_t b)
{
    int64_t sum;
    return a == UNKNOWN || b == UNKNOWN || __builtin_add_overflow(a, b, &sum) ? UNKNOWN : sum;
}

static int64_t step_of_binary(Search *search, LLVMValueRef inst)
{
    int64_t a = usual_step(search, LLVMGetOperand(inst, 0)),
            b = usual_step(search, LLVMGetOperand(inst, 1));
    int64_t constant = 0;
    bool known = constant_int(LLVMGetOperand(inst, 1), &constant);
    bool cuts = a == 1 && b == 0 && (!known || constant >= SHORTEST_RUN - 1);
    if (!a && !b)
        return 0;
    switch (opcode_of(inst)) {
    case LLVMOr:
        return LLVMGetIsDisjoint(inst) ? added(a, b) : UNKNOWN;
    case LLVMAdd:
    case LLVMSub:
        return added(a, scaled(b, opcode_of(inst) == LLVMAdd ? 1 : -1));
    case LLVMMul:
        return known ? scaled(a, constant) : UNKNOWN;
    case LLVMShl:
        return known && (uint64_t)constant < 32 ? scaled(a, INT64_C(1) << constant) : UNKNOWN;
    case LLVMLShr:
    case LLVMAShr:
        return a == 1 && known && constant >= __builtin_ctz(SHORTEST_RUN) ? 0 : UNKNOWN;
    case LLVMUDiv:
    case LLVMSDiv:
        return cuts ? 0 : UNKNOWN;
    case LLVMURem:
    case LLVMSRem:
        return cuts ? 1 : UNKNOWN;
    case LLVMAnd:
        return cuts && known && !(constant & ((uint64_t)constant + 1)) ? 1 : UNKNOWN;
    default:
        return UNKNOWN;
    }
}

// Neighbours mostly choose alike between two indices, as they choose the upwind cell in a flow.
static int64_t step_of_choice(Search *search, LLVMValueRef choice)
{
    unsigned first = LLVMIsASelectInst(choice) != NULL;
    if (operand_count(choice) != first + 2 || LLVMIsConstant(LLVMGetOperand(choice, first)) ||
        LLVMIsConstant(LLVMGetOperand(choice, first + 1)) ||
        (!first && is_header(node_of(search->gang->shapes->cfg, choice))))
        return UNKNOWN;
    int64_t step = usual_step(search, LLVMGetOperand(choice, first));
    return step == usual_step(search, LLVMGetOperand(choice, first + 1)) ? step : UNKNOWN;
}

// How much a value grows from one lane to the next, between the breaks.
static int64_t usual_step(Search *search, LLVMValueRef value)
{
    Gang *gang = search->gang;
    const Shape *shape = shape_in(gang, value);
    if (has_base(shape))
        return has_even_stride(shape, SHORTEST_RUN) ? shape->offsets[1] : UNKNOWN;
    if (search->visits++ > MAX_VISITS)
        return UNKNOWN;
    if (LLVMIsABinaryOperator(value))
        return step_of_binary(search, value);
    if (LLVMIsASelectInst(value) || LLVMIsAPHINode(value))
        return step_of_choice(search, value);
    int64_t step = UNKNOWN;
    if (LLVMIsAGetElementPtrInst(value)) {
        step = usual_step(search, LLVMGetOperand(value, 0));
        for (unsigned i = 1; i < operand_count(value); i++)
            step = added(step, scaled(usual_step(search, LLVMGetOperand(value, i)),
                                      gep_term(gang->host, value, i).scale));
    } else if (LLVMIsACastInst(value) || LLVMIsAFreezeInst(value)) {
        step = usual_step(search, LLVMGetOperand(value, 0));
    } else if (min_max_predicate(value)) {
        // A lane that is clamped is a run by itself.
        step = usual_step(search, LLVMGetOperand(value, 0));
        int64_t other = usual_step(search, LLVMGetOperand(value, 1));
        step = !step ? other : !other || other == step ? step : UNKNOWN;
    }
    return step;
}

static int64_t step_of(Gang *gang, LLVMValueRef address)
{
    return usual_step(&(Search){.gang = gang}, address);
}

bool lies_in_runs(Gang *gang, LLVMValueRef address, const Access *access)
{
    const Cpu *cpu = gang->host->cpu;
    if (gang->around->vast || !enabled(gang->host, OPT_RUNS) || access->parts > 1 ||
        access->element == gang->host->ptr || gang->maybe_empty ||
        gang->simd->columns < SHORTEST_RUN || gang->simd->width < 2 * SHORTEST_RUN ||
        !(cpu->mask_registers || (cpu->masked_moves && access->size >= 4)))
        return false;
    int64_t step = step_of(gang, address);
    return step == access->size || (step == 0 && !access->stores);
}

// A bit for each lane after which a 32-bit index wraps, as in a ring of 4 GiB.
static LLVMValueRef find_wraps(Gang *gang, const Places *places, int64_t step)
{
    LLVMTypeRef type = LLVMTypeOf(places->indices);
    if (!step || scalar_type(type) != gang->host->i32)
        return LLVMConstNull(gang->simd->word);
    int64_t last = (places->is_signed ? INT32_MAX : -1) - step / places->scale;
    return mask_bits(gang->simd,
                     LLVMBuildICmp(gang->builder, places->is_signed ? LLVMIntSGT : LLVMIntUGT,
                                   places->indices, int_constant(type, last), ""));
}

// Takes each lane's place back to where lane 0 would be, if it were in the same run.
static Places find_starts(Gang *gang, LLVMValueRef address, int64_t step, LLVMValueRef *wraps)
{
    Places places = find_places(gang, address);
    if (!places.base || step % places.scale) {
        places = (Places){.indices = LLVMBuildPtrToInt(gang->builder, vector_of(gang, address),
                                                       wide_type(gang->simd, gang->host->i64), ""),
                          .scale = 1};
    }
    int64_t lanes[MAX_WIDTH];
    for (unsigned lane = 0; lane < MAX_WIDTH; lane++)
        lanes[lane] = lane * step / places.scale;
    LLVMValueRef indices = places.indices = LLVMBuildFreeze(gang->builder, places.indices, "");
    *wraps = find_wraps(gang, &places, step);
    places.indices =
        LLVMBuildSub(gang->builder, indices,
                     lane_constants(gang->simd, scalar_type(LLVMTypeOf(indices)), lanes), "");
    return places;
}

static LLVMValueRef start_at(Gang *gang, const Places *starts, LLVMValueRef lane, int64_t step)
{
    LLVMBuilderRef builder = gang->builder;
    LLVMValueRef index = LLVMBuildExtractElement(builder, starts->indices, lane, "");
    if (!starts->base)
        return LLVMBuildIntToPtr(builder, index, gang->host->ptr, "");
    // By way of the lane's own index, which has not wrapped.
    LLVMValueRef along = LLVMBuildMul(builder, lane, int32(gang->host, step / starts->scale), "");
    index = LLVMBuildAdd(builder, index, LLVMBuildZExt(builder, along, LLVMTypeOf(index), ""), "");
    along = LLVMBuildMul(builder, lane, int32(gang->host, -step), "");
    return LLVMBuildGEP2(builder, gang->host->i8, address_at(gang, starts, index), &along, 1, "");
}

// A bit for each lane that is the last of its run.
static LLVMValueRef find_ends(Gang *gang, const Places *starts)
{
    const Simd *simd = gang->simd;
    int next[MAX_WIDTH];
    for (unsigned lane = 0; lane < simd->width; lane++)
        next[lane] = lane + 1 < simd->width ? lane + 1 : lane;
    LLVMValueRef differs =
        LLVMBuildICmp(gang->builder, LLVMIntNE, starts->indices,
                      shuffle(gang->host, starts->indices, NULL, next, simd->width), "");
    return mask_bits(simd, differs);
}

static LLVMValueRef move_run(Gang *gang, const Access *access, LLVMValueRef start, int64_t step,
                             LLVMValueRef mask)
{
    if (step)
        return build_masked(gang, access, start, mask, access->vectors[0]);
    return splat(gang->simd, load_at(gang->host, access->element, start, 0));
}

If move_runs(Gang *gang, LLVMValueRef address, Access *access)
{
    LLVMBuilderRef builder = gang->builder;
    const Simd *simd = gang->simd;
    Host *host = gang->host;
    int64_t step = step_of(gang, address);
    LLVMValueRef wraps, active = mask_bits(simd, gang->mask);
    Places starts = find_starts(gang, address, step, &wraps);
    LLVMValueRef ends = LLVMBuildOr(builder, find_ends(gang, &starts), wraps, "");
    if (access->stores && !host->cpu->mask_registers) {
        // Masked stores are slow here, so only one whole run is worth the trouble.
        LLVMValueRef absent = LLVMBuildXor(builder, active, mask_bits(simd, NULL), "");
        If whole =
            begin_if(host, LLVMBuildIsNull(builder, LLVMBuildOr(builder, ends, absent, ""), ""),
                     ODDS_UNKNOWN);
        LLVMSetAlignment(LLVMBuildStore(builder, access->vectors[0],
                                        start_at(gang, &starts, int32(host, 0), step)),
                         1);
        return whole;
    }
    LLVMValueRef breaks = count_bits(simd, "llvm.ctpop", LLVMBuildAnd(builder, ends, active, ""));
    LLVMValueRef most = int32(host, simd->width / SHORTEST_RUN + 1);
    If few = begin_if(host, LLVMBuildICmp(builder, LLVMIntULE, breaks, most, ""), ODDS_LIKELY);
    LLVMValueRef result = add_local(host, wide_type(simd, access->element), "");
    LLVMBuildStore(builder, LLVMConstNull(LLVMGetAllocatedType(result)), result);
    Repeat loop = begin_repeat(host, active, "run");
    LLVMValueRef left = loop.variable;
    LLVMValueRef ahead = LLVMBuildAnd(
        builder, ends, LLVMBuildOr(builder, left, LLVMBuildNeg(builder, left, ""), ""), "");
    LLVMValueRef through = LLVMBuildXor(
        builder, ahead, LLVMBuildSub(builder, ahead, int_constant(simd->word, 1), ""), "");
    LLVMValueRef lanes = LLVMBuildAnd(builder, left, through, ""),
                 mask = mask_from_bits(simd, lanes);
    LLVMValueRef start = start_at(gang, &starts, count_bits(simd, "llvm.cttz", left), step);
    LLVMValueRef moved = move_run(gang, access, start, step, mask);
    if (!access->stores)
        LLVMBuildStore(builder, blend(simd, mask, moved, load_local(host, result)), result);
    left = LLVMBuildXor(builder, left, lanes, "");
    end_repeat(host, loop, left, LLVMBuildIsNotNull(builder, left, ""));
    access->vectors[0] = load_local(host, result);
    return few;
}
