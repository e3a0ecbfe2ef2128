// Keeps divisors away from zero, and from -1 where that could trap. Dividing by zero gives all
// ones, with the dividend as remainder.
//
//   before: %q = udiv %a, %b
//   after:  %q = %b == 0 ? -1 : udiv %a, (%b == 0 ? 1 : %b)
//
// It must precede all of LLVM's passes, which would take any divisor to be non-zero. They then fold
// away each guard that is not needed.

#include "lib/ir/division.h"

#include "lib/ir/ir.h"

bool is_integer_division(LLVMOpcode opcode)
{
    return opcode == LLVMSDiv || opcode == LLVMUDiv || opcode == LLVMSRem || opcode == LLVMURem;
}

static void guard(LLVMBuilderRef builder, LLVMValueRef inst, bool overflow_traps)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(inst);
    LLVMValueRef dividend = LLVMGetOperand(inst, 0), divisor = LLVMGetOperand(inst, 1);
    LLVMValueRef one = int_constant(LLVMTypeOf(inst), 1), ones = LLVMConstAllOnes(LLVMTypeOf(inst));
    bool avoids_minus_one = overflow_traps && (opcode == LLVMSDiv || opcode == LLVMSRem);

    build_before(builder, inst);
    LLVMValueRef zero = LLVMBuildIsNull(builder, divisor, ""), avoided = zero;
    if (avoids_minus_one)
        avoided =
            LLVMBuildICmp(builder, LLVMIntULE, LLVMBuildAdd(builder, divisor, one, ""), one, "");
    if (LLVMIsNull(avoided))
        return;

    LLVMValueRef result = LLVMBuildBinOp(builder, opcode, dividend,
                                         LLVMBuildSelect(builder, avoided, one, divisor, ""), "");
    // Dividing by 1 in place of -1 gives the right remainder, and the quotient's opposite.
    bool remainder = opcode == LLVMSRem || opcode == LLVMURem;
    LLVMValueRef special = remainder ? dividend : ones;
    if (avoids_minus_one && !remainder)
        special = LLVMBuildSelect(builder, zero, ones, LLVMBuildNeg(builder, dividend, ""), "");
    replace_inst(inst, LLVMBuildSelect(builder, remainder ? zero : avoided, special, result, ""));
}

void guard_divisions(LLVMModuleRef module, bool overflow_traps)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    for_each_function (function, module)
        for_each_inst (inst, function)
            if (is_integer_division(LLVMGetInstructionOpcode(inst)))
                guard(builder, inst, overflow_traps);
    LLVMDisposeBuilder(builder);
}
