// Runs LLVM's instruction combiner without its wrong merging of two clamps.
#pragma once

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>

// As run_passes, for a pipeline that has `instcombine`.
void run_combining_passes(LLVMModuleRef module, const char *pipeline, LLVMTargetMachineRef machine);
