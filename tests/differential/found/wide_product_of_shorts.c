// [x86-64] differs: out_u32[466, 468, 470, 473, 481] is [63979, 64891, 64590, 65282, 64571], not [1618, 706, 1007, 315, 1026] (5 wrong, grid 1,1,1x18,1,1)
// run: {"name": "random2669", "launches": [{"blocks": [1, 1, 1], "threads": [18, 1, 1], "n": 31, "big": 4294967272}], "outputs": {"out_u32": 848}, "shared_bytes": 0}
#include "support.h"

__global__ void random2669(const u32 *__restrict__ in_u32, u32 *__restrict__ out_u32, u32 big)
{
    int tx = threadIdx.x;
    int threads = blockDim.x;
    int block = blockIdx.x;
    int tid = tx;
    int gid = block * threads + tid;
    u32 hash = 1;
    u32 v_2 = (u32)in_u32[tx];
    u32 v_3 = ({ u32 j = big + (33 - (gid & 7)); (u32)(j < 4096 ? in_u32[j] : 1); });
    {
        i16 a = (i16)(u32)v_3, b = (i16)v_2;
        u32 ua = a, ub = b;
        ub = b = (i16)(((i64)a + b + 0) >> 1);
        hash = hash * 31 + fold((i64)(((unsigned __int128)a * b) >> 16));
    }
    (out_u32 + 464)[gid] = hash;
}
