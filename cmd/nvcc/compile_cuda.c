// A .cu file to an object that holds its host code and its container, or to text.

#include "cmd/common/images.h"
#include "cmd/common/messages.h"
#include "cmd/nvcc/splitting.h"
#include "cmd/nvcc/steps.h"
#include "lib/support/names.h"
#include "lib/support/process.h"
#include "lib/support/toolchain.h"

#include <string.h>

// Returns the option that tells <omp.h> where the host compiler's own is.
static const char *omp_header_macro(Invocation *invocation)
{
    const char *argv[] = {host_compiler(invocation), "-print-file-name=include/omp.h", NULL};
    Text path = {0};
    text_append(&path, "", 0);
    run_command(&(Command){argv, "g++", .output = &path}, invocation->diagnostics);
    const char *option = arena_format(&invocation->arena, "-D__KCC_OMP_HEADER=\"%.*s\"",
                                      (int)strcspn(path.bytes, "\n"), path.bytes);
    text_release(&path);
    return option;
}

// kcc's headers need C++14, and gcc takes GNU's extensions under any standard.
static const char *cuda_standard(Invocation *invocation)
{
    const char *name = invocation->standard;
    for (size_t i = 0; i < invocation->host_flags.count && !invocation->standard; i++)
        if (starts_with(invocation->host_flags.items[i], "-std="))
            name = invocation->host_flags.items[i];
    const char *year = name ? strstr(name, "++") : NULL;
    if (!year)
        return NULL;
    bool too_old = has_word(split_at_commas(&invocation->arena, "++98,++03,++0x,++11"), year);
    return arena_format(&invocation->arena, "-std=gnu%s", too_old ? "++14" : year);
}

static Purpose purpose_of(const Invocation *invocation)
{
    if (invocation->goal == GOAL_PTX)
        return PURPOSE_PTX;
    return invocation->relocatable ? PURPOSE_RELOCATABLE : PURPOSE_OBJECT;
}

static FrontendOptions frontend_options(Invocation *invocation, const Compilation *compilation)
{
    Arena *arena = &invocation->arena;
    FrontendOptions options = {
        .purpose = purpose_of(invocation),
        .gpu_archs = invocation->targets.source_archs,
        .flags = preprocessor_flags(invocation),
        .cuda_standard = cuda_standard(invocation),
        .headers = invocation->headers,
        .output = compilation->target,
        .omit_system_headers = invocation->omit_system_headers,
        // Findings take the names of variables from debug information.
        .debug = invocation->describe_variables || invocation->device.check,
        .fast_math = invocation->device.fast_math,
        .no_overrides = invocation->no_overrides,
        .color = wants_color(),
        .passes = invocation->device.passes,
    };
    if (options.purpose != PURPOSE_PTX) {
        options.cpu_images = invocation->targets.cpus.count;
        options.gpu_images = invocation->targets.gpus.count;
    }
    add_each(arena, &options.sources, compilation->input.word);
    add_each(arena, &options.flags, omp_header_macro(invocation),
             arena_format(arena, "-isystem%s/kcc/gnu", invocation->headers));
    if (invocation->relocatable)
        add_each(arena, &options.flags, "-D__CUDACC_RDC__");
    if (invocation->describe_variables)
        add_each(arena, &options.flags, "-D__CUDACC_DEBUG__");
    if (invocation->no_warnings)
        add_each(arena, &options.flags, "-w");
    if (invocation->no_contraction)
        add_each(arena, &options.device_flags, "-ffp-contract=off");
    translate_host_flags(invocation, &options.host_flags, &options.device_flags);
    return options;
}

static bool make_container(Invocation *invocation, const Program *program, Text *out)
{
    Images images = {0};
    bool good = compile_images(&invocation->device, &invocation->targets, program, &images,
                               invocation->diagnostics);
    if (good && invocation->goal == GOAL_PTX)
        text_append(out, images.package.images.items[0].image->bytes.bytes,
                    images.package.images.items[0].image->bytes.size);
    else if (good)
        write_container(&images.package, out);
    release_images(&images);
    return good;
}

static bool generate_code(Invocation *invocation, const FrontendOptions *options,
                          const Text *bitcode, Text *out)
{
    MemoryFile file;
    if (!memory_file_create(&file, bitcode->bytes, bitcode->size, invocation->diagnostics))
        return false;
    Words argv = {0};
    add_each(&invocation->arena, &argv, clang_program());
    add_all(&invocation->arena, &argv, options->host_flags);
    add_each(&invocation->arena, &argv, "-w", "-Qunused-arguments", "-c", "-xir", file.path, "-o",
             "-");
    bool good = run_tool(invocation, argv, "clang-22", out);
    memory_file_close(&file);
    return good;
}

static bool make_object(Invocation *invocation, const FrontendOptions *options, Program *program,
                        Text *out)
{
    Text container = {0}, bitcode = {0};
    bool good = true;
    if (invocation->relocatable)
        pack_relocatable(invocation, program, options->sources.items[0], &container);
    else if (program->host.entities.count)
        good = make_container(invocation, program, &container);
    DeviceCode device = {&program->interface, &container, program->tag};
    good = good && finish_host_code(&program->host, &device, &bitcode, invocation->diagnostics) &&
           generate_code(invocation, options, &bitcode, out);
    text_release(&container);
    text_release(&bitcode);
    return good;
}

static bool read_source(Invocation *invocation, const FrontendOptions *options, Program *program,
                        Text *out)
{
    return invocation->goal >= GOAL_PREPROCESSED
               ? preprocess_source(options, program, out, invocation->diagnostics)
               : compile_sources(options, program, invocation->diagnostics);
}

// A build for CUDA 12 may ask for C++14 and include Thrust, which has needed C++17 since.
static bool needs_later_standard(const Invocation *invocation, const Program *program)
{
    return !invocation->diagnostics->errors && program->messages.bytes &&
           strstr(program->messages.bytes, "libcu++ need -std=c++17");
}

static bool translate(Invocation *invocation, const Compilation *compilation, Program *program,
                      Text *out)
{
    FrontendOptions options = frontend_options(invocation, compilation);
    bool good = read_source(invocation, &options, program, out);
    if (!good && needs_later_standard(invocation, program)) {
        release_program(program);
        text_release(out);
        *program = (Program){0};
        *out = (Text){0};
        options.cuda_standard = "-std=gnu++17";
        good = read_source(invocation, &options, program, out);
    }
    print_messages(program, invocation->no_warnings);
    if (!good || invocation->goal >= GOAL_PREPROCESSED)
        return good;
    if (invocation->goal == GOAL_PTX)
        return make_container(invocation, program, out);
    return make_object(invocation, &options, program, out);
}

bool compile_cuda(Invocation *invocation, const Compilation *compilation)
{
    // CMake reads the default architecture from this line.
    Words archs = invocation->targets.source_archs;
    for (size_t i = 0; i < archs.count; i++)
        show_step(invocation, "kcc -arch compute_%s %s", archs.items[i] + strlen("sm_"),
                  quoted(&invocation->arena, compilation->input.word));
    if (invocation->dry_run)
        return true;

    Program program = {0};
    Text result = {0}, rule = {0};
    bool good = translate(invocation, compilation, &program, &result);
    if (good && compilation->rule_file) {
        write_rule(&invocation->rule, compilation->target, program.prerequisites.bytes, &rule);
        good = write_file(invocation, compilation->rule_file, &rule);
    }
    if (good && invocation->goal != GOAL_RULE)
        good = write_file(invocation, compilation->output, &result);
    text_release(&result);
    text_release(&rule);
    release_program(&program);
    return good;
}
