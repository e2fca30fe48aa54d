/* Which linker made a file, going by the marks that it leaves. bfd leaves none. */
#pragma once

#include "core/elf/elf.h"

enum linker { LINKER_BFD, LINKER_GOLD, LINKER_LLD, LINKER_MOLD };

/* `elf` may be NULL. */
enum linker elf_linker(const struct elf_file *elf);
/* The one that a string of .comment names. */
enum linker linker_of_comment(const char *comment);
