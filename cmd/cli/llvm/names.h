/* Names as LLVM spells them, which sanitizers' suppressions match: 'lambda'(), not {lambda()#1}.
 *
 * LLVM's demangler is part of libc++abi. Where that is not installed, names have gcc's spelling. */
#pragma once

#include "core/base/arena.h"
#include "core/base/map.h"

/* A zeroed one is empty. */
struct llvm_names {
    struct map by_hash; /* of the mangled name */
    struct arena arena;
};

void llvm_names_deinit(struct llvm_names *names);
/* The result lasts as long as `names` and `name`. */
const char *llvm_demangle(struct llvm_names *names, const char *name);
