// Numbers the statements of inline PTX from 1, and notes their lines. The code generator knows one
// only by that number, with which it ends a message about it: "... at line 2".
//
//   before: call void asm "..."(), !dbg !7
//   after:  call void asm "..."(), !dbg !7, !srcloc !{i32 2}
//
// Requires: debug information not yet dropped.

#include "backends/nvptx/nvptx.h"

#include <string.h>

void nvptx_number_inline_ptx(Gpu *gpu)
{
    unsigned kind = LLVMGetMDKindIDInContext(gpu->context, "srcloc", strlen("srcloc"));
    for_each_function (function, gpu->module) {
        for_each_inst (inst, function) {
            if (!LLVMIsACallInst(inst) || !LLVMIsAInlineAsm(LLVMGetCalledValue(inst)))
                continue;
            list_push(&gpu->job->arena, gpu->inline_ptx, location_of(inst));
            LLVMMetadataRef number = LLVMValueAsMetadata(const_i32(gpu, gpu->inline_ptx.count));
            LLVMMetadataRef node = LLVMMDNodeInContext2(gpu->context, &number, 1);
            LLVMSetMetadata(inst, kind, LLVMMetadataAsValue(gpu->context, node));
        }
    }
}
