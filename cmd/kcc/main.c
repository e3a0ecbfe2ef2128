// kcc: sources, through the front end and one back-end job for each architecture, to a fat file.

#include "cmd/kcc/messages.h"
#include "cmd/kcc/results.h"
#include "lib/ir/context.h"
#include "lib/support/parallel.h"
#include "lib/support/progress.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Looks beside the executable, so that an installed prefix can be moved.
static const char *find_headers(Arena *arena, Diagnostics *diagnostics)
{
    static const char *const PLACES[] = {KCC_HEADERS_FROM_BINDIR, "include"};
    char *self = realpath("/proc/self/exe", NULL);
    const char *folder =
        self ? arena_format(arena, "%.*s", (int)(strrchr(self, '/') - self), self) : ".";
    free(self);
    for (size_t i = 0; i < countof(PLACES); i++) {
        char *real = realpath(arena_format(arena, "%s/%s", folder, PLACES[i]), NULL);
        const char *path = real ? arena_format(arena, "%s", real) : NULL;
        free(real);
        if (path && access(arena_format(arena, "%s/kcc/prelude.h", path), R_OK) == 0)
            return path;
    }
    diagnose(diagnostics, SEVERITY_ERROR, (Location){0}, "cannot find kcc's headers in %s/%s",
             folder, PLACES[0]);
    return NULL;
}

typedef struct {
    const Backend *backend;
    const Text *bitcode;
    Job *job;
    Progress *progress;
} Assignment;

static void run_job(void *argument)
{
    const Assignment *assignment = argument;
    Job *job = assignment->job;
    LLVMContextRef context = create_context(&job->diagnostics);
    job->module = read_bitcode(context, assignment->bitcode);
    if ((!job->module || !assignment->backend->compile(job)) && !job->diagnostics.errors)
        diagnose(&job->diagnostics, SEVERITY_ERROR, (Location){0},
                 "internal error: compiling for %s failed", job->arch);
    LLVMContextDispose(context);
    progress_advance(assignment->progress);
}

static Job *run_jobs(CommandLine *line, const Program *program, Diagnostics *diagnostics)
{
    size_t count = line->destinations.count;
    Job *jobs = arena_array(&line->arena, Job, count);
    Assignment *assignments = arena_array(&line->arena, Assignment, count);
    Task *tasks = arena_array(&line->arena, Task, count);
    Progress progress;
    for (size_t i = 0; i < count; i++) {
        Destination to = line->destinations.items[i];
        if (i == 0 || to.backend != assignments[i - 1].backend)
            to.backend->initialize();
        jobs[i] = (Job){.options = &line->options, .arch = to.arch};
        assignments[i] =
            (Assignment){to.backend, &program->bitcode.items[to.module], &jobs[i], &progress};
        tasks[i] = (Task){run_job, &assignments[i]};
    }
    progress_start(&progress, "compiling images", count);
    run_tasks(tasks, count);
    progress_stop(&progress);
    for (size_t i = 0; i < count; i++)
        diagnose_all(diagnostics, &jobs[i].diagnostics);
    return jobs;
}

static void release_job(Job *job)
{
    for (size_t i = 0; i < job->images.count; i++) {
        text_release(&job->images.items[i].bytes);
        cJSON_Delete(job->images.items[i].details);
    }
    arena_release(&job->diagnostics.arena);
    arena_release(&job->arena);
}

static bool compile(CommandLine *line, Diagnostics *diagnostics)
{
    line->frontend.color = wants_color();
    line->frontend.headers = find_headers(&line->arena, diagnostics);
    if (!line->frontend.headers)
        return false;

    Program program = {0};
    bool good = compile_sources(&line->frontend, &program, diagnostics);
    catch_fatal_errors();
    print_diagnostics(&program.warnings, line->no_warnings);
    if (program.messages.size)
        fputs(program.messages.bytes, stderr);
    if (good) {
        Job *jobs = run_jobs(line, &program, diagnostics);
        good = !diagnostics->errors && write_results(line, &program, jobs, diagnostics);
        for (size_t i = 0; i < line->destinations.count; i++)
            release_job(&jobs[i]);
    }
    release_program(&program);
    return good;
}

int main(int argc, char **argv)
{
    catch_crashes();
    // A closed pipe or a file size limit is then an ordinary failure to write.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    CommandLine line = {0};
    Diagnostics diagnostics = {0};
    CommandLineResult result =
        argc ? read_command_line(argv, &line, &diagnostics) : COMMAND_LINE_WRONG;
    int status = result == COMMAND_LINE_WRONG ? 2 : 0;
    if (result == COMMAND_LINE_GOOD && !compile(&line, &diagnostics))
        status = 1;
    print_diagnostics(&diagnostics, line.no_warnings);
    arena_release(&diagnostics.arena);
    arena_release(&line.arena);
    return status;
}
