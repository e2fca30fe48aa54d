#include "index/names/key.h"

#include <ctype.h>

#include "core/base/brackets.h"
#include "core/base/map.h"

struct span name_next_part(const char **name)
{
    const char *start = *name + strspn(*name, " ");
    /* The scopes in `operator std::string` are not the operator's. */
    const bool is_operator = strncmp(start, "operator", 8) == 0 && !is_name_character(start[8]);
    const char *at = is_operator ? NULL : name_first_scope_operator(start);
    at = at ?: start + strlen(start);
    *name = *at ? at + 2 : at;
    while (at > start && at[-1] == ' ')
        at--;
    return (struct span){(const uint8_t *)start, (size_t)(at - start)};
}

struct span name_last_part(const char *name)
{
    struct span part = name_next_part(&name);
    while (*name)
        part = name_next_part(&name);
    return part;
}

struct span name_identifier(struct span part)
{
    size_t size = 0;
    while (size < part.size && is_name_character((char)part.data[size]))
        size++;
    return (struct span){part.data, size};
}

/* What a word adds to the specifiers of a type, whose order is free. 0 for any other word. */
static uint64_t specifier_of(struct span word)
{
    static const char *const words[] = {"int",    "long",  "short",   "unsigned",
                                        "signed", "const", "volatile"};
    for (size_t i = 0; word.size <= strlen("volatile") && i < COUNT_OF(words); i++)
        if (word.data[0] == (uint8_t)words[i][0] && span_equal(word, span_of_string(words[i])))
            return UINT64_C(1) << 4 * i;
    return 0;
}

/* `int` is implied by `long`, `short` and `unsigned`. */
static uint64_t mix_specifiers(uint64_t hash, uint64_t specifiers)
{
    return specifiers ? hash_mix(hash, specifiers & 0xfff0 ? specifiers | 1 : specifiers) : hash;
}

static struct span without_suffix(struct span word)
{
    while (isdigit(word.data[0]) && strchr("uUlL", word.data[word.size - 1]))
        word.size--;
    return word;
}

uint64_t name_part_hash(struct span part)
{
    if (span_equal(part, span_of_string(ANONYMOUS_SCOPE)))
        return 0;
    /* Specifiers wait at their level of brackets, and deep levels share. Every < counts here, which
     * is quicker than scanning, and miscounts alike in every spelling of a name. */
    uint64_t hash = 1, specifiers[32] = {0};
    size_t depth = 0;
    for (struct cursor in = cursor_over(part); cursor_left(&in);) {
        uint64_t *pending = &specifiers[depth % COUNT_OF(specifiers)];
        const struct span word = cursor_bytes(&in, name_identifier(cursor_rest(&in)).size);
        if (word.size) {
            const uint64_t specifier = specifier_of(word);
            *pending += specifier;
            hash = specifier ? hash : hash_mix(hash, hash_bytes(without_suffix(word)));
            continue;
        }
        const uint8_t mark = cursor_u8(&in);
        if (mark == '[' && span_starts_with(cursor_rest(&in), "abi:")) {
            while (cursor_left(&in) && cursor_u8(&in) != ']')
                continue;
        } else if (mark == '(' && span_starts_with(cursor_rest(&in), "char)'")) {
            cursor_bytes(&in, strlen("char)")); /* gdb writes it, and compilers do not */
        } else if (mark == '<' || mark == ':') {
            depth += mark == '<';
            hash = hash_mix(hash, mark);
        } else if (!isspace(mark)) {
            hash = hash_mix(mix_specifiers(hash, *pending), mark);
            *pending = 0;
            depth -= mark == '>' && depth;
        }
    }
    return mix_specifiers(hash, specifiers[0]) ?: 1;
}

uint64_t name_key_in(uint64_t scope, uint64_t part_hash)
{
    return part_hash ? hash_mix(hash_mix(0, scope), part_hash) : scope;
}

uint64_t name_key(const char *name)
{
    uint64_t key = GLOBAL_SCOPE;
    while (*name)
        key = name_key_in(key, name_part_hash(name_next_part(&name)));
    return key;
}
