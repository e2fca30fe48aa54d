#include "cmd/engine/lookup/written_using.h"

#include "cmd/engine/source.h"
#include "core/base/brackets.h"
#include "core/base/lines.h"
#include "index/names/key.h"

static size_t span_offset_of(struct span text, const char *part)
{
    const uint8_t *hit = text.size ? memmem(text.data, text.size, part, strlen(part)) : NULL;
    return hit ? (size_t)(hit - text.data) : text.size;
}

/* `statement` is without its semicolon. An alias, with =, is in DWARF as a typedef. */
static void add_statement(struct span statement, uint32_t line, struct arena *arena,
                          written_using_array *out)
{
    const size_t start = span_offset_of(statement, "using ");
    if (start == statement.size || (start && is_name_character((char)statement.data[start - 1])) ||
        span_offset_of(statement, "=") < statement.size)
        return;
    const char *name =
        arena_text(arena, span_slice(statement, start + strlen("using "), UINT64_MAX));
    const bool is_directive = starts_with(name, "namespace ");
    name += is_directive ? strlen("namespace ") : 0;
    array_push(out, (struct written_using){name + strspn(name, " "), line, is_directive});
}

void list_written_usings(struct span text, struct arena *arena, written_using_array *out)
{
    struct line_reader reader = {0};
    for (struct span line; line_next(&reader, text, true, &line);) {
        line.size = span_offset_of(line, "//");
        for (size_t end; (end = span_offset_of(line, ";")) < line.size;
             line = span_slice(line, end + 1, UINT64_MAX))
            add_statement(span_slice(line, 0, end), (uint32_t)reader.number, arena, out);
    }
}

const written_using_array *usings_in_source(const struct name_scope *scope)
{
    struct program *program = scope->context->program;
    const struct source_location *location = scope->frame->location;
    const uint64_t slot = hash_mix(hash_bytes(span_of_string(location->full_path ?: "")),
                                   ~(uintptr_t)scope->frame->info->module);
    written_using_array *known = map_get(&program->names, slot).pointer;
    if (known)
        return known;
    written_using_array found = {0};
    AUTO_SOURCE source = {0};
    AUTO_ERROR error = {0};
    if (location->file && source_read(location, &source, &error) &&
        !source_is_newer(&source, location))
        list_written_usings(buffer_span(&source.text), &program->arena, &found);
    known = arena_new(&program->arena, written_using_array);
    known->items = arena_copy(&program->arena, found.items, found.count * sizeof *found.items);
    known->count = found.count;
    array_deinit(&found);
    map_put_pointer(&program->names, slot, known);
    return known;
}

bool using_ends_in(const struct written_using *using, const char *last_part)
{
    return span_equal(name_identifier(name_last_part(using->name)), span_of_string(last_part));
}
