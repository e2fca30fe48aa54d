/* A report as JSON: whole, symbolized again, or short enough for the journal. */
#pragma once

#include "cmd/print/json.h"

/* Prints the report as docs/reference/json.md describes it. */
void json_print_report(struct sink *sink, const struct report *report);
/* Puts a symbolized report's frames into the stored one that it was made from. Other keys stay. */
void json_update_report(json_t *json, const struct report *report, bool has_new_summary);
/* Appends what symbolizing needs of one thread, with as many of its innermost frames as fit in
 * `limit` bytes. False if none does. */
bool json_append_short_report(const struct report *report, const struct report_thread *thread,
                              size_t limit, struct buffer *out);
