// CCCL learns in its header of this name which compiler reads it. It has code for clang, and would
// use what only nvcc has if it saw __NVCC__.
#pragma GCC system_header

// After CCCL's own #error, kcc would spend seconds trying to mend the source. A missing file ends
// that, and kcc-nvcc then starts again with C++17.
#if __cplusplus < 201703L && !defined(CCCL_IGNORE_DEPRECATED_CPP_DIALECT)
#include "CUB, Thrust and libcu++ need -std=c++17"
#endif

// With -rdc it would otherwise launch kernels from the device.
#ifndef CUB_DISABLE_CDP
#define CUB_DISABLE_CDP
#endif

#pragma push_macro("__NVCC__")
#undef __NVCC__
#include_next <cuda/std/__cccl/compiler.h>
#pragma pop_macro("__NVCC__")
