// Prefix scans over the groups within a warp, and the operators that they and `reduce` take.
#pragma once

#include <cooperative_groups.h>

namespace cooperative_groups
{

#define __KCC_OPERATOR(name, value)                                                                \
    template <class __T> struct name {                                                             \
        __KCC_DEVICE_INLINE __T operator()(__T __a, __T __b) const                                 \
        {                                                                                          \
            return value;                                                                          \
        }                                                                                          \
    };

// `less` and `greater` give the smaller and the larger value, not a truth.
__KCC_OPERATOR(plus, __a + __b)
__KCC_OPERATOR(less, __b < __a ? __b : __a)
__KCC_OPERATOR(greater, __a < __b ? __b : __a)
__KCC_OPERATOR(bit_and, __a &__b)
__KCC_OPERATOR(bit_or, __a | __b)
__KCC_OPERATOR(bit_xor, __a ^ __b)

template <class __Group, class __T, class __Operator = plus<__T>>
__KCC_DEVICE_INLINE __T inclusive_scan(const __Group &__group, __T __value,
                                       __Operator __combine = {})
{
    for (unsigned __step = 1; __step < __group.size(); __step *= 2) {
        __T __before = __group.shfl_up(__value, __step);
        if (__group.thread_rank() >= __step)
            __value = __combine(__before, __value);
    }
    return __value;
}

template <class __Group, class __T, class __Operator = plus<__T>>
__KCC_DEVICE_INLINE __T exclusive_scan(const __Group &__group, __T __value,
                                       __Operator __combine = {})
{
    __T __before = __group.shfl_up(inclusive_scan(__group, __value, __combine), 1);
    return __group.thread_rank() ? __before : __T();
}

} // namespace cooperative_groups
