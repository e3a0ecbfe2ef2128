// Loads modules, and finds their kernels and variables by name.

#include "runtime/names.h"
#include "runtime/runtime.h"

#include <stdlib.h>
#include <string.h>

static kcc_status load_container(const Container *container, const char *device, kcc_module **out)
{
    kcc_module *module;
    kcc_status status = kcc_create_module(container, &module);
    if (status != KCC_OK)
        return status;
    status = kcc_choose_device(device, module, &module->device);
    if (status == KCC_OK)
        *out = module;
    else
        kcc_destroy_module(module);
    return status;
}

kcc_status kcc_load(const void *symbol, const char *device, kcc_module **out)
{
    if (out)
        *out = NULL;
    if (!symbol || !out)
        return fail_null("symbol or out");
    Container container;
    kcc_status status = kcc_open_container(symbol, SIZE_MAX, &container);
    return status == KCC_OK ? load_container(&container, device, out) : status;
}

kcc_status kcc_load_bytes(const void *file, size_t bytes, const char *device, kcc_module **out)
{
    if (out)
        *out = NULL;
    if (!file || !out)
        return fail_null("file or out");
    Container container;
    kcc_status status = kcc_open_object(file, bytes, &container);
    return status == KCC_OK ? load_container(&container, device, out) : status;
}

static kcc_status blame_file(kcc_status status, const char *path)
{
    return status == KCC_OK ? status : fail(status, "%s: %s", path, kcc_last_error());
}

kcc_status kcc_load_file(const char *path, const char *device, kcc_module **out)
{
    if (out)
        *out = NULL;
    if (!path || !out)
        return fail_null("path or out");
    char *file;
    size_t size;
    kcc_status status = kcc_read_file(path, &file, &size);
    if (status == KCC_OK)
        status = kcc_load_bytes(file, size, device, out);
    free(file);
    return blame_file(status, path);
}

kcc_status kcc_read_manifest(const char *path, char **out)
{
    if (out)
        *out = NULL;
    if (!path || !out)
        return fail_null("path or out");
    char *file;
    size_t size;
    Container container;
    kcc_module *module;
    kcc_status status = kcc_read_file(path, &file, &size);
    if (status == KCC_OK)
        status = kcc_open_object(file, size, &container);
    if (status == KCC_OK)
        status = kcc_create_module(&container, &module);
    if (status == KCC_OK) {
        *out = module->manifest;
        module->manifest = NULL;
        kcc_destroy_module(module);
    }
    free(file);
    return blame_file(status, path);
}

void kcc_unload(kcc_module *module)
{
    if (!module)
        return;
    module->device->kind->unload(module);
    kcc_destroy_module(module);
}

kcc_device *kcc_module_device(const kcc_module *module)
{
    return module ? module->device : NULL;
}

const char *kcc_module_image(const kcc_module *module)
{
    return module ? module->image->arch : NULL;
}

const char *kcc_module_reason(const kcc_module *module)
{
    return module ? module->reason : NULL;
}

const char *kcc_manifest(const kcc_module *module)
{
    return module ? module->manifest : NULL;
}

// An array of kernels or of variables, both of which start with their Names.
typedef struct {
    const char *what;
    const void *items;
    size_t count, stride;
} Table;

static const Names *names_at(const Table *table, size_t index)
{
    return (const Names *)((const char *)table->items + index * table->stride);
}

static kcc_status find(const Table *table, const char *name, size_t *index)
{
    size_t matches = 0;
    for (size_t i = 0; i < table->count; i++) {
        if (strcmp(names_at(table, i)->symbol, name) == 0) {
            *index = i;
            return KCC_OK;
        }
        if (same_but_for_spaces(names_at(table, i)->name, name)) {
            *index = i;
            matches++;
        }
    }
    if (matches == 1)
        return KCC_OK;

    char list[MESSAGE_BYTES / 2] = "";
    for (size_t i = 0; i < table->count; i++) {
        const Names *names = names_at(table, i);
        if (!matches || same_but_for_spaces(names->name, name))
            kcc_append(list, sizeof list, "%s%s", *list ? ", " : "",
                       matches ? names->symbol : names->name);
    }
    if (matches)
        return fail(KCC_ERROR_ARGUMENT, "%zu %ss are named '%s'; ask for one by its symbol: %s",
                    matches, table->what, name, list);
    return fail(KCC_ERROR_NOT_FOUND, "no %s is named '%s'; the module has %s", table->what, name,
                *list ? list : "none");
}

kcc_status kcc_find_kernel(kcc_module *module, const char *name, const kcc_kernel **out)
{
    if (out)
        *out = NULL;
    if (!module || !name || !out)
        return fail_null("module, name or out");
    size_t index;
    Table table = {"kernel", module->kernels, module->kernel_count, sizeof(kcc_kernel)};
    kcc_status status = find(&table, name, &index);
    if (status == KCC_OK)
        *out = &module->kernels[index];
    return status;
}

kcc_status kcc_find_variable(kcc_module *module, const char *name, void **address, size_t *bytes)
{
    if (address)
        *address = NULL;
    if (!module || !name)
        return fail_null("module or name");
    size_t index;
    Table table = {"variable", module->variables, module->variable_count, sizeof(Variable)};
    kcc_status status = find(&table, name, &index);
    if (status == KCC_OK && address)
        *address = module->variables[index].address;
    if (status == KCC_OK && bytes)
        *bytes = module->variables[index].size;
    return status;
}
