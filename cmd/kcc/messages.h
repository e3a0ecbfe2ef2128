// What kcc says on standard error.
#pragma once

#include "lib/support/diagnostics.h"

#include <stdbool.h>

bool wants_color(void);

// Prints as clang does, with the source line and a caret. What several images say is said once.
void print_diagnostics(const Diagnostics *diagnostics, bool no_warnings);

// From now on, a crash or one of LLVM's fatal errors prints a message and exits with 1.
void catch_crashes(void);
// Takes the fatal errors back from libclang, which claims them when it is first used.
void catch_fatal_errors(void);
