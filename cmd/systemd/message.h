/* The text of a journal entry: what matters most comes first, and the whole has a bounded size,
 * because a small journal drops a large entry in silence. */
#pragma once

#include "cmd/engine/report.h"
#include "cmd/systemd/stored.h"

/* Appends text that is safe to print. The middle of a very long one gives way to a mark. */
void append_shortened(struct span text, struct buffer *out);

void message_of_report(const struct stored_crash *crash, const struct report *report,
                       struct buffer *out);
/* `report` gives the summary, and may be NULL. */
void message_of_excuse(const struct stored_crash *crash, const char *reason,
                       const struct report *report, struct buffer *out);
