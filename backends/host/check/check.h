// What the parts of --check's instrumentation share. hooks.h is what they write calls to.
#pragma once

#include "backends/host/check/hooks.h"
#include "backends/host/edit.h"

typedef struct {
    Host *host;
    Map names;     // of allocas and globals, as in the source
    Map variables; // the Variable that describes each, and the global for each string
    Map origins;   // of phis and selects
    List(Place) places;
    uint64_t site_count;
    Values escaping; // allocas
} Check;

// origins.c

// The size of an alloca or a defined global, or 0 for anything else.
uint64_t static_bytes(const Host *host, LLVMValueRef object);
// Whether `bytes` at `address` are sure to lie in one variable, at a multiple of `alignment`.
bool is_surely_inside(const Host *host, LLVMValueRef address, uint64_t bytes, uint64_t alignment);
// Keeps only those private variables in memory that could be misused.
void promote_safe_variables(Host *host);
// Whether pointers into an alloca can reach an access that does not show where they came from.
bool escapes(LLVMValueRef pointer);

typedef struct {
    LLVMValueRef pointer; // from which an address was computed; this may be new code
    LLVMValueRef root;    // the one thing that `pointer` can be, or NULL
    bool exact;           // every root is a variable or a parameter
} Origin;

Origin origin_of(Check *check, LLVMValueRef address);

// describe.c. Each describe_ function returns a constant of the type in hooks.h.
void read_names(Check *check);
LLVMValueRef describe_variable(Check *check, LLVMValueRef object);
// Completes `site` from the instruction and its address.
LLVMValueRef describe_site(Check *check, LLVMValueRef inst, LLVMValueRef address, Origin origin,
                           Site site);
LLVMValueRef describe_program(Check *check);
