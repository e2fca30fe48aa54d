/* What libdw resolves of the functions and lines that our own index has. It is asked in the way
 * that eu-stack and systemd-coredump ask: libdwfl for the unit, and then its scopes or its lines.
 */
#include <dwarf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cmd/inspect/survey.h"
#include "core/base/child.h"
#include "dwarf/info/die.h"
#include "dwarf/info/unit_ranges.h"
#include "dwarf/libdw.h"

/* libdw walks a whole unit for each function, so the larger the DWARF, the fewer are asked. */
enum { MOST_FUNCTIONS = 2000, FEWEST_FUNCTIONS = 50, FUNCTIONS_TIMES_MEGABYTES = 10000 };
enum { SLOW_TO_INFLATE = 1000000 };

struct inquiry {
    const struct survey *survey;
    const struct libdw *dw;
    Dwfl_Module *module;
    Dwarf *dwarf; /* NULL if libdw cannot open it */
    struct libdw_survey result;
};

static bool has_zstd(const struct elf_file *elf)
{
    array_each (section, &elf->sections)
        if (section->compression == COMPRESSION_ZSTD)
            return true;
    return false;
}

static bool is_from_gcc_lto(struct unit *unit)
{
    struct die root;
    return die_read_root(unit, &root) && strstr(die_string(&root, AT_PRODUCER) ?: "", "GNU GIMPLE");
}

static enum libdw_gap gap_at(const struct inquiry *inquiry, uint64_t address, bool is_function)
{
    const struct survey *survey = inquiry->survey;
    const struct binary *binary = survey->binary;
    struct unit *unit = dwarf_unit_at(survey->dwarf, address, SEARCH_ALL_UNITS);
    Dwarf_Die root;
    if (!inquiry->dwarf)
        return has_zstd(binary->debug ?: binary->elf) ? GAP_ZSTD : GAP_OTHER;
    if (!inquiry->dw->dwarf_addrdie(inquiry->dwarf, address, &root) &&
        survey->aranges.code.part < MAX(survey->aranges.code.whole, 1))
        return GAP_ARANGES;
    if (address < survey->discarded.overlap_end)
        return GAP_DISCARDED;
    if (is_function && unit && unit_contents(unit) != unit)
        return GAP_SPLIT;
    if (is_function && binary->alt && elf_section(binary->alt, ".debug_sup"))
        return GAP_SUPPLEMENT;
    return is_function && unit && is_from_gcc_lto(unit) ? GAP_LTO : GAP_OTHER;
}

static void count(struct inquiry *inquiry, struct share *share, uint64_t address, bool is_resolved)
{
    share->whole++;
    share->part += is_resolved;
    if (is_resolved)
        return;
    const bool is_function = share == &inquiry->result.functions;
    struct libdw_misses *misses = &inquiry->result.misses[gap_at(inquiry, address, is_function)];
    if (!misses->functions && !misses->lines)
        misses->example = address;
    misses->functions += is_function;
    misses->lines += !is_function;
}

static const char *name_of(const struct libdw *dw, Dwarf_Die *function)
{
    Dwarf_Attribute name;
    return dw->dwarf_formstring(dw->dwarf_attr_integrate(function, DW_AT_linkage_name, &name)
        ?: dw->dwarf_attr_integrate(function, DW_AT_MIPS_linkage_name, &name)
        ?: dw->dwarf_attr_integrate(function, DW_AT_name, &name));
}

/* The innermost function, inlined or not. NULL if libdw finds none. */
static const char *function_at(const struct inquiry *inquiry, uint64_t address)
{
    const struct libdw *dw = inquiry->dw;
    Dwarf_Addr bias;
    Dwarf_Die *unit = dw->dwfl_module_addrdie(inquiry->module, address, &bias), *scopes = NULL;
    const int depth = unit ? dw->dwarf_getscopes(unit, address - bias, &scopes) : 0;
    const char *name = NULL;
    for (int i = 0; i < depth && !name; i++)
        if (dw->dwarf_tag(&scopes[i]) == DW_TAG_subprogram ||
            dw->dwarf_tag(&scopes[i]) == DW_TAG_inlined_subroutine)
            name = name_of(dw, &scopes[i]);
    free(scopes);
    return name;
}

/* Of folded functions, any name and any line is as good as ours. */
static void ask_function(struct inquiry *inquiry, const struct record *record, uint64_t address)
{
    const char *name = function_at(inquiry, address);
    bool is_resolved = name && (record->flags & RECORD_IS_FOLDED), is_named = false;
    scope_array scopes = {0};
    record_scopes_at(record, address, &scopes);
    array_each (scope, &scopes) {
        const char *ours = scope->origin ? origin_get(record->pool, scope->origin).symbol : NULL;
        is_named |= ours && *ours;
        is_resolved |= name && ours && strcmp(name, ours) == 0;
    }
    array_deinit(&scopes);
    if (is_named)
        count(inquiry, &inquiry->result.functions, address, is_resolved);
}

static void ask_line(struct inquiry *inquiry, const struct record *record, uint64_t address)
{
    struct row row;
    if (!record_row_at(record, address, &row) || row.address != address || !row.covering.line)
        return;
    int line = 0;
    Dwfl_Line *found = inquiry->dw->dwfl_module_getsrc(inquiry->module, address);
    if (found)
        inquiry->dw->dwfl_lineinfo(found, NULL, &line, NULL, NULL, NULL);
    count(inquiry, &inquiry->result.lines, address,
          (uint32_t)line == row.covering.line ||
              (line && ((uint32_t)line == row.chosen.line || (record->flags & RECORD_IS_FOLDED))));
}

static void ask_about(struct inquiry *inquiry, struct range code)
{
    struct record record;
    if (!index_find(inquiry->survey->index, code.start, &record))
        return;
    ask_function(inquiry, &record, code.start + (code.end - code.start) / 2);
    u64_array addresses = {0};
    record_list_boundaries(&record, &addresses);
    array_sort_by_key(&addresses);
    array_each (address, &addresses)
        if (range_holds(code, *address) && (address == addresses.items || address[-1] != *address))
            ask_line(inquiry, &record, *address);
    array_deinit(&addresses);
}

/* libdw is given the files that we found, so it has nothing to search for or to download. */
static int find_nothing(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                        const char *file, const char *link, GElf_Word crc, char **found)
{
    (void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)crc,
        (void)found;
    return -1;
}

static bool put(int file, uint64_t offset, struct span bytes)
{
    return pwrite(file, bytes.data, bytes.size, (off_t)offset) == (ssize_t)bytes.size;
}

/* libdw would take as long to inflate a large file as we take to index it. Every version reads
 * zlib, so it gets a copy with what we have inflated already. Returns -1 if there is no copy. */
static int open_inflated(const struct elf_file *elf)
{
    const int file = memfd_create("inflated", 0);
    uint64_t end = elf->bytes.size;
    bool is_whole = elf->header.word_size == 8 && put(file, 0, elf->bytes);
    array_each (section, &elf->sections) {
        if (!is_whole || !(section->flags & SHF_COMPRESSED) ||
            section->compression != COMPRESSION_ZLIB)
            continue;
        const struct span contents = section_all(section);
        const Elf64_Shdr header = {section->name_offset,
                                   section->type,
                                   section->flags & ~(uint64_t)SHF_COMPRESSED,
                                   .sh_offset = end,
                                   .sh_size = contents.size,
                                   .sh_addralign = 1};
        const uint64_t place =
            elf->header.section_table + (uint64_t)(section - elf->sections.items) * sizeof header;
        is_whole = contents.size == section->size && put(file, end, contents) &&
                   put(file, place, (struct span){(const uint8_t *)&header, sizeof header});
        end += contents.size;
    }
    if (!is_whole)
        close(file);
    return is_whole ? file : -1;
}

static void open_module(struct inquiry *inquiry)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_nothing};
    const struct libdw *dw = inquiry->dw;
    const struct binary *binary = inquiry->survey->binary;
    const struct elf_file *elf = binary->debug ?: binary->elf;
    Dwfl *dwfl = dw->dwfl_begin(&callbacks);
    Dwarf_Addr bias;
    const struct section *info = inquiry->survey->dwarf->main.info.section;
    const int copy = info->inflater && info->size > SLOW_TO_INFLATE ? open_inflated(elf) : -1;
    inquiry->module = dw->dwfl_report_elf(dwfl, "", elf->path, copy, 0, true);
    dw->dwfl_report_end(dwfl, NULL, NULL);
    inquiry->dwarf = dw->dwfl_module_getdwarf(inquiry->module, &bias);
    if (inquiry->dwarf && binary->alt && elf_section(elf, ".gnu_debugaltlink"))
        dw->dwarf_setalt(inquiry->dwarf,
                         dw->dwarf_begin(open(binary->alt->path, O_RDONLY), DWARF_C_READ));
}

/* The functions are in the order of their hashes, so the first ones are a fair sample, and nearly
 * the same one in another link. */
static void inquire(const void *context, struct buffer *answer)
{
    const struct survey *survey = context;
    struct inquiry inquiry = {survey, libdw(), .result = survey->libdw};
    open_module(&inquiry);
    for (size_t i = 0; i < survey->libdw.sample_size; i++)
        ask_about(&inquiry, survey->functions.items[i].ranges[0]);
    buffer_append(answer, (struct span){(const uint8_t *)&inquiry.result, sizeof inquiry.result});
}

void survey_libdw(struct survey *survey)
{
    struct libdw_survey *result = &survey->libdw;
    if (!libdw()) {
        result->problem = "is not installed";
        return;
    }
    const uint64_t size = survey->dwarf->main.info.section->size, megabytes = size / 1000000;
    const uint64_t affordable =
        MAX(FUNCTIONS_TIMES_MEGABYTES / MAX(megabytes, 1), FEWEST_FUNCTIONS);
    result->version = libdw()->dwfl_version(NULL);
    result->sample_size = MIN(survey->functions.count, MIN(affordable, MOST_FUNCTIONS));
    const struct child_limits limits = {(uint32_t)(20 + megabytes / 2),
                                        .megabytes = (uint32_t)(1000 + 10 * megabytes)};
    AUTO_BUFFER answer = {0};
    AUTO_ERROR error = {0};
    if (!child_ask(limits, inquire, survey, &answer, &error) || answer.size != sizeof *result)
        result->problem = arena_format(&survey->arena, "%s", error.message ?: "gave no answer");
    else
        memcpy(result, answer.data, sizeof *result);
}
