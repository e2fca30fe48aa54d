#include "core/locate/live_files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/locate/debug_files.h"

/* A descriptor that only marks a place: opening it asks nothing of a device or a file server. */
enum { PLACE = O_PATH | O_CLOEXEC };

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
    array_each (file, &live->files)
        if (strcmp(file->name, name) == 0)
            return file;
    return NULL;
}

/* Its path in the root, so that debug files are found beside it, unless another file has that. */
static const char *choose_name(struct live_files *live, const char *root, const char *path,
                               const char *link)
{
    static const char deleted[] = " (deleted)";
    path = path_below(root, path) ?: path;
    size_t size = strlen(path);
    if (size > strlen(deleted) && strcmp(path + size - strlen(deleted), deleted) == 0)
        size -= strlen(deleted);
    const char *name = arena_format(&live->arena, "%s%.*s", live->root_name, (int)size, path);
    return *path == '/' && !file_named(live, name)
               ? name
               : arena_format(&live->arena, "%s%s", live->prefix, link);
}

/* By name, because on an overlay the maps and fstat may give different inodes. */
static bool is_named(struct live_files *live, int descriptor, const char *path)
{
    AUTO_FREE char *link = string_format("/proc/self/fd/%d", descriptor);
    return strcmp(link_text(live, AT_FDCWD, link), path) == 0;
}

static const char *hold_file(struct live_files *live, int process, const char *root,
                             const struct maps_line *mapped)
{
    const struct range range = mapped->range;
    struct live_file file = {mapped->device, .inode = mapped->inode};
    array_each (held, &live->files)
        if (held->device == file.device && held->inode == file.inode)
            return held->name;
    AUTO_FREE char *link = string_format("map_files/%" PRIx64 "-%" PRIx64, range.start, range.end);
    const char *path = link_text(live, process, link);
    file.descriptor = openat(process, link, PLACE);
    /* Following map_files takes a capability (proc(5)); following exe does not. */
    const int error = errno;
    if (file.descriptor < 0 && strcmp(path, link_text(live, process, "exe")) == 0)
        file.descriptor = openat(process, "exe", PLACE);
    live->may_be_outdated |=
        file.descriptor < 0 ? error == ENOENT : !is_named(live, file.descriptor, mapped->path);
    if (file.descriptor < 0) {
        live->unopened_count++;
        live->unopened_error = error;
        return NULL;
    }
    file.name = choose_name(live, root, path, link);
    array_push(&live->files, file);
    return file.name;
}

static void hold_code(struct live_files *live, int process, const maps_line_array *code)
{
    const char *root = link_text(live, process, "root");
    array_each (mapped, code) {
        const char *name = hold_file(live, process, root, mapped);
        if (name)
            array_push(&live->code, (struct live_code){mapped->range, name});
    }
}

static bool find_and_hold_code(struct live_files *live, int process, struct error *error)
{
    const int descriptor = openat(process, "maps", O_RDONLY | O_CLOEXEC);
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
    hold_code(live, process, &code);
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
    bool is_open = true;
    if (live->root < 0)
        is_open = error_from_errno(error, errno);
    else if (code)
        hold_code(live, process, code);
    else
        is_open = find_and_hold_code(live, process, error);
    close(process);
    return is_open;
}

bool live_files_open(struct live_files *live, uint32_t pid, const maps_line_array *code,
                     struct error *error)
{
    *live = (struct live_files){.root = -1};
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
    array_each (file, &live->files)
        close(file->descriptor);
    array_deinit(&live->files);
    array_deinit(&live->code);
    array_deinit(&live->trusted_folders);
    arena_deinit(&live->arena);
}

/* The kernel keeps the walk inside, even while the process's neighbours move links about. */
static int open_in_root(int root, const char *path)
{
    enum { TRIES = 32 }; /* a rename anywhere on the machine fails a walk through `..` */
    const struct open_how how = {.flags = PLACE,
                                 .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS};
    for (int tries = 1;; tries++) {
        const int place = (int)syscall(SYS_openat2, root, path, &how, sizeof how);
        if (place >= 0 || errno != EAGAIN || tries == TRIES)
            return place;
    }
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

static int resolve(const void *context, const char *path)
{
    const struct live_files *live = context;
    const struct live_file *file = file_named(live, path);
    if (file)
        return fcntl(file->descriptor, F_DUPFD_CLOEXEC, 0);
    const char *inside = path_below(live->root_name, path);
    if (inside && live->root >= 0) {
        const int place = open_in_root(live->root, inside);
        if (place >= 0 || errno != ENOSYS)
            return place;
    }
    errno = ENOENT;
    return -1;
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
