// Reports the initializers that cannot be written in PTX. One must not lead back to its variable's
// address: PTX must declare a variable before an initializer takes its address, and cannot declare
// one twice. Nor may it be a vector of bits, which the code generator would write a byte apiece.
//
// Runs after the optimizer, which may have removed them.

#include "backends/nvptx/nvptx.h"

#include "lib/ir/map.h"

// `states` maps a constant to itself while it is being visited, and to `states` afterwards.
static void check_initializer(Gpu *gpu, LLVMValueRef constant, Map *states)
{
    void *state = map_get(states, constant);
    if (state == constant && LLVMIsAGlobalVariable(constant))
        report_error(gpu, constant,
                     "on the GPU, the initializer of '%s' cannot lead back to its own address",
                     name_of(constant));
    if (state == states || LLVMIsAFunction(constant) || (state && LLVMIsAGlobalVariable(constant)))
        return;
    map_put(states, constant, constant);
    for (int i = 0; i < LLVMGetNumOperands(constant); i++)
        check_initializer(gpu, LLVMGetOperand(constant, i), states);
    map_put(states, constant, states);
}

static bool sets_bit_vector(Gpu *gpu, LLVMValueRef constant)
{
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind)
        return scalar_type(type) == LLVMInt1TypeInContext(gpu->context) && !LLVMIsNull(constant) &&
               !LLVMIsUndef(constant);
    bool has_members = LLVMIsAConstantArray(constant) || LLVMIsAConstantStruct(constant);
    for (int i = 0; has_members && i < LLVMGetNumOperands(constant); i++)
        if (sets_bit_vector(gpu, LLVMGetOperand(constant, i)))
            return true;
    return false;
}

void nvptx_check_initializers(Gpu *gpu)
{
    Map states = {.arena = &gpu->job->arena};
    for_each_global (variable, gpu->module) {
        check_initializer(gpu, variable, &states);
        if (!LLVMIsDeclaration(variable) && sets_bit_vector(gpu, LLVMGetInitializer(variable)))
            report_error(gpu, variable,
                         "on the GPU, the initializer of '%s' cannot set a vector of bool",
                         name_of(variable));
    }
}
