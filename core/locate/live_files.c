#include "core/locate/live_files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "core/locate/debug_files.h"
#include "core/locate/root.h"

/* A descriptor that only marks a place: opening it asks nothing of a device or a file server. */
enum { PLACE = O_PATH | O_CLOEXEC };

#define DELETED " (deleted)"

static const char *link_text(struct live_files *live, int folder, const char *name)
{
    char text[PATH_MAX];
    const ssize_t size = readlinkat(folder, name, text, sizeof text);
    return arena_format(&live->arena, "%.*s", (int)MAX(size, 0), text);
}

/* What follows `folder` in `path`, from the slash on; NULL if the path is elsewhere. */
static const char *path_below(const char *folder, const char *path)
{
    size_t size = strlen(folder);
    while (size && folder[size - 1] == '/')
        size--;
    return strncmp(path, folder, size) == 0 && path[size] == '/' ? path + size : NULL;
}

static const struct live_file *file_named(const struct live_files *live, const char *name)
{
    const size_t number = map_get(&live->by_name, hash_bytes(span_of_string(name))).number;
    const struct live_file *file = number ? &live->files.items[number - 1] : NULL;
    return file && strcmp(file->name, name) == 0 ? file : NULL;
}

static bool is_deleted(const char *path)
{
    const size_t size = strlen(path);
    return size > strlen(DELETED) && strcmp(path + size - strlen(DELETED), DELETED) == 0;
}

/* Its path in the root, so that debug files are found beside it, unless another file has that. */
static const char *choose_name(struct live_files *live, const char *root, const char *path,
                               const char *link)
{
    path = path_below(root, path) ?: path;
    const size_t size = strlen(path) - (is_deleted(path) ? strlen(DELETED) : 0);
    const char *name = arena_format(&live->arena, "%s%.*s", live->root_name, (int)size, path);
    return *path == '/' && !file_named(live, name)
               ? name
               : arena_format(&live->arena, "%s%s", live->prefix, link);
}

/* Whether it is the file of that line of the maps. On an overlay, those and fstat may give
 * different devices and inodes, and only the name can tell. */
static bool is_mapped_file(int descriptor, const struct maps_line *mapped)
{
    struct stat status;
    if (fstat(descriptor, &status))
        return false;
    if (((uint64_t)major(status.st_dev) << 32 | minor(status.st_dev)) == mapped->device)
        return status.st_ino == mapped->inode;
    AUTO_FREE char *link = string_format("/proc/self/fd/%d", descriptor);
    char path[PATH_MAX] = "";
    return readlink(link, path, sizeof path - 1) > 0 && strcmp(path, mapped->path) == 0;
}

static char *link_to(const struct maps_line *mapped)
{
    return string_format("map_files/%" PRIx64 "-%" PRIx64, mapped->range.start, mapped->range.end);
}

/* The rest are left for reading files and for the cache. */
static size_t descriptors_to_spare(void)
{
    enum { ENOUGH = 256 };
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    return limit.rlim_cur - MIN(limit.rlim_cur * 3 / 4, (rlim_t)ENOUGH);
}

/* What the holding of one process's files goes by. */
struct holding {
    const char *root, *executable;
    size_t room; /* for more descriptors */
    struct map by_inode;
};

static uint64_t key_of_inode(const struct maps_line *mapped)
{
    return hash_mix(hash_mix(0, mapped->device), mapped->inode);
}

static void hold_file(struct live_files *live, struct holding *holding,
                      const struct maps_line *mapped)
{
    if (map_get(&holding->by_inode, key_of_inode(mapped)).number)
        return;
    AUTO_FREE char *link = link_to(mapped);
    const char *path = link_text(live, live->process, link);
    struct live_file file = {*mapped, .descriptor = openat(live->process, link, PLACE)};
    /* Following map_files takes a capability (proc(5)); following exe does not. */
    const int error = errno;
    if (file.descriptor < 0 && strcmp(path, holding->executable) == 0)
        file.descriptor = openat(live->process, "exe", PLACE);
    live->may_be_outdated |= file.descriptor < 0 ? error == ENOENT || error == ESRCH
                                                 : !is_mapped_file(file.descriptor, mapped);
    if (file.descriptor < 0)
        return;
    if (holding->room) {
        holding->room--;
    } else {
        close(file.descriptor);
        file.descriptor = -1;
    }
    file.mapped.path = arena_string(&live->arena, mapped->path);
    file.name = choose_name(live, holding->root, path, link);
    array_push(&live->files, file);
    map_put_number(&holding->by_inode, key_of_inode(mapped), live->files.count);
    map_put_number(&live->by_name, hash_bytes(span_of_string(file.name)), live->files.count);
}

/* If descriptors run short, those come first that no name will lead to. */
static void hold_code(struct live_files *live, const maps_line_array *code)
{
    struct holding holding = {link_text(live, live->process, "root"),
                              link_text(live, live->process, "exe"),
                              .room = descriptors_to_spare()};
    array_each (mapped, code)
        if (strcmp(mapped->path, holding.executable) == 0)
            hold_file(live, &holding, mapped);
    array_each (mapped, code)
        if (is_deleted(mapped->path) || !path_below(holding.root, mapped->path))
            hold_file(live, &holding, mapped);
    array_each (mapped, code) {
        hold_file(live, &holding, mapped);
        const size_t number = map_get(&holding.by_inode, key_of_inode(mapped)).number;
        if (number)
            array_push(&live->code,
                       (struct live_code){mapped->range, live->files.items[number - 1].name});
    }
    map_deinit(&holding.by_inode);
}

static bool find_and_hold_code(struct live_files *live, struct error *error)
{
    const int descriptor = openat(live->process, "maps", O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return error_from_errno(error, errno);
    FILE *maps = fdopen(descriptor, "r");
    if (!maps)
        memory_failed();
    maps_line_array code = {0};
    AUTO_FREE char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, maps) > 0;) {
        struct maps_line mapped;
        if (!maps_line_parse(line, &mapped) || !maps_line_is_code(&mapped))
            continue;
        mapped.path = arena_string(&live->arena, mapped.path);
        array_push(&code, mapped);
    }
    fclose(maps);
    hold_code(live, &code);
    array_deinit(&code);
    return true;
}

/* /proc/TID has map_files, which /proc/PID/task/TID lacks. */
static bool open_through_thread(struct live_files *live, const char *thread,
                                const maps_line_array *code, struct error *error)
{
    AUTO_FREE char *path = string_format("/proc/%s", thread);
    const int process = open(path, PLACE);
    if (process < 0)
        return error_from_errno(error, errno);
    live->root = openat(process, "root", PLACE);
    if (live->root < 0) {
        error_from_errno(error, errno);
        close(process);
        return false;
    }
    live->process = process;
    if (!code)
        return find_and_hold_code(live, error);
    hold_code(live, code);
    return true;
}

bool live_files_open(struct live_files *live, uint32_t pid, const maps_line_array *code,
                     struct error *error)
{
    *live = (struct live_files){.root = -1, .process = -1};
    live->prefix = arena_format(&live->arena, "/proc/%" PRIu32 "/", pid);
    live->root_name = arena_format(&live->arena, "%sroot", live->prefix);
    DIR *threads = opendir(arena_format(&live->arena, "%stask", live->prefix));
    if (!threads)
        return error_from_errno(error, errno == ENOENT ? ESRCH : errno);
    /* A main thread that has exited has neither root nor memory. */
    AUTO_ERROR last = {0};
    bool is_open = error_from_errno(&last, ESRCH);
    for (const struct dirent *entry; live->root < 0 && (entry = readdir(threads));)
        if (entry->d_name[0] != '.')
            is_open = open_through_thread(live, entry->d_name, code, &last);
    closedir(threads);
    return is_open || error_copy(error, &last);
}

void live_files_close(struct live_files *live)
{
    if (live->root >= 0)
        close(live->root);
    if (live->process >= 0)
        close(live->process);
    array_each (file, &live->files)
        if (file->descriptor >= 0)
            close(file->descriptor);
    map_deinit(&live->by_name);
    array_deinit(&live->files);
    array_deinit(&live->code);
    array_deinit(&live->trusted_folders);
    arena_deinit(&live->arena);
}

static bool is_trusted(const struct live_files *live, const char *path)
{
    array_each (folder, &live->trusted_folders) {
        const char *rest = **folder ? path_below(*folder, path) : NULL;
        if (rest && !strstr(rest, "/../"))
            return true;
    }
    return !live->is_confined;
}

static bool owns(const void *context, const char *path)
{
    const struct live_files *live = context;
    return path_below(live->prefix, path) || !is_trusted(live, path);
}

static int open_by_name(const struct live_files *live, const char *path)
{
    const char *inside = path_below(live->root_name, path);
    if (inside && live->root >= 0)
        return open_in_root(live->root, inside);
    errno = ENOENT;
    return -1;
}

/* Closes a descriptor of any other file. */
static int if_mapped_file(int descriptor, const struct live_file *file)
{
    if (descriptor < 0 || is_mapped_file(descriptor, &file->mapped))
        return descriptor;
    close(descriptor);
    errno = ENOENT;
    return -1;
}

static int resolve(const void *context, const char *path)
{
    const struct live_files *live = context;
    const struct live_file *file = file_named(live, path);
    if (!file)
        return open_by_name(live, path);
    if (file->descriptor >= 0)
        return fcntl(file->descriptor, F_DUPFD_CLOEXEC, 0);
    AUTO_FREE char *link = link_to(&file->mapped);
    const int place = if_mapped_file(openat(live->process, link, PLACE), file);
    return place >= 0 ? place : if_mapped_file(open_by_name(live, path), file);
}

void live_files_use(struct live_files *live, struct search_paths *paths)
{
    paths->sysroot = live->root_name;
    paths->live = live;
    paths->resolver.owns = owns;
    paths->resolver.resolve = resolve;
    paths->resolver.context = live;
}

void live_files_leave(struct search_paths *paths)
{
    paths->live = NULL;
    paths->resolver.owns = NULL;
}

void live_files_confine(struct live_files *live, const struct search_paths *paths,
                        const char *cache)
{
    live->is_confined = true;
    array_push(&live->trusted_folders, SYSTEM_DEBUG_DIR);
    array_push(&live->trusted_folders, cache ?: "");
    array_each (folder, &paths->debug_dirs)
        array_push(&live->trusted_folders, *folder);
    array_each (folder, &paths->library_dirs)
        array_push(&live->trusted_folders, *folder);
}

const char *live_files_name_in(const struct live_files *live, struct range range)
{
    const size_t before = range.start ? array_count_up_to(&live->code, range.start - 1) : 0;
    const struct live_code *code = before < live->code.count ? &live->code.items[before] : NULL;
    return code && code->range.start < range.end ? code->name : NULL;
}
