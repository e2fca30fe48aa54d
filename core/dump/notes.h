/* What a core's notes say: the process, its signal, its threads and its mapped files. */
#pragma once

#include "core/dump/core_file.h"

/* True for the core of another system, whose notes have other layouts. */
bool notes_are_foreign(const struct core_file *core);
/* Fills in the core's target. Its spans and strings point into the core's notes. */
void notes_read(struct core_file *core);

/* Our own notes: one for each kind of excerpt, from this type on. BFD reads an unknown owner's note
 * by its type alone, so these are far from the kernel's. */
#define EXCERPT_NOTE_OWNER "FASTBT"
enum { NT_FIRST_EXCERPTS = 0x46425400 };
