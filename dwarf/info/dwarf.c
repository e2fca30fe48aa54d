#include "dwarf/info/dwarf.h"

#include <stdio.h>

#include "dwarf/info/landmarks.h"

static struct section *debug_section(const struct dwarf_file *file, const char *part)
{
    char name[32];
    snprintf(name, sizeof name, ".debug_%s%s", part, file->is_split ? ".dwo" : "");
    return elf_section(file->elf, name);
}

/* A DIE's key is its offset, with a number for its section above this bit. */
enum { KEY_SECTION_SHIFT = 40 };

void dwarf_file_init(struct dwarf_file *file, struct dwarf *dwarf, struct elf_file *elf)
{
    const bool is_split = file != &dwarf->main && file != &dwarf->alt;
    uint64_t number = 0;
    if (file == &dwarf->alt)
        number = 1;
    else if (is_split)
        number = 2 + dwarf->split_files.count;
    *file = (struct dwarf_file){.dwarf = dwarf, .elf = elf, .is_split = is_split};
    file->info = (struct unit_section){file, debug_section(file, "info"),
                                       .key_base = (number * 2) << KEY_SECTION_SHIFT};
    file->types = (struct unit_section){file, debug_section(file, "types"),
                                        .key_base = (number * 2 + 1) << KEY_SECTION_SHIFT};
    file->abbrev = debug_section(file, "abbrev");
    file->str = debug_section(file, "str");
    file->str_offsets = debug_section(file, "str_offsets");
    file->line = debug_section(file, "line");
    file->line_str = debug_section(file, "line_str");
    file->addr = debug_section(file, "addr");
    file->ranges = debug_section(file, "ranges");
    file->rnglists = debug_section(file, "rnglists");
    file->loc = debug_section(file, "loc");
    file->loclists = debug_section(file, "loclists");
    file->macro = debug_section(file, "macro");
    file->macinfo = debug_section(file, "macinfo");
}

static void dwarf_file_deinit(struct dwarf_file *file)
{
    array_deinit(&file->info.starts);
    array_deinit(&file->types.starts);
    map_destroy_values(&file->abbreviations, free);
    map_deinit(&file->signatures);
}

struct dwarf *dwarf_create(struct binary *binary)
{
    struct elf_file *elf = binary_dwarf_file(binary);
    if (!elf)
        return NULL;
    struct dwarf *dwarf = allocate_zeroed(1, sizeof *dwarf);
    *dwarf = (struct dwarf){.binary = binary,
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .search_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};
    elf_code_ranges(elf, &dwarf->code);
    array_each (range, &dwarf->code)
        if (range->end - range->start > dwarf->largest_code.end - dwarf->largest_code.start)
            dwarf->largest_code = *range;
    dwarf_file_init(&dwarf->main, dwarf, elf);
    dwarf_file_init(&dwarf->alt, dwarf, binary->alt);
    landmarks_offer(dwarf);
    return dwarf;
}

void dwarf_destroy(struct dwarf *dwarf)
{
    if (!dwarf)
        return;
    landmarks_withdraw(dwarf);
    array_each (unit, &dwarf->units) {
        array_deinit(&(*unit)->ranges);
        free(*unit);
    }
    array_each (file, &dwarf->split_files) {
        dwarf_file_deinit(*file);
        elf_close((*file)->elf);
        free(*file);
    }
    dwarf_file_deinit(&dwarf->main);
    dwarf_file_deinit(&dwarf->alt);
    array_deinit(&dwarf->units);
    array_deinit(&dwarf->split_files);
    array_deinit(&dwarf->dwo_searches);
    array_deinit(&dwarf->hinted);
    array_deinit(&dwarf->hinted_for);
    array_deinit(&dwarf->scanned);
    array_deinit(&dwarf->code);
    free(dwarf);
}

bool dwarf_is_live(const struct dwarf *dwarf, uint64_t address)
{
    /* This runs for every range that is read, and nearly all lie in the largest section. */
    return (address || dwarf->main.elf->uses_address_zero) &&
           (range_holds(dwarf->largest_code, address) || sorted_ranges_find(&dwarf->code, address));
}
