#include "backends/host/edit.h"

#include "lib/ir/division.h"

#include <assert.h>
#include <string.h>

LLVMValueRef int32(const Host *host, int64_t value)
{
    return LLVMConstInt(host->i32, (uint32_t)value, false);
}

LLVMValueRef int64(const Host *host, int64_t value)
{
    return LLVMConstInt(host->i64, value, false);
}

bool constant_int(LLVMValueRef value, int64_t *out)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    if (!LLVMIsAConstantInt(value) || LLVMGetTypeKind(type) != LLVMIntegerTypeKind ||
        LLVMGetIntTypeWidth(type) > 64)
        return false;
    *out = LLVMConstIntGetSExtValue(value);
    return true;
}

int64_t constant_operand(LLVMValueRef inst, unsigned index)
{
    return LLVMConstIntGetSExtValue(LLVMGetOperand(inst, index));
}

uint64_t align_up(uint64_t value, uint64_t alignment)
{
    return (value + alignment - 1) & -alignment;
}

bool is_scalar(LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kind != LLVMVectorTypeKind && kind != LLVMArrayTypeKind && kind != LLVMStructTypeKind;
}

unsigned operand_count(LLVMValueRef inst)
{
    return LLVMIsACallInst(inst) ? LLVMGetNumArgOperands(inst) : (unsigned)LLVMGetNumOperands(inst);
}

void add_param_attribute(LLVMValueRef function, unsigned index, const char *name)
{
    LLVMContextRef context = LLVMGetValueContext(function);
    LLVMAddAttributeAtIndex(function, index + 1,
                            LLVMCreateEnumAttribute(context, attribute_kind(name), 0));
}

bool calls_function(LLVMValueRef inst, const char *name)
{
    return callee_of(inst) && strcmp(name_of(callee_of(inst)), name) == 0;
}

bool calls_out_of_line(LLVMValueRef inst)
{
    return LLVMIsACallInst(inst) && (!callee_of(inst) || !LLVMIsDeclaration(callee_of(inst)));
}

LLVMValueRef address_of(LLVMValueRef inst)
{
    if (LLVMIsAStoreInst(inst))
        return LLVMGetOperand(inst, 1);
    bool access =
        LLVMIsALoadInst(inst) || LLVMIsAAtomicRMWInst(inst) || LLVMIsAAtomicCmpXchgInst(inst);
    return access ? LLVMGetOperand(inst, 0) : NULL;
}

LLVMTypeRef accessed_type(LLVMValueRef inst)
{
    if (LLVMIsALoadInst(inst))
        return LLVMTypeOf(inst);
    return LLVMTypeOf(LLVMGetOperand(inst, LLVMIsAStoreInst(inst) ? 0 : 1));
}

bool is_synchronizing(LLVMValueRef inst)
{
    if (LLVMIsALoadInst(inst) || LLVMIsAStoreInst(inst))
        return LLVMGetVolatile(inst) || LLVMGetOrdering(inst) != LLVMAtomicOrderingNotAtomic;
    return address_of(inst) != NULL;
}

GepTerm gep_term(const Host *host, LLVMValueRef gep, unsigned operand)
{
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    for (unsigned i = 2; i <= operand; i++) {
        if (LLVMGetTypeKind(type) != LLVMStructTypeKind) {
            type = LLVMGetElementType(type);
            continue;
        }
        unsigned field = constant_operand(gep, i);
        if (i == operand)
            return (GepTerm){.offset = LLVMOffsetOfElement(host->layout, type, field)};
        type = LLVMStructGetTypeAtIndex(type, field);
    }
    return (GepTerm){.scale = LLVMABISizeOfType(host->layout, type)};
}

LLVMValueRef offset_pointer(const Host *host, LLVMValueRef pointer, int64_t bytes)
{
    LLVMValueRef index = int64(host, bytes);
    return bytes ? LLVMBuildGEP2(host->builder, host->i8, pointer, &index, 1, "") : pointer;
}

LLVMValueRef after_phis(LLVMBasicBlockRef block)
{
    LLVMValueRef inst = LLVMGetFirstInstruction(block);
    while (LLVMIsAPHINode(inst))
        inst = LLVMGetNextInstruction(inst);
    return inst;
}

LLVMBasicBlockRef append_block(const Host *host, LLVMValueRef function, const char *name)
{
    return LLVMAppendBasicBlockInContext(host->context, function, name);
}

LLVMBasicBlockRef insert_block_before(Host *host, LLVMValueRef inst, const char *name)
{
    LLVMBasicBlockRef head = split_before(host->builder, inst);
    LLVMBasicBlockRef block =
        LLVMInsertBasicBlockInContext(host->context, LLVMGetInstructionParent(inst), name);
    LLVMSetSuccessor(LLVMGetBasicBlockTerminator(head), 0, block);
    LLVMPositionBuilderAtEnd(host->builder, block);
    return block;
}

LLVMValueRef add_local(const Host *host, LLVMTypeRef type, const char *name)
{
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(host->builder));
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(function);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(host->context);
    LLVMPositionBuilder(builder, entry, LLVMGetFirstInstruction(entry));
    LLVMValueRef local = LLVMBuildAlloca(builder, type, name);
    LLVMDisposeBuilder(builder);
    return local;
}

LLVMValueRef load_local(const Host *host, LLVMValueRef local)
{
    assert(LLVMIsAAllocaInst(local));
    return LLVMBuildLoad2(host->builder, LLVMGetAllocatedType(local), local, "");
}

void replace_in_function(LLVMValueRef value, LLVMValueRef replacement)
{
    for_each_use (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!LLVMIsAInstruction(user) || function_of(user) != function_of(replacement))
            continue;
        for (int i = 0; i < LLVMGetNumOperands(user); i++)
            if (LLVMGetOperandUse(user, i) == use)
                LLVMSetOperand(user, i, replacement);
    }
}

bool is_division(LLVMOpcode opcode)
{
    return is_integer_division(opcode) || opcode == LLVMFDiv || opcode == LLVMFRem;
}

bool is_less(LLVMIntPredicate predicate)
{
    return predicate == LLVMIntSLT || predicate == LLVMIntSLE || predicate == LLVMIntULT ||
           predicate == LLVMIntULE;
}

bool is_strict(LLVMIntPredicate predicate)
{
    return predicate == LLVMIntSLT || predicate == LLVMIntSGT || predicate == LLVMIntULT ||
           predicate == LLVMIntUGT;
}

bool is_signed_predicate(LLVMIntPredicate predicate)
{
    return predicate >= LLVMIntSGT;
}

LLVMIntPredicate min_max_predicate(LLVMValueRef inst)
{
    if (calls_intrinsic(inst, "llvm.smin"))
        return LLVMIntSLE;
    if (calls_intrinsic(inst, "llvm.smax"))
        return LLVMIntSGE;
    if (calls_intrinsic(inst, "llvm.umin"))
        return LLVMIntULE;
    return calls_intrinsic(inst, "llvm.umax") ? LLVMIntUGE : 0;
}

bool is_used_from(LLVMValueRef value, LLVMValueRef function)
{
    for_each_use (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAInstruction(user)
                ? function_of(user) == function || !is_kernel(function_of(user))
                : LLVMIsAGlobalValue(user) || is_used_from(user, function))
            return true;
    }
    return false;
}
