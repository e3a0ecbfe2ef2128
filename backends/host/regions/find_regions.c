// Lists a kernel's regions, and the values that are live at the start of each.

#include "backends/host/edit.h"
#include "backends/host/operations.h"
#include "backends/host/regions/regions.h"

void isolate_points(Kernel *kernel)
{
    for_each_inst (inst, kernel->function)
        if (is_point(inst))
            split_before(kernel->host->builder, LLVMGetNextInstruction(inst));
}

typedef struct {
    Variant *variant;
    Region **starting_at; // by node
    LLVMValueRef *seen;   // by node: the last value found live there
} Liveness;

static void mark_live_in(Liveness *liveness, LLVMValueRef value, const Node *node)
{
    if (node->block == LLVMGetInstructionParent(value) || liveness->seen[node->index] == value)
        return;
    liveness->seen[node->index] = value;
    Region *region = liveness->starting_at[node->index];
    if (region)
        list_push(liveness->variant->kernel->host->arena, region->live_in, value);
    for (size_t i = 0; i < node->preds.count; i++)
        mark_live_in(liveness, value, node->preds.items[i]);
}

static void mark_uses(Liveness *liveness, LLVMValueRef value)
{
    const Cfg *cfg = &liveness->variant->cfg;
    for_each_use (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        const Node *node = node_of(cfg, user);
        if (!LLVMIsAPHINode(user)) {
            mark_live_in(liveness, value, node);
            continue;
        }
        for (size_t i = 0; i < node->preds.count; i++)
            if (incoming_from(user, node->preds.items[i]) == value)
                mark_live_in(liveness, value, node->preds.items[i]);
    }
}

void find_regions(Variant *variant)
{
    Arena *arena = variant->kernel->host->arena;
    variant->cfg = build_cfg(arena, variant->kernel->function);
    const Nodes *nodes = &variant->cfg.nodes;
    list_push(arena, variant->regions, (Region){.start = nodes->items[0]});
    for (size_t i = 0; i < nodes->count; i++) {
        LLVMValueRef last = LLVMGetPreviousInstruction(nodes->items[i]->terminator);
        if (last && is_point(last))
            list_push(arena, variant->regions,
                      (Region){.start = nodes->items[i]->succs.items[0],
                               .point = last,
                               .after_yield = operation_of(last) == OP_YIELD});
    }
    if (variant->regions.count == 1)
        return;

    Liveness liveness = {variant, arena_array(arena, Region *, nodes->count),
                         arena_array(arena, LLVMValueRef, nodes->count)};
    for (size_t i = 1; i < variant->regions.count; i++)
        liveness.starting_at[variant->regions.items[i].start->index] = &variant->regions.items[i];
    for_each_inst (inst, variant->kernel->function)
        mark_uses(&liveness, inst);
}
