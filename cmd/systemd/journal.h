/* Reading systemd-coredump's entries from the journal. */
#pragma once

#include "cmd/systemd/libsystemd.h"
#include "cmd/systemd/stored.h"

/* NULL, or why it failed. */
const char *journal_open(sd_journal **out);
/* From now on, only the entries of crashes are seen. */
void journal_select_crashes(sd_journal *journal);
/* The current entry. */
struct stored_crash journal_read_crash(sd_journal *journal, struct arena *arena);

/* Adds the crashes that fit the FIELD=value matches; none if there is no journal. */
void journal_list(const string_array *matches, struct stored_crashes *out);
/* A file in memory with the core that an entry holds, or -1. */
int journal_copy_core(const char *cursor);
/* The journal at that entry, with no limit on a field's size. NULL if the entry is gone. */
sd_journal *journal_open_at(const char *cursor);
/* Valid until the next call; empty if the entry lacks the field. */
struct span journal_field(sd_journal *journal, const char *name);
