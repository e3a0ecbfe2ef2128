// Makes kernels into PTX entries with their launch bounds, and every function fit for this target.
//
//   before: define void @k() "kcc.kernel" "kcc.max-threads"="256"
//   after:  define ptx_kernel void @k() convergent "nvvm.maxntid"="256"

#include "backends/nvptx/nvptx.h"

// With 32-bit private addresses, LLVM aborts on a device function that needs the address of a
// struct parameter. So callers pass a plain pointer, and the function makes its own copy.
static void pass_structs_by_address(Gpu *gpu, LLVMValueRef function)
{
    unsigned by_value = attribute_kind("byval");
    for_each_inst (inst, function)
        for (unsigned i = 0; LLVMIsACallInst(inst) && i < LLVMGetNumArgOperands(inst); i++)
            LLVMRemoveCallSiteEnumAttribute(inst, i + 1, by_value);
    for (unsigned i = 0; !is_kernel(function) && i < LLVMCountParams(function); i++) {
        if (parameter_attribute(function, i, "byval")) {
            copy_struct_param(gpu->builder, function, i);
            LLVMRemoveEnumAttributeAtIndex(function, i + 1, by_value);
        }
    }
}

void nvptx_prepare_functions(Gpu *gpu)
{
    for_each_function (function, gpu->module) {
        if (LLVMIsDeclaration(function))
            continue;
        // Any function may reach a barrier. The optimizer finds out which do not.
        add_attribute(function, "convergent", 0);
        pass_structs_by_address(gpu, function);
        if (!is_kernel(function))
            continue;
        LLVMSetFunctionCallConv(function, LLVMPTXKernelCallConv);
        rename_attribute(&gpu->job->arena, function, MAX_THREADS_ATTRIBUTE, "nvvm.maxntid");
        rename_attribute(&gpu->job->arena, function, MIN_BLOCKS_ATTRIBUTE, "nvvm.minctasm");
    }
}
