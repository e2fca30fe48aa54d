/* Which linker made a file, going by the marks that it leaves. bfd leaves none. */
#pragma once

#include "core/locate/binary.h"

enum linker { LINKER_BFD, LINKER_GOLD, LINKER_LLD, LINKER_MOLD };

enum linker binary_linker(const struct binary *binary);
/* The one that a string of .comment names. */
enum linker linker_of_comment(const char *comment);
