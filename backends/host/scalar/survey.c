// Notes what a kernel's code says about its blocks, for the passes that decide how to run them.

#include "backends/host/analysis/row_length.h"
#include "backends/host/edit.h"
#include "backends/host/operations.h"
#include "lib/ptx/ptx.h"

#include <stdlib.h>

enum {
    SQUARE_SIDE = 8, // of the smallest square block in common use
};

// Whether a row's index is used for more than a thread's linear rank, which code for any shape of
// block computes. Failures and calls also take all three indices, whatever the shape.
static bool picks_row(LLVMValueRef index, unsigned depth)
{
    for_each_use (use, index) {
        LLVMValueRef user = LLVMGetUser(use);
        LLVMOpcode opcode = LLVMGetInstructionOpcode(user);
        bool ranks =
            opcode == LLVMMul && (builtin_of(LLVMGetOperand(user, 0)) == BUILTIN_BLOCK_DIM ||
                                  builtin_of(LLVMGetOperand(user, 1)) == BUILTIN_BLOCK_DIM);
        bool passes_on = depth == 0 && (opcode == LLVMCall || opcode == LLVMStore);
        if (opcode == LLVMAdd && depth == 0 ? picks_row(user, 1) : !ranks && !passes_on)
            return true;
    }
    return false;
}

static bool reads_row(LLVMValueRef inst)
{
    return builtin_of(inst) == BUILTIN_THREAD_IDX && constant_operand(inst, 0) != 0 &&
           picks_row(inst, 0);
}

// A wrong guess costs little, unless a gang must be a warp.
static bool is_likely_square(const Kernel *kernel)
{
    const char *bound =
        string_attribute(kernel->host->arena, kernel->function, MAX_THREADS_ATTRIBUTE);
    return kernel->has_rows && !kernel->lockstep && bound &&
           strtol(bound, NULL, 10) == SQUARE_SIDE * SQUARE_SIDE;
}

void survey(Kernel *kernel)
{
    if (kernel->is_twin)
        return;
    kernel->vast = kernel->host->switches.keep_calls ||
                   function_size(kernel->function) > kernel->host->costs.copies->vast_kernel;
    for_each_inst (inst, kernel->function) {
        kernel->vast |= calls_marked(inst, TILES_ATTRIBUTE);
        kernel->lockstep |= is_warp_operation(builtin_of(inst)) || needs_lockstep(inst);
        kernel->has_rows |= reads_row(inst);
        kernel->reads_rows |=
            builtin_of(inst) == BUILTIN_THREAD_IDX && constant_operand(inst, 0) != 0;
    }
    if (kernel->plain)
        return;
    kernel->row_length = guess_row_length(kernel->host, kernel->function);
    if (kernel->row_length > SQUARE_SIDE && is_likely_square(kernel))
        kernel->row_length = SQUARE_SIDE;
}
