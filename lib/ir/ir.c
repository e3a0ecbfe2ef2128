#include "lib/ir/ir.h"

#include <assert.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/Comdat.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static LLVMValueRef first_inst_from(LLVMBasicBlockRef block)
{
    while (block && !LLVMGetFirstInstruction(block))
        block = LLVMGetNextBasicBlock(block);
    return block ? LLVMGetFirstInstruction(block) : NULL;
}

LLVMValueRef first_inst(LLVMValueRef function)
{
    return first_inst_from(LLVMGetFirstBasicBlock(function));
}

LLVMValueRef next_inst(LLVMValueRef inst)
{
    LLVMValueRef next = LLVMGetNextInstruction(inst);
    return next ? next : first_inst_from(LLVMGetNextBasicBlock(LLVMGetInstructionParent(inst)));
}

LLVMValueRef next_phi(LLVMValueRef phi)
{
    return LLVMIsAPHINode(LLVMGetNextInstruction(phi));
}

const char *name_of(LLVMValueRef value)
{
    size_t size;
    const char *name = LLVMGetValueName2(value, &size);
    return size ? name : "";
}

bool name_starts_with(LLVMValueRef value, const char *prefix)
{
    return strncmp(name_of(value), prefix, strlen(prefix)) == 0;
}

void set_name(LLVMValueRef value, const char *name)
{
    LLVMSetValueName2(value, name, strlen(name));
}

void copy_metadata(LLVMValueRef to, LLVMValueRef from)
{
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(from, &count);
    for (unsigned i = 0; i < count; i++)
        LLVMGlobalSetMetadata(to, LLVMValueMetadataEntriesGetKind(entries, i),
                              LLVMValueMetadataEntriesGetMetadata(entries, i));
    LLVMDisposeValueMetadataEntries(entries);
}

LLVMValueRef function_of(LLVMValueRef inst)
{
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(inst));
}

LLVMModuleRef module_of(LLVMBuilderRef builder)
{
    return LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
}

LLVMValueRef callee_of(LLVMValueRef value)
{
    return LLVMIsACallInst(value) ? LLVMIsAFunction(LLVMGetCalledValue(value)) : NULL;
}

bool calls_intrinsic(LLVMValueRef value, const char *name)
{
    LLVMValueRef callee = callee_of(value);
    if (!callee || !name_starts_with(callee, name))
        return false;
    return LLVMGetIntrinsicID(callee) == LLVMLookupIntrinsicID(name, strlen(name));
}

unsigned attribute_kind(const char *name)
{
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    assert(kind);
    return kind;
}

static void attach(LLVMValueRef function, LLVMAttributeRef attribute)
{
    if (LLVMIsACallInst(function))
        LLVMAddCallSiteAttribute(function, LLVMAttributeFunctionIndex, attribute);
    else
        LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute);
}

void add_attribute(LLVMValueRef function, const char *name, uint64_t value)
{
    LLVMContextRef context = LLVMGetValueContext(function);
    attach(function, LLVMCreateEnumAttribute(context, attribute_kind(name), value));
}

void add_string_attribute(LLVMValueRef function, const char *name, const char *value)
{
    LLVMContextRef context = LLVMGetValueContext(function);
    attach(function, LLVMCreateStringAttribute(context, name, strlen(name), value, strlen(value)));
}

bool has_attribute(LLVMValueRef function, const char *name)
{
    return LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute_kind(name));
}

void remove_attribute(LLVMValueRef function, const char *name)
{
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    LLVMAttributeIndex index = LLVMAttributeFunctionIndex;
    if (LLVMIsACallInst(function) && kind)
        LLVMRemoveCallSiteEnumAttribute(function, index, kind);
    else if (LLVMIsACallInst(function))
        LLVMRemoveCallSiteStringAttribute(function, index, name, strlen(name));
    else if (kind)
        LLVMRemoveEnumAttributeAtIndex(function, index, kind);
    else
        LLVMRemoveStringAttributeAtIndex(function, index, name, strlen(name));
}

void mark_pure(LLVMValueRef function)
{
    // The value 0 spells memory(none).
    static const char *const names[] = {"memory", "nosync", "nounwind", "speculatable",
                                        "willreturn"};
    for (size_t i = 0; i < countof(names); i++)
        add_attribute(function, names[i], 0);
    remove_attribute(function, "convergent");
}

static LLVMTypeRef type_of_letter(LLVMContextRef context, char letter)
{
    if (letter == 'v')
        return LLVMVoidTypeInContext(context);
    if (letter == 'p')
        return LLVMPointerTypeInContext(context, 0);
    return LLVMIntTypeInContext(context, letter == 'l' ? 64 : 32);
}

LLVMValueRef declare_function(LLVMModuleRef module, const char *name, const char *signature)
{
    LLVMValueRef function = LLVMGetNamedFunction(module, name);
    if (function)
        return function;
    LLVMTypeRef types[12] = {0};
    size_t count = strlen(signature);
    assert(count >= 1 && count <= countof(types));
    for (size_t i = 0; i < count; i++)
        types[i] = type_of_letter(LLVMGetModuleContext(module), signature[i]);
    return LLVMAddFunction(module, name, LLVMFunctionType(types[0], types + 1, count - 1, false));
}

LLVMValueRef call_function(LLVMBuilderRef builder, LLVMValueRef function, LLVMValueRef *args)
{
    return LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function, args,
                          LLVMCountParams(function), "");
}

LLVMValueRef call_overloaded_intrinsic(LLVMBuilderRef builder, const char *name, LLVMTypeRef *types,
                                       size_t type_count, LLVMValueRef *args)
{
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    assert(id);
    LLVMValueRef function = LLVMGetIntrinsicDeclaration(module_of(builder), id, types, type_count);
    return call_function(builder, function, args);
}

LLVMValueRef call_intrinsic(LLVMBuilderRef builder, const char *name, LLVMTypeRef type,
                            LLVMValueRef *args)
{
    return call_overloaded_intrinsic(builder, name, &type, type != NULL, args);
}

LLVMTypeRef scalar_type(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type;
}

LLVMTypeRef shaped_like(LLVMTypeRef shape, LLVMTypeRef scalar)
{
    return shape == scalar_type(shape) ? scalar : LLVMVectorType(scalar, LLVMGetVectorSize(shape));
}

LLVMValueRef int_constant(LLVMTypeRef type, uint64_t value)
{
    unsigned bits = LLVMGetIntTypeWidth(scalar_type(type));
    value &= bits < 64 ? (UINT64_C(1) << bits) - 1 : UINT64_MAX;
    LLVMValueRef scalar = LLVMConstInt(scalar_type(type), value, false);
    if (type == scalar_type(type))
        return scalar;
    LLVMValueRef lanes[LLVMGetVectorSize(type)];
    for (size_t i = 0; i < countof(lanes); i++)
        lanes[i] = scalar;
    return LLVMConstVector(lanes, countof(lanes));
}

void build_before(LLVMBuilderRef builder, LLVMValueRef inst)
{
    LLVMPositionBuilderBefore(builder, inst);
    LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(inst));
}

void build_at_entry(LLVMBuilderRef builder, LLVMValueRef function)
{
    LLVMPositionBuilderBefore(builder, first_inst(function));
    LLVMSetCurrentDebugLocation2(builder, NULL);
}

void replace_inst(LLVMValueRef inst, LLVMValueRef replacement)
{
    LLVMReplaceAllUsesWith(inst, replacement);
    LLVMInstructionEraseFromParent(inst);
}

void copy_struct_param(LLVMBuilderRef builder, LLVMValueRef function, unsigned index)
{
    LLVMTypeRef type = LLVMGetTypeAttributeValue(
        LLVMGetEnumAttributeAtIndex(function, index + 1, attribute_kind("byval")));
    LLVMAttributeRef given =
        LLVMGetEnumAttributeAtIndex(function, index + 1, attribute_kind("align"));
    unsigned alignment = given ? LLVMGetEnumAttributeValue(given) : 1;
    uint64_t bytes =
        LLVMABISizeOfType(LLVMGetModuleDataLayout(LLVMGetGlobalParent(function)), type);
    build_at_entry(builder, function);
    LLVMValueRef param = LLVMGetParam(function, index), copy = LLVMBuildAlloca(builder, type, "");
    LLVMSetAlignment(copy, alignment);
    LLVMReplaceAllUsesWith(param, copy);
    LLVMBuildMemCpy(builder, copy, alignment, param, alignment,
                    int_constant(LLVMInt64TypeInContext(LLVMGetTypeContext(type)), bytes));
}

// Builds `constant` from its operands as real instructions. The builder would fold them straight
// back, so each is made from a placeholder and given its operand afterwards.
static LLVMValueRef build_unfolded(LLVMBuilderRef builder, LLVMValueRef constant)
{
    LLVMTypeRef type = LLVMTypeOf(constant);
    unsigned count = LLVMGetNumOperands(constant);
    LLVMValueRef first = LLVMGetOperand(constant, 0);
    bool expression = LLVMIsAConstantExpr(constant);
    LLVMValueRef seed = expression ? first : LLVMGetPoison(type);
    LLVMValueRef placeholder = LLVMBuildFreeze(builder, seed, "");
    LLVMValueRef result = placeholder;

    if (!expression) {
        LLVMTypeRef i32 = LLVMInt32TypeInContext(LLVMGetTypeContext(type));
        for (unsigned i = 0; i < count; i++) {
            LLVMValueRef part = LLVMGetOperand(constant, i);
            result =
                LLVMIsAConstantVector(constant)
                    ? LLVMBuildInsertElement(builder, result, part, LLVMConstInt(i32, i, 0), "")
                    : LLVMBuildInsertValue(builder, result, part, i, "");
        }
    } else if (LLVMGetConstOpcode(constant) == LLVMGetElementPtr) {
        LLVMValueRef indices[count];
        for (unsigned i = 1; i < count; i++)
            indices[i - 1] = LLVMGetOperand(constant, i);
        result =
            LLVMBuildGEPWithNoWrapFlags(builder, LLVMGetGEPSourceElementType(constant), result,
                                        indices, count - 1, "", LLVMGEPGetNoWrapFlags(constant));
    } else if (count == 1) {
        result = LLVMBuildCast(builder, LLVMGetConstOpcode(constant), result, type, "");
    } else {
        result = LLVMBuildBinOp(builder, LLVMGetConstOpcode(constant), result,
                                LLVMGetOperand(constant, 1), "");
    }
    replace_inst(placeholder, seed);
    return result;
}

static void expand_operand(LLVMBuilderRef builder, LLVMValueRef inst, LLVMValueRef constant)
{
    unsigned count = LLVMGetNumOperands(inst);
    bool phi = LLVMIsAPHINode(inst);
    for (unsigned i = 0; i < count; i++) {
        if (LLVMGetOperand(inst, i) != constant)
            continue;
        LLVMBasicBlockRef from = phi ? LLVMGetIncomingBlock(inst, i) : NULL;
        build_before(builder, phi ? LLVMGetBasicBlockTerminator(from) : inst);
        LLVMValueRef expanded = build_unfolded(builder, constant);
        LLVMSetOperand(inst, i, expanded);
        // A phi must name one value for a predecessor, however many edges come from it.
        for (unsigned j = i + 1; phi && j < count; j++)
            if (LLVMGetIncomingBlock(inst, j) == from)
                LLVMSetOperand(inst, j, expanded);
    }
}

void expand_constant_users(LLVMBuilderRef builder, LLVMValueRef constant)
{
    // Expanding edits use lists, so each is copied before it is walked.
    Arena arena = {0};
    List(LLVMValueRef) parents = {0};
    for_each_use (use, constant)
        if (LLVMIsAConstant(LLVMGetUser(use)) && !LLVMIsAGlobalValue(LLVMGetUser(use)))
            list_push(&arena, parents, LLVMGetUser(use));

    for (size_t i = 0; i < parents.count; i++) {
        expand_constant_users(builder, parents.items[i]);
        List(LLVMValueRef) users = {0};
        for_each_use (use, parents.items[i])
            if (LLVMIsAInstruction(LLVMGetUser(use)))
                list_push(&arena, users, LLVMGetUser(use));
        for (size_t j = 0; j < users.count; j++)
            expand_operand(builder, users.items[j], parents.items[i]);
    }
    arena_release(&arena);
}

// kcc's own functions are `nodebug`, so inlining gives their code the line of the call.
Location location_of(LLVMValueRef value)
{
    unsigned size = 0;
    const char *file = LLVMGetDebugLocFilename(value, &size);
    bool inst = LLVMIsAInstruction(value);
    if (size && LLVMGetDebugLocLine(value))
        return (Location){file, LLVMGetDebugLocLine(value),
                          inst ? LLVMGetDebugLocColumn(value) : 0};
    return inst ? location_of(function_of(value)) : (Location){0};
}

static void run_pipeline(LLVMModuleRef module, LLVMValueRef function, const char *pipeline,
                         LLVMTargetMachineRef machine)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = function ? LLVMRunPassesOnFunction(function, pipeline, machine, options)
                                  : LLVMRunPasses(module, pipeline, machine, options);
    LLVMDisposePassBuilderOptions(options);
    LLVMCantFail(error); // Pipelines are constants of ours.
}

void run_passes(LLVMModuleRef module, const char *pipeline, LLVMTargetMachineRef machine)
{
    run_pipeline(module, NULL, pipeline, machine);
}

void run_function_passes(LLVMValueRef function, const char *pipeline, LLVMTargetMachineRef machine)
{
    run_pipeline(NULL, function, pipeline, machine);
}

bool verify_module(LLVMModuleRef module, const char *pass, Diagnostics *diagnostics)
{
    char *message = NULL;
    bool broken = LLVMVerifyModule(module, LLVMReturnStatusAction, &message);
    if (broken)
        diagnose(diagnostics, SEVERITY_ERROR, (Location){0},
                 "internal error: malformed IR after %s: %s", pass, message);
    LLVMDisposeMessage(message);
    return !broken;
}

LLVMValueRef move_variable(LLVMValueRef old, LLVMTypeRef type, LLVMValueRef initializer,
                           unsigned address_space)
{
    LLVMValueRef moved =
        LLVMAddGlobalInAddressSpace(LLVMGetGlobalParent(old), type, "", address_space);
    LLVMSetInitializer(moved, initializer);
    LLVMSetLinkage(moved, LLVMGetLinkage(old));
    LLVMSetComdat(moved, LLVMGetComdat(old));
    LLVMSetAlignment(moved, LLVMGetAlignment(old));
    LLVMSetUnnamedAddress(moved, LLVMGetUnnamedAddress(old));
    LLVMSetGlobalConstant(moved, LLVMIsGlobalConstant(old));
    LLVMSetExternallyInitialized(moved, LLVMIsExternallyInitialized(old));
    copy_metadata(moved, old);
    LLVMReplaceAllUsesWith(old, LLVMConstAddrSpaceCast(moved, LLVMTypeOf(old)));

    Arena arena = {0};
    const char *name = arena_format(&arena, "%s", name_of(old));
    LLVMDeleteGlobal(old);
    set_name(moved, name);
    arena_release(&arena);
    return moved;
}
