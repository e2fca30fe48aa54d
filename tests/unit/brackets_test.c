/* core/base/brackets.h, on known names and on seeded random ones whose structure is known. */
#include "core/base/array.h"
#include "core/base/brackets.h"
#include "core/base/buffer.h"
#include "core/base/map.h"
#include "tests/unit/unit_test.h"

enum { ROUNDS = 5000, DEEPEST = 4 };

#define PICK(choices) (choices)[random_below(COUNT_OF(choices))]

static uint64_t draws;

static int seed(void **state UNUSED)
{
    draws = 0;
    return 0;
}

static size_t random_below(size_t limit)
{
    return (hash_mix(hash_mix(1, ++draws), 0) >> 16) % limit;
}

static void the_last_scope_is_outside_brackets(void **state UNUSED)
{
    static const char *const names[][2] = {
        {"a::b<c::d>", "::b<c::d>"},
        {"A::operator<(B::C const&)::x", "::x"},
        {"A::operator>(B::C)", "::operator>(B::C)"},
        {"A::operator<<B::C>", "::operator<<B::C>"},
        {"A::operator<<<B::C>(int)::x", "::x"},
        {"A::operator< <B::C>", "::operator< <B::C>"},
        {"A::operator()<B::C>", "::operator()<B::C>"},
        {"A::operator->()::x", "::x"},
        {"A::my_operator<B::C>", "::my_operator<B::C>"},
        {"a::operator<b::C>", "::operator<b::C>"},
        {"a::F<fn(u8) -> b::C>", "::F<fn(u8) -> b::C>"},
        {"a::Ref<'a,'b>::get", "::get"},
        {"a::f::{closure#0}<[b::C; 2]>", "::{closure#0}<[b::C; 2]>"},
        {"<a::B as c::D>::f", "::f"},
        {"&[a::B]", "none"},
        {"A<B::C", "none"},
        {"", "none"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(name_last_scope_operator(names[i][0]) ?: "none", names[i][1]);
}

static void brackets_close_or_do_not(void **state UNUSED)
{
    static const char *const closed[] = {"<>", "<&A::operator->", "<a::operator>", "(a<b)",
                                         "(')')"};
    static const char *const open[] = {"", "a<b>", "<a", "<a->b", "<a)>", "<'>'", ">", "::"};
    for (size_t i = 0; i < COUNT_OF(closed); i++)
        assert_int_equal(name_bracketed_length(closed[i]), strlen(closed[i]));
    for (size_t i = 0; i < COUNT_OF(open); i++)
        assert_int_equal(name_bracketed_length(open[i]), 0);
}

static void append_arguments(int depth, struct buffer *out);

static void append_argument(int depth, struct buffer *out)
{
    static const char *const leaves[] = {"int",
                                         "a::b",
                                         "'<'",
                                         "'>'",
                                         "','",
                                         "')'",
                                         "'\\''",
                                         "'\\\\'",
                                         "'\\x3c'",
                                         "&'a str",
                                         "&A::operator<",
                                         "&A::operator<<",
                                         "&A::operator>",
                                         "&A::operator>>=",
                                         "&A::operator<=>",
                                         "&A::operator->",
                                         "&A::operator()",
                                         "&A::operator[]",
                                         "&A::operator,",
                                         "(1)<(2)",
                                         "(1)<<(2)",
                                         "(1)>=(2)",
                                         "((1)>(2))",
                                         "f()::<lambda(int, a::b)>",
                                         "{lambda(int, a::b)#1}",
                                         "(lambda at it's (1)/a>b).cc:1:2)",
                                         "(unnamed struct at (.cc:10:20)",
                                         "(anonymous namespace)::A",
                                         "fn(u8, u8) -> a::B",
                                         "[a::B; 3]"};
    if (depth == DEEPEST || random_below(3)) {
        buffer_string(out, PICK(leaves));
        return;
    }
    const bool is_function = random_below(2);
    buffer_string(out, is_function ? "void (*)(A" : "std::A");
    append_arguments(depth + 1, out);
    buffer_string(out, is_function ? ", int)" : "");
}

static void append_arguments(int depth, struct buffer *out)
{
    buffer_byte(out, '<');
    for (size_t left = 1 + random_below(3); left--;) {
        append_argument(depth, out);
        buffer_string(out, left ? ", " : " >");
    }
}

static void made_names_come_apart_as_they_were_made(void **state UNUSED)
{
    for (int round = 0; round < ROUNDS; round++) {
        AUTO_BUFFER name = {0};
        append_argument(0, &name);
        const size_t first = name.size;
        buffer_string(&name, ", A");
        const size_t start = name.size;
        append_arguments(0, &name);
        const size_t end = name.size;
        buffer_string(&name, "::f(a::b)");
        const char *text = buffer_text(&name);
        assert_int_equal(name_length_until(text, SIZE_MAX, ",>"), first);
        assert_int_equal(name_bracketed_length(text + start), end - start);
        assert_ptr_equal(name_first_scope_operator(text + start), text + end);
        assert_ptr_equal(name_last_scope_operator(text), text + end);
    }
}

/* The copy has no byte to spare, so a sanitizer sees any that is read past it. */
static void a_limit_ends_the_text_as_a_nul_does(void **state UNUSED)
{
    for (int round = 0; round < ROUNDS; round++) {
        AUTO_BUFFER name = {0};
        append_arguments(0, &name);
        const size_t start = random_below(name.size), size = 1 + random_below(name.size - start);
        AUTO_FREE char *ended = string_format("%.*s", (int)size, buffer_text(&name) + start);
        AUTO_FREE char *bare = allocate_zeroed(size, 1);
        memcpy(bare, ended, size);
        assert_int_equal(name_length_until(bare, size, ""), size);
        assert_int_equal(name_length_until(bare, size, ",>"),
                         name_length_until(ended, SIZE_MAX, ",>"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_last_scope_is_outside_brackets),
        cmocka_unit_test(brackets_close_or_do_not),
        cmocka_unit_test_setup(made_names_come_apart_as_they_were_made, seed),
        cmocka_unit_test_setup(a_limit_ends_the_text_as_a_nul_does, seed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
