// --expect and --compare.
#pragma once

#include "cmd/kernel-run/execution.h"
#include "cmd/kernel-run/options.h"

typedef struct {
    const Argument *argument;
    Array array;
} Expectation;

typedef List(Expectation) Expectations;

bool read_expectations(Context *context, const Manifest *manifest, Arguments *arguments,
                       const Assignments *assignments, Expectations *expectations);

// Both of these show every array that differs, and then fail.
bool check_expectations(Context *context, Execution *execution, const Expectations *expectations,
                        Tolerance tolerance);
bool compare_executions(Context *context, Execution *cpu, Execution *gpu, Tolerance tolerance);
