/* A census of the heap, what an address is, and what points to it. The text is safe to print. */
#pragma once

#include "cmd/engine/census.h"
#include "cmd/print/output.h"

void text_census(const struct heap_census *census, uint8_t word_size, struct buffer *out);
/* As docs/reference/json.md describes it. */
void json_print_census(struct sink *sink, const struct heap_census *census, uint8_t word_size);
void text_address_facts(const struct address_facts *facts, struct buffer *out);
void text_references(const struct references *references, uint64_t address, struct buffer *out);

/* What the files that write them share. */
void append_safely(struct buffer *out, const char *format, ...) PRINTF_LIKE(2, 3);
/* Such as "conn->user, in serve (thread 1, frame 2)". */
void append_referrer(const struct referrer *referrer, struct buffer *out);
