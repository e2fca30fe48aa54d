#include "cmd/engine/lookup/function_name.h"

#include "core/base/brackets.h"
#include "index/names/key.h"

enum { MAX_PARTS = 64 };

struct parts {
    struct span items[MAX_PARTS];
    size_t count;
};

static bool split(const char *name, struct parts *out)
{
    for (out->count = 0; *name && out->count < MAX_PARTS;) {
        const struct span part = name_next_part(&name);
        if (name_part_hash(part))
            out->items[out->count++] = part;
    }
    return !*name && out->count;
}

static bool is_operator(struct span part)
{
    return span_equal(name_identifier(part), span_of_string("operator"));
}

/* The part without its parameters and what follows them. */
static struct span before_parameters(struct span part)
{
    const char *text = (const char *)part.data;
    if (!is_operator(part))
        return span_slice(part, 0, name_length_until(text, part.size, "("));
    /* The first parenthesis of `operator()` is its name. */
    const size_t sign = strlen("operator") + strspn(text + strlen("operator"), " ");
    size_t end = MIN(sign + 1, part.size);
    while (end < part.size && text[end] != '(')
        end++;
    return span_slice(part, 0, end);
}

static uint64_t parameters_hash(struct span parameters)
{
    if (!span_starts_with(parameters, "(void)"))
        return name_part_hash(parameters);
    const struct span rest = span_slice(parameters, strlen("(void)"), UINT64_MAX);
    AUTO_FREE char *plain = string_format("()%.*s", (int)rest.size, (const char *)rest.data ?: "");
    return name_part_hash(span_of_string(plain));
}

static bool part_matches(struct span whole, struct span wanted)
{
    struct span name = before_parameters(whole);
    const struct span wanted_name = before_parameters(wanted);
    if (wanted_name.size < wanted.size &&
        parameters_hash(span_slice(whole, name.size, UINT64_MAX)) !=
            parameters_hash(span_slice(wanted, wanted_name.size, UINT64_MAX)))
        return false;
    if (name.size && wanted_name.size && !is_operator(name) &&
        !memchr(wanted_name.data, '<', wanted_name.size)) {
        const uint8_t *arguments = memchr(name.data, '<', name.size);
        name.size = arguments ? (size_t)(arguments - name.data) : name.size;
    }
    return name_part_hash(name) == name_part_hash(wanted_name);
}

bool function_name_matches(const char *whole, const char *wanted, bool is_qualified)
{
    const bool is_global = starts_with(wanted, "::");
    struct parts own, asked;
    if (!split(whole, &own) || !split(wanted + (is_global ? 2 : 0), &asked) ||
        asked.count > own.count || ((is_qualified || is_global) && asked.count < own.count))
        return false;
    for (size_t i = 1; i <= asked.count; i++)
        if (!part_matches(own.items[own.count - i], asked.items[asked.count - i]))
            return false;
    return true;
}
