// Marks the kernels that cannot be widened, and the functions that are the cause.
//
// A widened kernel runs a call to its end for one lane, and then for the next. That will not do if
// the thread may have to pause inside it.

#include "backends/host/analysis/calls.h"
#include "backends/host/analysis/waits.h"
#include "backends/host/edit.h"
#include "backends/host/operations.h"
#include "lib/ptx/ptx.h"

// Returns what makes a thread pause in the function itself, or NULL.
static const char *find_pause(Host *host, LLVMValueRef function)
{
    for_each_inst (inst, function) {
        if (is_barrier(builtin_of(inst)))
            return "a barrier";
        if (is_warp_operation(builtin_of(inst)))
            return "a warp operation";
        if (needs_lockstep(inst))
            return "a volatile access";
    }
    normalize(host, function);
    Cfg cfg = cfg_of(host, function);
    for (size_t i = 0; i < cfg.nodes.count; i++)
        if (is_header(cfg.nodes.items[i]) &&
            find_waiting(host, &cfg, cfg.nodes.items[i]->loop) != WAITS_NEVER)
            return "a loop that may wait";
    return may_wait_by_recursion(host, function) ? "an atomic that may be waited on" : NULL;
}

static void mark(const Host *host, LLVMValueRef function, const char *pause)
{
    add_string_attribute(function, PLAIN_ATTRIBUTE,
                         arena_format(host->arena,
                                      "%s is in a function that is recursive, called through a "
                                      "pointer or not inlined",
                                      pause));
}

static bool runs_one_thread(const Host *host, LLVMValueRef function)
{
    (void)host;
    return is_plain(function);
}

void choose_executor(Host *host)
{
    Map pauses = {.arena = host->arena};
    for_each_function (function, host->module)
        host->calls_poll |= !is_kernel(function) && function_polls(function);
    for_each_function (function, host->module) {
        if (LLVMIsDeclaration(function) || is_kernel(function) ||
            has_string_attribute(function, TILES_ATTRIBUTE))
            continue;
        const char *pause = find_pause(host, function);
        if (pause) {
            map_put(&pauses, function, (void *)pause);
            mark(host, function, pause);
        }
    }
    for_each_function (function, host->module) {
        Values callees = pauses.count ? callees_of(host, function) : (Values){0};
        for (size_t i = 0; i < callees.count && !is_plain(function); i++)
            if (map_get(&pauses, callees.items[i]))
                mark(host, function, map_get(&pauses, callees.items[i]));
        if (host->switches.plain && is_kernel(function))
            add_string_attribute(function, PLAIN_ATTRIBUTE, "-X asked for that");
    }
    inline_tiles_in(host, runs_one_thread);
}
