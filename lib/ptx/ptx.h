// Translates PTX to neutral IR, for targets that are not NVIDIA's.
//
// Each statement of inline PTX, and each call of an llvm.nvvm.* intrinsic, becomes a call of a
// small function. What depends on where that is inlined, or on where the target keeps its memory,
// is left as a call of a placeholder.
#pragma once

#include "lib/ir/ir.h"

// On the function that does a matrix instruction's loads, shuffles and arithmetic. It is called
// just after a warp has met. Its first two parameters are the members and the lane.
#define TILES_ATTRIBUTE "kcc.tiles"

typedef enum {
    PLACEHOLDER_NONE,
    // finish_ptx removes these.
    PLACEHOLDER_INLINE, // () does nothing, in code that shares registers with its callers
    PLACEHOLDER_EXIT,   // () ends the thread
    // The back end answers these.
    PLACEHOLDER_TO_SHARED,     // (ptr) -> its 32-bit address in shared memory
    PLACEHOLDER_FROM_SHARED,   // (such an address) -> ptr
    PLACEHOLDER_IS_SHARED,     // (ptr) -> i1
    PLACEHOLDER_IS_LOCAL,      // (ptr) -> i1
    PLACEHOLDER_IS_CONSTANT,   // (ptr) -> i1
    PLACEHOLDER_DYNAMIC_BYTES, // () -> how much dynamic shared memory the launch has
    PLACEHOLDER_COUNT,
} Placeholder;

// Which placeholder `value` is, or calls.
Placeholder placeholder_of(LLVMValueRef value);

// Whether `inst` is inline assembly or calls one of NVVM's intrinsics.
bool is_ptx(LLVMValueRef inst);

// What cannot be translated stays as it is, since it may never be reached. Returns whether the new
// code calls the math library, which the caller must then link.
bool translate_ptx(LLVMModuleRef module);

// Why an instruction that `is_ptx` was not translated, or NULL.
const char *ptx_objection(Arena *arena, LLVMValueRef inst);

// Requires: calls inlined. An exit that is still outside a kernel stays.
void finish_ptx(LLVMModuleRef module);
