#include "cmd/engine/cause/rules.h"

#include <fnmatch.h>
#include <strings.h>

#include "core/base/lines.h"
#include "core/base/text.h"

static const char blanks[] = " \t";

static char *after_blanks(char *text)
{
    return text + strspn(text, blanks);
}

static char *take_word(char **line)
{
    char *word = after_blanks(*line), *end = word + strcspn(word, blanks);
    *line = end + (*end != 0);
    *end = 0;
    return word;
}

/* The word's position among the choices, or -1. */
static int choice_of(const char *word, const char *const *choices)
{
    for (int i = 0; choices[i]; i++)
        if (strcasecmp(word, choices[i]) == 0)
            return i;
    return -1;
}

/* A comment starts a line or follows a blank, since a function's name may hold a '#'. */
static void trim(char *line)
{
    char *end = strchrnul(line, '#');
    while (*end && end > line && !strchr(blanks, end[-1]))
        end = strchrnul(end + 1, '#');
    while (end > line && strchr(blanks, end[-1]))
        end--;
    *end = 0;
}

/* Returns NULL, or what is wrong. The rule keeps parts of `line`. */
static const char *parse_line(struct frame_rules *rules, char *line)
{
    static const char *const role_words[] = {"runtime", "reporter",   "assertion", "output",
                                             "own",     "dependency", NULL};
    static const uint8_t roles[] = {ROLE_RUNTIME, ROLE_REPORTER, ROLE_REPORTER | ROLE_ASSERTION,
                                    ROLE_OUTPUT,  ROLE_OWN,      ROLE_DEPENDENCY};
    static const char *const subject_words[] = {"function", "library", "source", NULL};
    trim(line);
    if (!*line)
        return NULL;
    const char *first = take_word(&line), *second = take_word(&line);
    const char *pattern = after_blanks(line);
    const int role = choice_of(first, role_words), subject = choice_of(second, subject_words);
    if (role < 0)
        return arena_format(&rules->arena,
                            "'%s' is not runtime, reporter, assertion, output, own or dependency",
                            first);
    if (subject < 0 && *second)
        return arena_format(&rules->arena, "'%s' is not function, library or source", second);
    if (!*pattern)
        return subject < 0 ? "function, library or source is missing" : "the pattern is missing";
    const char *run = pattern + strspn(pattern, "*?");
    const struct span literal = {(const uint8_t *)run, strcspn(run, "*?[\\")};
    array_push(&rules->list,
               (struct frame_rule){roles[role], subject, pattern,
                                   run[literal.size] ? arena_text(&rules->arena, literal) : run});
    return NULL;
}

void rules_parse(struct frame_rules *rules, struct span text, string_array *problems)
{
    if (text.size && memchr(text.data, 0, text.size)) {
        array_push(problems, "1: it has NUL bytes; save it as UTF-8 text");
        return;
    }
    struct line_reader reader = {0};
    for (struct span line; line_next(&reader, text, true, &line);) {
        const char *problem = parse_line(rules, arena_text(&rules->arena, line));
        if (problem)
            array_push(problems, arena_format(&rules->arena, "%ju: %s", reader.number, problem));
    }
}

void rules_deinit(struct frame_rules *rules)
{
    array_deinit(&rules->list);
    arena_deinit(&rules->arena);
}

/* fnmatch is slow in a UTF-8 locale, and the literal rules nearly everything out. */
static bool matches(const struct frame_rule *rule, const char *name)
{
    if (!name || (*rule->pattern == *rule->literal && *name != *rule->literal))
        return false;
    return strstr(name, rule->literal) && fnmatch(rule->pattern, name, 0) == 0;
}

static unsigned apply(const struct frame_rule *rule, const struct frame_names *names,
                      unsigned roles)
{
    const bool is_met =
        rule->subject == BY_FUNCTION
            ? matches(rule, names->plain_function) || matches(rule, names->function)
            : matches(rule, rule->subject == BY_LIBRARY ? names->soname : names->source);
    if (!is_met)
        return roles;
    return rule->roles == ROLE_OWN ? ROLE_OWN : (roles & ~ROLE_OWN) | rule->roles;
}

unsigned rules_apply(const struct frame_rules *added, const struct frame_names *names)
{
    unsigned roles = 0;
    for (const struct frame_rule *rule = builtin_rules; rule->pattern; rule++)
        roles = apply(rule, names, roles);
    for (size_t i = 0; added && i < added->list.count; i++)
        roles = apply(&added->list.items[i], names, roles);
    return roles;
}
