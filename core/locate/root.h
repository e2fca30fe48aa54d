/* Another system's files under a folder of this one: a sysroot, or a container's root. */
#pragma once

#include "core/base/file.h"
#include "core/locate/mounts.h"

/* What `path` would be to a process whose root is `root`, for the caller to free. Neither an
 * absolute link nor `..` leads out of the root. NULL if its links form a loop. With a NULL or empty
 * root, it is `path` itself.
 *
 * The rules are those of openat2's RESOLVE_IN_ROOT. The file may be missing. */
char *path_in_root(const struct file_resolver *resolver, const char *root, const char *path);
/* The same for a process with these mounts. Also NULL if the file cannot be there. */
char *path_in_mounts(const struct mounts *mounts, const char *path, enum proof proof);
/* An O_PATH descriptor for that file, where the root is an open folder; or -1, with errno set. */
int open_in_root(int root, const char *path);
