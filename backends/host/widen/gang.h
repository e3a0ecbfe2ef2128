// The widener writes the vector code that runs one scalar function for one gang of threads. Each of
// its layers uses only those below:
//
//   control.h       branches and loops, as masks
//   instructions.h  picks the form of each instruction
//   forms.h         patterns, accesses, atomics, warp operations and calls
//   lanes.h         does something for each lane in turn
//   gang.h          what stands for each scalar value
//   ../vector/      builds vectors and masks
//
// Code is only run under a mask with at least one active lane, so whatever is uniform stays scalar
// and needs no guard.
#pragma once

#include "backends/host/analysis/shapes.h"
#include "backends/host/debug/debug.h"
#include "backends/host/operations.h"
#include "backends/host/report.h"
#include "backends/host/vector/branches.h"
#include "backends/host/vector/lanewise.h"

// What stands for one scalar value. Its shape says which members are set.
typedef struct {
    LLVMValueRef base;      // the uniform value or lane 0 of the pattern; an array if per row
    LLVMValueRef guard;     // whether a guarded pattern holds
    LLVMValueRef vector;    // NULL if it is built afresh wherever it is needed
    LLVMValueRef all, none; // for a decided condition: true only when sure
    unsigned deferred;      // instructions that building the vector takes
    bool fails_often;       // of the guard
} Wide;

// Memory for the parts of a Wide, by address.
typedef struct {
    const Shape *shape;
    LLVMTypeRef type; // the scalar's
    LLVMValueRef base, guard, vector;
} Cell;

// Where a worker keeps the atomics that it has put off. See support/log.h.
typedef struct {
    LLVMValueRef worker, start;
    LLVMValueRef cursor; // a local variable
} Log;

// What the widened code is being built into: a kernel's runner, or a function that it calls.
typedef struct {
    void *owner;
    // Widens a built-in or an operation, other than a warp's.
    Wide (*widen_operation)(void *owner, LLVMValueRef inst);
    LLVMValueRef *params;       // the scalar function's, which are uniform
    const LLVMValueRef *shared; // the kernel's variables
    LLVMValueRef live; // as this code began, the lanes that had not returned or reached a barrier
    Description description;
    Log log;
    bool lockstep;  // the gang is a warp
    bool ragged;    // this code is for blocks of any shape, and so is seldom run
    bool vast;      // it is so large that short code matters more than speed
    Report *report; // if --report hears of this copy of the code
    // Budgets for the whole function.
    unsigned unrolled_lanes; // that may still be written out one by one
    unsigned unmasked;       // instructions that may still be copied
    Values lane_buffers;
} Surroundings;

typedef struct {
    Host *host;
    LLVMBuilderRef builder;
    const Simd *simd;
    Surroundings *around;
    Shapes *shapes;
    Map values;
    unsigned row; // whose bases base_of gives
    LLVMValueRef mask;
    Values held;      // atomics that will share a loop over the lanes with a later one
    bool maybe_empty; // the one exception to the rule above: see is_harmless in control.c
} Gang;

// Repeats a statement for each base that a shape has.
#define for_each_row(gang, shape)                                                                  \
    for (unsigned rows_ = (shape)->per_row ? (gang)->simd->rows : 1;                               \
         (gang)->row < rows_ || ((gang)->row = 0); (gang)->row++)

Gang *new_gang(const Simd *simd, Surroundings *around, Shapes *shapes);
// Tells --report what an instruction costs, in cycles for each lane.
void report(const Gang *gang, LLVMValueRef inst, Cost cost, double cycles);

const Shape *shape_in(Gang *gang, LLVMValueRef value);
Wide *wide_of(Gang *gang, LLVMValueRef inst);
LLVMValueRef base_of(Gang *gang, LLVMValueRef value);
LLVMTypeRef base_type(const Simd *simd, const Shape *shape, LLVMTypeRef type);
// Adds the current row's base to those in `bases`, which starts as NULL.
LLVMValueRef with_base(const Gang *gang, const Shape *shape, LLVMValueRef bases, LLVMValueRef base);
LLVMValueRef guard_of(Gang *gang, LLVMValueRef value);
LLVMValueRef vector_of(Gang *gang, LLVMValueRef value);
// Requires has_vector_form. Builds it here and now.
LLVMValueRef build_vector(Gang *gang, LLVMValueRef inst);
// An exact copy with other operands.
LLVMValueRef build_copy(Gang *gang, LLVMValueRef inst, LLVMValueRef *operands);
// One lane of an unguarded pattern.
LLVMValueRef pattern_lane(Gang *gang, LLVMValueRef value, LLVMValueRef lane);
bool needs_vector(const Shape *shape);
// The value in the first or the last active lane.
LLVMValueRef active_value(Gang *gang, LLVMValueRef value, bool last);
Cell local_cell(Gang *gang, const Shape *shape, LLVMTypeRef type);
// Leaves the inactive lanes of the cell's vector alone if `blends` is set.
void write_cell(Gang *gang, const Cell *cell, LLVMValueRef value, bool blends);
Wide read_cell(Gang *gang, const Cell *cell);

// The current row's part of the gang's mask, which must not be NULL, as a word.
LLVMValueRef row_bits(const Gang *gang);
// The active lanes in which an integer is not zero, as bits.
LLVMValueRef true_lanes(Gang *gang, LLVMValueRef predicate);
// The value of OP_PRIVATE, given where the gang's private memory is.
Wide private_array(Gang *gang, LLVMValueRef inst, LLVMValueRef memory);
