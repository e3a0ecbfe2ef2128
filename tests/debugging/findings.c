// Kernels for test_findings.py. A comment `// NAME` marks each line that kernel NAME's finding must
// name. The kernels with none are correct.

#include <assert.h>
#include <string.h>

#define T ((int)threadIdx.x)

__device__ int table[4], after_table[4];
__constant__ int weights[4] = {1, 2, 3, 4};

__global__ void far_into_the_next_buffer(int *x, int *y)
{
    x[y - x] = 1; // far_into_the_next_buffer
}

__global__ void constant_index(int *x, int *y)
{
    int pair[2] = {x[0], y[0]};
    int *alias = pair;
    x[0] = alias[2]; // constant_index
}

__global__ void device_variable(int *x, int *y)
{
    x[T] = after_table[0] + y[0];
    table[T] = 1; // device_variable
}

__global__ void constant_variable(int *x, int *y)
{
    x[T] = weights[T] + y[0]; // constant_variable
}

__global__ void swapped_buffers(int *x, int *y)
{
    __shared__ int ping[4], pong[5];
    int *from = ping, *to = pong;
    for (int i = 0; i < x[2]; i++) {
        to[T] = y[0]; // swapped_buffers
        int *old = from;
        from = to;
        to = old;
    }
}

// NOLINTNEXTLINE(misc-no-recursion): a call that cannot be inlined is the point.
static int sum(const int *values, int n)
{
    return n ? sum(values + 1, n - 1) + *values : 0; // private_through_recursion
}

__global__ void private_through_recursion(int *x, int *y)
{
    int few[3] = {1, 2, 3}, more[3] = {4, 5, 6};
    x[T] = sum(more, 3) + sum(few, y[4]);
}

__global__ void long_copy(int *x, int *y)
{
    memcpy(x, y + 1, y[32] * 8); // long_copy
}

__global__ void misaligned_vector(int *x, int *y)
{
    *(int4 *)x = *(int4 *)(y + 1); // misaligned_vector
}

__global__ void null_pointer(int *x, int *y)
{
    int *nothing = x[1] ? 0 : y;
    nothing[3] = 1; // null_pointer
}

__global__ void missing_barrier(int *x, int *y)
{
    __shared__ int tile[64];
    tile[T] = y[T];      // missing_barrier
    x[T] = tile[63 - T]; // missing_barrier
}

__global__ void garbage_before_an_assertion(int *x, int *y)
{
    __shared__ int never;
    int seen = *(volatile int *)&never; // garbage_before_an_assertion
    assert(seen == y[1] && seen == x[2]);
}

__global__ void stale_from_the_last_block(int *x, int *y)
{
    __shared__ int cell[1];
    if (blockIdx.x == 0)
        cell[0] = y[0];
    x[blockIdx.x] = cell[0]; // stale_from_the_last_block
}

__global__ void missing_syncwarp(int *x, int *y)
{
    x[T] = y[T]; // missing_syncwarp
    __syncwarp(T < 16 ? 0xffff : 0xffff0000);
    y[T] = x[T ^ 16]; // missing_syncwarp
}

__global__ void syncwarp_across_warps(int *x, int *y)
{
    x[T] = y[T]; // syncwarp_across_warps
    __syncwarp();
    y[T] = x[T ^ 32]; // syncwarp_across_warps
}

__global__ void missing_fence(int *x, int *y)
{
    x[blockIdx.x] = 7; // missing_fence
    if (atomicAdd(y, 1) == 2)
        y[1] = x[0]; // missing_fence
}

__global__ void written_after_the_flag(int *x, int *y)
{
    __threadfence();
    int turn = atomicAdd(y, 1);
    x[0] = turn; // written_after_the_flag
}

__global__ void atomic_and_plain(int *x, int *y)
{
    atomicAdd(x, 1); // atomic_and_plain
    y[T] = x[0];     // atomic_and_plain
}

__global__ void last_reader_writes(int *x, int *y)
{
    y[T] = x[0]; // last_reader_writes
    if (T == 63)
        x[0] = 9; // last_reader_writes
}

__global__ void one_byte_of_a_word(int *x, int *y)
{
    if (T == 0)
        ((char *)x)[6] = 1; // one_byte_of_a_word
    else
        y[0] = x[1]; // one_byte_of_a_word
}

__global__ void different_values_in_a_warp(int *x, int *y)
{
    x[0] = __shfl_sync(~0U, y[T], T); // different_values_in_a_warp
}

__global__ void read_again_after_a_barrier(int *x, int *y)
{
#pragma unroll
    for (int i = 0; i < 2; i++) {
        __syncthreads();
        y[2 * T + i] = x[0]; // read_again_after_a_barrier
    }
    if (T == 1)
        x[0] = 9; // read_again_after_a_barrier
}

// In the next four, a warp's accesses lie end to end, and are checked together.

__global__ void last_lane_of_a_warp(int *x, int *y)
{
    y[T] = __shfl_xor_sync(~0U, x[T + 1], 1); // last_lane_of_a_warp
}

__global__ void two_warps_write_a_row(int *x, int *y)
{
    int value = __shfl_xor_sync(~0U, T, y[1]);
    x[(T < 32 ? 0 : 32) + threadIdx.x % 32] = value; // two_warps_write_a_row
}

__global__ void a_warp_writes_a_row_that_was_read(int *x, int *y)
{
    int lane = (int)(threadIdx.x % 32);
    y[T] = __shfl_xor_sync(~0U, x[lane], 1); // a_warp_writes_a_row_that_was_read
    if (T >= 32)
        x[lane] = 0; // a_warp_writes_a_row_that_was_read
}

__global__ void a_warp_reads_past_what_it_wrote(int *x, int *y)
{
    __shared__ int row[33];
    row[T] = y[T];
    __syncwarp();
    x[32 * blockIdx.x + T] = row[T + blockIdx.x]; // a_warp_reads_past_what_it_wrote
}

__global__ void many_raise_a_flag(int *x, int *y)
{
    x[0] = 1;
    y[0] = __any_sync(~0U, 1) + 4;
}

__global__ void syncwarp_in_a_chain(int *x, int *y)
{
    x[T] = y[T];
    if (T < 2)
        __syncwarp(3);
    if (T == 1 || T == 2)
        __syncwarp(6);
    if (T == 2)
        y[2] = x[0];
    __syncwarp();
    y[T] = x[T ^ 31];
}

__global__ void last_block_sums(int *x, int *y)
{
    __shared__ bool last;
    x[blockIdx.x * blockDim.x + T] = 1;
    __syncthreads();
    if (T == 0) {
        __threadfence();
        last = atomicAdd(y, 1) == (int)gridDim.x - 1;
    }
    __syncthreads();
    if (last)
        y[1 + T] = x[T] + x[blockDim.x + T];
}

__global__ void plain_data_under_a_lock(int *x, int *y)
{
    while (atomicCAS(y, 0, 1)) {
    }
    x[0] += 1;
    atomicExch(y, 0);
}

__global__ void release_and_acquire(int *x, int *y)
{
    while (__atomic_load_n(y, __ATOMIC_ACQUIRE) != (int)blockIdx.x) {
    }
    x[0] += 1;
    __atomic_store_n(y, blockIdx.x + 1, __ATOMIC_RELEASE);
}

__global__ void atomic_from_swaps(int *x, int *y)
{
    int seen = *x, guess;
    do
        guess = seen;
    while ((seen = atomicCAS(x, guess, guess + y[1])) != guess);
}

__global__ void padding_and_bit_fields(int *x, int *y)
{
    __shared__ struct item {
        char tag;
        int value;
        unsigned low : 3, high : 5;
    } items[8];
    items[T].tag = 1;
    items[T].value = y[T];
    items[T].low = T;
    __syncthreads();
    struct item copy = items[7 - T];
    x[T] = copy.tag + copy.value + copy.low;
}

__global__ void pointers_that_stray_and_return(int *x, int *y)
{
    int a[4] = {1, 2, 3, 4}, b[4] = {5, 6, 7, 8};
    const int *ends[3] = {a + 4, b + 4, y + 64}, *from_one = y - 1;
    x[T] = ends[T % 3][-1] + from_one[T + 1] + sum(b, T % 5);
}
