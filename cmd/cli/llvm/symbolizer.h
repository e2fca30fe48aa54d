/* The links named llvm-symbolizer and llvm-addr2line, which differ only in their defaults. */
#pragma once

#include "cmd/status.h"

/* Whether the program's name is one of those, perhaps with a version after it. */
bool is_llvm_symbolizer_name(const char *name);
enum status llvm_symbolizer_main(int count, char **words);
