#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum {
    SMALLEST_READ = 32 << 10,
    LARGEST_READ = 64 << 20,
    FREELY_UNPACKED = 8 << 20,
    TEMPORARY_NAME_TRIES = 1000
};

static int read_stream(gzFile stream, size_t expected, size_t limit, uint64_t ratio, Text *contents) {
    size_t start = contents->count;
    for (size_t request = expected + 1;; request = MAX_OF(contents->count - start, SMALLEST_READ)) {
        request = MIN_OF(request, LARGEST_READ);
        array_reserve(contents, MAX_OF(contents->count + request, start + expected) + FILE_PADDING);
        int got = gzread(stream, contents->items + contents->count, (unsigned)request);
        int status = Z_OK;
        gzerror(stream, &status);
        if (got < 0 || status != Z_OK)
            return status == Z_ERRNO ? errno : EBADMSG;
        contents->count += (size_t)got;
        if (contents->count - start > limit)
            return EFBIG;
        if (contents->count - start > FREELY_UNPACKED &&
            (contents->count - start) / ratio > (uint64_t)gzoffset(stream))
            return EOVERFLOW;
        if ((size_t)got < request) {
            memset(contents->items + contents->count, 0, FILE_PADDING);
            return 0;
        }
    }
}

int file_read_bounded(const char *path, size_t limit, uint64_t ratio, Text *contents) {
    struct stat status;
    if (stat(path, &status) != 0)
        return errno;
    if (S_ISDIR(status.st_mode))
        return EISDIR;
    if ((size_t)status.st_size > limit)
        return EFBIG;
    gzFile stream = gzopen(path, "rbe");
    if (!stream)
        return errno;
    int error = read_stream(stream, (size_t)status.st_size, limit, ratio, contents);
    gzclose(stream);
    return error;
}

int file_read(const char *path, size_t limit, Text *contents) {
    return file_read_bounded(path, limit, UINT64_MAX, contents);
}

static int write_and_close(int descriptor, const char *bytes, size_t length, bool durable) {
    int error = 0;
    while (length && !error) {
        ssize_t written = write(descriptor, bytes, length);
        if (written >= 0) {
            bytes += written;
            length -= (size_t)written;
        } else if (errno != EINTR) {
            error = errno;
        }
    }
    if (!error && durable && fsync(descriptor) != 0)
        error = errno;
    return close(descriptor) != 0 && !error ? errno : error;
}

// mkstemp() would ignore the user's umask.
static int open_beside(const char *path, mode_t mode, Text *name) {
    int descriptor = -1;
    for (int attempt = 0; attempt < TEMPORARY_NAME_TRIES; attempt++) {
        name->count = 0;
        text_append(name, path, (size_t)(path_file_name(path) - path));
        text_format(name, ".htscan-%ld-%d.tmp", (long)getpid(), attempt);
        descriptor = open(text_string(name), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (descriptor >= 0 || errno != EEXIST)
            break;
    }
    return descriptor;
}

static int replace(const char *path, mode_t mode, const void *bytes, size_t length) {
    Text temporary = {0};
    int descriptor = open_beside(path, mode, &temporary);
    int error = descriptor < 0 ? errno : write_and_close(descriptor, bytes, length, true);
    if (!error && rename(text_string(&temporary), path) != 0)
        error = errno;
    if (error && descriptor >= 0)
        unlink(text_string(&temporary));
    array_free(&temporary);
    return error;
}

int file_write(const char *path, const void *bytes, size_t length) {
    struct stat status;
    if (stat(path, &status) != 0)
        return replace(path, DEFFILEMODE, bytes, length);
    if (!S_ISREG(status.st_mode)) {
        int descriptor = open(path, O_WRONLY | O_CLOEXEC);
        return descriptor < 0 ? errno : write_and_close(descriptor, bytes, length, false);
    }
    char *target = realpath(path, NULL); // so that a link stays a link
    int error = target ? replace(target, status.st_mode & ACCESSPERMS, bytes, length) : errno;
    free(target);
    return error;
}

int file_make_folder(const char *path) {
    char *prefix = memory_string(path);
    for (char *slash = strchr(prefix, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(prefix, ACCESSPERMS); // if this fails, the last step says why
        *slash = '/';
    }
    free(prefix);
    struct stat status;
    if ((mkdir(path, ACCESSPERMS) != 0 && errno != EEXIST) || stat(path, &status) != 0)
        return errno;
    return S_ISDIR(status.st_mode) ? 0 : ENOTDIR;
}

const char *file_error_text(int error) {
    return error == EOVERFLOW ? "It unpacks to too much"
           : error == EBADMSG ? "Damaged gzip data"
                              : strerror(error);
}

bool path_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool path_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

const char *path_file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_folder(Arena *arena, const char *path) {
    size_t length = (size_t)(path_file_name(path) - path);
    return length ? arena_string(arena, path, length > 1 ? length - 1 : 1) : arena_string(arena, ".", 1);
}

char *path_join(Arena *arena, const char *folder, const char *path) {
    if (path[0] == '/' || !folder[0] || strcmp(folder, ".") == 0)
        return arena_string(arena, path, strlen(path));
    return arena_format(arena, "%s%s%s", folder, string_ends_with(folder, "/") ? "" : "/", path);
}
