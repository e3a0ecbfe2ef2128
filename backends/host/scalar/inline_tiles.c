// Inlines the arithmetic of the tensor cores' instructions, except in a vast kernel.
//
// One product is a hundred instructions. Inlined, it shares shuffles with its neighbours and keeps
// its sums in registers. But a kernel with dozens of them would take most of a minute to compile,
// as would a template with dozens of instances. There each stays a call, which is made once for
// the whole warp.
//
// Requires: other calls inlined.

#include "backends/host/edit.h"
#include "backends/host/operations.h"
#include "lib/ptx/ptx.h"

static bool calls_tile_function(LLVMValueRef inst)
{
    return calls_marked(inst, TILES_ATTRIBUTE);
}

static unsigned growth_of(LLVMValueRef function)
{
    unsigned growth = 0;
    for_each_inst (inst, function)
        growth += calls_tile_function(inst) ? function_size(callee_of(inst)) : 0;
    return growth;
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

static bool is_small(const Host *host, LLVMValueRef function)
{
    return !is_kernel(function) ||
           function_size(function) + growth_of(function) <= host->costs.copies->vast_kernel;
}

static bool is_no_kernel(const Host *host, LLVMValueRef function)
{
    (void)host;
    return !is_kernel(function);
}

void inline_tiles(Host *host)
{
    uint64_t total = 0;
    for_each_function (function, host->module)
        total += growth_of(function);
    bool many = host->switches.keep_calls || total > host->costs.copies->inlined_tiles;
    if (inline_tiles_in(host, many ? is_no_kernel : is_small))
        run_passes(host->module, "function(sroa,early-cse<memssa>,simplifycfg)", host->machine);
}
