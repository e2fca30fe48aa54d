/* A regular expression, matched in time that is linear in the text and in memory that follows the
 * pattern alone (Thompson's construction). glibc's regcomp and regexec bound neither. The price is
 * that nothing can refer back to a group. */
#pragma once

#include "core/base/error.h"

enum pattern_syntax {
    /* POSIX's basic one with GNU's additions, as in grep. It matches anywhere in a text. */
    PATTERN_BASIC,
    /* That of Python's re.match, without flags or looking around. It matches at the start. */
    PATTERN_PYTHON,
};

struct pattern;

/* NULL if it is malformed or too large. */
struct pattern *pattern_compile(const char *text, enum pattern_syntax syntax, struct error *error);
/* Also false once the pattern has taken too long for the texts so far; see pattern_check. */
bool pattern_matches(struct pattern *pattern, const char *text);
/* Fails if a match was given up. */
bool pattern_check(const struct pattern *pattern, struct error *error);
/* Takes NULL. */
void pattern_destroy(struct pattern *pattern);

static inline void pattern_cleanup(struct pattern *const *pattern)
{
    pattern_destroy(*pattern);
}
#define AUTO_PATTERN CLEANUP(pattern_cleanup) struct pattern
