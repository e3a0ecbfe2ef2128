// What a launch is given, by name: parameters, variables, and the buffers that they point to.
#pragma once

#include "cmd/kernel-run/data/array.h"
#include "cmd/kernel-run/manifest.h"

typedef enum {
    ROLE_PARAMETER,
    ROLE_VARIABLE,
    ROLE_BUFFER, // what a pointer in one of the others points to
} Role;

typedef struct Argument Argument;

// Each device has its own address to write at `offset`.
typedef struct {
    size_t offset;
    const Argument *buffer;
} Pointer;

struct Argument {
    Role role;
    size_t index;       // in Arguments
    const char *name;   // a buffer takes its pointer's: "x", or "matrix.data"
    const char *symbol; // a variable's
    const Type *type;   // a buffer's is its elements'
    Array array;
    List(Pointer) pointers;
    bool given;    // false for a variable that keeps its initial value
    bool writable; // by the kernel, so that the caller sees it
};

// The parameters come first, in order.
typedef List(Argument *) Arguments;

// Returns the copy that it adds, whose `index` it sets.
Argument *add_argument(Context *context, Arguments *arguments, Argument argument);

// Its value starts as zero.
bool add_parameter(Context *context, Arguments *arguments, const Field *parameter);

// Finds an argument, or else adds the variable of that name. NULL after an error.
Argument *find_or_add(Context *context, const Manifest *manifest, Arguments *arguments,
                      const char *name);

// Finds what --save or --expect names. A variable that was given no value is added.
const Argument *find_result(Context *context, const Manifest *manifest, Arguments *arguments,
                            const char *name);

// Adds the __device__ variables that hold numbers and were given no value.
bool add_device_variables(Context *context, const Manifest *manifest, Arguments *arguments);
