// Hides arithmetic that may wrap from the code generator's passes that rewrite addresses. They
// would turn x[(int8_t)(i + 120)] into x[(int8_t)i + 120], or look for it 120 past x[(int8_t)i].
//
//   before: trunc (add %i, 120)             sext (add i32 %i, 120)             sext i8 %i
//   after:  trunc (freeze (add %i, 120))    sext (freeze (add i32 %i, 120))    freeze (sext i8 %i)
//
// Two narrow values need no sum for their difference to wrap, so they are always hidden.

#include "backends/nvptx/nvptx.h"

// These are the operations that the passes look through.
static bool may_hold_offset(LLVMValueRef value)
{
    switch (LLVMGetInstructionOpcode(value)) {
    case LLVMAdd:
    case LLVMSub:
    case LLVMOr:
    case LLVMXor:
        return true;
    case LLVMSExt:
    case LLVMZExt:
    case LLVMTrunc:
        return may_hold_offset(LLVMGetOperand(value, 0));
    default:
        return false;
    }
}

static bool may_overflow(LLVMValueRef value)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    return (opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul || opcode == LLVMShl) &&
           !LLVMGetNSW(value);
}

static void hide_operand(LLVMBuilderRef builder, LLVMValueRef inst)
{
    build_before(builder, inst);
    LLVMSetOperand(inst, 0, LLVMBuildFreeze(builder, LLVMGetOperand(inst, 0), ""));
}

static void hide_result(LLVMBuilderRef builder, LLVMValueRef inst)
{
    build_before(builder, inst);
    LLVMValueRef copy = LLVMBuildSExt(builder, LLVMGetOperand(inst, 0), LLVMTypeOf(inst), "");
    replace_inst(inst, LLVMBuildFreeze(builder, copy, ""));
}

static bool is_narrow(LLVMValueRef value)
{
    unsigned bits = LLVMGetIntTypeWidth(scalar_type(LLVMTypeOf(value)));
    return bits > 1 && bits < 32;
}

void nvptx_hide_wrapping(Gpu *gpu)
{
    for_each_function (function, gpu->module) {
        for_each_inst (inst, function) {
            LLVMValueRef extended = LLVMIsASExtInst(inst) ? LLVMGetOperand(inst, 0) : NULL;
            if (extended && is_narrow(extended))
                hide_result(gpu->builder, inst);
            else if (extended ? may_overflow(extended)
                              : LLVMIsATruncInst(inst) && may_hold_offset(inst))
                hide_operand(gpu->builder, inst);
        }
    }
}
