// The input is a manifest. The runtime reads it, and so does kernel-run, which then walks every
// type by making arguments up.

#include "cmd/kernel-run/bind.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/module.h"

#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char images[4096];
    Context context = {0};
    const char *text = as_string(&context, data, size);
    read_module(text, images, sizeof images);

    Manifest manifest;
    bool done = parse_manifest(&context, "input", text, &manifest);
    for (size_t i = 0; done && i < manifest.kernels.count; i++) {
        const Kernel *kernel = &manifest.kernels.items[i];
        Arguments arguments;
        format_signature(&context, kernel);
        done = bind_arguments(&context, &manifest, kernel, &(Assignments){0}, 3, &arguments) &&
               add_device_variables(&context, &manifest, &arguments);
        ptrdiff_t offset;
        for (size_t j = 0; done && j < arguments.count; j++)
            assert(!find_stray_write(&arguments.items[j]->array, &offset));
    }
    check_verdict(&context, done);
    context_release(&context);
    return 0;
}
