/* The cache's folder: which file is a binary's, and which files go when it is full. */
#include <dirent.h>
#include <time.h>
#include <unistd.h>

#include "core/base/replacement.h"
#include "index/cache/cache.h"

#define INDEX_SUFFIX ".index"
#define TYPES_SUFFIX ".types"
#define POINTS_SUFFIX ".points"

enum { MOST_ID_BYTES = 64, ABANDONED_AFTER_SECONDS = 3600 };

const char *cache_kind_name(enum cache_kind kind)
{
    static const char *const suffixes[] = {INDEX_SUFFIX, TYPES_SUFFIX, POINTS_SUFFIX};
    return suffixes[kind] + 1;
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

/* A file with a build id is identified by its contents, so that copies share a stamp. The section
 * layout is included to tell a stripped copy from the original.
 *
 * A partial index may come from compressed sections that were not read to their checksums. It is
 * tied to the very file, so that it cannot outlive a repair. */
static uint64_t stamp_of(const struct elf_file *elf, bool is_complete)
{
    if (!elf)
        return 0;
    if (!elf->build_id.size)
        return file_identity(&elf->mapping.status);
    uint64_t stamp = hash_mix(hash_bytes(elf->build_id), elf->bytes.size);
    array_each (section, &elf->sections) {
        if (section->compression && !is_complete)
            return file_identity(&elf->mapping.status);
        stamp = hash_mix(hash_mix(stamp, section->offset), section->declared_size);
        stamp = hash_mix(stamp, hash_bytes(span_of_string(section->name)));
    }
    return stamp;
}

/* Of a file's DWARF alone, which stays the same when objcopy moves or compresses it. */
static uint64_t dwarf_stamp(const struct elf_file *elf)
{
    if (!elf || !elf->build_id.size)
        return stamp_of(elf, true);
    uint64_t sum = 0;
    array_each (section, &elf->sections) {
        const char *name = strstr(section->name, "debug_");
        if (name)
            sum += hash_mix(hash_mix(hash_bytes(span_of_string(name)), section->size),
                            section->stored.size < section->declared_size);
    }
    return hash_mix(hash_bytes(elf->build_id), sum);
}

/* Nothing here needs the executable, so an index of the debug file alone serves it too. Symbols
 * bear on records only where the linker may have folded functions. */
static uint64_t complete_stamp(struct binary *binary)
{
    const uint64_t stamp =
        hash_mix(dwarf_stamp(binary_dwarf_file(binary)), dwarf_stamp(binary->alt));
    return hash_mix(stamp, binary_linker(binary) == LINKER_BFD
                               ? 0
                               : 1 + (uint64_t)symbols_count(binary_symbols(binary)));
}

static uint64_t partial_stamp(const struct binary *binary)
{
    return hash_mix(hash_mix(stamp_of(binary->elf, false), stamp_of(binary->debug, false)),
                    stamp_of(binary->alt, false));
}

uint64_t cache_stamp(struct binary *binary, bool is_complete)
{
    binary_dwarf_file(binary);
    AUTO_FREE char *package = binary_package_path(binary);
    struct stat status;
    const uint64_t stamp = hash_mix(hash_bytes(span_of_string(FASTBT_VERSION)),
                                    is_complete ? complete_stamp(binary) : partial_stamp(binary));
    return hash_mix(stamp, package && stat(package, &status) == 0 ? file_identity(&status) : 0);
}

uint64_t cache_symbols_stamp(struct binary *binary)
{
    const struct symbols *symbols = binary_symbols(binary);
    return hash_mix(stamp_of(symbols->tables[0].count ? symbols->tables[0].elf : NULL, true),
                    symbols_count(symbols));
}

void cache_folder_create(const struct cache_folder *folder)
{
    /* The folder and its parent, which may be ~/.cache; but never a missing home. */
    AUTO_FREE char *parent = path_real_folder(NULL, folder->path);
    mkdir(parent, 0700);
    mkdir(folder->path, 0700);
}

void cache_folder_list(const struct cache_folder *folder, struct arena *arena,
                       cached_file_array *out)
{
    DIR *directory = opendir(folder->path);
    if (!directory)
        return;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        const bool holds_points = strstr(entry->d_name, POINTS_SUFFIX);
        const char *kind = holds_points                          ? POINTS_SUFFIX
                           : strstr(entry->d_name, TYPES_SUFFIX) ? TYPES_SUFFIX
                                                                 : INDEX_SUFFIX;
        const char *suffix = strstr(entry->d_name, kind);
        const bool is_unfinished =
            suffix && span_starts_with(span_of_string(suffix + strlen(kind)), UNFINISHED_MARK);
        const bool has_our_name =
            strncmp(entry->d_name, "file-", 5) == 0 ||
            entry->d_name + strspn(entry->d_name, "0123456789abcdef") == suffix;
        struct stat status;
        if (suffix && has_our_name && (is_unfinished || strcmp(suffix, kind) == 0) &&
            fstatat(dirfd(directory), entry->d_name, &status, 0) == 0 && S_ISREG(status.st_mode))
            array_push(out, (struct cached_file){
                                (uint64_t)status.st_mtim.tv_sec * 1000000000 +
                                    (uint64_t)status.st_mtim.tv_nsec,
                                (uint64_t)status.st_size,
                                arena_format(arena, "%s/%s", folder->path, entry->d_name),
                                is_unfinished, holds_points, strcmp(kind, TYPES_SUFFIX) == 0});
    }
    closedir(directory);
    array_sort_by_key(out);
}

void cache_folder_trim(const struct cache_folder *folder)
{
    struct arena arena = {0};
    cached_file_array files = {0};
    cache_folder_list(folder, &arena, &files);
    uint64_t total = 0;
    array_each (file, &files)
        total += file->size;
    array_each (file, &files) {
        const bool is_abandoned =
            file->last_used / 1000000000 + ABANDONED_AFTER_SECONDS < (uint64_t)time(NULL);
        if ((file->is_unfinished ? is_abandoned : total > folder->size_limit) &&
            unlink(file->path) == 0)
            total -= file->size;
    }
    array_deinit(&files);
    arena_deinit(&arena);
}
