// Inlines the arithmetic of the tensor cores' instructions, except in a vast kernel.
//
// One product is a hundred instructions. Inlined, it shares shuffles with its neighbours and keeps
// its sums in registers. But a kernel with dozens of them would take most of a minute to compile,
// so there each stays a call, which is made once for the whole warp.
//
// Requires: other calls inlined.

#include "backends/host/edit.h"
#include "backends/host/operations.h"
#include "lib/ptx/ptx.h"

static bool calls_tile_function(LLVMValueRef inst)
{
    return calls_marked(inst, TILES_ATTRIBUTE);
}

static bool is_better_called(const Host *host, LLVMValueRef function)
{
    unsigned size = function_size(function);
    for_each_inst (inst, function)
        size += calls_tile_function(inst) ? function_size(callee_of(inst)) : 0;
    return is_kernel(function) &&
           (host->switches.keep_calls || size > host->costs.copies->vast_kernel);
}

bool inline_tiles_in(Host *host, bool (*wanted)(const Host *host, LLVMValueRef function))
{
    bool found = false;
    for_each_function (function, host->module) {
        if (!wanted(host, function))
            continue;
        for_each_inst (inst, function) {
            if (calls_tile_function(inst)) {
                add_attribute(inst, "alwaysinline", 0);
                found = true;
            }
        }
    }
    if (found)
        run_passes(host->module, "always-inline,globaldce", host->machine);
    return found;
}

static bool is_better_inlined(const Host *host, LLVMValueRef function)
{
    return !is_better_called(host, function);
}

void inline_tiles(Host *host)
{
    if (inline_tiles_in(host, is_better_inlined))
        run_passes(host->module, "function(sroa,early-cse<memssa>,simplifycfg)", host->machine);
}
