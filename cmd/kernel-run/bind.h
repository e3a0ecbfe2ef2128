// Gives each of a kernel's parameters, and any variables, the values on the command line.
#pragma once

#include "cmd/kernel-run/arguments.h"
#include "cmd/kernel-run/options.h"

// With no assignments, makes the parameters up for `threads` threads.
bool bind_arguments(Context *context, const Manifest *manifest, const Kernel *kernel,
                    const Assignments *assignments, uint64_t threads, Arguments *arguments);
