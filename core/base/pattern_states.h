/* A compiled pattern: the states of a nondeterministic automaton. Each leads to the next one in the
 * list, and a match is a way past the last. */
#pragma once

#include <wctype.h>

#include "core/base/array.h"
#include "core/base/pattern.h"

enum state_kind {
    /* These take a character. */
    STATE_CHARACTER,
    STATE_IN_SET,
    STATE_NOT_IN_SET,
    /* These take none. */
    STATE_FORK, /* leads `number` states on too */
    STATE_JUMP, /* leads there instead */
    STATE_START,
    STATE_END,
    STATE_LAST_LINE_END,
    STATE_WORD_START,
    STATE_WORD_END,
    STATE_WORD_EDGE,
    STATE_NO_WORD_EDGE,
};

struct pattern_state {
    enum state_kind kind;
    int32_t number; /* a character, a distance, or a set's first item */
    uint32_t item_count;
};

/* The characters from `low` to `high`, and those of the class if it has one. */
struct set_item {
    int32_t low, high;
    wctype_t character_class;
    bool is_inverted;
};

struct pattern {
    ARRAY(struct pattern_state) states;
    ARRAY(struct set_item) items;

    /* What matching works in. A position is counted across all texts. */
    uint64_t position;
    uint64_t *reached_at; /* for each state */
    u64_array pending, waiting;
    uint64_t steps, text_size;
    bool has_given_up;
};

/* Consumes one; a byte that starts none is a negative number of its own. */
int32_t pattern_take_character(const char **text);
