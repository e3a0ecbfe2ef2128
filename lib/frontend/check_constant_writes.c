// Reports writes to __constant__ variables. The CPU would carry them out, and the GPU lose them.
//
// A write that names the variable is an error. One that its address may reach, through local
// pointers and calls, is a warning: the call may be one that leaves that argument alone.

#include "lib/frontend/passes.h"
#include "lib/ir/map.h"

typedef struct {
    Lowering *lowering;
    LLVMValueRef variable;
    Map seen;
} Search;

// How an address got to where it is.
typedef struct {
    bool direct;
    Location location; // the last of the user's lines on the way
} Path;

static void follow(Search *search, LLVMValueRef pointer, Path path);

static bool writes_to(LLVMValueRef inst, LLVMValueRef pointer)
{
    if (LLVMIsAStoreInst(inst))
        return LLVMGetOperand(inst, 1) == pointer;
    bool writes =
        LLVMIsAAtomicRMWInst(inst) || LLVMIsAAtomicCmpXchgInst(inst) || LLVMIsAMemIntrinsic(inst);
    return writes && LLVMGetOperand(inst, 0) == pointer;
}

static void report(Search *search, Path path)
{
    diagnose(search->lowering->diagnostics, path.direct ? SEVERITY_ERROR : SEVERITY_WARNING,
             path.location, "'%s' is __constant__, so only the host can write it%s",
             source_name(search->lowering, search->variable),
             path.direct ? "" : ", but its address may reach this write");
}

static void follow_local(Search *search, LLVMValueRef local, Path path)
{
    for_each_use (use, local)
        if (LLVMIsALoadInst(LLVMGetUser(use)))
            follow(search, LLVMGetUser(use), path);
}

static void follow_call(Search *search, LLVMValueRef call, LLVMValueRef pointer, Path path)
{
    LLVMValueRef callee = callee_of(call);
    for (unsigned i = 0; i < LLVMCountParams(callee); i++)
        if (LLVMGetOperand(call, i) == pointer && !parameter_attribute(callee, i, "byval"))
            follow(search, LLVMGetParam(callee, i), path);
}

static void follow_user(Search *search, LLVMValueRef user, LLVMValueRef pointer, Path path)
{
    if (LLVMIsAInstruction(user) && location_of(user).file)
        path.location = location_of(user);
    Path indirect = {false, path.location};
    if (writes_to(user, pointer))
        report(search, path);
    else if (LLVMIsAGetElementPtrInst(user) || LLVMIsAConstantExpr(user))
        follow(search, user, path);
    else if (LLVMIsAPHINode(user) || LLVMIsASelectInst(user))
        follow(search, user, indirect);
    else if (LLVMIsAStoreInst(user) && LLVMIsAAllocaInst(LLVMGetOperand(user, 1)))
        follow_local(search, LLVMGetOperand(user, 1), indirect);
    else if (callee_of(user))
        follow_call(search, user, pointer, indirect);
}

static void follow(Search *search, LLVMValueRef pointer, Path path)
{
    if (LLVMGetTypeKind(LLVMTypeOf(pointer)) != LLVMPointerTypeKind ||
        map_get(&search->seen, pointer))
        return;
    map_put(&search->seen, pointer, pointer);
    for_each_use (use, pointer)
        follow_user(search, LLVMGetUser(use), pointer, path);
}

void check_constant_writes(Lowering *lowering)
{
    for_each_global (variable, lowering->module) {
        Search search = {lowering, variable, {.arena = &lowering->arena}};
        if (space_of(variable) == SPACE_CONSTANT)
            follow(&search, variable, (Path){.direct = true});
    }
}
