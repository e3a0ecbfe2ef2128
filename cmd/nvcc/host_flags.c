// The flags for the host compiler are written for gcc, but clang compiles a .cu file's host code.
// A flag that is in no list here goes to the host pass as it is, and clang refuses one that it
// lacks.

#include "cmd/nvcc/steps.h"
#include "lib/support/names.h"

#include <fnmatch.h>
#include <string.h>

// These tune gcc or are for the linker. Clang warns of other things than gcc does, so -Werror would
// refuse programs that gcc accepts.
static const char DROPPED[] =
    "@(-Werror|-pedantic-errors|-Wl,*|-l*|-L*|-shared|-static*|-rdynamic|-s|-?(no-)pie|--param*|"
    "-fuse-ld=*|-f?(no-)@(lto*|fat-lto-objects|use-linker-plugin|whole-program|gnu-unique|"
    "tree-*|ipa-*|loop-*|graphite*|opt-info*|sched*|gcse*|predictive-commoning|peel-loops|"
    "prefetch-loop-arrays|unroll-all-loops|unswitch-loops|split-loops|vect-cost-model*|"
    "aggressive-loop-optimizations|lifetime-dse*|var-tracking*|analyzer*|dump-*|max-errors=*|"
    "diagnostics-*|concepts*|coroutines|ext-numeric-literals|abi-version=*|inline-limit=*))";

// These change what the source means, so the device's passes need them too.
static const char SHARED[] =
    "@(-[DUI]*|-isystem*|-iquote*|-idirafter*|--include=*|-pthread|-march=*|"
    "-m?(no-)@(sse*|ssse3|avx*|fma|f16c|bmi*|popcnt|lzcnt|aes|pclmul|sha)|"
    "-f?(no-)@(?(un)signed-char|short-enums|short-wchar|pack-struct*|exceptions|rtti|permissive|"
    "char8_t|ms-extensions|template-depth*|constexpr-depth*|wrapv))";

static const char WITH_SEPARATE_VALUE[] = "@(-[DUI]|-isystem|-iquote|-idirafter|-include|--param)";

static bool matches(const char *pattern, const char *flag)
{
    return fnmatch(pattern, flag, FNM_EXTMATCH) == 0;
}

// The device's passes leave the directives out, but see the same declarations.
static void add_openmp(Arena *arena, Words *host, Words *device)
{
    static const char VERSION[] = "-D_OPENMP=201511"; // gcc's
    add_each(arena, host, "-fopenmp=libomp", "-U_OPENMP", VERSION);
    // Asking for a pass's remarks makes clang keep the line of each construct. No pass has this
    // name.
    add_each(arena, host, "-Rpass=^$");
    add_each(arena, device, VERSION);
}

void translate_host_flags(Invocation *invocation, Words *host, Words *device)
{
    Arena *arena = &invocation->arena;
    Words flags = invocation->host_flags;
    for (size_t i = 0; i < flags.count; i++) {
        const char *flag = flags.items[i];
        if (matches(WITH_SEPARATE_VALUE, flag) && i + 1 < flags.count)
            flag = arena_format(arena, "%s%s",
                                strcmp(flag, "-include") ? flag : "--include=", flags.items[++i]);

        if (starts_with(flag, "-fopenmp") && !starts_with(flag, "-fopenmp-")) {
            add_openmp(arena, host, device);
        } else if (strcmp(flag, "-Ofast") == 0) {
            add_each(arena, host, "-O3", "-ffast-math");
        } else if (starts_with(flag, "-Werror=")) {
            add_each(arena, host, arena_format(arena, "-W%s", flag + strlen("-Werror=")));
        } else if (!matches(DROPPED, flag) && !starts_with(flag, "-std=")) {
            add_each(arena, host, flag);
            if (matches(SHARED, flag))
                add_each(arena, device, flag);
        }
    }
    // -Wall has just turned these on, which object to what gcc and nvcc take as the language.
    add_each(arena, host, "-Wno-vla-cxx-extension", "-Wno-missing-braces",
             "-Wno-unneeded-internal-declaration", "-Wno-c++98-compat-extra-semi");
}
