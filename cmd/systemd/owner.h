/* The owner of a crash: whose rights and whose cache the child that reads its core gets. */
#pragma once

#include "cmd/settings.h"
#include "cmd/systemd/call_filter.h"
#include "cmd/systemd/rights.h"

struct crash_owner {
    struct rights rights;
    bool has_own_root;
    uint64_t root;    /* a digest of where its files come from */
    uint64_t service; /* a digest of its unit or its control group */
    char *cache_path; /* set by owner_use_cache */
};

/* Of a process that is still there. Otherwise it is the user nobody. `root` is a descriptor of the
 * process's root, or -1. */
void owner_of_process(struct crash_owner *owner, uint32_t pid, int root);

/* Points `settings` at the owner's cache. They then borrow from `owner`. */
void owner_use_cache(struct crash_owner *owner, struct settings *settings);

/* For the child. Takes the owner's rights for good, if we are privileged to, and installs the
 * system-call filter. Only a child that `writes_entry` to the journal keeps our real user. */
bool owner_confine_reader(const struct crash_owner *owner, const struct settings *settings,
                          bool writes_entry, struct error *error);
