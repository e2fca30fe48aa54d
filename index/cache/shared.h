/* Shared files: complete indexes and restart points that someone else made, in the system's cache
 * or beside a debug file. A run reads them, and never changes or removes one. */
#pragma once

#include "index/cache/cache.h"

/* Not /var/cache/fastbt, which systemd keeps private to the watcher. */
#define SYSTEM_CACHE_DIR "/var/cache/fastbt-index"

/* Takes over the mapping, or fails if the file is of no use. */
typedef bool shared_taker(void *context, struct mapped_file *file, struct error *error);

/* Offers each trusted file of a kind for `elf`, one of the binary's files, until one is taken. */
bool shared_find(struct binary *binary, struct elf_file *elf, enum cache_kind kind,
                 shared_taker *take, void *context);
/* Where a file of that kind belongs beside `elf`, for the caller to free. */
char *shared_path_beside(struct elf_file *elf, enum cache_kind kind);

/* Whether only root and we can change what is in the system's cache. */
bool system_cache_is_trusted(void);
/* Whether every user may read the file. */
bool elf_is_public(const struct elf_file *elf);

typedef ARRAY(struct elf_file *) elf_file_array;

/* For a file beside the first of `sources`: its owner, and no reader that one of them shuts out. */
struct file_access shared_access_like(const elf_file_array *sources);
