// Deals a program's kernels into parts, which are widened and compiled at the same time. Each part
// is a module in an LLVM context of its own, and becomes one object file.
//
// What has an identity, a variable or a function whose address is taken, is defined in the first
// part. Anything else is copied into each part that uses it. The parts depend only on the program,
// so the image is the same on any number of processors.

#include "backends/host/host.h"
#include "lib/ir/context.h"
#include "lib/ptx/ptx.h"
#include "lib/support/parallel.h"

#include <llvm-c/Linker.h>
#include <stdlib.h>

#define PART_ATTRIBUTE "kcc.part"

enum {
    PART_SIZE = 300,   // instructions that repay the reading of the module
    TILES_REPAID = 20, // and for each one of the matrix functions, which every part copies
    MAX_PARTS = 64,
};

typedef struct {
    const Host *whole;
    const Text *bitcode;
    void (*compile)(Host *part);
    size_t number;
    Job job;
    // What outlives the job's arena, which is large.
    Arena results;
    List(Kernel *) kernels;
    List(Text) code;
} Part;

// Returns how many parts there are.
static size_t deal_kernels(Host *host)
{
    uint64_t total = 0, filled = 0, size = PART_SIZE;
    for_each_function (function, host->module) {
        total += is_kernel(function) ? function_size(function) : 0;
        if (has_string_attribute(function, TILES_ATTRIBUTE))
            size += (uint64_t)TILES_REPAID * function_size(function);
    }
    size = host->switches.split ? 1 : size;
    size = total / MAX_PARTS > size ? total / MAX_PARTS : size;
    size_t count = 0;
    for_each_function (function, host->module) {
        if (!is_kernel(function))
            continue;
        if (!count || filled + function_size(function) > size) {
            count++;
            filled = 0;
        }
        filled += function_size(function);
        add_string_attribute(function, PART_ATTRIBUTE, arena_format(host->arena, "%zu", count - 1));
    }
    return count;
}

static bool has_identity(LLVMValueRef value)
{
    if (LLVMIsDeclaration(value) || name_starts_with(value, "llvm."))
        return false;
    if (LLVMIsAFunction(value))
        return is_address_taken(value);
    return space_of(value) != SPACE_SHARED &&
           !(LLVMIsGlobalConstant(value) && LLVMGetUnnamedAddress(value) == LLVMGlobalUnnamedAddr &&
             LLVMGetLinkage(value) != LLVMExternalLinkage);
}

static void publish(LLVMValueRef value)
{
    if (!has_identity(value) || LLVMGetLinkage(value) == LLVMExternalLinkage)
        return;
    if (!*name_of(value))
        set_name(value, "variable.unnamed");
    LLVMSetLinkage(value, LLVMExternalLinkage);
    LLVMSetVisibility(value, LLVMHiddenVisibility);
}

// The linker takes what is internal, or available elsewhere, only if the part uses it.
static void disown(Part *part, LLVMValueRef value)
{
    const char *owner =
        LLVMIsAFunction(value) ? string_attribute(&part->job.arena, value, PART_ATTRIBUTE) : NULL;
    if (owner && strtoul(owner, NULL, 10) != part->number)
        LLVMSetLinkage(value, LLVMInternalLinkage);
    else if (!owner && part->number && !LLVMIsDeclaration(value) &&
             LLVMGetVisibility(value) != LLVMDefaultVisibility)
        LLVMSetLinkage(value, LLVMAvailableExternallyLinkage);
}

static LLVMModuleRef read_part(Part *part, LLVMContextRef context)
{
    LLVMModuleRef whole = read_bitcode_lazily(context, part->bitcode);
    if (!whole)
        return NULL;
    for_each_function (function, whole)
        disown(part, function);
    for_each_global (variable, whole)
        disown(part, variable);
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("kcc", context);
    return LLVMLinkModules2(module, whole) ? NULL : module;
}

// Only what the manifest says of it.
static Kernel *copy_results(Arena *arena, const Kernel *kernel)
{
    Kernel *copy = arena_new(arena, Kernel);
    *copy = (Kernel){.symbol = arena_format(arena, "%s", kernel->symbol),
                     .ordered = kernel->ordered,
                     .stack_bytes = kernel->stack_bytes};
    return copy;
}

static void keep_results(Part *part, Host *host)
{
    for (size_t i = 0; i < host->kernels.count; i++)
        list_push(&part->results, part->kernels,
                  copy_results(&part->results, host->kernels.items[i]));
    for (size_t i = 0; i < host->code.count; i++)
        list_push(&part->results, part->code, host->code.items[i]);
    host->code.count = 0;
}

static void run_part(void *argument)
{
    Part *part = argument;
    LLVMContextRef context = create_context(&part->job.diagnostics);
    part->job.module = read_part(part, context);
    if (part->job.module) {
        Host *host = open_host(&part->job);
        host->calls_poll = part->whole->calls_poll;
        part->compile(host);
        keep_results(part, host);
        close_host(host);
    }
    LLVMContextDispose(context);
    arena_release(&part->job.arena);
}

static void collect(Host *host, Part *part)
{
    diagnose_all(&host->job->diagnostics, &part->job.diagnostics);
    for (size_t i = 0; i < part->kernels.count; i++)
        list_push(host->arena, host->kernels, copy_results(host->arena, part->kernels.items[i]));
    for (size_t i = 0; i < part->code.count; i++)
        list_push(host->arena, host->code, part->code.items[i]);
    arena_release(&part->job.diagnostics.arena);
    arena_release(&part->results);
}

void compile_in_parts(Host *host, void (*compile)(Host *part))
{
    size_t count = 1;
    if (may_divide(host)) {
        count = deal_kernels(host);
        for_each_function (function, host->module)
            publish(function);
        for_each_global (variable, host->module)
            publish(variable);
    }
    if (count <= 1) {
        compile(host);
        return;
    }
    Text bitcode = {0};
    write_bitcode(host->module, &bitcode);

    Part *parts = arena_array(host->arena, Part, count);
    Task *tasks = arena_array(host->arena, Task, count);
    for (size_t i = 0; i < count; i++) {
        parts[i] = (Part){host, &bitcode, compile, i,
                          .job = {host->job->options, .arch = host->job->arch}};
        tasks[i] = (Task){run_part, &parts[i]};
    }
    run_tasks(tasks, count);
    for (size_t i = 0; i < count; i++)
        collect(host, &parts[i]);
    text_release(&bitcode);
}
