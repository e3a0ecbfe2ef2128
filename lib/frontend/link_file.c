// Adds one file's module to the program's.

#include "lib/frontend/cursors.h"
#include "lib/frontend/passes.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/Linker.h>
#include <string.h>

// The linker would rename or drop a static export, so it becomes external under its link name,
// which includes its file.
static void pin_exports(Lowering *lowering, const Unit *unit)
{
    for (size_t i = 0; i < unit->exports.count; i++) {
        const char *link_name = unit->exports.items[i]->link_name;
        const char *name = without_file(&lowering->arena, link_name);
        LLVMValueRef value = find_symbol(lowering->module, name);
        if (!value || LLVMIsDeclaration(value))
            continue;
        if (strcmp(name, link_name) != 0) {
            set_name(value, link_name);
            LLVMSetComdat(value, NULL);
            LLVMSetLinkage(value, LLVMExternalLinkage);
        } else if (LLVMGetLinkage(value) != LLVMExternalLinkage) {
            LLVMSetLinkage(value, LLVMWeakODRLinkage);
        }
    }
}

// An inline function from a header may be defined in each file that includes it.
static void share_inline_definition(LLVMValueRef function)
{
    if (!LLVMIsDeclaration(function) && !has_local_linkage(function) &&
        (has_attribute(function, "inlinehint") || has_attribute(function, "alwaysinline")))
        LLVMSetLinkage(function, LLVMWeakODRLinkage);
}

static bool is_sole_definition(LLVMValueRef value)
{
    return !LLVMIsDeclaration(value) && LLVMGetLinkage(value) == LLVMExternalLinkage &&
           !LLVMGetComdat(value);
}

static void check_against(Lowering *lowering, LLVMValueRef value, LLVMModuleRef program)
{
    LLVMValueRef other = find_symbol(program, name_of(value));
    if (!other || has_local_linkage(value) || has_local_linkage(other))
        return;
    bool function = LLVMIsAFunction(value);
    bool alike =
        function ? LLVMGlobalGetValueType(value) == LLVMGlobalGetValueType(other) ||
                       (LLVMIsAFunction(other) && LLVMCountParams(value) == LLVMCountParams(other))
                 : LLVMIsAGlobalVariable(other) &&
                       (space_of(value) == SPACE_SHARED) == (space_of(other) == SPACE_SHARED);
    if (is_sole_definition(value) && is_sole_definition(other))
        reject(lowering, value, "'%s' is defined in more than one file",
               source_name(lowering, value));
    else if (!alike)
        reject(lowering, value, "'%s' is declared differently in another file",
               source_name(lowering, value));
}

// Nothing is kept merely because it is marked `used`.
static void drop_used_lists(LLVMModuleRef module)
{
    static const char *const NAMES[] = {"llvm.used", "llvm.compiler.used"};
    for (size_t i = 0; i < countof(NAMES); i++)
        if (LLVMGetNamedGlobal(module, NAMES[i]))
            LLVMDeleteGlobal(LLVMGetNamedGlobal(module, NAMES[i]));
}

void link_file(Lowering *lowering, const Unit *unit, LLVMModuleRef *program)
{
    LLVMModuleRef module = lowering->module;
    drop_used_lists(module);
    for_each_function (function, module)
        if (!unit->cuda)
            share_inline_definition(function);
    pin_exports(lowering, unit);
    if (!*program) {
        *program = module;
        return;
    }

    for_each_function (function, module)
        check_against(lowering, function, *program);
    for_each_global (variable, module)
        check_against(lowering, variable, *program);
    if (!lowering->diagnostics->errors)
        LLVMLinkModules2(*program, module);
}
