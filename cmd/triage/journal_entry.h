/* The watcher's entries, as `journalctl -o json` exports them. */
#pragma once

#include <jansson.h>

#include "core/base/buffer.h"
#include <stdbool.h>

bool is_journal_entry(const json_t *json);
/* The entry in the form of a report, for the caller to release. NULL if it is about no crash. */
json_t *journal_entry_report(const json_t *entry);
/* Appends its message as lines of a log, each behind the name of the process that wrote it. */
void journal_entry_lines(const json_t *entry, struct buffer *out);
