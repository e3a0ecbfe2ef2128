// Under -g -O0, marks each line and each assignment before variables move into registers, which
// would leave no trace of either.
//
//   before: store i32 5, ptr %a      after: call @kcc.debug.line()
//                                           store i32 5, ptr %a
//                                           call @kcc.debug.stored(i32 5)

#include "backends/host/debug/debug.h"
#include "backends/host/edit.h"

LLVMValueRef call_mark(const Host *host, const char *mark, LLVMValueRef operand)
{
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(host->context), NULL, 0, true);
    LLVMValueRef function = LLVMGetNamedFunction(host->module, mark);
    if (!function) {
        function = LLVMAddFunction(host->module, mark, type);
        add_attribute(function, "nounwind", 0);
        add_attribute(function, "nomerge", 0);
    }
    return LLVMBuildCall2(host->builder, type, function, &operand, operand != NULL, "");
}

// The mark keeps an unused value alive, but must not make a variable's address escape.
static void mark_store(Host *host, LLVMValueRef store)
{
    LLVMValueRef value = LLVMIsAStoreInst(store) ? LLVMGetOperand(store, 0) : NULL;
    bool keeps =
        value && LLVMIsAInstruction(value) && !LLVMIsAAllocaInst(underlying_pointer(value));
    build_before(host->builder, LLVMGetNextInstruction(store));
    LLVMSetCurrentDebugLocation2(host->builder, LLVMInstructionGetDebugLoc(store));
    call_mark(host, STORE_MARK, keeps ? value : NULL);
}

static bool is_bookkeeping(LLVMValueRef inst)
{
    return LLVMIsAPHINode(inst) || LLVMIsAAllocaInst(inst) ||
           calls_intrinsic(inst, "llvm.lifetime.start") ||
           calls_intrinsic(inst, "llvm.lifetime.end");
}

void mark_lines(Host *host)
{
    if (!keeps_variables(host))
        return;
    for_each_function (function, host->module) {
        for_each_block (block, function) {
            unsigned previous = 0;
            for_each_inst_in (inst, block) {
                unsigned line = is_bookkeeping(inst) ? 0 : LLVMGetDebugLocLine(inst);
                if (line && line != previous) {
                    build_before(host->builder, inst);
                    call_mark(host, LINE_MARK, NULL);
                    previous = line;
                }
                if (LLVMIsAStoreInst(inst) || LLVMIsAMemIntrinsic(inst))
                    mark_store(host, inst);
            }
        }
    }
}
