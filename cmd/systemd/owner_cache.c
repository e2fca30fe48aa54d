#include "cmd/systemd/owner_cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/fsuid.h>
#include <unistd.h>

enum { MOST_OWNERS = 16, OPEN_FOLDERS = 8 };

/* As the file's owner, since debuginfod's client makes folders that only it can write to. */
static int remove_file(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)kind, (void)place;
    if (remove(path)) {
        setfsuid(status->st_uid);
        remove(path);
        setfsuid(geteuid());
    }
    return 0;
}

static void remove_oldest(const char *owners)
{
    DIR *folder = opendir(owners);
    if (!folder)
        return;
    CLEANUP(arena_deinit) struct arena arena = {0};
    ARRAY(struct {
        uint64_t last_used;
        const char *path;
    })
    found = {0};
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct stat status;
        if (*entry->d_name != '.' && fstatat(dirfd(folder), entry->d_name, &status, 0) == 0)
            array_push(&found, (__typeof__(*found.items)){
                                   (uint64_t)status.st_mtim.tv_sec * 1000000000 +
                                       (uint64_t)status.st_mtim.tv_nsec,
                                   arena_format(&arena, "%s/%s", owners, entry->d_name)});
    }
    closedir(folder);
    array_sort_by_key(&found);
    for (size_t i = 0; i + MOST_OWNERS < found.count; i++)
        nftw(found.items[i].path, remove_file, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    array_deinit(&found);
}

/* The folder is open to all, inside one that is closed: only a descriptor leads to it. */
char *owner_cache_open(const struct cache_folder *cache, uint32_t user, uint64_t owner)
{
    AUTO_FREE char *owners = string_format("%s/owners", cache->path);
    AUTO_FREE char *path = string_format("%s/%u-%016jx", owners, user, owner);
    cache_folder_create(cache);
    mkdir(owners, 0700);
    if (chmod(owners, 0700))
        return NULL;
    mkdir(path, 0700);
    const int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    fchmod(descriptor, 0777);
    futimens(descriptor, NULL);
    remove_oldest(owners);
    return string_format("/proc/self/fd/%d", descriptor);
}
