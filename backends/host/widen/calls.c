#include "backends/host/widen/calls.h"

#include "backends/host/widen/forms.h"
#include "lib/ptx/ptx.h"

enum {
    // Of one function for one width. After these, every argument is taken to be varying.
    MAX_SPECIALIZATIONS = 3
};

bool can_widen_call(const Gang *gang, LLVMValueRef inst)
{
    if (!calls_marked(inst, WIDENED_ATTRIBUTE) || !enabled(gang->host, OPT_VECTOR_CALLS))
        return false;
    return !has_attribute(callee_of(inst), "cold") ||
           (gang->host->costs.copies->cold_calls && !gang->around->ragged);
}

static Shape passed_shape(const Shape *shape)
{
    if (needs_vector(shape) || shape->per_row)
        return (Shape){.kind = SHAPE_VARYING, .local = shape->local};
    Shape passed = *shape;
    passed.rule = RULE_SAME;
    passed.known = passed.low = 0;
    return passed;
}

static bool takes(const WideCallee *callee, const Shape *shapes)
{
    for (unsigned i = 0; i < LLVMCountParams(callee->scalar); i++) {
        const Shape *own = &callee->shapes[i];
        if (own->kind != shapes[i].kind || own->local != shapes[i].local ||
            !same_offsets(own, &shapes[i]))
            return false;
    }
    return true;
}

static WideCallee *declare_callee(const Gang *gang, LLVMValueRef scalar, Shape *shapes)
{
    Host *host = gang->host;
    unsigned count = LLVMCountParams(scalar);
    LLVMTypeRef *params = arena_array(host->arena, LLVMTypeRef, count + 1);
    for (unsigned i = 0; i < count; i++) {
        LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(scalar, i));
        params[i] = has_base(&shapes[i]) ? type : wide_type(gang->simd, type);
    }
    params[count] = gang->simd->word;
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(scalar));
    if (LLVMGetTypeKind(result) != LLVMVoidTypeKind)
        result = wide_type(gang->simd, result);
    LLVMValueRef wide =
        LLVMAddFunction(host->module, arena_format(host->arena, "%s.wide", name_of(scalar)),
                        LLVMFunctionType(result, params, count + 1, false));
    if (has_attribute(scalar, "cold"))
        add_attribute(wide, "cold", 0);
    WideCallee *callee = arena_new(host->arena, WideCallee);
    *callee = (WideCallee){scalar, wide, gang->simd->width, shapes};
    list_push(host->arena, host->callees, callee);
    return callee;
}

// Returns NULL if there is none yet, and counts those that differ only in their shapes.
static WideCallee *find_callee(const Gang *gang, LLVMValueRef scalar, const Shape *shapes,
                               unsigned *others)
{
    for (size_t i = 0; i < gang->host->callees.count; i++) {
        WideCallee *callee = gang->host->callees.items[i];
        if (callee->scalar != scalar || callee->width != gang->simd->width)
            continue;
        if (takes(callee, shapes))
            return callee;
        ++*others;
    }
    return NULL;
}

// The gang is a warp, so its lanes are known even where the kernel has to compute them.
static void fix_tile_shapes(Shape *shapes, unsigned count)
{
    shapes[0] = shapes[count - 1] = (Shape){.kind = SHAPE_UNIFORM}; // members, and the context
    shapes[1] = (Shape){.kind = SHAPE_PATTERN, .known = 32};
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        shapes[1].offsets[lane] = lane;
    for (unsigned i = 2; i + 1 < count; i++)
        shapes[i] = (Shape){.kind = SHAPE_VARYING};
}

static const WideCallee *choose_callee(Gang *gang, LLVMValueRef call)
{
    LLVMValueRef scalar = callee_of(call);
    unsigned count = operand_count(call), others = 0;
    Shape *shapes = arena_array(gang->host->arena, Shape, count);
    for (unsigned i = 0; i < count; i++)
        shapes[i] = passed_shape(shape_in(gang, LLVMGetOperand(call, i)));
    if (calls_marked(call, TILES_ATTRIBUTE))
        fix_tile_shapes(shapes, count);
    const WideCallee *callee = find_callee(gang, scalar, shapes, &others);
    if (!callee && others >= MAX_SPECIALIZATIONS) {
        for (unsigned i = 0; i < count; i++)
            shapes[i] = (Shape){.kind = SHAPE_VARYING};
        callee = find_callee(gang, scalar, shapes, &others);
    }
    return callee ? callee : declare_callee(gang, scalar, shapes);
}

LLVMValueRef widen_call(Gang *gang, LLVMValueRef inst)
{
    const WideCallee *callee = choose_callee(gang, inst);
    unsigned count = operand_count(inst);
    LLVMValueRef *args = arena_array(gang->host->arena, LLVMValueRef, count + 1);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef operand = LLVMGetOperand(inst, i);
        if (!has_base(&callee->shapes[i]))
            args[i] = vector_of(gang, operand);
        else if (calls_marked(inst, TILES_ATTRIBUTE))
            args[i] = LLVMConstNull(LLVMTypeOf(operand));
        else
            args[i] = base_of(gang, operand);
    }
    args[count] = mask_bits(gang->simd, gang->mask);
    return call_function(gang->builder, callee->wide, args);
}
