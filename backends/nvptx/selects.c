// Keeps a choice between floats from becoming `min` or `max`. The code generator forgets that those
// tell the two zeros apart and a comparison does not, so `x < 0 ? x : 0` would keep a -0.
//
//   before: select (fcmp olt %x, 0.0), float %x, float 0.0
//   after:  bitcast (select (fcmp olt %x, 0.0), (bitcast %x to i32), i32 0) to float

#include "backends/nvptx/nvptx.h"

static bool chooses_what_it_compares(LLVMValueRef select)
{
    LLVMValueRef comparison = LLVMIsAFCmpInst(LLVMGetOperand(select, 0));
    for (unsigned i = 0; comparison && i < 2; i++) {
        LLVMValueRef compared = LLVMGetOperand(comparison, i);
        if (compared == LLVMGetOperand(select, 1) || compared == LLVMGetOperand(select, 2))
            return true;
    }
    return false;
}

static void select_bits(Gpu *gpu, LLVMValueRef select)
{
    LLVMBuilderRef builder = gpu->builder;
    LLVMTypeRef type = LLVMTypeOf(select);
    unsigned size = LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(gpu->module), scalar_type(type));
    LLVMTypeRef bits = shaped_like(type, LLVMIntTypeInContext(gpu->context, size));
    build_before(builder, select);
    LLVMValueRef first = LLVMBuildBitCast(builder, LLVMGetOperand(select, 1), bits, "");
    LLVMValueRef second = LLVMBuildBitCast(builder, LLVMGetOperand(select, 2), bits, "");
    LLVMValueRef chosen = LLVMBuildSelect(builder, LLVMGetOperand(select, 0), first, second, "");
    replace_inst(select, LLVMBuildBitCast(builder, chosen, type, ""));
}

void nvptx_keep_selects(Gpu *gpu)
{
    for_each_function (function, gpu->module)
        for_each_inst (inst, function)
            if (LLVMIsASelectInst(inst) && chooses_what_it_compares(inst) &&
                !(LLVMGetFastMathFlags(inst) & LLVMFastMathNoSignedZeros))
                select_bits(gpu, inst);
}
