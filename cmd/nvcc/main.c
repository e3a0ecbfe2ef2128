// kcc-nvcc: takes nvcc's place. It compiles each source, links device code, and links the program.

#include "cmd/common/messages.h"
#include "cmd/common/prefix.h"
#include "cmd/nvcc/steps.h"
#include "lib/support/names.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// Build systems learn the toolkit's folders from these lines.
static void show_folders(Invocation *invocation)
{
    Arena *arena = &invocation->arena;
    const char *home = invocation->home;
    show_step(invocation, "TOP=%s", home);
    show_step(invocation, "NVVMIR_LIBRARY_DIR=%s/nvvm/libdevice", home);
    show_step(invocation, "INCLUDES=%s", quoted(arena, arena_format(arena, "-I%s/include", home)));
    show_step(invocation, "LIBRARIES=%s", quoted(arena, runtime_folder_flag(invocation)));
}

static bool is_source(const Input *input)
{
    return input->kind < INPUT_BINARY;
}

static bool check_files(Invocation *invocation)
{
    Diagnostics *diagnostics = invocation->diagnostics;
    size_t files = 0, sources = 0;
    for (const Input *input = invocation->inputs.items;
         input < invocation->inputs.items + invocation->inputs.count; input++) {
        if (input->kind == INPUT_LINKER_OPTION)
            continue;
        files++;
        sources += is_source(input);
        // Builds ask for the host compiler's version with `nvcc .c -Xcompiler --version`.
        bool is_host_source = input->kind == INPUT_C || input->kind == INPUT_CXX;
        if (!invocation->dry_run && !is_host_source && access(input->word, R_OK) != 0)
            complain(diagnostics, "cannot read %s: %s", input->word, strerror(errno));
        const char *outputs[] = {invocation->output, invocation->rule_file};
        for (size_t i = 0; i < countof(outputs); i++)
            if (outputs[i] && is_same_file(outputs[i], input->word))
                complain(diagnostics, "%s is both an input and an output", input->word);
    }
    bool each = invocation->goal >= GOAL_OBJECT;
    if (each ? !sources : !invocation->inputs.count && !invocation->libraries.count)
        complain(diagnostics, "there are no %s files; see kcc-nvcc --help",
                 files ? "source" : "input");
    if (each && sources > 1 && (invocation->output || invocation->rule_file))
        complain(diagnostics, "-o and -MF name one file, but each source has its own output");
    if (invocation->output && strcmp(path_extension(invocation->output), ".cu") == 0 &&
        invocation->goal != GOAL_PREPROCESSED)
        complain(diagnostics, "the output %s is named like a source file", invocation->output);
    if (invocation->goal == GOAL_PTX && invocation->targets.gpus.count != 1)
        complain(diagnostics, "-ptx needs exactly one GPU architecture, and no --check");
    return !diagnostics->errors;
}

static const char *output_or(Invocation *invocation, const char *name)
{
    const char *folder = invocation->output_folder;
    if (invocation->output)
        return invocation->output;
    return folder ? arena_format(&invocation->arena, "%s/%s", folder, name) : name;
}

static Compilation plan_compilation(Invocation *invocation, Input input)
{
    Arena *arena = &invocation->arena;
    Goal goal = invocation->goal;
    const char *name =
        arena_format(arena, "%s.%s", path_stem(arena, input.word), goal == GOAL_PTX ? "ptx" : "o");
    Compilation compilation = {input, .rule_file = invocation->rule_file, .target = name};
    if (goal >= GOAL_PREPROCESSED)
        compilation.output = invocation->output ? invocation->output : "-";
    else if (goal >= GOAL_OBJECT)
        compilation.output = compilation.target = output_or(invocation, name);
    else
        compilation.output = temporary_file(invocation, name);
    if (goal < GOAL_OBJECT && invocation->output)
        compilation.target = invocation->output;

    const char *target = compilation.target;
    if (goal == GOAL_RULE && !compilation.rule_file)
        compilation.rule_file = compilation.output;
    else if (goal != GOAL_RULE && !invocation->write_rule)
        compilation.rule_file = NULL;
    else if (!compilation.rule_file)
        compilation.rule_file =
            arena_format(arena, "%.*s.d", (int)(path_extension(target) - target), target);
    return compilation;
}

// Puts each source's object in its place among the inputs.
static bool compile_all(Invocation *invocation)
{
    if (invocation->goal == GOAL_PTX)
        invocation->targets.cpus.count = 0;
    for (size_t i = 0; i < invocation->inputs.count; i++) {
        Input *input = &invocation->inputs.items[i];
        if (!is_source(input))
            continue;
        Compilation compilation = plan_compilation(invocation, *input);
        if (!compilation.output ||
            !(input->kind == INPUT_CUDA ? compile_cuda : compile_host)(invocation, &compilation))
            return false;
        *input = (Input){INPUT_BINARY, compilation.output};
    }
    return true;
}

static bool add_device_link(Invocation *invocation)
{
    const char *object = temporary_file(invocation, "a_dlink.o");
    bool written = false;
    bool good = object && link_device_code(invocation, object, false, &written);
    if (written)
        list_push(&invocation->arena, invocation->inputs, (Input){INPUT_BINARY, object});
    return good;
}

static bool build(Invocation *invocation)
{
    if (invocation->goal == GOAL_NOTHING)
        return true;
    if (!check_files(invocation) || !compile_all(invocation))
        return false;
    switch (invocation->goal) {
    case GOAL_PROGRAM:
        return (invocation->no_device_link || add_device_link(invocation)) &&
               link_program(invocation, output_or(invocation, "a.out"));
    case GOAL_DEVICE_LINK:
        return link_device_code(invocation, output_or(invocation, "a_dlink.o"), true, &(bool){0});
    case GOAL_LIBRARY:
        return (!invocation->device_link || add_device_link(invocation)) &&
               make_library(invocation, output_or(invocation, "a.a"));
    default:
        return true;
    }
}

// Returns only if the program cannot start.
static void become_program(Invocation *invocation)
{
    Arena *arena = &invocation->arena;
    const char *path = output_or(invocation, "a.out");
    Words argv = {0};
    add_each(arena, &argv, path);
    add_all(arena, &argv, invocation->run_arguments);
    list_push(arena, argv, NULL);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    execv(path, (char *const *)argv.items);
    fprintf(stderr, "kcc: error: cannot run %s: %s\n", path, strerror(errno));
}

int main(int argc, char **argv)
{
    catch_crashes();
    Diagnostics diagnostics = {0};
    Invocation invocation = {.diagnostics = &diagnostics};
    const char *name = argc ? path_stem(&invocation.arena, argv[0]) : "";
    if (strcmp(name, "__nvcc_device_query") == 0) {
        print_native_archs(&invocation);
        arena_release(&invocation.arena);
        return 0;
    }
    // Meson asks nvlink for its version.
    if (strcmp(name, "nvlink") == 0)
        invocation.goal = GOAL_DEVICE_LINK;

    bool wanted = read_options(argv, &invocation);
    // CMake asks for the folders with -v and a file that does not exist.
    invocation.headers = find_headers(&invocation.arena, &diagnostics);
    invocation.home = find_cuda_home(&invocation.arena, &diagnostics);
    if (invocation.home)
        show_folders(&invocation);
    bool good = !diagnostics.errors && (!wanted || build(&invocation));
    remove_temporaries();
    print_diagnostics(&diagnostics, invocation.no_warnings);
    if (good && wanted && invocation.run && !invocation.dry_run) {
        become_program(&invocation);
        good = false;
    }
    arena_release(&diagnostics.arena);
    arena_release(&invocation.arena);
    return !good;
}
