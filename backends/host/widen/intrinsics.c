// Gives LLVM's element-wise intrinsics their vector forms.

#include "backends/host/widen/gang.h"

typedef enum {
    BY_OPERAND,        // overloaded on the first operand's type
    BY_OPERAND_FLAG,   // likewise, and the last operand stays a scalar constant
    BY_RESULT_OPERAND, // overloaded on the result's type and the first operand's
} Form;

static const struct {
    Form form;
    const char *names[40];
} INTRINSICS[] = {
    {BY_OPERAND,
     {"llvm.fma",
      "llvm.fmuladd",
      "llvm.sqrt",
      "llvm.fabs",
      "llvm.copysign",
      "llvm.floor",
      "llvm.ceil",
      "llvm.trunc",
      "llvm.rint",
      "llvm.nearbyint",
      "llvm.round",
      "llvm.roundeven",
      "llvm.minnum",
      "llvm.maxnum",
      "llvm.minimum",
      "llvm.maximum",
      "llvm.minimumnum",
      "llvm.maximumnum",
      "llvm.canonicalize",
      "llvm.smin",
      "llvm.smax",
      "llvm.umin",
      "llvm.umax",
      "llvm.ctpop",
      "llvm.bswap",
      "llvm.bitreverse",
      "llvm.fshl",
      "llvm.fshr",
      "llvm.sadd.sat",
      "llvm.uadd.sat",
      "llvm.ssub.sat",
      "llvm.usub.sat",
      "llvm.sadd.with.overflow",
      "llvm.uadd.with.overflow",
      "llvm.ssub.with.overflow",
      "llvm.usub.with.overflow",
      "llvm.smul.with.overflow",
      "llvm.umul.with.overflow"}},
    {BY_OPERAND_FLAG, {"llvm.abs", "llvm.ctlz", "llvm.cttz", "llvm.is.fpclass"}},
    {BY_RESULT_OPERAND, {"llvm.fptosi.sat", "llvm.fptoui.sat", "llvm.scmp", "llvm.ucmp"}},
};

// LLVM would call fmaf once for each lane.
static LLVMValueRef emulate_fma(Gang *gang, LLVMValueRef *args)
{
    enum {
        LANES = 4
    };
    LLVMTypeRef type = LLVMVectorType(LLVMGetElementType(LLVMTypeOf(args[0])), LANES);
    LLVMValueRef function = LLVMGetNamedFunction(gang->host->module, "kcc_fmaf4");
    if (!function) {
        function =
            LLVMAddFunction(gang->host->module, "kcc_fmaf4",
                            LLVMFunctionType(type, (LLVMTypeRef[]){type, type, type}, 3, false));
        LLVMSetVisibility(function, LLVMHiddenVisibility);
        mark_pure(function);
    }
    LLVMValueRef pieces[MAX_WIDTH / LANES];
    for (int first = 0; first < (int)gang->width; first += LANES) {
        LLVMValueRef parts[3];
        for (unsigned i = 0; i < 3; i++)
            parts[i] = slice(gang->host, args[i], first, LANES);
        pieces[first / LANES] = call_function(gang->builder, function, parts);
    }
    return concatenate(gang->host, pieces, gang->width / LANES);
}

static LLVMValueRef widen(Gang *gang, LLVMValueRef call, const char *name, Form form)
{
    unsigned count = operand_count(call);
    LLVMValueRef *args = arena_array(gang->host->arena, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef operand = LLVMGetOperand(call, i);
        args[i] = form == BY_OPERAND_FLAG && i == count - 1 ? operand : vector_of(gang, operand);
    }
    if (!gang->host->cpu->fma && gang->width >= 4 && calls_intrinsic(call, "llvm.fma") &&
        LLVMGetTypeKind(LLVMTypeOf(call)) == LLVMFloatTypeKind)
        return emulate_fma(gang, args);
    if (form == BY_RESULT_OPERAND)
        return call_overloaded_intrinsic(
            gang->builder, name,
            (LLVMTypeRef[]){wide_type(gang, LLVMTypeOf(call)), LLVMTypeOf(args[0])}, 2, args);
    return call_intrinsic(gang->builder, name, LLVMTypeOf(args[0]), args);
}

LLVMValueRef widen_intrinsic(Gang *gang, LLVMValueRef call)
{
    if (!operand_count(call) || !is_scalar(LLVMTypeOf(LLVMGetOperand(call, 0))))
        return NULL;
    for (size_t i = 0; i < countof(INTRINSICS); i++)
        for (const char *const *name = INTRINSICS[i].names; *name; name++)
            if (calls_intrinsic(call, *name))
                return widen(gang, call, *name, INTRINSICS[i].form);
    return NULL;
}
