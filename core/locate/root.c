#include "core/locate/root.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_LINKS = 40 }; /* as in the kernel */

static void drop_last_name(struct buffer *path, size_t root_size)
{
    while (path->size > root_size && path->data[--path->size] != '/')
        continue;
}

static ssize_t read_link(const struct mounts *mounts, const char *path, enum proof proof,
                         char target[PATH_MAX])
{
    AUTO_FREE char *ours = mounts ? mounts_translate(mounts, path, proof) : NULL;
    /* A mount point is no link, though our name for it may be. */
    if (mounts && (!ours || mounts_have_point(mounts, path)))
        return -1;
    return readlink(ours ?: path, target, PATH_MAX);
}

static char *follow_links(const struct mounts *mounts, const char *root, const char *path,
                          enum proof proof)
{
    AUTO_BUFFER resolved = {0};
    buffer_format(&resolved, "%s", root);
    const size_t root_size = resolved.size;
    AUTO_FREE char *pending = string_format("%s", path);
    char *rest = pending;
    int links = 0;
    for (const char *name; (name = strsep(&rest, "/"));) {
        if (strcmp(name, "..") == 0)
            drop_last_name(&resolved, root_size);
        if (!*name || strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
            continue;
        buffer_format(&resolved, "/%s", name);
        char target[PATH_MAX];
        const ssize_t size = read_link(mounts, buffer_text(&resolved), proof, target);
        if (size <= 0)
            continue;
        if (++links > MAX_LINKS)
            return NULL;
        drop_last_name(&resolved, root_size);
        if (target[0] == '/')
            resolved.size = root_size;
        rest = string_format("%.*s/%s", (int)size, target, rest ?: "");
        free(pending);
        pending = rest;
    }
    return string_format("%s", buffer_text(&resolved));
}

char *path_in_root(const struct file_resolver *resolver, const char *root, const char *path)
{
    if (!root || !root[0])
        return string_format("%s", path);
    AUTO_FREE char *joined = string_format("%s%s%s", root, *path == '/' ? "" : "/", path);
    /* A resolver follows the links itself. */
    return resolver_owns(resolver, joined) ? string_format("%s", joined)
                                           : follow_links(NULL, root, path, WITHOUT_PROOF);
}

char *path_in_mounts(const struct mounts *mounts, const char *path, enum proof proof)
{
    AUTO_FREE char *resolved = follow_links(mounts, "", path, proof);
    return resolved ? mounts_translate(mounts, resolved, proof) : NULL;
}

/* Each name is opened in the folder before it, and the kernel is never left to follow a link or a
 * `..`. So the walk stays inside, even while the process's neighbours move links about. */
int open_in_root(int root, const char *path)
{
    ARRAY(int) places = {0};
    AUTO_FREE char *pending = string_format("%s", path);
    char *rest = pending;
    int links = 0, failure = 0;
    for (const char *name; !failure && (name = strsep(&rest, "/"));) {
        if (strcmp(name, "..") == 0 && places.count)
            close(places.items[--places.count]);
        if (!*name || strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
            continue;
        const int place = openat(places.count ? *array_last(&places) : root, name,
                                 O_PATH | O_NOFOLLOW | O_CLOEXEC);
        if (place < 0) {
            failure = errno;
            break;
        }
        char target[PATH_MAX];
        const ssize_t size = readlinkat(place, "", target, sizeof target);
        if (size <= 0) {
            array_push(&places, place);
            continue;
        }
        close(place);
        failure = ++links > MAX_LINKS ? ELOOP : 0;
        while (target[0] == '/' && places.count)
            close(places.items[--places.count]);
        rest = string_format("%.*s/%s", (int)size, target, rest ?: "");
        free(pending);
        pending = rest;
    }
    const int result =
        failure ? -1 : fcntl(places.count ? *array_last(&places) : root, F_DUPFD_CLOEXEC, 0);
    failure = failure ?: errno;
    array_each (place, &places)
        close(*place);
    array_deinit(&places);
    errno = failure;
    return result;
}
