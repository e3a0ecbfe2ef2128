// Ranks a function's blocks so that diverged lanes meet again as early as they can.
//
// The machine always runs a warp's lowest-ranked lanes. Blocks are ranked in a weak topological
// order (Bourdoncle, "Efficient chaotic iteration strategies with widenings", 1993), so lanes wait
// at a join, and outside a loop, for those still on their way. A backward edge ranks just after
// its loop's body, so that lanes also start each iteration together.

#include "ptx/reader.h"

typedef struct {
    uint32_t last; // instruction of the block that starts here
    uint32_t below, visit, rank, loop_end_rank;
} Node;

typedef struct {
    const Function *function;
    Node *nodes;  // by the index of a block's first instruction
    uint32_t top; // of a stack of blocks, linked through `below`
    uint32_t visits, next_rank;
} Order;

#define DONE UINT32_MAX

static size_t edge_count(const Inst *inst)
{
    return inst->target_count + (inst->form->flow != FLOW_LEAVE || inst->guarded);
}

static Edge *edge_of(Inst *inst, size_t i)
{
    return i < inst->target_count ? &inst->targets[i] : &inst->next;
}

static uint32_t visit(Order *order, uint32_t block);

// Returns the earliest visit that the block's successors lead back to.
static uint32_t visit_successors(Order *order, uint32_t block)
{
    Inst *last = &order->function->code[order->nodes[block].last];
    uint32_t earliest = DONE;
    for (size_t i = 0; i < edge_count(last); i++) {
        uint32_t to = edge_of(last, i)->to;
        uint32_t reached = order->nodes[to].visit ? order->nodes[to].visit : visit(order, to);
        earliest = reached < earliest ? reached : earliest;
    }
    return earliest;
}

// Hands out ranks from the highest down.
static uint32_t visit(Order *order, uint32_t block)
{
    Node *node = &order->nodes[block];
    uint32_t own = ++order->visits;
    node->below = order->top;
    order->top = block;
    node->visit = own;
    uint32_t earliest = visit_successors(order, block);
    if (earliest < own)
        return earliest;

    // The block heads whatever is above it on the stack. Order that again, without the head.
    for (; order->top != block; order->top = order->nodes[order->top].below)
        order->nodes[order->top].visit = 0;
    order->top = node->below;
    node->visit = DONE;
    if (earliest == own) {
        node->loop_end_rank = order->next_rank--;
        visit_successors(order, block);
    }
    node->rank = order->next_rank--;
    return DONE;
}

static bool is_visible_store(const Inst *inst)
{
    return inst->space <= SPACE_SHARED && inst->form->operands[0] == 'a';
}

static void mark_block_ends(Function *function)
{
    for (size_t i = 0; i < function->length; i++) {
        Inst *inst = &function->code[i];
        inst->next.to = i + 1;
        // Warps take turns only between blocks, and other warps should come between two stores.
        inst->ends_block |= inst->form->flow != FLOW_NEXT || is_visible_store(inst);
        for (size_t k = 0; k < inst->target_count; k++)
            if (inst->targets[k].to > 0)
                function->code[inst->targets[k].to - 1].ends_block = true;
    }
}

void rank_blocks(Function *function)
{
    size_t length = function->length;
    Order order = {.function = function,
                   .nodes = checked(calloc(length + 1, sizeof(Node))),
                   .next_rank = 2 * length};
    mark_block_ends(function);
    for (size_t i = length; i-- > 0;)
        order.nodes[i].last = function->code[i].ends_block ? i : order.nodes[i + 1].last;
    visit(&order, 0);

    for (size_t block = 0; block < length; block = order.nodes[block].last + 1) {
        Inst *last = &function->code[order.nodes[block].last];
        for (size_t i = 0; i < edge_count(last); i++) {
            Edge *edge = edge_of(last, i);
            const Node *to = &order.nodes[edge->to];
            edge->backward = to->rank <= order.nodes[block].rank;
            edge->rank = edge->backward ? to->loop_end_rank : to->rank;
        }
    }
    free(order.nodes);
}
