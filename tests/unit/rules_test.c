/* The built-in rules: each has a name that it is for, and each name gets just its roles. */
#include <fnmatch.h>
#include <stdio.h>

#include "cmd/engine/cause/rules.h"
#include "core/base/file.h"
#include "tests/unit/unit_test.h"

struct example {
    enum rule_subject subject;
    unsigned roles;
    const char *name;
};

static struct buffer examples_text;
static ARRAY(struct example) examples;

static struct example heading_of(const char *line)
{
    static const char *const roles[] = {"runtime", "reporter", "assertion", "output"};
    struct example heading = {.subject = strstr(line, "library:")  ? BY_LIBRARY
                                         : strstr(line, "source:") ? BY_SOURCE
                                                                   : BY_FUNCTION};
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        heading.roles |= strstr(line, roles[i]) ? 1U << i : 0;
    return heading;
}

static int read_examples(void **state UNUSED)
{
    struct example next = {0};
    file_read(NULL, "tests/unit/rule_examples.txt", SIZE_MAX, &examples_text, NULL);
    for (char *rest = (char *)buffer_text(&examples_text); (next.name = strsep(&rest, "\n"));)
        if (*next.name == '[')
            next = heading_of(next.name);
        else if (*next.name && *next.name != '#')
            array_push(&examples, next);
    return !examples.count;
}

static void each_name_has_its_roles(void **state UNUSED)
{
    array_each (example, &examples) {
        const struct frame_names names = {
            .function = example->subject == BY_FUNCTION ? example->name : NULL,
            .soname = example->subject == BY_LIBRARY ? example->name : NULL,
            .source = example->subject == BY_SOURCE ? example->name : NULL};
        if (rules_apply(NULL, &names) != example->roles)
            fail_msg("%s has roles %u, not %u", example->name, rules_apply(NULL, &names),
                     example->roles);
    }
}

static bool has_example(const struct frame_rule *rule)
{
    array_each (example, &examples)
        if (example->subject == rule->subject && fnmatch(rule->pattern, example->name, 0) == 0)
            return true;
    return false;
}

static void each_rule_is_built_in_and_has_a_name(void **state UNUSED)
{
    AUTO_BUFFER text = {0};
    struct frame_rules rules = {0};
    string_array problems = {0};
    file_read(NULL, "cmd/engine/cause/builtin.rules", SIZE_MAX, &text, NULL);
    rules_parse(&rules, buffer_span(&text), &problems);
    assert_int_equal(problems.count, 0);
    assert_true(rules.list.count > 100);
    const struct frame_rule *built = builtin_rules;
    array_each (rule, &rules.list) {
        if (!has_example(rule))
            fail_msg("rule_examples.txt has no name for %s", rule->pattern);
        assert_non_null(built->pattern);
        assert_string_equal(built->pattern, rule->pattern);
        assert_string_equal(built->literal, rule->literal);
        assert_int_equal(built->roles, rule->roles);
        assert_int_equal(built->subject, rule->subject);
        built++;
    }
    assert_null(built->pattern);
    rules_deinit(&rules);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_name_has_its_roles),
                                       cmocka_unit_test(each_rule_is_built_in_and_has_a_name)};
    return cmocka_run_group_tests(tests, read_examples, NULL);
}
