// Packs printf's arguments into a struct, as the GPU's vprintf takes them.
//
//   before: call i32 (ptr, ...) @printf(ptr %format, i32 %n, double %x)
//   after:  store { i32, double } to %arguments
//           call i32 @kcc.printf(ptr %format, ptr %arguments)

#include "lib/frontend/passes.h"

// C promotes neither of the 16-bit floats, but %f is the only way to print one.
static LLVMValueRef promote(Lowering *lowering, LLVMValueRef call, unsigned index)
{
    LLVMValueRef value = LLVMGetOperand(call, index);
    LLVMTypeRef type = LLVMTypeOf(value);
    switch (LLVMGetTypeKind(type)) {
    case LLVMHalfTypeKind:
    case LLVMBFloatTypeKind:
        return LLVMBuildFPExt(lowering->builder, value,
                              LLVMDoubleTypeInContext(LLVMGetTypeContext(type)), "");
    case LLVMIntegerTypeKind:
        if (LLVMGetIntTypeWidth(type) == 32 || LLVMGetIntTypeWidth(type) == 64)
            return value;
        break;
    case LLVMDoubleTypeKind:
    case LLVMPointerTypeKind:
        return value;
    default:
        break;
    }
    reject(lowering, call, "argument %u of printf is not a number or a pointer that it can print",
           index + 1);
    return value;
}

static void lower_call(Lowering *lowering, LLVMValueRef call)
{
    LLVMBuilderRef builder = lowering->builder;
    unsigned count = LLVMGetNumArgOperands(call) - 1;
    LLVMValueRef *values = arena_array(&lowering->arena, LLVMValueRef, count);
    LLVMTypeRef *types = arena_array(&lowering->arena, LLVMTypeRef, count);
    build_before(builder, call);
    for (unsigned i = 0; i < count; i++) {
        values[i] = promote(lowering, call, i + 1);
        types[i] = LLVMTypeOf(values[i]);
    }

    LLVMValueRef format = LLVMGetOperand(call, 0), arguments = LLVMConstNull(LLVMTypeOf(format));
    LLVMTypeRef layout = LLVMStructTypeInContext(LLVMGetValueContext(call), types, count, false);
    if (count) {
        build_at_entry(builder, function_of(call));
        arguments = LLVMBuildAlloca(builder, layout, "printf.arguments");
        LLVMSetAlignment(arguments, 8);
        build_before(builder, call);
    }
    for (unsigned i = 0; i < count; i++)
        LLVMBuildStore(builder, values[i], LLVMBuildStructGEP2(builder, layout, arguments, i, ""));
    replace_inst(call, call_builtin(builder, BUILTIN_PRINTF, (LLVMValueRef[]){format, arguments}));
}

void lower_printf(Lowering *lowering)
{
    LLVMValueRef function = LLVMGetNamedFunction(lowering->module, "printf");
    if (!function || !LLVMIsDeclaration(function))
        return;
    List(LLVMValueRef) calls = {0};
    for_each_use (use, function)
        if (is_call_use(use))
            list_push(&lowering->arena, calls, LLVMGetUser(use));
    for (size_t i = 0; i < calls.count; i++)
        lower_call(lowering, calls.items[i]);
}
