// The processors that host images are made for.

#include "backends/host/host.h"

#include <assert.h>
#include <string.h>

#define X86 "x86_64-unknown-linux-gnu"

static const Cpu CPUS[] = {
    {"x86-64", X86, "x86-64", "", .registers = 16, .register_bytes = 16, .width = 8,
     .last_resort = true},
    {"x86-64-v3", X86, "x86-64-v3", "", .registers = 16, .register_bytes = 32, .width = 32,
     .masked_moves = true, .fma = true, .half = true},
    {"x86-64-v4", X86, "x86-64-v4", "-prefer-256-bit", .registers = 32, .register_bytes = 64,
     .width = 32, .mask_registers = true, .wide_permutes = true, .masked_moves = true, .fma = true,
     .half = true},
    {"aarch64", "aarch64-unknown-linux-gnu", "generic", "+neon,-outline-atomics", .registers = 32,
     .register_bytes = 16, .width = 16, .fma = true, .half = true, .arm = true},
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
    imitation->last_resort = false;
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
}

LLVMTargetMachineRef create_machine(const Cpu *cpu, const Options *options)
{
    LLVMCodeGenOptLevel level = options->level   ? LLVMCodeGenLevelDefault
                                : options->debug ? LLVMCodeGenLevelNone
                                                 : LLVMCodeGenLevelLess;
    LLVMTargetRef target = NULL;
    LLVMGetTargetFromTriple(cpu->triple, &target, NULL);
    assert(target);
    return LLVMCreateTargetMachine(target, cpu->triple, cpu->name, cpu->features, level,
                                   LLVMRelocPIC, LLVMCodeModelSmall);
}
