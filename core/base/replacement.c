#include "core/base/replacement.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "core/base/memory.h"

enum { BUFFER_SIZE = 64 << 10 };

bool replacement_begin(struct replacement *file, const char *path, struct error *error)
{
    char *temporary = string_format("%s" UNFINISHED_MARK "XXXXXX", path);
    const int descriptor = mkostemp(temporary, O_CLOEXEC);
    if (descriptor < 0) {
        error_from_errno(error, errno);
        free(temporary);
        return false;
    }
    *file = (struct replacement){fdopen(descriptor, "w"), path, temporary,
                                 reallocate(NULL, BUFFER_SIZE, 1)};
    if (!file->stream)
        memory_failed();
    setbuffer(file->stream, file->buffer, BUFFER_SIZE);
    return true;
}

void replacement_share(struct replacement *file, const struct file_access *access)
{
    const int descriptor = fileno(file->stream);
    const bool has_group = fchown(descriptor, access->user, access->group) == 0 ||
                           fchown(descriptor, (uid_t)-1, access->group) == 0;
    const bool is_public = (access->mode & S_IRGRP) && (access->mode & S_IROTH);
    /* A list inherited from the folder would admit its users along with the group. */
    fremovexattr(descriptor, "system.posix_acl_access");
    fchmod(descriptor, has_group || is_public ? access->mode : access->mode & S_IRWXU);
}

bool replacement_finish(struct replacement *file, bool is_durable, struct error *error)
{
    bool failed =
        fflush(file->stream) || ferror(file->stream) || (is_durable && fsync(fileno(file->stream)));
    failed |= fclose(file->stream) != 0;
    failed = failed || rename(file->temporary, file->path);
    if (failed) {
        error_from_errno(error, errno);
        unlink(file->temporary);
    }
    free(file->temporary);
    free(file->buffer);
    return !failed;
}

void replacement_abandon(struct replacement *file)
{
    fclose(file->stream);
    unlink(file->temporary);
    free(file->temporary);
    free(file->buffer);
}
