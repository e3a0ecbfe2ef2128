// The processors that host images are made for.

#include "backends/host/host.h"
#include "backends/host/support/extensions.h"

#include <assert.h>
#include <limits.h>
#include <string.h>

#define X86 "x86_64-unknown-linux-gnu"

static const Cycles CYCLES = {
    .scalar_operation = 0.3,
    .scalar_access = 0.5,
    .gathered_access = 1.3,
    .scalar_choice = 2,
    .chased_load = 4,
    .lone_operation = 4,
    .locked_atomic = 20,
    .streamed_byte = 0.1,
    .marched_byte = 0.3,
    .vector_operation = 0.5,
};

static const Tradeoffs TRADEOFFS = {
    .spare_registers = 8,
    .long_chain = 16,
    .busy_kernel = 1500,
    .harmless_arm = 12,
    .recomputed = 24,
    .window_sparsity = 4,
    .permutations = 8,
    .walked_bytes = 32,
    .log_bytes = 128 << 10,
    .batch = 16,
    .batched_record = 1024,
};

// So seldom chosen that short code matters more than speed.
static const Copies FEW_COPIES = {
    .specialized_warps = 300,
    .optimized = 1000,
    .ragged_optimized = 300,
    .unrolled_kernel = 400,
    .vast_kernel = 1000,
    .unrolled_loop = 64,
    .shuffled = 8,
    .ragged_shuffled = 8,
    .ragged_width = 1,
    .least_unmasked = 300,
    .most_unmasked = 300,
};

static const Copies USUAL_COPIES = {
    .specialized_warps = UINT_MAX,
    .optimized = UINT_MAX,
    .ragged_optimized = 10000,
    .unrolled_kernel = 1000,
    .unrolled_arrays = 1400,
    .vast_kernel = 2500,
    .inlined_tiles = 10000,
    .unrolled_loop = 64,
    .shuffled = UINT_MAX,
    .ragged_shuffled = 8,
    .ragged_width = 8,
    .unmasked_times = 2,
    .least_unmasked = 300,
    .most_unmasked = 3000,
    .ragged_unmasked = 300,
    .unrolled_lanes = 512,
    .versioned_body = 120,
    .jammed_nest = 120,
    .walking_loop = 256,
    .tile_steps = 8,
    .blocks_ahead = 4,
    .turns_ahead = 2,
    .twin_bytes = 256 << 10,
    .several_rows = true,
    .cold_calls = true,
};

static const Cpu CPUS[] = {
    {"x86-64", X86, "x86-64", "+cx16", .registers = 16, .register_bytes = 16, .width = 8,
     .costs = {&CYCLES, &TRADEOFFS, &FEW_COPIES}},
    {"x86-64-v3", X86, "x86-64-v3", "", .registers = 16, .register_bytes = 32, .width = 32,
     .permutes = true, .masked_moves = true, .fma = true, .half = true, .extensions = "+avxvnni",
     .extension_bits = KCC_AVX_VNNI, .costs = {&CYCLES, &TRADEOFFS, &USUAL_COPIES}},
    {"x86-64-v4", X86, "x86-64-v4", "-prefer-256-bit", .registers = 32, .register_bytes = 64,
     .width = 32, .mask_registers = true, .wide_permutes = true, .masked_moves = true, .fma = true,
     .half = true, .extensions = "-prefer-256-bit,+avx512vnni,+avx512vpopcntdq",
     .extension_bits = KCC_AVX512_VNNI | KCC_AVX512_POPCOUNT,
     .costs = {&CYCLES, &TRADEOFFS, &USUAL_COPIES}},
    {"aarch64", "aarch64-unknown-linux-gnu", "generic", "+neon,-outline-atomics", .registers = 32,
     .register_bytes = 16, .width = 16, .fma = true, .half = true, .arm = true,
     .costs = {&CYCLES, &TRADEOFFS, &USUAL_COPIES}},
};

const Cpu *find_cpu(const char *arch)
{
    for (size_t i = 0; i < countof(CPUS); i++)
        if (strcmp(arch, CPUS[i].arch) == 0)
            return &CPUS[i];
    return NULL;
}

const Cpu *imitate_avx512(Arena *arena, const Cpu *cpu)
{
    const Cpu *model = find_cpu("x86-64-v4");
    Cpu *imitation = arena_new(arena, Cpu);
    *imitation = *cpu;
    imitation->registers = model->registers;
    imitation->register_bytes = model->register_bytes;
    imitation->width = model->width;
    imitation->mask_registers = imitation->masked_moves = true;
    imitation->extensions = NULL;
    imitation->costs = model->costs;
    return imitation;
}

void initialize_targets(void)
{
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeX86AsmParser();
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
    LLVMInitializeAArch64AsmParser();
    set_llvm_options();
}

LLVMTargetMachineRef create_machine(const Cpu *cpu, LLVMCodeGenOptLevel level)
{
    LLVMTargetRef target = NULL;
    LLVMGetTargetFromTriple(cpu->triple, &target, NULL);
    assert(target);
    return LLVMCreateTargetMachine(target, cpu->triple, cpu->name, cpu->features, level,
                                   LLVMRelocPIC, LLVMCodeModelSmall);
}
