/* The brackets of a C++ or Rust name, as compilers, the demangler and people write it.
 *
 * A mark is a character of a name's structure: a space, or punctuation that stands for itself. Much
 * that looks like a bracket is none, and is no mark: the symbol of `operator<` or `operator()`, the
 * arrow `->`, a character literal, the path in clang's `(lambda at a.cc:1:2)`, and the comparison
 * in the demangler's `(1)<(2)`. Between (), [] or {}, a < or > needs no partner.
 *
 * A text ends at a NUL, or after `most` bytes, which may be SIZE_MAX. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ANONYMOUS_SCOPE "(anonymous namespace)"

extern const bool name_characters[UINT8_MAX + 1];

/* Whether it can be part of an identifier or a number. */
static inline bool is_name_character(char character)
{
    return name_characters[(uint8_t)character];
}

struct name_scanner {
    const char *text;
    size_t most;
    size_t offset;   /* of the last mark; after the last, the text's length */
    bool is_outside; /* no bracket was open before that mark, or it closes one that never opened */

    size_t next;           /* the offset to go on from */
    size_t angles, others; /* the brackets that are open */
    char mark;
};

static inline struct name_scanner name_scan(const char *text, size_t most)
{
    return (struct name_scanner){.text = text, .most = most};
}

/* 0 at the end. */
char name_next_mark(struct name_scanner *scanner);

/* Whether a bracket is open after the last mark. */
static inline bool name_is_in_brackets(const struct name_scanner *scanner)
{
    return scanner->angles || scanner->others;
}

/* The length of the text before the first of `stops` that is a mark outside brackets. */
size_t name_length_until(const char *text, size_t most, const char *stops);
/* The length of the brackets that open the text, with what they hold; 0 if they never close. */
size_t name_bracketed_length(const char *text);
/* The first `::` outside brackets, and the last. NULL if there is none. */
const char *name_first_scope_operator(const char *name);
const char *name_last_scope_operator(const char *name);
