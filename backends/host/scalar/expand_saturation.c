// Spells out saturating conversions to integers, which LLVM would do on x86 one lane at a time.

#include "backends/host/edit.h"

#include <math.h>

static void expand(Host *host, LLVMValueRef inst, bool is_signed)
{
    LLVMBuilderRef builder = host->builder;
    LLVMValueRef x = LLVMGetOperand(inst, 0);
    LLVMTypeRef from = LLVMTypeOf(x), to = LLVMTypeOf(inst);
    if (LLVMGetTypeKind(to) != LLVMIntegerTypeKind || LLVMGetIntTypeWidth(to) > 64 ||
        LLVMGetTypeKind(from) == LLVMHalfTypeKind)
        return;
    unsigned bits = LLVMGetIntTypeWidth(to) - is_signed;
    double end = ldexp(1, bits);
    LLVMValueRef largest = LLVMConstInt(to, bits ? UINT64_MAX >> (64 - bits) : 0, false);

    build_before(builder, inst);
    LLVMValueRef result = LLVMBuildCast(builder, is_signed ? LLVMFPToSI : LLVMFPToUI, x, to, "");
    LLVMValueRef above = LLVMBuildFCmp(builder, LLVMRealOGE, x, LLVMConstReal(from, end), "");
    result = LLVMBuildSelect(builder, above, largest, result, "");
    if (is_signed) {
        LLVMValueRef below = LLVMBuildFCmp(builder, LLVMRealOLT, x, LLVMConstReal(from, -end), "");
        result = LLVMBuildSelect(builder, below, LLVMConstNot(largest), result, "");
    }
    LLVMValueRef zero =
        LLVMBuildFCmp(builder, is_signed ? LLVMRealUNO : LLVMRealULT, x, LLVMConstNull(from), "");
    replace_inst(inst, LLVMBuildSelect(builder, zero, LLVMConstNull(to), result, ""));
}

void expand_saturation(Host *host)
{
    if (host->cpu->arm)
        return;
    for_each_function (function, host->module) {
        for_each_inst (inst, function) {
            bool is_signed = calls_intrinsic(inst, "llvm.fptosi.sat");
            if (is_signed || calls_intrinsic(inst, "llvm.fptoui.sat"))
                expand(host, inst, is_signed);
        }
    }
}
