/* The watcher's journal entry for a crash. docs/reference/journal.md lists its fields. */
#pragma once

#include "cmd/engine/report.h"
#include "cmd/print/output.h"
#include "cmd/systemd/stored.h"

/* Each is false, after saying why, if the journal did not take the entry. */
bool entry_send_report(struct sink *sink, const struct stored_crash *crash,
                       const struct report *report);
/* With the summary, but no backtrace. */
bool entry_send_throttled(struct sink *sink, const struct stored_crash *crash,
                          const struct report *report);
/* For a crash whose core was not read. `result` is one word. */
bool entry_send_excuse(struct sink *sink, const struct stored_crash *crash, const char *result,
                       const char *reason);
