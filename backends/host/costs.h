// What things cost on a processor, and how much code kcc will write to save time there. target.c
// has each processor's table. No entry may change a result.
#pragma once

#include <stdbool.h>

// Rough cycles for one lane.
typedef struct {
    double scalar_operation, scalar_access, gathered_access;
    double scalar_choice;  // a branch on data, which is often guessed wrong
    double chased_load;    // whose address had to wait for another
    double lone_operation; // in a loop over the lanes
    double locked_atomic;
    double streamed_byte, marched_byte; // of global memory
    double vector_operation;            // for one register
} Cycles;

// Where one way of doing something stops being faster than another.
typedef struct {
    unsigned spare_registers; // for what a loop computes and does not carry
    unsigned long_chain;      // fused multiplications, whose latency more lanes would hide
    unsigned busy_kernel;  // instructions that hide their own latency, with one register of lanes
    unsigned harmless_arm; // instructions that run with no active lane, rather than a branch
    unsigned recomputed;   // operations that are cheaper than a slot
    unsigned window_sparsity; // elements that a window may read, for each one that is wanted
    unsigned permutations;    // of a table, which together are faster than gathering 16 lanes
    unsigned walked_bytes;    // of its own row, that a lane moves at once
    unsigned log_bytes;       // of atomics, that a worker applies at once
    unsigned batch;           // blocks that sweep memory together
    unsigned batched_record;  // bytes; larger ones would push the data out of the cache
} Tradeoffs;

// How far code may be copied, in instructions unless said. These decide the time of a build.
typedef struct {
    unsigned specialized_warps; // a larger kernel that needs whole warps has only one variant
    // A larger variant has its machine code made in a hurry. Here a widened instruction counts once
    // for each register that a vector of floats takes.
    unsigned optimized, ragged_optimized;
    // In a kernel that `#pragma unroll` would make larger, only loops up to a size are unrolled.
    unsigned unrolled_kernel, unrolled_loop;
    unsigned unrolled_arrays; // the same, if it can then keep its arrays in registers
    unsigned vast_kernel;     // one that is still larger is built for short code
    unsigned inlined_tiles;   // that the tensor cores' instructions may add to a whole program
    unsigned ragged_width;    // lanes, in the variant for any block
    // A region may grow by unmasked copies: by so many times its size, or else by the least.
    unsigned unmasked_times, least_unmasked;
    unsigned most_unmasked, ragged_unmasked; // for all the regions of a variant
    // Registers that one access may rearrange, beyond which it is a loop over the lanes.
    unsigned shuffled, ragged_shuffled;
    unsigned unrolled_lanes; // accesses that one function writes out lane by lane
    unsigned versioned_body; // that is copied for each short stride
    unsigned jammed_nest;    // two loops, whose outer one is unrolled into the inner
    unsigned walking_loop;   // once it is unrolled along the rows
    unsigned tile_steps;     // turns of a register tile's loop that are written out
    unsigned blocks_ahead;   // to prefetch for, or 0
    unsigned turns_ahead;    // likewise
    unsigned twin_bytes;     // of shared memory, for blocks that run as lanes
    bool several_rows;       // in a gang
    bool cold_calls;         // are widened too
} Copies;

typedef struct {
    const Cycles *cycles;
    const Tradeoffs *tradeoffs;
    const Copies *copies;
} Costs;
