// A file is the header's size in 8 bytes, the header, and the tensors with no gaps. The header is
// JSON, and its offsets count from its end:
//
//   {"w": {"dtype": "F32", "shape": [2, 3], "data_offsets": [0, 24]}, "__metadata__": {}}

#include "cmd/kernel-run/data/safetensors.h"

#include "cmd/kernel-run/data/json.h"
#include "lib/support/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    SIZE_BYTES = 8,
    MAX_HEADER_BYTES = 100000000, // the safetensors library's
    MAX_LISTED = 40,
};

static const struct {
    const char *code, *dtype;
} codes[] = {
    {"BOOL", "bool"},
    {"I8", "int8"},
    {"U8", "uint8"},
    {"I16", "int16"},
    {"U16", "uint16"},
    {"I32", "int32"},
    {"U32", "uint32"},
    {"I64", "int64"},
    {"U64", "uint64"},
    {"F16", "float16"},
    {"BF16", "bfloat16"},
    {"F32", "float32"},
    {"F64", "float64"},
    {"F8_E5M2", "float8_e5m2"},
    {"F8_E4M3", "float8_e4m3fn"},
    {"F8_E5M2FNUZ", "float8_e5m2fnuz"},
    {"F8_E4M3FNUZ", "float8_e4m3fnuz"},
    {"F8_E8M0", "float8_e8m0fnu"},
    {"F4", "float4_e2m1fn"},
};

static bool packs_nibbles(const DType *dtype)
{
    return dtype && dtype->bits == 4;
}

static bool is_tensor(const cJSON *entry)
{
    return strcmp(entry->string, "__metadata__") != 0;
}

// Returns the header's tree, and sets `*end` to the offset after it.
static cJSON *read_header(Context *context, const Source *source, uint64_t *end)
{
    uint64_t size = 0;
    if (source->size >= SIZE_BYTES && !source_read(context, source, 0, &size, SIZE_BYTES))
        return NULL;
    bool held = source->size >= SIZE_BYTES && size <= source->size - SIZE_BYTES;
    if (!held || size > MAX_HEADER_BYTES) {
        if (held)
            fail(context, "'%s' has a header of %" PRIu64 " bytes; the limit is %d", source->path,
                 size, MAX_HEADER_BYTES);
        else if (size > MAX_HEADER_BYTES)
            fail(context,
                 "'%s' is not a safetensors file: its %" PRIu64 " bytes do not start with a header",
                 source->path, source->size);
        else
            fail(context, "'%s' is cut short: it ends inside its header, after %" PRIu64 " bytes",
                 source->path, source->size);
        return NULL;
    }
    *end = SIZE_BYTES + size;

    char *text = arena_array(&context->arena, char, size + 1);
    if (!source_read(context, source, SIZE_BYTES, text, size))
        return NULL;
    const char *stop = text;
    cJSON *header = cJSON_ParseWithOpts(text, &stop, true);
    if (cJSON_IsObject(header))
        return header;
    fail(context, "'%s' has a damaged header: it is not a JSON object, at its byte %td",
         source->path, header ? 0 : stop - text);
    cJSON_Delete(header);
    return NULL;
}

typedef struct {
    uint64_t begin, end;
} Extent;

static bool parse_extent(const cJSON *entry, Extent *extent)
{
    const cJSON *offsets = json_member(entry, "data_offsets");
    return cJSON_IsArray(offsets) && cJSON_GetArraySize(offsets) == 2 &&
           json_count(offsets->child, &extent->begin) &&
           json_count(offsets->child->next, &extent->end) && extent->begin <= extent->end;
}

static int compare_extents(const void *left, const void *right)
{
    const Extent *a = left, *b = right;
    if (a->begin != b->begin)
        return a->begin < b->begin ? -1 : 1;
    return (a->end > b->end) - (a->end < b->end);
}

// The format has no checksum, so that its tensors tile the file is the only sign of damage.
static bool check_extents(Context *context, const Source *source, const cJSON *header,
                          uint64_t held)
{
    Extent *extents = arena_array(&context->arena, Extent, cJSON_GetArraySize(header));
    size_t count = 0;
    const cJSON *entry;
    cJSON_ArrayForEach (entry, header)
        if (is_tensor(entry) && !parse_extent(entry, &extents[count++]))
            return fail(context, "'%s' has no valid data_offsets for the tensor '%s'", source->path,
                        excerpt(context, entry->string));
    qsort(extents, count, sizeof *extents, compare_extents);

    uint64_t end = 0;
    for (size_t i = 0; i < count; end = extents[i++].end)
        if (extents[i].begin != end)
            return fail(context, "'%s' is damaged: its tensors %s at offset %" PRIu64, source->path,
                        extents[i].begin < end ? "overlap" : "leave a gap", end);
    return end == held ||
           fail(context,
                "'%s' is %s: its tensors take %" PRIu64 " bytes, but %" PRIu64 " follow the header",
                source->path, end > held ? "cut short" : "damaged", end, held);
}

static void report_choices(Context *context, const Source *source, const cJSON *header,
                           const char *name)
{
    Text list = {0};
    size_t count = 0;
    const cJSON *entry;
    cJSON_ArrayForEach (entry, header)
        if (is_tensor(entry) && count++ < MAX_LISTED)
            text_printf(&list, "\n  %.200s", entry->string);
    if (count > MAX_LISTED)
        text_printf(&list, "\n  and %zu more", count - MAX_LISTED);

    if (count == 0)
        fail(context, "'%s' holds no tensor", source->path);
    else if (name)
        fail(context, "'%s' has no tensor named '%s'; it holds:%s", source->path, name, list.bytes);
    else
        fail(context, "'%s' holds %zu tensors; add :TENSOR to its name to choose one:%s",
             source->path, count, list.bytes);
    text_release(&list);
}

static const cJSON *choose_entry(Context *context, const Source *source, const cJSON *header,
                                 const char *name)
{
    const cJSON *entry, *found = NULL;
    size_t matches = 0;
    cJSON_ArrayForEach (entry, header) {
        if (is_tensor(entry) && (!name || strcmp(entry->string, name) == 0)) {
            found = entry;
            matches++;
        }
    }
    if (matches > 1 && name)
        fail(context, "'%s' is damaged: it has %zu tensors named '%s'", source->path, matches,
             name);
    else if (matches != 1)
        report_choices(context, source, header, name);
    return matches == 1 ? found : NULL;
}

static bool parse_shape(const cJSON *list, Shape *shape)
{
    const cJSON *item;
    uint64_t size;
    cJSON_ArrayForEach (item, list)
        if (!json_count(item, &size) || !add_axis(shape, size))
            return false;
    return cJSON_IsArray(list);
}

static bool parse_entry(Context *context, const Source *source, const cJSON *entry, Stored *stored)
{
    const char *name = excerpt(context, entry->string), *code = json_string(entry, "dtype");
    if (cJSON_GetArraySize(json_member(entry, "shape")) > MAX_RANK)
        return fail(context, "'%s': the tensor '%s' has " TOO_MANY_AXES, source->path, name);
    Extent extent;
    if (!code || !parse_shape(json_member(entry, "shape"), &stored->shape) ||
        !parse_extent(entry, &extent))
        return fail(context, "'%s' has no valid dtype and shape for the tensor '%s'", source->path,
                    name);

    if (strcmp(code, "C64") == 0)
        stored->item = (Item){.size = 8, .descr = "'<c8'"};
    for (size_t i = 0; i < countof(codes); i++)
        if (strcmp(codes[i].code, code) == 0)
            stored->item = item_of(dtype_named(codes[i].dtype));
    if (stored->item.size == 0)
        return fail(context, "'%s': the tensor '%s' has the dtype %s, which kernel-run cannot read",
                    source->path, name, excerpt(context, code));

    stored->nibbles = packs_nibbles(stored->item.dtype);
    stored->offset += extent.begin;
    uint64_t size, held = extent.end - extent.begin;
    return (shape_bytes(&stored->shape, stored->item.size, &size) &&
            size == held << stored->nibbles) ||
           fail(context,
                "'%s' is damaged: the tensor '%s' is %s of shape %s, but has %" PRIu64 " bytes",
                source->path, name, code, format_shape(context, &stored->shape), held);
}

bool find_tensor(Context *context, const Source *source, const char *name, Stored *stored)
{
    *stored = (Stored){0};
    cJSON *header = read_header(context, source, &stored->offset);
    const cJSON *entry = NULL;
    if (header && check_extents(context, source, header, source->size - stored->offset))
        entry = choose_entry(context, source, header, name);
    bool found = entry && parse_entry(context, source, entry, stored);
    cJSON_Delete(header);
    return found;
}

static const char *code_of(const DType *dtype)
{
    for (size_t i = 0; i < countof(codes); i++)
        if (strcmp(codes[i].dtype, dtype->name) == 0)
            return codes[i].code;
    return NULL;
}

bool check_tensor(Context *context, const Array *array)
{
    const DType *dtype = array_numbers(array).item.dtype;
    if (!code_of(dtype))
        return fail(context, "safetensors cannot hold %s; save it as .npy", dtype->name);
    if (packs_nibbles(dtype) && array->count % 2 != 0)
        return fail(context, "safetensors holds %s only in pairs; save it as .npy", dtype->name);
    return true;
}

// Wider elements come first, which keeps every tensor aligned.
static int compare_tensors(const void *left, const void *right)
{
    const Tensor *a = left, *b = right;
    int order = (int)b->array.item.size - (int)a->array.item.size;
    return order ? order : strcmp(a->name, b->name);
}

static void write_elements(const Array *array, FILE *stream)
{
    if (!packs_nibbles(array->item.dtype)) {
        fwrite(array->bytes, 1, array_size(array), stream);
        return;
    }
    for (size_t i = 0; i < array->count; i += 2)
        fputc((array->bytes[i] & 0xf) | (array->bytes[i + 1] & 0xf) << 4, stream);
}

void write_safetensors(Context *context, Tensor *tensors, size_t count, FILE *stream)
{
    for (size_t i = 0; i < count; i++)
        tensors[i].array = array_numbers(&tensors[i].array);
    qsort(tensors, count, sizeof *tensors, compare_tensors);

    cJSON *header = cJSON_CreateObject();
    for (size_t i = 0, begin = 0, end; i < count; i++, begin = end) {
        const Array *array = &tensors[i].array;
        end = begin + (array_size(array) >> packs_nibbles(array->item.dtype));
        cJSON *entry = cJSON_AddObjectToObject(header, tensors[i].name);
        cJSON_AddStringToObject(entry, "dtype", code_of(array->item.dtype));
        cJSON_AddRawToObject(entry, "shape", format_list(context, &array->shape));
        cJSON_AddRawToObject(entry, "data_offsets",
                             format_list(context, &(Shape){2, {begin, end}}));
    }
    char *text = cJSON_PrintUnformatted(header);
    if (!text)
        out_of_memory();
    cJSON_Minify(text);
    uint64_t size = (strlen(text) + 7) / 8 * 8;
    fwrite(&size, SIZE_BYTES, 1, stream);
    fprintf(stream, "%-*s", (int)size, text);
    cJSON_free(text);
    cJSON_Delete(header);

    for (size_t i = 0; i < count; i++)
        write_elements(&tensors[i].array, stream);
}
