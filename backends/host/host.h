// What the host back end's passes share. pipeline.c lists them in order.
#pragma once

#include "backends/host/costs.h"
#include "lib/backend.h"
#include "lib/ir/ir.h"
#include "lib/ir/map.h"
#include "lib/ir/neutral.h"
#include "lib/ir/pass_runner.h"
#include "lib/ir/size.h"

#include <llvm-c/Target.h>

enum {
    WARP_SIZE = 32,
    MAX_WIDTH = 64,
    MAX_ROWS = 4,
    MAX_THREADS = 1024, // in a block
    CACHE_LINE = 64,
    // Threads along x, of blocks that are joined.
    SHORT_ROW = 16,
    LONG_ROW = 4096,
    // Shared and private memory may be read and rewritten this far beyond either end.
    LOCAL_PADDING = 1024,
};

typedef List(LLVMValueRef) Values;

// One instruction-set level, and what the vectorizer can count on there.
typedef struct {
    const char *arch, *triple, *name, *features;
    unsigned registers, register_bytes; // of vectors
    unsigned width;      // lanes in a gang, unless the kernel calls for another number
    bool mask_registers; // every access can be masked cheaply, gathers and scatters too
    bool permutes;       // has AVX2's permutation of one register
    bool wide_permutes;  // has AVX-512's permutation of two registers
    bool masked_moves;   // 32- and 64-bit accesses can be masked
    bool fma, half, arm;
    // What its newer processors add, as LLVM's features and as bits of support/extensions.h.
    const char *extensions;
    unsigned extension_bits;
    Costs costs;
} Cpu;

const Cpu *find_cpu(const char *arch);
// A processor for which kcc makes the choices that it would for AVX-512, and LLVM emulates them.
const Cpu *imitate_avx512(Arena *arena, const Cpu *cpu);
void initialize_targets(void);
LLVMTargetMachineRef create_machine(const Cpu *cpu, LLVMCodeGenOptLevel level);

// Each can be turned off with -X no-NAME, and the results must not change.
typedef enum {
    OPT_PATTERNS,
    OPT_GUARDS,
    OPT_FULL_PATHS,
    OPT_SCALAR_TESTS,
    OPT_SHUFFLED_ACCESS,
    OPT_PADDED_ACCESS,
    OPT_LOCAL_ATOMICS,
    OPT_COMBINED_ATOMICS,
    OPT_RECOMPUTE,
    OPT_COMPACT_SLOTS,
    OPT_SHARED_SLOTS,
    OPT_GANG_LIMITS,
    OPT_INTERLEAVE,
    OPT_SWEEP,
    OPT_SCALAR_CHOICE,
    OPT_PREFETCH,
    OPT_ROWS,
    OPT_PIN,
    OPT_STRIDE_VERSIONS,
    OPT_PAGE_LOADS,
    OPT_UNROLLED_LANES,
    OPT_REAL_DIVISION,
    OPT_UNPACKED_MASKS,
    OPT_VECTOR_CALLS,
    OPT_ROLLED_LOOPS,
    OPT_HURRIED_CODE,
    OPT_PACKS,
    OPT_PACKED_ARITHMETIC,
    OPT_NARROW_INTEGERS,
    OPT_BRANCHLESS_LANES,
    OPT_TABLE_LOOKUPS,
    OPT_WHOLE_LOADS,
    OPT_LOGGED_ATOMICS,
    OPT_TESTED_ATOMICS,
    OPT_ORDERED_CHAINS,
    OPT_UNROLLED_TILES,
    OPT_SHORT_EXTREMES,
    OPT_EXTENSIONS,
    OPT_RUNS,
    OPT_JOINED_BLOCKS,
    OPT_CONTIGUOUS_VIEWS,
    OPT_BLOCK_LANES,
    OPT_ROW_GUESS,
    OPT_SUNK_ADDRESSES,
    OPT_JAMMED_LOOPS,
    OPT_ROW_WALKS,
    OPT_SUNK_SAVES,
    OPT_FUSED_ATOMICS,
    OPT_COUNT,
} Optimization;

typedef struct {
    bool off[OPT_COUNT];
    unsigned width, rows; // 0 lets each kernel have its own
    bool as_avx512;       // see imitate_avx512
    bool cut_joins;       // in every kernel, however small
    bool keep_calls;      // wherever that is allowed, however small the function
    bool hurry;           // in generating the code of every variant
    bool split;           // give every kernel a part of its own
    bool plain;           // run every kernel on the plain executor
} Switches;

// Returns false for a word that is not a switch of this back end.
bool parse_switch(Switches *switches, const char *word);
// Runs threads and blocks one at a time and in order, wherever a kernel allows it.
void run_in_order(Switches *switches);

// Until it is replaced, a kernel's function is named by this and its symbol.
#define KERNEL_PREFIX "kernel."
#define SHARED_PREFIX "shared."
// BUILTIN_DOT is named by this and its lanes, which are 0 for a scalar.
#define DOT_PREFIX "kcc.dot."
// On a runner that may use the processor's `extensions`.
#define EXTENDED_ATTRIBUTE "kcc.extended"
// On a kernel or function that only the plain executor runs. Its value says why.
#define PLAIN_ATTRIBUTE "kcc.plain"
// On a function that involves no other thread, and so may be called for a whole gang at once.
#define WIDENED_ATTRIBUTE "kcc.widened"
// On one of those that also changes nothing, and does not ask which thread it is in.
#define FUNCTIONAL_ATTRIBUTE "kcc.functional"
// On a kernel that has a barrier between any write of a shared variable and any read of it.
#define PHASED_ATTRIBUTE "kcc.phased"
// On a runner, in decimal: the most instructions for which it is worth optimizing the machine code.
#define BUDGET_ATTRIBUTE "kcc.budget"

typedef struct Kernel Kernel;
typedef struct Runner Runner;
typedef struct WideCallee WideCallee;

// One module being compiled: the whole program, or a part of it.
typedef struct {
    Job *job;
    Arena *arena;
    const Cpu *cpu;
    Costs costs; // the processor's
    Switches switches;
    PassRunner runner;
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMDIBuilderRef debug_builder;
    LLVMTargetMachineRef machine;
    LLVMTargetMachineRef plain_machine; // has no masked accesses for LLVM's passes to make
    LLVMTargetDataRef layout;
    LLVMTypeRef i1, i8, i32, i64, ptr;
    List(Kernel *) kernels;
    List(WideCallee *) callees; // see widen/calls.h
    List(Text) code;            // object files, or the text that --emit asks for
    bool calls_poll;            // some function that was not inlined does: see analysis/waits.h
    Map kept;                   // from a kernel's function to its variables: see debug/debug.h
} Host;

// Why threads hand the processor to the rest of their block between barriers.
typedef enum {
    YIELD_NONE = 0,
    YIELD_TO_SWEEP = 1 << 0, // so that a grid-stride loop walks memory in order
    YIELD_TO_JOIN = 1 << 1,  // so that regions need not copy the code that they share
    YIELD_TO_WAIT = 1 << 2,  // so that a thread that could end their loop can run
    YIELD_TO_MEET = 1 << 3,  // so that the other members of a warp operation can arrive
    // After these, a gang's lanes may be at different stages of one loop.
    YIELDS_ADRIFT = YIELD_TO_JOIN | YIELD_TO_WAIT | YIELD_TO_MEET,
} Yield;

struct Kernel {
    Host *host;
    LLVMValueRef function;
    const char *symbol;
    Location location;
    unsigned width; // lanes in a gang,
    unsigned rows;  // which are taken from this many rows of the block
    const char *width_reason;
    unsigned live_registers; // the most that its vectors need at once, if that is known
    unsigned row_length;     // a guess at the most that blockDim.x will be, or 0
    bool reads_rows;         // uses threadIdx.y or z,
    bool has_rows;           // and for more than a thread's rank
    // For a kernel whose neighbouring blocks run as one: see scalar/join_blocks.c.
    unsigned joined; // the most threads along x that do, or 0
    unsigned pitch;  // the constant that stands for blockDim.x, or 0
    // A twin has blocks as its lanes, and serves blocks of up to `row_length` threads: see
    // scalar/blocks_as_lanes.c.
    Kernel *twin;
    bool is_twin;
    Runner *runner;  // of a twin
    bool lockstep;   // a gang must be exactly a warp
    bool vast;       // is so large that short code matters more than speed
    bool plain;      // is run by the plain executor, and not widened
    bool ordered;    // may wait for other blocks
    bool logs;       // puts its atomics on global memory in a log
    unsigned yields; // each kind that it has
    Values shared;
    uint64_t private_bytes, private_alignment; // for each gang
    uint64_t requests; // where the lanes' are in that memory, if it has YIELD_TO_MEET
    uint64_t stack_bytes;
};

static inline bool has_long_rows(const Kernel *kernel)
{
    return kernel->joined == LONG_ROW && kernel->reads_rows;
}

// How a block's threads are dealt into gangs. A kernel is compiled for two of these.
typedef enum {
    LAYOUT_FULL_ROWS,   // gangs tile the block exactly
    LAYOUT_RAGGED_ROWS, // each row ends in a partial gang
    LAYOUT_LINEAR,      // gangs run across the ends of rows, as warps do
} Layout;

static inline bool enabled(const Host *host, Optimization optimization)
{
    return !host->switches.off[optimization];
}

// Whether this is a build to step through in a debugger.
static inline bool keeps_variables(const Host *host)
{
    return host->job->options->debug && host->job->options->level == 0;
}

// Whether the program may become several objects. Debug information describes each variable once,
// and text is read as one module.
static inline bool may_divide(const Host *host)
{
    return !host->job->options->debug && host->job->options->emit == EMIT_IMAGE;
}

// host.c
Host *open_host(Job *job);
void close_host(Host *host);

// Passes on the program, which is still scalar.
void retarget(Host *host);
void lower_allocas(Host *host);
void mark_lines(Host *host);
void inline_calls(Host *host);
void inline_tiles(Host *host);
void instrument(Host *host);
void keep_variables(Host *host);
void limit_unrolling(Host *host);
void simplify(Host *host);
void jam_loops(Host *host);
void reject_gpu_only(Host *host);
void expand_saturation(Host *host);
void split_fma(Host *host);
void specialize_strides(Host *host);
void lower_strides(Host *host);
// Whether lower_strides made this multiplication.
bool is_stride_product(const Host *host, LLVMValueRef inst);
void lower_services(Host *host);
void order_rereads(Host *host);
void restore_extensions(Host *host);
void narrow_indices(Host *host);
void choose_executor(Host *host);
void call_executor(Host *host);
void choose_calls(Host *host);
void pass_context(Host *host);

// Passes on one scalar kernel. Those on its variants are in regions/ and runner/.
void survey(Kernel *kernel);
void blocks_as_lanes(Kernel *kernel);
void join_blocks(Kernel *kernel);
void walk_rows(Kernel *kernel);
void choose_width(Kernel *kernel);
void place_memory(Kernel *kernel);
void sink_addresses(Kernel *kernel);
void log_atomics(Kernel *kernel);
void prefetch_ahead(Kernel *kernel);
void yield_in_waits(Kernel *kernel);
void yield_in_sweeps(Kernel *kernel);
// Writes a plain kernel's planner, and the function that runs its blocks.
void build_plain_entry(Kernel *kernel);

// Passes on the widened code.
void widen_callees(Host *host);
void finish_debug_info(Host *host);
void tidy(Host *host);
void pack_arithmetic(Host *host);
void narrow_integers(Host *host);
void lower_packs(Host *host);
void use_extensions(Host *host);
void lower_dots(Host *host);
void lower_extremes(Host *host);
void protect_extremes(Host *host);
void unpack_masks(Host *host);
void generate_code(Host *host);
// Links the code, and adds the image to the job.
void write_image(Host *host);

// Runs `compile` on each part of the program, at the same time, and collects the kernels and code.
void compile_in_parts(Host *host, void (*compile)(Host *part));

// The part of yield_in_waits that suits any function. Returns whether it added a yield.
bool yield_in_loops(Host *host, LLVMValueRef function);
// Replaces a function's uses of a shared variable with an OP_SHARED. Returns NULL if it has none.
LLVMValueRef name_shared(Host *host, LLVMValueRef function, LLVMValueRef variable, size_t number);
// Whether place_memory can interleave the copies of an array.
bool can_interleave(Host *host, LLVMValueRef array);
// Makes room in each gang's private memory, and returns its offset.
uint64_t reserve_private(Kernel *kernel, uint64_t lane_bytes, uint64_t alignment);

// Inlines the calls that inline_tiles may leave, in the functions wanted. Returns whether it did.
bool inline_tiles_in(Host *host, bool (*wanted)(const Host *host, LLVMValueRef function));

// Parts of `simplify`.
void expand_copies_in(Host *host, LLVMValueRef function);
void unroll_tiles_in(Host *host, LLVMValueRef function);
// Gives a function the form that analysis/cfg.h needs.
void normalize(Host *host, LLVMValueRef function);
