#include "index/cache/shared.h"

#include <sys/xattr.h>
#include <unistd.h>

enum { OTHERS_WRITE = S_IWGRP | S_IWOTH, OTHERS_READ = S_IRGRP | S_IROTH };

static bool is_ours_alone(const struct stat *status)
{
    return (!status->st_uid || status->st_uid == geteuid()) && !(status->st_mode & OTHERS_WRITE);
}

bool system_cache_is_trusted(void)
{
    struct stat status;
    return stat(SYSTEM_CACHE_DIR, &status) == 0 && S_ISDIR(status.st_mode) &&
           is_ours_alone(&status);
}

/* Whoever can rewrite a program or its debug file decides what a report says, index or not. */
static bool has_no_other_writer(const struct stat *file, const struct stat *neighbor)
{
    const mode_t allowed =
        neighbor->st_mode & (file->st_gid == neighbor->st_gid ? OTHERS_WRITE : 0);
    return (!file->st_uid || file->st_uid == geteuid() || file->st_uid == neighbor->st_uid) &&
           !(file->st_mode & OTHERS_WRITE & ~allowed);
}

struct search {
    enum cache_kind kind;
    const struct finder *finder;
    shared_taker *take;
    void *context;
};

/* `neighbor` is the file that it lies beside; NULL in the system's cache. */
static bool offer(const struct search *search, const char *path, const struct elf_file *neighbor)
{
    struct mapped_file file = {0};
    if (!file_map(finder_resolver(search->finder), path, &file, NULL))
        return false;
    const bool is_trusted = neighbor ? has_no_other_writer(&file.status, &neighbor->mapping.status)
                                     : is_ours_alone(&file.status) && system_cache_is_trusted();
    AUTO_ERROR error = {0};
    if (!is_trusted) {
        error_set(&error, ERROR_REFUSED, "another user can have written it");
    } else if (search->take(search->context, &file, &error)) {
        diag_trace(search->finder->diag, "shared file %s: used", path);
        return true;
    }
    diag_trace(search->finder->diag, "shared file %s: passed over: %s", path, error.message);
    file_unmap(&file);
    return false;
}

static char *path_beside(const char *path, enum cache_kind kind)
{
    return string_format("%s.fastbt-%s", path, cache_kind_name(kind));
}

char *shared_path_beside(struct elf_file *elf, enum cache_kind kind)
{
    return path_beside(elf_real_path(elf), kind);
}

static bool offer_beside(const struct search *search, struct elf_file *elf)
{
    /* Resolving a path takes a system call for each of its parts, and only the last one matters. */
    struct stat status;
    const bool is_resolved =
        elf->real_path || (lstat(elf->path, &status) == 0 && S_ISLNK(status.st_mode));
    AUTO_FREE char *path = path_beside(is_resolved ? elf_real_path(elf) : elf->path, search->kind);
    return offer(search, path, elf);
}

bool shared_find(struct binary *binary, struct elf_file *elf, enum cache_kind kind,
                 shared_taker *take, void *context)
{
    const struct search search = {kind, binary->finder, take, context};
    AUTO_FREE char *path = cache_path_in(SYSTEM_CACHE_DIR, elf, kind);
    /* The last is where it was made, if the debug file was split off afterwards. */
    return offer(&search, path, NULL) || offer_beside(&search, elf) ||
           (elf == binary->debug && offer_beside(&search, binary->elf));
}

/* An access control list can shut out users whom the mode admits. */
static bool has_acl(const char *path)
{
    return getxattr(path, "system.posix_acl_access", NULL, 0) > 0;
}

static bool grants(const char *path, mode_t rights)
{
    struct stat status;
    return stat(path, &status) == 0 && (status.st_mode & rights) == rights && !has_acl(path);
}

bool elf_is_public(const struct elf_file *elf)
{
    AUTO_FREE char *real = realpath(elf->path, NULL);
    struct stat status;
    if (!real || stat(real, &status) ||
        file_identity(&status) != file_identity(&elf->mapping.status) || !grants(real, OTHERS_READ))
        return false;
    for (char *slash; (slash = strrchr(real, '/')) != real;) {
        *slash = '\0';
        if (!grants(real, S_IXGRP | S_IXOTH))
            return false;
    }
    return true;
}

struct file_access shared_access_like(const elf_file_array *sources)
{
    const struct stat *first = &sources->items[0]->mapping.status;
    AUTO_FREE char *home = path_real_folder(NULL, sources->items[0]->path);
    struct file_access access = {S_IRUSR | S_IWUSR | OTHERS_READ, first->st_uid, first->st_gid};
    array_each (source, sources) {
        if (elf_is_public(*source))
            continue;
        const struct stat *status = &(*source)->mapping.status;
        AUTO_FREE char *folder = path_real_folder(NULL, (*source)->path);
        const bool is_alike = strcmp(folder, home) == 0 && status->st_gid == first->st_gid &&
                              !has_acl((*source)->path);
        access.mode &= S_IRUSR | S_IWUSR | (is_alike ? status->st_mode : 0);
        if (status->st_uid != first->st_uid)
            access.user = geteuid();
    }
    return access;
}
