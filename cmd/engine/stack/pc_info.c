#include "cmd/engine/stack/pc_info.h"

#include "cmd/engine/program/opened_target.h"
#include "core/arch/code.h"
#include "core/base/text.h"
#include "core/elf/demangle.h"
#include "index/records/folding.h"
#include "index/records/naming.h"

static const char *keep(struct program *program, const struct buffer *text)
{
    return arena_printable(&program->arena, buffer_span(text));
}

static void set_place(struct program *program, const struct record *record, struct place place,
                      struct source_location *location)
{
    const struct source_file file = source_file_get(record->pool, place.file);
    if (!file.shown || !place.line)
        return;
    location->file = arena_printable_string(&program->arena, file.shown);
    location->full_path = arena_string(&program->arena, file.full);
    location->line = place.line;
}

/* A symbol without a size is also the nearest to any nameless function that follows it. */
static bool covers(const struct program *program, const struct pc_info *info,
                   const struct symbol *symbol)
{
    const uint64_t offset = info->address - symbol->address;
    const struct span code = elf_bytes_at(info->module->binary->elf, symbol->address);
    const struct arch *arch = instruction_set(program->process.arch, symbol->is_thumb);
    enum { MARGIN = 4 << 10 };
    /* A caller's address lies one byte before the end of its call. */
    return symbol->size || offset >= code.size ||
           code_may_reach(arch, span_slice(code, 0, offset + MARGIN), offset) ||
           code_may_reach(arch, span_slice(code, 0, offset + MARGIN), offset + 1);
}

static void name_by_symbol(struct program *program, struct pc_info *info,
                           struct source_location *location)
{
    struct binary *binary = info->module ? info->module->binary : NULL;
    struct symbol symbol;
    AUTO_BUFFER name = {0};
    if (binary && binary_plt_stub(binary, info->address, &symbol)) {
        append_symbol_name(symbol.name, &name);
        buffer_string(&name, "@plt");
    } else if (binary && symbols_at(binary_symbols(binary), info->address, &symbol) &&
               covers(program, info, &symbol)) {
        append_symbol_name(symbol.name, &name);
    } else {
        return;
    }
    location->function = keep(program, &name);
    info->entry = info->entry ?: symbol.address + info->module->bias;
}

static const char *name_outside_modules(struct program *program, uint64_t address)
{
    if (!process_is_code(&program->process, address))
        return NULL;
    const struct span name = program->runtimes.generator->name_code(program, address);
    return name.size ? arena_printable(&program->arena, name) : NULL;
}

static struct source_location location_in(struct program *program, const struct module *module,
                                          uint64_t pc)
{
    struct arena *arena = &program->arena;
    if (!module)
        return (struct source_location){0};
    const bool is_library =
        module != program->process.executable && !module->is_vdso && !module->is_generated;
    const char *library = module_loaded_name(module);
    return (struct source_location){
        .module = arena_printable_string(arena, module->path),
        .build_id = module->build_id,
        .offset = pc - module->bias,
        .built_at = module->binary ? module->binary->elf->mapping.status.st_mtime : 0,
        .library = is_library && *library ? arena_printable_string(arena, library) : NULL};
}

const struct source_location *trampoline_location(struct program *program, uint64_t pc)
{
    const struct source_location location =
        location_in(program, process_module_at(&program->process, pc), pc);
    return arena_copy(&program->arena, &location, sizeof location);
}

/* Where DWARF has lines but no functions, only a symbol says that a row is another function's. */
static bool precedes_symbol(const struct pc_info *info, const struct row *row)
{
    struct symbol symbol;
    return !record_scope(&info->record).origin && info->record.language != DW_LANG_Mips_Assembler &&
           info->module && info->module->binary &&
           symbols_at(binary_symbols(info->module->binary), info->address, &symbol) &&
           row->address < symbol.address;
}

static void complete_bare_name(struct program *program, const struct pc_info *info,
                               struct source_location *location)
{
    AUTO_BUFFER name = {0};
    if (info->module && symbol_for_bare_name(info->module->binary, &info->record, &name))
        location->function = keep(program, &name);
}

static void place_innermost(struct program *program, struct pc_info *info, bool is_return_address)
{
    struct inline_level *level = &info->levels[0];
    const struct origin origin = origin_get(info->record.pool, level->scopes[0].origin);
    struct row row;
    if (!record_row_at(&info->record, info->address, &row) || precedes_symbol(info, &row))
        return;
    set_place(program, &info->record, record_place(&info->record, &row, &origin), &level->location);
    level->location.hides_address = level->location.line && !is_return_address &&
                                    row.address == info->address && row.starts_statement;
}

static struct source_location location_of_level(struct program *program,
                                                const struct record *record,
                                                struct source_location location,
                                                const struct inline_link *link)
{
    const struct scope *function = link->scopes;
    const struct origin origin = origin_get(record->pool, function->origin);
    AUTO_BUFFER name = {0};
    location.function = origin_append_name(&origin, &name) ? keep(program, &name) : NULL;
    location.has_debug_information = function->origin;
    if (!link->is_innermost) {
        set_place(program, record, link->call, &location);
        location.hides_address = true;
    }
    return location;
}

/* Without `blank`, the levels get no names or places. */
static void add_levels(struct program *program, struct pc_info *info,
                       const struct source_location *blank)
{
    const struct record *record = &info->record;
    scope_array found = {0};
    record_scopes_at(record, info->address, &found);
    if (record_scopes_are_cut(record, &found))
        program->opened->diag.has_doubt = true;
    const scope_array kept = {
        .items = arena_copy(&program->arena, found.items, found.count * sizeof *found.items),
        .count = found.count};
    info->levels = arena_allocate(&program->arena, found.count * sizeof *info->levels);
    for (struct inline_link link = {0}; inline_chain_next(&kept, &link);) {
        struct inline_level *level = &info->levels[info->level_count++];
        *level = (struct inline_level){.scopes = link.scopes, .scope_count = link.scope_count};
        if (blank)
            level->location = location_of_level(program, record, *blank, &link);
    }
    array_deinit(&found);
}

static void describe(struct program *program, struct pc_info *info, bool is_return_address)
{
    const uint64_t pc = info->address + is_return_address + (info->module ? info->module->bias : 0);
    const struct source_location blank = location_in(program, info->module, pc);
    if (info->has_record) {
        add_levels(program, info, &blank);
        place_innermost(program, info, is_return_address);
        complete_bare_name(program, info, &info->levels[info->level_count - 1].location);
        info->entry =
            info->module && info->levels[info->level_count - 1].location.has_debug_information
                ? info->record.entry + info->module->bias
                : 0;
        info->has_call =
            is_return_address && record_call_site(&info->record, info->address + 1, &info->call);
    } else if (!program->runtimes.language->describe(program, info, &blank)) {
        info->level_count = 1;
        info->levels = arena_new(&program->arena, struct inline_level);
        info->levels[0].location = blank;
    }
    struct source_location *outermost = &info->levels[info->level_count - 1].location;
    if (!outermost->function)
        name_by_symbol(program, info, outermost);
    if (!info->module)
        outermost->function = name_outside_modules(program, info->address);
    info->is_main =
        info->has_record && info->module == program->process.executable &&
        ((info->record.flags & RECORD_IS_MAIN) || strcmp(outermost->function ?: "", "main") == 0);
}

const struct pc_info *pc_info_at(struct program *program, uint64_t pc, bool is_return_address)
{
    const uint64_t key = hash_mix(pc, 0) ^ is_return_address;
    struct pc_info *info = map_get(&program->pc_infos, key).pointer;
    if (info)
        return info;
    info = arena_new(&program->arena, struct pc_info);
    if (!program_gives(program, GIVES_RECORDS)) {
        map_put_pointer(&program->pc_infos, key, info);
        pc_info_supply(program, pc, is_return_address, &(struct source_location){0}, 1);
        return info;
    }
    info->has_record =
        program_record(program, pc - is_return_address, &info->module, &info->record);
    info->index = program_index(program, info->module);
    info->address = pc - is_return_address - (info->module ? info->module->bias : 0);
    describe(program, info, is_return_address);
    info->levels[info->level_count - 1].location.is_one_of_several =
        info->has_record
            ? info->record.flags & RECORD_IS_FOLDED
            : info->module && info->entry &&
                  symbols_look_folded(info->module->binary, info->entry - info->module->bias);
    map_put_pointer(&program->pc_infos, key, info);
    return info;
}

/* Keeps only the module and the address, and takes a level's function and line from each name. */
static void replace_levels(struct program *program, struct pc_info *info, uint64_t pc,
                           const struct source_location *names, size_t count)
{
    *info =
        (struct pc_info){info->module, info->address, .level_count = count,
                         .levels = arena_allocate(&program->arena, count * sizeof *info->levels)};
    for (size_t i = 0; i < count; i++) {
        struct source_location *location = &info->levels[i].location;
        *location = location_in(program, info->module, pc);
        location->function = names[i].function;
        location->file = names[i].file;
        location->line = names[i].line;
    }
}

void pc_info_supply(struct program *program, uint64_t pc, bool is_return_address,
                    const struct source_location *names, size_t count)
{
    struct pc_info *info = (struct pc_info *)pc_info_at(program, pc, is_return_address);
    struct module *module = process_module_at(&program->process, pc - is_return_address);
    /* The file settles the bias, and the report says which debug file it has. */
    struct binary *binary = module ? module_binary(&program->process, module) : NULL;
    if (binary)
        binary_dwarf_file(binary);
    info->module = module;
    info->address = pc - is_return_address - (module ? module->bias : 0);
    replace_levels(program, info, pc, names, count);
    for (size_t i = 0; i < count; i++) {
        info->levels[i].location.full_path = names[i].full_path;
        info->levels[i].location.hides_address = names[i].hides_address;
    }
    info->is_main = module == program->process.executable &&
                    strcmp(names[count - 1].function ?: "", "main") == 0;
}

void pc_info_recall(struct program *program, uint64_t pc, bool is_return_address,
                    const struct source_location *stored, size_t count)
{
    struct pc_info *info = (struct pc_info *)pc_info_at(program, pc, is_return_address);
    const struct source_location *known = &info->levels[0].location;
    if (known->file || (known->function && !stored->file))
        return;
    replace_levels(program, info, pc, stored, count);
    for (size_t i = 0; i < count; i++) {
        struct source_location *location = &info->levels[i].location;
        /* Without a file, only the report knows where the module was linked to lie. */
        location->offset = stored[i].offset ?: location->offset;
        location->is_one_of_several = stored[i].is_one_of_several;
        location->hides_address = i > 0;
    }
}

const struct pc_info *pc_info_in_detail(struct program *program, const struct pc_info *info)
{
    const uint64_t key = hash_mix(hash_mix(0, (uintptr_t)info), RECORD_LOCALS);
    struct pc_info *detailed = map_get(&program->pc_infos, key).pointer;
    if (detailed)
        return detailed;
    detailed = arena_new(&program->arena, struct pc_info);
    *detailed = (struct pc_info){info->module, info->address,
                                 .index = program_detailed_index(program, info->module)};
    detailed->has_record = info->has_record && detailed->index &&
                           index_find(detailed->index, info->address, &detailed->record);
    if (detailed->has_record && (info->record.flags & RECORD_IS_FOLDED))
        detailed->has_record = record_select_folded(
            &detailed->record,
            origin_get(info->record.pool, record_scope(&info->record).origin).symbol ?: "");
    if (detailed->has_record)
        add_levels(program, detailed, NULL);
    map_put_pointer(&program->pc_infos, key, detailed);
    return detailed;
}

static bool has_symbol(const struct pc_info *info, const char *name)
{
    symbol_array symbols = {0};
    bool found = false;
    symbols_starting_at(binary_symbols(info->module->binary), info->record.entry, &symbols);
    array_each (symbol, &symbols)
        found |= strcmp(symbol->name, name) == 0;
    array_deinit(&symbols);
    return found;
}

/* Whether the call went straight to this code, and not to a function that then jumped to it. */
static bool is_called_directly(struct program *program, const struct pc_info *info,
                               const struct pc_info *caller)
{
    const uint64_t return_address = caller->call.return_address + caller->module->bias;
    return unwinder_call_target(&program->unwinder, return_address) ==
           info->record.entry + info->module->bias;
}

static const struct pc_info *info_named(struct program *program, const struct pc_info *folded,
                                        const struct pc_info *caller, const char *name,
                                        bool is_return_address)
{
    struct pc_info info = {folded->module, folded->address, .index = folded->index,
                           .record = folded->record};
    info.has_record = record_select_folded(&info.record, name);
    if (!info.has_record && !has_symbol(folded, name) &&
        !is_called_directly(program, folded, caller))
        return folded;
    describe(program, &info, is_return_address);
    if (!info.has_record) {
        /* The lines and arguments that are left describe another function. */
        AUTO_BUFFER shown = {0};
        demangle(name, NAME_WITHOUT_PARAMETERS, &shown);
        info.levels[0].location.function = keep(program, &shown);
    }
    return arena_copy(&program->arena, &info, sizeof info);
}

const struct pc_info *pc_info_as_called(struct program *program, const struct pc_info *info,
                                        const struct pc_info *caller, bool is_return_address)
{
    const char *name =
        caller->has_call ? pool_string(caller->record.pool, caller->call.target_name) : NULL;
    if (!name)
        return info;
    const uint64_t key = hash_mix(hash_mix(0, (uintptr_t)info), (uintptr_t)caller);
    const struct pc_info *named = map_get(&program->pc_infos, key).pointer;
    if (!named) {
        named = info_named(program, info, caller, name, is_return_address);
        map_put_pointer(&program->pc_infos, key, (void *)named);
    }
    return named;
}
