// Turns the constants that are built on another into instructions.
//
//   before: load i32, ptr getelementptr (i32, ptr @x, i64 1)
//   after:  %p = getelementptr i32, ptr @x, i64 1;  load i32, ptr %p

#include "lib/ir/ir.h"

// Builds `constant` from its operands as real instructions. The builder would fold them straight
// back, so each is made from a placeholder and given its operand afterwards.
static LLVMValueRef build_unfolded(LLVMBuilderRef builder, LLVMValueRef constant)
{
    LLVMTypeRef type = LLVMTypeOf(constant);
    unsigned count = LLVMGetNumOperands(constant);
    LLVMValueRef first = LLVMGetOperand(constant, 0);
    bool expression = LLVMIsAConstantExpr(constant);
    LLVMValueRef seed = expression ? first : LLVMGetPoison(type);
    LLVMValueRef placeholder = LLVMBuildFreeze(builder, seed, "");
    LLVMValueRef result = placeholder;

    if (!expression) {
        LLVMTypeRef i32 = LLVMInt32TypeInContext(LLVMGetTypeContext(type));
        for (unsigned i = 0; i < count; i++) {
            LLVMValueRef part = LLVMGetOperand(constant, i);
            result =
                LLVMIsAConstantVector(constant)
                    ? LLVMBuildInsertElement(builder, result, part, LLVMConstInt(i32, i, 0), "")
                    : LLVMBuildInsertValue(builder, result, part, i, "");
        }
    } else if (LLVMGetConstOpcode(constant) == LLVMGetElementPtr) {
        LLVMValueRef indices[count];
        for (unsigned i = 1; i < count; i++)
            indices[i - 1] = LLVMGetOperand(constant, i);
        result =
            LLVMBuildGEPWithNoWrapFlags(builder, LLVMGetGEPSourceElementType(constant), result,
                                        indices, count - 1, "", LLVMGEPGetNoWrapFlags(constant));
    } else if (count == 1) {
        result = LLVMBuildCast(builder, LLVMGetConstOpcode(constant), result, type, "");
    } else {
        result = LLVMBuildBinOp(builder, LLVMGetConstOpcode(constant), result,
                                LLVMGetOperand(constant, 1), "");
    }
    replace_inst(placeholder, seed);
    return result;
}

static void expand_operand(LLVMBuilderRef builder, LLVMValueRef inst, LLVMValueRef constant)
{
    unsigned count = LLVMGetNumOperands(inst);
    bool phi = LLVMIsAPHINode(inst);
    for (unsigned i = 0; i < count; i++) {
        if (LLVMGetOperand(inst, i) != constant)
            continue;
        LLVMBasicBlockRef from = phi ? LLVMGetIncomingBlock(inst, i) : NULL;
        build_before(builder, phi ? LLVMGetBasicBlockTerminator(from) : inst);
        LLVMValueRef expanded = build_unfolded(builder, constant);
        LLVMSetOperand(inst, i, expanded);
        // A phi must name one value for a predecessor, however many edges come from it.
        for (unsigned j = i + 1; phi && j < count; j++)
            if (LLVMGetIncomingBlock(inst, j) == from)
                LLVMSetOperand(inst, j, expanded);
    }
}

void expand_constant_users(LLVMBuilderRef builder, LLVMValueRef constant)
{
    // Expanding edits use lists, so each is copied before it is walked.
    Arena arena = {0};
    List(LLVMValueRef) parents = {0};
    for_each_use (use, constant)
        if (LLVMIsAConstant(LLVMGetUser(use)) && !LLVMIsAGlobalValue(LLVMGetUser(use)))
            list_push(&arena, parents, LLVMGetUser(use));

    for (size_t i = 0; i < parents.count; i++) {
        expand_constant_users(builder, parents.items[i]);
        List(LLVMValueRef) users = {0};
        for_each_use (use, parents.items[i])
            if (LLVMIsAInstruction(LLVMGetUser(use)))
                list_push(&arena, users, LLVMGetUser(use));
        for (size_t j = 0; j < users.count; j++)
            expand_operand(builder, users.items[j], parents.items[i]);
    }
    arena_release(&arena);
}
