// Finds the types that a host's compiler lays out differently from nvptx64, so that an application
// and a kernel would disagree about their bytes.

#include "lib/frontend/cursors.h"

typedef struct {
    Arena *arena;
    List(CXType) seen;
    const char *hazard;
} HazardSearch;

static void search_type(HazardSearch *search, CXType type);

static enum CXVisitorResult search_member(CXCursor member, CXClientData data)
{
    HazardSearch *search = data;
    CXString name = clang_getCursorSpelling(member);
    if (clang_Cursor_isBitField(member) && !*clang_getCString(name))
        search->hazard = "an unnamed bit-field";
    clang_disposeString(name);
    search_type(search, clang_getCursorType(member));
    return CXVisit_Continue;
}

static void search_type(HazardSearch *search, CXType type)
{
    type = clang_getCanonicalType(type);
    if (type.kind == CXType_LongDouble)
        search->hazard = "a long double";
    else if (is_pointer_type(type))
        search_type(search, clang_getPointeeType(type));
    else if (is_array_type(type) || type.kind == CXType_Complex)
        search_type(search, clang_getElementType(type));
    if (type.kind != CXType_Record)
        return;

    for (size_t i = 0; i < search->seen.count; i++)
        if (clang_equalTypes(search->seen.items[i], type))
            return;
    list_push(search->arena, search->seen, type);
    clang_visitCXXBaseClasses(type, search_member, search);
    clang_Type_visitFields(type, search_member, search);
}

const char *layout_hazard(Unit *unit, CXType type)
{
    HazardSearch search = {.arena = &unit->arena};
    search_type(&search, type);
    return search.hazard;
}
