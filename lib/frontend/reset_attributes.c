// Removes what ties clang's functions to one GPU, and marks the kernels of CUDA C++ as C's are.

#include "lib/frontend/passes.h"

static const char *const TARGET_ATTRIBUTES[] = {
    "frame-pointer", "no-builtins",     "stack-protector-buffer-size",
    "target-cpu",    "target-features", "uniform-work-group-size",
    "nvvm.maxntid",  "nvvm.minctasm",   "nvvm.maxclusterrank",
};

void reset_attributes(Lowering *lowering)
{
    for_each_function (function, lowering->module) {
        if (LLVMGetFunctionCallConv(function) == LLVMPTXKernelCallConv) {
            LLVMSetFunctionCallConv(function, LLVMCCallConv);
            add_string_attribute(function, KERNEL_ATTRIBUTE, "");
            rename_attribute(&lowering->arena, function, "nvvm.maxntid", MAX_THREADS_ATTRIBUTE);
            rename_attribute(&lowering->arena, function, "nvvm.minctasm", MIN_BLOCKS_ATTRIBUTE);
            remove_attribute(function, "noinline");
        }
        for (size_t i = 0; i < countof(TARGET_ATTRIBUTES); i++)
            remove_attribute(function, TARGET_ATTRIBUTES[i]);
        if (builtin_of(function) != BUILTIN_NONE)
            declare_builtin(lowering->module, builtin_of(function));

        for_each_inst (inst, function) {
            if (!LLVMIsACallInst(inst))
                continue;
            remove_attribute(inst, "no-builtins");
            // Clang calls every call convergent. Only the callee knows whether it is.
            if (callee_of(inst))
                remove_attribute(inst, "convergent");
        }
    }
}
