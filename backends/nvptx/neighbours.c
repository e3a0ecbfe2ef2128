// Merges accesses to neighbouring addresses, in place of the code generator, whose way is unsound.
//
// A run with a gap becomes a masked load, for which the code generator would copy a whole struct
// parameter to local memory. The gap is part of the parameter, so a plain load serves.
//
//   before: masked.load(%param, <1, 1, 1, 0>)
//   after:  load <4 x float>, %param

#include "backends/nvptx/nvptx.h"

#include "lib/ir/merge_accesses.h"

static bool skips_part_of_parameter(LLVMValueRef inst)
{
    return calls_intrinsic(inst, "llvm.masked.load") && LLVMIsPoison(LLVMGetOperand(inst, 2)) &&
           has_by_value_attribute(underlying_pointer(LLVMGetOperand(inst, 0)));
}

static void unmask(Gpu *gpu, LLVMValueRef call)
{
    LLVMAttributeRef alignment = LLVMGetCallSiteEnumAttribute(call, 1, attribute_kind("align"));
    build_before(gpu->builder, call);
    LLVMValueRef load = LLVMBuildLoad2(gpu->builder, LLVMTypeOf(call), LLVMGetOperand(call, 0), "");
    LLVMSetAlignment(load, alignment ? LLVMGetEnumAttributeValue(alignment) : 1);
    replace_inst(call, load);
}

void nvptx_merge_neighbours(Gpu *gpu)
{
    for_each_function (function, gpu->module) {
        if (LLVMIsDeclaration(function))
            continue;
        merge_accesses(function, gpu->machine);
        for_each_inst (inst, function)
            if (skips_part_of_parameter(inst))
                unmask(gpu, inst);
    }
}
