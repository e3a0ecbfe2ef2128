// Gives atomics the scope that their header function names with __KCC_SCOPE. Clang drops the scope
// argument of its own atomic built-ins for this target.
//
//   before: define @atomicAdd(...) section "kcc.scope.device" { atomicrmw add ... monotonic }
//   after:  define @atomicAdd(...) { atomicrmw add ... syncscope("device") monotonic }

#include "lib/frontend/passes.h"
#include "lib/support/names.h"

#include <string.h>

#define SCOPE_PREFIX "kcc.scope."

void scope_atomics(Lowering *lowering)
{
    LLVMContextRef context = LLVMGetModuleContext(lowering->module);
    for_each_function (function, lowering->module) {
        const char *section = LLVMGetSection(function);
        if (!section || !starts_with(section, SCOPE_PREFIX))
            continue;
        const char *name = section + strlen(SCOPE_PREFIX);
        unsigned scope =
            LLVMGetSyncScopeID(context, name, strcmp(name, "system") ? strlen(name) : 0);
        for_each_inst (inst, function)
            if (LLVMIsAtomic(inst))
                LLVMSetAtomicSyncScopeID(inst, scope);
        LLVMSetSection(function, "");
    }
}
