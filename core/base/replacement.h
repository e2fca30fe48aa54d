/* A file that appears whole or not at all, readable only by its owner unless it is shared. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

#include "core/base/error.h"

#define UNFINISHED_MARK ".unfinished-"

struct replacement {
    FILE *stream;
    const char *path;
    char *temporary, *buffer;
};

struct file_access {
    mode_t mode;
    uid_t user;
    gid_t group;
};

bool replacement_begin(struct replacement *file, const char *path, struct error *error);
/* Whatever the umask. Where the group cannot be set, it gets no more than everyone does. */
void replacement_share(struct replacement *file, const struct file_access *access);
/* Puts the file in place unless a write failed. `is_durable` waits for the disk first. */
bool replacement_finish(struct replacement *file, bool is_durable, struct error *error);
/* Removes what was written, and leaves any file at the path as it was. */
void replacement_abandon(struct replacement *file);
