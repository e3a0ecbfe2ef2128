// Drops `restrict` from the pointers that a function writes through while it synchronizes with
// other threads. LLVM takes it to mean that not even a barrier can change the memory, and would
// carry a value in a register across one. A pointer that is only read keeps it, and with it
// `ld.global.nc`.
//
//   before: define void @k(ptr noalias %out, ptr noalias %in) { ... barrier ... }
//   after:  define void @k(ptr %out, ptr noalias readonly %in) { ... barrier ... }
//
// Requires: nothing inlined yet, since inlining turns the attribute into metadata.

#include "backends/nvptx/nvptx.h"

static bool has_restrict(LLVMModuleRef module)
{
    for_each_function (function, module)
        for (unsigned i = 0; !LLVMIsDeclaration(function) && i < LLVMCountParams(function); i++)
            if (parameter_attribute(function, i, "noalias"))
                return true;
    return false;
}

void nvptx_limit_restrict(Gpu *gpu)
{
    if (!has_restrict(gpu->module))
        return;
    // Infers `nosync` and `readonly`.
    run_passes(gpu->module, "function(sroa),cgscc(function-attrs)", gpu->machine);
    for_each_function (function, gpu->module) {
        if (LLVMIsDeclaration(function) || has_attribute(function, "nosync"))
            continue;
        for (unsigned i = 0; i < LLVMCountParams(function); i++)
            if (!parameter_attribute(function, i, "readonly"))
                LLVMRemoveEnumAttributeAtIndex(function, i + 1, attribute_kind("noalias"));
    }
}
