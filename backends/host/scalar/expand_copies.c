// Turns memcpy, memmove and memset of a known size into loads and stores, which can be widened.
// Long ones become loops where they touch a private array, so that it can still be interleaved.
// The rest stay calls, made once for each lane.

#include "backends/host/edit.h"

#include <llvm-c/DebugInfo.h>

enum {
    MAX_STRAIGHT = 32, // elements
    PACK_BYTES = 16,
};

typedef struct {
    LLVMValueRef call, to, from; // `from` is the byte to write, for memset
    bool fills;
    LLVMTypeRef element;
    uint64_t count;
} Copy;

// The size of the scalars in a private array, or 0 if `pointer` is not into one.
static uint64_t private_element(const Host *host, LLVMValueRef pointer)
{
    LLVMValueRef array = LLVMIsAAllocaInst(underlying_pointer(pointer));
    if (!array)
        return 0;
    LLVMTypeRef type = LLVMGetAllocatedType(array);
    for (;;) {
        if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
            type = LLVMGetElementType(type);
        else if (LLVMGetTypeKind(type) == LLVMStructTypeKind && LLVMCountStructElementTypes(type))
            type = LLVMStructGetTypeAtIndex(type, 0);
        else
            return LLVMABISizeOfType(host->layout, type);
    }
}

static void align_like(const Host *host, LLVMValueRef access, const Copy *copy, unsigned param)
{
    LLVMAttributeRef given =
        LLVMGetCallSiteEnumAttribute(copy->call, param + 1, attribute_kind("align"));
    uint64_t alignment = given ? LLVMGetEnumAttributeValue(given) : 1;
    uint64_t size = LLVMABISizeOfType(host->layout, copy->element);
    LLVMSetAlignment(access, alignment < size ? alignment : size);
}

static LLVMValueRef read_element(Host *host, const Copy *copy, LLVMValueRef index)
{
    LLVMBuilderRef builder = host->builder;
    if (copy->fills)
        return LLVMBuildMul(builder, LLVMBuildZExt(builder, copy->from, copy->element, ""),
                            LLVMConstTrunc(int64(host, 0x0101010101010101), copy->element), "");
    LLVMValueRef address = LLVMBuildInBoundsGEP2(builder, copy->element, copy->from, &index, 1, "");
    LLVMValueRef load = LLVMBuildLoad2(builder, copy->element, address, "");
    align_like(host, load, copy, 1);
    return load;
}

static void write_element(Host *host, const Copy *copy, LLVMValueRef index, LLVMValueRef value)
{
    LLVMValueRef address =
        LLVMBuildInBoundsGEP2(host->builder, copy->element, copy->to, &index, 1, "");
    align_like(host, LLVMBuildStore(host->builder, value, address), copy, 0);
}

static void expand_straight(Host *host, const Copy *copy)
{
    LLVMValueRef values[MAX_STRAIGHT];
    build_before(host->builder, copy->call);
    for (uint64_t i = 0; i < copy->count; i++)
        values[i] = read_element(host, copy, int64(host, i));
    for (uint64_t i = 0; i < copy->count; i++)
        write_element(host, copy, int64(host, i), values[i]);
}

static void expand_loop(Host *host, const Copy *copy)
{
    LLVMBuilderRef builder = host->builder;
    LLVMBasicBlockRef after = LLVMGetInstructionParent(copy->call);
    LLVMBasicBlockRef body = insert_block_before(host, copy->call, "copy");
    LLVMBasicBlockRef before = LLVMGetPreviousBasicBlock(body);
    LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(copy->call));
    LLVMValueRef index = LLVMBuildPhi(builder, host->i64, "");
    write_element(host, copy, index, read_element(host, copy, index));
    LLVMValueRef next = LLVMBuildNUWAdd(builder, index, int64(host, 1), "");
    LLVMAddIncoming(index, (LLVMValueRef[]){int64(host, 0), next},
                    (LLVMBasicBlockRef[]){before, body}, 2);
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntULT, next, int64(host, copy->count), ""),
                    body, after);
}

static void expand(Host *host, LLVMValueRef call)
{
    Copy copy = {call, LLVMGetOperand(call, 0), LLVMGetOperand(call, 1),
                 .fills = LLVMIsAMemSetInst(call)};
    int64_t size;
    if (!constant_int(LLVMGetOperand(call, 2), &size) || size <= 0)
        return;
    uint64_t in_private = private_element(host, copy.to);
    if (!in_private && !copy.fills)
        in_private = private_element(host, copy.from);
    uint64_t unit = in_private == 1 || in_private == 2 || in_private == 8 ? in_private : 4;
    while (size % unit)
        unit /= 2;
    copy.element = LLVMIntTypeInContext(host->context, 8 * unit);
    // As for a float4, a lane's bytes then stay together.
    if (!in_private && !copy.fills && size == PACK_BYTES) {
        copy.element = LLVMVectorType(copy.element, size / unit);
        unit = size;
    }
    copy.count = size / unit;

    if (copy.count <= MAX_STRAIGHT)
        expand_straight(host, &copy);
    else if (in_private && !LLVMIsAMemMoveInst(call))
        expand_loop(host, &copy);
    else
        return;
    LLVMInstructionEraseFromParent(call);
}

void expand_copies_in(Host *host, LLVMValueRef function)
{
    for_each_inst (inst, function)
        if (LLVMIsAMemIntrinsic(inst))
            expand(host, inst);
}
