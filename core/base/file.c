#include "core/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/base/map.h"

bool resolver_owns(const struct file_resolver *resolver, const char *path)
{
    return resolver && resolver->owns && resolver->owns(resolver->context, path);
}

int file_status(const struct file_resolver *resolver, const char *path, struct stat *status)
{
    if (!resolver_owns(resolver, path))
        return stat(path, status);
    const int place = resolver->resolve(resolver->context, path);
    if (place < 0)
        return -1;
    const int result = fstat(place, status);
    close(place);
    return result;
}

static bool check_regular(const struct stat *status, struct error *error)
{
    if (S_ISREG(status->st_mode))
        return true;
    return error_set(error, ERROR_FORMAT,
                     S_ISDIR(status->st_mode) ? strerror(EISDIR) : "not a regular file");
}

bool file_hold(struct file_resolver *resolver, const char *path, struct error *error)
{
    struct stat status;
    if (!file_open(resolver, path, &resolver->held_descriptor, &status, error))
        return false;
    resolver->held_path = path;
    return true;
}

static int open_or_duplicate(const struct file_resolver *resolver, const char *path)
{
    if (resolver && resolver->held_path && strcmp(path, resolver->held_path) == 0)
        return fcntl(resolver->held_descriptor, F_DUPFD_CLOEXEC, 0);
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

static bool open_regular(const struct file_resolver *resolver, const char *path, int *descriptor,
                         struct stat *status, struct error *error)
{
    if (stat(path, status))
        return error_from_errno(error, errno);
    if (!check_regular(status, error))
        return false;
    const int opened = open_or_duplicate(resolver, path);
    if (opened < 0)
        return error_from_errno(error, errno);
    const bool is_regular =
        fstat(opened, status) ? error_from_errno(error, errno) : check_regular(status, error);
    if (is_regular)
        *descriptor = opened;
    else
        close(opened);
    return is_regular;
}

bool file_open(const struct file_resolver *resolver, const char *path, int *descriptor,
               struct stat *status, struct error *error)
{
    *status = (struct stat){0};
    if (!resolver_owns(resolver, path))
        return open_regular(resolver, path, descriptor, status, error);
    const int place = resolver->resolve(resolver->context, path);
    if (place < 0)
        return error_from_errno(error, errno);
    /* It may have been opened with rights that we no longer have. */
    if (!(fcntl(place, F_GETFL) & O_PATH) && fstat(place, status) == 0 &&
        S_ISREG(status->st_mode)) {
        *descriptor = place;
        return true;
    }
    AUTO_FREE char *link = string_format("/proc/self/fd/%d", place);
    const bool is_open = open_regular(NULL, link, descriptor, status, error);
    close(place);
    return is_open;
}

bool file_map(const struct file_resolver *resolver, const char *path, struct mapped_file *out,
              struct error *error)
{
    int descriptor = -1;
    struct stat status;
    if (!file_open(resolver, path, &descriptor, &status, error))
        return false;
    const size_t size = (size_t)status.st_size;
    void *bytes = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0) : MAP_FAILED;
    if (bytes != MAP_FAILED) {
        *out = (struct mapped_file){.bytes = {bytes, size}, .status = status};
        out->copies = file_copies_create(descriptor, out->bytes);
        return true;
    }
    if (size)
        error_from_errno(error, errno);
    else
        error_set(error, ERROR_FORMAT, "the file is empty");
    close(descriptor);
    return false;
}

void file_unmap(struct mapped_file *file)
{
    file_copies_destroy(file->copies);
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

bool file_read(const struct file_resolver *resolver, const char *path, size_t most,
               struct buffer *out, struct error *error)
{
    int descriptor = -1;
    struct stat status;
    if (!file_open(resolver, path, &descriptor, &status, error))
        return false;
    const size_t size = MIN(most, (size_t)status.st_size);
    out->size += file_read_at(descriptor, buffer_room(out, size), size, 0);
    close(descriptor);
    return true;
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

char *path_of_program(const char *name)
{
    struct stat status;
    if (stat(name, &status) == 0 && !S_ISDIR(status.st_mode))
        return string_format("%s", name);
    for (const char *at = strchr(name, '/') ? NULL : getenv("PATH"); at && *at;) {
        const size_t length = strcspn(at, ":");
        char *path = string_format("%.*s/%s", (int)length, at, name);
        if (length && stat(path, &status) == 0 && S_ISREG(status.st_mode))
            return path;
        free(path);
        at += length + (at[length] == ':');
    }
    return NULL;
}

const char *path_basename(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_real(const struct file_resolver *resolver, const char *path)
{
    return (resolver_owns(resolver, path) ? NULL : realpath(path, NULL))
               ?: string_format("%s", path);
}

char *path_real_folder(const struct file_resolver *resolver, const char *path)
{
    AUTO_FREE char *real = path_real(resolver, path);
    return string_format("%s", dirname(real));
}

char *path_in_xdg(const char *variable, const char *in_home, const char *name)
{
    const char *base = getenv(variable) ?: "", *home = getenv("HOME") ?: "";
    if (*base == '/')
        return string_format("%s/%s", base, name);
    return *home ? string_format("%s/%s/%s", home, in_home, name) : NULL;
}

void path_make_folders(const char *path)
{
    AUTO_FREE char *folder = string_format("%s", path);
    for (char *slash = folder; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = 0;
        mkdir(folder, 0700);
    }
}
