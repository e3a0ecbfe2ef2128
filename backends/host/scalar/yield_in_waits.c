// Puts a yield in each loop that waits for another thread, since that thread may be a lane of the
// same gang, or in a gang that has not run yet.
//
// Lanes then leave such a loop one by one and run on alone. So before a later warp operation, they
// yield until none of its members is still paused.

#include "backends/host/analysis/cfg.h"
#include "backends/host/edit.h"
#include "backends/host/operations.h"

static bool changes_in(const Cfg *cfg, const Loop *loop, LLVMValueRef value)
{
    return LLVMIsAInstruction(value) && in_loop(loop, node_of(cfg, value));
}

// Whether repeating `inst` may get nowhere until another thread acts. A compare-and-swap that
// tries a new value or a new place each time is making progress by itself.
static bool polls(const Cfg *cfg, const Loop *loop, LLVMValueRef inst)
{
    if (LLVMIsAAtomicCmpXchgInst(inst))
        return !changes_in(cfg, loop, address_of(inst)) &&
               !changes_in(cfg, loop, LLVMGetOperand(inst, 1));
    if (LLVMIsACallInst(inst))
        return calls_out_of_line(inst);
    return is_synchronizing(inst) && !LLVMIsAStoreInst(inst);
}

static bool synchronizes_out_of_line(const Host *host)
{
    for_each_function (function, host->module)
        for_each_inst (inst, function)
            if (!is_kernel(function) && is_synchronizing(inst))
                return true;
    return false;
}

typedef struct {
    bool polls, exits_on_poll, has_barrier;
} Findings;

// Follows polled values through the loop. One that decides a branch also decides the later phis.
static Findings examine(const Kernel *kernel, const Cfg *cfg, const Loop *loop, bool calls_poll)
{
    Findings findings = {0};
    Map polled = {.arena = kernel->host->arena};
    bool fenced = false;
    for (size_t before = SIZE_MAX; before != polled.count + fenced;) {
        before = polled.count + fenced;
        bool steered = false;
        for (unsigned i = loop->header->index; i < loop->end; i++) {
            const Node *node = cfg->nodes.items[i];
            for_each_inst_in (inst, node->block) {
                fenced |= LLVMIsAFenceInst(inst) != NULL;
                findings.has_barrier |= is_point(inst);
                bool source = (polls(cfg, loop, inst) && (calls_poll || !LLVMIsACallInst(inst))) ||
                              (fenced && LLVMIsALoadInst(inst));
                bool depends = source || (steered && LLVMIsAPHINode(inst));
                for (unsigned j = 0; j < operand_count(inst); j++)
                    depends |= map_get(&polled, LLVMGetOperand(inst, j)) != NULL;
                if (depends)
                    map_put(&polled, inst, inst);
                findings.polls |= source;
            }
            bool decides = map_get(&polled, node->terminator);
            steered |= decides;
            for (size_t j = 0; j < node->succs.count; j++)
                findings.exits_on_poll |= decides && !in_loop(loop, node->succs.items[j]);
        }
    }
    return findings;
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
        Findings findings = examine(kernel, &cfg, cfg.nodes.items[i]->loop, calls_poll);
        waits[i] = findings.exits_on_poll && !findings.has_barrier;
        // Around a barrier, the polled value usually reaches the exit through shared memory.
        kernel->ordered |= findings.exits_on_poll || (findings.polls && findings.has_barrier);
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
