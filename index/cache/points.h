/* The restart points of an ELF file's compressed sections, to and from a cache file of their own.
 * docs/internals/index.md has the layout.
 *
 * New points are appended, since writing the old ones again would cost a later run more than it
 * gains. As with an index, a file that cannot be used is ignored and replaced. */
#pragma once

#include "index/cache/cache.h"

/* One of a binary's files, and the folder where proofs about it are remembered, or NULL. */
struct points_owner {
    struct binary *binary;
    struct elf_file *elf;
    const struct cache_folder *folder;
};

/* Gives the binary's sections the stored points, unless they are already being inflated. */
void points_load(struct binary *binary, const struct cache_folder *folder);
/* Stores the points that are new. No other thread may be reading the binary. */
void points_store(struct binary *binary, const struct cache_folder *folder);
/* Writes all the points of a file that was read whole, if it has any. */
bool points_write(struct binary *binary, struct elf_file *elf, struct cache_target target,
                  struct error *error);

/* As points_load, for one file's bytes, which must outlast that file. */
bool points_read(const struct points_owner *owner, struct span bytes, struct error *error);
/* For listing: the path of the ELF file, or nothing if the bytes are no points file. */
struct span points_source(struct span bytes);
