#include "cmd/engine/runtime/go/packages.h"

#include "core/base/lines.h"

struct span go_package_of(const char *function)
{
    const char *slash = memrchr(function, '/', strcspn(function, "[("));
    const char *end = strchrnul(slash ?: function, '.');
    return (struct span){(const uint8_t *)function, (size_t)(end - function)};
}

/* Takes what precedes the separator, and drops that. */
static struct span take_field(struct span *text, uint8_t separator)
{
    const uint8_t *end = text->size ? memchr(text->data, separator, text->size) : NULL;
    const struct span field = span_slice(*text, 0, end ? (size_t)(end - text->data) : text->size);
    *text = span_slice(*text, field.size + 1, UINT64_MAX);
    return field;
}

static bool is(struct span field, const char *text)
{
    return span_equal(field, span_of_string(text));
}

/* A symbol has "%2e" for each dot in the last element (cmd/internal/objabi/path.go). */
static bool is_within(struct span package, struct span module)
{
    struct cursor in = cursor_over(package);
    for (size_t i = 0; i < module.size; i++) {
        if (module.data[i] == '.' && span_starts_with(cursor_rest(&in), "%2e"))
            cursor_skip(&in, strlen("%2e"));
        else if (cursor_u8(&in) != module.data[i])
            return false;
    }
    return module.size && (!cursor_left(&in) || cursor_u8(&in) == '/');
}

/* Only the standard library's paths, and those that were never published, have none. */
static bool has_host(struct span path)
{
    const struct span first = take_field(&path, '/');
    return first.size && memchr(first.data, '.', first.size);
}

/* Without modules, a program is what shares a repository with its main package. */
static struct span repository_of(struct span path)
{
    struct span rest = path;
    for (int i = has_host(path) ? 3 : 1; i > 0; i--)
        take_field(&rest, '/');
    return span_slice(path, 0, rest.size ? path.size - rest.size - 1 : path.size);
}

enum go_origin go_origin_of(struct span package, struct span modules)
{
    if (is(package, "main"))
        return GO_MAIN_MODULE;
    enum go_origin origin = GO_LOCAL;
    struct span main_package = {0}, longest = {0};
    bool was_longest = false; /* the line before */
    struct line_reader reader = {0};
    for (struct span line; line_next(&reader, modules, true, &line);) {
        const struct span word = take_field(&line, '\t'), path = take_field(&line, '\t');
        const struct span version = take_field(&line, '\t');
        const bool is_local = !version.size || is(version, "(devel)");
        if (is(word, "path"))
            main_package = path;
        if (is(word, "=>") && was_longest)
            origin = is_local ? GO_LOCAL : GO_OTHER_MODULE;
        was_longest = (is(word, "mod") || is(word, "dep")) && path.size > longest.size &&
                      is_within(package, path);
        if (was_longest) {
            longest = path;
            origin = is(word, "mod") ? GO_MAIN_MODULE : is_local ? GO_LOCAL : GO_OTHER_MODULE;
        }
    }
    if (longest.size || is_within(package, repository_of(main_package)))
        return origin;
    if (!has_host(package))
        return GO_STANDARD_LIBRARY;
    return has_host(main_package) ? GO_OTHER_MODULE : GO_LOCAL;
}
