// How a name that someone types is matched with one in the manifest. kernel-run matches so too.
#pragma once

#include <stdbool.h>
#include <string.h>

// "fill<float,4>" names the same kernel as "fill<float, 4>".
static inline bool same_but_for_spaces(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, " ");
        b += strspn(b, " ");
        if (*a != *b || !*a)
            return *a == *b;
    }
}
