#include "cmd/engine/cause/names.h"

#include <ctype.h>
#include <inttypes.h>

#include "cmd/engine/cause.h"
#include "core/base/brackets.h"
#include "core/base/text.h"

static bool is_operator(const char *text)
{
    const size_t length = strlen("operator");
    return strncmp(text, "operator", length) == 0 && !isalnum((unsigned char)text[length]) &&
           text[length] != '_';
}

/* An operator's symbol may itself start with a parenthesis or a space. */
static void append_operator(const char *text, struct buffer *out)
{
    size_t length = strlen("operator");
    if (text[length])
        length += 1 + strcspn(text + length + 1, "( ");
    buffer_append(out, (struct span){(const uint8_t *)text, length});
}

void append_plain_function(const char *name, struct buffer *out)
{
    const size_t start = out->size;
    for (const char *at = name; *at && *at != '.'; at++) {
        if (is_operator(at)) {
            append_operator(at, out);
            return;
        }
        if (strchr("<([", *at)) {
            const size_t length = name_bracketed_length(at);
            if (!length)
                return;
            at += length - 1;
        } else if (*at == ' ' && at > name && at[-1] == ')') {
            return; /* a qualifier follows */
        } else if (*at == ' ') {
            out->size = start; /* that was the return type */
        } else if (*at == '#') {
            at += strspn(at + 1, "0123456789");
        } else if (*at != ':' || out->size > start) {
            buffer_byte(out, (uint8_t)*at);
        }
    }
}

/* A compiler makes its names unique with a count or an address, as in `evalexpr_3_12`. */
static void drop_serial_numbers(struct buffer *name, size_t start)
{
    for (;;) {
        const char *text = buffer_text(name) + start, *last = strrchr(text, '_');
        if (!last || last == text || !isdigit((unsigned char)last[1]) ||
            last[1 + strspn(last + 1, "0123456789abcdefABCDEFx")])
            return;
        name->size = start + (size_t)(last - text);
    }
}

static void append_stable_name(const struct frame *frame, struct buffer *out)
{
    if (frame->stack->program->runtimes.language->append_stable_name(frame, out))
        return;
    const char *function = frame->location->function;
    const size_t start = out->size;
    if (!function)
        buffer_format(out, "%s+0x%" PRIx64, path_basename(frame->info->module->path),
                      frame->info->address);
    else if (*function == '<')
        buffer_string(out, function);
    else
        append_plain_function(function, out);
    if (frame->info->module && frame->info->module->is_generated)
        drop_serial_numbers(out, start);
}

const char *stable_name_of(const struct frame *frame)
{
    AUTO_BUFFER name = {0};
    append_stable_name(frame, &name);
    return arena_text(&frame->stack->program->arena, buffer_span(&name));
}

const char *function_around_lambda(const struct frame *frame)
{
    if (!frame->info->has_record || !frame->location->has_debug_information)
        return NULL;
    return origin_get(frame->info->record.pool, frame->function->scopes[0].origin).enclosing;
}

const struct source_location *location_in_full(const struct frame *frame,
                                               const struct source_location *location)
{
    const char *enclosing = function_around_lambda(frame);
    if (!enclosing)
        return location;
    struct arena *arena = &frame->stack->program->arena;
    struct source_location *whole = arena_copy(arena, location, sizeof *whole);
    whole->function = arena_format(arena, "%s::{lambda}::%s",
                                   arena_printable_string(arena, enclosing), location->function);
    return whole;
}

bool names_have_offset(struct span names)
{
    return names.size && memmem(names.data, names.size, "+0x", strlen("+0x"));
}

static bool is_word_start(const char *name, const char *at)
{
    return at == name || !isalpha((unsigned char)at[-1]) ||
           (isupper((unsigned char)*at) && islower((unsigned char)at[-1]));
}

bool name_has_word(const char *name, const char *const *words)
{
    for (; *words; words++) {
        for (const char *at = name; (at = strcasestr(at, *words)); at++) {
            const char *end = at + strlen(*words);
            if (is_word_start(name, at) &&
                (!isalpha((unsigned char)*end) || is_word_start(name, end)))
                return true;
        }
    }
    return false;
}

const char *unqualified_name(const char *name)
{
    for (const char *at = name; *at; at++)
        if (*at == ':' || *at == '.')
            name = at + 1;
    return name;
}

bool name_has_only_words(const char *name, const char *const *words)
{
    for (const char *at = name + strspn(name, "_"), *end; *at; at = end + strspn(end, "_")) {
        for (end = at + 1; isalpha((unsigned char)*end) && !is_word_start(name, end);)
            end++;
        const size_t length = (size_t)(end - at);
        const char *const *word = words;
        while (*word && (strlen(*word) != length || strncasecmp(*word, at, length) != 0))
            word++;
        if (!*word)
            return false;
    }
    return *name;
}

bool name_suggests_failure(const char *name)
{
    return name_has_word(name, NAMES("abort", "assert", "assertion", "bug", "die", "fail", "failed",
                                     "failure", "unreachable", "fatal", "panic", "throw"));
}

bool frame_wraps_lock(const struct frame *frame)
{
    static const char *const locks[] = {"lock",   "locker", "mutex",   "rwlock", "rdlock",
                                        "wrlock", "guard",  "acquire", NULL};
    static const char *const words[] = {"lock",   "locker", "mutex",   "rwlock",    "rdlock",
                                        "wrlock", "guard",  "acquire", "take",      "do",
                                        "read",   "write",  "shared",  "exclusive", "scoped",
                                        "auto",   "rw",     "impl",    NULL};
    const char *name = unqualified_name(stable_name_of(frame));
    return strstr(name, "mutex_lock") ||
           (name_has_word(name, locks) && name_has_only_words(name, words));
}
