// Parses a file with libclang, and again after each edit that the tree calls for.

#include "lib/frontend/cursors.h"
#include "lib/frontend/source_file.h"

#include <string.h>

// Setting one piece of host code aside can break the next, and a library's header can have errors
// without end. These bound the time that --ignore-host-errors takes.
enum {
    MAX_ROUNDS = 12,
    MAX_HOST_ERRORS = 1000,
};

static void parse(Unit *unit)
{
    Words argv = clang_arguments(unit, unit->options->gpu_archs.items[0]);
    // check_annotations needs one kind of warning, whatever the user's options say.
    for (size_t i = 0; i < argv.count; i++)
        if (strcmp(argv.items[i], "-w") == 0) {
            argv.items[i] = "-Wno-everything";
            list_push(&unit->arena, argv, "-Wno-everything");
        }
    static const char *const FLAGS[] = {"-Wignored-attributes", "-Wno-error=ignored-attributes",
                                        "-ferror-limit=0"};
    for (size_t i = 0; i < countof(FLAGS); i++)
        list_push(&unit->arena, argv, FLAGS[i]);
    size_t count = unit->overlays.count;
    struct CXUnsavedFile *files = arena_array(&unit->arena, struct CXUnsavedFile, count);
    for (size_t i = 0; i < count; i++) {
        const Overlay *overlay = unit->overlays.items[i];
        files[i] = (struct CXUnsavedFile){overlay->path, overlay->text.bytes, overlay->text.size};
    }
    clang_disposeTranslationUnit(unit->tree);
    unit->tree = NULL;
    // Only a fat file can do without a missing header.
    unsigned flags = unit->options->purpose == PURPOSE_FAT ? CXTranslationUnit_KeepGoing : 0;
    clang_parseTranslationUnit2FullArgv(unit->index, NULL, argv.items, (int)argv.count, files,
                                        count, flags, &unit->tree);
    if (unit->policy || !unit->tree)
        return;
    // Names are printed with no bodies, attributes or paths.
    unit->policy = clang_getCursorPrintingPolicy(clang_getTranslationUnitCursor(unit->tree));
    clang_PrintingPolicy_setProperty(unit->policy, CXPrintingPolicy_TerseOutput, true);
    clang_PrintingPolicy_setProperty(unit->policy, CXPrintingPolicy_PolishForDeclaration, true);
    clang_PrintingPolicy_setProperty(unit->policy, CXPrintingPolicy_AnonymousTagLocations, false);
}

// Returns whether the text changed, so that it must be parsed again.
static bool answer_errors(Unit *unit)
{
    unit->edited = false;
    bool trusted = true;
    SourceFile source = {.unit = unit};
    unsigned count = clang_getNumDiagnostics(unit->tree);
    for (unsigned i = 0; i < count && trusted; i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit->tree, i);
        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error &&
            !withdraw_instance(unit, diagnostic) && unit->options->ignore_host_errors) {
            unit->gave_up = unit->host_errors > MAX_HOST_ERRORS;
            trusted = !unit->gave_up && set_aside(&source, diagnostic);
        }
        clang_disposeDiagnostic(diagnostic);
    }
    arena_release(&source.arena);
    return unit->edited;
}

static bool has_errors(const Unit *unit)
{
    bool found = false;
    for (unsigned i = 0; i < clang_getNumDiagnostics(unit->tree) && !found; i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit->tree, i);
        found = clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error &&
                !refuses_variable_array(diagnostic);
        clang_disposeDiagnostic(diagnostic);
    }
    return found;
}

static bool misses_header(Unit *unit)
{
    bool found = false;
    for (unsigned i = 0; unit->tree && i < clang_getNumDiagnostics(unit->tree) && !found; i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit->tree, i);
        found =
            clang_getDiagnosticSeverity(diagnostic) == CXDiagnostic_Fatal &&
            strstr(take_string(unit, clang_getDiagnosticSpelling(diagnostic)), "file not found");
        clang_disposeDiagnostic(diagnostic);
    }
    return found;
}

// Returns whether the text changed.
static bool mend(Unit *unit)
{
    bool edited = unit->tree && move_annotations(unit);
    unit->moved_annotations |= edited;
    if (edited)
        parse(unit);
    for (unsigned round = 0; round < MAX_ROUNDS && unit->cuda && unit->tree && mend_dialect(unit);
         round++) {
        parse(unit);
        edited = true;
    }
    return edited;
}

// Clang reports whatever errors remain. No IR ever comes from a parse that had one.
void parse_unit(Unit *unit)
{
    parse(unit);
    unit->is_hopeless = misses_header(unit);
    if (unit->is_hopeless)
        return;
    bool edited = mend(unit);
    // The precompiled prelude may be to blame for an error, and an override may name one of its
    // functions.
    if ((!unit->tree || has_errors(unit) || has_overrides(unit)) && drop_preludes(unit)) {
        parse(unit);
        mend(unit);
        edited = true;
    }
    for (unsigned round = 1; unit->cuda && unit->tree && !unit->gave_up && answer_errors(unit);
         round++) {
        save_instances(unit);
        parse(unit);
        edited = true;
        unit->gave_up |= round == MAX_ROUNDS;
    }
    unit->edited = edited;
}
