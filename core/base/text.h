/* Untrusted bytes as text that is safe on a terminal, in JSON and in the journal. The program must
 * have set a UTF-8 locale. */
#pragma once

#include "core/base/arena.h"
#include "core/base/buffer.h"

/* Appends the bytes, with each that is no part of a printable character as an octal escape. */
void append_printable(struct span bytes, struct buffer *out);
/* The same, but newlines and tabs stay. */
void append_printable_lines(const char *text, struct buffer *out);
void append_printable_vformat(struct buffer *out, const char *format, va_list arguments)
    PRINTF_LIKE(2, 0);
char *arena_printable(struct arena *arena, struct span bytes);
/* NULL stays NULL. */
char *arena_printable_string(struct arena *arena, const char *text);
/* Appends a character in the locale's encoding, or "?" if it has none. */
void append_wide_character(uint64_t code, struct buffer *out);
/* Unlike iswprint, false for the marks that make a terminal reorder a line. */
bool is_printable(uint32_t character);

enum { ADDRESS_TEXT_SIZE = sizeof "0x0123456789abcdef" };
/* As "0x%0*x" with two digits for each byte of a word, but fast enough for every frame. */
void address_text(uint64_t address, uint8_t word_size, char out[ADDRESS_TEXT_SIZE]);
