/* Compiling a pattern. Distances between states are relative, so a part repeats by being copied. */
#include <ctype.h>

#include "core/base/pattern_states.h"

enum { MOST_PARTS = 10000, DEEPEST_GROUP = 100, ENDLESS = INT32_MAX };

struct compiler {
    struct pattern *pattern;
    const char *at;
    bool is_python;
    size_t parts; /* the states and items ever made */
    int depth;
    const char *problem;
};

static void fail(struct compiler *compiler, const char *problem)
{
    compiler->problem = compiler->problem ?: problem;
    compiler->at = "";
}

static bool count_part(struct compiler *compiler)
{
    if (++compiler->parts > MOST_PARTS)
        fail(compiler, "with its repeats written out, it is past the limit of 10,000 parts");
    return !compiler->problem;
}

static bool take(struct compiler *compiler, const char *text)
{
    const bool is_there = strncmp(compiler->at, text, strlen(text)) == 0;
    compiler->at += is_there ? strlen(text) : 0;
    return is_there;
}

/* One of those that the basic syntax writes after a backslash. */
static bool is_at_operator(const struct compiler *compiler, char sign)
{
    const char *at = compiler->at;
    return compiler->is_python ? at[0] == sign : at[0] == '\\' && at[1] == sign;
}

static bool take_operator(struct compiler *compiler, char sign)
{
    const bool is_there = is_at_operator(compiler, sign);
    compiler->at += !is_there ? 0 : compiler->is_python ? 1 : 2;
    return is_there;
}

static bool is_at_branch_end(const struct compiler *compiler)
{
    return !*compiler->at || is_at_operator(compiler, '|') || is_at_operator(compiler, ')');
}

static int32_t state_count(const struct compiler *compiler)
{
    return (int32_t)compiler->pattern->states.count;
}

static void add_state(struct compiler *compiler, struct pattern_state state)
{
    if (count_part(compiler))
        array_push(&compiler->pattern->states, state);
}

static void add(struct compiler *compiler, enum state_kind kind, int32_t number)
{
    add_state(compiler, (struct pattern_state){kind, .number = number});
}

/* Gives the states from `start` on a way round them, which also passes `more` that will follow. */
static void add_bypass(struct compiler *compiler, int32_t start, int32_t more)
{
    const int32_t size = state_count(compiler) - start;
    add(compiler, STATE_FORK, 0);
    if (compiler->problem)
        return;
    struct pattern_state *first = &compiler->pattern->states.items[start];
    memmove(first + 1, first, (size_t)size * sizeof *first);
    *first = (struct pattern_state){STATE_FORK, .number = 1 + size + more};
}

static void add_item(struct compiler *compiler, struct set_item item)
{
    if (count_part(compiler))
        array_push(&compiler->pattern->items, item);
}

/* Of the items from `first` on. */
static void add_set(struct compiler *compiler, enum state_kind kind, size_t first)
{
    add_state(compiler, (struct pattern_state){kind, (int32_t)first,
                                               (uint32_t)(compiler->pattern->items.count - first)});
}

/* \w, \s, \d and their opposites. */
static bool take_class_escape(struct compiler *compiler)
{
    const uint8_t letter = compiler->at[0] == '\\' ? (uint8_t)compiler->at[1] : 0;
    if (!letter || !strchr(compiler->is_python ? "wWsSdD" : "wWsS", letter))
        return false;
    compiler->at += 2;
    const int kind = tolower(letter);
    const int32_t extra = kind == 'w' ? '_' : 0;
    const char *name = kind == 'w' ? "alnum" : kind == 's' ? "space" : "digit";
    add_item(compiler, (struct set_item){extra, extra, wctype(name), isupper(letter) != 0});
    return true;
}

static int32_t take_literal(struct compiler *compiler, bool is_in_set)
{
    static const char letters[] = "afnrtv", controls[] = "\a\f\n\r\t\v";
    const bool is_escaped = (compiler->is_python || !is_in_set) && take(compiler, "\\");
    const uint8_t next = (uint8_t)*compiler->at;
    if (!next) {
        fail(compiler, is_in_set ? "a [ is not closed" : "it ends in a backslash");
    } else if (is_escaped && compiler->is_python && strchr(letters, next)) {
        return controls[strchr(letters, *compiler->at++) - letters];
    } else if (is_escaped && next >= '1' && next <= '9') {
        fail(compiler, "fastbt takes no back-references");
    } else if (is_escaped && compiler->is_python && isalnum(next)) {
        fail(compiler, "fastbt does not take one of its escapes");
    }
    return pattern_take_character(&compiler->at);
}

static bool take_named_class(struct compiler *compiler)
{
    if (compiler->at[0] != '[' || !compiler->at[1] || !strchr(":.=", compiler->at[1]))
        return false;
    const char *end = take(compiler, "[:") ? strstr(compiler->at, ":]") : NULL;
    AUTO_FREE char *name = string_format("%.*s", end ? (int)(end - compiler->at) : 0, compiler->at);
    compiler->at = end ? end + 2 : "";
    if (compiler->is_python || !wctype(name))
        fail(compiler, "it has an unknown class of characters");
    add_item(compiler, (struct set_item){.character_class = wctype(name)});
    return true;
}

static void compile_set(struct compiler *compiler)
{
    const enum state_kind kind = take(compiler, "^") ? STATE_NOT_IN_SET : STATE_IN_SET;
    const size_t first = compiler->pattern->items.count;
    do {
        if (take_named_class(compiler) || (compiler->is_python && take_class_escape(compiler)))
            continue;
        const int32_t low = take_literal(compiler, true);
        const bool is_range = strncmp(compiler->at, "-]", 2) != 0 && take(compiler, "-");
        const int32_t high = is_range ? take_literal(compiler, true) : low;
        if (high < low)
            fail(compiler, "a range runs backwards");
        add_item(compiler, (struct set_item){low, .high = high});
    } while (!compiler->problem && !take(compiler, "]"));
    add_set(compiler, kind, first);
}

/* In the basic syntax, ^ and $ are special only at the ends of a branch. */
static bool take_anchor(struct compiler *compiler, bool is_first)
{
    static const struct {
        const char *basic, *python;
        enum state_kind kind;
    } anchors[] = {
        {"\\`", "\\A", STATE_START},     {"\\'", "\\Z", STATE_END},
        {"\\b", "\\b", STATE_WORD_EDGE}, {"\\B", "\\B", STATE_NO_WORD_EDGE},
        {"\\<", NULL, STATE_WORD_START}, {"\\>", NULL, STATE_WORD_END},
        {NULL, "^", STATE_START},        {NULL, "$", STATE_LAST_LINE_END},
    };
    for (size_t i = 0; i < COUNT_OF(anchors); i++) {
        const char *spelling = compiler->is_python ? anchors[i].python : anchors[i].basic;
        if (spelling && take(compiler, spelling)) {
            add(compiler, anchors[i].kind, 0);
            return true;
        }
    }
    struct compiler ahead = *compiler;
    const bool is_start = is_first && take(&ahead, "^");
    if (!is_start && !(take(&ahead, "$") && is_at_branch_end(&ahead)))
        return false;
    compiler->at = ahead.at;
    add(compiler, is_start ? STATE_START : STATE_END, 0);
    return true;
}

static void compile_branches(struct compiler *compiler);

static void compile_group(struct compiler *compiler)
{
    if (compiler->is_python && !take(compiler, "?:") && *compiler->at == '?')
        fail(compiler, "fastbt takes no (? but (?:");
    if (++compiler->depth > DEEPEST_GROUP)
        fail(compiler, "its groups are nested deeper than the limit of 100");
    else
        compile_branches(compiler);
    compiler->depth--;
    if (!take_operator(compiler, ')'))
        fail(compiler, "a group is not closed");
}

static void compile_atom(struct compiler *compiler)
{
    const size_t first_item = compiler->pattern->items.count;
    if (take_operator(compiler, '(')) {
        compile_group(compiler);
    } else if (take(compiler, "[")) {
        compile_set(compiler);
    } else if (take(compiler, ".")) {
        if (compiler->is_python)
            add_item(compiler, (struct set_item){'\n', .high = '\n'});
        add_set(compiler, STATE_NOT_IN_SET, first_item);
    } else if (take_class_escape(compiler)) {
        add_set(compiler, STATE_IN_SET, first_item);
    } else {
        add(compiler, STATE_CHARACTER, take_literal(compiler, false));
    }
}

struct repeat {
    int32_t least, most;
};

static int32_t take_count(struct compiler *compiler, int32_t otherwise)
{
    if (!isdigit((uint8_t)*compiler->at))
        return otherwise;
    char *end;
    const uint64_t count = strtoull(compiler->at, &end, 10);
    compiler->at = end;
    return (int32_t)MIN(count, MOST_PARTS + 1);
}

/* To Python, braces around anything else are plain characters. */
static bool take_interval(struct compiler *compiler, struct repeat *out)
{
    struct compiler ahead = *compiler;
    if (!take_operator(&ahead, '{'))
        return false;
    const int32_t least = take_count(&ahead, -1);
    *out = (struct repeat){MAX(least, 0), take(&ahead, ",") ? take_count(&ahead, ENDLESS) : least};
    const bool is_interval = out->most >= 0 && take_operator(&ahead, '}');
    if (is_interval)
        compiler->at = ahead.at;
    if (is_interval ? out->most < out->least : !compiler->is_python)
        fail(compiler, "a count in braces is malformed");
    return is_interval;
}

static bool take_repeat(struct compiler *compiler, struct repeat *out)
{
    if (take(compiler, "*"))
        *out = (struct repeat){0, ENDLESS};
    else if (take_operator(compiler, '+'))
        *out = (struct repeat){1, ENDLESS};
    else if (take_operator(compiler, '?'))
        *out = (struct repeat){0, 1};
    else
        return take_interval(compiler, out);
    return true;
}

/* Of the states from `start` on. */
static void compile_repeat(struct compiler *compiler, int32_t start, struct repeat repeat)
{
    const int32_t size = state_count(compiler) - start;
    const int32_t copies = repeat.most == ENDLESS ? MAX(repeat.least, 1) : repeat.most;
    if (!copies || !size) {
        compiler->pattern->states.count = (size_t)start;
        return;
    }
    for (int32_t copy = 1; copy < copies && !compiler->problem; copy++) {
        if (copy >= repeat.least)
            add(compiler, STATE_FORK, (copies - copy) * (size + 1));
        for (int32_t i = 0; i < size; i++)
            add_state(compiler, compiler->pattern->states.items[start + i]);
    }
    if (repeat.most == ENDLESS)
        add(compiler, STATE_FORK, -size);
    if (!repeat.least)
        add_bypass(compiler, start, 0);
}

static void compile_branch(struct compiler *compiler)
{
    for (bool is_first = true; !is_at_branch_end(compiler); is_first = false) {
        struct repeat repeat;
        const int32_t start = state_count(compiler);
        if (take_anchor(compiler, is_first))
            continue;
        if ((compiler->is_python || is_at_operator(compiler, '{')) &&
            take_repeat(compiler, &repeat))
            fail(compiler, "it repeats nothing");
        compile_atom(compiler);
        while (take_repeat(compiler, &repeat)) {
            compile_repeat(compiler, start, repeat);
            /* A lazy repeat matches the same texts. */
            if (compiler->is_python) {
                take(compiler, "?");
                break;
            }
        }
    }
}

static void compile_branches(struct compiler *compiler)
{
    u64_array exits = {0};
    int32_t start = state_count(compiler);
    compile_branch(compiler);
    while (take_operator(compiler, '|')) {
        add_bypass(compiler, start, 1);
        array_push(&exits, (uint64_t)state_count(compiler));
        add(compiler, STATE_JUMP, 0);
        start = state_count(compiler);
        compile_branch(compiler);
    }
    for (size_t i = 0; i < exits.count && !compiler->problem; i++)
        compiler->pattern->states.items[exits.items[i]].number =
            state_count(compiler) - (int32_t)exits.items[i];
    array_deinit(&exits);
}

struct pattern *pattern_compile(const char *text, enum pattern_syntax syntax, struct error *error)
{
    struct pattern *pattern = allocate_zeroed(1, sizeof *pattern);
    struct compiler compiler = {pattern, text, .is_python = syntax == PATTERN_PYTHON};
    if (compiler.is_python)
        add(&compiler, STATE_START, 0);
    compile_branches(&compiler);
    if (*compiler.at)
        fail(&compiler, "a group is not opened");
    if (compiler.problem) {
        pattern_destroy(pattern);
        error_format(error, ERROR_EXPRESSION, "Invalid regexp: %s.", compiler.problem);
        return NULL;
    }
    pattern->reached_at = allocate_zeroed(pattern->states.count + 1, sizeof *pattern->reached_at);
    return pattern;
}

void pattern_destroy(struct pattern *pattern)
{
    if (!pattern)
        return;
    array_deinit(&pattern->states);
    array_deinit(&pattern->items);
    array_deinit(&pattern->pending);
    array_deinit(&pattern->waiting);
    free(pattern->reached_at);
    free(pattern);
}
