// After `v = x < 0 ? 0 : x`, LLVM drops `v > 0 ? v : 0` as a repeated maximum, though only the
// second turns NaN and -0 into 0. Any comparison may end up in such a pair once LLVM has inlined
// and unrolled, so each gets a copy of its bound that LLVM cannot see through.
//
//   while it runs:  fcmp ogt %v, (fence 0.0)

#include "lib/ir/hide_bounds.h"

#include "lib/ir/ir.h"

// A float beside `0.5` is compared as a double, which LLVM cannot undo once the bound is hidden.
static LLVMValueRef narrow(LLVMBuilderRef builder, LLVMValueRef comparison, unsigned bound_index)
{
    LLVMValueRef bound = LLVMGetOperand(comparison, bound_index);
    LLVMValueRef value = LLVMGetOperand(comparison, 1 - bound_index);
    if (!LLVMIsAFPExtInst(value) || !LLVMIsAConstantFP(bound))
        return bound;
    value = LLVMGetOperand(value, 0);
    LLVMValueRef narrowed = LLVMBuildFPTrunc(builder, bound, LLVMTypeOf(value), "");
    if (LLVMBuildFPExt(builder, narrowed, LLVMTypeOf(bound), "") != bound)
        return bound;
    LLVMSetOperand(comparison, 1 - bound_index, value);
    return narrowed;
}

static void hide_bound(LLVMBuilderRef builder, LLVMValueRef comparison)
{
    unsigned index = LLVMIsConstant(LLVMGetOperand(comparison, 0)) ? 0 : 1;
    build_before(builder, comparison);
    LLVMValueRef bound = narrow(builder, comparison, index);
    if (LLVMIsConstant(bound))
        build_at_entry(builder, function_of(comparison));
    LLVMSetOperand(comparison, index, call_intrinsic(builder, FENCE, LLVMTypeOf(bound), &bound));
}

void run_combining_passes(LLVMModuleRef module, const char *pipeline, LLVMTargetMachineRef machine)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    for_each_function (function, module)
        for_each_inst (inst, function)
            if (orders_floats(inst))
                hide_bound(builder, inst);
    LLVMDisposeBuilder(builder);

    run_passes(module, pipeline, machine);
    for_each_function (function, module)
        for_each_inst (inst, function)
            if (calls_intrinsic(inst, FENCE))
                replace_inst(inst, LLVMGetOperand(inst, 0));
}
