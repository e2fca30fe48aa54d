/* The cache's folder: which file is a binary's, and which files go when it is full. */
#include <dirent.h>
#include <time.h>
#include <unistd.h>

#include "core/base/replacement.h"
#include "index/cache/cache.h"

enum { MOST_ID_BYTES = 64, ABANDONED_AFTER_SECONDS = 3600 };

const char *cache_kind_name(enum cache_kind kind)
{
    static const char *const names[CACHE_KIND_COUNT] = {"index", "types", "points", "proofs"};
    return names[kind];
}

char *cache_path_in(const char *folder, const struct elf_file *elf, enum cache_kind kind)
{
    AUTO_BUFFER name = {0};
    if (elf->build_id.size && elf->build_id.size <= MOST_ID_BYTES)
        buffer_hex(&name, elf->build_id);
    else
        buffer_format(
            &name, "file-%016jx",
            hash_mix(hash_mix(0, elf->mapping.status.st_dev), elf->mapping.status.st_ino));
    return string_format("%s/%s.%s", folder, buffer_text(&name), cache_kind_name(kind));
}

char *cache_path(const struct cache_folder *folder, const struct binary *binary)
{
    return cache_path_in(folder->path, binary->elf, CACHE_INDEX);
}

char *cache_types_path(const struct cache_folder *folder, const struct binary *binary)
{
    return cache_path_in(folder->path, binary->elf, CACHE_TYPES);
}

char *cache_points_path(const struct cache_folder *folder, const struct elf_file *elf)
{
    return cache_path_in(folder->path, elf, CACHE_POINTS);
}

void cache_folder_create(const struct cache_folder *folder)
{
    /* The folder and its parent, which may be ~/.cache; but never a missing home. */
    AUTO_FREE char *parent = path_real_folder(NULL, folder->path);
    mkdir(parent, 0700);
    mkdir(folder->path, 0700);
}

/* False if the name is not one of ours. */
static bool read_name(const char *name, struct cached_file *out)
{
    const char *stem = strncmp(name, "file-", 5) == 0 ? name + 5 : name;
    const char *dot = stem + strspn(stem, "0123456789abcdef");
    for (enum cache_kind kind = 0; *dot == '.' && kind < CACHE_KIND_COUNT; kind++) {
        if (!starts_with(dot + 1, cache_kind_name(kind)))
            continue;
        const struct span rest = span_of_string(dot + 1 + strlen(cache_kind_name(kind)));
        out->kind = kind;
        out->is_unfinished = span_starts_with(rest, UNFINISHED_MARK);
        return out->is_unfinished || !rest.size;
    }
    return false;
}

void cache_folder_list(const struct cache_folder *folder, struct arena *arena,
                       cached_file_array *out)
{
    DIR *directory = opendir(folder->path);
    if (!directory)
        return;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        struct cached_file file;
        struct stat status;
        if (!read_name(entry->d_name, &file) ||
            fstatat(dirfd(directory), entry->d_name, &status, 0) || !S_ISREG(status.st_mode))
            continue;
        file.last_used =
            (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec;
        file.size = (uint64_t)status.st_size;
        file.path = arena_format(arena, "%s/%s", folder->path, entry->d_name);
        array_push(out, file);
    }
    closedir(directory);
    array_sort_by_key(out);
}

/* Other runs store files too, so a listing does not serve for long. */
static bool knows_size(const struct cache_folder *folder)
{
    enum { LIFETIME_MILLISECONDS = 10000 };
    return folder->usage && folder->usage->listed_at > 0 &&
           clock_milliseconds() - folder->usage->listed_at < LIFETIME_MILLISECONDS;
}

/* Goes a little below the limit, so that a full cache is not listed again for each small file. */
static uint64_t remove_oldest(const cached_file_array *files, uint64_t total, uint64_t limit)
{
    const uint64_t slack = total > limit ? limit / 16 : 0;
    bool is_done = false;
    array_each (file, files) {
        const bool is_abandoned =
            file->last_used / 1000000000 + ABANDONED_AFTER_SECONDS < (uint64_t)time(NULL);
        is_done |= total <= (file->size < slack ? limit - slack : limit);
        if ((file->is_unfinished ? is_abandoned : !is_done) && unlink(file->path) == 0)
            total -= file->size;
    }
    return total;
}

static uint64_t measure(const struct cache_folder *folder, bool trims)
{
    struct arena arena = {0};
    cached_file_array files = {0};
    cache_folder_list(folder, &arena, &files);
    uint64_t total = 0;
    array_each (file, &files)
        total += file->size;
    if (trims)
        total = remove_oldest(&files, total, folder->size_limit);
    if (folder->usage)
        *folder->usage = (struct cache_usage){total, clock_milliseconds()};
    array_deinit(&files);
    arena_deinit(&arena);
    return total;
}

uint64_t cache_folder_size(const struct cache_folder *folder)
{
    return knows_size(folder) ? folder->usage->size : measure(folder, false);
}

void cache_folder_count(const struct cache_folder *folder, const char *path)
{
    struct stat status;
    if (folder->usage && stat(path, &status) == 0)
        folder->usage->size += (uint64_t)status.st_size;
}

void cache_folder_trim(const struct cache_folder *folder)
{
    if (!knows_size(folder) || folder->usage->size > folder->size_limit)
        measure(folder, true);
}
