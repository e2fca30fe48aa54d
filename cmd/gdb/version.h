/* What clients that parse gdb's version are told. */
#pragma once

#include "core/base/version.h"

#define GDB_VERSION_TEXT                                                                           \
    "GNU gdb (fastbt " FASTBT_VERSION ") 13.1\n"                                                   \
    "This is fastbt, not GDB. It reads cores and processes, and answers as GDB 13.1 does.\n"
