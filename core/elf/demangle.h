/* Symbol names as people read them, through gdb's own demangler. */
#pragma once

#include "core/base/buffer.h"

enum name_style {
    NAME_WITHOUT_PARAMETERS,
    NAME_WITH_PARAMETERS, /* and without the return type */
    NAME_AS_DEFINED,      /* likewise, with std::ostream and its like spelled out */
    NAME_IN_FULL,
    NAME_AS_SYMBOL, /* likewise, with std::ostream and its like spelled out */
};

enum { MAX_MANGLED_SIZE = 8 << 10, MAX_DEMANGLED_SIZE = 1 << 20 };

/* Appends the demangled name; or the name itself, if it is not mangled or is past a limit. */
void demangle(const char *name, enum name_style style, struct buffer *out);
/* Appends an ELF symbol's name as gdb shows it. */
void append_symbol_name(const char *name, struct buffer *out);
