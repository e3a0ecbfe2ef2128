// Inlines all but what is better called. A call hides its callee from what is known about the
// caller's values, so it is kept only where copies would cost much to compile.
//
// - Recursion and calls through pointers stay, and are made one lane at a time.
// - So does a vast function, or a cold one that asks to. Unless it involves other threads, it is
//   called for the whole gang.
// - A large function with several callers stays only if it can be called for the whole gang.

#include "backends/host/analysis/calls.h"
#include "backends/host/analysis/origins.h"
#include "backends/host/edit.h"
#include "lib/ir/chains.h"
#include "lib/ptx/ptx.h"

#include <llvm-c/DebugInfo.h>

// In instructions.
enum {
    MAX_INLINED_SIZE = 30000,
    MAX_COOPERATIVE_SIZE = 300000, // for a function that only works when inlined
    LARGE_FUNCTION = 200,
    // How much the copies of a large function may add.
    ASKED_GROWTH = 200, // if it is __noinline__
    GROWTH = 2000,
    GROWTH_IF_SLOWER = 10000, // if a call would scatter private arrays, or need a context
    MAX_DEPTH = 6,
};

typedef struct {
    Host *host;
    Reach others, context, shared;
} Choice;

typedef enum {
    PASSES_PRIVATE = 1 << 0,
    PASSES_SHARED = 1 << 1,
} Passing;

// What a function's pointer parameters may point to.
static Passing find_passing(Arena *arena, LLVMValueRef function, unsigned depth)
{
    if (depth == MAX_DEPTH)
        return PASSES_PRIVATE | PASSES_SHARED;
    Passing passing = 0;
    Map callers = {.arena = arena};
    for_each_use (use, function) {
        LLVMValueRef call = LLVMGetUser(use);
        for (unsigned i = 0; is_call_use(use) && i < operand_count(call); i++) {
            Values roots = find_origins(arena, LLVMGetOperand(call, i)).roots;
            for (size_t j = 0; j < roots.count; j++) {
                LLVMValueRef root = roots.items[j], caller = function_of(call);
                passing |= LLVMIsAAllocaInst(root) ? PASSES_PRIVATE : 0;
                passing |= is_shared_variable(root) ? PASSES_SHARED : 0;
                if (LLVMIsAArgument(root) && !map_get(&callers, caller) &&
                    LLVMGetTypeKind(LLVMTypeOf(root)) == LLVMPointerTypeKind) {
                    map_put(&callers, caller, caller);
                    passing |= find_passing(arena, caller, depth + 1);
                }
            }
        }
    }
    return passing;
}

static bool is_better_called(const Choice *choice, LLVMValueRef function, double size)
{
    const Host *host = choice->host;
    // The user's functions and the math library's, but not the wrappers in kcc's headers.
    bool forced = host->switches.keep_calls &&
                  (LLVMGetSubprogram(function) || has_attribute(function, "nobuiltin"));
    double growth = -size;
    for_each_use (use, function)
        growth += size;
    bool asks = has_attribute(function, "noinline");
    if (!enabled(host, OPT_VECTOR_CALLS) || reaches(&choice->others, function) ||
        (!forced && (size < LARGE_FUNCTION || growth < (asks ? ASKED_GROWTH : GROWTH))))
        return false;
    // order_rereads and narrow_indices must see every access to shared memory.
    Passing passing = find_passing(host->arena, function, 0);
    if (passing & PASSES_SHARED || reaches(&choice->shared, function))
        return false;
    return forced || growth >= GROWTH_IF_SLOWER ||
           !(passing & PASSES_PRIVATE || reaches(&choice->context, function));
}

static bool may_call_tiles(const Host *host)
{
    return enabled(host, OPT_VECTOR_CALLS) && !host->job->options->check &&
           !host->job->options->debug;
}

static bool inlines(void *choice, LLVMValueRef function, const Totals *totals)
{
    if (totals->recursive)
        return false;
    // inline_tiles decides for each kernel, when its size is known.
    if (has_string_attribute(function, TILES_ATTRIBUTE))
        return !may_call_tiles(((const Choice *)choice)->host);
    if (totals->collectives)
        return is_used_once(function) || totals->size <= MAX_COOPERATIVE_SIZE;
    if (is_outlined(function) ||
        (has_attribute(function, "noinline") && has_attribute(function, "cold")))
        return false;
    return (is_used_once(function) || totals->size <= MAX_INLINED_SIZE) &&
           !is_better_called(choice, function, totals->size);
}

// --check must see each access as it was written, and keep_variables each assignment.
static void clean_up(Host *host, const char *passes)
{
    if (host->job->options->check)
        passes = "mem2reg";
    else if (keeps_variables(host))
        passes = "sroa";
    run_passes(host->module, arena_format(host->arena, "globaldce,function(%s),globaldce", passes),
               host->machine);
}

static void inline_once(Host *host)
{
    Choice choice = {host, find_reach(host->arena, host->module, involves_others),
                     find_reach(host->arena, host->module, needs_context),
                     find_reach(host->arena, host->module, mentions_shared)};
    Survey survey = {inlines, &choice, {.arena = host->arena}};
    for_each_function (function, host->module) {
        for_each_inst (inst, function)
            if (calls_out_of_line(inst) && callee_of(inst))
                remove_attribute(inst, "noinline");
        if (LLVMIsDeclaration(function) || is_kernel(function))
            continue;
        bool inlined = measure_function(&survey, function)->inlined;
        remove_attribute(function, inlined ? "noinline" : "alwaysinline");
        add_attribute(function, inlined ? "alwaysinline" : "noinline", 0);
    }
    run_passes(host->module, "always-inline", host->machine);
    clean_up(host, "sroa,early-cse<memssa>,simplifycfg");
}

static bool has_inlinable_call(const Host *host)
{
    for_each_function (function, host->module)
        for_each_inst (inst, function)
            if (callee_of(inst) && !LLVMIsDeclaration(callee_of(inst)) &&
                has_attribute(callee_of(inst), "alwaysinline"))
                return true;
    return false;
}

// A GPU's compiler makes a loop of these too, so programs may count on their needing no stack.
static void loop_tail_calls(Host *host, LLVMValueRef function)
{
    bool calls_itself = false;
    for_each_inst (inst, function)
        calls_itself |= callee_of(inst) == function;
    if (!calls_itself || host->job->options->check || keeps_variables(host))
        return;
    run_function_passes(function, "tailcallelim", host->machine);
    // The mark denies that a call reads its caller's stack, where shared memory will be.
    for_each_inst (inst, function)
        if (LLVMIsACallInst(inst))
            LLVMSetTailCall(inst, false);
}

void inline_calls(Host *host)
{
    run_passes(host->module, "globaldce,function(lower-expect)", host->machine);
    clean_up(host, "sroa,simplifycfg");
    for_each_function (function, host->module)
        loop_tail_calls(host, function);
    shorten_chains(host->module);
    inline_once(host);
    // A function that was passed as an argument is now called directly.
    for (unsigned round = 0; round < 4 && has_inlinable_call(host); round++)
        inline_once(host);
}
