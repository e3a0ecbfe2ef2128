// Keeps inlining from growing a kernel without bound: forty functions that each call the last twice
// are 2^40 copies of the first. Where a kernel would grow too large, its bigger functions stay
// calls. One that reaches a barrier or a warp operation cannot, so that may be an error. Also holds
// each thread to the GPU's limit on private memory.

#include "lib/frontend/passes.h"
#include "lib/ir/map.h"

#include <llvm-c/Target.h>

// Sizes are instructions, before any optimization.
enum {
    LARGE_KERNEL = 200000,
    SMALL_FUNCTION = 500,
    MAX_KERNEL = 1000000,
    MAX_BARRIERS = 1024,     // each starts a loop of its own on the host
    MAX_COLLECTIVES = 10000, // barriers and warp operations
    MAX_PRIVATE_BYTES = 512 << 10,
};

// Of a function with its calls inlined. Doubles cannot wrap around.
typedef struct {
    double size, barriers, collectives, private_bytes;
} Totals;

typedef struct {
    Lowering *lowering;
    Map totals;
    bool outlines;
} Survey;

static bool is_used_once(LLVMValueRef function)
{
    return !LLVMGetNextUse(LLVMGetFirstUse(function));
}

static void outline(LLVMValueRef function)
{
    remove_attribute(function, "alwaysinline");
    add_attribute(function, "noinline", 0);
    add_string_attribute(function, OUTLINED_ATTRIBUTE, "");
    for_each_use (use, function)
        if (LLVMIsACallInst(LLVMGetUser(use)))
            remove_attribute(LLVMGetUser(use), "alwaysinline");
}

// A recursive call finds its callee's totals still at zero.
static const Totals *measure(Survey *survey, LLVMValueRef function)
{
    Totals *known = map_get(&survey->totals, function);
    if (known)
        return known;
    known = arena_new(&survey->lowering->arena, Totals);
    map_put(&survey->totals, function, known);
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(survey->lowering->module);
    Totals own = {0};
    double deepest = 0;
    for_each_inst (inst, function) {
        Builtin builtin = builtin_of(inst);
        own.size++;
        own.barriers += is_barrier(builtin);
        own.collectives += is_barrier(builtin) || is_warp_operation(builtin);
        if (LLVMIsAAllocaInst(inst))
            own.private_bytes += (double)LLVMABISizeOfType(layout, LLVMGetAllocatedType(inst)) *
                                 (double)LLVMConstIntGetZExtValue(LLVMGetOperand(inst, 0));
        if (!callee_of(inst) || LLVMIsDeclaration(callee_of(inst)))
            continue;
        const Totals *callee = measure(survey, callee_of(inst));
        own.size += is_outlined(callee_of(inst)) ? 0 : callee->size;
        own.barriers += callee->barriers;
        own.collectives += callee->collectives;
        deepest = callee->private_bytes > deepest ? callee->private_bytes : deepest;
    }
    own.private_bytes += deepest;
    if (survey->outlines && !is_kernel(function) && !own.collectives && own.size > SMALL_FUNCTION &&
        !is_used_once(function))
        outline(function);
    *known = own;
    return known;
}

static void check_totals(Lowering *lowering, LLVMValueRef function, const Totals *totals)
{
    const struct {
        double amount;
        int limit;
        const char *what;
    } limits[] = {
        {totals->barriers, MAX_BARRIERS, "barriers"},
        {totals->collectives, MAX_COLLECTIVES, "barriers and warp operations"},
        {totals->size, MAX_KERNEL, "instructions"},
        {totals->private_bytes, MAX_PRIVATE_BYTES, "bytes of private memory"},
    };
    for (size_t i = 0; i < countof(limits); i++) {
        if (limits[i].amount > limits[i].limit) {
            reject(
                lowering, function, "'%s' has %.0f %s once its calls are inlined; the limit is %d",
                source_name(lowering, function), limits[i].amount, limits[i].what, limits[i].limit);
            return;
        }
    }
}

// A kernel, or a function that may be called through a pointer.
static bool is_root(LLVMValueRef function)
{
    for_each_use (use, function)
        if (!is_call_use(use))
            return !LLVMIsDeclaration(function);
    return is_kernel(function);
}

void bound_growth(Lowering *lowering)
{
    Survey before = {lowering, {.arena = &lowering->arena}, false}, after = before;
    after.outlines = true;
    for_each_function (function, lowering->module) {
        if (!is_root(function))
            continue;
        const Totals *totals = measure(&before, function);
        check_totals(lowering, function,
                     totals->size > LARGE_KERNEL ? measure(&after, function) : totals);
    }
}
