// Decides how many threads a gang holds, and from how many rows of the block.
//
// More than one register's worth hides latency, but only while the kernel's values fit in
// registers. Rows are often only 16 threads long, so there the way to more lanes is more rows.
// Code that mostly gathers, in loops of uneven length, is faster one thread at a time.

#include "backends/host/analysis/points.h"
#include "backends/host/analysis/shapes.h"
#include "backends/host/edit.h"
#include "backends/host/operations.h"

enum {
    COMMON_ROW = 16, // blockDim.x of most two-dimensional blocks, or a divisor of it
    PACK_BYTES = 16,
    MAX_VISITS = 200,
    SHORTEST_RUN = 8, // lanes; fewer are not worth a vector
};

// Guesses about programs, whatever the processor.
static const double LOOP_TRIPS = 16, UNEVEN_LOOP = 1.6, CLEAR_GAIN = 0.8;

typedef struct {
    double scalar_cycles, vector_cycles;
    bool uneven; // has a loop that lanes leave at times that depend on data
    unsigned gathers, fused_operations;
    uint64_t carried_bytes; // the most that any loop keeps in vectors, for each lane
    bool carries_doubles;   // as most of that
    uint64_t peak_bytes;
} Estimate;

static bool is_uneven(Shapes *shapes, const Loop *loop)
{
    LLVMValueRef condition = condition_of(loop->latch);
    return shapes->flow[loop->header->index].divergent_loop &&
           !(condition && is_testable(shape_of(shapes, condition)));
}

// Whether a value comes from a load in the loop, which `phis` turns back.
static bool follows_load(const Cfg *cfg, const Loop *loop, LLVMValueRef value, unsigned phis,
                         unsigned *visits)
{
    if (!LLVMIsAInstruction(value) || !in_loop(loop, node_of(cfg, value)) || ++*visits > MAX_VISITS)
        return false;
    if (LLVMIsALoadInst(value) && !phis)
        return true;
    bool turns = LLVMIsAPHINode(value) && node_of(cfg, value) == loop->header;
    for (unsigned i = 0; i < operand_count(value) && (phis || !turns); i++)
        if (follows_load(cfg, loop, LLVMGetOperand(value, i), phis - turns, visits))
            return true;
    return false;
}

// In a search or a walk of a tree, each turn waits for the last one's load. Lanes wait together.
static bool chases(const Cfg *cfg, const Node *node, LLVMValueRef inst)
{
    return node->loop && LLVMIsALoadInst(inst) &&
           follows_load(cfg, node->loop, address_of(inst), 1, &(unsigned){0});
}

// The members of a float4 are gathered as one.
static bool has_neighbour(const Host *host, Map *bases, LLVMValueRef inst)
{
    int64_t offset;
    LLVMValueRef base = strip_offset(host, address_of(inst), &offset);
    bool seen = map_get(bases, base);
    map_put(bases, base, base);
    return seen && offset % PACK_BYTES;
}

static void add_node(Estimate *estimate, Shapes *shapes, const Node *node)
{
    const Cycles *cycles = shapes->host->costs.cycles;
    unsigned in_register = shapes->host->cpu->register_bytes / 4;
    double lanes = shapes->width < in_register ? shapes->width : in_register, trips = 1, idling = 1;
    for (const Loop *loop = node->loop; loop; loop = loop->parent) {
        trips *= LOOP_TRIPS;
        idling = is_uneven(shapes, loop) ? UNEVEN_LOOP : idling;
    }
    estimate->uneven |= idling > 1;
    uint64_t carried = 0, values = 0;
    Map bases = {.arena = shapes->host->arena};
    for_each_inst_in (inst, node->block) {
        if (LLVMIsAPHINode(inst) && is_header(node) && !has_base(shape_of(shapes, inst))) {
            carried += LLVMABISizeOfType(shapes->host->layout, LLVMTypeOf(inst));
            values++;
        }
        if (LLVMIsAPHINode(inst) || LLVMIsAGetElementPtrInst(inst) || LLVMIsACastInst(inst))
            continue;
        LLVMValueRef address = address_of(inst);
        bool gathered = address && !has_base(shape_of(shapes, address)) &&
                        !has_neighbour(shapes->host, &bases, inst);
        if (gathered && chases(shapes->cfg, node, inst))
            estimate->scalar_cycles += trips * cycles->chased_load;
        estimate->gathers += gathered;
        estimate->fused_operations += calls_intrinsic(inst, "llvm.fma");
        estimate->scalar_cycles +=
            trips * (address ? cycles->scalar_access : cycles->scalar_operation);
        bool chooses = LLVMIsASelectInst(inst) || (inst == node->terminator && condition_of(node) &&
                                                   !(node->loop && node->loop->latch == node));
        if (chooses && !is_testable(shape_of(shapes, LLVMGetOperand(inst, 0))))
            estimate->scalar_cycles += trips * cycles->scalar_choice;
        estimate->vector_cycles +=
            trips * idling *
            (gathered ? cycles->gathered_access : cycles->vector_operation / lanes);
    }
    if (carried > estimate->carried_bytes) {
        estimate->carried_bytes = carried;
        estimate->carries_doubles = carried > 7 * values;
    }
}

// The most that is alive at once in vectors, for each lane, if the nodes ran in their order.
static uint64_t find_peak_bytes(Shapes *shapes)
{
    Map alive = {.arena = shapes->host->arena};
    uint64_t bytes = 0, peak = 0;
    for (size_t i = shapes->cfg->nodes.count; i-- > 0;) {
        LLVMValueRef inst = shapes->cfg->nodes.items[i]->terminator;
        for (; inst; inst = LLVMGetPreviousInstruction(inst)) {
            bytes -= (uintptr_t)map_get(&alive, inst);
            for (unsigned j = 0; !LLVMIsAPHINode(inst) && j < operand_count(inst); j++) {
                LLVMValueRef value = LLVMGetOperand(inst, j);
                if (has_base(shape_of(shapes, value)) || map_get(&alive, value))
                    continue;
                uintptr_t size = LLVMABISizeOfType(shapes->host->layout, LLVMTypeOf(value));
                map_put(&alive, value, (void *)size);
                bytes += size;
            }
            peak = bytes > peak ? bytes : peak;
        }
    }
    return peak;
}

static Estimate estimate_for(const Kernel *kernel, const Cfg *cfg, unsigned width, unsigned rows)
{
    Shapes shapes = {
        .host = kernel->host, .cfg = cfg, .width = width, .rows = rows, .layout = LAYOUT_FULL_ROWS};
    analyze_shapes(&shapes);
    Estimate estimate = {.peak_bytes = find_peak_bytes(&shapes)};
    for (size_t i = 0; i < cfg->nodes.count; i++)
        add_node(&estimate, &shapes, cfg->nodes.items[i]);
    return estimate;
}

static bool fits_registers(const Cpu *cpu, const Estimate *estimate, unsigned width)
{
    return estimate->carried_bytes * width <=
           (uint64_t)(cpu->registers - cpu->costs.tradeoffs->spare_registers) * cpu->register_bytes;
}

// Some spilling is worth the lanes that hide latency.
static bool spills_heavily(const Cpu *cpu, const Estimate *estimate, unsigned width)
{
    return estimate->peak_bytes * width > 2 * cpu->registers * cpu->register_bytes;
}

static void settle(Kernel *kernel, unsigned width, unsigned rows, const char *reason)
{
    kernel->width = width;
    kernel->rows = rows;
    kernel->width_reason = reason;
}

// Only a loop that carries a value round, or a long sum, is held up by latency.
static void add_rows(Kernel *kernel, const Cfg *cfg, const Estimate *one_row)
{
    const Cpu *cpu = kernel->host->cpu;
    bool waits =
        one_row->carried_bytes || one_row->fused_operations >= cpu->costs.tradeoffs->long_chain;
    if (!waits || !cpu->costs.copies->several_rows || !enabled(kernel->host, OPT_ROWS))
        return;
    // Four registers of floats keep two pipelined units busy.
    for (unsigned rows = cpu->register_bytes / 4 * MAX_ROWS / COMMON_ROW; rows > 1; rows /= 2) {
        Estimate several = estimate_for(kernel, cfg, rows * COMMON_ROW, rows);
        if (several.gathers <= one_row->gathers &&
            !(several.gathers && spills_heavily(cpu, &several, rows * COMMON_ROW)) &&
            fits_registers(cpu, &several, rows * COMMON_ROW)) {
            settle(kernel, rows * COMMON_ROW, rows,
                   "rows may be short, and its arithmetic needs many lanes");
            return;
        }
    }
}

// A row of eight fills only half of a long register.
static void pair_rows(Kernel *kernel, const Cfg *cfg, const Estimate *one_row)
{
    const Cpu *cpu = kernel->host->cpu;
    if (cpu->register_bytes / 4 <= SHORTEST_RUN || one_row->carries_doubles ||
        !enabled(kernel->host, OPT_ROWS))
        return;
    if (estimate_for(kernel, cfg, 2 * SHORTEST_RUN, 2).gathers <= one_row->gathers)
        settle(kernel, 2 * SHORTEST_RUN, 2, "it seems to be written for rows of that many");
}

// A row that is likely to be shorter than a warp, but long enough for a vector. Otherwise 0.
static unsigned short_row(const Kernel *kernel)
{
    // An array's rows are often padded by one.
    unsigned length = kernel->row_length & ~1u;
    return !kernel->joined && (length == SHORTEST_RUN || length == COMMON_ROW) ? length : 0;
}

static void choose_by_cost(Kernel *kernel)
{
    Host *host = kernel->host;
    const Cpu *cpu = host->cpu;
    bool has_rows = kernel->has_rows && kernel->joined < LONG_ROW;
    settle(kernel, cpu->width, 1, "the usual width for this processor");
    if (has_rows && cpu->width > COMMON_ROW)
        settle(kernel, COMMON_ROW, 1, "it reads threadIdx.y or z, so its rows may be short");
    if (short_row(kernel) && short_row(kernel) < kernel->width)
        settle(kernel, short_row(kernel), 1, "it seems to be written for rows of that many");
    Cfg cfg = cfg_of(host, kernel->function);
    Estimate estimate = estimate_for(kernel, &cfg, kernel->width, 1);
    for (unsigned width = kernel->width / 2; width >= SHORTEST_RUN && estimate.gathers;
         width /= 2) {
        Estimate narrower = estimate_for(kernel, &cfg, width, 1);
        if (narrower.vector_cycles < CLEAR_GAIN * estimate.vector_cycles) {
            settle(kernel, width, 1, "more would touch scattered addresses");
            estimate = narrower;
        }
    }
    if (enabled(host, OPT_SCALAR_CHOICE) && estimate.uneven &&
        estimate.scalar_cycles < estimate.vector_cycles) {
        settle(kernel, 1, 1,
               "it mostly accesses scattered addresses, which is faster one at a time");
        return;
    }
    bool large = cfg.nodes.items[0]->tree_size > cpu->costs.tradeoffs->busy_kernel;
    while (kernel->width > cpu->register_bytes / 4 &&
           (large || !fits_registers(cpu, &estimate, kernel->width)))
        settle(kernel, kernel->width / 2, 1, "more would not fit in registers");
    if (kernel->width > COMMON_ROW && spills_heavily(cpu, &estimate, kernel->width))
        settle(kernel, COMMON_ROW, 1, "more would not fit in registers");
    if (estimate.carries_doubles && kernel->width == cpu->register_bytes / 4 && kernel->width > 4 &&
        !fits_registers(cpu, &estimate, kernel->width))
        settle(kernel, kernel->width / 2, 1, "more doubles would not fit in registers");
    if (has_rows && !large && kernel->width == COMMON_ROW)
        add_rows(kernel, &cfg, &estimate);
    else if (has_rows && short_row(kernel) == SHORTEST_RUN)
        pair_rows(kernel, &cfg, &estimate);
    kernel->live_registers = estimate.peak_bytes * kernel->width / cpu->register_bytes;
}

// A tree of sums often has no barrier in its last steps, which one warp takes. Where barriers are
// under tests of the thread's index, order_rereads cannot add the missing ones.
static bool counts_on_its_warp(const Kernel *kernel)
{
    Host *host = kernel->host;
    if (kernel->has_rows || has_string_attribute(kernel->function, PHASED_ATTRIBUTE))
        return false;
    Cfg cfg = cfg_of(host, kernel->function);
    Shapes shapes = {.host = host, .cfg = &cfg, .width = WHOLE_BLOCK, .rows = 1};
    analyze_shapes(&shapes);
    for (size_t i = 0; i < cfg.nodes.count; i++)
        for_each_inst_in (inst, cfg.nodes.items[i]->block)
            if (shapes.flow[i].apart && is_point(inst))
                return true;
    return false;
}

void choose_width(Kernel *kernel)
{
    const Host *host = kernel->host;
    unsigned width = host->switches.width, rows = host->switches.rows;
    if (kernel->plain)
        settle(kernel, 1, 1, string_attribute(host->arena, kernel->function, PLAIN_ATTRIBUTE));
    else if (kernel->is_twin)
        settle(kernel, kernel->width, 1, "its blocks are small and often wait at barriers");
    else if (kernel->lockstep)
        settle(kernel, WARP_SIZE,
               kernel->reads_rows && short_row(kernel) ? WARP_SIZE / short_row(kernel) : 1,
               "warp operations or volatile accesses need a whole warp");
    else if (width)
        settle(kernel, width, rows && rows < width ? rows : 1, "as -X asked");
    else if (counts_on_its_warp(kernel))
        settle(kernel, WARP_SIZE, 1, "its threads share memory where no barrier can be added");
    else if (host->job->options->level == 0)
        settle(kernel, 1, 1, "-O0 was given");
    else
        choose_by_cost(kernel);
}
