// Tells whether a loop waits for another thread.
#pragma once

#include "backends/host/analysis/cfg.h"

typedef struct {
    bool polls;         // reads something that only another thread might change,
    bool exits_on_poll; // and that decides whether it goes on
    bool has_barrier;
} Waiting;

// `calls_poll` says whether to suspect each call that was not inlined.
Waiting find_waiting(Arena *arena, const Cfg *cfg, const Loop *loop, bool calls_poll);
