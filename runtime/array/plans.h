// What the host tells the kernels. Both sides include this.
#pragma once

#ifdef __KCC__
#include <kcc/formats.h>
#else
#include "lib/include/kcc/formats.h"
#endif

#include <stdint.h>

typedef __kcc_format Format;

enum {
    MAX_AXES = 68, // a tensor's 64, and the few that planning splits off
    LANES = 32,    // of a warp
    BLOCK_THREADS = 256,
    COPY_TILE = 1024, // elements that a warp copies
    DIGITS = 256,     // of a key, in one pass of a sort
    SHORT_ROW = 128,  // the longest that is sorted by comparing all pairs
    TILE_ROWS = 8,    // of a product, which a warp keeps in registers
};

static inline int64_t tiles_in(int64_t length, int64_t tile)
{
    return (length + tile - 1) / tile;
}

// Numbers the points of a box in row-major order, and gives each a place in two arrays.
typedef struct {
    int rank;
    int64_t sizes[MAX_AXES], strides[2][MAX_AXES];
} Walk;

typedef enum {
    COPY_BYTES,
    COPY_TO_WHOLE,
    COPY_TO_REAL,
} CopyKind;

// The walk goes over tiles, in `to` and then `from`. Axis `tile_axis` cuts a line into tiles.
typedef struct {
    Walk tiles;
    int tile_axis;
    int64_t length, to_step, from_step;
    CopyKind kind;
    int to_size;
    Format format;
    double divisor; // of COPY_TO_REAL
} Copy;

// The first of <kcc/block_algorithms.h>'s operations.
typedef enum {
    ADD_REAL,
    MULTIPLY_REAL,
    ADD_WHOLE,
    MULTIPLY_WHOLE,
} Operation;

// One pass of a reduction. Each slab of `length` elements is cut into rows of `width`, and each
// `steps` rows make a chunk, which becomes one row of the result. A warp takes `band` columns of
// a chunk, and goes across them `run` rows at a time.
typedef struct {
    int64_t length, width, steps, chunks;
    int64_t band, run;
    Format format;
} Fold;

// One pass over the digits of rows of `length` keys, each cut into `segments` of `segment` keys.
typedef struct {
    int64_t length, segment, segments;
    int shift;
    Format format;
} Pass;

// What is known of a row's middle elements. `below` keys are less than all that start as `low`.
typedef struct {
    unsigned long long low, high;
    int64_t below, equal;
    int has_nan;
} Middle;

// Products of m x k and k x n matrices. The walk gives their places in a and b, and k is cut into
// `chunks` of `chunk`.
typedef struct {
    Walk walk;
    int64_t m, k, n, chunk, chunks;
    int64_t a_step, b_step; // along k
    Format a_format, b_format;
} Product;
