/* Copies of small parts of a large mapped file.
 *
 * The first touch of a mapping makes the kernel map 64 KB around it, often with a new page table,
 * and undo all that at exit. Reading a kilobyte takes a seventh of that time. So the first few
 * hundred scattered parts of a file are copied, and only a run that wants more uses the mapping. */
#pragma once

#include "core/base/cursor.h"

struct file_copies;

/* Takes over the descriptor of the file that `mapping` shows. NULL if copies would not pay. */
struct file_copies *file_copies_create(int descriptor, struct span mapping);
void file_copies_destroy(struct file_copies *copies);

/* A copy of some bytes of the mapping, valid as long as that is; or else `bytes` itself. The same
 * question always gets the same address. Any thread may ask, and `copies` may be NULL. */
struct span file_copy_of(struct file_copies *copies, struct span bytes);
/* Likewise, for bytes whose neighbours will be wanted too. */
struct span file_copy_near(struct file_copies *copies, struct span bytes);
