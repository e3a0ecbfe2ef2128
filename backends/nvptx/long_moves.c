// Stops the code generator from making a loop of a long load whose value is only stored. The loop
// would read at the store, after the memory may have changed, and forwards even if the two overlap.
//
//   before: store (load <32 x float>, %from), %to
//   after:  store (freeze (load <32 x float>, %from)), %to

#include "backends/nvptx/nvptx.h"

#include <llvm-c/Target.h>

enum {
    LOOP_BYTES = 128 // NVPTXLowerAggrCopies' threshold
};

void nvptx_keep_long_moves(Gpu *gpu)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(gpu->module);
    for_each_function (function, gpu->module) {
        for_each_inst (inst, function) {
            LLVMValueRef value = LLVMIsAStoreInst(inst) ? LLVMGetOperand(inst, 0) : NULL;
            if (!value || LLVMIsConstant(value) ||
                LLVMStoreSizeOfType(layout, LLVMTypeOf(value)) < LOOP_BYTES)
                continue;
            build_before(gpu->builder, inst);
            LLVMSetOperand(inst, 0, LLVMBuildFreeze(gpu->builder, value, ""));
        }
    }
}
