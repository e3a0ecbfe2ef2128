// Drops what the host's pass says about device code, unless the device's pass says it too.
//
// The host's pass reads the bodies of kernels without __CUDA_ARCH__, and with the warnings that
// were asked of the host compiler. It finds unused parameters and missing returns that are not
// there on the device. Under nvcc the host compiler never sees those bodies.

#include "lib/frontend/cursors.h"
#include "lib/support/names.h"

#include <stdlib.h>
#include <string.h>

static char *without_colors(Arena *arena, const char *line, size_t size)
{
    char *plain = arena_array(arena, char, size + 1), *to = plain;
    for (size_t i = 0; i < size; i++) {
        if (line[i] == '\033')
            i += strcspn(line + i, "m\n");
        else
            *to++ = line[i];
    }
    return plain;
}

// Cuts ":12" off the end of a place, and returns the number.
static unsigned take_number(char *place)
{
    char *colon = strrchr(place, ':');
    if (!colon)
        return 0;
    *colon = '\0';
    return strtoul(colon + 1, NULL, 10);
}

static enum CXChildVisitResult note_side(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    bool *device = data;
    *device |= clang_isAttribute(cursor.kind) && mark_of(cursor) & (MARK_DEVICE | MARK_GLOBAL);
    return cursor.kind == CXCursor_CUDAHostAttr ? CXChildVisit_Break : CXChildVisit_Continue;
}

// Unlike marks_of, this also sees the annotations of a template.
static bool is_marked_for_device_alone(CXCursor declaration)
{
    bool device = false;
    return !clang_visitChildren(declaration, note_side, &device) && device;
}

// `place` is "file:line:column".
static bool is_for_device_alone(const Unit *unit, char *place)
{
    unsigned column = take_number(place), line = take_number(place);
    CXFile file = clang_getFile(unit->tree, place);
    if (!file || !line)
        return false;
    for (CXCursor at =
             clang_getCursor(unit->tree, clang_getLocation(unit->tree, file, line, column));
         !clang_isInvalid(at.kind) && !clang_isTranslationUnit(at.kind);
         at = clang_getCursorSemanticParent(at))
        if (clang_isDeclaration(at.kind) && is_marked_for_device_alone(at))
            return true;
    return false;
}

static bool device_agrees(const Unit *unit, const char *line, size_t size)
{
    const Text *said = &unit->translations[0].messages;
    return said->size && memmem(said->bytes, said->size, line, size);
}

void drop_device_warnings(Unit *unit, Text *messages)
{
    Arena arena = {0};
    Text kept = {0};
    bool dropping = false, dropped = false;
    const char *start = messages->bytes; // of the lines that say how a file was included
    for (const char *line = start, *next; unit->tree && line && *line; line = next) {
        size_t size = strcspn(line, "\n");
        next = line + size + (line[size] == '\n');
        char *plain = without_colors(&arena, line, size);
        if (starts_with(plain, "In file included from "))
            continue;
        char *warning = is_excerpt(line) ? NULL : strstr(plain, ": warning: ");
        if (warning) {
            *warning = '\0';
            dropping = !device_agrees(unit, line, size) && is_for_device_alone(unit, plain);
        } else if (!is_excerpt(line) && !strstr(plain, ": note: ")) {
            dropping = dropped && strstr(plain, " generated when compiling"); // a wrong count
        }
        dropped |= dropping;
        if (!dropping)
            text_append(&kept, start, next - start);
        start = next;
    }
    text_release(dropped ? messages : &kept);
    if (dropped)
        *messages = kept;
    arena_release(&arena);
}
