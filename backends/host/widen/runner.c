// Builds the loops around a kernel's regions: over blocks, over regions and over gangs.

#include "backends/host/widen/runner.h"

#include "runtime/host_abi.h"

#include <stddef.h>

enum {
    PARAM_LAUNCH,
    PARAM_WORKER,
    PARAM_SCRATCH,
    PARAM_DYNAMIC_SHARED,
    PARAM_FIRST,
    PARAM_END,
};

enum {
    MAX_UNROLLED_LANES = 512, // in one function, which LLVM takes long over
    REGIONS_IN_A_ROW = 8,     // see add_fork
};

typedef struct {
    Gang *gang;
    LLVMValueRef first_x, batch; // the blocks that are running, along one row of the grid
    LLVMBasicBlockRef *regions;  // where each starts
    LLVMBasicBlockRef *polls;    // by region: where the search for a yield to resume goes on
    LLVMBasicBlockRef block_end;
} Schedule;

static LLVMValueRef load_at(const Host *host, LLVMTypeRef type, LLVMValueRef pointer, size_t offset)
{
    LLVMValueRef load =
        LLVMBuildLoad2(host->builder, type, offset_pointer(host, pointer, offset), "");
    LLVMSetAlignment(load, 1);
    return load;
}

static LLVMValueRef load_param(Gang *gang, LLVMValueRef param, LLVMValueRef source)
{
    Host *host = gang->host;
    if (!has_by_value_attribute(param))
        return load_at(host, LLVMTypeOf(param), source, 0);
    LLVMValueRef copy = add_local(host, by_value_type(param), "");
    unsigned alignment = by_value_alignment(param);
    LLVMSetAlignment(copy, alignment);
    LLVMBuildMemCpy(host->builder, copy, alignment, source, 1,
                    int64(host, LLVMABISizeOfType(host->layout, by_value_type(param))));
    return copy;
}

static LLVMValueRef allocate_shared(Gang *gang, LLVMValueRef variable, uint64_t *stack_bytes)
{
    Host *host = gang->host;
    if (LLVMIsDeclaration(variable))
        return LLVMGetParam(gang->runner->function, PARAM_DYNAMIC_SHARED);
    unsigned alignment = LLVMGetAlignment(variable) > 64 ? LLVMGetAlignment(variable) : 64;
    uint64_t before = align_up(LOCAL_PADDING, alignment);
    uint64_t bytes =
        before + LLVMABISizeOfType(host->layout, LLVMGlobalGetValueType(variable)) + LOCAL_PADDING;
    LLVMValueRef array = add_local(host, LLVMArrayType2(host->i8, bytes), name_of(variable));
    LLVMSetAlignment(array, alignment);
    *stack_bytes += bytes + alignment;
    return offset_pointer(host, array, before);
}

static void build_prologue(Gang *gang)
{
    Host *host = gang->host;
    Runner *runner = gang->runner;
    Kernel *kernel = runner->variant->kernel;
    LLVMValueRef launch = LLVMGetParam(runner->function, PARAM_LAUNCH);
    runner->worker = LLVMGetParam(runner->function, PARAM_WORKER);
    for (unsigned axis = 0; axis < 3; axis++) {
        runner->grid_dim[axis] =
            load_at(host, host->i32, launch, offsetof(kcc_host_launch, grid_dim) + 4 * axis);
        runner->block_dim[axis] =
            load_at(host, host->i32, launch, offsetof(kcc_host_launch, block_dim) + 4 * axis);
    }
    LLVMValueRef args = load_at(host, host->ptr, launch, offsetof(kcc_host_launch, args));
    runner->params = arena_array(host->arena, LLVMValueRef, LLVMCountParams(kernel->function));
    for (unsigned i = 0; i < LLVMCountParams(kernel->function); i++)
        runner->params[i] = load_param(gang, LLVMGetParam(kernel->function, i),
                                       load_at(host, host->ptr, args, 8 * i));

    kernel->stack_bytes = 0;
    runner->shared = arena_array(host->arena, LLVMValueRef, kernel->shared.count);
    for (size_t i = 0; i < kernel->shared.count; i++)
        runner->shared[i] = allocate_shared(gang, kernel->shared.items[i], &kernel->stack_bytes);

    LLVMValueRef *counters[] = {&runner->next_barrier, &runner->votes,     &runner->last_votes,
                                &runner->limit,        &runner->met_lanes, &runner->missed_lanes};
    for (size_t i = 0; i < countof(counters); i++) {
        *counters[i] = add_local(host, host->i32, "");
        LLVMBuildStore(host->builder, int32(host, 0), *counters[i]);
    }
    runner->pending = arena_array(host->arena, LLVMValueRef, runner->variant->regions.count);
    for (size_t i = 0; i < runner->variant->regions.count; i++) {
        runner->pending[i] = add_local(host, host->i1, "pending");
        LLVMBuildStore(host->builder, LLVMConstNull(host->i1), runner->pending[i]);
    }
    lay_out_records(gang);
}

static LLVMValueRef less(const Gang *gang, LLVMValueRef a, LLVMValueRef b)
{
    return LLVMBuildICmp(gang->builder, LLVMIntULT, a, b, "");
}

static LLVMValueRef smaller(const Gang *gang, LLVMValueRef a, LLVMValueRef b)
{
    return call_intrinsic(gang->builder, "llvm.umin", LLVMTypeOf(a), (LLVMValueRef[]){a, b});
}

static LLVMValueRef plus(const Gang *gang, LLVMValueRef value, int64_t amount)
{
    return LLVMBuildNUWAdd(gang->builder, value, int_constant(LLVMTypeOf(value), amount), "");
}

// Runs the region for the current gang, whose first `lanes` lanes exist.
static void run_gang(Gang *gang, size_t index, LLVMValueRef lanes)
{
    const Runner *runner = gang->runner;
    for (unsigned i = 0; index == 0 && i < runner->records.masks; i++)
        LLVMBuildStore(gang->builder, LLVMConstNull(gang->word), waiting_mask(gang, i));
    LLVMBuildStore(gang->builder, int32(gang->host, 0), runner->met_lanes);
    LLVMBuildStore(gang->builder, int32(gang->host, 0), runner->missed_lanes);
    bool full_rows = runner->variant->layout == LAYOUT_FULL_ROWS;
    // Even in a ragged block, most gangs are full.
    bool masks_cost = !gang->host->cpu->mask_registers && !gang->host->cpu->last_resort;
    if (!runner->variant->regions.items[index].partial) {
        widen_region(gang,
                     full_rows ? NULL
                               : LLVMBuildICmp(gang->builder, LLVMIntSLT, lane_numbers(gang),
                                               splat(gang, lanes), ""),
                     masks_cost);
        return;
    }
    LLVMValueRef waiting = waiting_mask(gang, runner->records.mask_index[index]);
    LLVMValueRef bits = LLVMBuildLoad2(gang->builder, gang->word, waiting, "");
    If some = begin_if(gang, LLVMBuildIsNotNull(gang->builder, bits, ""), ODDS_UNKNOWN);
    LLVMBuildStore(gang->builder, LLVMConstNull(gang->word), waiting);
    widen_region(gang, gang->width == 1 ? NULL : mask_from_bits(gang, bits),
                 full_rows || masks_cost);
    end_if(gang, &some, NULL);
}

// The record of the gang that starts at `thread`, given that of the one that starts at 0.
static LLVMValueRef record_at(Gang *gang, LLVMValueRef first, LLVMValueRef thread)
{
    const Records *records = &gang->runner->records;
    if (!records->per_gang)
        return first;
    LLVMValueRef index =
        LLVMBuildLShr(gang->builder, thread, int32(gang->host, __builtin_ctz(gang->columns)), "");
    index = LLVMBuildZExt(gang->builder, index, gang->host->i64, "");
    return LLVMBuildGEP2(gang->builder, LLVMArrayType2(gang->host->i8, records->bytes), first,
                         &index, 1, "");
}

// Runs the gangs that cover `threads` threads. `records` holds the first one's record, and moves
// on.
static void run_line(Gang *gang, size_t index, LLVMValueRef threads, LLVMValueRef records)
{
    LLVMBuilderRef builder = gang->builder;
    Runner *runner = gang->runner;
    LLVMValueRef first = load_local(gang->host, records);
    Repeat loop = begin_repeat(gang, int32(gang->host, 0), "gang");
    runner->first_thread = runner->thread_idx[0] = loop.variable;
    if (runner->variant->layout == LAYOUT_LINEAR) {
        LLVMValueRef row = LLVMBuildUDiv(builder, loop.variable, runner->block_dim[0], "");
        runner->thread_idx[0] = LLVMBuildURem(builder, loop.variable, runner->block_dim[0], "");
        runner->thread_idx[1] = LLVMBuildURem(builder, row, runner->block_dim[1], "");
        runner->thread_idx[2] = LLVMBuildUDiv(builder, row, runner->block_dim[1], "");
    }
    runner->record = record_at(gang, first, loop.variable);
    LLVMBuildStore(builder, threads, runner->limit);
    run_gang(gang, index, LLVMBuildSub(builder, threads, loop.variable, ""));
    LLVMValueRef next = plus(gang, loop.variable, gang->columns);
    LLVMSetNSW(next, true);
    end_repeat(gang, loop, next,
               less(gang, next, smaller(gang, threads, load_local(gang->host, runner->limit))));
    LLVMBuildStore(builder, record_at(gang, first, plus(gang, threads, gang->columns - 1)),
                   records);
}

// Adds `step` to a coordinate, and says whether it wrapped to 0.
static LLVMValueRef advance(const Gang *gang, LLVMValueRef local, LLVMValueRef step,
                            LLVMValueRef size)
{
    LLVMBuilderRef builder = gang->builder;
    LLVMValueRef next = LLVMBuildAdd(builder, load_local(gang->host, local),
                                     LLVMBuildZExt(builder, step, gang->host->i32, ""), "");
    LLVMValueRef wrapped = LLVMBuildICmp(builder, LLVMIntEQ, next, size, "");
    LLVMBuildStore(builder, LLVMBuildSelect(builder, wrapped, int32(gang->host, 0), next, ""),
                   local);
    return wrapped;
}

static void run_block(Gang *gang, size_t index, LLVMValueRef records)
{
    Host *host = gang->host;
    Runner *runner = gang->runner;
    LLVMValueRef rows = LLVMBuildMul(host->builder, runner->block_dim[1], runner->block_dim[2], "");
    if (runner->variant->layout == LAYOUT_LINEAR) {
        run_line(gang, index, LLVMBuildMul(host->builder, rows, runner->block_dim[0], ""), records);
        return;
    }
    LLVMValueRef y = add_local(host, host->i32, "y"), z = add_local(host, host->i32, "z");
    LLVMBuildStore(host->builder, int32(host, 0), y);
    LLVMBuildStore(host->builder, int32(host, 0), z);
    Repeat loop = begin_repeat(gang, rows, "row");
    runner->thread_idx[1] = load_local(host, y);
    runner->thread_idx[2] = load_local(host, z);
    run_line(gang, index, runner->block_dim[0], records);
    advance(gang, z, advance(gang, y, int32(host, gang->rows), runner->block_dim[1]),
            runner->block_dim[2]);
    LLVMValueRef left = LLVMBuildSub(host->builder, loop.variable, int32(host, gang->rows), "");
    end_repeat(gang, loop, left, LLVMBuildIsNotNull(host->builder, left, ""));
}

static void pass_barrier(Gang *gang)
{
    Host *host = gang->host;
    const Runner *runner = gang->runner;
    LLVMBuildStore(host->builder, int32(host, 0), runner->next_barrier);
    LLVMBuildStore(host->builder, load_local(host, runner->votes), runner->last_votes);
    LLVMBuildStore(host->builder, int32(host, 0), runner->votes);
    for (size_t i = 0; i < runner->variant->slots.count; i++) {
        const SlotPlace *place = &runner->records.slots[i];
        if (place->incoming)
            LLVMBuildStore(host->builder, load_local(host, place->outgoing), place->incoming);
    }
}

// Goes to the region after the barrier that the block has reached, or ends the block.
static void go_past_barrier(const Schedule *schedule, bool any)
{
    const Gang *gang = schedule->gang;
    const Runner *runner = gang->runner;
    LLVMValueRef choice = LLVMBuildSwitch(
        gang->builder, load_local(gang->host, runner->next_barrier), schedule->block_end, 2);
    for (size_t i = 1; i < runner->variant->regions.count; i++)
        if ((any || runner->arrives[i]) && !runner->variant->regions.items[i].after_yield)
            LLVMAddCase(choice, int32(gang->host, i), schedule->regions[i]);
}

// For each loop, LLVM studies every branch on the way to it, back as far as the last fork. That is
// quadratic in a long row of regions, so this adds a fork. Both its sides come to nothing.
static void add_fork(const Gang *gang)
{
    LLVMValueRef local = add_local(gang->host, gang->host->i1, "fork");
    LLVMBuildStore(gang->builder, LLVMConstNull(gang->host->i1), local);
    LLVMValueRef unknown = load_local(gang->host, local);
    LLVMSetVolatile(unknown, true);
    If fork = begin_if(gang, unknown, ODDS_UNKNOWN);
    call_intrinsic(gang->builder, "llvm.sideeffect", NULL, NULL);
    end_if(gang, &fork, NULL);
}

static void build_region(const Schedule *schedule, size_t index)
{
    Gang *gang = schedule->gang;
    Host *host = gang->host;
    Runner *runner = gang->runner;
    const Region *region = &runner->variant->regions.items[index];
    LLVMPositionBuilderAtEnd(host->builder, schedule->regions[index]);
    if (index && index % REGIONS_IN_A_ROW == 0)
        add_fork(gang);
    if (region->after_yield)
        LLVMBuildStore(host->builder, LLVMConstNull(host->i1), runner->pending[index]);
    else
        pass_barrier(gang);
    gang->shapes = analyze_region(runner->variant, region);
    gang->values = (Map){.arena = host->arena};
    describe_region(&gang->description, index);
    runner->arrives = arena_array(host->arena, bool, runner->variant->regions.count);

    LLVMValueRef records = add_local(host, host->ptr, "records");
    LLVMBuildStore(
        host->builder,
        offset_pointer(host, LLVMGetParam(runner->function, PARAM_SCRATCH), runner->records.start),
        records);
    runner->block_idx[0] = schedule->first_x;
    if (runner->records.batch == 1) {
        run_block(gang, index, records);
    } else {
        Repeat loop = begin_repeat(gang, schedule->first_x, "batch");
        runner->block_idx[0] = loop.variable;
        run_block(gang, index, records);
        LLVMValueRef next = plus(gang, loop.variable, 1);
        end_repeat(
            gang, loop, next,
            less(gang, next, LLVMBuildAdd(host->builder, schedule->first_x, schedule->batch, "")));
    }

    // Waits take turns. Otherwise the yield that comes first in the kernel resumes first.
    Yielding yielding = runner->variant->kernel->yielding;
    if (yielding == YIELDS_NEVER)
        go_past_barrier(schedule, false);
    else
        LLVMBuildBr(host->builder,
                    schedule->polls[yielding == YIELDS_TO_WAIT && region->after_yield ? index : 0]);
}

// polls[i] resumes the first pending yield after region i. Past the last, the search starts again.
static void build_polls(const Schedule *schedule)
{
    const Gang *gang = schedule->gang;
    Host *host = gang->host;
    const Runner *runner = gang->runner;
    size_t count = runner->variant->regions.count;
    LLVMValueRef any = LLVMConstNull(host->i1);
    for (size_t i = 1; i < count; i++) {
        LLVMPositionBuilderAtEnd(host->builder, schedule->polls[i - 1]);
        if (runner->variant->regions.items[i].after_yield)
            LLVMBuildCondBr(host->builder, load_local(host, runner->pending[i]),
                            schedule->regions[i], schedule->polls[i]);
        else
            LLVMBuildBr(host->builder, schedule->polls[i]);
    }
    LLVMPositionBuilderAtEnd(host->builder, schedule->polls[count - 1]);
    if (runner->variant->kernel->yielding == YIELDS_TO_WAIT) {
        for (size_t i = 1; i < count; i++)
            any = LLVMBuildOr(host->builder, any, load_local(host, runner->pending[i]), "");
        If waiting = begin_if(gang, any, ODDS_UNKNOWN);
        call_support(host, "kcc_pause", "vp", (LLVMValueRef[]){runner->worker});
        jump(gang, schedule->polls[0]);
        end_if(gang, &waiting, NULL);
    }
    go_past_barrier(schedule, true);
}

static void build_regions(Schedule *schedule)
{
    Gang *gang = schedule->gang;
    const Variant *variant = gang->runner->variant;
    size_t count = variant->regions.count;
    bool yields = variant->kernel->yielding != YIELDS_NEVER;
    schedule->regions = arena_array(gang->host->arena, LLVMBasicBlockRef, count);
    schedule->polls = arena_array(gang->host->arena, LLVMBasicBlockRef, count);
    for (size_t i = 0; i < count; i++) {
        schedule->regions[i] = new_block(gang, "region");
        schedule->polls[i] = yields ? new_block(gang, "poll") : NULL;
    }
    schedule->block_end = new_block(gang, "block.end");
    LLVMBuildBr(gang->builder, schedule->regions[0]);
    for (size_t i = 0; i < count; i++)
        build_region(schedule, i);
    if (yields)
        build_polls(schedule);
    LLVMPositionBuilderAtEnd(gang->builder, schedule->block_end);
}

static void build_block_loop(Gang *gang)
{
    Host *host = gang->host;
    LLVMBuilderRef builder = host->builder;
    Runner *runner = gang->runner;
    LLVMValueRef first = LLVMGetParam(runner->function, PARAM_FIRST),
                 end = LLVMGetParam(runner->function, PARAM_END);
    LLVMValueRef place[3], rest = first;
    for (unsigned axis = 0; axis < 3; axis++) {
        LLVMValueRef size = LLVMBuildZExt(builder, runner->grid_dim[axis], host->i64, "");
        place[axis] = add_local(host, host->i32, "block");
        LLVMBuildStore(builder,
                       LLVMBuildTrunc(builder,
                                      axis < 2 ? LLVMBuildURem(builder, rest, size, "") : rest,
                                      host->i32, ""),
                       place[axis]);
        rest = LLVMBuildUDiv(builder, rest, size, "");
    }

    Repeat loop = begin_repeat(gang, LLVMBuildSub(builder, end, first, ""), "block");
    for (unsigned axis = 0; axis < 3; axis++)
        runner->block_idx[axis] = load_local(host, place[axis]);
    Schedule schedule = {.gang = gang, .first_x = runner->block_idx[0], .batch = int32(host, 1)};
    if (runner->records.batch > 1) {
        LLVMValueRef most = LLVMBuildTrunc(
            builder, smaller(gang, loop.variable, int64(host, runner->records.batch)), host->i32,
            "");
        schedule.batch =
            smaller(gang, most, LLVMBuildSub(builder, runner->grid_dim[0], schedule.first_x, ""));
    }
    build_regions(&schedule);

    LLVMValueRef step = schedule.batch;
    for (unsigned axis = 0; axis < 3; axis++)
        step = advance(gang, place[axis], step, runner->grid_dim[axis]);
    LLVMValueRef left = LLVMBuildSub(builder, loop.variable,
                                     LLVMBuildZExt(builder, schedule.batch, host->i64, ""), "");
    end_repeat(gang, loop, left, LLVMBuildIsNotNull(builder, left, ""));
    LLVMBuildRetVoid(builder);
}

Runner *build_runner(Variant *variant)
{
    const Kernel *kernel = variant->kernel;
    Host *host = kernel->host;
    bool full_rows = variant->layout == LAYOUT_FULL_ROWS;
    const char *name =
        arena_format(host->arena, "%s.%s", kernel->symbol, full_rows ? "full" : "ragged");
    Runner *runner = arena_new(host->arena, Runner);
    *runner =
        (Runner){.variant = variant, .function = declare_function(host->module, name, "vppppll")};
    LLVMSetLinkage(runner->function, LLVMInternalLinkage);
    add_attribute(runner->function, "nounwind", 0);
    add_attribute(runner->function, "uwtable", 2);
    add_param_attribute(runner->function, PARAM_SCRATCH, "noalias");
    add_param_attribute(runner->function, PARAM_DYNAMIC_SHARED, "noalias");

    bool unrolls = full_rows && !host->cpu->last_resort && enabled(host, OPT_UNROLLED_LANES);
    Gang gang = {.host = host,
                 .builder = host->builder,
                 .runner = runner,
                 .width = variant->width,
                 .rows = variant->rows,
                 .columns = variant->width / variant->rows,
                 .unrolled_lanes = unrolls ? MAX_UNROLLED_LANES : 0,
                 .word = variant->width > 32 ? host->i64 : host->i32,
                 .reports = variant->is_first && host->job->options->report};
    LLVMPositionBuilderAtEnd(host->builder, append_block(host, runner->function, "entry"));
    LLVMSetCurrentDebugLocation2(host->builder, NULL);
    gang.description = describe_runner(kernel, runner->function);
    build_prologue(&gang);
    build_block_loop(&gang);
    return runner;
}
