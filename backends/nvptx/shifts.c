// Keeps two kinds of shift from the code generator's wrong rewrites.
//
// PTX's shifts give 0 when the amount is too large, so it drops a guard against that, but it passes
// them only the amount's low 32 bits.
//
//   before: select (icmp ult i64 %n, 64), (shl %x, %n), 0
//   after:  select (icmp ult i64 %n, 64), (freeze (shl %x, %n)), 0
//
// It turns a shift that is sign-extended into a widening product, by a factor that has the wrong
// sign if the shift is into the top bit.
//
//   before: shl nsw i32 %x, 31
//   after:  shl i32 %x, 31

#include "backends/nvptx/nvptx.h"

static bool has_wide_guard(LLVMValueRef select)
{
    LLVMValueRef guard = LLVMIsAICmpInst(LLVMGetOperand(select, 0));
    if (!guard)
        return false;
    LLVMValueRef amount = LLVMGetOperand(guard, 0);
    LLVMTypeRef type = scalar_type(LLVMTypeOf(amount));
    if (LLVMIsAZExtInst(amount) || LLVMIsASExtInst(amount))
        type = scalar_type(LLVMTypeOf(LLVMGetOperand(amount, 0)));
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(type) > 32;
}

static void hide_shifts(LLVMBuilderRef builder, LLVMValueRef select)
{
    build_before(builder, select);
    for (unsigned i = 1; i <= 2; i++) {
        LLVMValueRef arm = LLVMGetOperand(select, i);
        LLVMOpcode opcode = LLVMGetInstructionOpcode(arm);
        if (opcode == LLVMShl || opcode == LLVMLShr)
            LLVMSetOperand(select, i, LLVMBuildFreeze(builder, arm, ""));
    }
}

// A vector is taken to, whatever its amounts.
static bool may_reach_top_bit(LLVMValueRef shift)
{
    LLVMTypeRef type = LLVMTypeOf(shift);
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ||
           LLVMGetOperand(shift, 1) == int_constant(type, LLVMGetIntTypeWidth(type) - 1);
}

void nvptx_protect_shifts(Gpu *gpu)
{
    for_each_function (function, gpu->module) {
        for_each_inst (inst, function) {
            if (LLVMIsASelectInst(inst) && has_wide_guard(inst))
                hide_shifts(gpu->builder, inst);
            if (LLVMGetInstructionOpcode(inst) == LLVMShl && may_reach_top_bit(inst))
                LLVMSetNSW(inst, false);
        }
    }
}
