// Overrules `#pragma unroll` in a function that it would make too large.
//
// The pragma mostly serves to keep arrays in registers, so the first loops to stay rolled are those
// that index none. If that is not enough, the arrays are too large for registers anyway, and only
// short loops are unrolled. If the function is still vast, that holds for loops without the pragma
// too, which LLVM would unroll up to a larger size.
//
// Requires: inlined code, with its counters in registers.

#include "backends/host/analysis/cfg.h"
#include "backends/host/edit.h"
#include "backends/host/operations.h"
#include "lib/ir/clone.h"
#include "lib/ptx/ptx.h"

#include <math.h>
#include <string.h>

enum {
    MAX_TRIPS = 4096,
    MAX_DEPTH = 6,
    LONG_VECTOR = 32,
    SHORT_BODY = 8,
};

static bool is_hint(LLVMValueRef node, const char *name)
{
    LLVMValueRef first =
        LLVMIsAMDNode(node) && LLVMGetMDNodeNumOperands(node) == 1 ? LLVMGetOperand(node, 0) : NULL;
    unsigned size = 0;
    const char *text = first ? LLVMGetMDString(first, &size) : NULL;
    return text && size == strlen(name) && memcmp(text, name, size) == 0;
}

static bool asks_to_unroll(const Host *host, LLVMValueRef branch)
{
    LLVMValueRef hints = LLVMGetMetadata(branch, loop_kind(host));
    for (unsigned i = 1; hints && i < LLVMGetMDNodeNumOperands(hints); i++)
        if (is_hint(LLVMGetOperand(hints, i), "llvm.loop.unroll.enable") ||
            is_hint(LLVMGetOperand(hints, i), "llvm.loop.unroll.full"))
            return true;
    return false;
}

// The constant that `value` is when the phis have these values, or NULL. The builder only folds.
static LLVMValueRef evaluate(Host *host, const Map *phis, LLVMValueRef value, unsigned depth)
{
    if (!LLVMIsAInstruction(value) || LLVMIsAPHINode(value))
        return LLVMIsAPHINode(value) ? map_get(phis, value) : LLVMIsAConstantInt(value);
    bool cast = LLVMIsAZExtInst(value) || LLVMIsASExtInst(value) || LLVMIsATruncInst(value);
    if (depth == MAX_DEPTH || !(cast || LLVMIsABinaryOperator(value) || LLVMIsAICmpInst(value)))
        return NULL;
    LLVMValueRef a = evaluate(host, phis, LLVMGetOperand(value, 0), depth + 1);
    LLVMValueRef b = a && !cast ? evaluate(host, phis, LLVMGetOperand(value, 1), depth + 1) : a;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    if (!b)
        return NULL;
    if (cast)
        return LLVMBuildCast(host->builder, opcode, a, LLVMTypeOf(value), "");
    return LLVMIsAConstantInt(
        opcode == LLVMICmp ? LLVMBuildICmp(host->builder, LLVMGetICmpPredicate(value), a, b, "")
                           : LLVMBuildBinOp(host->builder, opcode, a, b, ""));
}

static void enter_header(Host *host, Map *phis, const Node *header, const Node *from)
{
    LLVMValueRef *next = arena_array(host->arena, LLVMValueRef, header->size), *at = next;
    for_each_phi (phi, header->block)
        *at++ = evaluate(host, phis, incoming_from(phi, from), 0);
    for_each_phi (phi, header->block)
        map_put(phis, phi, *next++);
}

// Runs a loop's counters, and leaves them at their first values. Returns 1 if they are unknown.
static unsigned count_trips(Host *host, Map *phis, const Loop *loop)
{
    const Node *header = loop->header;
    const Node *before = header->preds.items[header->preds.items[0] == loop->latch];
    enter_header(host, phis, header, before);
    // After a `break`, the latch only asks whether the loop was left.
    LLVMValueRef last = condition_of(loop->latch);
    const Node *test = last && evaluate(host, phis, last, 0) ? loop->latch : header;
    unsigned trips = test == loop->latch;
    LLVMValueRef taken = NULL;
    while (condition_of(test) && (taken = evaluate(host, phis, condition_of(test), 0)) &&
           in_loop(loop, test->succs.items[LLVMIsNull(taken)]) && trips < MAX_TRIPS) {
        enter_header(host, phis, header, loop->latch);
        trips++;
    }
    enter_header(host, phis, header, before);
    return taken && trips && trips < MAX_TRIPS ? trips : 1;
}

// Counters, addresses and private arrays vanish from an unrolled loop.
static unsigned lasting_size(Host *host, const Map *phis, const Node *node)
{
    unsigned size = 0;
    for_each_inst_in (inst, node->block) {
        size += !LLVMIsAPHINode(inst) && inst != node->terminator &&
                !LLVMIsAGetElementPtrInst(inst) && !evaluate(host, phis, inst, 0) &&
                !(address_of(inst) && LLVMIsAAllocaInst(underlying_pointer(address_of(inst))));
        // Unrolling gains nothing across such a call, which keeps no vector in a register.
        size += calls_marked(inst, TILES_ATTRIBUTE) ? host->costs.copies->unrolled_kernel / 4 : 0;
    }
    return size;
}

// Unrolling then turns the table's entries into constants, as with the directions of a lattice.
static bool walks_table(Host *host, const Cfg *cfg, const Map *phis, const Loop *loop)
{
    for_each_node_in (node, cfg, loop) {
        for_each_inst_in (inst, node->block) {
            LLVMValueRef address = LLVMIsALoadInst(inst) ? address_of(inst) : NULL;
            LLVMValueRef table =
                address ? LLVMIsAGlobalVariable(underlying_pointer(address)) : NULL;
            if (table && LLVMIsGlobalConstant(table) && LLVMIsAGetElementPtrInst(address) &&
                evaluate(host, phis, LLVMGetOperand(address, operand_count(address) - 1), 0))
                return true;
        }
    }
    return false;
}

static bool follows_counter(const Node *header, LLVMValueRef value, unsigned depth)
{
    if (!LLVMIsAInstruction(value) || LLVMIsAPHINode(value))
        return LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) == header->block;
    for (unsigned i = 0; depth < MAX_DEPTH && !LLVMIsALoadInst(value) && i < operand_count(value);
         i++)
        if (follows_counter(header, LLVMGetOperand(value, i), depth + 1))
            return true;
    return false;
}

static bool indexes_array(const Cfg *cfg, const Loop *loop)
{
    for_each_node_in (node, cfg, loop)
        for_each_inst_in (inst, node->block)
            if (LLVMIsAGetElementPtrInst(inst) && LLVMIsAAllocaInst(underlying_pointer(inst)) &&
                follows_counter(loop->header, inst, 0))
                return true;
    return false;
}

// Which loops are unrolled.
typedef struct {
    double limit; // on the size that one then has
    bool arrays;  // those over private arrays, whatever their size
    bool unasked; // the limit is for every loop, with the pragma or not
} Rule;

// By the loops' headers, or 1 for a loop that the rule leaves to LLVM.
static unsigned *count_all_trips(Host *host, const Cfg *cfg, Map *phis, Rule rule)
{
    unsigned *trips = arena_array(host->arena, unsigned, cfg->nodes.count);
    for (size_t i = 0; i < cfg->nodes.count; i++) {
        const Loop *loop = cfg->nodes.items[i]->loop;
        if (is_header(cfg->nodes.items[i]))
            trips[i] = rule.unasked || asks_to_unroll(host, loop->latch->terminator)
                           ? count_trips(host, phis, loop)
                           : 1;
    }
    return trips;
}

static bool is_long_vector(unsigned trips, double size)
{
    return trips >= LONG_VECTOR && size <= SHORT_BODY;
}

// No registers hold an array that an inner loop walks like that, and jam_loops needs the loop.
static bool has_long_vectors(Host *host, const Cfg *cfg, const Map *phis, const unsigned *trips)
{
    for (size_t i = 0; i < cfg->nodes.count; i++) {
        const Loop *loop = cfg->nodes.items[i]->loop;
        if (trips[i] < LONG_VECTOR || !loop->parent || !indexes_array(cfg, loop))
            continue;
        unsigned size = 0;
        for_each_node_in (node, cfg, loop)
            size += lasting_size(host, phis, node);
        if (is_long_vector(trips[i], size))
            return true;
    }
    return false;
}

// Returns the function's size under the rule, and adds the latches of the other loops to `rolled`.
static double plan_unrolling(Host *host, const Cfg *cfg, Rule rule, Values *rolled)
{
    Map phis = {.arena = host->arena};
    const unsigned *trips = count_all_trips(host, cfg, &phis, rule);
    bool vectors = has_long_vectors(host, cfg, &phis, trips);
    double *bodies = arena_array(host->arena, double, cfg->nodes.count), total = 0; // by header
    for (size_t i = cfg->nodes.count; i-- > 0;) {
        const Node *node = cfg->nodes.items[i];
        const Loop *around = node->loop;
        double size = lasting_size(host, &phis, node);
        if (is_header(node)) {
            size += bodies[i];
            bool over_array = trips[i] > 1 && indexes_array(cfg, around);
            bool long_vector = vectors && over_array && is_long_vector(trips[i], size);
            if (trips[i] > 1 &&
                (long_vector || (size * trips[i] > rule.limit && !(rule.arrays && over_array))) &&
                (size * trips[i] > host->costs.copies->unrolled_kernel ||
                 !walks_table(host, cfg, &phis, around)))
                list_push(host->arena, *rolled, around->latch->terminator);
            else
                size *= trips[i];
            around = around->parent;
        }
        *(around ? &bodies[around->header->index] : &total) += size;
    }
    return total;
}

// Returns the size that the function will have.
static double limit_asked(Host *host, LLVMValueRef function, const Values *latches)
{
    // The analysis needs a form that would spoil the original for LLVM's passes.
    LLVMValueRef copy = clone_function(host->arena, host->builder, function);
    normalize(host, copy);
    Cfg cfg = cfg_of(host, copy);
    const Copies *copies = host->costs.copies;
    Values rolled = {0};
    double size = plan_unrolling(host, &cfg, (Rule){.limit = INFINITY}, &rolled);
    if (size > copies->unrolled_kernel) {
        size = plan_unrolling(host, &cfg, (Rule){copies->unrolled_loop, .arrays = true}, &rolled);
        if (size > copies->unrolled_arrays)
            size = plan_unrolling(host, &cfg, (Rule){.limit = copies->unrolled_loop}, &rolled);
    }
    Map hints = {.arena = host->arena};
    for (size_t i = 0; i < rolled.count; i++)
        map_put(&hints, LLVMGetMetadata(rolled.items[i], loop_kind(host)), &hints);
    LLVMDeleteFunction(copy);
    for (size_t i = 0; i < latches->count; i++)
        if (map_get(&hints, LLVMGetMetadata(latches->items[i], loop_kind(host))))
            set_unrolling(host, latches->items[i], 1);
    return size;
}

static void limit_all(Host *host, LLVMValueRef function)
{
    normalize(host, function);
    Cfg cfg = cfg_of(host, function);
    Values rolled = {0};
    plan_unrolling(host, &cfg, (Rule){host->costs.copies->unrolled_loop, .unasked = true}, &rolled);
    for (size_t i = 0; i < rolled.count; i++)
        set_unrolling(host, rolled.items[i], 1);
}

void limit_unrolling(Host *host)
{
    for_each_function (function, host->module) {
        Values latches = {0};
        for_each_block (block, function)
            if (asks_to_unroll(host, LLVMGetBasicBlockTerminator(block)))
                list_push(host->arena, latches, LLVMGetBasicBlockTerminator(block));
        if (latches.count && enabled(host, OPT_ROLLED_LOOPS) &&
            limit_asked(host, function, &latches) > host->costs.copies->vast_kernel)
            limit_all(host, function);
    }
}
