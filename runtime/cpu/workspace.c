// A workspace is one mapping, whose pages cost nothing until they are touched:
//
//   guard | stack | guard | padding, dynamic shared memory, padding | guard | scratch | guard

#include "runtime/cpu/workspace.h"
#include "runtime/cpu/cpu.h"
#include "runtime/stack.h"

#include <pthread.h>
#include <sys/mman.h>

enum {
    GUARD = 1 << 20,
    GRANULE = 1 << 18, // a multiple of every page size
    // Beyond the kernel's own frames, for recursion, printf and the application's signal handlers.
    SPARE_STACK = 8 << 20,
    // Dynamic shared memory starts this far into its part. The stack ends and scratch starts on a
    // page, so this also keeps the three busiest places in different cache sets.
    SHARED_OFFSET = 2 * KCC_HOST_PADDING,
};
_Static_assert(SHARED_OFFSET + CPU_MAX_SHARED_BYTES + KCC_HOST_PADDING <= GRANULE, "it must fit");

static _Thread_local Workspace own;
static pthread_key_t cleanup;
static bool has_cleanup;

static void release(void *argument)
{
    Workspace *workspace = argument;
    if (workspace->mapping)
        munmap(workspace->mapping, workspace->mapping_bytes);
    *workspace = (Workspace){0};
}

void kcc_prepare_workspaces(void)
{
    has_cleanup = pthread_key_create(&cleanup, release) == 0;
}

static bool allow(char *start, size_t bytes)
{
    return mprotect(start, bytes, PROT_READ | PROT_WRITE) == 0;
}

static bool map(Workspace *workspace)
{
    // A frame of any size that overflows the stack must still land in the guard.
    size_t below = GUARD + workspace->stack_bytes, stack = SPARE_STACK + workspace->stack_bytes;
    workspace->mapping_bytes = below + stack + GRANULE + workspace->scratch_bytes + 3 * GUARD;
    char *mapping = mmap(NULL, workspace->mapping_bytes, PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (mapping == MAP_FAILED)
        return false;
    workspace->mapping = mapping;
    workspace->stack_top = mapping + below + stack;
    char *shared = workspace->stack_top + GUARD;
    workspace->dynamic_shared = shared + SHARED_OFFSET;
    workspace->scratch = shared + GRANULE + GUARD;
    return allow(mapping + below, stack) && allow(shared, GRANULE) &&
           allow(workspace->scratch, workspace->scratch_bytes);
}

static size_t grown(size_t have, size_t need)
{
    return have > need ? have : round_up(need + 1, GRANULE);
}

const Workspace *kcc_get_workspace(size_t stack_bytes, size_t scratch_bytes)
{
    Workspace *workspace = &own;
    if (stack_bytes < workspace->stack_bytes && scratch_bytes < workspace->scratch_bytes)
        return workspace;
    if (stack_bytes > SIZE_MAX / 8 || scratch_bytes > SIZE_MAX / 8)
        return NULL;

    Workspace larger = {.stack_bytes = grown(workspace->stack_bytes, stack_bytes),
                        .scratch_bytes = grown(workspace->scratch_bytes, scratch_bytes)};
    if (!map(&larger) || (has_cleanup && pthread_setspecific(cleanup, workspace) != 0)) {
        release(&larger);
        return NULL;
    }
    release(workspace);
    *workspace = larger;
    return workspace;
}

// Writing the control register is slow, so it is done only when needed. The caller also gets its
// exception flags back as they were.
void kcc_enter_workspace(const Workspace *workspace, void (*function)(void *), void *argument)
{
    size_t stack_bytes = SPARE_STACK + workspace->stack_bytes;
#ifdef __x86_64__
    const unsigned flags = 0x3f, standard = 0x1f80;
    unsigned mode = __builtin_ia32_stmxcsr();
    if ((mode & ~flags) != standard)
        __builtin_ia32_ldmxcsr(standard);
    kcc_call_on_stack(workspace->stack_top, stack_bytes, function, argument);
    if (__builtin_ia32_stmxcsr() != mode)
        __builtin_ia32_ldmxcsr(mode);
#else
    uint64_t mode, flags;
    __asm__ volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(mode), "=r"(flags));
    if (mode)
        __asm__ volatile("msr fpcr, xzr");
    kcc_call_on_stack(workspace->stack_top, stack_bytes, function, argument);
    if (mode)
        __asm__ volatile("msr fpcr, %0" : : "r"(mode));
    __asm__ volatile("msr fpsr, %0" : : "r"(flags));
#endif
}
