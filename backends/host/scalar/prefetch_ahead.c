// Prefetches what the same access will touch a few blocks from now or, in a loop that the whole
// block goes round together or that leaps from tile to tile, a few turns from now.
//
// A worker runs blocks in order of blockIdx.x, and each touches a short piece of many rows, which
// the processor's own prefetcher cannot follow. The distance comes from differentiating the address
// with respect to blockIdx.x, or to the loop's turn. It need not be exact.
//
// An access that ignores one of the block's indices is shared with other blocks, and one that
// ignores a loop around it is repeated, so both are likely to be in the cache already.

#include "backends/host/analysis/shapes.h"
#include "backends/host/edit.h"
#include "backends/host/operations.h"

enum {
    NEAR_BYTES = 16,
    LONG_BLOCK = 4096,    // bytes
    LEAST_TILE_BITS = 10, // of the elements in a tile
    MAX_STEPS = 200,      // values examined for one access
};

typedef struct {
    Host *host;
    const Cfg *cfg;
    unsigned steps;
    const Loop *march; // along which slopes are taken, or NULL for along blockIdx.x
} Search;

// The operand whose value `inst` mostly has, for instructions that choose between several.
static LLVMValueRef usual_source(const Search *search, LLVMValueRef inst)
{
    if (LLVMIsASelectInst(inst))
        return LLVMGetOperand(inst, LLVMIsAInstruction(LLVMGetOperand(inst, 2)) ? 2 : 1);
    if (min_max_predicate(inst))
        return LLVMGetOperand(inst, 0);
    if (LLVMIsACastInst(inst) || LLVMIsAFreezeInst(inst))
        return LLVMGetOperand(inst, 0);
    const Node *node = node_of(search->cfg, inst);
    if (!LLVMIsAPHINode(inst) || !(is_header(node) || node->preds.count == 1))
        return NULL;
    return incoming_from(inst, node->parent == node->preds.items[0] || node->preds.count == 1
                                   ? node->preds.items[0]
                                   : node->preds.items[1]);
}

static uint64_t loop_bits(const Loop *loop)
{
    return loop ? bit_mask(loop->depth) << 3 : 0;
}

// What `value` depends on: a bit for each axis of blockIdx, then one for each depth of loop.
static uint64_t inputs_of(Search *search, LLVMValueRef value)
{
    if (!LLVMIsAInstruction(value) || search->steps++ > MAX_STEPS)
        return 0;
    if (builtin_of(value) == BUILTIN_BLOCK_IDX)
        return 1u << constant_operand(value, 0);
    uint64_t inputs = 0;
    if (LLVMIsAPHINode(value) && usual_source(search, value)) {
        const Node *node = node_of(search->cfg, value);
        inputs = inputs_of(search, usual_source(search, value));
        inputs |= is_header(node) ? loop_bits(node->loop) ^ loop_bits(node->loop->parent) : 0;
    }
    for (unsigned i = 0; is_pure(value) && i < operand_count(value); i++)
        inputs |= inputs_of(search, LLVMGetOperand(value, i));
    return inputs;
}

static LLVMValueRef sum(const Search *search, LLVMValueRef a, LLVMValueRef b)
{
    return a && b ? LLVMBuildAdd(search->host->builder, a, b, "") : a ? a : b;
}

static LLVMValueRef product(const Search *search, LLVMValueRef slope, LLVMValueRef factor)
{
    LLVMBuilderRef builder = search->host->builder;
    return slope ? LLVMBuildMul(builder, slope,
                                LLVMBuildIntCast2(builder, factor, search->host->i64, true, ""), "")
                 : NULL;
}

// What a phi gains in each turn, if that was known before the loop.
static LLVMValueRef step_of(const Search *search, LLVMValueRef phi)
{
    Host *host = search->host;
    LLVMValueRef next = incoming_from(phi, search->march->latch);
    bool steps =
        opcode_of(next) == LLVMAdd || (LLVMIsAGetElementPtrInst(next) && operand_count(next) == 2);
    if (!steps || (LLVMGetOperand(next, 0) != phi && LLVMGetOperand(next, 1) != phi))
        return NULL;
    LLVMValueRef step = LLVMGetOperand(next, LLVMGetOperand(next, 0) == phi);
    if (LLVMIsAInstruction(step) && in_loop(search->march, node_of(search->cfg, step)))
        return NULL;
    return product(
        search, int64(host, opcode_of(next) == LLVMAdd ? 1 : gep_term(host, next, 1).scale), step);
}

// How much `value` grows from one block or turn to the next, as an i64. NULL means none that can be
// found.
static LLVMValueRef slope_of(Search *search, LLVMValueRef value)
{
    Host *host = search->host;
    if (!LLVMIsAInstruction(value) || search->steps++ > MAX_STEPS)
        return NULL;
    if (builtin_of(value) == BUILTIN_BLOCK_IDX)
        return constant_operand(value, 0) == 0 && !search->march ? int64(host, 1) : NULL;
    if (search->march && LLVMIsAPHINode(value) &&
        node_of(search->cfg, value) == search->march->header)
        return step_of(search, value);
    LLVMValueRef slope = NULL, a = operand_count(value) ? LLVMGetOperand(value, 0) : NULL;
    LLVMValueRef b = operand_count(value) > 1 ? LLVMGetOperand(value, 1) : NULL;
    int64_t amount;
    switch (LLVMGetInstructionOpcode(value)) {
    case LLVMOr:
    case LLVMAdd:
        slope = slope_of(search, a);
        return sum(search, slope, slope_of(search, b));
    case LLVMSub:
        slope = slope_of(search, a);
        return sum(search, slope, product(search, slope_of(search, b), int64(host, -1)));
    case LLVMMul:
        slope = product(search, slope_of(search, a), b);
        return sum(search, slope, product(search, slope_of(search, b), a));
    case LLVMShl:
        return constant_int(b, &amount) && amount < 32
                   ? product(search, slope_of(search, a), int64(host, INT64_C(1) << amount))
                   : NULL;
    case LLVMLShr:
    case LLVMAShr:
    case LLVMUDiv:
    case LLVMSDiv:
        slope = constant_int(b, &amount) && amount > 0 ? slope_of(search, a) : NULL;
        if (!slope)
            return NULL;
        return LLVMBuildBinOp(host->builder, is_division(opcode_of(value)) ? LLVMSDiv : LLVMAShr,
                              slope, int64(host, amount), "");
    case LLVMAnd:
        return constant_int(b, &amount) && amount < 0 ? slope_of(search, a) : NULL;
    case LLVMGetElementPtr:
        slope = slope_of(search, a);
        for (unsigned i = 1; i < operand_count(value); i++)
            slope = sum(search, slope,
                        product(search, slope_of(search, LLVMGetOperand(value, i)),
                                int64(host, gep_term(host, value, i).scale)));
        return slope;
    default:
        return usual_source(search, value) ? slope_of(search, usual_source(search, value)) : NULL;
    }
}

static bool has_barrier(const Cfg *cfg, const Loop *loop)
{
    for_each_node_in (node, cfg, loop)
        for_each_inst_in (inst, node->block)
            if (is_barrier(builtin_of(inst)))
                return true;
    return false;
}

// Whether each turn skips a number of tiles that the caller chose, which is usually the grid's.
static bool leaps_over_tiles(Host *host, const Cfg *cfg, const Loop *loop)
{
    for_each_phi (phi, loop->header->block) {
        LLVMValueRef next = incoming_from(phi, loop->latch);
        if (opcode_of(next) != LLVMAdd)
            continue;
        LLVMValueRef step = LLVMGetOperand(next, LLVMGetOperand(next, 0) == phi);
        int64_t factor;
        if ((opcode_of(step) != LLVMShl && opcode_of(step) != LLVMMul) ||
            !constant_int(LLVMGetOperand(step, 1), &factor))
            continue;
        Search search = {host, .cfg = cfg};
        if ((opcode_of(step) == LLVMShl ? factor >= LEAST_TILE_BITS
                                        : factor >> LEAST_TILE_BITS > 0) &&
            inputs_of(&search, phi) & 1)
            return true;
    }
    return false;
}

static const Loop *find_march(Host *host, const Cfg *cfg, Map *marches, LLVMValueRef access)
{
    for (const Loop *loop = node_of(cfg, access)->loop; loop; loop = loop->parent) {
        if (!map_get(marches, loop))
            map_put(marches, loop,
                    has_barrier(cfg, loop) || leaps_over_tiles(host, cfg, loop) ? (void *)loop
                                                                                : marches);
        if (map_get(marches, loop) == loop)
            return loop;
    }
    return NULL;
}

static bool prefetch_along(Host *host, const Cfg *cfg, LLVMValueRef access, const Loop *march)
{
    const Copies *copies = host->costs.copies;
    build_before(host->builder, access);
    Search search = {host, cfg, .march = march};
    LLVMValueRef slope = slope_of(&search, address_of(access));
    LLVMValueRef distance =
        product(&search, slope, int64(host, march ? copies->turns_ahead : copies->blocks_ahead));
    // One long block is time enough, and more would push its own data out of the cache.
    if (distance && !march && node_of(cfg, access)->loop)
        distance = LLVMBuildSelect(
            host->builder,
            LLVMBuildICmp(host->builder, LLVMIntSGE, slope, int64(host, LONG_BLOCK), ""), slope,
            distance, "");
    if (distance)
        call_operation(host, OP_PREFETCH, NULL,
                       (LLVMValueRef[]){address_of(access), distance, int32(host, march != NULL)});
    return distance;
}

// Whether an index starts at an offset that each block loads for itself, as a sparse matrix's rows
// do.
static bool starts_at_offset(Search *search, LLVMValueRef index)
{
    if (!LLVMIsAInstruction(index) || search->steps++ > MAX_STEPS)
        return false;
    if (LLVMIsALoadInst(index))
        return inputs_of(search, address_of(index)) & 1;
    if (opcode_of(index) == LLVMAdd || LLVMIsAGetElementPtrInst(index))
        return starts_at_offset(search, LLVMGetOperand(index, 0)) ||
               starts_at_offset(search, LLVMGetOperand(index, 1));
    return usual_source(search, index) && starts_at_offset(search, usual_source(search, index));
}

static void prefetch_for(Host *host, const Cfg *cfg, LLVMValueRef access, const Loop *march,
                         uint64_t inputs)
{
    LLVMValueRef address = address_of(access);
    if (operation_of(underlying_pointer(address)) ||
        (march && prefetch_along(host, cfg, access, march)))
        return;
    if ((inputs_of(&(Search){host, .cfg = cfg}, address) & inputs) == inputs) {
        prefetch_along(host, cfg, access, NULL);
    } else if (node_of(cfg, access)->loop &&
               starts_at_offset(&(Search){host, .cfg = cfg}, address)) {
        build_before(host->builder, access);
        call_operation(host, OP_PREFETCH, NULL,
                       (LLVMValueRef[]){address, int64(host, LONG_BLOCK / 2), int32(host, 0)});
    }
}

// Whether the block has already accessed the same 16 bytes, as with the members of a float4.
static bool follows_neighbour(const Host *host, Map *firsts, LLVMValueRef access)
{
    int64_t offset, first_offset;
    LLVMValueRef base = strip_offset(host, address_of(access), &offset),
                 first = map_get(firsts, base);
    if (first && LLVMGetInstructionParent(first) == LLVMGetInstructionParent(access)) {
        strip_offset(host, address_of(first), &first_offset);
        if (offset - first_offset < NEAR_BYTES && first_offset - offset < NEAR_BYTES)
            return true;
    }
    map_put(firsts, base, access);
    return false;
}

// Whether an earlier loop has been through the same array, as when a row is summed and then scaled.
static bool is_second_pass(Host *host, Map *loops, const Cfg *cfg, LLVMValueRef access)
{
    Loop *loop = node_of(cfg, access)->loop;
    while (loop && loop->parent)
        loop = loop->parent;
    LLVMValueRef array = underlying_pointer(address_of(access));
    const Loop *first = map_get(loops, array);
    if (!first && loop)
        map_put(loops, array, loop);
    return first && loop && first != loop && !leaps_over_tiles(host, cfg, loop);
}

void prefetch_ahead(Kernel *kernel)
{
    Host *host = kernel->host;
    // The processor follows long rows by itself.
    if (kernel->width == 1 || has_long_rows(kernel) || kernel->vast ||
        !enabled(host, OPT_PREFETCH) || !host->costs.copies->blocks_ahead)
        return;
    Cfg cfg = cfg_of(host, kernel->function);
    unsigned axes = 0;
    for_each_inst (inst, kernel->function)
        if (builtin_of(inst) == BUILTIN_BLOCK_IDX && !node_of(&cfg, inst)->fatal)
            axes |= 1u << constant_operand(inst, 0);
    Map firsts = {.arena = host->arena}, marches = firsts, loops = firsts;
    for (size_t i = 0; i < cfg.nodes.count; i++)
        for_each_inst_in (inst, cfg.nodes.items[i]->block)
            if (address_of(inst) && !is_synchronizing(inst) &&
                !follows_neighbour(host, &firsts, inst) &&
                !is_second_pass(host, &loops, &cfg, inst))
                prefetch_for(host, &cfg, inst, find_march(host, &cfg, &marches, inst),
                             axes | loop_bits(cfg.nodes.items[i]->loop));
}
