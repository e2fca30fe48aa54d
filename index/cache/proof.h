/* Proof that a cache file was made from the files at hand. A build id is none: anyone can give it
 * to another file, and it stays when a file is damaged or repaired.
 *
 * The same inodes, unchanged, are proof and cost nothing to compare. Any others, as of a copy, are
 * read once, and the digest of what they hold is remembered in the user's cache. */
#pragma once

#include "index/cache/cache.h"

/* Appends what tells a file from every other, and from itself after a change. */
void append_identity(const struct stat *status, struct buffer *out);
struct digest elf_identity(const struct elf_file *elf);

/* Appends the bytes that stand for something's contents. */
typedef void contents_reader(void *context, struct buffer *out);

/* The digest of what `read` gives, which must follow from `identity` alone. It is remembered with
 * the binary, and in the folder unless that is NULL. */
struct digest proof_digest(struct binary *binary, const struct cache_folder *folder,
                           struct digest identity, contents_reader *read, void *context);

enum section_form { AS_STORED, INFLATED };

/* Appends what stands for the DWARF of an ELF image, wherever objcopy has moved its sections. */
void append_dwarf_contents(struct span image, enum section_form form, struct buffer *out);
/* The digest of that for one of the binary's files. */
struct digest proof_of_dwarf(struct binary *binary, const struct cache_folder *folder,
                             struct elf_file *elf, enum section_form form);
/* Whether a file may have been written since it was opened, so that what was read from it belongs
 * neither to its identity nor to its digest. */
bool elf_may_have_changed(const struct binary *binary, const struct elf_file *elf);
