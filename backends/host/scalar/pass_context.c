// Gives each function that was not inlined one more parameter: a record of the calling thread's
// indices, its worker, its kcc_thread if it has one, and the addresses of the shared variables that
// such functions use.
//
//   before: define i32 @f(i32 %n)               %x = call i32 @kcc.thread_idx(i32 0)
//   after:  define i32 @f(i32 %n, ptr %context) %x = load i32, ptr %context
//
// An image has no imports, and so no thread-local storage to do this with.

#include "backends/host/analysis/calls.h"
#include "backends/host/edit.h"
#include "backends/host/operations.h"
#include "lib/ptx/ptx.h"

enum {
    INDEX_COUNT = 12, // three axes each of BUILTIN_THREAD_IDX to BUILTIN_GRID_DIM
    WORKER_OFFSET = 4 * INDEX_COUNT,
    THREAD_OFFSET = WORKER_OFFSET + 8,
    SHARED_OFFSET = THREAD_OFFSET + 8,
};

static LLVMTypeRef with_context(Host *host, LLVMTypeRef type)
{
    unsigned count = LLVMCountParamTypes(type);
    LLVMTypeRef *params = arena_array(host->arena, LLVMTypeRef, count + 1);
    LLVMGetParamTypes(type, params);
    params[count] = host->ptr;
    return LLVMFunctionType(LLVMGetReturnType(type), params, count + 1, false);
}

static void add_context_param(Host *host, LLVMValueRef old)
{
    const char *name = arena_format(host->arena, "%s", name_of(old));
    LLVMValueRef function =
        LLVMAddFunction(host->module, "", with_context(host, LLVMGlobalGetValueType(old)));
    LLVMSetLinkage(function, LLVMInternalLinkage);
    add_attribute(function, "noinline", 0);
    add_attribute(function, "nounwind", 0);
    if (has_attribute(old, "cold"))
        add_attribute(function, "cold", 0);
    static const char *const MARKS[] = {WIDENED_ATTRIBUTE, FUNCTIONAL_ATTRIBUTE, TILES_ATTRIBUTE};
    for (size_t i = 0; i < countof(MARKS); i++)
        if (has_string_attribute(old, MARKS[i]))
            add_string_attribute(function, MARKS[i], "");
    copy_passing(function, old);
    for (unsigned i = 0; i < LLVMCountParams(old); i++)
        LLVMReplaceAllUsesWith(LLVMGetParam(old, i), LLVMGetParam(function, i));
    move_body(function, old);
    LLVMReplaceAllUsesWith(old, function);
    LLVMDeleteFunction(old);
    set_name(function, name);
}

static void pass_to(Host *host, LLVMValueRef call, LLVMValueRef context)
{
    unsigned count = operand_count(call);
    LLVMValueRef *args = arena_array(host->arena, LLVMValueRef, count + 1);
    for (unsigned i = 0; i < count; i++)
        args[i] = LLVMGetOperand(call, i);
    args[count] = context;
    build_before(host->builder, call);
    LLVMValueRef longer =
        LLVMBuildCall2(host->builder, with_context(host, LLVMGetCalledFunctionType(call)),
                       LLVMGetCalledValue(call), args, count + 1, "");
    copy_passing(longer, call);
    replace_inst(call, longer);
}

static LLVMValueRef build_context(Host *host, LLVMValueRef kernel, const Values *shared)
{
    LLVMBuilderRef builder = host->builder;
    build_at_entry(host->builder, kernel);
    LLVMValueRef context = LLVMBuildAlloca(
        builder, LLVMArrayType2(host->i64, SHARED_OFFSET / 8 + shared->count), "context");
    for (unsigned i = 0; i < INDEX_COUNT; i++) {
        LLVMValueRef axis = int32(host, i % 3);
        LLVMBuildStore(builder, call_builtin(builder, BUILTIN_THREAD_IDX + i / 3, &axis),
                       offset_pointer(host, context, 4 * i));
    }
    LLVMBuildStore(builder, call_operation(host, OP_WORKER, NULL, NULL),
                   offset_pointer(host, context, WORKER_OFFSET));
    if (is_plain(kernel))
        LLVMBuildStore(builder, call_operation(host, OP_THREAD, NULL, NULL),
                       offset_pointer(host, context, THREAD_OFFSET));
    for (size_t i = 0; i < shared->count; i++)
        LLVMBuildStore(builder, shared->items[i],
                       offset_pointer(host, context, SHARED_OFFSET + 8 * i));
    return context;
}

static LLVMValueRef read_context(Host *host, LLVMValueRef function, LLVMTypeRef type,
                                 int64_t offset)
{
    build_at_entry(host->builder, function);
    return LLVMBuildLoad2(host->builder, type,
                          offset_pointer(host, LLVMGetLastParam(function), offset), "");
}

static void rewrite_function(Host *host, LLVMValueRef function, const Values *shared)
{
    for_each_inst (inst, function) {
        Builtin builtin = builtin_of(inst);
        if (is_index(builtin)) {
            replace_inst(inst, read_context(host, function, host->i32, 4 * index_number(inst)));
        } else if (operation_of(inst) == OP_THREAD) {
            replace_inst(inst, read_context(host, function, host->ptr, THREAD_OFFSET));
        } else if (operation_of(inst) == OP_WORKER) {
            replace_inst(inst, read_context(host, function, host->ptr, WORKER_OFFSET));
        } else if (calls_out_of_line(inst)) {
            pass_to(host, inst, LLVMGetLastParam(function));
        }
    }
    for (size_t i = 0; i < shared->count; i++)
        replace_in_function(shared->items[i],
                            read_context(host, function, host->ptr, SHARED_OFFSET + 8 * i));
}

// Filling in a context takes a dozen scattered stores, so a call that reads none gets none.
static void rewrite_kernel(Host *host, LLVMValueRef kernel, const Values *shared,
                           const Reach *readers)
{
    LLVMValueRef context = NULL;
    for_each_inst (inst, kernel) {
        if (!calls_out_of_line(inst))
            continue;
        bool reads = !callee_of(inst) ||
                     (reaches(readers, callee_of(inst)) && !calls_marked(inst, TILES_ATTRIBUTE));
        if (reads && !context)
            context = build_context(host, kernel, shared);
        pass_to(host, inst, reads ? context : LLVMConstNull(host->ptr));
    }
}

static bool used_outside_kernels(LLVMValueRef variable)
{
    for_each_use (use, variable)
        if (LLVMIsAInstruction(LLVMGetUser(use)) && !is_kernel(function_of(LLVMGetUser(use))))
            return true;
    return false;
}

void pass_context(Host *host)
{
    Values shared = {0}, outlined = {0};
    for_each_global (variable, host->module) {
        if (space_of(variable) != SPACE_SHARED)
            continue;
        expand_constant_users(host->builder, variable);
        if (used_outside_kernels(variable))
            list_push(host->arena, shared, variable);
    }
    for_each_function (function, host->module)
        if (!LLVMIsDeclaration(function) && !is_kernel(function))
            list_push(host->arena, outlined, function);
    for (size_t i = 0; i < outlined.count; i++)
        add_context_param(host, outlined.items[i]);

    Reach readers = find_reach(host->arena, host->module, needs_context);
    for_each_function (function, host->module) {
        if (is_kernel(function))
            rewrite_kernel(host, function, &shared, &readers);
        else if (!LLVMIsDeclaration(function))
            rewrite_function(host, function, &shared);
    }
}
