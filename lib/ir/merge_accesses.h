// Merges loads and stores of neighbouring addresses, such as a float4's fields, into vector ones.
#pragma once

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>

void merge_accesses(LLVMValueRef function, LLVMTargetMachineRef machine);
