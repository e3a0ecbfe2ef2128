// What nvcc's arguments ask for.
#pragma once

#include "cmd/common/rule.h"
#include "cmd/common/targets.h"

#define CUDA_RELEASE "13.0"

// When several are named, the last of this order wins.
typedef enum {
    GOAL_PROGRAM,
    GOAL_DEVICE_LINK,
    GOAL_LIBRARY,
    GOAL_OBJECT, // from here on, each source has its own output
    GOAL_PTX,
    GOAL_PREPROCESSED,
    GOAL_RULE,
    GOAL_NOTHING,
} Goal;

typedef enum {
    INPUT_CUDA,
    INPUT_C,
    INPUT_CXX,
    INPUT_BINARY,
    INPUT_LINKER_OPTION, // whose place among the files matters
} InputKind;

typedef struct {
    InputKind kind;
    const char *word;
} Input;

// Its owner releases `arena`.
typedef struct {
    Arena arena;
    Diagnostics *diagnostics;
    const char *home, *headers; // kcc's own folders
    Goal goal;
    List(Input) inputs;
    const char *output, *output_folder, *keep_folder; // or NULL
    bool keep, dry_run, no_warnings;

    Words preprocessor; // for every compiler; each option is one word
    Words host_flags;   // as g++ takes them
    const char *host_compiler, *standard;

    Options device;
    const char *cpu_archs, *gpu_archs; // as kcc takes them, or NULL
    Targets targets;
    bool relocatable, describe_variables, no_contraction, no_overrides;

    bool write_rule, omit_system_headers;
    const char *rule_file;
    RuleOptions rule;

    Words library_folders, libraries, archiver_flags, run_arguments;
    const char *runtime, *archiver;
    bool shared, device_link, no_device_link, run;
} Invocation;

// options.c

// Returns false if there is nothing more to do, after an error or an answer such as --version's.
bool read_options(char **argv, Invocation *invocation);

// archs.c

// Adds kcc's names for what -arch or -code says.
void add_arch(Invocation *invocation, const char *name, Words *archs);
// The same for the whole value of a -gencode.
void add_gencode(Invocation *invocation, const char *value, Words *archs);
// The macro that lists the architectures, as an option.
const char *arch_list_macro(Invocation *invocation);
void print_archs(const char *prefix);
// The numbers that -arch=native stands for, as __nvcc_device_query prints them.
void print_native_archs(Invocation *invocation);
