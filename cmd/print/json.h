/* JSON, written through jansson. */
#pragma once

#include <jansson.h>

#include "cmd/engine/report.h"
#include "cmd/print/output.h"

enum { JSON_SCHEMA = 1 };

extern const char *const frame_kind_names[FRAME_SIGNAL + 1];
extern const char *const found_by_names[FOUND_BY_SCAN + 1];
extern const char *const stack_end_names[STACK_END_CORRUPT + 1];

/* Prints a value as one line, and releases it. */
void json_print(struct sink *sink, json_t *value);
/* Appends a value and releases it. */
void json_append(json_t *value, struct buffer *out);
/* The same for an object's members, without its braces. */
void json_append_members(json_t *object, struct buffer *out);
/* Any bytes as a string that is safe to print; null for NULL. */
json_t *json_printable(const char *text);
json_t *json_address(uint64_t address);
json_t *json_damage(const struct damage *damage);
/* Prints the report as docs/json.md describes it. */
void json_print_report(struct sink *sink, const struct report *report);
/* Puts a symbolized report's frames into the stored one that it was made from. Other keys stay. */
void json_update_report(json_t *json, const struct report *report, bool has_new_summary);
/* Appends what symbolizing needs of one thread, with as many of its innermost frames as fit in
 * `limit` bytes. False if none does. */
bool json_append_short_report(const struct report *report, const struct report_thread *thread,
                              size_t limit, struct buffer *out);
