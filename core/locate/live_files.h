/* A process's root folder and the files of its code, opened through /proc and held. They stay
 * readable after it has gone, and are the very files that it ran, even if those were deleted,
 * replaced, or in a container.
 *
 * They go by names that start with /proc/PID/, which only their finder's resolver can follow. */
#pragma once

#include "core/locate/binary.h"
#include "core/locate/maps_line.h"

struct live_file {
    struct maps_line mapped; /* one of its mappings */
    const char *name;
    int descriptor; /* -1 if there was none to spare: it is then found again, and checked */
};

struct live_code {
    struct range range;
    const char *name;
};

struct live_files {
    const char *prefix, *root_name; /* "/proc/PID/" and "/proc/PID/root" */
    int root;                       /* -1 if it could not be opened */
    int process;                    /* its folder in /proc; likewise */
    ARRAY(struct live_file) files;
    struct map by_name;
    ARRAY(struct live_code) code; /* by address */
    bool is_confined;
    string_array trusted_folders;
    struct arena arena;
    bool may_be_outdated; /* other code may have been mapped since the maps were read */
};

/* Reads no file, so a stalled disk cannot hold it up. Fails if the process is out of reach; close
 * it either way. `code` is its mappings of files' code, or NULL to read them from /proc. It takes a
 * descriptor for each file, as far as the limit allows. */
bool live_files_open(struct live_files *live, uint32_t pid, const maps_line_array *code,
                     struct error *error);
void live_files_close(struct live_files *live);

/* Makes the names lead to the files, for the finders of `paths`, and makes searches start there. No
 * link and no `..` leads from such a name out of the root. */
void live_files_use(struct live_files *live, struct search_paths *paths);
/* Undoes that, but for the sysroot. */
void live_files_leave(struct search_paths *paths);
/* From now on, other names are refused, unless they are in the folders of `paths` or in `cache`,
 * which may be NULL. That disarms the paths in a process's memory and in its debug information. */
void live_files_confine(struct live_files *live, const struct search_paths *paths,
                        const char *cache);

/* The name of the file whose code is mapped in a range; NULL if none is held. */
const char *live_files_name_in(const struct live_files *live, struct range range);
