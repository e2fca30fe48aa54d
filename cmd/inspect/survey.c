#include "cmd/inspect/survey.h"

enum { LOOKUPS_TIMED = 10000 };

const char *path_within(const char *path, const char *directory)
{
    const size_t length = strlen(directory);
    return length && strncmp(path, directory, length) == 0 && path[length] == '/'
               ? path + length + 1
               : path;
}

struct share share_of(range_array *parts, range_array *whole)
{
    struct share share = {0};
    ranges_normalize(parts);
    ranges_normalize(whole);
    array_each (range, whole) {
        share.whole += range->end - range->start;
        for (size_t i = MAX(array_count_up_to(parts, range->start), 1) - 1;
             i < parts->count && parts->items[i].start < range->end; i++)
            if (parts->items[i].end > range->start)
                share.part +=
                    MIN(parts->items[i].end, range->end) - MAX(parts->items[i].start, range->start);
    }
    return share;
}

void survey_note_compiler(struct survey *survey, const char *producer, uint64_t units)
{
    const char *flags = strstr(producer, " -") ?: strchr(producer, 0);
    const struct span name = span_slice(span_of_string(producer), 0, (size_t)(flags - producer));
    array_each (known, &survey->compilers) {
        if (span_equal(span_of_string(known->name), name)) {
            known->units += units;
            return;
        }
    }
    array_push(&survey->compilers, (struct compiler){arena_text(&survey->arena, name), units});
}

static void note_compilers_in_comments(struct survey *survey)
{
    struct cursor in = cursor_over(section_all(elf_section(survey->binary->elf, ".comment")));
    while (cursor_left(&in)) {
        const char *comment = cursor_string(&in);
        if (*comment && linker_of_comment(comment) == LINKER_BFD)
            survey_note_compiler(survey, comment, 0);
    }
}

static void check_alignment(struct survey *survey, struct misalignment part)
{
    if (part.alignment > 1 && part.offset % part.alignment)
        array_push(&survey->misaligned, part);
}

static void check_sections(struct survey *survey, const struct elf_file *elf)
{
    if (!elf)
        return;
    const uint8_t word = elf->header.word_size;
    check_alignment(
        survey, (struct misalignment){elf->path, "section table", elf->header.section_table, word});
    array_each (section, &elf->sections) {
        if (section->flags & SHF_ALLOC)
            check_alignment(survey, (struct misalignment){elf->path, section->name,
                                                          section->address, section->alignment});
        else if (section->stored.size)
            check_alignment(survey, (struct misalignment){elf->path, section->name, section->offset,
                                                          section->alignment});
    }
}

static void count_folded(struct survey *survey)
{
    struct record record;
    CLEANUP(folding_deinit) struct folding folding;
    folding_init(&folding, survey->dwarf);
    array_each (entry, &survey->index->entries) {
        if (record_open(entry->record, &survey->index->pool, &record) &&
            (record.flags & RECORD_IS_FOLDED) && record.entry == entry->range.start) {
            survey->folded_places++;
            survey->folded_functions += folding_count_at(&folding, record.entry);
        }
    }
}

static void time_lookups(struct survey *survey)
{
    const index_entry_array *entries = &survey->index->entries;
    scope_array scopes = {0};
    const double start = clock_milliseconds();
    for (uint64_t i = 0; entries->count && i < LOOKUPS_TIMED; i++) {
        const struct range range = entries->items[hash_mix(1, i) % entries->count].range;
        const uint64_t address = range.start + (range.end - range.start) / 2;
        struct record record;
        struct row row;
        if (index_find(survey->index, address, &record) && record_row_at(&record, address, &row))
            record_scopes_at(&record, address, &scopes);
    }
    survey->lookup_microseconds = (clock_milliseconds() - start) * 1000 / LOOKUPS_TIMED;
    array_deinit(&scopes);
}

bool survey_file(struct survey *survey, const char *path, struct error *error)
{
    survey->path = path;
    survey->binary = finder_open_native(session_finder(survey->session), path, error);
    if (!survey->binary)
        return false;
    const double start = clock_milliseconds();
    survey->index = index_create(survey->binary, RECORD_ARGUMENTS);
    index_complete(survey->index);
    survey->index_milliseconds = clock_milliseconds() - start;
    survey->dwarf = index_dwarf(survey->index);
    survey->linker = binary_linker(survey->binary);
    if (survey->dwarf) {
        time_lookups(survey);
        survey_units(survey);
        survey_debug_tables(survey);
        count_folded(survey);
        survey_libdw(survey);
    }
    if (!survey->compilers.count)
        note_compilers_in_comments(survey);
    survey_cfi(survey);
    binary_verify(survey->binary);
    check_sections(survey, survey->binary->elf);
    check_sections(survey, survey->binary->debug);
    return true;
}

void survey_deinit(struct survey *survey)
{
    if (survey->index)
        index_destroy(survey->index);
    array_deinit(&survey->compilers);
    array_deinit(&survey->misaligned);
    array_deinit(&survey->functions);
    map_deinit(&survey->unit_names);
    arena_deinit(&survey->arena);
    session_release(survey->session);
}
