#include "cmd/engine/cause/finding.h"

#include "core/base/text.h"

struct finding finding_for(const struct crash_facts *facts, const char *recogniser)
{
    return (struct finding){&facts->program->arena,
                            {.recogniser = recogniser, .detail = span_of_string("")},
                            .first_frame = facts->crashed.first};
}

/* Findings are copied, so parts never change in place. There are only a few. */
static struct cause_part *copy_parts(struct finding *finding, size_t count)
{
    struct cause_parts *parts = &finding->cause.parts;
    struct cause_part *items = arena_allocate(finding->arena, count * sizeof *items);
    for (size_t i = 0; i < parts->count; i++)
        items[i] = parts->items[i];
    *parts = (struct cause_parts){items, count};
    return items;
}

static void add_part(struct finding *finding, struct cause_part part)
{
    const size_t count = finding->cause.parts.count;
    copy_parts(finding, count + 1)[count] = part;
}

PRINTF_LIKE(4, 0)
static void add_formatted(struct finding *finding, enum part_type type, const char *stand_in,
                          const char *format, va_list arguments)
{
    AUTO_BUFFER text = {0};
    buffer_vformat(&text, format, arguments);
    if (text.size)
        add_part(finding,
                 (struct cause_part){.type = type,
                                     .text = arena_printable(finding->arena, buffer_span(&text)),
                                     .stand_in = stand_in});
}

bool conclude(struct finding *finding, enum cause_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_formatted(finding, PART_CONSTANT, NULL, format, arguments);
    va_end(arguments);
    finding->cause.kind = kind;
    return true;
}

void add_constant(struct finding *finding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_formatted(finding, PART_CONSTANT, NULL, format, arguments);
    va_end(arguments);
}

void add_number(struct finding *finding, const char *stand_in, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_formatted(finding, PART_NUMBER, stand_in, format, arguments);
    va_end(arguments);
}

static void append_as_line(struct span message, struct buffer *out)
{
    const bool is_cut = message.size > LONGEST_MESSAGE;
    while (message.size && message.data[message.size - 1] == '\n')
        message.size--;
    for (size_t i = 0; i < MIN(message.size, LONGEST_MESSAGE); i++)
        buffer_byte(out, message.data[i] == '\n' ? ' ' : message.data[i]);
    if (is_cut)
        buffer_string(out, "...");
}

static const char *printable_line(struct arena *arena, struct span message)
{
    AUTO_BUFFER line = {0};
    append_as_line(message, &line);
    return arena_printable(arena, buffer_span(&line));
}

bool quote(struct finding *finding, enum part_type type, struct span message, const char *stand_in)
{
    struct cause_part part = {type, .is_quote = true,
                              .text = printable_line(finding->arena, message)};
    if (stand_in)
        part.stand_in = printable_line(finding->arena, span_of_string(stand_in));
    if (*part.text || stand_in)
        add_part(finding, part);
    return *part.text;
}

bool quote_constant(struct finding *finding, const char *message)
{
    return quote(finding, PART_CONSTANT, span_of_string(message), NULL);
}

const char *read_message(const struct crash_facts *facts, uint64_t address, uint64_t size)
{
    AUTO_BUFFER message = {0};
    AUTO_BUFFER line = {0};
    if (process_read_string(facts->process, address, MIN(size, LONGEST_MESSAGE + 1), &message))
        append_as_line(buffer_span(&message), &line);
    return arena_text(&facts->program->arena, buffer_span(&line));
}

void quote_memory(const struct crash_facts *facts, struct finding *finding, uint64_t address,
                  uint64_t size)
{
    if (address)
        quote(finding, PART_TEXT, span_of_string(read_message(facts, address, size)), HIDDEN_TEXT);
}

bool has_message(const struct finding *finding)
{
    array_each (part, &finding->cause.parts)
        if (part->is_quote && *part->text)
            return true;
    return false;
}

void set_detail(struct finding *finding, struct span detail)
{
    finding->cause.detail =
        (struct span){(const uint8_t *)arena_text(finding->arena, detail), detail.size};
}

void set_detail_to_functions(struct finding *finding, string_array *names)
{
    AUTO_BUFFER detail = {0};
    array_sort(names, compare_strings);
    array_each (name, names)
        if (name == names->items || compare_strings(name, name - 1))
            buffer_format(&detail, "%s%s", name == names->items ? "" : ", ", *name);
    array_deinit(names);
    set_detail(finding, buffer_span(&detail));
    finding->cause.detail_names_place = true;
}

bool is_by_assertion_helper(const struct finding *finding)
{
    return strcmp(finding->cause.recogniser ?: "", ASSERTION_HELPER) == 0;
}

bool is_by_deliberate_fault(const struct finding *finding)
{
    return strcmp(finding->cause.recogniser ?: "", DELIBERATE_FAULT) == 0;
}
