/* What a path says of whose code it holds.
 *
 * Only the text of paths is read, never a file system, so every machine gives the same answer. A
 * folder is named for others' code only from the outside: a program may itself be built in one
 * called `vendor`. So each is held against paths that are known to be the program's. */
#pragma once

#include "cmd/engine/owner.h"
#include "core/base/buffer.h"

/* The start of a path, with its last slash. It is empty if none was found. */
struct folder {
    struct span path;
    enum owner_evidence evidence; /* that it holds others' code */
};

/* Appends the path with a slash first, and without `.` and `..`. The others take only such. */
void append_plain_path(const char *path, struct buffer *out);
/* The path may be NULL. */
bool folder_holds(struct span folder, const char *path);

/* The innermost folder on the path that is a vendored tree, or one package of a package manager. */
struct folder foreign_folder_of(const char *path);
/* What precedes a header's `include/`. */
struct span prefix_of_header(const char *path);
/* The folder on a header's path that shows it to be an installed one. */
struct folder installed_folder_of(const char *header);
/* Whether a header in an `include/` seems to be of another package than the source file. */
bool header_lies_apart(const char *header, const char *source);
/* The folder that has all of a program's sources, going by the one that has `main`. */
struct span source_tree_of(const char *main_source);

/* Whether it was installed among other programs, as a distribution's are. */
bool executable_is_packaged(const char *executable);
bool executable_is_interpreter(const char *executable);
/* Whether only dlopen can have found it, since its name does not start with `lib`. */
bool library_is_plugin(const char *library);
struct ownership library_ownership(const char *library, const char *executable);
