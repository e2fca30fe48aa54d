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
