#include "cmd/engine/cause/check_record.h"

#include <ctype.h>

#include "core/base/text.h"

enum origin_of_text origin_of_text(const struct crash_facts *facts, const char *text)
{
    CLEANUP(map_deinit) struct map searched = {0};
    enum origin_of_text origin = WAS_FORMATTED;
    const struct frame *frames = facts->crashed.frames.items;
    const size_t count = facts->crashed.frames.count;
    /* The library that aborted seldom has the text, so its callers' files are searched first. */
    size_t first = 0;
    while (first < count && frames[first].info->module == frames[0].info->module)
        first++;
    for (size_t i = 0; i < count; i++) {
        const struct module *module = frames[(first + i) % count].info->module;
        if (!module || module->is_vdso || module->is_generated ||
            map_get(&searched, (uintptr_t)module).number)
            continue;
        map_put_number(&searched, (uintptr_t)module, 1);
        const struct section *section =
            module->binary ? elf_section(module->binary->elf, ".rodata") : NULL;
        const struct span constants =
            section ? elf_bytes_at(module->binary->elf, section->address) : (struct span){0};
        if (!constants.size)
            origin = MAY_BE_EITHER;
        else if (memmem(constants.data, constants.size, text, strlen(text) + 1))
            return IS_CONSTANT;
    }
    return origin;
}

void set_record(struct finding *finding, struct span file, uint64_t line)
{
    if (file.size && line && line <= UINT32_MAX)
        finding->record =
            (struct check_record){arena_printable(finding->arena, file), .line = (uint32_t)line};
}

/* A frame in that file saves the search for the constant. */
static bool is_known_file(const struct crash_facts *facts, const char *file)
{
    array_each (frame, &facts->crashed.frames) {
        const char *path = frame->location->file ?: "";
        if (strlen(path) >= strlen(file) && strcmp(strchr(path, 0) - strlen(file), file) == 0)
            return true;
    }
    return origin_of_text(facts, file) == IS_CONSTANT;
}

void record_from_message(const struct crash_facts *facts, const char *message,
                         const char *separator, struct finding *out)
{
    for (const char *end = message; (end = strstr(end, separator)); end++) {
        const char *number = end + strlen(separator), *start = end;
        while (start > message && !strchr(": [", start[-1]))
            start--;
        char *rest;
        const uint64_t line = strtoull(number, &rest, 10);
        const char *dot = memrchr(start, '.', (size_t)(end - start));
        /* Neither a time of day nor an address is a file. */
        if (!isdigit((unsigned char)*number) || !strchr(":]", *rest) || !dot ||
            !isalpha((unsigned char)dot[1]))
            continue;
        AUTO_FREE char *file = string_format("%.*s", (int)(end - start), start);
        if (is_known_file(facts, file))
            set_record(out, span_of_string(file), line);
        return;
    }
}
