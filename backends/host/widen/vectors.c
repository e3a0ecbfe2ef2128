// Wide types, constants and masks.

#include "backends/host/widen/gang.h"

static bool is_vector(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}

static bool is_struct(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMStructTypeKind;
}

static bool is_aggregate(LLVMTypeRef type)
{
    return is_struct(type) || LLVMGetTypeKind(type) == LLVMArrayTypeKind;
}

unsigned part_count(LLVMTypeRef type)
{
    if (is_struct(type))
        return LLVMCountStructElementTypes(type);
    if (is_vector(type))
        return LLVMGetVectorSize(type);
    return is_aggregate(type) ? LLVMGetArrayLength2(type) : 0;
}

LLVMTypeRef part_type(LLVMTypeRef type, unsigned index)
{
    return is_struct(type) ? LLVMStructGetTypeAtIndex(type, index) : LLVMGetElementType(type);
}

LLVMValueRef get_part(const Gang *gang, LLVMValueRef whole, unsigned index)
{
    if (is_vector(LLVMTypeOf(whole)))
        return LLVMBuildExtractElement(gang->builder, whole, int32(gang->host, index), "");
    return LLVMBuildExtractValue(gang->builder, whole, index, "");
}

LLVMValueRef set_part(const Gang *gang, LLVMValueRef whole, unsigned index, LLVMValueRef part)
{
    if (is_vector(LLVMTypeOf(whole)))
        return LLVMBuildInsertElement(gang->builder, whole, part, int32(gang->host, index), "");
    return LLVMBuildInsertValue(gang->builder, whole, part, index, "");
}

LLVMTypeRef wide_type(const Gang *gang, LLVMTypeRef type)
{
    if (is_scalar(type))
        return LLVMVectorType(type, gang->width);
    unsigned count = part_count(type);
    if (!is_struct(type))
        return LLVMArrayType2(wide_type(gang, LLVMGetElementType(type)), count);
    LLVMTypeRef *members = arena_array(gang->host->arena, LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        members[i] = wide_type(gang, part_type(type, i));
    return LLVMStructTypeInContext(gang->host->context, members, count, false);
}

LLVMValueRef splat(const Gang *gang, LLVMValueRef scalar)
{
    LLVMTypeRef type = LLVMTypeOf(scalar);
    LLVMValueRef wide = LLVMGetPoison(wide_type(gang, type));
    if (is_scalar(type))
        return shuffle(gang->host, set_part(gang, wide, 0, scalar), NULL, (int[MAX_WIDTH]){0},
                       gang->width);
    for (unsigned i = 0; i < part_count(type); i++)
        wide = set_part(gang, wide, i, splat(gang, get_part(gang, scalar, i)));
    return wide;
}

LLVMValueRef blend(const Gang *gang, LLVMValueRef condition, LLVMValueRef a, LLVMValueRef b)
{
    if (!is_aggregate(LLVMTypeOf(a)))
        return LLVMBuildSelect(gang->builder, condition, a, b, "");
    LLVMValueRef result = LLVMGetPoison(LLVMTypeOf(a));
    for (unsigned i = 0; i < part_count(LLVMTypeOf(a)); i++)
        result = set_part(gang, result, i,
                          blend(gang, condition, get_part(gang, a, i), get_part(gang, b, i)));
    return result;
}

LLVMValueRef get_lane(const Gang *gang, LLVMValueRef wide, LLVMTypeRef type, LLVMValueRef lane)
{
    if (is_scalar(type))
        return LLVMBuildExtractElement(gang->builder, wide, lane, "");
    LLVMValueRef result = LLVMGetPoison(type);
    for (unsigned i = 0; i < part_count(type); i++)
        result = set_part(gang, result, i,
                          get_lane(gang, get_part(gang, wide, i), part_type(type, i), lane));
    return result;
}

LLVMValueRef lane_constants(const Gang *gang, LLVMTypeRef type, const int64_t *values)
{
    LLVMValueRef items[MAX_WIDTH];
    for (unsigned lane = 0; lane < gang->width; lane++)
        items[lane] = int_constant(type, values[lane]);
    return LLVMConstVector(items, gang->width);
}

LLVMValueRef lane_numbers(const Gang *gang)
{
    int64_t numbers[MAX_WIDTH];
    for (unsigned lane = 0; lane < MAX_WIDTH; lane++)
        numbers[lane] = lane;
    return lane_constants(gang, gang->host->i32, numbers);
}

LLVMValueRef full_mask(const Gang *gang)
{
    return LLVMConstAllOnes(wide_type(gang, gang->host->i1));
}

LLVMValueRef mask_or_full(const Gang *gang, LLVMValueRef mask)
{
    return mask ? mask : full_mask(gang);
}

// A select, because `and` would let an inactive lane's poison through.
LLVMValueRef narrow_mask(const Gang *gang, LLVMValueRef mask, LLVMValueRef condition)
{
    return mask ? blend(gang, mask, condition, LLVMConstNull(LLVMTypeOf(mask))) : condition;
}

static LLVMValueRef as_integer(const Gang *gang, LLVMValueRef mask)
{
    return LLVMBuildBitCast(gang->builder, mask,
                            LLVMIntTypeInContext(gang->host->context, gang->width), "");
}

LLVMValueRef mask_bits(const Gang *gang, LLVMValueRef mask)
{
    if (!mask)
        return LLVMConstInt(gang->word, bit_mask(gang->width), false);
    return LLVMBuildZExt(gang->builder, as_integer(gang, mask), gang->word, "");
}

LLVMValueRef mask_from_bits(const Gang *gang, LLVMValueRef bits)
{
    LLVMTypeRef narrow = LLVMIntTypeInContext(gang->host->context, gang->width);
    return LLVMBuildBitCast(gang->builder, LLVMBuildTrunc(gang->builder, bits, narrow, ""),
                            wide_type(gang, gang->host->i1), "");
}

LLVMValueRef any_lane(const Gang *gang, LLVMValueRef mask)
{
    return LLVMBuildIsNotNull(gang->builder, as_integer(gang, mask), "");
}

LLVMValueRef every_lane(const Gang *gang, LLVMValueRef mask)
{
    LLVMValueRef bits = as_integer(gang, mask);
    return LLVMBuildICmp(gang->builder, LLVMIntEQ, bits, LLVMConstAllOnes(LLVMTypeOf(bits)), "");
}

LLVMValueRef row_bits(const Gang *gang)
{
    LLVMValueRef row =
        int_constant(gang->word, bit_mask(gang->columns) << gang->row * gang->columns);
    return LLVMBuildAnd(gang->builder, mask_bits(gang, gang->mask), row, "");
}

LLVMValueRef count_bits(const Gang *gang, const char *intrinsic, LLVMValueRef bits)
{
    LLVMValueRef never_zero = LLVMConstAllOnes(gang->host->i1); // ctpop takes no such operand
    LLVMValueRef count = call_intrinsic(gang->builder, intrinsic, LLVMTypeOf(bits),
                                        (LLVMValueRef[]){bits, never_zero});
    return LLVMBuildTrunc(gang->builder, count, gang->host->i32, "");
}

LLVMValueRef both(const Gang *gang, LLVMValueRef a, LLVMValueRef b)
{
    if (!a || !b || a == b)
        return a ? a : b;
    if (LLVMIsConstant(a) || LLVMIsConstant(b)) {
        LLVMValueRef constant = LLVMIsConstant(a) ? a : b;
        return LLVMIsNull(constant) ? constant : constant == a ? b : a;
    }
    return LLVMBuildAnd(gang->builder, a, b, "");
}
