// Runs a function on another stack. The caller's own may belong to a small thread or a coroutine.
#pragma once

#include <stddef.h>

// Calls `function` on the `size` bytes below `top`.
void kcc_call_on_stack(char *top, size_t size, void (*function)(void *), void *argument);

// Calls `function` on a stack that is mapped for this one call or, with no memory for that, on the
// caller's. Another thread would not do: the caller may be a library's constructor, which holds the
// dynamic loader's lock, and that thread's dlopen would wait for it for ever.
void kcc_call_on_large_stack(void (*function)(void *), void *argument);
