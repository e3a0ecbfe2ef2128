// Turns LLVM's spelling of a 64-bit index that passed through an `int` back into an extension.
// Shifted to the top, the lanes' offsets would be too large for a pattern, and every access through
// the index would be a gather.
//
//   before: %top  = shl i64 %x, 32              after: %low = trunc i64 %x to i32
//           %next = add i64 %top, 4294967296           %sum = add i32 %low, 1
//           %i    = ashr i64 %next, 29                 %ext = sext i32 %sum to i64
//                                                      %i   = shl i64 %ext, 3
//
// Requires: no more instcombine, which would undo it.

#include "backends/host/edit.h"

enum {
    HALF = 32,
    MAX_DEPTH = 4,
};

// Whether the value is plainly some 32-bit number, shifted to the top.
static bool is_shifted_up(LLVMValueRef value, unsigned depth)
{
    int64_t amount;
    if (constant_int(value, &amount))
        return (uint32_t)amount == 0;
    if (!LLVMIsABinaryOperator(value) || depth == MAX_DEPTH)
        return false;
    LLVMValueRef left = LLVMGetOperand(value, 0), right = LLVMGetOperand(value, 1);
    switch (LLVMGetInstructionOpcode(value)) {
    case LLVMShl:
        return constant_int(right, &amount) && amount >= HALF && amount < 2 * HALF;
    case LLVMMul:
        return LLVMIsAConstantInt(right) && is_shifted_up(right, depth);
    case LLVMAdd:
    case LLVMSub:
        return is_shifted_up(left, depth + 1) && is_shifted_up(right, depth + 1);
    default:
        return false;
    }
}

// That number.
static LLVMValueRef build_top(const Host *host, LLVMValueRef value)
{
    int64_t amount;
    if (constant_int(value, &amount))
        return int32(host, amount >> HALF);
    LLVMValueRef left = LLVMGetOperand(value, 0), right = LLVMGetOperand(value, 1);
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    if (opcode == LLVMAdd || opcode == LLVMSub) {
        left = build_top(host, left);
        return LLVMBuildBinOp(host->builder, opcode, left, build_top(host, right), "");
    }
    left = LLVMBuildTrunc(host->builder, left, host->i32, "");
    if (opcode == LLVMMul)
        return LLVMBuildMul(host->builder, left, build_top(host, right), "");
    amount = constant_operand(value, 1) - HALF;
    return amount ? LLVMBuildShl(host->builder, left, int32(host, amount), "") : left;
}

static bool restore(const Host *host, LLVMValueRef inst)
{
    int64_t amount;
    if (opcode_of(inst) != LLVMAShr || LLVMTypeOf(inst) != host->i64 ||
        !constant_int(LLVMGetOperand(inst, 1), &amount) || amount < 0 || amount > HALF ||
        !is_shifted_up(LLVMGetOperand(inst, 0), 0))
        return false;
    build_before(host->builder, inst);
    LLVMValueRef index =
        LLVMBuildSExt(host->builder, build_top(host, LLVMGetOperand(inst, 0)), host->i64, "");
    if (amount < HALF)
        index = LLVMBuildShl(host->builder, index, int64(host, HALF - amount), "");
    replace_inst(inst, index);
    return true;
}

void restore_extensions(Host *host)
{
    for_each_function (function, host->module) {
        bool changed = false;
        for_each_inst (inst, function)
            changed |= restore(host, inst);
        if (changed)
            run_function_passes(function, "early-cse,dce", host->machine);
    }
}
