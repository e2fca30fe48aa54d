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

/* Itanium C++ ABI, 5.1.2. Rust's older mangling has this form too. */
static inline bool is_mangled_cxx(const char *name)
{
    return name[0] == '_' && name[1] == 'Z';
}

/* An ELF symbol's name without its "@VERSION", for the caller to free. */
char *symbol_without_version(const char *name);

/* Appends the demangled name; or the name itself, if it is not mangled or is past a limit. */
void demangle(const char *name, enum name_style style, struct buffer *out);
/* Appends the type that a std::type_info's name stands for. False, with nothing, if it is none. */
bool demangle_type(const char *name, struct buffer *out);
/* Appends an ELF symbol's name as gdb shows it. */
void append_symbol_name(const char *name, struct buffer *out);
