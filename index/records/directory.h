/* A directory makes a long list in a record searchable: it says at which offset the item for an
 * address is. Its entries have a fixed size and are sorted. A short list has an empty one. */
#pragma once

#include "core/base/array.h"
#include "core/base/buffer.h"

/* A list of fewer bytes than this is not worth examining for a directory. */
enum { DIRECTORY_MIN_LIST_SIZE = 1 << 10 };

struct directory_entry {
    struct range range;
    uint64_t offset;
};
typedef ARRAY(struct directory_entry) directory_entry_array;

/* Appends a directory as a block, and frees the entries. */
void directory_write(directory_entry_array *entries, struct buffer *out);
/* Of the entries that hold the address, the one with the least offset; else offset UINT64_MAX. */
struct directory_entry directory_find(struct span directory, uint64_t address);
/* Where in a list to start looking for an address. */
struct cursor directory_seek(struct span directory, struct span list, uint64_t address);
