#include "runtime/stack.h"

#include <sys/mman.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

enum {
    LARGE_STACK = 16 << 20,
    GUARD = 1 << 20,
};

// Defined in switch_stack.S.
void kcc_switch_stack(void *argument, void (*function)(void *), char *top);

#ifdef __SANITIZE_ADDRESS__
// AddressSanitizer must be told of each change of stack.
typedef struct {
    void (*function)(void *);
    void *argument;
} Call;

static void arrive(void *argument)
{
    const Call *call = argument;
    const void *bottom;
    size_t size;
    void *state;
    __sanitizer_finish_switch_fiber(NULL, &bottom, &size);
    call->function(call->argument);
    __sanitizer_start_switch_fiber(&state, bottom, size);
}

void kcc_call_on_stack(char *top, size_t size, void (*function)(void *), void *argument)
{
    void *state;
    __sanitizer_start_switch_fiber(&state, top - size, size);
    kcc_switch_stack(&(Call){function, argument}, arrive, top);
    __sanitizer_finish_switch_fiber(state, NULL, NULL);
}
#else
void kcc_call_on_stack(char *top, size_t size, void (*function)(void *), void *argument)
{
    (void)size;
    kcc_switch_stack(argument, function, top);
}
#endif

void kcc_call_on_large_stack(void (*function)(void *), void *argument)
{
    size_t size = GUARD + LARGE_STACK;
    char *mapping = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (mapping != MAP_FAILED &&
        mprotect(mapping + GUARD, LARGE_STACK, PROT_READ | PROT_WRITE) == 0)
        kcc_call_on_stack(mapping + size, LARGE_STACK, function, argument);
    else
        function(argument);
    if (mapping != MAP_FAILED)
        munmap(mapping, size);
}
