/* Rules say whose frames are, and which only carry out a failure that other code asked for.
 *
 * They are lines of text: builtin.rules, then the user's. docs/triage.md has the format. */
#pragma once

#include "cmd/engine/cause.h"

enum role {
    ROLE_RUNTIME = 1,     /* is never the place */
    ROLE_REPORTER = 2,    /* fails for its caller, and so does all that it calls */
    ROLE_ASSERTION = 4,   /* a reporter of failed assertions */
    ROLE_OUTPUT = 8,      /* writes or composes a message */
    ROLE_OWN = 16,        /* is the program's, and none of the others, whatever else suggests */
    ROLE_DEPENDENCY = 32, /* is others' code */
};

enum rule_subject { BY_FUNCTION, BY_LIBRARY, BY_SOURCE };

struct frame_rule {
    uint8_t roles;
    enum rule_subject subject : 8;
    const char *pattern;
    const char *literal; /* the pattern's first run of plain characters */
};

/* Made from builtin.rules by compile_rules.awk. Ends with a zeroed one. */
extern const struct frame_rule builtin_rules[];

/* What rules are held against. Any may be NULL. */
struct frame_names {
    const char *function, *plain_function, *soname, *source;
};

/* The roles that the built-in rules give, and then `added`, which may be NULL. */
unsigned rules_apply(const struct frame_rules *added, const struct frame_names *names);
