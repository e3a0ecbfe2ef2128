// Runs while kcc is built: makes the math library out of functions/ and the parts of libclc that
// they call, and writes its bitcode as a C array.
//
//   prepare-math OUT.c LIBCLC.bc FUNCTIONS.bc...
//
// The result is neutral IR in which no public function calls another, so that a program can
// replace or override one without changing the rest.

#include "lib/ir/arithmetic.h"
#include "lib/ir/ir.h"
#include "lib/support/text.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Noreturn void die(const char *subject, const char *problem)
{
    fprintf(stderr, "prepare-math: %s: %s\n", subject, problem);
    exit(1);
}

static LLVMModuleRef open_bitcode(LLVMContextRef context, const char *path)
{
    LLVMMemoryBufferRef bytes;
    LLVMModuleRef module;
    char *message;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &bytes, &message))
        die(path, message);
    if (LLVMGetBitcodeModuleInContext2(context, bytes, &module))
        die(path, "not LLVM bitcode");
    return module;
}

static void link_into(LLVMModuleRef library, LLVMModuleRef part, const char *path)
{
    LLVMSetTarget(library, LLVMGetTarget(part));
    if (LLVMLinkModules2(library, part))
        die(path, "cannot be linked");
}

// The C API can neither change an address space nor drop module flags, so this edits the text:
// libclc's tables leave OpenCL's constant space, and nothing is left that could clash with a
// user's module.
static LLVMModuleRef make_neutral(LLVMModuleRef library)
{
    static const char space[] = " addrspace(4)";
    char *printed = LLVMPrintModuleToString(library);
    Text text = {0};
    for (char *rest = printed, *line; (line = strsep(&rest, "\n"));) {
        if (line[0] == '!' && line[1] > '9')
            continue;
        for (char *found; (found = strstr(line, space)); line = found + strlen(space))
            text_append(&text, line, found - line);
        text_printf(&text, "%s\n", line);
    }
    LLVMContextRef context = LLVMGetModuleContext(library);
    LLVMDisposeMessage(printed);
    LLVMDisposeModule(library);

    char *message;
    LLVMMemoryBufferRef bytes =
        LLVMCreateMemoryBufferWithMemoryRangeCopy(text.bytes, text.size, "math");
    if (LLVMParseIRInContext(context, bytes, &library, &message))
        die("the library", message);
    text_release(&text);
    return library;
}

static void clean_function(LLVMValueRef function)
{
    static const char *const unwanted[] = {
        "convergent",
        "frame-pointer",
        "no-builtins",
        "no-trapping-math",
        "target-cpu",
        "target-features",
        "stack-protector-buffer-size",
    };
    static const char *const hints[] = {"fpmath", "tbaa"};
    for (size_t i = 0; i < countof(unwanted); i++)
        remove_attribute(function, unwanted[i]);
    for_each_inst (inst, function) {
        if (LLVMIsACallInst(inst))
            remove_attribute(inst, "convergent");
        if (LLVMCanValueUseFastMathFlags(inst))
            LLVMSetFastMathFlags(inst, LLVMFastMathNone);
        for (size_t i = 0; i < countof(hints); i++) {
            unsigned kind =
                LLVMGetMDKindIDInContext(LLVMGetValueContext(inst), hints[i], strlen(hints[i]));
            LLVMSetMetadata(inst, kind, NULL);
        }
    }
}

static void flatten(LLVMModuleRef library)
{
    for_each_function (function, library) {
        if (LLVMGetIntrinsicID(function))
            continue;
        clean_function(function);
        if (LLVMIsDeclaration(function)) {
            if (!name_starts_with(function, "kcc."))
                die(name_of(function), "is not defined");
            continue;
        }
        if (!has_attribute(function, "noinline"))
            add_attribute(function, "alwaysinline", 0);
        if (name_starts_with(function, "_Z"))
            LLVMSetLinkage(function, LLVMInternalLinkage);
    }
    pin_arithmetic(library, false);
    run_passes(library,
               "function(lower-expect),always-inline,globaldce,"
               "function(sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,"
               "loop(loop-rotate,loop-unroll-full),sroa,early-cse,"
               "instcombine<no-verify-fixpoint>,simplifycfg),globaldce",
               NULL);

    // The linker takes a function of this kind only when something uses it.
    for_each_function (function, library)
        if (!LLVMIsDeclaration(function) && LLVMGetLinkage(function) == LLVMExternalLinkage)
            LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
}

static void write_array(LLVMModuleRef library, const char *path)
{
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(library);
    const unsigned char *bytes = (const unsigned char *)LLVMGetBufferStart(bitcode);
    FILE *file = fopen(path, "w");
    if (!file)
        die(path, "cannot be created");
    fputs("#include <stddef.h>\n_Alignas(8) const unsigned char math_bitcode[] = {", file);
    for (size_t i = 0; i < LLVMGetBufferSize(bitcode); i++)
        fprintf(file, "%s%u,", i % 32 ? "" : "\n", bytes[i]);
    fputs("};\nconst size_t math_bitcode_size = sizeof math_bitcode;\n", file);
    if (fclose(file))
        die(path, "cannot be written");
    LLVMDisposeMemoryBuffer(bitcode);
}

int main(int argc, char **argv)
{
    if (argc < 4)
        die("usage", "prepare-math OUT.c LIBCLC.bc FUNCTIONS.bc...");
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef library = LLVMModuleCreateWithNameInContext("math", context);
    for (int i = 3; i < argc; i++)
        link_into(library, open_bitcode(context, argv[i]), argv[i]);

    LLVMModuleRef libclc = open_bitcode(context, argv[2]);
    for_each_function (function, libclc)
        if (!LLVMIsDeclaration(function) && LLVMGetLinkage(function) == LLVMExternalLinkage)
            LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
    link_into(library, libclc, argv[2]);

    library = make_neutral(library);
    flatten(library);
    LLVMVerifyModule(library, LLVMAbortProcessAction, NULL);
    write_array(library, argv[1]);
    LLVMContextDispose(context);
    return 0;
}
