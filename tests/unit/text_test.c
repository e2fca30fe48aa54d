/* Lines, patterns and perf maps, against a simpler or another implementation. */
#include <locale.h>
#include <regex.h>

#include "cmd/engine/runtime/jit/perf_map.h"
#include "core/base/pattern.h"
#include "tests/unit/unit_test.h"

static void lines_end_in_any_way_however_the_text_arrives(void **state UNUSED)
{
    const struct span text = span_of_string("\xef\xbb\xbfone\r\ntwo\r\rfour\n\n\r\nlast");
    for (size_t split = 0; split <= text.size; split++) {
        AUTO_BUFFER lines = {0};
        struct line_reader reader = {0};
        for (int is_complete = 0; is_complete <= 1; is_complete++) {
            const struct span part = span_slice(text, 0, is_complete ? text.size : split);
            for (struct span line; line_next(&reader, part, is_complete, &line);)
                buffer_format(&lines, "%ju%.*s ", reader.number, (int)line.size, line.data);
        }
        assert_string_equal(buffer_text(&lines), "1one 2two 3 4four 5 6 7last ");
    }
}

static void a_perf_map_gives_the_last_line_that_nothing_replaced(void **state UNUSED)
{
    enum { SPACE = 2000 };
    unsigned seed = 1;
    struct range owners[SPACE + 20] = {0};
    struct perf_map map = {0};
    for (int line = 0; line < 1000; line++) {
        const uint64_t start = (uint64_t)rand_r(&seed) % SPACE, size = 1 + rand_r(&seed) % 20;
        const struct range added = {start, start + size};
        buffer_format(&map.text, "%jx %jx name\r", start, size);
        perf_map_parse(&map, false);
        for (size_t at = 0; at < COUNT_OF(owners); at++)
            if (range_holds(added, at) || ranges_overlap(owners[at], added))
                owners[at] = range_holds(added, at) ? added : (struct range){0};
        for (size_t at = 0; line % 100 == 99 && at < COUNT_OF(owners); at++) {
            const struct perf_symbol *found = perf_map_find(&map, map.symbols.count, at);
            assert_int_equal(found ? found->range.start : 0, owners[at].start);
            assert_int_equal(found ? found->range.end : 0, owners[at].end);
        }
    }
    perf_map_deinit(&map);
}

static void append_random(const char *const *parts, size_t count, unsigned *seed,
                          struct buffer *out)
{
    out->size = 0;
    for (int left = rand_r(seed) % 7; left; left--)
        buffer_string(out, parts[(size_t)rand_r(seed) % count]);
}

static void basic_patterns_match_as_in_libc(void **state UNUSED)
{
    static const char *const parts[] = {
        "a",        "b",        "é",   ".",   "*",    "\\+",   "\\?",         "\\{2\\}",
        "\\{,2\\}", "\\(",      "\\)", "\\|", "^",    "$",     "\\w",         "\\W",
        "(",        "\\{1,\\}", "\\.", "+",   "[]a]", "[^b-]", "[[:alpha:]]", "[a-c]"};
    static const char *const characters[] = {"a", "b", "é", "*", "(", "-", "^", "$", "+"};
    unsigned seed = 1;
    size_t matched = 0;
    AUTO_BUFFER source = {0};
    AUTO_BUFFER text = {0};
    for (int round = 0; round < 5000; round++) {
        regex_t theirs;
        append_random(parts, COUNT_OF(parts), &seed, &source);
        if (regcomp(&theirs, buffer_text(&source), REG_NOSUB))
            continue;
        AUTO_PATTERN *ours = pattern_compile(buffer_text(&source), PATTERN_BASIC, NULL);
        if (!ours)
            fail_msg("refused %s", buffer_text(&source));
        for (int i = 0; i < 10; i++) {
            append_random(characters, COUNT_OF(characters), &seed, &text);
            const bool matches = !regexec(&theirs, buffer_text(&text), 0, NULL, 0);
            if (pattern_matches(ours, buffer_text(&text)) != matches)
                fail_msg("%s on %s", buffer_text(&source), buffer_text(&text));
            matched += matches;
        }
        regfree(&theirs);
    }
    assert_in_range(matched, 5000, 30000);
}

static void patterns_have_known_answers(void **state UNUSED)
{
    static const struct {
        enum pattern_syntax syntax;
        const char *pattern, *matching, *other;
    } rows[] = {
        {PATTERN_BASIC, "\\<b_\\>", "a b_ c", "ab_ b_c"},
        {PATTERN_PYTHON, "b|c", "cd", "ab"},
        {PATTERN_PYTHON, "a$", "a\n", "a\nb"},
        {PATTERN_PYTHON, "a.b", "a\377b", "a\nb"},
        {PATTERN_PYTHON, "a[^x]b\\Z", "a\nb", "a\nb\n"},
        {PATTERN_PYTHON, "(?:\\d{2,3}?[\\-\\s])+\\bx{", "12-345 x{", "1-345 x{"},
        {PATTERN_PYTHON, "(a*)*b", "aab", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        AUTO_PATTERN *pattern = pattern_compile(rows[i].pattern, rows[i].syntax, NULL);
        assert_non_null(pattern);
        assert_true(pattern_matches(pattern, rows[i].matching));
        assert_false(pattern_matches(pattern, rows[i].other));
    }
    static const char *const refused[] = {"(a)\\1", "(?i)a", "a**",         "(a",
                                          "a)",     "[a",    "[[:alpha:]]", "(a{200}){200}"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_null(pattern_compile(refused[i], PATTERN_PYTHON, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_end_in_any_way_however_the_text_arrives),
        cmocka_unit_test(a_perf_map_gives_the_last_line_that_nothing_replaced),
        cmocka_unit_test(basic_patterns_match_as_in_libc),
        cmocka_unit_test(patterns_have_known_answers),
    };
    setlocale(LC_CTYPE, "C.UTF-8");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
