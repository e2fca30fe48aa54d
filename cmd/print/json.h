/* JSON on standard output, through jansson. */
#pragma once

#include <jansson.h>

#include "cmd/engine/report/report.h"

enum { JSON_SCHEMA = 1 };

extern const char *const frame_kind_names[FRAME_SIGNAL + 1];

/* Prints a value as one line, and releases it. */
void json_print(json_t *value);
/* Appends a value and releases it. */
void json_append(json_t *value, struct buffer *out);
/* Any bytes as a string that is safe to print; null for NULL. */
json_t *json_printable(const char *text);
json_t *json_address(uint64_t address);
json_t *json_damage(const struct damage *damage);
/* Prints the report as docs/json.md describes it. */
void json_print_report(const struct report *report);
