// Puts a yield in each loop that waits for another thread, since that thread may be a lane of the
// same gang, or in a gang that has not run yet.
//
// Lanes then leave such a loop one by one and run on alone. So before a later warp operation, they
// yield until none of its members is still paused.

#include "backends/host/analysis/waits.h"
#include "backends/host/edit.h"
#include "backends/host/operations.h"

static bool synchronizes_out_of_line(const Host *host)
{
    for_each_function (function, host->module)
        for_each_inst (inst, function)
            if (!is_kernel(function) && is_synchronizing(inst))
                return true;
    return false;
}

static void gather_members(Host *host, LLVMValueRef operation)
{
    LLVMBuilderRef builder = host->builder;
    LLVMBasicBlockRef after = LLVMGetInstructionParent(operation);
    LLVMBasicBlockRef gate = insert_block_before(host, operation, "gate");
    call_operation(host, OP_YIELD, NULL, NULL);
    LLVMValueRef paused = call_operation(host, OP_YIELDED, NULL, NULL);
    LLVMValueRef absent = LLVMBuildAnd(builder, paused, LLVMGetOperand(operation, 0), "");
    LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, absent, ""), after, gate);
}

static void add_gates(Host *host, const Cfg *cfg, const bool *after_wait)
{
    Values operations = {0};
    for (size_t i = 0; i < cfg->nodes.count; i++) {
        LLVMValueRef gathered = NULL;
        for_each_inst_in (inst, cfg->nodes.items[i]->block) {
            if (!after_wait[i] || !is_warp_operation(builtin_of(inst)) || !operand_count(inst) ||
                LLVMGetOperand(inst, 0) == gathered)
                continue;
            gathered = LLVMGetOperand(inst, 0);
            list_push(host->arena, operations, inst);
        }
    }
    for (size_t i = 0; i < operations.count; i++)
        gather_members(host, operations.items[i]);
}

void yield_in_waits(Kernel *kernel)
{
    Host *host = kernel->host;
    Cfg cfg = build_cfg(host->arena, kernel->function);
    bool calls_poll = kernel->calls && synchronizes_out_of_line(host);
    bool *waits = arena_array(host->arena, bool, cfg.nodes.count);
    kernel->ordered = calls_poll;
    for (size_t i = 0; i < cfg.nodes.count; i++) {
        if (!is_header(cfg.nodes.items[i]))
            continue;
        Waiting waiting = find_waiting(host->arena, &cfg, cfg.nodes.items[i]->loop, calls_poll);
        waits[i] = waiting.exits_on_poll && !waiting.has_barrier;
        // Around a barrier, the polled value usually reaches the exit through shared memory.
        kernel->ordered |= waiting.exits_on_poll || (waiting.polls && waiting.has_barrier);
    }
    for (size_t i = 0; i < cfg.nodes.count; i++) {
        if (waits[i]) {
            kernel->yielding = YIELDS_TO_WAIT;
            yield_at(host, cfg.nodes.items[i]->block);
        }
    }
    if (kernel->yielding == YIELDS_NEVER)
        return;
    mark_reachable(&cfg, waits, false);
    add_gates(host, &cfg, waits);
    normalize(host, kernel->function);
}
