// Makes sure that PTX can declare every symbol. Internal ones get a prefix, which keeps them clear
// of PTX's reserved words and of the names that the code generator makes up. The manifest's cannot
// be renamed, so a clash is an error.

#include "backends/nvptx/nvptx.h"

#include <string.h>

static void name_symbol(Gpu *gpu, LLVMValueRef symbol)
{
    static const char *const reserved[] = {"_", "WARP_SZ", "function_name", "inlined_at"};
    const char *name = name_of(symbol);
    if (LLVMIsDeclaration(symbol) || name_starts_with(symbol, "llvm."))
        return;
    if (LLVMGetLinkage(symbol) != LLVMExternalLinkage) {
        set_name(symbol, arena_format(&gpu->job->arena, "__kcc_%s", name));
        return;
    }
    for (size_t i = 0; i < countof(reserved); i++)
        if (strcmp(name, reserved[i]) == 0)
            report_error(gpu, symbol, "PTX reserves the name '%s'", name);
}

void nvptx_name_symbols(Gpu *gpu)
{
    for_each_global (variable, gpu->module)
        name_symbol(gpu, variable);
    for_each_function (function, gpu->module)
        name_symbol(gpu, function);
}
