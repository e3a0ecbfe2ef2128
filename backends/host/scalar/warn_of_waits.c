// Warns of each loop that waits for another thread in a function that was not inlined. Such a call
// cannot yield, so it never returns if that thread is in the same block. It may be in another.

#include "backends/host/analysis/waits.h"
#include "backends/host/edit.h"

static bool synchronizes(LLVMValueRef function)
{
    for_each_inst (inst, function)
        if (is_synchronizing(inst))
            return true;
    return false;
}

void warn_of_waits(Host *host)
{
    for_each_function (function, host->module) {
        if (is_kernel(function) || !synchronizes(function))
            continue;
        normalize(host, function);
        Cfg cfg = build_cfg(host->arena, function);
        for (size_t i = 0; i < cfg.nodes.count; i++) {
            const Node *node = cfg.nodes.items[i];
            if (is_header(node) && find_waiting(host->arena, &cfg, node->loop, false).exits_on_poll)
                diagnose(
                    &host->job->diagnostics, SEVERITY_WARNING,
                    location_of(node->loop->latch->terminator),
                    "on the CPU, this loop never ends if it waits for a thread of its own block, "
                    "since its function is recursive, called through a pointer or not inlined");
        }
    }
}
