#include "cmd/mi/request.h"

#include <errno.h>

#include "cmd/gdb/words.h"

enum { MAX_TOKEN_LENGTH = 256 };

static const char *copy_of(struct mi_request *request, const char *text, size_t length)
{
    return arena_text(&request->arena, (struct span){(const uint8_t *)text, length});
}

static const char *take_plain_word(struct mi_request *request, const char **text)
{
    const size_t length = strcspn(*text, SPACES);
    const char *word = copy_of(request, *text, length);
    *text = skip_spaces(*text + length);
    return word;
}

/* NULL if the string does not end, or runs into another word. */
static const char *take_string(struct mi_request *request, const char **text)
{
    AUTO_BUFFER word = {0};
    const char *at = *text + 1;
    while (*at && *at != '"') {
        if (*at != '\\')
            buffer_byte(&word, (uint8_t)*at++);
        else if (*++at)
            at = append_escape(at, &word);
    }
    if (!*at || (at[1] && !strchr(SPACES, at[1])))
        return NULL;
    *text = skip_spaces(at + 1);
    return arena_string(&request->arena, buffer_text(&word));
}

static void split_words(struct mi_request *request)
{
    for (const char *at = request->rest; *at && !request->has_bad_words;) {
        const char *word = *at == '"' ? take_string(request, &at) : take_plain_word(request, &at);
        if (word)
            array_push(&request->words, word);
        request->has_bad_words = !word;
    }
}

static bool take_exact_word(const char **text, const char *word)
{
    const size_t length = strlen(word);
    if (strcspn(*text, SPACES) != length || strncmp(*text, word, length) != 0)
        return false;
    *text = skip_spaces(*text + length);
    return true;
}

static bool take_common_options(struct mi_request *request, const char **text, struct error *error)
{
    const struct {
        const char *name, **value;
    } options[] = {{"--thread", &request->thread},
                   {"--frame", &request->frame},
                   {"--thread-group", &request->thread_group},
                   {"--language", &request->language}};
    for (size_t i = 0; i < COUNT_OF(options);) {
        if (!take_exact_word(text, options[i].name)) {
            i++;
            continue;
        }
        if (*options[i].value)
            return error_format(error, ERROR_EXPRESSION, "Duplicate '%s' option", options[i].name);
        *options[i].value = take_plain_word(request, text);
        i = 0;
    }
    return true;
}

bool mi_request_parse(struct span line, struct mi_request *out, struct error *error)
{
    const char *at = copy_of(out, (const char *)line.data, MIN(line.size, MI_MAX_LINE_SIZE));
    const bool is_text = strlen(at) == line.size;
    at = skip_spaces(at);
    const size_t digits = strspn(at, "0123456789");
    out->token = copy_of(out, at, digits <= MAX_TOKEN_LENGTH ? digits : 0);
    at += digits;
    if (line.size > MI_MAX_LINE_SIZE)
        return error_format(error, ERROR_LIMIT, "The line is longer than the limit of %d bytes.",
                            MI_MAX_LINE_SIZE);
    if (digits > MAX_TOKEN_LENGTH)
        return error_format(error, ERROR_LIMIT, "The token is longer than the limit of %d digits.",
                            MAX_TOKEN_LENGTH);
    if (!is_text)
        return error_set(error, ERROR_FORMAT, "The line has a NUL byte.");
    out->rest = at;
    if (*at != '-')
        return true;
    at++;
    out->command = take_plain_word(out, &at);
    if (!take_common_options(out, &at, error))
        return false;
    out->rest = at;
    split_words(out);
    return true;
}

void mi_request_deinit(struct mi_request *request)
{
    array_deinit(&request->words);
    arena_deinit(&request->arena);
}

const char *mi_take_word(struct mi_request *request)
{
    return mi_words_left(request) ? request->words.items[request->taken++] : NULL;
}

bool mi_take_option(struct mi_request *request, const char *option)
{
    if (!mi_words_left(request) || strcmp(request->words.items[request->taken], option) != 0)
        return false;
    request->taken++;
    return true;
}

bool mi_take_value(struct mi_request *request, const char *option, const char **out)
{
    if (mi_words_left(request) < 2 || !mi_take_option(request, option))
        return false;
    *out = mi_take_word(request);
    return true;
}

bool mi_parse_integer(const char *text, int64_t *out)
{
    char *end;
    errno = 0;
    const int64_t number = strtoll(text, &end, 10);
    if (end == text || *end || errno)
        return false;
    *out = number;
    return true;
}

bool mi_take_integer(struct mi_request *request, int64_t *out)
{
    if (!mi_words_left(request) || !mi_parse_integer(request->words.items[request->taken], out))
        return false;
    request->taken++;
    return true;
}
