// Marks the functions that were not inlined and can be called for a whole gang at once. The others
// are called for one lane at a time: those that recurse, and those that involve other threads.

#include "backends/host/analysis/calls.h"
#include "backends/host/edit.h"
#include "backends/host/operations.h"
#include "lib/ptx/ptx.h"

enum {
    MAX_PRIVATE_BYTES = 16 << 10 // for each lane; a gang's go in the spare part of a worker's stack
};

static bool inlines_none(void *context, LLVMValueRef function, const Totals *totals)
{
    (void)context, (void)function, (void)totals;
    return false;
}

static bool is_not_functional(LLVMValueRef inst)
{
    if (LLVMIsAStoreInst(inst) || LLVMIsAMemIntrinsic(inst))
        return !LLVMIsAAllocaInst(
                   underlying_pointer(LLVMGetOperand(inst, LLVMIsAStoreInst(inst) != NULL))) ||
               needs_context(inst);
    bool external = callee_of(inst) && LLVMIsDeclaration(callee_of(inst));
    return needs_context(inst) || (external && !is_pure(inst));
}

void choose_calls(Host *host)
{
    Reach others = find_reach(host->arena, host->module, involves_others);
    Reach effects = find_reach(host->arena, host->module, is_not_functional);
    Survey survey = {inlines_none, .totals.arena = host->arena};
    for_each_function (function, host->module) {
        if (LLVMIsDeclaration(function) || is_kernel(function) ||
            (reaches(&others, function) && !has_string_attribute(function, TILES_ATTRIBUTE)))
            continue;
        const Totals *totals = measure_function(&survey, function);
        if (totals->recursive || totals->private_bytes > MAX_PRIVATE_BYTES)
            continue;
        add_string_attribute(function, WIDENED_ATTRIBUTE, "");
        if (!reaches(&effects, function))
            add_string_attribute(function, FUNCTIONAL_ATTRIBUTE, "");
    }
}
