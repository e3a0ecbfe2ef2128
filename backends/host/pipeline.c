// The host back end: its passes, in order. The lists nest, from the innermost down to the
// program's.

#include "backends/host/analysis/calls.h"
#include "backends/host/runner/runner.h"
#include "backends/host/scalar/ptx.h"
#include "lib/ir/division.h"
#include "lib/ir/lockstep.h"
#include "lib/ir/restrict.h"
#include "lib/ptx/ptx.h"

#include <string.h>

static const Pass(Region) REGION_PASSES[] = {
    {"extract-region", extract_region, PASS_FOUNDATION},
    {"sink-saves", sink_saves, PASS_ORDINARY},
    {"version-strides", version_strides, PASS_ORDINARY},
    {"pin-thread", pin_thread, PASS_ORDINARY},
    {"limit-gangs", limit_gangs, PASS_ORDINARY},
    {"order-chains", order_chains, PASS_READS_ONLY},
};

static void compile_regions(Variant *variant)
{
    Host *host = variant->kernel->host;
    for (size_t i = 0; i < variant->regions.count; i++) {
        Region *region = &variant->regions.items[i];
        run_pass_list(&host->runner, REGION_PASSES, region, host->module, region->function);
    }
}

static const Pass(Variant) VARIANT_PASSES[] = {
    {"yield-at-meetings", yield_at_meetings, PASS_ORDINARY},
    {"yield-at-joins", yield_at_joins, PASS_ORDINARY},
    {"choose-lanes", choose_lanes, PASS_FOUNDATION | PASS_READS_ONLY},
    {"find-regions", find_regions, PASS_FOUNDATION},
    {"assign-slots", assign_slots, PASS_FOUNDATION | PASS_READS_ONLY},
    {"share-slots", share_slots, PASS_READS_ONLY},
    {"regions", compile_regions, PASS_FOUNDATION},
    {"widen", build_runner, PASS_FOUNDATION},
};

static const Variant *compile_variant(Kernel *kernel, Layout layout, bool is_first)
{
    Host *host = kernel->host;
    Variant *variant = arena_new(host->arena, Variant);
    *variant = (Variant){kernel, layout, .is_first = is_first};
    run_pass_list(&host->runner, VARIANT_PASSES, variant, host->module,
                  variant->runner ? variant->runner->entry.function : kernel->function);
    return variant;
}

static void compile_variants(Kernel *kernel)
{
    if (kernel->plain) {
        build_plain_entry(kernel);
        return;
    }
    Layout general = kernel->lockstep ? LAYOUT_LINEAR : LAYOUT_RAGGED_ROWS;
    const Variant *first =
        compile_variant(kernel, is_worth_specializing(kernel) ? LAYOUT_FULL_ROWS : general, true);
    kernel->runner = first->runner;
    if (kernel->is_twin)
        return;
    bool suits_any_block =
        first->layout == general || first->width == 1 || (kernel->joined && first->rows == 1);
    const Variant *second =
        first->runner && !suits_any_block ? compile_variant(kernel, general, false) : first;
    if (second->runner)
        build_planner(first, second);
}

static void compile_twin(Kernel *kernel);

static const Pass(Kernel) KERNEL_PASSES[] = {
    {"survey", survey, PASS_FOUNDATION | PASS_READS_ONLY},
    {"blocks-as-lanes", blocks_as_lanes, PASS_ORDINARY},
    {"twin", compile_twin, PASS_MID_EDIT},
    {"join-blocks", join_blocks, PASS_ORDINARY},
    {"walk-rows", walk_rows, PASS_ORDINARY},
    {"choose-width", choose_width, PASS_FOUNDATION | PASS_READS_ONLY},
    {"place-memory", place_memory, PASS_FOUNDATION},
    {"sink-addresses", sink_addresses, PASS_ORDINARY},
    {"prefetch-ahead", prefetch_ahead, PASS_ORDINARY},
    {"yield-in-waits", yield_in_waits, PASS_ORDINARY},
    {"log-atomics", log_atomics, PASS_ORDINARY},
    {"yield-in-sweeps", yield_in_sweeps, PASS_ORDINARY},
    {"variants", compile_variants, PASS_FOUNDATION | PASS_MID_EDIT},
};

static void compile_twin(Kernel *kernel)
{
    Kernel *twin = kernel->twin;
    if (!twin)
        return;
    run_pass_list(&kernel->host->runner, KERNEL_PASSES, twin, kernel->host->module, twin->function);
    LLVMDeleteFunction(twin->function);
}

static void compile_kernels(Host *host)
{
    for_each_function (function, host->module) {
        if (!is_kernel(function))
            continue;
        Kernel *kernel = arena_new(host->arena, Kernel);
        *kernel = (Kernel){
            .host = host,
            .function = function,
            .location = location_of(function),
            .plain = is_plain(function),
            .symbol = arena_format(host->arena, "%s", name_of(function) + strlen(KERNEL_PREFIX))};
        list_push(host->arena, host->kernels, kernel);
        run_function_passes(function, "early-cse,dce", host->machine);
        normalize(host, function);
        run_pass_list(&host->runner, KERNEL_PASSES, kernel, host->module, function);
    }
    for (size_t i = 0; i < host->kernels.count; i++)
        LLVMDeleteFunction(host->kernels.items[i]->function);
}

static const Pass(Host) PART_PASSES[] = {
    {"kernels", compile_kernels, PASS_FOUNDATION},
    {"widen-callees", widen_callees, PASS_FOUNDATION},
    {"finish-debug-info", finish_debug_info, PASS_ORDINARY},
    {"tidy", tidy, PASS_VERIFIED},
    {"pack-arithmetic", pack_arithmetic, PASS_ORDINARY},
    {"narrow-integers", narrow_integers, PASS_ORDINARY},
    {"lower-packs", lower_packs, PASS_ORDINARY},
    {"lower-extremes", lower_extremes, PASS_ORDINARY},
    {"use-extensions", use_extensions, PASS_ORDINARY},
    {"lower-dots", lower_dots, PASS_ORDINARY},
    {"protect-extremes", protect_extremes, PASS_ORDINARY},
    {"unpack-masks", unpack_masks, PASS_ORDINARY},
    {"generate-code", generate_code, PASS_MID_EDIT},
};

static void compile_part(Host *part)
{
    run_pass_list(&part->runner, PART_PASSES, part, part->module, NULL);
}

static void compile_parts(Host *host)
{
    compile_in_parts(host, compile_part);
}

static bool lets_others_write(LLVMValueRef inst)
{
    return involves_others(inst) && !placeholder_of(inst);
}

// Unlike a GPU, the host also gives it up for relaxed atomics, in whose loops other threads run.
static void drop_restrict(Host *host)
{
    limit_restrict(host->module, lets_others_write, false);
}

static void guard_division(Host *host)
{
    guard_divisions(host->module, true);
}

static void keep_lockstep(Host *host)
{
    mark_lockstep(host->module, declare_operation(host, OP_IN_STEP));
}

static const Pass(Host) PROGRAM_PASSES[] = {
    {"take-ptx", take_ptx, PASS_ORDINARY},
    {"restrict", drop_restrict, PASS_ORDINARY},
    {"retarget", retarget, PASS_FOUNDATION},
    {"lower-allocas", lower_allocas, PASS_ORDINARY},
    {"mark-lines", mark_lines, PASS_ORDINARY},
    {"guard-division", guard_division, PASS_ORDINARY},
    {"keep-lockstep", keep_lockstep, PASS_ORDINARY},
    {"inline-calls", inline_calls, PASS_ORDINARY},
    {"inline-tiles", inline_tiles, PASS_ORDINARY},
    {"settle-ptx", settle_ptx, PASS_ORDINARY},
    {"instrument", instrument, PASS_ORDINARY},
    {"keep-variables", keep_variables, PASS_ORDINARY},
    {"limit-unrolling", limit_unrolling, PASS_ORDINARY},
    {"simplify", simplify, PASS_ORDINARY},
    {"specialize-strides", specialize_strides, PASS_ORDINARY},
    {"lower-strides", lower_strides, PASS_ORDINARY},
    {"resolve-spaces", resolve_spaces, PASS_ORDINARY},
    {"reject-gpu-only", reject_gpu_only, PASS_ORDINARY},
    {"expand-saturation", expand_saturation, PASS_ORDINARY},
    {"split-fma", split_fma, PASS_ORDINARY},
    {"lower-services", lower_services, PASS_ORDINARY},
    {"choose-calls", choose_calls, PASS_FOUNDATION},
    {"order-rereads", order_rereads, PASS_ORDINARY},
    {"jam-loops", jam_loops, PASS_ORDINARY},
    {"restore-extensions", restore_extensions, PASS_ORDINARY},
    {"narrow-indices", narrow_indices, PASS_ORDINARY},
    {"choose-executor", choose_executor, PASS_ORDINARY},
    {"call-executor", call_executor, PASS_ORDINARY},
    {"pass-context", pass_context, PASS_ORDINARY},
    {"parts", compile_parts, PASS_FOUNDATION | PASS_MID_EDIT},
    {"link", write_image, PASS_MID_EDIT},
};

static bool compile(Job *job)
{
    Host *host = open_host(job);
    run_pass_list(&host->runner, PROGRAM_PASSES, host, host->module, NULL);
    close_host(host);
    return !job->diagnostics.errors;
}

static bool knows_arch(const char *arch)
{
    return find_cpu(arch) != NULL;
}

static bool knows_switch(const char *word)
{
    return parse_switch(&(Switches){0}, word);
}

static Words pass_names(Arena *arena)
{
    Words names = {0};
    list_passes(arena, names, "", PROGRAM_PASSES);
    list_passes(arena, names, "", PART_PASSES);
    list_passes(arena, names, "", KERNEL_PASSES);
    list_passes(arena, names, "", VARIANT_PASSES);
    list_passes(arena, names, "", REGION_PASSES);
    return names;
}

const Backend host_backend = {"cpu",      knows_arch,         knows_switch,
                              pass_names, initialize_targets, compile};
