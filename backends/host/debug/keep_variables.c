// Under -g -O0, gives each function a frame, and copies its variables there as they change.
//
//   before: #dbg_value(i32 5, "a")       after: store i32 5, ptr %frame.a
//           call @kcc.debug.stored()
//           call @kcc.debug.line()              call @kcc.debug.stop(ptr %frame)
//
// Requires: calls inlined.

#include "backends/host/debug/debug.h"
#include "backends/host/edit.h"

#include <stdlib.h>
#include <string.h>

enum {
    FRAME_ALIGNMENT = 16,
    BLOCK_SCOPE = 1, // an operand of DILexicalBlock
    VARIABLE_SCOPE = 0,
    // DWARF's numbers.
    ENCODING_FLOAT = 4,
    ENCODING_SIGNED = 5,
    ENCODING_UNSIGNED = 7,
};

typedef struct {
    Kept *kept;
    uint64_t offset;
    LLVMValueRef value, mark;
} Assignment;

typedef struct {
    Host *host;
    LLVMValueRef function;
    Kept *kept;
    List(Assignment) assignments;
    List(LLVMMetadataRef) bodies; // a location in the function, and in each one inlined into it
    Map seen_bodies;
} Frame;

static Kept *keep(Frame *frame, LLVMMetadataRef variable, LLVMMetadataRef location)
{
    for (Kept *kept = frame->kept; kept; kept = kept->next)
        if (kept->variable == variable &&
            LLVMDILocationGetInlinedAt(kept->location) == LLVMDILocationGetInlinedAt(location))
            return kept;
    Kept *kept = arena_new(frame->host->arena, Kept);
    *kept = (Kept){.variable = variable, .location = location, .next = frame->kept};
    return frame->kept = kept;
}

// Returns the byte of its variable at which a record starts, or -1 if it is not that simple. The C
// API shows an expression only as text.
static int64_t record_offset(const Host *host, LLVMDbgRecordRef record)
{
    static const char FRAGMENT[] = "!DIExpression(DW_OP_LLVM_fragment, ";
    char *text = LLVMPrintValueToString(
        LLVMMetadataAsValue(host->context, LLVMDbgVariableRecordGetExpression(record)));
    int64_t bits = strcmp(text, "!DIExpression()") == 0 ? 0 : -1;
    if (strncmp(text, FRAGMENT, strlen(FRAGMENT)) == 0)
        bits = strtoll(text + strlen(FRAGMENT), NULL, 10);
    LLVMDisposeMessage(text);
    return bits % 8 ? -1 : bits / 8;
}

static void read_record(Frame *frame, LLVMDbgRecordRef record, LLVMValueRef inst)
{
    Host *host = frame->host;
    LLVMValueRef value = LLVMDbgVariableRecordGetValue(record, 0);
    int64_t offset = record_offset(host, record);
    bool declares = LLVMDbgRecordGetKind(record) == LLVMDbgRecordDeclare;
    if (!value || LLVMIsUndef(value) || offset < 0 ||
        (declares ? offset || (LLVMIsAInstruction(value) && !LLVMIsAAllocaInst(value))
                  : !calls_function(inst, STORE_MARK)))
        return;
    Kept *kept =
        keep(frame, LLVMDbgVariableRecordGetVariable(record), LLVMDbgRecordGetDebugLoc(record));
    uint64_t end = offset + LLVMABISizeOfType(host->layout, LLVMTypeOf(value));
    kept->bytes = end > kept->bytes ? end : kept->bytes;
    if (declares)
        kept->address = value;
    else
        list_push(host->arena, frame->assignments, (Assignment){kept, offset, value, inst});
}

static void note_bodies(Frame *frame, LLVMMetadataRef location)
{
    const Host *host = frame->host;
    for (LLVMMetadataRef caller; location; location = caller) {
        caller = LLVMDILocationGetInlinedAt(location);
        const void *key = caller ? (void *)caller : frame;
        if (map_get(&frame->seen_bodies, key))
            return;
        map_put(&frame->seen_bodies, key, frame);
        LLVMMetadataRef scope = LLVMDILocationGetScope(location);
        while (LLVMGetMetadataKind(scope) != LLVMDISubprogramMetadataKind)
            scope = node_operand(host, scope, BLOCK_SCOPE);
        list_push(host->arena, frame->bodies,
                  LLVMDIBuilderCreateDebugLocation(host->context, 0, 0, scope, caller));
    }
}

// Makes something that is not a local variable look like one, in `scope` or else in every function.
static void keep_as_local(Frame *frame, const char *name, LLVMMetadataRef type,
                          LLVMMetadataRef scope, LLVMValueRef address)
{
    for (size_t i = 0; i < frame->bodies.count; i++) {
        LLVMMetadataRef body = LLVMDILocationGetScope(frame->bodies.items[i]);
        if (scope && scope != body)
            continue;
        LLVMMetadataRef variable = LLVMDIBuilderCreateAutoVariable(
            frame->host->debug_builder, body, name, strlen(name), NULL, 0, type, false, 0, 0);
        Kept *kept = keep(frame, variable, frame->bodies.items[i]);
        kept->address = address;
        kept->bytes = sizeof(uint64_t);
    }
}

static LLVMMetadataRef basic_type(const Host *host, const char *name, uint64_t bits,
                                  unsigned encoding)
{
    return LLVMDIBuilderCreateBasicType(host->debug_builder, name, strlen(name), bits, encoding, 0);
}

static LLVMMetadataRef index_type(const Host *host)
{
    LLVMMetadataRef axes[3], number = basic_type(host, "unsigned int", 32, ENCODING_UNSIGNED);
    for (uint64_t i = 0; i < 3; i++)
        axes[i] = LLVMDIBuilderCreateMemberType(host->debug_builder, NULL, &"xyz"[i], 1, NULL, 0,
                                                32, 0, 32 * i, 0, number);
    return LLVMDIBuilderCreateStructType(host->debug_builder, NULL, "", 0, NULL, 0, 96, 0, 0, NULL,
                                         axes, 3, 0, NULL, "", 0);
}

static void keep_indices(Frame *frame)
{
    static const char *const NAMES[] = {"threadIdx", "blockIdx", "blockDim", "gridDim"};
    Host *host = frame->host;
    for (unsigned i = 0; i < countof(NAMES); i++) {
        build_at_entry(host->builder, frame->function);
        LLVMValueRef copy = LLVMBuildAlloca(host->builder, LLVMArrayType2(host->i32, 3), "");
        for (int64_t axis = 0; axis < 3; axis++)
            LLVMBuildStore(host->builder,
                           call_builtin(host->builder, BUILTIN_THREAD_IDX + i,
                                        (LLVMValueRef[]){int32(host, axis)}),
                           offset_pointer(host, copy, 4 * axis));
        keep_as_local(frame, NAMES[i], index_type(host), NULL, copy);
    }
}

// Clang does not describe what is only declared, so the element's type comes from the IR.
static LLVMMetadataRef dynamic_shared_type(const Host *host, LLVMValueRef variable)
{
    LLVMTypeRef element = LLVMGlobalGetValueType(variable);
    while (LLVMGetTypeKind(element) == LLVMArrayTypeKind)
        element = LLVMGetElementType(element);
    LLVMTypeKind kind = LLVMGetTypeKind(element);
    LLVMMetadataRef type = basic_type(host, "unsigned char", 8, ENCODING_UNSIGNED);
    if (kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind)
        type = basic_type(host, kind == LLVMFloatTypeKind ? "float" : "double",
                          LLVMSizeOfTypeInBits(host->layout, element), ENCODING_FLOAT);
    else if (kind == LLVMIntegerTypeKind)
        type = basic_type(host, arena_format(host->arena, "int%u_t", LLVMGetIntTypeWidth(element)),
                          LLVMGetIntTypeWidth(element), ENCODING_SIGNED);
    LLVMMetadataRef range = LLVMDIBuilderGetOrCreateSubrange(host->debug_builder, 0, -1);
    return LLVMDIBuilderCreateArrayType(host->debug_builder, 0, 0, type, &range, 1);
}

// These are globals to clang, but each block has its own.
static void keep_shared(Frame *frame)
{
    Host *host = frame->host;
    for_each_global (global, host->module) {
        if (space_of(global) != SPACE_SHARED || !is_used_from(global, frame->function))
            continue;
        LLVMMetadataRef variable = global_variable(global);
        LLVMMetadataRef scope = variable ? node_operand(host, variable, VARIABLE_SCOPE) : NULL;
        if (scope && LLVMGetMetadataKind(scope) != LLVMDISubprogramMetadataKind)
            scope = NULL;
        if (variable)
            keep_as_local(frame, variable_name(host, variable), variable_type(host, variable),
                          scope, global);
        else if (LLVMIsDeclaration(global))
            keep_as_local(frame, name_of(global) + strlen(SHARED_PREFIX),
                          dynamic_shared_type(host, global), NULL, global);
    }
}

static void write_frame(const Host *host, LLVMValueRef memory, uint64_t offset, LLVMValueRef value)
{
    LLVMSetCurrentDebugLocation2(host->builder, NULL);
    LLVMValueRef place = offset_pointer(host, memory, (int64_t)offset);
    LLVMSetAlignment(LLVMBuildStore(host->builder, value, place), 1);
}

static LLVMValueRef build_frame(Frame *frame)
{
    Host *host = frame->host;
    uint64_t bytes = 0;
    for (Kept *kept = frame->kept; kept; kept = kept->next) {
        kept->offset = bytes;
        bytes = align_up(bytes + kept->bytes, sizeof(uint64_t));
    }
    build_at_entry(host->builder, frame->function);
    LLVMValueRef memory = LLVMBuildAlloca(host->builder, LLVMArrayType2(host->i8, bytes), "frame");
    LLVMSetAlignment(memory, FRAME_ALIGNMENT);
    for (const Kept *kept = frame->kept; kept; kept = kept->next) {
        if (!kept->address)
            continue;
        LLVMValueRef made = LLVMIsAInstruction(kept->address) ? kept->address : memory;
        build_before(host->builder, LLVMGetNextInstruction(made));
        write_frame(host, memory, kept->offset, kept->address);
    }
    for (size_t i = 0; i < frame->assignments.count; i++) {
        Assignment assignment = frame->assignments.items[i];
        build_before(host->builder, assignment.mark);
        if (!assignment.kept->address)
            write_frame(host, memory, assignment.kept->offset + assignment.offset,
                        assignment.value);
    }
    return memory;
}

static void keep_in_function(Host *host, LLVMValueRef function)
{
    Frame frame = {.host = host, .function = function, .seen_bodies.arena = host->arena};
    for_each_inst (inst, function) {
        for_each_record (record, inst)
            read_record(&frame, record, inst);
        if (calls_function(inst, LINE_MARK))
            note_bodies(&frame, LLVMInstructionGetDebugLoc(inst));
    }
    keep_indices(&frame);
    keep_shared(&frame);
    LLVMValueRef memory = build_frame(&frame);
    for_each_inst (inst, function) {
        if (calls_function(inst, LINE_MARK)) {
            build_before(host->builder, inst);
            // gdb would put a breakpoint on only one copy.
            add_attribute(call_mark(host, STOP_MARK, memory), "noduplicate", 0);
        }
        if (calls_function(inst, LINE_MARK) || calls_function(inst, STORE_MARK))
            LLVMInstructionEraseFromParent(inst);
    }

    if (is_kernel(function))
        map_put(&host->kept, function, frame.kept);
    for (const Kept *kept = frame.kept; kept && !is_kernel(function); kept = kept->next)
        declare_kept(host, kept, kept->location, memory, false);
}

void keep_variables(Host *host)
{
    for_each_function (function, host->module)
        if (keeps_variables(host) && !LLVMIsDeclaration(function))
            keep_in_function(host, function);
}
