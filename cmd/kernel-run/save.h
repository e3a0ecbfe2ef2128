// --save, and the printing of results.
#pragma once

#include "cmd/kernel-run/data/files.h"
#include "cmd/kernel-run/execution.h"
#include "cmd/kernel-run/options.h"
#include "lib/support/output.h"

typedef struct {
    const Argument *argument;
    FileName file; // its path is "-" for printing
} Save;

typedef List(Save) Saves;

// Finds what could go wrong with each save, before the kernel spends any time. With no --save,
// --expect or --json, it plans to print the writable buffers.
bool plan_saves(Context *context, const Manifest *manifest, Arguments *arguments,
                const Options *options, Saves *saves);

// Prints, and writes the files' contents to `outputs`, for the caller to commit.
bool stage_saves(Context *context, Execution *execution, const Saves *saves, Outputs *outputs);
