// Builds the loops around a kernel's regions: over blocks, over regions and over gangs.

#include "backends/host/runner/runner.h"

#include "backends/host/support/strays.h"
#include "backends/host/widen/control.h"
#include "backends/host/widen/forms.h"
#include "runtime/host_abi.h"

#include <stddef.h>

enum {
    REGIONS_IN_A_ROW = 8 // see add_fork
};

typedef struct {
    Runner *runner;
    LLVMValueRef first_x, batch; // the blocks that are running, along one row of the grid
    LLVMBasicBlockRef *regions;  // where each starts
    Yields yields;
    LLVMBasicBlockRef strays; // chooses among threads at different barriers, or NULL
    LLVMBasicBlockRef block_end;
} Schedule;

static void build_prologue(Runner *runner)
{
    Host *host = runner->host;
    LLVMValueRef launch = LLVMGetParam(runner->entry.function, PARAM_LAUNCH);
    runner->worker = LLVMGetParam(runner->entry.function, PARAM_WORKER);
    for (unsigned axis = 0; axis < 3; axis++) {
        runner->grid_dim[axis] =
            load_at(host, host->i32, launch, offsetof(kcc_host_launch, grid_dim) + 4 * axis);
        runner->block_dim[axis] =
            load_at(host, host->i32, launch, offsetof(kcc_host_launch, block_dim) + 4 * axis);
    }
    if (runner->variant->kernel->is_twin) {
        runner->block_dim[1] = runner->block_dim[0];
        runner->block_dim[0] = int32(host, runner->simd->width);
    }
    load_entry(runner->variant->kernel, &runner->entry);
    runner->around.params = runner->entry.params;

    runner->progress = add_local(host, host->i1, "progress");
    runner->wait_place = add_local(host, host->ptr, "wait.place");
    LLVMBuildStore(host->builder, LLVMConstAllOnes(host->i1), runner->progress);
    runner->records_end = add_local(host, host->ptr, "records.end");
    runner->has_strays = add_local(host, host->i1, "has.strays");
    LLVMBuildStore(host->builder, LLVMConstNull(host->i1), runner->has_strays);
    LLVMValueRef *counters[] = {&runner->next_barrier, &runner->votes, &runner->last_votes,
                                &runner->limit, &runner->runs};
    for (size_t i = 0; i < countof(counters); i++) {
        *counters[i] = add_local(host, host->i32, "");
        LLVMBuildStore(host->builder, int32(host, 0), *counters[i]);
    }
    runner->pending = arena_array(host->arena, LLVMValueRef, runner->variant->regions.count);
    for (size_t i = 0; i < runner->variant->regions.count; i++)
        runner->pending[i] = add_region_state(runner, host->i1, "pending");
    lay_out_records(runner);
    Log *log = &runner->around.log;
    *log = (Log){runner->worker, LLVMGetParam(runner->entry.function, PARAM_SCRATCH),
                 add_local(host, host->ptr, "log")};
    LLVMBuildStore(host->builder, log->start, log->cursor);
}

static LLVMValueRef less(const Runner *runner, LLVMValueRef a, LLVMValueRef b)
{
    return LLVMBuildICmp(runner->builder, LLVMIntULT, a, b, "");
}

static LLVMValueRef smaller(const Runner *runner, LLVMValueRef a, LLVMValueRef b)
{
    return call_intrinsic(runner->builder, "llvm.umin", LLVMTypeOf(a), (LLVMValueRef[]){a, b});
}

static LLVMValueRef plus(const Runner *runner, LLVMValueRef value, int64_t amount)
{
    return LLVMBuildNUWAdd(runner->builder, value, int_constant(LLVMTypeOf(value), amount), "");
}

// Runs the region for the current gang, whose first `lanes` lanes exist.
static void run_gang(Runner *runner, size_t index, LLVMValueRef lanes)
{
    if (index == 0 && runner->records.masks)
        LLVMBuildMemSet(runner->builder, waiting_mask(runner, 0), LLVMConstNull(runner->host->i8),
                        int64(runner->host, sizeof(uint64_t) * runner->records.masks),
                        sizeof(uint64_t));
    bool full_rows = runner->variant->layout == LAYOUT_FULL_ROWS;
    // Even in a ragged block, most gangs are full.
    bool masks_cost = !runner->host->cpu->mask_registers;
    if (!runner->variant->regions.items[index].partial) {
        LLVMValueRef mask =
            full_rows ? NULL
                      : LLVMBuildICmp(runner->builder, LLVMIntSLT, lane_numbers(runner->simd),
                                      splat(runner->simd, lanes), "");
        begin_run(runner, index, mask);
        widen_function(runner->gang, mask, masks_cost);
        return;
    }
    LLVMValueRef waiting = waiting_mask(runner, runner->records.mask_index[index]);
    LLVMValueRef bits = LLVMBuildLoad2(runner->builder, runner->simd->word, waiting, "");
    If some = begin_if(runner->host, LLVMBuildIsNotNull(runner->builder, bits, ""), ODDS_UNKNOWN);
    bits = resume_lanes(runner, index, bits);
    If resumed =
        begin_if(runner->host, LLVMBuildIsNotNull(runner->builder, bits, ""), ODDS_UNKNOWN);
    LLVMValueRef mask = runner->simd->width == 1 ? NULL : mask_from_bits(runner->simd, bits);
    begin_run(runner, index, mask);
    // Lanes that meet are seldom a whole warp, and never in a hurry.
    widen_function(runner->gang, mask,
                   (full_rows || masks_cost) &&
                       runner->variant->regions.items[index].yield != YIELD_TO_MEET);
    end_if(runner->host, &resumed, NULL);
    end_if(runner->host, &some, NULL);
}

// The record of the gang that starts at `thread`, given that of the one that starts at 0.
static LLVMValueRef record_at(Runner *runner, LLVMValueRef first, LLVMValueRef thread)
{
    const Records *records = &runner->records;
    if (!records->per_gang)
        return first;
    LLVMValueRef index = LLVMBuildLShr(
        runner->builder, thread, int32(runner->host, __builtin_ctz(runner->simd->columns)), "");
    index = LLVMBuildZExt(runner->builder, index, runner->host->i64, "");
    return LLVMBuildGEP2(runner->builder, LLVMArrayType2(runner->host->i8, records->bytes), first,
                         &index, 1, "");
}

// Runs the gangs that cover `threads` threads. `records` holds the first one's record, and moves
// on.
static void run_line(Runner *runner, size_t index, LLVMValueRef threads, LLVMValueRef records)
{
    LLVMBuilderRef builder = runner->builder;
    LLVMValueRef first = load_local(runner->host, records);
    LLVMValueRef start = LLVMBuildAnd(builder, runner->skipped,
                                      int32(runner->host, -(int64_t)runner->simd->columns), "");
    Repeat loop = begin_repeat(runner->host, start, "gang");
    runner->first_thread = runner->thread_idx[0] = loop.variable;
    if (runner->variant->layout == LAYOUT_LINEAR) {
        LLVMValueRef row = LLVMBuildUDiv(builder, loop.variable, runner->block_dim[0], "");
        runner->thread_idx[0] = LLVMBuildURem(builder, loop.variable, runner->block_dim[0], "");
        runner->thread_idx[1] = LLVMBuildURem(builder, row, runner->block_dim[1], "");
        runner->thread_idx[2] = LLVMBuildUDiv(builder, row, runner->block_dim[1], "");
    }
    runner->record = record_at(runner, first, loop.variable);
    LLVMBuildStore(builder, threads, runner->limit);
    run_gang(runner, index, LLVMBuildSub(builder, threads, loop.variable, ""));
    LLVMValueRef next = plus(runner, loop.variable, runner->simd->columns);
    LLVMSetNSW(next, true);
    end_repeat(
        runner->host, loop, next,
        less(runner, next, smaller(runner, threads, load_local(runner->host, runner->limit))));
    LLVMBuildStore(builder,
                   record_at(runner, first, plus(runner, threads, runner->simd->columns - 1)),
                   records);
}

// Adds `step` to a coordinate, and says whether it wrapped to 0.
static LLVMValueRef advance(const Runner *runner, LLVMValueRef local, LLVMValueRef step,
                            LLVMValueRef size)
{
    LLVMBuilderRef builder = runner->builder;
    LLVMValueRef next = LLVMBuildAdd(builder, load_local(runner->host, local),
                                     LLVMBuildZExt(builder, step, runner->host->i32, ""), "");
    LLVMValueRef wrapped = LLVMBuildICmp(builder, LLVMIntEQ, next, size, "");
    LLVMBuildStore(builder, LLVMBuildSelect(builder, wrapped, int32(runner->host, 0), next, ""),
                   local);
    return wrapped;
}

static void run_block(Runner *runner, size_t index, LLVMValueRef records)
{
    Host *host = runner->host;
    LLVMValueRef rows = LLVMBuildMul(host->builder, runner->block_dim[1], runner->block_dim[2], "");
    if (runner->variant->layout == LAYOUT_LINEAR) {
        run_line(runner, index, LLVMBuildMul(host->builder, rows, runner->block_dim[0], ""),
                 records);
        return;
    }
    LLVMValueRef y = add_local(host, host->i32, "y"), z = add_local(host, host->i32, "z");
    LLVMBuildStore(host->builder, int32(host, 0), y);
    LLVMBuildStore(host->builder, int32(host, 0), z);
    Repeat loop = begin_repeat(runner->host, rows, "row");
    runner->thread_idx[1] = load_local(host, y);
    runner->thread_idx[2] = load_local(host, z);
    run_line(runner, index,
             runner->variant->kernel->joined
                 ? LLVMBuildAdd(host->builder, runner->skipped, runner->together, "")
                 : runner->block_dim[0],
             records);
    advance(runner, z, advance(runner, y, int32(host, runner->simd->rows), runner->block_dim[1]),
            runner->block_dim[2]);
    LLVMValueRef left =
        LLVMBuildSub(host->builder, loop.variable, int32(host, runner->simd->rows), "");
    end_repeat(runner->host, loop, left, LLVMBuildIsNotNull(host->builder, left, ""));
}

static void pass_barrier(Runner *runner)
{
    Host *host = runner->host;
    LLVMBuildStore(host->builder, int32(host, 0), runner->next_barrier);
    LLVMBuildStore(host->builder, load_local(host, runner->votes), runner->last_votes);
    LLVMBuildStore(host->builder, int32(host, 0), runner->votes);
    for (size_t i = 0; i < runner->variant->slots.count; i++) {
        const SlotPlace *place = &runner->records.slots[i];
        if (place->incoming)
            LLVMBuildStore(host->builder, load_local(host, place->outgoing), place->incoming);
    }
}

static void switch_to_region(const Schedule *schedule, LLVMValueRef index, bool any)
{
    const Runner *runner = schedule->runner;
    LLVMValueRef choice = LLVMBuildSwitch(runner->builder, index, schedule->block_end, 2);
    for (size_t i = 1; i < runner->variant->regions.count; i++)
        if ((any || runner->arrives[i]) && !runner->variant->regions.items[i].yield)
            LLVMAddCase(choice, int32(runner->host, i), schedule->regions[i]);
}

// Goes to the region after the barrier that the block has reached, or ends the block.
static void go_past_barrier(const Schedule *schedule, bool any)
{
    Host *host = schedule->runner->host;
    if (schedule->strays) {
        LLVMBasicBlockRef together = new_block(host, "together");
        LLVMBuildCondBr(host->builder, load_local(host, schedule->runner->has_strays),
                        schedule->strays, together);
        LLVMPositionBuilderAtEnd(host->builder, together);
    }
    switch_to_region(schedule, load_local(host, schedule->runner->next_barrier), any);
}

static LLVMValueRef records_start(const Runner *runner)
{
    return offset_pointer(runner->host, LLVMGetParam(runner->entry.function, PARAM_SCRATCH),
                          (int64_t)runner->records.start);
}

static void build_choice_of_strays(const Schedule *schedule)
{
    const Runner *runner = schedule->runner;
    Host *host = runner->host;
    LLVMPositionBuilderAtEnd(host->builder, schedule->strays);
    LLVMValueRef args[] = {records_start(runner), load_local(host, runner->records_end),
                           int64(host, (int64_t)runner->records.bytes),
                           int64(host, (int64_t)runner->records.strays_offset),
                           load_local(host, runner->next_barrier)};
    LLVMValueRef answer = call_support(host, "kcc_choose_strays", "ipplli", args);
    LLVMValueRef more = int32(host, KCC_MORE_STRAYS);
    LLVMBuildStore(host->builder, LLVMBuildICmp(host->builder, LLVMIntUGE, answer, more, ""),
                   runner->has_strays);
    switch_to_region(schedule, LLVMBuildURem(host->builder, answer, more, ""), true);
}

// For each loop, LLVM studies every branch on the way to it, back as far as the last fork. That is
// quadratic in a long row of regions, so this adds a fork. Both its sides come to nothing.
static void add_fork(const Runner *runner)
{
    LLVMValueRef local = add_local(runner->host, runner->host->i1, "fork");
    LLVMBuildStore(runner->builder, LLVMConstNull(runner->host->i1), local);
    LLVMValueRef unknown = load_local(runner->host, local);
    LLVMSetVolatile(unknown, true);
    If fork = begin_if(runner->host, unknown, ODDS_UNKNOWN);
    call_intrinsic(runner->builder, "llvm.sideeffect", NULL, NULL);
    end_if(runner->host, &fork, NULL);
}

static void build_region(const Schedule *schedule, size_t index)
{
    Runner *runner = schedule->runner;
    Host *host = runner->host;
    const Region *region = &runner->variant->regions.items[index];
    LLVMPositionBuilderAtEnd(host->builder, schedule->regions[index]);
    if (index && index % REGIONS_IN_A_ROW == 0)
        add_fork(runner);
    if (region->yield)
        begin_after_yield(runner, &schedule->yields, index);
    else
        pass_barrier(runner);
    runner->gang = new_gang(runner->simd, &runner->around, shapes_of_region(region));
    describe_region(&runner->around.description, index);
    runner->arrives = arena_array(host->arena, bool, runner->variant->regions.count);

    LLVMValueRef records = add_local(host, host->ptr, "records");
    LLVMBuildStore(host->builder, records_start(runner), records);
    runner->block_idx[0] = schedule->first_x;
    if (runner->records.batch == 1) {
        run_block(runner, index, records);
    } else {
        Repeat loop = begin_repeat(runner->host, schedule->first_x, "batch");
        runner->block_idx[0] = loop.variable;
        run_block(runner, index, records);
        LLVMValueRef next = plus(runner, loop.variable, 1);
        end_repeat(runner->host, loop, next,
                   less(runner, next,
                        LLVMBuildAdd(host->builder, schedule->first_x, schedule->batch, "")));
    }

    if (schedule->strays && index == 0)
        LLVMBuildStore(host->builder, load_local(host, records), runner->records_end);
    if (runner->variant->kernel->yields)
        LLVMBuildBr(host->builder, schedule->yields.choice);
    else
        go_past_barrier(schedule, false);
}

static void build_regions(Schedule *schedule)
{
    Runner *runner = schedule->runner;
    const Variant *variant = runner->variant;
    size_t count = variant->regions.count;
    schedule->regions = arena_array(runner->host->arena, LLVMBasicBlockRef, count);
    for (size_t i = 0; i < count; i++)
        schedule->regions[i] = new_block(runner->host, "region");
    if (variant->kernel->yields)
        schedule->yields = prepare_yields(runner, schedule->regions);
    schedule->strays = runner->records.strays_offset ? new_block(runner->host, "strays") : NULL;
    schedule->block_end = new_block(runner->host, "block.end");
    LLVMBuildBr(runner->builder, schedule->regions[0]);
    for (size_t i = 0; i < count; i++)
        build_region(schedule, i);
    if (variant->kernel->yields) {
        build_choice_of_yield(runner, &schedule->yields);
        go_past_barrier(schedule, true);
    }
    if (schedule->strays)
        build_choice_of_strays(schedule);
    LLVMPositionBuilderAtEnd(runner->builder, schedule->block_end);
}

// How many blocks run together, if the grid's row and the worker's share have so many.
static LLVMValueRef most_in_batch(const Runner *runner)
{
    const Kernel *kernel = runner->variant->kernel;
    Host *host = runner->host;
    if (!kernel->joined)
        return int32(host, kernel->is_twin ? runner->simd->width : runner->records.batch);
    LLVMValueRef length = runner->block_dim[0];
    LLVMValueRef most =
        LLVMBuildUDiv(host->builder, plus(runner, length, kernel->joined - 1), length, "");
    if (!kernel->pitch)
        return most;
    LLVMValueRef adjacent =
        LLVMBuildICmp(host->builder, LLVMIntEQ, length, int32(host, kernel->pitch), "");
    return LLVMBuildSelect(host->builder, adjacent, most, int32(host, 1), "");
}

static void measure_batch(Runner *runner, const Schedule *schedule)
{
    const Kernel *kernel = runner->variant->kernel;
    Host *host = runner->host;
    runner->skipped = int32(host, 0);
    runner->together = schedule->batch;
    if (!kernel->joined)
        return;
    LLVMValueRef pitch = kernel->pitch ? int32(host, kernel->pitch) : runner->block_dim[0];
    runner->skipped =
        LLVMBuildAnd(host->builder, LLVMBuildMul(host->builder, schedule->first_x, pitch, ""),
                     int32(host, MAX_WIDTH - 1), "");
    runner->together = LLVMBuildMul(host->builder, schedule->batch, runner->block_dim[0], "");
}

static void build_block_loop(Runner *runner)
{
    Host *host = runner->host;
    LLVMBuilderRef builder = host->builder;
    LLVMValueRef first = LLVMGetParam(runner->entry.function, PARAM_FIRST),
                 end = LLVMGetParam(runner->entry.function, PARAM_END);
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

    LLVMValueRef longest = LLVMBuildZExt(builder, most_in_batch(runner), host->i64, "");
    Repeat loop = begin_repeat(runner->host, LLVMBuildSub(builder, end, first, ""), "block");
    for (unsigned axis = 0; axis < 3; axis++)
        runner->block_idx[axis] = load_local(host, place[axis]);
    Schedule schedule = {
        .runner = runner, .first_x = runner->block_idx[0], .batch = int32(host, 1)};
    if (longest != int64(host, 1)) {
        LLVMValueRef most =
            LLVMBuildTrunc(builder, smaller(runner, loop.variable, longest), host->i32, "");
        schedule.batch =
            smaller(runner, most, LLVMBuildSub(builder, runner->grid_dim[0], schedule.first_x, ""));
    }
    measure_batch(runner, &schedule);
    build_regions(&schedule);

    LLVMValueRef step = schedule.batch;
    for (unsigned axis = 0; axis < 3; axis++)
        step = advance(runner, place[axis], step, runner->grid_dim[axis]);
    LLVMValueRef left = LLVMBuildSub(builder, loop.variable,
                                     LLVMBuildZExt(builder, schedule.batch, host->i64, ""), "");
    end_repeat(runner->host, loop, left, LLVMBuildIsNotNull(builder, left, ""));
    if (runner->variant->kernel->logs)
        apply_log(host, &runner->around.log);
    LLVMBuildRetVoid(builder);
}

void build_runner(Variant *variant)
{
    const Kernel *kernel = variant->kernel;
    Host *host = kernel->host;
    const Copies *copies = host->costs.copies;
    bool full_rows = variant->is_first && variant->layout == LAYOUT_FULL_ROWS;
    Runner *runner = variant->runner = arena_new(host->arena, Runner);
    *runner = (Runner){host, host->builder, new_simd(host, variant->width, variant->rows),
                       .variant = variant,
                       .entry = begin_entry(kernel, kernel->is_twin ? "blocks"
                                                    : full_rows     ? "full"
                                                                    : "ragged")};
    runner->around = (Surroundings){
        runner,
        widen_operation,
        .description = describe_runner(kernel, runner->entry.function),
        .shared = kernel->shared.items,
        .lockstep = kernel->lockstep,
        .ragged = !full_rows,
        .vast = kernel->vast,
        .report = variant->is_first ? start_report(host, &variant->cfg) : NULL,
        .unrolled_lanes = full_rows && !kernel->vast && enabled(host, OPT_UNROLLED_LANES)
                              ? copies->unrolled_lanes
                              : 0,
        .unmasked = full_rows && !kernel->vast ? copies->most_unmasked : copies->ragged_unmasked,
    };
    unsigned registers = (variant->width * sizeof(float) - 1) / host->cpu->register_bytes + 1;
    unsigned budget = variant->is_first ? copies->optimized
                      : kernel->vast    ? 0
                                        : copies->ragged_optimized;
    add_string_attribute(runner->entry.function, BUDGET_ATTRIBUTE,
                         arena_format(host->arena, "%u", budget / registers));
    build_prologue(runner);
    build_block_loop(runner);
    finish_report(runner->around.report);
    for (size_t i = 0; i < variant->regions.count; i++)
        LLVMDeleteFunction(variant->regions.items[i].function);
}
