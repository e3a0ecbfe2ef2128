// nvcc's names for GPUs, as the architectures of kcc's PTX. The driver compiles that for the GPU
// that is there, so only the virtual architecture of a -gencode matters.

#include "cmd/nvcc/invocation.h"
#include "lib/support/names.h"

#include <kcc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    OLDEST = 75,
    TOO_NEW = 200,
};

static bool is_known(unsigned long number)
{
    char name[32];
    snprintf(name, sizeof name, "sm_%lu", number);
    return nvptx_backend.knows_arch(name);
}

static void add_number(Invocation *invocation, unsigned long number, const char *suffix,
                       Words *archs)
{
    list_push(&invocation->arena, *archs,
              arena_format(&invocation->arena, "sm_%lu%s", number, suffix));
}

static void add_native(Invocation *invocation, Words *archs)
{
    int count = kcc_gpu_count();
    for (int i = 0; i < count || i == 0; i++) {
        kcc_device *device;
        uint64_t number = OLDEST;
        if (count &&
            kcc_open_device(arena_format(&invocation->arena, "cuda:%d", i), &device) == KCC_OK)
            kcc_device_property(device, KCC_PROPERTY_COMPUTE_CAPABILITY, &number);
        while (number > OLDEST && !is_known(number))
            number--;
        add_number(invocation, number < OLDEST ? OLDEST : number, "", archs);
    }
}

static void add_every(Invocation *invocation, bool only_major, Words *archs)
{
    for (unsigned number = OLDEST; number < TOO_NEW; number++)
        if (is_known(number) && (!only_major || number == OLDEST || number % 10 == 0))
            add_number(invocation, number, "", archs);
}

static bool add_numbered(Invocation *invocation, const char *name, Words *archs)
{
    if (!starts_with(name, "sm_") && !starts_with(name, "compute_") && !starts_with(name, "lto_"))
        return false;
    char *suffix;
    unsigned long number = strtoul(strchr(name, '_') + 1, &suffix, 10);
    // CUDA 13 gave sm_101 a new number.
    number = number < 10 ? 0 : number < OLDEST ? OLDEST : number == 101 ? 110 : number;
    bool specific = strcmp(suffix, "a") == 0;
    if (!is_known(number) || (*suffix && !specific && strcmp(suffix, "f") != 0))
        return false;
    add_number(invocation, number, specific ? "a" : "", archs);
    return true;
}

void add_arch(Invocation *invocation, const char *name, Words *archs)
{
    if (strcmp(name, "native") == 0)
        add_native(invocation, archs);
    else if (strcmp(name, "all") == 0 || strcmp(name, "all-major") == 0)
        add_every(invocation, name[3], archs);
    else if (!add_numbered(invocation, name, archs))
        complain(invocation->diagnostics, "unknown GPU architecture '%s'", name);
}

void add_gencode(Invocation *invocation, const char *value, Words *archs)
{
    const char *start = strstr(value, "arch=");
    if (!start || !strstr(value, "code=")) {
        complain(invocation->diagnostics,
                 "-gencode takes a value such as arch=compute_80,code=sm_80, not '%s'", value);
        return;
    }
    start += strlen("arch=");
    start += strspn(start, "\\\"");
    add_arch(invocation,
             arena_format(&invocation->arena, "%.*s", (int)strcspn(start, ",\\\""), start), archs);
}

const char *arch_list_macro(Invocation *invocation)
{
    const char *option = "-D__CUDA_ARCH_LIST__=";
    Words archs = invocation->targets.source_archs;
    for (size_t i = 0; i < archs.count; i++)
        option = arena_format(&invocation->arena, "%s%s%lu0", option, i ? "," : "",
                              strtoul(archs.items[i] + strlen("sm_"), NULL, 10));
    return option;
}

void print_archs(const char *prefix)
{
    for (unsigned number = OLDEST; number < TOO_NEW; number++)
        if (is_known(number))
            printf("%s%u\n", prefix, number);
}

void print_native_archs(Invocation *invocation)
{
    Words archs = {0};
    add_native(invocation, &archs);
    for (size_t i = 0; i < archs.count; i++)
        if (!has_word((Words){.items = archs.items, .count = i}, archs.items[i]))
            printf("%s%s", i ? "," : "", archs.items[i] + strlen("sm_"));
}
