// Gathers and scatters. Each way costs about a cycle for a lane, on the processors measured.
//
// AVX-512's instructions are short and take a mask. But separate loads are a little faster, and a
// float4 is only one of those. They need no branch, since an inactive lane gets a harmless address.
// When the budget for writing them out is spent, a loop takes a few lanes at a time from a buffer.
// A vast kernel would have hundreds of those loops, so it calls one copy of each.

#include "backends/host/widen/scattered.h"

#include "backends/host/widen/lanes.h"
#include "backends/host/widen/places.h"

enum {
    MIN_CHUNK = 8, // lanes in each turn of a loop
    MAX_CHUNK = 16,
    LANES_PER_PREFETCH = 4,
};

typedef struct {
    Gang *gang;
    const Access *access;
    Places places;
    LLVMTypeRef type;             // of what one lane moves
    LLVMValueRef indices, values; // buffers, in a loop
} Move;

static void fill(const Gang *gang, LLVMValueRef buffer, LLVMValueRef vector)
{
    LLVMSetAlignment(LLVMBuildStore(gang->builder, vector, buffer), 1);
}

static LLVMValueRef place_at(const Gang *gang, LLVMTypeRef type, LLVMValueRef buffer,
                             LLVMValueRef index)
{
    return LLVMBuildGEP2(gang->builder, type, buffer, &index, 1, "");
}

// Of the lane `first + i`.
static LLVMValueRef load_lane(const Gang *gang, LLVMTypeRef type, LLVMValueRef buffer,
                              LLVMValueRef first, unsigned i)
{
    return load_at(gang->host, type, place_at(gang, type, buffer, first),
                   i * LLVMABISizeOfType(gang->host->layout, type));
}

static LLVMValueRef lane_address(const Move *move, LLVMValueRef first, unsigned i)
{
    const Gang *gang = move->gang;
    LLVMValueRef indices = move->places.indices;
    return address_at(
        gang, &move->places,
        first ? load_lane(gang, scalar_type(LLVMTypeOf(indices)), move->indices, first, i)
              : get_part(gang->simd, indices, i));
}

static LLVMValueRef lane_value(const Move *move, LLVMValueRef first, unsigned i)
{
    const Gang *gang = move->gang;
    LLVMValueRef values = move->access->vectors[0];
    if (first)
        return load_lane(gang, move->type, move->values, first, i);
    if (!is_scalar(move->type))
        return slice(gang->host, values, i * lanes_in(move->type), lanes_in(move->type));
    return get_part(gang->simd,
                    LLVMBuildBitCast(gang->builder, values, wide_type(gang->simd, move->type), ""),
                    i);
}

// Returns what was loaded. `first` is NULL outside a loop.
static LLVMValueRef move_chunk(const Move *move, LLVMValueRef first, unsigned lanes)
{
    const Gang *gang = move->gang;
    LLVMValueRef loaded[MAX_WIDTH] = {0};
    for (unsigned i = 0; i < lanes; i++) {
        LLVMValueRef address = lane_address(move, first, i);
        if (move->access->stores)
            LLVMSetAlignment(LLVMBuildStore(gang->builder, lane_value(move, first, i), address), 1);
        else
            loaded[i] = load_at(gang->host, move->type, address, 0);
    }
    if (move->access->stores)
        return NULL;
    if (!is_scalar(move->type))
        return concatenate(gang->host, loaded, lanes);
    LLVMValueRef vector = LLVMGetPoison(LLVMVectorType(move->type, lanes));
    for (unsigned i = 0; i < lanes; i++)
        vector = set_part(gang->simd, vector, i, loaded[i]);
    return vector;
}

static void move_in_loop(const Move *move, unsigned lanes)
{
    const Gang *gang = move->gang;
    const Host *host = gang->host;
    Repeat loop = begin_repeat(host, int64(host, 0), "chunk");
    LLVMValueRef chunk = move_chunk(move, loop.variable, lanes);
    if (chunk)
        fill(gang, place_at(gang, move->type, move->values, loop.variable), chunk);
    LLVMValueRef next = LLVMBuildNUWAdd(gang->builder, loop.variable, int64(host, lanes), "");
    end_repeat(host, loop, next,
               LLVMBuildICmp(gang->builder, LLVMIntNE, next, int64(host, gang->simd->width), ""));
}

// A load that spanned two of the loop's stores would wait for them both to reach the cache.
static LLVMValueRef read_chunks(const Move *move, unsigned lanes)
{
    const Gang *gang = move->gang;
    LLVMTypeRef type = LLVMVectorType(scalar_type(move->type),
                                      lanes * (is_scalar(move->type) ? 1 : lanes_in(move->type)));
    LLVMValueRef chunks[MAX_WIDTH / MIN_CHUNK];
    for (unsigned i = 0; i < gang->simd->width / lanes; i++) {
        chunks[i] = load_lane(gang, type, move->values, int64(gang->host, 0), i);
        LLVMSetVolatile(chunks[i], true);
    }
    return concatenate(gang->host, chunks, gang->simd->width / lanes);
}

// Returns the function that runs this loop, given the base and the two buffers.
static LLVMValueRef loop_function(const Move *move, unsigned lanes)
{
    const Host *host = move->gang->host;
    const Places *places = &move->places;
    const char *name = arena_format(
        host->arena, "%s.%u.%llu.%llu%c%lld", move->access->stores ? "scatter" : "gather",
        move->gang->simd->width, LLVMABISizeOfType(host->layout, move->type),
        LLVMABISizeOfType(host->layout, scalar_type(LLVMTypeOf(places->indices))),
        places->is_signed ? 's' : 'u', places->base ? (long long)places->scale : 0);
    LLVMValueRef function = declare_function(host->module, name, "vppp");
    if (!LLVMIsDeclaration(function))
        return function;
    LLVMSetLinkage(function, LLVMInternalLinkage);
    add_attribute(function, "nounwind", 0);
    LLVMBasicBlockRef site = LLVMGetInsertBlock(host->builder);
    LLVMMetadataRef line = LLVMGetCurrentDebugLocation2(host->builder);
    LLVMPositionBuilderAtEnd(host->builder, append_block(host, function, "entry"));
    LLVMSetCurrentDebugLocation2(host->builder, NULL);
    Move inner = *move;
    inner.places.base = places->base ? LLVMGetParam(function, 0) : NULL;
    inner.indices = LLVMGetParam(function, 1);
    inner.values = LLVMGetParam(function, 2);
    move_in_loop(&inner, lanes);
    LLVMBuildRetVoid(host->builder);
    LLVMPositionBuilderAtEnd(host->builder, site);
    LLVMSetCurrentDebugLocation2(host->builder, line);
    return function;
}

static void move_by_call(const Move *move, unsigned lanes)
{
    const Host *host = move->gang->host;
    LLVMValueRef args[] = {move->places.base ? move->places.base : LLVMConstNull(host->ptr),
                           move->indices, move->values};
    call_function(host->builder, loop_function(move, lanes), args);
}

// Whether the index is like `start[bucket] + i`, so that each bucket is filled from front to back.
static bool appends_to_buckets(Gang *gang, LLVMValueRef address)
{
    Sum sum = address_terms(gang, address);
    for (size_t i = 0; i < sum.terms.count; i++) {
        LLVMValueRef index = unextended(sum.terms.items[i].index);
        bool adds = opcode_of(index) == LLVMAdd;
        for (unsigned j = 0; j <= adds; j++) {
            const Shape *shape = shape_in(gang, adds ? LLVMGetOperand(index, j) : index);
            if (has_base(shape) && shape->offsets[1] == 1)
                return true;
        }
    }
    return false;
}

// There are too many buckets for the processor to follow.
static void prefetch_buckets(const Move *move)
{
    const Host *host = move->gang->host;
    for (unsigned i = 0; i < move->gang->simd->width; i += LANES_PER_PREFETCH)
        build_prefetch(host, offset_pointer(host, lane_address(move, NULL, i), CACHE_LINE), true);
}

// Lanes move integers, which have more ways to and from memory than floats do.
static LLVMTypeRef moved_type(const Host *host, const Access *access)
{
    unsigned bytes = access->size * access->parts;
    if (bytes > sizeof(uint64_t))
        return LLVMVectorType(access->element, access->parts);
    return LLVMIntTypeInContext(host->context, 8 * bytes);
}

static void move_separately(Gang *gang, LLVMValueRef address, Access *access)
{
    const Host *host = gang->host;
    unsigned width = gang->simd->width, *budget = &gang->around->unrolled_lanes;
    unsigned lanes = host->cpu->register_bytes / (access->size * access->parts);
    lanes = lanes < MIN_CHUNK || access->stores ? MIN_CHUNK : lanes < MAX_CHUNK ? lanes : MAX_CHUNK;
    size_t buffers = 0;
    Move move = {gang, access, .type = moved_type(host, access)};
    move.places =
        find_safe_places(gang, address, access->stores, lane_buffer(gang, &buffers, move.type));
    if (access->stores && !access->shape->local && enabled(host, OPT_PREFETCH) &&
        appends_to_buckets(gang, address))
        prefetch_buckets(&move);
    LLVMValueRef loaded = NULL;
    if (width <= lanes || *budget >= width) {
        *budget -= *budget >= width ? width : 0;
        loaded = move_chunk(&move, NULL, width);
    } else {
        move.values = lane_buffer(gang, &buffers, move.type);
        move.indices = lane_buffer(gang, &buffers, host->ptr);
        fill(gang, move.indices, move.places.indices);
        if (access->stores)
            fill(gang, move.values, access->vectors[0]);
        (gang->around->vast ? move_by_call : move_in_loop)(&move, lanes);
        loaded = access->stores ? NULL : read_chunks(&move, lanes);
    }
    if (loaded)
        access->vectors[0] = LLVMBuildBitCast(
            gang->builder, loaded, LLVMVectorType(access->element, width * access->parts), "");
}

static void move_by_instruction(Gang *gang, LLVMValueRef address, Access *access)
{
    Places places = find_places(gang, address);
    for (unsigned part = 0; part < access->parts; part++) {
        Places own = places;
        LLVMValueRef *start = own.base ? &own.base : &own.indices;
        *start = offset_pointer(gang->host, *start, part * access->size);
        access->vectors[part] =
            build_masked(gang, access, address_at(gang, &own, own.indices),
                         mask_or_full(gang->simd, gang->mask), access->vectors[part]);
    }
}

static bool has_instruction(const Gang *gang, const Access *access)
{
    return gang->host->cpu->mask_registers && access->size >= 4 && gang->simd->width >= 8;
}

static bool can_separate(const Gang *gang, const Access *access)
{
    bool affordable =
        gang->around->vast || (gang->host->costs.copies->unrolled_lanes && !gang->around->ragged);
    return enabled(gang->host, OPT_BRANCHLESS_LANES) && affordable && vector_count(access) == 1 &&
           access->element != gang->host->ptr;
}

bool can_scatter(const Gang *gang, Access *access)
{
    if (can_separate(gang, access))
        return true;
    access->packed &= !has_instruction(gang, access);
    return has_instruction(gang, access);
}

void move_scattered(Gang *gang, LLVMValueRef address, Access *access)
{
    bool suits_instruction = has_instruction(gang, access) && !access->packed && !can_unroll(gang);
    if (can_separate(gang, access) && !suits_instruction)
        move_separately(gang, address, access);
    else
        move_by_instruction(gang, address, access);
}
