#include "core/locate/layer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "core/base/memory.h"

static bool is_opaque(const char *folder)
{
    char value = 0;
    if (lgetxattr(folder, "trusted.overlay.opaque", &value, 1) != 1)
        lgetxattr(folder, "user.overlay.opaque", &value, 1);
    return value == 'y';
}

/* With metacopy, a change of owner or mode copies a file up without its data. Only CAP_SYS_ADMIN
 * can read the attribute that says so, but anyone can see that the copy is one hole. */
static bool lacks_data(const char *path, const struct stat *status)
{
    /* Attributes may take a block. */
    if (!S_ISREG(status->st_mode) || !status->st_size ||
        status->st_blocks * S_BLKSIZE > status->st_blksize)
        return false;
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0)
        return false;
    const bool is_hole = lseek(file, 0, SEEK_DATA) < 0 && errno == ENXIO;
    close(file);
    return is_hole;
}

/* What was renamed keeps its old name in the lower layers: a whole path, or one in the same folder.
 * Empty if it was not renamed. */
static void read_redirect(const char *path, char old_name[PATH_MAX])
{
    const ssize_t size = lgetxattr(path, "trusted.overlay.redirect", old_name, PATH_MAX - 1);
    old_name[MAX(size, 0)] = 0;
    AUTO_FREE char *names = string_format("/%s/", old_name);
    if (strstr(names, "/../"))
        *old_name = 0;
}

enum presence layer_look_up(struct buffer *name, char **path, bool has_lower)
{
    AUTO_BUFFER lower_path = {0};
    bool hides = false;
    const char *rest = *path;
    if (strcmp(buffer_text(name), "/") == 0 && *rest)
        name->size = 0;
    while (*rest) {
        const int length = 1 + (int)strcspn(rest + 1, "/");
        buffer_format(name, "%.*s", length, rest);
        struct stat status;
        if (lstat(buffer_text(name), &status)) {
            if (errno != EACCES)
                break;
            buffer_string(name, rest + length);
            return PRESENT;
        }
        const bool is_last = !rest[length];
        const bool is_whiteout = S_ISCHR(status.st_mode) && !status.st_rdev;
        if (is_whiteout || (!is_last && !S_ISDIR(status.st_mode)))
            return HIDDEN;
        if (is_last && !(has_lower && lacks_data(buffer_text(name), &status)))
            return PRESENT;
        char old_name[PATH_MAX] = "";
        if (has_lower)
            read_redirect(buffer_text(name), old_name);
        if (*old_name == '/') {
            lower_path.size = 0;
            hides = false;
        }
        if (*old_name)
            buffer_format(&lower_path, "/%s", old_name + (*old_name == '/'));
        else
            buffer_format(&lower_path, "%.*s", length, rest);
        hides |= !is_last && is_opaque(buffer_text(name));
        rest += length;
    }
    if (!**path)
        return PRESENT;
    char *renamed = string_format("%s%s", buffer_text(&lower_path), rest);
    free(*path);
    *path = renamed;
    return hides ? HIDDEN : ABSENT;
}
