/* What a stored crash's journal entry says of its process: its rights and its mounts. */
#pragma once

#include "cmd/systemd/owner.h"
#include "cmd/systemd/stored.h"

struct crash_entry {
    bool is_found;
    /* systemd-coredump or root wrote the entry. If not, the rights are those of whoever did. */
    bool is_vouched;
    struct crash_owner owner;
    struct mounts mounts;
    bool has_other_mounts;
};

/* A process reads one entry, and keeps it to its end. */
void crash_entry_read(struct crash_entry *entry, const struct stored_crash *crash);

/* Points `settings` at the process's files and its owner's cache. They then borrow from `entry`. */
void crash_entry_apply(struct crash_entry *entry, struct settings *settings);

/* For a child of the watcher. Does all of the above, opens the core, and confines the child as
 * owner_confine_reader does. */
bool crash_entry_assume(struct crash_entry *entry, const struct stored_crash *crash,
                        struct settings *settings, struct stored_core *core, struct error *error);
