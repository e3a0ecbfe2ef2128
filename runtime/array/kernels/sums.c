// Sums and products, in double or in 64-bit integers.

#include "runtime/array/kernels/folds.h"

static_assert(ADD_REAL == (Operation)__KCC_ADD_REAL &&
                  MULTIPLY_REAL == (Operation)__KCC_MULTIPLY_REAL &&
                  ADD_WHOLE == (Operation)__KCC_ADD_WHOLE &&
                  MULTIPLY_WHOLE == (Operation)__KCC_MULTIPLY_WHOLE,
              "the host passes an Operation");

static __forceinline__ void accumulate(uint64_t *to, const void *from, const Fold *plan,
                                       Share share, Format format, enum __kcc_operation operation)
{
    uint64_t total = share.resumes ? to[share.result] : __kcc_identity(operation);
#pragma nounroll
    for (int64_t at = share.start; at < share.end; at += plan->width)
        if (at + share.column < share.end)
            total = __kcc_combine(
                total, __kcc_term(from, share.slab + at + share.column, format, operation),
                operation);
    to[share.result] = total;
}

// Float is the one format that gets loops of its own.
__global__ void accumulate_wide(int64_t tasks, uint64_t *to, const void *from, Fold plan,
                                enum __kcc_operation operation)
{
    if (warp_task() >= tasks)
        return;
    Band band = band_of(&plan);
    bool single = plan.format.is_float && plan.format.size == 4;
    for_each_part (start, offset, band, plan) {
        Share part = part_of(&band, &plan, start, offset);
        if (single && operation == __KCC_ADD_REAL)
            accumulate(to, from, &plan, part, (Format)__KCC_FLOAT32_FORMAT, __KCC_ADD_REAL);
        else if (single)
            accumulate(to, from, &plan, part, (Format)__KCC_FLOAT32_FORMAT, __KCC_MULTIPLY_REAL);
        else
            accumulate(to, from, &plan, part, plan.format, operation);
    }
}

__global__ void accumulate_narrow(int64_t tasks, uint64_t *to, const void *from, Fold plan,
                                  enum __kcc_operation operation)
{
    for_each_task (task, tasks) {
        Share share = narrow_share(&plan, task);
        if (plan.format.is_float && plan.format.size == 8 && operation == __KCC_ADD_REAL)
            accumulate(to, from, &plan, share, (Format)__KCC_FLOAT64_FORMAT, __KCC_ADD_REAL);
        else
            accumulate(to, from, &plan, share, plan.format, operation);
    }
}
