/* Matching follows every way through the states at once. */
#include <limits.h>
#include <wchar.h>

#include "core/base/pattern_states.h"

enum { MOST_STEPS = 50000000, STEPS_PER_BYTE = 200 };

/* Between two characters; 0 stands for either end of the text. */
struct gap {
    int32_t before, after;
    bool is_before_last;
};

int32_t pattern_take_character(const char **text)
{
    const uint8_t first = (uint8_t)(*text)[0];
    wchar_t character = first;
    size_t size = first != 0;
    if (first >= 0x80)
        size = mbrtowc(&character, *text, strnlen(*text, MB_LEN_MAX), &(mbstate_t){0});
    *text += size <= MB_LEN_MAX ? size : 1;
    return size <= MB_LEN_MAX ? (int32_t)character : -first;
}

static bool is_in_word(int32_t character)
{
    return character == '_' || (character > 0 && iswalnum((wint_t)character));
}

static bool holds_at(enum state_kind kind, struct gap gap)
{
    switch (kind) {
    case STATE_START:
        return !gap.before;
    case STATE_END:
        return !gap.after;
    case STATE_LAST_LINE_END:
        return !gap.after || (gap.after == '\n' && gap.is_before_last);
    case STATE_WORD_START:
        return !is_in_word(gap.before) && is_in_word(gap.after);
    case STATE_WORD_END:
        return is_in_word(gap.before) && !is_in_word(gap.after);
    case STATE_WORD_EDGE:
        return is_in_word(gap.before) != is_in_word(gap.after);
    case STATE_NO_WORD_EDGE:
        return is_in_word(gap.before) == is_in_word(gap.after);
    default:
        return kind == STATE_FORK;
    }
}

static bool takes(struct pattern *pattern, const struct pattern_state *state, int32_t character)
{
    if (state->kind == STATE_CHARACTER)
        return character == state->number;
    bool is_in_set = false;
    for (uint32_t i = 0; i < state->item_count && !is_in_set; i++, pattern->steps++) {
        const struct set_item *item = &pattern->items.items[(uint32_t)state->number + i];
        is_in_set = item->is_inverted != ((character >= item->low && character <= item->high) ||
                                          (item->character_class && character > 0 &&
                                           iswctype((wint_t)character, item->character_class)));
    }
    return is_in_set == (state->kind == STATE_IN_SET);
}

/* From the pending states, over one character, to those that wait for the next. True on a match. */
static bool advance(struct pattern *pattern, struct gap gap)
{
    u64_array *pending = &pattern->pending;
    pattern->position++;
    pattern->waiting.count = 0;
    for (; pending->count; pattern->steps++) {
        const uint64_t at = pending->items[--pending->count];
        if (at == pattern->states.count)
            return true;
        if (pattern->reached_at[at] == pattern->position)
            continue;
        pattern->reached_at[at] = pattern->position;
        const struct pattern_state *state = &pattern->states.items[at];
        if (state->kind == STATE_FORK || state->kind == STATE_JUMP)
            array_push(pending, at + (uint64_t)state->number);
        if (state->kind < STATE_FORK && takes(pattern, state, gap.after))
            array_push(&pattern->waiting, at + 1);
        else if (holds_at(state->kind, gap))
            array_push(pending, at + 1);
    }
    const u64_array emptied = *pending;
    *pending = pattern->waiting;
    pattern->waiting = emptied;
    return false;
}

bool pattern_matches(struct pattern *pattern, const char *text)
{
    if (!pattern->states.count)
        return true;
    const struct pattern_state first = pattern->states.items[0];
    pattern->pending.count = 0;
    pattern->text_size += strlen(text) + 1;
    for (struct gap gap = {0}; !pattern->has_given_up; gap.before = gap.after) {
        if (!pattern->pending.count && first.kind == STATE_START && gap.before)
            return false;
        if (!pattern->pending.count && first.kind == STATE_CHARACTER && first.number > 0 &&
            first.number < 0x80)
            text = strchrnul(text, first.number);
        gap.after = pattern_take_character(&text);
        gap.is_before_last = !*text;
        array_push(&pattern->pending, 0);
        if (advance(pattern, gap))
            return true;
        if (!gap.after)
            return false;
        pattern->has_given_up = pattern->steps > MOST_STEPS + STEPS_PER_BYTE * pattern->text_size;
    }
    return false;
}

bool pattern_check(const struct pattern *pattern, struct error *error)
{
    return !pattern->has_given_up ||
           error_format(error, ERROR_LIMIT,
                        "The regexp takes more than the limit of %d million steps, and %d for each "
                        "byte of text.",
                        MOST_STEPS / 1000000, STEPS_PER_BYTE);
}
