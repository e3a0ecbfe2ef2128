// Widens one instruction, by its shape: a scalar copy, a base and its guard, or a vector.

#include "backends/host/widen/runner.h"
#include "lib/ir/division.h"

#include <assert.h>
#include <llvm-c/DebugInfo.h>
#include <string.h>

enum {
    MAX_DEFERRED = 16 // instructions that may be repeated at each use of a vector
};

void report(const Gang *gang, LLVMValueRef inst, const char *message)
{
    if (gang->reports)
        diagnose(&gang->host->job->diagnostics, SEVERITY_REMARK, location_of(inst), "%s", message);
}

LLVMValueRef build_copy(Gang *gang, LLVMValueRef inst, LLVMValueRef *operands)
{
    LLVMValueRef copy = LLVMInstructionClone(inst);
    for (int i = 0; i < LLVMGetNumOperands(inst); i++)
        LLVMSetOperand(copy, i, operands[i]);
    // What was true of one thread's accesses need not be true across the gangs' loop.
    size_t count = 0;
    LLVMValueMetadataEntry *entries = LLVMInstructionGetAllMetadataOtherThanDebugLoc(copy, &count);
    for (size_t i = 0; i < count; i++)
        LLVMSetMetadata(copy, LLVMValueMetadataEntriesGetKind(entries, i), NULL);
    LLVMDisposeValueMetadataEntries(entries);
    LLVMInstructionSetDebugLoc(copy, NULL);
    LLVMInsertIntoBuilder(gang->builder, copy);
    return copy;
}

LLVMValueRef build_like(Gang *gang, LLVMValueRef inst, LLVMValueRef *operands, LLVMTypeRef type)
{
    LLVMBuilderRef builder = gang->builder;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(inst);
    if (LLVMIsABinaryOperator(inst))
        return LLVMBuildBinOp(builder, opcode, operands[0], operands[1], "");
    if (LLVMIsACastInst(inst))
        return LLVMBuildCast(builder, opcode, operands[0], type, "");
    switch (opcode) {
    case LLVMFNeg:
        return LLVMBuildFNeg(builder, operands[0], "");
    case LLVMICmp:
        return LLVMBuildICmp(builder, LLVMGetICmpPredicate(inst), operands[0], operands[1], "");
    case LLVMFCmp:
        return LLVMBuildFCmp(builder, LLVMGetFCmpPredicate(inst), operands[0], operands[1], "");
    case LLVMSelect:
        return blend(gang, operands[0], operands[1], operands[2]);
    case LLVMGetElementPtr:
        return LLVMBuildGEP2(builder, LLVMGetGEPSourceElementType(inst), operands[0], operands + 1,
                             operand_count(inst) - 1, "");
    default:
        assert(opcode == LLVMFreeze);
        return LLVMBuildFreeze(builder, operands[0], "");
    }
}

static LLVMValueRef insert_at(Gang *gang, LLVMValueRef whole, const unsigned *path, unsigned depth,
                              LLVMValueRef part)
{
    if (depth > 1)
        part = insert_at(gang, get_part(gang, whole, path[0]), path + 1, depth - 1, part);
    return set_part(gang, whole, path[0], part);
}

// Reads or writes a member at a constant position. Returns NULL if `inst` does something else.
static LLVMValueRef widen_member(Gang *gang, LLVMValueRef inst)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(inst);
    bool inserts = opcode == LLVMInsertValue || opcode == LLVMInsertElement;
    unsigned element = 0, depth = 1;
    const unsigned *path = &element;
    int64_t index;
    if (opcode == LLVMExtractValue || opcode == LLVMInsertValue) {
        path = LLVMGetIndices(inst);
        depth = LLVMGetNumIndices(inst);
    } else if ((inserts || opcode == LLVMExtractElement) &&
               constant_int(LLVMGetOperand(inst, 1 + inserts), &index) &&
               (uint64_t)index < part_count(LLVMTypeOf(LLVMGetOperand(inst, 0)))) {
        element = index;
    } else {
        return NULL;
    }
    LLVMValueRef value = vector_of(gang, LLVMGetOperand(inst, 0));
    if (inserts)
        return insert_at(gang, value, path, depth, vector_of(gang, LLVMGetOperand(inst, 1)));
    for (unsigned i = 0; i < depth; i++)
        value = get_part(gang, value, path[i]);
    return value;
}

static bool works_lane_by_lane(LLVMValueRef inst)
{
    if (LLVMIsASelectInst(inst))
        return is_scalar(LLVMTypeOf(LLVMGetOperand(inst, 0)));
    LLVMOpcode opcode = LLVMGetInstructionOpcode(inst);
    bool plain = LLVMIsABinaryOperator(inst) || LLVMIsACastInst(inst) || LLVMIsACmpInst(inst) ||
                 opcode == LLVMFNeg || opcode == LLVMGetElementPtr;
    return opcode == LLVMFreeze ||
           (plain && is_scalar(LLVMTypeOf(inst)) && is_scalar(LLVMTypeOf(LLVMGetOperand(inst, 0))));
}

static bool follows_product(LLVMValueRef value, unsigned depth)
{
    if (!LLVMIsAInstruction(value) || !is_pure(value))
        return false;
    bool found = LLVMGetInstructionOpcode(value) == LLVMMul;
    int64_t factor;
    if (found && constant_int(LLVMGetOperand(value, 1), &factor))
        return factor >= INT16_MIN && factor <= UINT16_MAX;
    for (unsigned i = 0; !found && depth && i < operand_count(value); i++)
        found = follows_product(LLVMGetOperand(value, i), depth - 1);
    return found;
}

// LLVM 22 for x86 makes a pmulh of a product of extended shorts that is shifted by 16 or more,
// which is right only if the product has 32 bits. So it is not told the amount for a wider one.
static LLVMValueRef shift_amount(Gang *gang, LLVMValueRef shift)
{
    LLVMValueRef operand = LLVMGetOperand(shift, 1);
    if (!LLVMIsAConstantInt(operand) || LLVMConstIntGetZExtValue(operand) < 16 ||
        LLVMGetIntTypeWidth(LLVMTypeOf(shift)) <= 32 ||
        !follows_product(LLVMGetOperand(shift, 0), 2))
        return vector_of(gang, operand);
    LLVMTypeRef type = LLVMFunctionType(gang->host->i32, &gang->host->i32, 1, false);
    const char *same_register = "=r,0";
    LLVMValueRef identity = LLVMGetInlineAsm(type, "", 0, same_register, strlen(same_register),
                                             false, false, LLVMInlineAsmDialectATT, false);
    LLVMValueRef amount = int32(gang->host, LLVMConstIntGetZExtValue(operand));
    amount = LLVMBuildCall2(gang->builder, type, identity, &amount, 1, "");
    mark_pure(amount);
    remove_attribute(amount, "speculatable");
    return splat(gang, LLVMBuildZExt(gang->builder, amount, LLVMTypeOf(shift), ""));
}

static LLVMValueRef widen_plain(Gang *gang, LLVMValueRef inst)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(inst);
    unsigned count = operand_count(inst);
    LLVMValueRef *operands = arena_array(gang->host->arena, LLVMValueRef, count);
    bool any_vector = false;
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef operand = LLVMGetOperand(inst, i);
        bool may_be_scalar = opcode == LLVMGetElementPtr || (opcode == LLVMSelect && i == 0);
        bool scalar = may_be_scalar && is_uniform(shape_in(gang, operand));
        operands[i] = scalar ? base_of(gang, operand) : vector_of(gang, operand);
        any_vector |= !scalar;
    }
    if (!any_vector)
        operands[0] = splat(gang, operands[0]);
    if (opcode == LLVMLShr || opcode == LLVMAShr)
        operands[1] = shift_amount(gang, inst);
    if (is_integer_division(opcode))
        return build_division(gang, opcode, operands[0], operands[1]);
    return build_like(gang, inst, operands, wide_type(gang, LLVMTypeOf(inst)));
}

LLVMValueRef build_vector(Gang *gang, LLVMValueRef inst)
{
    LLVMValueRef vector = NULL;
    if (works_lane_by_lane(inst))
        vector = widen_plain(gang, inst);
    else
        vector = callee_of(inst) ? widen_intrinsic(gang, inst) : widen_member(gang, inst);
    if (vector && LLVMIsAInstruction(vector) && LLVMCanValueUseFastMathFlags(inst) &&
        LLVMGetInstructionOpcode(vector) == LLVMGetInstructionOpcode(inst) &&
        LLVMCanValueUseFastMathFlags(vector))
        LLVMSetFastMathFlags(vector, LLVMGetFastMathFlags(inst));
    if (vector)
        return vector;
    if (!callee_of(inst) || !has_attribute(callee_of(inst), "cold"))
        report(gang, inst,
               LLVMIsACallInst(inst) ? "slow: this call is made one thread at a time"
                                     : "slow: this is computed one thread at a time");
    return run_lanes(gang, inst, build_copy, false);
}

static LLVMValueRef build_uniform(Gang *gang, LLVMValueRef inst)
{
    unsigned count = LLVMGetNumOperands(inst);
    LLVMValueRef *operands = arena_array(gang->host->arena, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        operands[i] = base_of(gang, LLVMGetOperand(inst, i));
    return build_copy(gang, inst, operands);
}

static bool operands_are_uniform(Gang *gang, LLVMValueRef inst)
{
    for (int i = 0; i < LLVMGetNumOperands(inst); i++)
        if (!is_uniform(shape_in(gang, LLVMGetOperand(inst, i))))
            return false;
    return true;
}

// A vector that only a cold path or an address needs is better built there, if at all.
static void defer_or_build(Gang *gang, LLVMValueRef inst, Wide *wide)
{
    const Shape *shape = shape_in(gang, inst);
    bool indexes =
        (LLVMIsAGetElementPtrInst(inst) || LLVMIsASExtInst(inst) || LLVMIsAZExtInst(inst)) &&
        works_lane_by_lane(inst);
    wide->deferred = 1;
    for (unsigned i = 0; i < operand_count(inst); i++)
        if (LLVMIsAInstruction(LLVMGetOperand(inst, i)))
            wide->deferred += wide_of(gang, LLVMGetOperand(inst, i))->deferred;
    if (!(shape->guarded || shape->decided || indexes) || wide->deferred > MAX_DEFERRED) {
        wide->deferred = 0;
        wide->vector = build_vector(gang, inst);
    }
}

static void widen_computation(Gang *gang, LLVMValueRef inst, Wide *wide)
{
    const Shape *shape = shape_in(gang, inst);
    if (operands_are_uniform(gang, inst) &&
        (gang->width == 1 || is_pure(inst) || LLVMIsAFenceInst(inst))) {
        wide->base = build_uniform(gang, inst);
        return;
    }
    bool has_result = LLVMGetTypeKind(LLVMTypeOf(inst)) != LLVMVoidTypeKind;
    if (has_result && has_base(shape))
        build_pattern(gang, inst, wide);
    if (shape->decided)
        build_tests(gang, inst, wide);
    if (!has_result || needs_vector(shape))
        defer_or_build(gang, inst, wide);
}

static LLVMValueRef stop_lane(Gang *gang, LLVMValueRef inst, LLVMValueRef *operands)
{
    build_stop(&gang->description, inst, operands[0]);
    return NULL;
}

void widen_instruction(Gang *gang, LLVMValueRef inst)
{
    describe_inst(&gang->description, inst);
    Wide *wide = wide_of(gang, inst);
    *wide = (Wide){0};
    Builtin builtin = builtin_of(inst);
    LLVMValueRef result = NULL;
    if (calls_function(inst, STOP_MARK)) {
        run_lanes(gang, inst, stop_lane, gang->width == 1);
        return;
    }
    if (widen_check(gang, inst))
        return;
    if (is_warp_operation(builtin)) {
        result = widen_warp_operation(gang, inst);
    } else if (builtin || operation_of(inst)) {
        *wide = widen_operation(gang, inst);
        return;
    } else if (LLVMIsALoadInst(inst) || LLVMIsAStoreInst(inst)) {
        result = widen_access(gang, inst);
    } else if (address_of(inst)) {
        result = widen_atomic(gang, inst);
    } else {
        widen_computation(gang, inst, wide);
        return;
    }
    *(has_base(shape_in(gang, inst)) ? &wide->base : &wide->vector) = result;
}
