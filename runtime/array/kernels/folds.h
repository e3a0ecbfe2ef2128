// The part of a Fold that falls to one thread.
#pragma once

#include "runtime/array/kernels/tasks.h"

// The thread takes elements slab + column + at, for `at` from `start` to `end` by the plan's width.
typedef struct {
    int64_t slab, column, start, end;
    int64_t result;
    bool resumes;
} Share;

static inline Share share_of(const Fold *plan, int64_t row, int64_t column)
{
    Share share = {.column = column, .result = row * plan->width + column};
    share.start = take_digit(&row, plan->chunks) * plan->steps * plan->width;
    share.end = min(share.start + plan->steps * plan->width, plan->length);
    share.slab = row * plan->length;
    return share;
}

// Wide kernels give a warp neighbouring columns. A thread's share comes in parts, each of which
// carries on from the result of the one above it.
typedef struct {
    Share whole;
    int64_t columns; // that the warp takes
} Band;

static inline Band band_of(const Fold *plan)
{
    int64_t row = warp_task();
    int64_t first = take_digit(&row, tiles_in(plan->width, plan->band)) * plan->band;
    return (Band){share_of(plan, row, first + lane()), min(plan->band, plan->width - first)};
}

static inline Share part_of(const Band *band, const Fold *plan, int64_t start, int64_t offset)
{
    Share part = band->whole;
    part.column += offset;
    part.result += offset;
    part.resumes = start != part.start;
    part.start = start;
    part.end = min(start + plan->run * plan->width, part.end);
    return part;
}

// clang-format off
#define for_each_part(start, offset, band, plan)                                                   \
    _Pragma("nounroll")                                                                            \
    for (int64_t start = (band).whole.start;                                                       \
         (start) == (band).whole.start || (start) < (band).whole.end;                              \
         (start) += (plan).run * (plan).width)                                                     \
        _Pragma("nounroll")                                                                        \
        for (int64_t offset = 0; (offset) < (band).columns; (offset) += LANES)                     \
            if ((offset) + lane() < (band).columns)
// clang-format on

// Narrow kernels are for rows too short for a warp.
static inline Share narrow_share(const Fold *plan, int64_t task)
{
    int64_t column = take_digit(&task, plan->width);
    return share_of(plan, task, column);
}
