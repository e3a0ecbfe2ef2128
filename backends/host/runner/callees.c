// Writes the body of each function that widen/calls.c has declared. A copy of the scalar function
// is widened as a region is, with its parameters and its result as slots.
//
//   before: define float @f(float %x)     the copy: %x = restore(slot 0)
//             ret float %y                          save(slot 1, %y)

#include "backends/host/widen/calls.h"
#include "backends/host/widen/control.h"
#include "lib/ir/clone.h"
#include "lib/ptx/ptx.h"

#include <assert.h>

typedef struct {
    const WideCallee *callee;
    Gang *gang;
    Cell result;
    LLVMValueRef private_memory;
} Frame;

static LLVMValueRef copy_with_slots(Host *host, LLVMValueRef scalar)
{
    LLVMValueRef copy = clone_function(host->arena, host->builder, scalar);
    unsigned count = LLVMCountParams(copy);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef param = LLVMGetParam(copy, i), slot = int32(host, i);
        if (has_by_value_attribute(param))
            copy_struct_param(host->builder, copy, i);
        build_at_entry(host->builder, copy);
        LLVMReplaceAllUsesWith(param, call_operation(host, OP_RESTORE, LLVMTypeOf(param), &slot));
    }
    for_each_inst (inst, copy) {
        if (!LLVMIsAReturnInst(inst) || !LLVMGetNumOperands(inst))
            continue;
        LLVMValueRef args[] = {int32(host, count), LLVMGetOperand(inst, 0)};
        build_before(host->builder, inst);
        call_operation(host, OP_SAVE, LLVMTypeOf(args[1]), args);
    }
    expand_copies_in(host, copy);
    normalize(host, copy);
    return copy;
}

static Shapes *analyze_copy(Host *host, const WideCallee *callee, LLVMValueRef copy)
{
    Cfg *cfg = arena_new(host->arena, Cfg);
    *cfg = cfg_of(host, copy);
    const Shape **slots = arena_array(host->arena, const Shape *, LLVMCountParams(copy));
    for (unsigned i = 0; i < LLVMCountParams(copy); i++)
        slots[i] = &callee->shapes[i];
    Shapes *shapes = arena_new(host->arena, Shapes);
    *shapes = (Shapes){host, cfg, callee->width, .rows = 1, .slots = slots};
    analyze_shapes(shapes);
    return shapes;
}

// pass_context has made loads of all the others.
static Wide widen_operation(void *owner, LLVMValueRef inst)
{
    Frame *frame = owner;
    if (operation_of(inst) == OP_PRIVATE)
        return private_array(frame->gang, inst, frame->private_memory);
    if (operation_of(inst) == OP_SAVE) {
        write_cell(frame->gang, &frame->result, LLVMGetOperand(inst, 1), true);
        return (Wide){0};
    }
    assert(operation_of(inst) == OP_RESTORE);
    int64_t slot = constant_operand(inst, 0);
    LLVMValueRef param = LLVMGetParam(frame->callee->wide, slot);
    return has_base(&frame->callee->shapes[slot]) ? (Wide){.base = param} : (Wide){.vector = param};
}

static LLVMValueRef allocate_private(const Kernel *placed)
{
    const Host *host = placed->host;
    if (!placed->private_bytes)
        return NULL;
    uint64_t before = align_up(LOCAL_PADDING, placed->private_alignment);
    LLVMValueRef memory = add_local(
        host, LLVMArrayType2(host->i8, before + placed->private_bytes + LOCAL_PADDING), "private");
    LLVMSetAlignment(memory, placed->private_alignment);
    return offset_pointer(host, memory, (int64_t)before);
}

// A product needs the whole warp, and does no harm in a lane that is absent.
static bool ignores_mask(LLVMValueRef scalar)
{
    for_each_inst (inst, scalar)
        if (address_of(inst))
            return false;
    return has_string_attribute(scalar, TILES_ATTRIBUTE);
}

static void build_body(Host *host, const WideCallee *callee)
{
    static const Shape VARYING = {.kind = SHAPE_VARYING};
    LLVMValueRef wide = callee->wide;
    Kernel placed = {host, copy_with_slots(host, callee->scalar), .width = callee->width};
    place_memory(&placed);
    forget_analyses(&host->runner);

    LLVMSetLinkage(wide, LLVMInternalLinkage);
    add_attribute(wide, "nounwind", 0);
    add_attribute(wide, "noinline", 0);
    LLVMPositionBuilderAtEnd(host->builder, append_block(host, wide, "entry"));
    LLVMSetCurrentDebugLocation2(host->builder, NULL);
    Frame frame = {callee, .private_memory = allocate_private(&placed)};
    bool cold = has_attribute(wide, "cold");
    const Copies *copies = host->costs.copies;
    Surroundings around = {
        &frame,
        widen_operation,
        .description = describe_runner(&(Kernel){host, .function = callee->scalar}, wide),
        .unrolled_lanes = cold || !enabled(host, OPT_UNROLLED_LANES) ? 0 : copies->unrolled_lanes,
        .unmasked = cold ? 0 : copies->most_unmasked,
    };
    describe_region(&around.description, 0);
    const Simd *simd = new_simd(host, callee->width, 1);
    frame.gang = new_gang(simd, &around, analyze_copy(host, callee, placed.function));
    LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(callee->scalar));
    bool has_result = LLVMGetTypeKind(type) != LLVMVoidTypeKind;
    if (has_result)
        frame.result = local_cell(frame.gang, &VARYING, type);

    widen_function(frame.gang,
                   ignores_mask(callee->scalar) ? NULL
                                                : mask_from_bits(simd, LLVMGetLastParam(wide)),
                   !host->cpu->mask_registers);
    LLVMBuildRet(host->builder, has_result ? read_cell(frame.gang, &frame.result).vector : NULL);
    LLVMDeleteFunction(placed.function);
}

void widen_callees(Host *host)
{
    // A body may declare more of them.
    for (size_t i = 0; i < host->callees.count; i++)
        build_body(host, host->callees.items[i]);
}
