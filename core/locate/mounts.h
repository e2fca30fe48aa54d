/* A process's mounts, as /proc/PID/mountinfo lists them, and where each one's files are for us. */
#pragma once

#include "core/base/arena.h"
#include "core/base/array.h"

struct mount {
    const char *device, *type, *options;
    const char *root;  /* the part of the file system that is mounted */
    const char *point; /* where the process sees it */

    /* Set by mounts_locate: our folders that make it up, topmost first; none if it is gone. Its
     * files are at `within` in each. */
    string_array layers;
    const char *within;
    ARRAY(int) pins; /* set by mounts_pin: for each layer, a descriptor or -1 */
};

struct mounts {
    ARRAY(struct mount) list; /* of two at one point, the later hides the earlier */
    struct arena arena;
};

/* Passes over malformed lines. */
void mounts_parse(struct mounts *mounts, struct span mountinfo);
void mounts_deinit(struct mounts *mounts);

/* Finds the mounts' files among `ours`. `root` is where /proc/PID/root led, or NULL. False if the
 * process saw every file where we do, so that no translation is needed. */
bool mounts_locate(struct mounts *mounts, const struct mounts *ours, const char *root);
/* Opens the layers, so that they stay in reach after privileges are dropped. A container's user can
 * read its files, but seldom enter the folders that hold them on the host. */
void mounts_pin(struct mounts *mounts);
/* A digest of the root's name, or of an overlay's lower layers. 0 if the root is ours. */
uint64_t mounts_root_digest(const struct mounts *mounts);
bool mounts_have_point(const struct mounts *mounts, const char *path);
/* Whether the process had another root folder than ours. */
bool mounts_have_own_root(const struct mounts *mounts);

/* Whoever mounts an overlay chooses its layers' names, and could name another's private folder. So
 * pins lead only to a file that must then prove itself by a build id or a checksum. */
enum proof { WITHOUT_PROOF, WITH_PROOF };

/* Our name for a path of the process that has no link before its last name, for the caller to
 * free. NULL if the file cannot be there. */
char *mounts_translate(const struct mounts *mounts, const char *path, enum proof proof);
