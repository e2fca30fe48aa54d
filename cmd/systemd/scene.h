/* The scene of a stored crash: its process's rights and mounts, as its journal entry gives them. */
#pragma once

#include "cmd/settings.h"
#include "cmd/systemd/rights.h"
#include "cmd/systemd/stored.h"

struct scene {
    bool has_entry;
    /* systemd-coredump or root wrote the entry. If not, the rights are those of whoever did. */
    bool is_vouched;
    struct rights rights;
    struct mounts mounts;
    bool has_other_mounts;
    uint64_t owner;   /* a digest that is equal for crashes that may share a cache */
    char *cache_path; /* set by scene_apply */
};

/* A process reads one scene, and keeps it to its end. */
void scene_read(struct scene *scene, const struct stored_crash *crash);

/* Points `settings` at the process's files and its owner's cache. They then borrow from `scene`. */
void scene_apply(struct scene *scene, struct settings *settings);

/* For a child of the watcher. Does all of the above, opens the core, and takes the
 * process's rights for good. */
bool scene_enter(struct scene *scene, const struct stored_crash *crash, struct settings *settings,
                 struct stored_core *core, struct error *error);
