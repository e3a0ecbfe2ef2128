// Makes every `extern __shared__` array one variable. They all start at the same address, but LLVM
// takes two variables to be apart.

#include "lib/frontend/passes.h"

void merge_dynamic_shared(Lowering *lowering)
{
    LLVMValueRef merged = NULL;
    for_each_global (variable, lowering->module) {
        if (space_of(variable) != SPACE_SHARED || !LLVMIsDeclaration(variable))
            continue;
        if (!merged) {
            merged = variable;
            continue;
        }
        if (LLVMGetAlignment(variable) > LLVMGetAlignment(merged))
            LLVMSetAlignment(merged, LLVMGetAlignment(variable));
        LLVMReplaceAllUsesWith(variable, merged);
        LLVMDeleteGlobal(variable);
    }
}
