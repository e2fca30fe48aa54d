/* New crashes as the journal gets them, from a position that is kept in a file over restarts. */
#pragma once

#include "cmd/print/output.h"
#include "cmd/systemd/journal.h"

struct follower {
    struct sink *sink;
    sd_journal *journal;
    const char *cursor_path;
    char *start; /* the cursor of the last entry that is not new; empty if all are */
    bool has_failed;
};

/* Without a cursor in the file, starts at the journal's end. Each function says why it fails. */
bool follower_init(struct follower *follower, struct sink *sink, const char *cursor_path);
void follower_deinit(struct follower *follower);
/* False on failure, or at the journal's end unless it `waits`. */
bool follower_next(struct follower *follower, bool waits, struct arena *arena,
                   struct stored_crash *out);
/* Records that all up to this entry is done. */
bool follower_save(const struct follower *follower, const char *cursor);
