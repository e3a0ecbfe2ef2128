// The front end's steps, in order.

#include "lib/frontend/passes.h"
#include "lib/frontend/sizes.h"
#include "lib/support/names.h"
#include "lib/support/parallel.h"
#include "lib/support/toolchain.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const FrontendOptions *options;
    Program *program;
    Diagnostics *diagnostics;
    Unit *units;
    size_t count;
} Frontend;

#define for_each_unit(unit, frontend)                                                              \
    for (Unit * (unit) = (frontend)->units; (unit) < (frontend)->units + (frontend)->count;        \
         (unit)++)

bool has_source_extension(const char *path)
{
    const char *extension = path_extension(path);
    return strcmp(extension, ".c") == 0 || strcmp(extension, ".cu") == 0 ||
           strcmp(extension, ".cuh") == 0;
}

static bool has_host_pass(const FrontendOptions *options)
{
    return options->purpose == PURPOSE_OBJECT || options->purpose == PURPOSE_RELOCATABLE;
}

static const char *why_unreadable(const char *path, Purpose purpose)
{
    if (access(path, R_OK) != 0)
        return strerror(errno);
    if (!is_regular_file(path))
        return "it is not a regular file";
    return purpose != PURPOSE_FAT || has_source_extension(path)
               ? NULL
               : "a source's name must end in .c, .cu or .cuh";
}

static void open_unit(Frontend *frontend, Unit *unit, const char *path)
{
    const char *problem = why_unreadable(path, frontend->options->purpose);
    if (problem)
        diagnose(frontend->diagnostics, SEVERITY_ERROR, (Location){0}, "cannot compile %s: %s",
                 path, problem);
    unit->options = frontend->options;
    // Clang would take these for an option and a response file.
    unit->path = strchr("-@", path[0]) ? arena_format(&unit->arena, "./%s", path) : path;
    unit->tag = unit->path;
    unit->cuda = unit->options->purpose != PURPOSE_FAT || strcmp(path_extension(path), ".c") != 0;
    unit->translations = arena_array(&unit->arena, Translation, unit->options->gpu_archs.count);
    // An index that leaves out precompiled headers lists implicit instantiations at the top level.
    unit->index = clang_createIndex(true, false);
    clang_toggleCrashRecovery(false);

    hide_toolkit(unit);
    overlay_macros(unit);
    for (size_t i = 0; i < unit->options->instantiations.count && unit->cuda && !problem; i++)
        add_instance(unit, unit->options->instantiations.items[i], true);
}

static void prelude_task(void *prelude)
{
    find_prelude(prelude);
}

// Units of one language share their preludes.
static void find_preludes(Frontend *frontend)
{
    const FrontendOptions *options = frontend->options;
    Arena *arena = &frontend->program->arena;
    size_t count = options->gpu_archs.count + has_host_pass(options);
    Prelude *by_language[2] = {0};
    List(Task) tasks = {0};
    for_each_unit (unit, frontend) {
        if (!by_language[unit->cuda]) {
            Prelude *preludes = by_language[unit->cuda] = arena_array(arena, Prelude, count);
            for (size_t i = 0; i < count; i++) {
                preludes[i] = (Prelude){unit, .gpu_arch = i < options->gpu_archs.count
                                                              ? options->gpu_archs.items[i]
                                                              : NULL};
                list_push(arena, tasks, (Task){prelude_task, &preludes[i]});
            }
        }
        unit->preludes = by_language[unit->cuda];
    }
    run_tasks(tasks.items, tasks.count);
    for (size_t i = 0; i < tasks.count; i++)
        list_push(arena, frontend->program->file_arenas,
                  ((Prelude *)tasks.items[i].argument)->arena);
}

static void parse_task(void *unit)
{
    parse_unit(unit);
}

static void translate_task(void *translation)
{
    run_translation(translation);
}

// The first time, parses and translates every file at once. Afterwards, translates again the files
// that parsing has edited.
static void read_sources(Frontend *frontend, bool first)
{
    Arena *arena = &frontend->program->arena;
    Words archs = frontend->options->gpu_archs;
    List(Task) tasks = {0};
    for_each_unit (unit, frontend) {
        if (first)
            list_push(arena, tasks, (Task){parse_task, unit});
        for (size_t i = 0; i < archs.count && (first || unit->edited); i++) {
            release_translation(&unit->translations[i]);
            prepare_translation(unit, archs.items[i], &unit->translations[i]);
            list_push(arena, tasks, (Task){translate_task, &unit->translations[i]});
        }
        if (has_host_pass(unit->options) && (first || unit->edited)) {
            release_translation(&unit->host);
            prepare_translation(unit, NULL, &unit->host);
            list_push(arena, tasks, (Task){translate_task, &unit->host});
        }
        unit->edited = false;
    }
    run_tasks(tasks.items, tasks.count);
}

// `rule` is "-: a.c a.h\n".
static void add_prerequisites(Text *all, const Text *rule)
{
    if (rule->size > 3 &&
        !(all->size && memmem(all->bytes, all->size, rule->bytes + 2, rule->size - 3)))
        text_append(all, rule->bytes + 2, rule->size - 3);
}

// Shows the warnings of one pass, and the messages of the first that fails.
static bool collect_translations(Frontend *frontend, Unit *unit)
{
    Program *program = frontend->program;
    bool host = has_host_pass(unit->options);
    size_t count = unit->options->gpu_archs.count;
    if (host)
        drop_device_warnings(unit, &unit->host.messages);
    for (size_t i = 0; i < count + host; i++) {
        Translation *translation = i < count ? &unit->translations[i] : &unit->host;
        if (i == (host ? count : 0) || !translation->succeeded)
            explain_translation(unit, translation, &program->messages);
        diagnose_all(frontend->diagnostics, &translation->diagnostics);
        if (!translation->succeeded)
            return false;
        // Make's $< must be the source, which clang lists after the files of a precompiled header.
        if (unit->preludes && !program->prerequisites.size) {
            text_printf(&program->prerequisites, " ");
            text_append_for_make(&program->prerequisites, unit->path);
        }
        add_prerequisites(&program->prerequisites, &translation->rule);
    }
    return true;
}

// A hash of what tells one object from the others in a link.
static const char *make_tag(Unit *unit)
{
    const Text *bitcode = &unit->translations[0].bitcode;
    uint64_t hash = hash_bytes(HASH_START, bitcode->bytes, bitcode->size);
    hash = hash_bytes(hash, unit->options->output, strlen(unit->options->output));
    return arena_format(&unit->arena, "%016" PRIx64, hash);
}

static void examine_host_code(Frontend *frontend, Unit *unit)
{
    HostCode *host = &frontend->program->host;
    if (read_host_code(&unit->host.bitcode, host, frontend->diagnostics)) {
        add_host_variables(unit, host);
        host->managed = unit->managed;
    }
}

static void add_input(CXFile file, CXSourceLocation *includers, unsigned depth, CXClientData data)
{
    (void)includers, (void)depth;
    Program *program = data;
    CXString name = clang_getFileName(file);
    list_push(&program->arena, program->inputs,
              arena_format(&program->arena, "%s", clang_getCString(name)));
    clang_disposeString(name);
}

static bool examine(Frontend *frontend, Unit *unit)
{
    // What parsing set aside may explain clang's errors, so it is said first.
    diagnose_all(&frontend->program->warnings, &unit->diagnostics);
    unit->diagnostics.list.count = 0;
    bool translated = collect_translations(frontend, unit);
    if (translated && unit->tree) {
        if (unit->options->purpose == PURPOSE_RELOCATABLE)
            frontend->program->tag = unit->tag = make_tag(unit);
        check_annotations(unit);
        check_source(unit);
        find_exports(unit);
        if (has_host_pass(unit->options))
            examine_host_code(frontend, unit);
        clang_getInclusions(unit->tree, add_input, frontend->program);
    } else if (translated) {
        diagnose(&unit->diagnostics, SEVERITY_ERROR, (Location){0}, "libclang cannot parse %s",
                 unit->path);
    }
    diagnose_all(frontend->diagnostics, &unit->diagnostics);
    return translated && !unit->diagnostics.errors;
}

static void warn_if_empty(Frontend *frontend)
{
    const Interface *interface = &frontend->program->interface;
    for (size_t i = 0; i < interface->exports.count; i++)
        if (interface->exports.items[i]->kernel)
            return;
    if (interface->templates.count)
        return;
    diagnose(frontend->diagnostics, SEVERITY_WARNING, (Location){0}, "there are no kernels: %s",
             frontend->units->cuda ? "a __global__ template needs a launch or --instantiate"
                                   : "no function is __global__");
}

static void count_exports(Frontend *frontend)
{
    size_t count = 0;
    for_each_unit (unit, frontend)
        count += unit->exports.count;
    if (count > MAX_EXPORTS)
        diagnose(frontend->diagnostics, SEVERITY_ERROR, (Location){0},
                 "there are too many kernels and variables for one fat file; the limit is %d",
                 MAX_EXPORTS);
}

static bool make_modules(Frontend *frontend, ModuleMaker *make)
{
    Program *program = frontend->program;
    program->interface.whole_program = has_host_pass(frontend->options);
    program->interface.is_partial = frontend->options->templates == TEMPLATES_ONLY;
    name_exports(frontend->units, frontend->count, &program->arena, &program->interface);
    for (size_t i = 0; i < frontend->options->gpu_archs.count; i++) {
        list_push(&program->arena, program->bitcode, (Text){0});
        if (!make(frontend->units, frontend->count, i, &program->interface,
                  &program->bitcode.items[i], frontend->diagnostics))
            return false;
    }
    return true;
}

static bool has_failed(const Unit *unit)
{
    for (size_t i = 0; i < unit->options->gpu_archs.count; i++)
        if (!unit->translations[i].succeeded)
            return true;
    return has_host_pass(unit->options) && !unit->host.succeeded;
}

static bool run_steps(Frontend *frontend)
{
    // Setting host code aside looks through the prelude's declarations.
    if (!frontend->options->ignore_host_errors)
        find_preludes(frontend);
    if (!preview_sources(frontend->units, frontend->count, frontend->diagnostics))
        return false;
    read_sources(frontend, true);
    read_sources(frontend, false);
    for_each_unit (unit, frontend)
        unit->edited = has_failed(unit) && !unit->is_hopeless && drop_preludes(unit);
    read_sources(frontend, false);
    bool good = true;
    for_each_unit (unit, frontend)
        good &= examine(frontend, unit);
    count_exports(frontend);
    good = good && check_initializers(frontend->units, frontend->count, frontend->diagnostics);
    if (good)
        check_instances(frontend->units, frontend->count, frontend->diagnostics);
    if (good && !frontend->options->no_overrides)
        find_overrides(frontend->units, frontend->count, frontend->diagnostics);
    if (!good || frontend->diagnostics->errors)
        return false;

    Purpose purpose = frontend->options->purpose;
    if (!make_modules(frontend, purpose == PURPOSE_RELOCATABLE ? neutralize_file : neutralize))
        return false;
    if (purpose == PURPOSE_FAT)
        warn_if_empty(frontend);
    return true;
}

static void close_unit(Unit *unit, Program *program)
{
    for (size_t i = 0; i < unit->options->gpu_archs.count; i++)
        release_translation(&unit->translations[i]);
    release_translation(&unit->host);
    for (size_t i = 0; i < unit->overlays.count; i++)
        text_release(&unit->overlays.items[i]->text);
    if (unit->hides_toolkit)
        memory_file_close(&unit->file_system);
    clang_PrintingPolicy_dispose(unit->policy);
    clang_disposeTranslationUnit(unit->tree);
    clang_disposeIndex(unit->index);
    arena_release(&unit->diagnostics.arena);
    list_push(&program->arena, program->file_arenas, unit->arena);
}

static bool open_units(Frontend *frontend)
{
    // Without clang's own headers, parsing would fail first and less helpfully.
    if (!require_clang(frontend->diagnostics))
        return false;
    frontend->count = frontend->options->sources.count;
    frontend->units = arena_array(&frontend->program->arena, Unit, frontend->count);
    for (size_t i = 0; i < frontend->count; i++)
        open_unit(frontend, &frontend->units[i], frontend->options->sources.items[i]);
    return !frontend->diagnostics->errors;
}

bool compile_sources(const FrontendOptions *options, Program *program, Diagnostics *diagnostics)
{
    Frontend frontend = {options, program, .diagnostics = diagnostics};
    bool good = open_units(&frontend) && run_steps(&frontend);
    for_each_unit (unit, &frontend)
        close_unit(unit, program);
    return good;
}

static bool preprocess(Frontend *frontend, Unit *unit, Text *out)
{
    Words archs = unit->options->gpu_archs;
    for (size_t i = 0; i <= archs.count; i++) {
        Translation *translation = i < archs.count ? &unit->translations[i] : &unit->host;
        prepare_preprocessing(unit, i < archs.count ? archs.items[i] : NULL, translation);
        run_translation(translation);
    }
    text_append(out, unit->translations[0].bitcode.bytes, unit->translations[0].bitcode.size);
    return collect_translations(frontend, unit);
}

bool preprocess_source(const FrontendOptions *options, Program *program, Text *out,
                       Diagnostics *diagnostics)
{
    Frontend frontend = {options, program, .diagnostics = diagnostics};
    bool good = open_units(&frontend) && preprocess(&frontend, frontend.units, out);
    for_each_unit (unit, &frontend)
        close_unit(unit, program);
    return good;
}

bool link_relocatables(const FrontendOptions *options, const Relocatable *relocatables,
                       size_t count, Program *program, Diagnostics *diagnostics)
{
    Arena *arena = &program->arena;
    Frontend frontend = {options, program, diagnostics, arena_array(arena, Unit, count), count};
    for (size_t i = 0; i < count; i++) {
        const Relocatable *from = &relocatables[i];
        Unit *unit = &frontend.units[i];
        *unit = (Unit){options, from->source, .cuda = true};
        unit->exports.items = from->interface.exports.items;
        unit->exports.count = from->interface.exports.count;
        unit->translations = arena_array(arena, Translation, options->gpu_archs.count);
        for (size_t j = 0; j < options->gpu_archs.count; j++)
            unit->translations[j].bitcode = from->bitcode[j];
    }
    return make_modules(&frontend, neutralize_linked);
}

void release_program(Program *program)
{
    for (size_t i = 0; i < program->bitcode.count; i++)
        text_release(&program->bitcode.items[i]);
    for (size_t i = 0; i < program->file_arenas.count; i++)
        arena_release(&program->file_arenas.items[i]);
    release_host_code(&program->host);
    arena_release(&program->warnings.arena);
    text_release(&program->messages);
    text_release(&program->prerequisites);
    arena_release(&program->arena);
}
