// Reports the variables whose initializers lead back to their own address. PTX must declare a
// variable before an initializer takes its address, and cannot declare one twice.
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

void nvptx_check_initializers(Gpu *gpu)
{
    Map states = {.arena = &gpu->job->arena};
    for_each_global (variable, gpu->module)
        check_initializer(gpu, variable, &states);
}
