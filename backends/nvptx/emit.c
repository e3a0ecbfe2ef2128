// Runs LLVM's code generator, and NVIDIA's assembler for --cubin.

#include "backends/nvptx/nvptx.h"

#include "lib/support/names.h"
#include "lib/support/process.h"

#include <stdlib.h>
#include <string.h>

static void collect_error(LLVMDiagnosticInfoRef info, void *data)
{
    Gpu *gpu = data;
    if (LLVMGetDiagInfoSeverity(info) != LLVMDSError)
        return;
    char *message = LLVMGetDiagInfoDescription(info);
    message[strcspn(message, "\n")] = '\0';

    // See inline_ptx.c.
    Location location = {0};
    char *suffix = strstr(message, " at line ");
    size_t number = suffix ? strtoul(suffix + strlen(" at line "), NULL, 10) : 0;
    if (number >= 1 && number <= gpu->inline_ptx.count) {
        location = gpu->inline_ptx.items[number - 1];
        *suffix = '\0';
    }
    diagnose(&gpu->job->diagnostics, SEVERITY_ERROR, location, "cannot compile for the GPU: %s",
             message);
    LLVMDisposeMessage(message);
}

static bool is_directive(const char *line, const char *word)
{
    return starts_with(line + strspn(line, " \t"), word);
}

// Keeps the `.loc` and `.file` directives of -g, as `nvcc -lineinfo` does, and drops the DWARF
// sections and the `debug` option, which would stop the driver from optimizing. ptxas refuses
// bytes outside ASCII, even in a comment of the user's inline PTX.
static void tidy(const char *line, Text *ptx)
{
    for (const char *end; *line && !is_directive(line, ".section\t.debug"); line = end + !!*end) {
        end = strchrnul(line, '\n');
        // What follows a comma in these refers to the sections.
        bool shortened = is_directive(line, ".target") || is_directive(line, ".loc\t");
        const char *cut = shortened ? memchr(line, ',', end - line) : NULL;
        text_append(ptx, line, (cut ? cut : end) - line);
        // Without a time of its own, ptxas would put the file's into the cubin.
        text_printf(ptx, "%s\n", is_directive(line, ".file\t") ? ", 1, 0" : "");
    }
    for (size_t i = 0; i < ptx->size; i++)
        if (ptx->bytes[i] & 0x80)
            ptx->bytes[i] = '?';
}

bool nvptx_emit_ptx(Gpu *gpu, Text *ptx)
{
    Diagnostics *diagnostics = &gpu->job->diagnostics;
    LLVMDiagnosticHandler handler = LLVMContextGetDiagnosticHandler(gpu->context);
    void *handler_context = LLVMContextGetDiagnosticContext(gpu->context);
    LLVMContextSetDiagnosticHandler(gpu->context, collect_error, gpu);
    char *message;
    LLVMMemoryBufferRef buffer;
    bool failed = LLVMTargetMachineEmitToMemoryBuffer(gpu->machine, gpu->module, LLVMAssemblyFile,
                                                      &message, &buffer);
    LLVMContextSetDiagnosticHandler(gpu->context, handler, handler_context);

    if (failed) {
        diagnose(diagnostics, SEVERITY_ERROR, (Location){0}, "internal error: %s", message);
        LLVMDisposeMessage(message);
    } else {
        Text raw = {0};
        text_append(&raw, LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
        tidy(raw.bytes, ptx);
        text_release(&raw);
    }
    LLVMDisposeMemoryBuffer(buffer);
    return !diagnostics->errors;
}

static bool run_ptxas(Job *job, const MemoryFile *input, const MemoryFile *output)
{
    const char *argv[] = {"ptxas",
                          "-arch",
                          job->arch,
                          input->path,
                          "-o",
                          output->path,
                          job->options->debug ? "-lineinfo" : NULL,
                          NULL};
    Text messages = {0};
    Command command = {.argv = argv,
                       .package = "the CUDA toolkit",
                       .verbose = job->options->verbose,
                       .errors = &messages};
    int status = run_command(&command, &job->diagnostics);
    if (status > 0)
        diagnose(&job->diagnostics, SEVERITY_ERROR, (Location){0},
                 "ptxas refused the PTX for %s, which --emit ptx shows:\n%.*s", job->arch,
                 (int)messages.size - (messages.size > 0), messages.size ? messages.bytes : "");
    text_release(&messages);
    return status == 0;
}

bool nvptx_assemble(Gpu *gpu, const Text *ptx, Text *cubin)
{
    Diagnostics *diagnostics = &gpu->job->diagnostics;
    MemoryFile input, output;
    if (!memory_file_create(&input, ptx->bytes, ptx->size, diagnostics))
        return false;
    bool done = memory_file_create(&output, "", 0, diagnostics);
    if (done) {
        done = run_ptxas(gpu->job, &input, &output);
        memory_file_read(&output, cubin);
        memory_file_close(&output);
    }
    memory_file_close(&input);
    return done;
}
