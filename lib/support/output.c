#include "lib/support/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
    MAX_LINKS = 40
};

struct Output {
    const char *path;          // as the user wrote it
    const char *folder, *name; // the file to replace, links followed; NULL for a device or a pipe
    const char *target;        // folder/name
    const char *temporary;     // the new content's name once it has one, then the old content's
    FILE *stream;
    bool existed, exchanged;
};

static bool fail(const Output *file, Diagnostics *diagnostics)
{
    diagnose(diagnostics, SEVERITY_ERROR, (Location){0}, "cannot write '%s': %s", file->path,
             strerror(errno));
    return false;
}

// Finds the name that a rename must replace, which need not exist yet. A link in /proc, such as
// the one behind /dev/stdout, stands for an open descriptor, so it leaves no target.
static bool follow_links(Arena *arena, Output *file)
{
    const char *path = file->path;
    for (int links = 0; links < MAX_LINKS; links++) {
        const char *slash = strrchr(path, '/');
        const char *name = slash ? slash + 1 : path;
        char folder[PATH_MAX], link[PATH_MAX];
        struct statfs system;
        if (!realpath(arena_format(arena, "%.*s.", (int)(name - path), path), folder))
            return false;
        if (statfs(folder, &system) == 0 && system.f_type == PROC_SUPER_MAGIC)
            return true;

        ssize_t size = readlink(path, link, sizeof link);
        if (size < 0) {
            file->folder = arena_format(arena, "%s", folder);
            file->name = name;
            file->target = arena_format(arena, "%s/%s", folder, name);
            return true;
        }
        path = link[0] == '/' ? arena_format(arena, "%.*s", (int)size, link)
                              : arena_format(arena, "%s/%.*s", folder, (int)size, link);
    }
    errno = ELOOP;
    return false;
}

static const char *temporary_name(Arena *arena, const Output *file, int attempt)
{
    return arena_format(arena, "%s/.%.100s.%d-%d.tmp", file->folder, file->name, getpid(), attempt);
}

// A file with no name leaves nothing behind, however the command ends. Not every file system
// has them.
static int create_temporary(Arena *arena, Output *file)
{
    if (access("/proc/self/fd", X_OK) == 0) {
        int fd = open(file->folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
        if (fd >= 0)
            return fd;
    }
    for (int attempt = 0;; attempt++) {
        const char *name = temporary_name(arena, file, attempt);
        int fd = open(name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
        if (fd >= 0)
            file->temporary = name;
        if (fd >= 0 || errno != EEXIST)
            return fd;
    }
}

static bool name_temporary(Arena *arena, Output *file)
{
    const char *self = arena_format(arena, "/proc/self/fd/%d", fileno(file->stream));
    for (int attempt = 0; !file->temporary; attempt++) {
        const char *name = temporary_name(arena, file, attempt);
        if (linkat(AT_FDCWD, self, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0)
            file->temporary = name;
        else if (errno != EEXIST)
            return false;
    }
    return true;
}

// Returns the descriptor that holds the new content, or -1 with errno set.
static int stage(Arena *arena, Output *file)
{
    if (strcmp(file->path, "-") == 0)
        return memfd_create("output", MFD_CLOEXEC);

    struct stat old;
    file->existed = stat(file->path, &old) == 0;
    if (!file->existed && (errno != ENOENT || !file->path[0]))
        return -1;
    if (file->existed && S_ISDIR(old.st_mode)) {
        errno = EISDIR;
        return -1;
    }
    if (file->existed && access(file->path, W_OK) != 0)
        return -1;
    if ((!file->existed || S_ISREG(old.st_mode)) && !follow_links(arena, file))
        return -1;
    if (!file->target)
        return memfd_create("output", MFD_CLOEXEC);

    int fd = create_temporary(arena, file);
    if (fd >= 0 && file->existed)
        fchmod(fd, old.st_mode & ACCESSPERMS); // some file systems have no permissions to keep
    return fd;
}

FILE *outputs_open(Outputs *outputs, const char *path, Diagnostics *diagnostics)
{
    Arena *arena = &outputs->arena;
    Output *file = arena_new(arena, Output);
    file->path = arena_format(arena, "%s", path);
    list_push(arena, outputs->files, file);

    int fd = stage(arena, file);
    if (fd < 0) {
        fail(file, diagnostics);
        return NULL;
    }
    file->stream = fdopen(fd, "w");
    if (!file->stream)
        out_of_memory();

    for (size_t i = 0; file->target && i + 1 < outputs->files.count; i++) {
        const char *other = outputs->files.items[i]->target;
        if (other && strcmp(other, file->target) == 0) {
            diagnose(diagnostics, SEVERITY_ERROR, (Location){0}, "two outputs would overwrite '%s'",
                     path);
            return NULL;
        }
    }
    return file->stream;
}

bool outputs_write(Outputs *outputs, const char *path, const void *bytes, size_t size,
                   Diagnostics *diagnostics)
{
    FILE *stream = outputs_open(outputs, path, diagnostics);
    if (stream && size)
        fwrite(bytes, 1, size, stream);
    return stream != NULL;
}

static bool send_to_device(const Output *file)
{
    FILE *device = strcmp(file->path, "-") == 0 ? stdout : fopen(file->path, "ae");
    if (!device)
        return false;
    char chunk[1 << 16];
    ssize_t size;
    for (off_t at = 0; (size = pread(fileno(file->stream), chunk, sizeof chunk, at)) > 0;
         at += size)
        if (fwrite(chunk, 1, size, device) != (size_t)size)
            break;
    return (device == stdout ? fflush(device) : fclose(device)) == 0 && size == 0;
}

// Exchanging the two names keeps the old content, in case a later file fails.
static bool replace(Output *file)
{
    file->exchanged = file->existed && renameat2(AT_FDCWD, file->temporary, AT_FDCWD, file->target,
                                                 RENAME_EXCHANGE) == 0;
    if (file->exchanged)
        return true;
    if (rename(file->temporary, file->target) != 0)
        return false;
    file->temporary = NULL;
    return true;
}

static void restore(const Output *file)
{
    if (file->exchanged)
        rename(file->temporary, file->target);
    else if (file->target && !file->existed)
        unlink(file->target);
}

static bool flush(FILE *stream)
{
    // NFS reports a full disk only at a close. The descriptor is still needed, so a copy is closed.
    if (!ferror(stream))
        return fflush(stream) == 0 && close(dup(fileno(stream))) == 0;
    // The reason for an earlier failed write is long gone from errno, but one more brings it back.
    errno = EIO;
    (void)!write(fileno(stream), "", 1);
    return false;
}

bool outputs_commit(Outputs *outputs, Diagnostics *diagnostics)
{
    Output **files = outputs->files.items;
    size_t count = outputs->files.count;

    for (size_t i = 0; i < count; i++)
        if (!files[i]->stream || !flush(files[i]->stream))
            return fail(files[i], diagnostics);
    for (size_t i = 0; i < count; i++)
        if (!files[i]->target && !send_to_device(files[i]))
            return fail(files[i], diagnostics);
    for (size_t i = 0; i < count; i++) {
        if (files[i]->target && !(name_temporary(&outputs->arena, files[i]) && replace(files[i]))) {
            fail(files[i], diagnostics);
            while (i-- > 0)
                restore(files[i]);
            return false;
        }
    }
    return true;
}

void outputs_release(Outputs *outputs)
{
    for (size_t i = 0; i < outputs->files.count; i++) {
        Output *file = outputs->files.items[i];
        if (file->stream)
            fclose(file->stream);
        if (file->temporary)
            unlink(file->temporary);
    }
    arena_release(&outputs->arena);
    *outputs = (Outputs){0};
}
