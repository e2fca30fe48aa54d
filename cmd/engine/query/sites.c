/* The sites of a name, and of a source file. */
#include "cmd/engine/site.h"

#include "cmd/engine/lookup/function_name.h"
#include "cmd/engine/query/symbols.h"
#include "cmd/engine/value/globals.h"
#include "core/base/parallel.h"
#include "core/elf/demangle.h"
#include "dwarf/info/functions.h"
#include "dwarf/info/lists.h"
#include "dwarf/info/unit_walk.h"
#include "dwarf/line/table.h"
#include "index/file_units.h"
#include "index/names/hints.h"
#include "index/sweep.h"

struct search {
    struct program *program;
    const struct site_query *query;
    struct span identifier; /* that the name's last part starts with */
    struct arena *arena;
    site_array *out;
    struct module *module;
    struct parents parents;
    bool takes_declarations;
};

static bool path_ends_in(const char *path, const char *name)
{
    const size_t length = strlen(path ?: ""), wanted = strlen(name);
    return path && wanted <= length && strcmp(path + length - wanted, name) == 0 &&
           (wanted == length || (*name != '/' && path[length - wanted - 1] == '/'));
}

bool location_is_in_file(const struct source_location *location, const char *name)
{
    return path_ends_in(location->file, name) || path_ends_in(location->full_path, name);
}

static struct dwarf *dwarf_of(struct program *program, struct module *module)
{
    struct index *index = program_index(program, module);
    return index ? index_dwarf(index) : NULL;
}

static struct source_location location_in(const struct module *module, const char *file,
                                          const char *full_path, struct arena *arena)
{
    return (struct source_location){.file = arena_string(arena, file),
                                    .full_path = arena_string(arena, full_path),
                                    .module = module->path,
                                    .built_at = module->binary->elf->mapping.status.st_mtime};
}

struct source_location die_declared_at(const struct module *module, const struct die *die,
                                       struct arena *arena)
{
    struct die of_file, of_line;
    const struct die *file = die_inherit(die, AT_DECL_FILE, &of_file);
    const struct die *line = die_inherit(die, AT_DECL_LINE, &of_line);
    struct source_location location = {0};
    if (!file || !line)
        return location;
    struct line_table table;
    AUTO_BUFFER shown = {0};
    AUTO_BUFFER full = {0};
    line_table_init(&table, file->unit);
    if (line_file_paths(&table, die_number(file, AT_DECL_FILE), &shown, &full)) {
        location = location_in(module, buffer_text(&shown), buffer_text(&full), arena);
        location.line = (uint32_t)die_number(line, AT_DECL_LINE);
    }
    line_table_deinit(&table);
    return location;
}

static struct source_location declared_at(const struct search *search, const struct die *die)
{
    return die_declared_at(search->module, die, search->arena);
}

static struct site site_of_code(const struct search *search, uint64_t address)
{
    address += search->module->bias;
    return (struct site){pc_info_at(search->program, address, false)->levels[0].location, address,
                         SITE_FUNCTION};
}

static void add(struct search *search, struct site site, const char *name)
{
    site.location.function = arena_string(search->arena, name);
    array_push(search->out, site);
}

static void add_labels(struct search *search, const struct die *function)
{
    const uint64_t end = die_skip(function->unit, function->offset);
    const char *wanted = search->query->label;
    struct die die;
    for (uint64_t at = function->next; at < end && die_read(function->unit, at, &die);
         at = die.next) {
        uint64_t address;
        if (die.tag == DW_TAG_label && die_address(&die, AT_LOW_PC, &address) &&
            strcmp(die_inherited_string(&die, AT_NAME) ?: "", wanted) == 0)
            add(search,
                (struct site){declared_at(search, &die), address + search->module->bias,
                              SITE_LABEL},
                wanted);
    }
}

/* Only a symbol has the parameters in one text, and gcc names that of no static function. */
static void append_whole_name(struct search *search, const struct die *die, uint64_t entry,
                              struct buffer *out)
{
    const char *mangled = die_inherited_string(die, AT_LINKAGE_NAME);
    struct symbol symbol;
    if (!mangled && die->tag == DW_TAG_subprogram &&
        symbols_at(binary_symbols(search->module->binary), entry, &symbol) &&
        symbol.address == entry && !strchr(symbol.name, '.'))
        mangled = symbol.name;
    if (entry && language_is_cxx(die->unit->language) && mangled && is_mangled_cxx(mangled))
        demangle(mangled, NAME_AS_DEFINED, out);
    else if (language_is_fortran(die->unit->language))
        append_fortran_name(&search->parents, die, out);
    else
        append_qualified_name(&search->parents, die, out);
}

static bool has_linkage_name(const struct die *die, const char *name)
{
    return strcmp(die_inherited_string(die, AT_LINKAGE_NAME) ?: "", name) == 0;
}

static bool may_match(const struct search *search, const struct die *die)
{
    const char *name = die_inherited_string(die, AT_NAME);
    return (name && span_equal(name_identifier(span_of_string(name)), search->identifier)) ||
           has_linkage_name(die, search->query->name);
}

static bool matches(struct search *search, const struct die *die, uint64_t entry,
                    struct buffer *name)
{
    const struct site_query *query = search->query;
    append_whole_name(search, die, entry, name);
    if (!function_name_matches(buffer_text(name), query->name, query->is_qualified) &&
        !has_linkage_name(die, query->name))
        return false;
    if (!query->file)
        return true;
    struct source_location location = declared_at(search, die);
    if (!location.file && entry)
        location = site_of_code(search, entry).location;
    return location_is_in_file(&location, query->file);
}

static void consider_function(struct search *search, const struct die *die)
{
    range_array ranges = {0};
    AUTO_BUFFER name = {0};
    die_ranges(die, &ranges);
    if (ranges.count && matches(search, die, ranges.items[0].start, &name)) {
        if (search->query->label)
            add_labels(search, die);
        else
            add(search, site_of_code(search, ranges.items[0].start), buffer_text(&name));
    }
    array_deinit(&ranges);
}

static void consider_declaration(struct search *search, const struct die *die)
{
    AUTO_BUFFER name = {0};
    if (die_has(die, AT_DECLARATION) || die_is_local(&search->parents, die) ||
        !matches(search, die, 0, &name))
        return;
    struct site site = {declared_at(search, die), .kind = SITE_DECLARATION};
    struct cursor in = cursor_over(die_block(die, AT_LOCATION));
    if (cursor_left(&in) == 1U + die->unit->address_size && cursor_u8(&in) == DW_OP_addr)
        site.address = cursor_uint(&in, die->unit->address_size) + search->module->bias;
    if (site.location.file)
        add(search, site, buffer_text(&name));
}

static bool is_declared_name(uint16_t tag, uint16_t language)
{
    return tag == DW_TAG_variable || (language_is_cxx(language) &&
                                      (tag == DW_TAG_class_type || tag == DW_TAG_structure_type ||
                                       tag == DW_TAG_union_type || tag == DW_TAG_enumeration_type));
}

static bool is_code(const struct die_outline *outline)
{
    return outline_is_function_with_code(outline) || outline->tag == DW_TAG_inlined_subroutine;
}

/* Moves `*at` past the unit's next DIE that may be of the name. */
static bool next_candidate(const struct search *search, struct unit *unit, uint64_t *at,
                           struct die *die)
{
    struct die_outline outline;
    while (*at < unit->end && die_outline(unit, *at, &outline)) {
        const uint64_t offset = *at;
        const bool is_wanted = is_code(&outline) || (search->takes_declarations &&
                                                     is_declared_name(outline.tag, unit->language));
        *at = outline.next;
        if (is_wanted && die_read(unit, offset, die) && may_match(search, die))
            return true;
    }
    return false;
}

static void search_unit(struct search *search, struct unit *unit)
{
    struct die die;
    unit = unit_contents(unit);
    for (uint64_t at = unit->root_offset; next_candidate(search, unit, &at, &die);)
        if (is_declared_name(die.tag, unit->language))
            consider_declaration(search, &die);
        else
            consider_function(search, &die);
    parents_deinit(&search->parents);
    search->parents = (struct parents){0};
}

static void add_symbol(struct search *search, const struct symbol *symbol, struct map *searched)
{
    const struct site_query *query = search->query;
    AUTO_BUFFER name = {0};
    AUTO_FREE char *bare = symbol_without_version(symbol->name);
    demangle(bare, NAME_AS_DEFINED, &name);
    if (strcmp(bare, query->name) != 0 &&
        !function_name_matches(buffer_text(&name), query->name, query->is_qualified))
        return;
    struct dwarf *dwarf = dwarf_of(search->program, search->module);
    struct unit *unit = dwarf ? dwarf_unit_at(dwarf, symbol->address, SEARCH_ALL_UNITS) : NULL;
    if (unit && !map_get(searched, (uintptr_t)unit).number) {
        map_put_number(searched, (uintptr_t)unit, 1);
        search_unit(search, unit);
    }
    /* It may be an alias, or have no entry. If it has one, this is a repeat, which is dropped. */
    const struct site site = site_of_code(search, symbol->address);
    if (!query->label && (!query->file || location_is_in_file(&site.location, query->file)))
        add(search, site, buffer_text(&name));
}

static void search_symbols(struct search *search)
{
    struct binary *binary = module_binary(&search->program->process, search->module);
    if (!binary)
        return;
    keyed_symbol_array candidates = {0};
    struct map searched = {0};
    struct symbol symbol;
    symbols_ending_in(binary, name_last_part(search->query->name), &candidates);
    array_each (each, &candidates) {
        symbol = symbols_get(binary_symbols(binary), each->number);
        const struct section *section = elf_section_at(binary->elf, symbol.address);
        if (symbol.type != STT_OBJECT && symbol.type != STT_TLS && section &&
            (section->flags & SHF_EXECINSTR))
            add_symbol(search, &symbol, &searched);
    }
    if (is_mangled_cxx(search->query->name) &&
        symbols_named(binary_symbols(binary), search->query->name, &symbol) &&
        symbol.type == STT_FUNC)
        add_symbol(search, &symbol, &searched);
    map_deinit(&searched);
    array_deinit(&candidates);
}

/* All processors find the units that have candidates, and one then reads those. */
struct sifting {
    const struct search *search;
    pthread_mutex_t lock;
    u64_array offsets;
};

static void sift_unit(void *context, struct unit *unit, size_t worker)
{
    (void)worker;
    struct sifting *sifting = context;
    struct unit *contents = unit_contents(unit);
    uint64_t at = contents->root_offset;
    struct die die;
    if (!next_candidate(sifting->search, contents, &at, &die))
        return;
    pthread_mutex_lock(&sifting->lock);
    array_push(&sifting->offsets, unit->offset);
    pthread_mutex_unlock(&sifting->lock);
}

static bool is_stopped(const void *context)
{
    const struct sifting *sifting = context;
    return program_is_cancelled(sifting->search->program);
}

static void search_all_units(struct search *search)
{
    struct index *plain = program_index(search->program, search->module);
    struct index *detailed = program_detailed_index(search->program, search->module);
    if (!plain || !detailed || !index_may_have_name(plain, detailed, search->query->name))
        return;
    struct dwarf *dwarf = index_dwarf(plain);
    if (!dwarf)
        return;
    struct sifting sifting = {search, .lock = PTHREAD_MUTEX_INITIALIZER};
    sweep_units(
        &(struct sweep){dwarf, sift_unit, is_stopped, &sifting, .worker_count = processor_count()});
    array_sort_by_key(&sifting.offsets);
    array_each (offset, &sifting.offsets)
        if (!is_stopped(&sifting))
            search_unit(search, unit_at(&dwarf->main.info, *offset));
    array_deinit(&sifting.offsets);
}

static int compare_sites(const void *left, const void *right)
{
    const struct site *a = left, *b = right;
    return (!a->location.file - !b->location.file)
               ?: strcmp(a->location.file ?: "", b->location.file ?: "")
               ?: compare_u64(a->location.line, b->location.line)
               ?: compare_u64(a->address, b->address);
}

/* Of those at one address, the first that was found stays. */
static void drop_repeats(site_array *sites)
{
    struct map seen = {0};
    size_t kept = 0;
    array_each (site, sites) {
        const uint64_t key =
            hash_mix(hash_mix(hash_bytes(span_of_string(site->location.full_path ?: "")),
                              site->location.line),
                     site->address);
        if (!map_get(&seen, key).number)
            sites->items[kept++] = *site;
        map_put_number(&seen, key, 1);
    }
    sites->count = kept;
    map_deinit(&seen);
}

bool sites_of_name(struct program *program, const struct site_query *query, struct arena *arena,
                   site_array *out, struct error *error)
{
    const struct name_query order = {.program = program};
    until_sound (program) {
        struct search search = {program, query, name_identifier(name_last_part(query->name)), arena,
                                .out = out};
        out->count = 0;
        for (size_t i = 0; (search.module = global_next_module(&order, &i));)
            search_symbols(&search);
        search.takes_declarations = !query->label;
        for (size_t i = 0; !out->count && (search.module = global_next_module(&order, &i));)
            search_all_units(&search);
    }
    drop_repeats(out);
    array_sort(out, compare_sites);
    return question_succeeded(program, NULL, error);
}

/* Other units may claim the same code, where the linker kept one of several copies. */
static uint64_t own_code(const struct module *module, struct unit *unit)
{
    array_each (range, unit_ranges(unit))
        if (dwarf_unit_at(unit->file->dwarf, range->start, SEARCH_ALL_UNITS) == unit)
            return range->start + module->bias;
    return 0;
}

static void add_files(struct search *search, struct unit *unit, struct map *seen)
{
    const char *wanted = search->query->file;
    struct line_table table;
    line_table_init(&table, unit_contents(unit));
    for (size_t i = 0; i < table.files.count; i++) {
        AUTO_BUFFER shown = {0};
        AUTO_BUFFER full = {0};
        if ((wanted &&
             strcmp(path_basename(line_file_name(&table, i) ?: ""), path_basename(wanted)) != 0) ||
            !line_file_paths(&table, i, &shown, &full))
            continue;
        const struct source_location paths = {.file = buffer_text(&shown),
                                              .full_path = buffer_text(&full)};
        const uint64_t key = hash_mix(hash_bytes(buffer_span(&full)),
                                      wanted ? (uintptr_t)unit : (uintptr_t)search->module);
        if (map_get(seen, key).number || (wanted && !location_is_in_file(&paths, wanted)))
            continue;
        map_put_number(seen, key, 1);
        array_push(
            search->out,
            (struct site){location_in(search->module, paths.file, paths.full_path, search->arena),
                          wanted ? own_code(search->module, unit) : 0, SITE_LINE});
    }
    line_table_deinit(&table);
}

/* False if the module's index cannot tell which units have the file. */
static bool add_indexed_files(struct search *search, struct map *seen)
{
    struct index *index = program_index(search->program, search->module);
    u64_array offsets = {0};
    if (!index || !search->query->file || !file_units_find(index, search->query->file, &offsets))
        return false;
    struct dwarf *dwarf = offsets.count ? index_dwarf(index) : NULL;
    for (size_t i = 0; dwarf && i < offsets.count && !program_is_cancelled(search->program); i++) {
        struct unit *unit = unit_at(&dwarf->main.info, offsets.items[i]);
        if (unit)
            add_files(search, unit, seen);
    }
    array_deinit(&offsets);
    return true;
}

static void add_files_of_all_units(struct search *search, struct map *seen)
{
    struct dwarf *dwarf = dwarf_of(search->program, search->module);
    if (!dwarf)
        return;
    units_expect_walk(&dwarf->main.info, program_cancel(search->program));
    for (struct unit *unit = unit_from(&dwarf->main.info, 0);
         unit && !program_is_cancelled(search->program); unit = unit_from(unit->home, unit->end))
        if (unit_has_own_names(unit))
            add_files(search, unit, seen);
}

bool sites_of_file(struct program *program, const char *name, struct arena *arena, site_array *out,
                   struct error *error)
{
    const struct name_query order = {.program = program};
    const struct site_query query = {.file = name};
    until_sound (program) {
        struct search search = {program, &query, .arena = arena, .out = out};
        struct map seen = {0};
        out->count = 0;
        for (size_t i = 0; (search.module = global_next_module(&order, &i));)
            if (!add_indexed_files(&search, &seen))
                add_files_of_all_units(&search, &seen);
        map_deinit(&seen);
    }
    return question_succeeded(program, NULL, error);
}
