#include "core/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/base/map.h"

static struct file_resolver current;

void file_set_resolver(const struct file_resolver *resolver)
{
    current = resolver ? *resolver : (struct file_resolver){0};
}

bool path_has_resolver(const char *path)
{
    return current.owns && current.owns(current.context, path);
}

int file_status(const char *path, struct stat *status)
{
    if (!path_has_resolver(path))
        return stat(path, status);
    const int place = current.resolve(current.context, path);
    if (place < 0)
        return -1;
    const int result = fstat(place, status);
    close(place);
    return result;
}

static const char *irregularity(const struct stat *status)
{
    if (S_ISREG(status->st_mode))
        return NULL;
    return S_ISDIR(status->st_mode) ? strerror(EISDIR) : "not a regular file";
}

static struct {
    char *path;
    int descriptor;
} held;

const char *file_hold(const char *path)
{
    struct stat status;
    const char *failure = file_open(path, &held.descriptor, &status);
    if (!failure)
        held.path = string_format("%s", path);
    return failure;
}

static const char *open_regular(const char *path, int *descriptor, struct stat *status)
{
    const char *failure = stat(path, status) ? strerror(errno) : irregularity(status);
    if (failure)
        return failure;
    const int opened = held.path && strcmp(path, held.path) == 0
                           ? fcntl(held.descriptor, F_DUPFD_CLOEXEC, 0)
                           : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (opened < 0)
        return strerror(errno);
    failure = fstat(opened, status) ? strerror(errno) : irregularity(status);
    if (failure)
        close(opened);
    else
        *descriptor = opened;
    return failure;
}

const char *file_open(const char *path, int *descriptor, struct stat *status)
{
    if (!path_has_resolver(path))
        return open_regular(path, descriptor, status);
    *status = (struct stat){0};
    const int place = current.resolve(current.context, path);
    if (place < 0)
        return strerror(errno);
    AUTO_FREE char *link = string_format("/proc/self/fd/%d", place);
    const char *failure = open_regular(link, descriptor, status);
    close(place);
    return failure;
}

const char *file_map(const char *path, struct mapped_file *out)
{
    int descriptor = -1;
    struct stat status;
    const char *failure = file_open(path, &descriptor, &status);
    if (failure)
        return failure;
    const size_t size = (size_t)status.st_size;
    void *bytes = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0) : MAP_FAILED;
    if (bytes == MAP_FAILED)
        failure = size ? strerror(errno) : "the file is empty";
    else
        *out = (struct mapped_file){{bytes, size}, status};
    close(descriptor);
    return failure;
}

void file_unmap(struct mapped_file *file)
{
    if (file->bytes.data)
        munmap((void *)file->bytes.data, file->bytes.size);
    *file = (struct mapped_file){0};
}

void file_drop_pages(struct span bytes)
{
    const size_t into_page = (uintptr_t)bytes.data % (size_t)getpagesize();
    if (bytes.size)
        madvise((void *)(bytes.data - into_page), bytes.size + into_page, MADV_DONTNEED);
}

size_t file_read_at(int descriptor, void *into, size_t size, uint64_t offset)
{
    size_t done = 0;
    while (done < size) {
        const ssize_t got =
            pread(descriptor, (char *)into + done, size - done, (off_t)(offset + done));
        if (got <= 0)
            break;
        done += (size_t)got;
    }
    return done;
}

const char *file_read(const char *path, size_t most, struct buffer *out)
{
    int descriptor = -1;
    struct stat status;
    const char *failure = file_open(path, &descriptor, &status);
    if (failure)
        return failure;
    const size_t size = MIN(most, (size_t)status.st_size);
    out->size += file_read_at(descriptor, buffer_room(out, size), size, 0);
    close(descriptor);
    return NULL;
}

bool head_is_script(struct span head)
{
    return span_starts_with(head, "#!");
}

bool is_same_file(const char *path, const char *other)
{
    struct stat first, second;
    return other && !stat(path, &first) && !stat(other, &second) && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

uint64_t file_identity(const struct stat *status)
{
    uint64_t hash = hash_mix(hash_mix(0, status->st_dev), status->st_ino);
    hash = hash_mix(hash, (uint64_t)status->st_size);
    hash = hash_mix(hash, (uint64_t)status->st_mtim.tv_sec);
    hash = hash_mix(hash, (uint64_t)status->st_mtim.tv_nsec);
    /* Tools that rewrite a file in place can restore its mtime, but not its ctime. */
    hash = hash_mix(hash, (uint64_t)status->st_ctim.tv_sec);
    return hash_mix(hash, (uint64_t)status->st_ctim.tv_nsec);
}

const char *path_basename(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_real(const char *path)
{
    return (path_has_resolver(path) ? NULL : realpath(path, NULL)) ?: string_format("%s", path);
}

char *path_real_folder(const char *path)
{
    AUTO_FREE char *real = path_real(path);
    return string_format("%s", dirname(real));
}

char *path_in_xdg(const char *variable, const char *in_home, const char *name)
{
    const char *base = getenv(variable) ?: "", *home = getenv("HOME") ?: "";
    if (*base == '/')
        return string_format("%s/%s", base, name);
    return *home ? string_format("%s/%s/%s", home, in_home, name) : NULL;
}
