#include "backends/host/analysis/waits.h"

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

// Follows polled values through the loop. One that decides a branch also decides the later phis.
Waiting find_waiting(Arena *arena, const Cfg *cfg, const Loop *loop, bool calls_poll)
{
    Waiting waiting = {0};
    Map polled = {.arena = arena};
    bool fenced = false;
    for (size_t before = SIZE_MAX; before != polled.count + fenced;) {
        before = polled.count + fenced;
        bool steered = false;
        for (unsigned i = loop->header->index; i < loop->end; i++) {
            const Node *node = cfg->nodes.items[i];
            for_each_inst_in (inst, node->block) {
                fenced |= LLVMIsAFenceInst(inst) != NULL;
                waiting.has_barrier |= is_point(inst);
                bool source = (polls(cfg, loop, inst) && (calls_poll || !LLVMIsACallInst(inst))) ||
                              (fenced && LLVMIsALoadInst(inst));
                bool depends = source || (steered && LLVMIsAPHINode(inst));
                for (unsigned j = 0; j < operand_count(inst); j++)
                    depends |= map_get(&polled, LLVMGetOperand(inst, j)) != NULL;
                if (depends)
                    map_put(&polled, inst, inst);
                waiting.polls |= source;
            }
            bool decides = map_get(&polled, node->terminator);
            steered |= decides;
            for (size_t j = 0; j < node->succs.count; j++)
                waiting.exits_on_poll |= decides && !in_loop(loop, node->succs.items[j]);
        }
    }
    return waiting;
}
