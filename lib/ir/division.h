// Gives integer division by zero one result on every target.
#pragma once

#include <llvm-c/Core.h>
#include <stdbool.h>

bool is_integer_division(LLVMOpcode opcode);

// `overflow_traps` says that the target also cannot divide the least integer by -1.
void guard_divisions(LLVMModuleRef module, bool overflow_traps);
