// LLVM's pass does the work, but is kept from comparing two extended indices itself. That ignores
// their element types and lets narrow differences wrap, so it would take x[i] for the first field
// of ((float4 *)x)[i]. Scalar evolution, its other method, sees through the disguise.
//
//   while it runs:  getelementptr float, %x, (add (sext %i), 0)

#include "lib/ir/merge_accesses.h"

#include "lib/ir/ir.h"

static void disguise_index(LLVMBuilderRef builder, LLVMValueRef gep)
{
    unsigned last = LLVMGetNumOperands(gep) - 1;
    LLVMValueRef index = LLVMGetOperand(gep, last);
    if (!LLVMIsASExtInst(index) && !LLVMIsAZExtInst(index))
        return;
    build_before(builder, gep);
    LLVMSetOperand(gep, last, LLVMBuildAdd(builder, index, LLVMConstNull(LLVMTypeOf(index)), ""));
}

void merge_accesses(LLVMValueRef function, LLVMTargetMachineRef machine)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetTypeContext(LLVMTypeOf(function)));
    for_each_inst (inst, function)
        if (LLVMIsAGetElementPtrInst(inst))
            disguise_index(builder, inst);
    LLVMDisposeBuilder(builder);
    run_function_passes(function, "load-store-vectorizer,instsimplify", machine);
}
