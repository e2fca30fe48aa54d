/* What a core's notes say: the process, its signal, its threads and its mapped files. */
#pragma once

#include "core/dump/core_file.h"

/* Sizes of the fields of elf_prstatus and elf_prpsinfo, in linux/elfcore.h. */
enum {
    ELF_SIGINFO_SIZE = 12,
    OTHER_IDS_SIZE = 12, /* pr_ppid, pr_pgrp and pr_sid */
    TIMES_WORDS = 8,     /* pr_utime, pr_stime, pr_cutime and pr_cstime */
    PR_FNAME_SIZE = 16,
    PR_PSARGS_SIZE = 80,
};

/* Fails for the core of another system, whose notes have other layouts, and for that of a whole
 * machine, whose processors would pass for threads. */
bool notes_check_system(const struct core_file *core, struct error *error);
/* Fills in the core's target. Its spans and strings point into the core's notes. */
void notes_read(struct core_file *core);

/* Our own notes: one for each kind of excerpt, from this type on. BFD reads an unknown owner's note
 * by its type alone, so these are far from the kernel's. */
#define EXCERPT_NOTE_OWNER "FASTBT"
enum { NT_FIRST_EXCERPTS = 0x46425400 };
