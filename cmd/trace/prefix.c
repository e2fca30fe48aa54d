#include "cmd/trace/prefix.h"

#include <jansson.h>

#include "cmd/trace/scan.h"
#include "core/base/map.h"

enum { LONGEST_PREFIX = 160 };

/* syslog's and the journal's "HOST NAME[PID]: ". */
static struct span tag_with_pid(struct span head)
{
    struct cursor in = cursor_over(head);
    for (struct span before; scan_past(&in, "[", &before);) {
        uint64_t pid;
        /* The kernel names a thread so too, but speaks of it. */
        if (!scan_decimal(&in, &pid) || !scan_text(&in, "]:") || scan_text(&in, " segfault at "))
            continue;
        const size_t name = last_offset_of(before, ' ');
        const size_t host =
            name == SIZE_MAX ? name : last_offset_of(span_slice(before, 0, name), ' ');
        const uint8_t *start = before.data + (name == SIZE_MAX ? 0 : name + 1);
        if (host != SIZE_MAX && is_ascii_letter(before.data[host + 1]))
            start = before.data + host + 1;
        return (struct span){start, (size_t)(in.at - start)};
    }
    return (struct span){0};
}

/* Compose's "NAME | ", kubectl's "[pod/NAME] ", and MPI's "[HOST:PID] " or "[JOB,RANK]<stderr>:".
 */
static struct span leading_name(struct span head)
{
    struct cursor in = cursor_over(head);
    const struct span word = scan_word(&in);
    if (!word.size)
        return word;
    if (scan_spaces(&in) && scan_text(&in, "|") && !is_decimal_digit(word.data[0]))
        return word;
    in = cursor_over(word);
    struct span name;
    if (!scan_text(&in, "[") || !scan_past(&in, "]", &name) || !name.size)
        return (struct span){0};
    const bool has_pid = is_ascii_letter(name.data[0]) && last_offset_of(name, ':') != SIZE_MAX &&
                         last_offset_of(name, '.') == SIZE_MAX;
    return has_pid || span_starts_with(name, "pod/") || scan_text(&in, "<std") ? name
                                                                               : (struct span){0};
}

uint64_t line_source(struct span line)
{
    const struct span head = span_slice(line, 0, LONGEST_PREFIX);
    struct span name = leading_name(head);
    if (!name.size)
        name = tag_with_pid(head);
    return name.size ? hash_bytes(name) | 1 : 0;
}

uint64_t prefix_shape(struct span prefix)
{
    uint64_t shape = 0;
    for (size_t i = 0; i < prefix.size; i++)
        if (is_ascii_letter(prefix.data[i]))
            shape = hash_mix(shape, prefix.data[i]);
    return shape;
}

struct span without_docker_wrapper(struct span line, struct arena *arena)
{
    if (!span_starts_with(line, "{\"log\":\""))
        return line;
    json_t *entry = json_loadb((const char *)line.data, line.size, 0, NULL);
    const char *text = json_string_value(json_object_get(entry, "log"));
    /* Where several lines were joined, the forms look for the escapes. */
    const size_t size = text ? strcspn(text, "\r\n") : 0;
    if (text && !text[size + strspn(text + size, "\r\n")])
        line = (struct span){(const uint8_t *)arena_string(arena, text), size};
    json_decref(entry);
    return line;
}
