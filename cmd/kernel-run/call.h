// --call: one of libkcc-array's functions in place of a kernel.
#pragma once

#include "cmd/kernel-run/execution.h"
#include "cmd/kernel-run/options.h"

// Reads the inputs, and makes room for the result. They become the buffers a, b and out.
bool bind_call(Context *context, const Options *options, Arguments *arguments, Call **call);

// The counterpart of execution_open.
bool open_call(Context *context, const char *device, const Call *call, Execution *execution);
