#include "cmd/engine/view/gnu/short_name.h"

#include "cmd/engine/value/type.h"
#include "core/base/brackets.h"

enum { MAX_ARGUMENTS = 5 }; /* of the templates below */

/* A class template's name and arguments. */
struct instance {
    struct span name, arguments[MAX_ARGUMENTS];
    size_t count;
    bool is_debug; /* of the debug mode */
};

#define PAIR_ALLOCATOR "std::allocator<std::pair<$c, $1>>"

/* In a default, $0 and $1 are the first arguments, and $c is the first made const. */
static const struct {
    const char *name;
    size_t required;
    const char *defaults[3];
} templates[] = {
    {"unique_ptr", 1, {"std::default_delete<$0>"}},
    {"vector", 1, {"std::allocator<$0>"}},
    {"deque", 1, {"std::allocator<$0>"}},
    {"list", 1, {"std::allocator<$0>"}},
    {"forward_list", 1, {"std::allocator<$0>"}},
    {"set", 1, {"std::less<$0>", "std::allocator<$0>"}},
    {"multiset", 1, {"std::less<$0>", "std::allocator<$0>"}},
    {"map", 2, {"std::less<$0>", PAIR_ALLOCATOR}},
    {"multimap", 2, {"std::less<$0>", PAIR_ALLOCATOR}},
    {"unordered_set", 1, {"std::hash<$0>", "std::equal_to<$0>", "std::allocator<$0>"}},
    {"unordered_multiset", 1, {"std::hash<$0>", "std::equal_to<$0>", "std::allocator<$0>"}},
    {"unordered_map", 2, {"std::hash<$0>", "std::equal_to<$0>", PAIR_ALLOCATOR}},
    {"unordered_multimap", 2, {"std::hash<$0>", "std::equal_to<$0>", PAIR_ALLOCATOR}},
};

/* Each is a typedef of basic_NAME. */
static const char *const texts[] = {"string",        "string_view",   "ios",         "streambuf",
                                    "istream",       "ostream",       "iostream",    "filebuf",
                                    "ifstream",      "ofstream",      "fstream",     "stringbuf",
                                    "istringstream", "ostringstream", "stringstream"};
static const char *const text_defaults[3] = {"std::char_traits<$0>", "std::allocator<$0>"};
static const struct {
    const char *type, *prefix;
} characters[] = {
    {"char", ""}, {"wchar_t", "w"}, {"char8_t", "u8"}, {"char16_t", "u16"}, {"char32_t", "u32"}};

#define MINSTD_RAND0 "std::linear_congruential_engine<unsigned long, 16807, 0, 2147483647>"
#define RANLUX24_BASE "std::subtract_with_carry_engine<unsigned long, 24, 10, 24>"
#define RANLUX48_BASE "std::subtract_with_carry_engine<unsigned long, 48, 5, 12>"
#define STRING_ITERATOR                                                                            \
    "__gnu_cxx::__normal_iterator<$ const*, std::basic_string<$, std::char_traits<$>, "            \
    "std::allocator<$>>>"
#define MATCH_RESULTS(iterator)                                                                    \
    "std::match_results<" iterator ", std::allocator<std::sub_match<" iterator ">>>"

/* The standard's typedefs of one instance ([rand.predef], [re.syn]). A $ is a type of characters,
 * whose prefix the name gets. The engines are those of a 64-bit `long`. */
static const struct {
    const char *scope, *name, *meaning;
} typedefs[] = {
    {"", "streampos", "std::fpos<__mbstate_t>"},
    {"", "minstd_rand0", MINSTD_RAND0},
    {"", "minstd_rand", "std::linear_congruential_engine<unsigned long, 48271, 0, 2147483647>"},
    {"", "mt19937",
     "std::mersenne_twister_engine<unsigned long, 32, 624, 397, 31, 2567483615, 11, 4294967295, 7, "
     "2636928640, 15, 4022730752, 18, 1812433253>"},
    {"", "mt19937_64",
     "std::mersenne_twister_engine<unsigned long, 64, 312, 156, 31, 13043109905998158313, 29, "
     "6148914691236517205, 17, 8202884508482404352, 37, 18444473444759240704, 43, "
     "6364136223846793005>"},
    {"", "ranlux24_base", RANLUX24_BASE},
    {"", "ranlux48_base", RANLUX48_BASE},
    {"", "ranlux24", "std::discard_block_engine<" RANLUX24_BASE ", 223, 23>"},
    {"", "ranlux48", "std::discard_block_engine<" RANLUX48_BASE ", 389, 11>"},
    {"", "knuth_b", "std::shuffle_order_engine<" MINSTD_RAND0 ", 256>"},
    {"", "regex", "std::basic_regex<$, std::regex_traits<$>>"},
    {"", "csub_match", "std::sub_match<$ const*>"},
    {"", "ssub_match", "std::sub_match<" STRING_ITERATOR ">"},
    {"", "cmatch", MATCH_RESULTS("$ const*")},
    {"", "smatch", MATCH_RESULTS(STRING_ITERATOR)},
    {"", "cregex_iterator", "std::regex_iterator<$ const*, $, std::regex_traits<$>>"},
    {"", "sregex_iterator", "std::regex_iterator<" STRING_ITERATOR ", $, std::regex_traits<$>>"},
    {"", "cregex_token_iterator", "std::regex_token_iterator<$ const*, $, std::regex_traits<$>>"},
    {"", "sregex_token_iterator",
     "std::regex_token_iterator<" STRING_ITERATOR ", $, std::regex_traits<$>>"},
    {"experimental::", "string_view",
     "std::experimental::fundamentals_v1::basic_string_view<$, std::char_traits<$>>"},
};

static bool is(struct span text, const char *word)
{
    return span_equal(text, span_of_string(word));
}

static bool drop_prefix(struct span *text, const char *prefix)
{
    const bool has_it = span_starts_with(*text, prefix);
    *text = span_slice(*text, has_it ? strlen(prefix) : 0, UINT64_MAX);
    return has_it;
}

static bool drop_suffix(struct span *text, const char *suffix)
{
    const size_t length = strlen(suffix);
    const bool has_it =
        text->size >= length && is(span_slice(*text, text->size - length, length), suffix);
    if (has_it)
        text->size -= length;
    return has_it;
}

static size_t length_until(struct span text, const char *stops)
{
    return name_length_until((const char *)text.data, text.size, stops);
}

static bool parse_instance(struct span text, struct instance *out)
{
    if (!drop_prefix(&text, "std::"))
        return false;
    const bool is_debug = drop_prefix(&text, "__debug::");
    drop_prefix(&text, "__cxx11::");
    *out = (struct instance){.name = span_slice(text, 0, length_until(text, "<")),
                             .is_debug = is_debug};
    text = span_slice(text, out->name.size, UINT64_MAX);
    while (out->count < MAX_ARGUMENTS && drop_prefix(&text, out->count ? ", " : "<")) {
        struct span *argument = &out->arguments[out->count++];
        *argument = span_slice(text, 0, length_until(text, ",>"));
        text = span_slice(text, argument->size, UINT64_MAX);
        drop_suffix(argument, " ");
    }
    return out->count && is(text, ">");
}

static void append_unspaced(struct span text, struct buffer *out)
{
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] != ' ')
            buffer_byte(out, text.data[i]);
}

static bool is_default(const struct instance *instance, size_t index, const char *pattern)
{
    AUTO_BUFFER expected = {0};
    AUTO_BUFFER actual = {0};
    for (; *pattern; pattern++) {
        if (*pattern == '$') {
            append_unspaced(instance->arguments[*++pattern == '1'], &expected);
            buffer_string(&expected, *pattern == 'c' ? "const" : "");
        } else if (*pattern != ' ') {
            buffer_byte(&expected, (uint8_t)*pattern);
        }
    }
    append_unspaced(instance->arguments[index], &actual);
    return span_equal(buffer_span(&expected), buffer_span(&actual));
}

static bool has_defaults(const struct instance *instance, size_t required,
                         const char *const defaults[3])
{
    for (size_t i = required; i < instance->count; i++)
        if (i - required >= 3 || !defaults[i - required] ||
            !is_default(instance, i, defaults[i - required]))
            return false;
    return instance->count > required;
}

static bool append_text_class(struct instance instance, struct buffer *out)
{
    if (!drop_prefix(&instance.name, "basic_") || !has_defaults(&instance, 1, text_defaults))
        return false;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        for (size_t j = 0; is(instance.name, texts[i]) && j < COUNT_OF(characters); j++)
            if (is(instance.arguments[0], characters[j].type)) {
                buffer_format(out, "std::%s%s", characters[j].prefix, texts[i]);
                return true;
            }
    return false;
}

/* Spaces and the namespace of the new ABI do not count. */
static bool means(struct span name, const char *meaning, const char *character)
{
    for (; *meaning; meaning++) {
        const char letter[] = {*meaning, '\0'};
        drop_prefix(&name, " ");
        drop_prefix(&name, "__cxx11::");
        if (*meaning != ' ' && !drop_prefix(&name, *meaning == '$' ? character : letter))
            return false;
    }
    return !name.size;
}

static bool append_typedef(struct span name, struct buffer *out)
{
    for (size_t i = 0; span_starts_with(name, "std::") && i < COUNT_OF(typedefs); i++) {
        /* Regular expressions are only of `char` and `wchar_t`. */
        const size_t count = *typedefs[i].scope ? COUNT_OF(characters) : 2;
        for (size_t j = 0; j < count; j++)
            if (means(name, typedefs[i].meaning, characters[j].type)) {
                buffer_format(out, "std::%s%s%s", typedefs[i].scope, characters[j].prefix,
                              typedefs[i].name);
                return true;
            }
    }
    return false;
}

static bool append_known(struct span name, int depth, struct buffer *out);

/* gdb spells a short name's argument as a type: "const char*" for "char const*". Unlike gdb, this
 * keeps every const. */
static void append_argument(struct span argument, int depth, struct buffer *out)
{
    struct span base = span_slice(argument, 0, length_until(argument, "*&["));
    const struct span declarator = span_slice(argument, base.size, UINT64_MAX);
    drop_suffix(&base, " ");
    buffer_string(out, drop_suffix(&base, " const") ? "const " : "");
    if (!append_known(base, depth + 1, out))
        buffer_append(out, base);
    buffer_append(out, declarator);
}

static bool append_known(struct span name, int depth, struct buffer *out)
{
    struct instance instance;
    if (append_typedef(name, out))
        return true;
    if (depth >= MAX_TYPE_DEPTH || !parse_instance(name, &instance))
        return false;
    for (size_t i = 0; i < COUNT_OF(templates); i++) {
        if (!is(instance.name, templates[i].name) ||
            !has_defaults(&instance, templates[i].required, templates[i].defaults))
            continue;
        buffer_format(out, "std::%s%s<", instance.is_debug ? "__debug::" : "", templates[i].name);
        for (size_t j = 0; j < templates[i].required; j++) {
            buffer_string(out, j ? ", " : "");
            append_argument(instance.arguments[j], depth, out);
        }
        buffer_byte(out, '>');
        return true;
    }
    return append_text_class(instance, out);
}

bool append_known_name(const char *name, struct buffer *out)
{
    return append_known(span_of_string(name), 0, out);
}

void append_short_name(const char *name, struct buffer *out)
{
    /* gdb leaves alone the names that it cannot parse. */
    const bool is_plain = strstr(name, "<lambda") || strstr(name, "<unnamed");
    if (append_known_name(name, out))
        return;
    for (struct span rest = span_of_string(name); rest.size;) {
        const bool starts_name = rest.data > (const uint8_t *)name && strchr("<( ", rest.data[-1]);
        const size_t length = starts_name && !is_plain ? length_until(rest, ",>)*&[ ") : 0;
        if (length && append_known(span_slice(rest, 0, length), 0, out)) {
            rest = span_slice(rest, length, UINT64_MAX);
            if (span_starts_with(rest, " >") && out->data[out->size - 1] != '>')
                drop_prefix(&rest, " ");
        } else {
            buffer_byte(out, rest.data[0]);
            rest = span_slice(rest, 1, UINT64_MAX);
        }
    }
}
