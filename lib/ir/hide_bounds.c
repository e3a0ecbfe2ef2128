// After `v = x < 0 ? 0 : x`, LLVM drops `v > 0 ? v : 0` as a repeated maximum, though only the
// second turns NaN and -0 into 0. So where a function compares with one constant in two ways, the
// comparisons get a copy of it that LLVM cannot see through.
//
//   while it runs:  fcmp ogt %v, (fence 0.0)

#include "lib/ir/hide_bounds.h"

#include "lib/ir/ir.h"
#include "lib/ir/map.h"

#define FENCE "llvm.arithmetic.fence"

// How a comparison divides values. One that is its opposite divides them in the same way.
enum {
    WAY_ABOVE = 1,
    WAY_BELOW = 2,
    WAY_AT_LEAST = 4,
    WAY_AT_MOST = 8,
};

static unsigned way_of(LLVMValueRef comparison, bool swapped)
{
    switch (LLVMGetFCmpPredicate(comparison)) {
    case LLVMRealOGT:
    case LLVMRealULE:
        return swapped ? WAY_BELOW : WAY_ABOVE;
    case LLVMRealOLT:
    case LLVMRealUGE:
        return swapped ? WAY_ABOVE : WAY_BELOW;
    case LLVMRealOGE:
    case LLVMRealULT:
        return swapped ? WAY_AT_MOST : WAY_AT_LEAST;
    case LLVMRealOLE:
    case LLVMRealUGT:
        return swapped ? WAY_AT_LEAST : WAY_AT_MOST;
    default:
        return 0;
    }
}

// The same for both zeros and for every type, since LLVM looks through conversions. NULL if the
// operand is not a constant.
static LLVMValueRef key_of(LLVMValueRef operand)
{
    if (LLVMIsConstant(operand) && LLVMGetTypeKind(LLVMTypeOf(operand)) == LLVMVectorTypeKind)
        operand = LLVMGetAggregateElement(operand, 0);
    if (!LLVMIsAConstantFP(operand))
        return NULL;
    LLVMBool inexact;
    LLVMTypeRef single = LLVMFloatTypeInContext(LLVMGetTypeContext(LLVMTypeOf(operand)));
    return LLVMConstReal(single, LLVMConstRealGetDouble(operand, &inexact) + 0.0);
}

typedef struct {
    LLVMValueRef comparison;
    unsigned operand;
    const unsigned *ways; // of all the function's comparisons with this constant
} Bound;

static void hide_bounds(Arena *arena, LLVMBuilderRef builder, LLVMValueRef function)
{
    Map ways_by_key = {.arena = arena};
    List(Bound) bounds = {0};
    for_each_inst (inst, function) {
        for (unsigned i = 0; i < 2 && LLVMIsAFCmpInst(inst) && way_of(inst, false); i++) {
            LLVMValueRef key = key_of(LLVMGetOperand(inst, i));
            if (!key)
                continue;
            if (!map_get(&ways_by_key, key))
                map_put(&ways_by_key, key, arena_new(arena, unsigned));
            unsigned *ways = map_get(&ways_by_key, key);
            *ways |= way_of(inst, i == 0);
            list_push(arena, bounds, (Bound){inst, i, ways});
        }
    }
    for (size_t i = 0; i < bounds.count; i++) {
        Bound bound = bounds.items[i];
        if (__builtin_popcount(*bound.ways) == 1)
            continue;
        LLVMValueRef constant = LLVMGetOperand(bound.comparison, bound.operand);
        build_at_entry(builder, function);
        LLVMSetOperand(bound.comparison, bound.operand,
                       call_intrinsic(builder, FENCE, LLVMTypeOf(constant), &constant));
    }
}

static void reveal_bounds(LLVMValueRef function)
{
    for_each_inst (inst, function)
        if (calls_intrinsic(inst, FENCE))
            replace_inst(inst, LLVMGetOperand(inst, 0));
}

void run_combining_passes(LLVMModuleRef module, const char *pipeline, LLVMTargetMachineRef machine)
{
    Arena arena = {0};
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    for_each_function (function, module)
        hide_bounds(&arena, builder, function);
    LLVMDisposeBuilder(builder);
    arena_release(&arena);

    run_passes(module, pipeline, machine);
    for_each_function (function, module)
        reveal_bounds(function);
}
