// One source file on its way through the front end.
//
// Each file is read twice, at the same time. clang translates it to IR, once for each GPU
// architecture. libclang parses it to learn what IR forgets: names, types and the mistakes that
// only kcc's annotations reveal.
#pragma once

#include "lib/frontend/frontend.h"
#include "lib/support/process.h"

#include <clang-c/Index.h>

enum {
    MAX_EXPORTS = 10000 // kernels and variables in a program
};

// A file's text as both readers are to see it, in place of what is on disk.
typedef struct {
    const char *path;
    Text text;
} Overlay;

// A template kernel that a line added to the source's end brings into being. That line defines a
// variable whose name is this prefix and the instance's index.
#define INSTANCE_PREFIX "__kcc_instance_"
typedef struct {
    const char *name;
    bool requested;      // by --instantiate, rather than saved from host code that has errors
    const char *problem; // why this file cannot supply it, or NULL
} Instance;

typedef enum {
    TARGET_CPU,
    TARGET_CUDA,
    TARGET_COUNT,
} Target;

// A function that is marked KCC_OVERRIDE(target, name).
typedef struct Override {
    Target target;
    Location location;
    const char *name, *signature;
    const char *scope;               // its own qualified name
    const char *mangled, *link_name; // in its file, and in the program
    bool named, matched;             // some function has that name; and that signature
    size_t omitted;                  // how much of `scope` goes before the name
    const struct Override *rival;
} Override;

// Where a file's uses of one function go on each target, or NULL.
typedef struct {
    const char *from;
    const Override *to[TARGET_COUNT];
} Redirect;

// One run of clang.
typedef struct {
    Words argv;
    const char *c_source; // the word of `argv` that names it, if it is C that is to become IR
    bool verbose;
    List(MemoryFile) files; // that it writes its make rule to, and reads the overlays from
    Text bitcode, messages, rule;
    Diagnostics diagnostics;
    bool succeeded;
} Translation;

typedef struct Unit Unit;

// The prelude as one run of clang needs it.
typedef struct {
    Unit *unit;           // any that will use it
    const char *gpu_arch; // NULL for the host's pass
    Arena arena;
    const char *path; // of the precompiled header, or NULL if it must be read as text
} Prelude;

struct Unit {
    const FrontendOptions *options;
    const char *path;
    const char *tag; // ends the link names of what is static
    bool cuda;       // CUDA C++ rather than C
    Arena arena;
    Diagnostics diagnostics;

    const Prelude *preludes; // in the order of the translations, or NULL to read it as text
    List(Overlay *) overlays;
    List(Instance) instances;
    MemoryFile file_system; // in which NVIDIA's headers are missing, if `hides_toolkit`
    bool hides_toolkit;
    unsigned host_errors; // that set_aside has examined
    bool lacks_header, gave_up;
    bool is_hopeless; // it includes a missing file, so no other way of reading it will help
    bool moved_annotations;
    bool edited; // since the translations were prepared

    CXIndex index;
    CXTranslationUnit tree;
    CXPrintingPolicy policy;
    Translation *translations; // one for each GPU architecture
    Translation host;          // if the purpose needs it
    List(Export *) exports;
    List(Template) templates;
    Words managed; // the mangled names of the __managed__ variables that it declares
    List(Override *) overrides;
    List(Redirect) redirects;
    unsigned type_depth, type_parts, pointed_parts; // of the type being described
};

// clang.c

// The arguments that both readers share, from the program's name to the source's. A `gpu_arch` of
// NULL asks for the host's pass.
Words clang_arguments(Unit *unit, const char *gpu_arch);
// Those of them that the prelude depends on.
Words prelude_arguments(Arena *arena, const Unit *unit, const char *gpu_arch);
void prepare_translation(Unit *unit, const char *gpu_arch, Translation *translation);
void prepare_preprocessing(Unit *unit, const char *gpu_arch, Translation *translation);
void run_translation(Translation *translation);
void release_translation(Translation *translation);

// prelude.c

// Sets the path, precompiling the prelude first if need be.
void find_prelude(Prelude *prelude);
// Has the unit read its prelude as text from now on. Returns whether that is a change.
bool drop_preludes(Unit *unit);

// explain.c

// Appends what clang said, less the insides of kcc's own headers.
void explain_translation(Unit *unit, const Translation *translation, Text *out);
// host_warnings.c: edits the messages of the host's pass.
void drop_device_warnings(Unit *unit, Text *messages);

// Whether a line of clang's shows source under a message, as "   12 | int x;" and "      |  ^" do.
bool is_excerpt(const char *line);

// variable_arrays.c

bool refuses_variable_array(CXDiagnostic diagnostic);
// Runs a failed translation again if that was for its variable-length arrays. Returns its success.
bool admit_variable_arrays(Translation *translation);

// overlays.c

// Returns the text that the readers will see, starting from the file's own. NULL if unreadable.
Text *overlay_for(Unit *unit, const char *path);
// Whether a -D or -U option is applied after the prelude, by overlay_macros.
bool is_late_macro(const char *flag);
void overlay_macros(Unit *unit);

// toolkit.c

// The folder of an -I or -isystem option, or NULL.
const char *searched_folder(const char *flag);
void hide_toolkit(Unit *unit);
// Whether a mangled name is that of a kernel which only CUB's or Thrust's own host code launches.
bool is_cccl_kernel(const char *mangled);

// instances.c

void add_instance(Unit *unit, const char *name, bool requested);
// Notes each template kernel that the tree instantiates, before host code is set aside.
void save_instances(Unit *unit);
// Withdraws the instance in whose line an error is, if any.
bool withdraw_instance(Unit *unit, CXDiagnostic error);
void check_instances(Unit *units, size_t count, Diagnostics *diagnostics);

// host_errors.c

// If the error concerns only host code, blanks that code and warns. Returns false after dropping a
// header that was read in part, which may have caused the errors that follow. `source` is the file
// of the tree's previous error, or has only its unit.
struct SourceFile;
bool set_aside(struct SourceFile *source, CXDiagnostic error);
// Says, in a note, what can be done about the tree's first error if that is in host code.
void advise_on_host_errors(Unit *unit);

// dialect.c

// Edits the text where the tree's errors are about what nvcc accepts. Returns whether it did.
bool mend_dialect(Unit *unit);

// annotations.c

// Edits the text where clang took a variable's annotation for its type's. Returns whether it did.
bool move_annotations(Unit *unit);
void check_annotations(Unit *unit);

// The steps that use the tree, in order. Each is in the file of its name.

// Leaves `tree` NULL if the command line itself is wrong, which clang will explain.
void parse_unit(Unit *unit);
void check_source(Unit *unit);
void find_exports(Unit *unit);
// Needs the host's pass rather than the tree.
void add_host_variables(Unit *unit, const HostCode *host);
bool has_overrides(Unit *unit);
void find_overrides(Unit *units, size_t count, Diagnostics *diagnostics);

// Gives every export a distinct name and symbol, and lists each once.
void name_exports(Unit *units, size_t count, Arena *arena, Interface *interface);
