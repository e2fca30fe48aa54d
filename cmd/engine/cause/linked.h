/* Others' code that was linked into a module without DWARF, so that no path tells of it. */
#pragma once

#include "cmd/engine/stack/frame.h"

/* The module of the frames that a trace names without saying which file they are in. */
#define UNKNOWN_MODULE_PATH "??"

static inline bool module_is_unknown(const struct module *module)
{
    return strcmp(module->path, UNKNOWN_MODULE_PATH) == 0;
}

/* The C library of a static program, or a sanitizer's runtime. */
bool is_linked_runtime(const struct frame *frame);
/* Rust's `core` or `alloc`. */
bool is_rust_library_symbol(const struct source_location *location);
/* Whether it is of a crate that cargo fetched from a registry. */
bool is_fetched_crate(const struct frame *frame);
/* Whether its path starts with the name of the executable, as those of main's crate do. */
bool is_main_crate(const struct frame *frame);
