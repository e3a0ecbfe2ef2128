// Replaces the operations that no target has instructions for by calls to the math library. Code
// generators would call libm or libgcc, which images do not import.
//
//   frem float %x, %y            call float @fmodf(float %x, float %y)
//   call @llvm.exp.f64(%x)       call double @exp(double %x)
//   sdiv i128 %x, %y             call i128 @__kcc_signed_quotient(i128 %x, i128 %y)
//
// Vectors go lane by lane, and a type that the library lacks goes through the next wider one.

#include "lib/math/libcalls.h"

#include "lib/ir/ir.h"
#include "lib/support/names.h"

#include <stdio.h>
#include <string.h>

// What __builtin_expf and its kin, and so C++'s <cmath>, turn into.
static const char *const intrinsics[] = {
    "llvm.acos",    "llvm.asin",  "llvm.atan",  "llvm.atan2", "llvm.cos",    "llvm.cosh",
    "llvm.exp",     "llvm.exp10", "llvm.exp2",  "llvm.frexp", "llvm.ldexp",  "llvm.llrint",
    "llvm.llround", "llvm.log",   "llvm.log10", "llvm.log2",  "llvm.lrint",  "llvm.lround",
    "llvm.modf",    "llvm.pow",   "llvm.powi",  "llvm.sin",   "llvm.sincos", "llvm.sincospi",
    "llvm.sinh",    "llvm.tan",   "llvm.tanh",
};

enum {
    MAX_ARGS = 3
};

// LLVM expands wider integers by itself.
static bool is_double_word(LLVMTypeRef type)
{
    type = scalar_type(type);
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(type) > 64 &&
           LLVMGetIntTypeWidth(type) <= 128;
}

// The function that does what `inst` does, without its f, or NULL.
static const char *libcall_for(LLVMValueRef inst)
{
    bool wide = is_double_word(LLVMTypeOf(inst));
    switch (LLVMGetInstructionOpcode(inst)) {
    case LLVMFRem:
        return "fmod";
    case LLVMSDiv:
        return wide ? "__kcc_signed_quotient" : NULL;
    case LLVMUDiv:
        return wide ? "__kcc_quotient" : NULL;
    case LLVMSRem:
        return wide ? "__kcc_signed_rest" : NULL;
    case LLVMURem:
        return wide ? "__kcc_rest" : NULL;
    case LLVMSIToFP:
        return is_double_word(LLVMTypeOf(LLVMGetOperand(inst, 0))) ? "__kcc_signed_to_real" : NULL;
    case LLVMUIToFP:
        return is_double_word(LLVMTypeOf(LLVMGetOperand(inst, 0))) ? "__kcc_to_real" : NULL;
    case LLVMCall:
        break;
    default:
        return NULL;
    }
    if (wide && calls_intrinsic(inst, "llvm.fptosi.sat"))
        return "__kcc_signed_from_real";
    if (wide && calls_intrinsic(inst, "llvm.fptoui.sat"))
        return "__kcc_from_real";
    for (size_t i = 0; i < countof(intrinsics); i++)
        if (calls_intrinsic(inst, intrinsics[i]))
            return intrinsics[i] + strlen("llvm.");
    return NULL;
}

static LLVMTypeRef library_type(LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind == LLVMHalfTypeKind || kind == LLVMBFloatTypeKind)
        return LLVMFloatTypeInContext(LLVMGetTypeContext(type));
    return is_double_word(type) ? LLVMInt128TypeInContext(LLVMGetTypeContext(type)) : type;
}

static LLVMValueRef resize(LLVMBuilderRef builder, LLVMValueRef value, LLVMTypeRef type,
                           const char *stem)
{
    if (LLVMTypeOf(value) == type)
        return value;
    if (is_double_word(type))
        return LLVMBuildIntCast2(builder, value, type, strstr(stem, "signed") != NULL, "");
    return LLVMBuildFPCast(builder, value, type, "");
}

static LLVMValueRef call_library(LLVMBuilderRef builder, const char *stem, LLVMTypeRef result,
                                 LLVMValueRef *args, unsigned count)
{
    LLVMTypeRef types[MAX_ARGS];
    for (unsigned i = 0; i < count; i++)
        types[i] = LLVMTypeOf(args[i]);
    bool single = LLVMGetTypeKind(result) == LLVMFloatTypeKind ||
                  LLVMGetTypeKind(LLVMTypeOf(args[0])) == LLVMFloatTypeKind;
    char name[32];
    snprintf(name, sizeof name, "%s%s", stem, single ? "f" : "");

    // A function of the user's may have the name. It gives way unless it can stand in.
    LLVMModuleRef module = module_of(builder);
    LLVMTypeRef type = LLVMFunctionType(result, types, count, false);
    LLVMValueRef function = LLVMGetNamedFunction(module, name);
    if (function && (!LLVMIsDeclaration(function) || LLVMGlobalGetValueType(function) != type)) {
        char other[48];
        snprintf(other, sizeof other, "%s.user", name);
        set_name(function, other);
        function = NULL;
    }
    return call_function(builder, function ? function : LLVMAddFunction(module, name, type), args);
}

static LLVMValueRef new_variable(LLVMBuilderRef builder, LLVMValueRef inst, LLVMTypeRef type)
{
    LLVMPositionBuilderBefore(builder, first_inst(function_of(inst)));
    LLVMValueRef variable = LLVMBuildAlloca(builder, type, "");
    build_before(builder, inst);
    return variable;
}

// Where an intrinsic returns a pair, C writes the second part, or both, through pointers.
static LLVMValueRef call_for_pair(LLVMBuilderRef builder, LLVMValueRef inst, const char *stem,
                                  LLVMValueRef x)
{
    LLVMTypeRef pair = LLVMTypeOf(inst), result = LLVMTypeOf(x);
    unsigned returned = !starts_with(stem, "sincos"), count = 1;
    LLVMValueRef args[MAX_ARGS] = {x};
    for (unsigned i = returned; i < 2; i++)
        args[count++] =
            new_variable(builder, inst, library_type(LLVMStructGetTypeAtIndex(pair, i)));
    if (!returned)
        result = LLVMVoidTypeInContext(LLVMGetTypeContext(pair));
    LLVMValueRef call = call_library(builder, stem, result, args, count),
                 both = LLVMGetPoison(pair);
    for (unsigned i = 0; i < 2; i++) {
        LLVMTypeRef type = LLVMStructGetTypeAtIndex(pair, i);
        LLVMValueRef part =
            i < returned ? call
                         : LLVMBuildLoad2(builder, library_type(type), args[1 + i - returned], "");
        both = LLVMBuildInsertValue(builder, both, resize(builder, part, type, stem), i, "");
    }
    return both;
}

// `lane` is NULL for a scalar.
static LLVMValueRef lower_lane(LLVMBuilderRef builder, LLVMValueRef inst, const char *stem,
                               LLVMValueRef lane)
{
    LLVMTypeRef type = scalar_type(LLVMTypeOf(inst));
    unsigned count = LLVMGetNumOperands(inst) - (LLVMIsACallInst(inst) != NULL);
    LLVMValueRef args[MAX_ARGS] = {0};
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef arg = LLVMGetOperand(inst, i);
        if (LLVMGetTypeKind(LLVMTypeOf(arg)) == LLVMVectorTypeKind)
            arg = LLVMBuildExtractElement(builder, arg, lane, "");
        args[i] = resize(builder, arg, library_type(LLVMTypeOf(arg)), stem);
    }
    if (LLVMGetTypeKind(type) == LLVMStructTypeKind)
        return call_for_pair(builder, inst, stem, args[0]);
    if (strcmp(stem, "powi") == 0)
        stem = "__kcc_powi";
    if (strstr(stem, "from_real")) {
        LLVMTypeRef i32 = LLVMInt32TypeInContext(LLVMGetTypeContext(type));
        args[count++] = LLVMConstInt(i32, LLVMGetIntTypeWidth(type), false);
    }
    return resize(builder, call_library(builder, stem, library_type(type), args, count), type,
                  stem);
}

static LLVMValueRef lower(LLVMBuilderRef builder, LLVMValueRef inst, const char *stem)
{
    LLVMTypeRef type = LLVMTypeOf(inst);
    if (LLVMGetTypeKind(type) != LLVMVectorTypeKind)
        return lower_lane(builder, inst, stem, NULL);
    LLVMValueRef result = LLVMGetPoison(type);
    for (unsigned i = 0; i < LLVMGetVectorSize(type); i++) {
        LLVMValueRef lane =
            LLVMConstInt(LLVMInt32TypeInContext(LLVMGetTypeContext(type)), i, false);
        result = LLVMBuildInsertElement(builder, result, lower_lane(builder, inst, stem, lane),
                                        lane, "");
    }
    return result;
}

void lower_to_libcalls(LLVMModuleRef module)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    for_each_function (function, module) {
        for_each_inst (inst, function) {
            const char *stem = libcall_for(inst);
            if (!stem)
                continue;
            build_before(builder, inst);
            replace_inst(inst, lower(builder, inst, stem));
        }
    }
    LLVMDisposeBuilder(builder);
}
