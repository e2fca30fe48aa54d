/* Go's modules: which of them a package is in, by the text that the linker keeps for `go version
 * -m`.
 *
 * Its lines are `path`, `mod`, `dep` or `=>`, and then a path and a version, with tabs between
 * (runtime/debug/mod.go). */
#pragma once

#include "core/base/cursor.h"

enum go_origin {
    GO_MAIN_MODULE,
    GO_LOCAL, /* of a module that was a folder on the builder's machine, or of an unknown one */
    GO_OTHER_MODULE,
    GO_STANDARD_LIBRARY,
};

/* The import path that a function's name starts with. */
struct span go_package_of(const char *function);
/* `modules` is that text, and may be empty. */
enum go_origin go_origin_of(struct span package, struct span modules);
