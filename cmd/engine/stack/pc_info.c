/* From a pc to its frames' names and lines. */
#include "cmd/engine/report/reporter.h"
#include "core/arch/code.h"
#include "core/base/text.h"
#include "core/elf/demangle.h"
#include "index/records/folding.h"

struct index *reporter_index(struct reporter *reporter, struct module *module)
{
    struct binary *binary = module ? module_binary(reporter->process, module) : NULL;
    return binary ? session_index(reporter->crash->session, binary, reporter->detail) : NULL;
}

bool reporter_record(struct reporter *reporter, uint64_t address, struct module **module,
                     struct record *out)
{
    *module = process_module_at(reporter->process, address);
    struct index *index = reporter_index(reporter, *module);
    return index && index_find(index, address - (*module)->bias, out);
}

static const char *keep(struct reporter *reporter, const struct buffer *text)
{
    return arena_printable(&reporter->report->arena, buffer_span(text));
}

static void set_place(struct reporter *reporter, const struct record *record, struct place place,
                      struct spot *spot)
{
    const struct source_file file = source_file_get(record->pool, place.file);
    if (!file.shown || !place.line)
        return;
    spot->file = arena_printable_string(&reporter->report->arena, file.shown);
    spot->full_path = arena_string(&reporter->report->arena, file.full);
    spot->line = place.line;
}

/* A symbol without a size is also the nearest to any nameless function that follows it. */
static bool covers(const struct reporter *reporter, const struct site *site,
                   const struct symbol *symbol)
{
    const uint64_t offset = site->address - symbol->address;
    const struct span code = elf_bytes_at(site->module->binary->elf, symbol->address);
    const struct arch *arch = reporter->process->arch;
    enum { MARGIN = 4 << 10 };
    /* A caller's address lies one byte before the end of its call. */
    return symbol->size || offset >= code.size ||
           code_may_reach(arch, span_slice(code, 0, offset + MARGIN), offset) ||
           code_may_reach(arch, span_slice(code, 0, offset + MARGIN), offset + 1);
}

static void name_by_symbol(struct reporter *reporter, struct site *site, struct spot *spot)
{
    struct binary *binary = site->module ? site->module->binary : NULL;
    struct symbol symbol;
    AUTO_BUFFER name = {0};
    if (binary && binary_plt_stub(binary, site->address, &symbol)) {
        append_symbol_name(symbol.name, &name);
        buffer_string(&name, "@plt");
    } else if (binary && symbols_at(binary_symbols(binary), site->address, &symbol) &&
               covers(reporter, site, &symbol)) {
        append_symbol_name(symbol.name, &name);
    } else {
        return;
    }
    spot->function = keep(reporter, &name);
    site->entry = site->entry ?: symbol.address + site->module->bias;
}

static struct spot spot_in(struct reporter *reporter, const struct module *module)
{
    struct arena *arena = &reporter->report->arena;
    if (!module)
        return (struct spot){0};
    const bool is_library = module != reporter->process->executable && !module->is_vdso;
    const char *library = module->link_name ?: module->path;
    return (struct spot){.module = arena_printable_string(arena, module->path),
                         .library = is_library && *library ? arena_printable_string(arena, library)
                                                           : NULL};
}

const struct spot *trampoline_spot(struct reporter *reporter, uint64_t pc)
{
    const struct spot spot = spot_in(reporter, process_module_at(reporter->process, pc));
    return arena_copy(&reporter->report->arena, &spot, sizeof spot);
}

static void place_innermost(struct reporter *reporter, struct site *site, bool is_return_address)
{
    struct level *level = &site->levels[0];
    const struct origin origin = origin_get(site->record.pool, level->scopes[0].origin);
    struct row row;
    if (!record_row_at(&site->record, site->address, &row))
        return;
    set_place(reporter, &site->record, record_place(&site->record, &row, &origin), &level->spot);
    level->spot.hides_address =
        !is_return_address && row.address == site->address && row.starts_statement;
}

static void add_levels(struct reporter *reporter, struct site *site, struct spot blank)
{
    const struct record *record = &site->record;
    scope_array found = {0};
    record_scopes_at(record, site->address, &found);
    const struct scope *scopes =
        arena_copy(&reporter->arena, found.items, found.count * sizeof *scopes);
    site->levels = arena_allocate(&reporter->report->arena, found.count * sizeof *site->levels);
    for (size_t end = found.count, start = end; start--;) {
        if (start && !scopes[start].origin)
            continue;
        struct level *level = &site->levels[site->level_count++];
        const struct origin origin = origin_get(record->pool, scopes[start].origin);
        AUTO_BUFFER name = {0};
        *level = (struct level){blank, &scopes[start], end - start};
        level->spot.function = origin_append_name(&origin, &name) ? keep(reporter, &name) : NULL;
        level->spot.has_debug_information = scopes[start].origin;
        if (end < found.count) {
            set_place(reporter, record,
                      (struct place){scopes[end].call_file, scopes[end].call_line}, &level->spot);
            level->spot.hides_address = true;
        }
        end = start;
    }
    array_deinit(&found);
}

static void describe(struct reporter *reporter, struct site *site, bool is_return_address)
{
    const struct spot blank = spot_in(reporter, site->module);
    if (site->has_record) {
        add_levels(reporter, site, blank);
        place_innermost(reporter, site, is_return_address);
        site->entry = site->module && site->levels[site->level_count - 1].spot.has_debug_information
                          ? site->record.entry + site->module->bias
                          : 0;
        site->has_call =
            is_return_address && record_call_site(&site->record, site->address + 1, &site->call);
    } else {
        site->level_count = 1;
        site->levels = arena_new(&reporter->report->arena, struct level);
        site->levels[0].spot = blank;
    }
    struct spot *outermost = &site->levels[site->level_count - 1].spot;
    if (!outermost->function)
        name_by_symbol(reporter, site, outermost);
    site->is_main =
        site->has_record && site->module == reporter->process->executable &&
        ((site->record.flags & RECORD_IS_MAIN) || strcmp(outermost->function ?: "", "main") == 0);
}

const struct site *site_at(struct reporter *reporter, uint64_t pc, bool is_return_address)
{
    const uint64_t key = hash_mix(pc, 0) ^ is_return_address;
    struct site *site = map_get(&reporter->sites, key).pointer;
    if (site)
        return site;
    site = arena_new(&reporter->arena, struct site);
    site->has_record =
        reporter_record(reporter, pc - is_return_address, &site->module, &site->record);
    site->address = pc - is_return_address - (site->module ? site->module->bias : 0);
    describe(reporter, site, is_return_address);
    site->levels[site->level_count - 1].spot.is_one_of_several =
        site->has_record ? site->record.flags & RECORD_IS_FOLDED
                         : site->entry && symbols_look_folded(site->module->binary,
                                                              site->entry - site->module->bias);
    map_put_pointer(&reporter->sites, key, site);
    return site;
}

static bool has_symbol(const struct site *site, const char *name)
{
    symbol_array symbols = {0};
    bool found = false;
    symbols_starting_at(binary_symbols(site->module->binary), site->record.entry, &symbols);
    array_each (symbol, &symbols)
        found |= strcmp(symbol->name, name) == 0;
    array_deinit(&symbols);
    return found;
}

static const struct site *site_named(struct reporter *reporter, const struct site *folded,
                                     const char *name, bool is_return_address)
{
    struct site site = {folded->module, folded->address, .record = folded->record};
    site.has_record = record_select_folded(&site.record, name);
    if (!site.has_record && !has_symbol(folded, name))
        return folded;
    describe(reporter, &site, is_return_address);
    if (!site.has_record) {
        /* The lines and arguments that are left describe another function. */
        AUTO_BUFFER shown = {0};
        demangle(name, NAME_WITHOUT_PARAMETERS, &shown);
        site.levels[0].spot.function = keep(reporter, &shown);
    }
    return arena_copy(&reporter->arena, &site, sizeof site);
}

const struct site *site_as_called(struct reporter *reporter, const struct site *site,
                                  const struct site *caller, bool is_return_address)
{
    const char *name =
        caller->has_call ? pool_string(caller->record.pool, caller->call.target_name) : NULL;
    if (!name)
        return site;
    const uint64_t key = hash_mix(hash_mix(0, (uintptr_t)site), (uintptr_t)caller);
    const struct site *named = map_get(&reporter->sites, key).pointer;
    if (!named) {
        named = site_named(reporter, site, name, is_return_address);
        map_put_pointer(&reporter->sites, key, (void *)named);
    }
    return named;
}
