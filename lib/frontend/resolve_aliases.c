// Replaces each `__attribute__((alias))` with what it names. PTX has aliases only for functions.
//
//   before: @total = alias i32, ptr @sum;  load i32, ptr @total
//   after:  load i32, ptr @sum
//
// The C API cannot delete an alias, so it is left unused and internal, for bind_exports to remove.

#include "lib/frontend/passes.h"

void resolve_aliases(Lowering *lowering)
{
    for (LLVMValueRef alias = LLVMGetFirstGlobalAlias(lowering->module); alias;
         alias = LLVMGetNextGlobalAlias(alias)) {
        LLVMReplaceAllUsesWith(alias, LLVMAliasGetAliasee(alias));
        LLVMSetLinkage(alias, LLVMInternalLinkage);
    }
}
