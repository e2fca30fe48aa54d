/* Input files, read-only.
 *
 * Paths come from cores and debug information, so only regular files are ever opened: opening a
 * FIFO would block, and opening a device can have effects. */
#pragma once

#include <sys/stat.h>

#include "core/base/buffer.h"
#include "core/base/error.h"
#include "core/base/file_copies.h"

struct mapped_file {
    struct span bytes;
    struct stat status;
    struct file_copies *copies; /* may be NULL */
};

/* Gives some paths another meaning than the system's. A zeroed one, like NULL, changes none. A path
 * that comes from a target or its files must go through that of the target's finder. */
struct file_resolver {
    bool (*owns)(const void *context, const char *path);
    /* An O_PATH descriptor for a path that it owns; or -1, with errno set. */
    int (*resolve)(const void *context, const char *path);
    const void *context;
    const char *held_path; /* see file_hold */
    int held_descriptor;
};

bool resolver_owns(const struct file_resolver *resolver, const char *path);
/* As stat. */
int file_status(const struct file_resolver *resolver, const char *path, struct stat *status);

bool file_open(const struct file_resolver *resolver, const char *path, int *descriptor,
               struct stat *status, struct error *error);
bool file_map(const struct file_resolver *resolver, const char *path, struct mapped_file *out,
              struct error *error);
void file_unmap(struct mapped_file *file);
/* Opens a file that file_open will still give by that name once the right to it is given up. A
 * resolver holds one file. The caller keeps `path` alive, and owns the descriptor. */
bool file_hold(struct file_resolver *resolver, const char *path, struct error *error);

/* Takes pages of a mapped file that will not be read again out of our resident set. */
void file_drop_pages(struct span bytes);

/* Reads until `size` bytes, the end of the file or an error; returns how many there were. */
size_t file_read_at(int descriptor, void *into, size_t size, uint64_t offset);

/* Appends a file's bytes, or the first `most` of them. */
bool file_read(const struct file_resolver *resolver, const char *path, size_t most,
               struct buffer *out, struct error *error);
bool head_is_script(struct span head);

/* A digest of device, inode, size and modification time: it changes when the file does. */
uint64_t file_identity(const struct stat *status);

/* Whether both exist and are one file. `other` may be NULL. */
bool is_same_file(const char *path, const char *other);

/* A name in one of the XDG base folders, for the caller to free; NULL if there is no home. */
char *path_in_xdg(const char *variable, const char *in_home, const char *name);
/* Makes the missing folders that lead to a file, for their owner alone. */
void path_make_folders(const char *path);
/* The name if such a file exists, or else where PATH has it, or NULL. The caller frees it. */
char *path_of_program(const char *name);
const char *path_basename(const char *path);
/* The absolute path without symbolic links, or failing that a copy, for the caller to free. */
char *path_real(const struct file_resolver *resolver, const char *path);
/* The folder that really holds `path`, with links resolved, for the caller to free. */
char *path_real_folder(const struct file_resolver *resolver, const char *path);
