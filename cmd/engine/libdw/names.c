#include "cmd/engine/libdw/names.h"

#include <dwarf.h>

#include "core/elf/demangle.h"
#include "core/elf/symbols.h"

typedef ARRAY(Dwarf_Die) die_array;

/* Before 0.191 dwarf_addrdie knows only .debug_aranges, which clang leaves out. */
static bool find_unit(Dwarf *dwarf, uint64_t address, Dwarf_Die *unit)
{
    if (libdw()->dwarf_addrdie(dwarf, address, unit) && libdw()->dwarf_haspc(unit, address) > 0)
        return true;
    for (Dwarf_CU *at = NULL;
         libdw()->dwarf_get_units(dwarf, at, &at, NULL, NULL, unit, NULL) == 0;)
        if (libdw()->dwarf_haspc(unit, address) > 0)
            return true;
    return false;
}

static bool has_units(Dwarf *dwarf)
{
    Dwarf_CU *first;
    return dwarf && libdw()->dwarf_get_units(dwarf, NULL, &first, NULL, NULL, NULL, NULL) == 0;
}

static bool may_hold_functions(int tag)
{
    return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_class_type ||
           tag == DW_TAG_structure_type || tag == DW_TAG_union_type || tag == DW_TAG_subprogram ||
           tag == DW_TAG_lexical_block;
}

/* A linker moves the functions that it discards to 0. */
static bool holds(Dwarf_Die *die, uint64_t address)
{
    Dwarf_Addr start;
    return libdw()->dwarf_haspc(die, address) > 0 &&
           (libdw()->dwarf_lowpc(die, &start) != 0 || start);
}

/* The function and its inlined calls, innermost first. dwarf_getscopes would instead go on from an
 * inlined call to the scopes of its definition. */
static bool find_functions(Dwarf_Die *parent, uint64_t address, die_array *out)
{
    Dwarf_Die die;
    for (int end = libdw()->dwarf_child(parent, &die); !end;
         end = libdw()->dwarf_siblingof(&die, &die)) {
        const int tag = libdw()->dwarf_tag(&die);
        const bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
        if (is_function && holds(&die, address)) {
            find_functions(&die, address, out);
            array_push(out, die);
            return true;
        }
        if (may_hold_functions(tag) && find_functions(&die, address, out))
            return true;
    }
    return false;
}

static const char *string_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return libdw()->dwarf_formstring(libdw()->dwarf_attr_integrate(die, name, &attribute));
}

static uint64_t number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return libdw()->dwarf_formudata(libdw()->dwarf_attr(die, name, &attribute), &number) ? 0
                                                                                         : number;
}

static const char *function_name(Dwarf_Die *die, struct arena *arena)
{
    const char *name = string_of(die, DW_AT_linkage_name)
                           ?: string_of(die, DW_AT_MIPS_linkage_name)
                              ?: string_of(die, DW_AT_name);
    if (!name)
        return NULL;
    AUTO_BUFFER shown = {0};
    demangle(name, NAME_WITHOUT_PARAMETERS, &shown);
    return arena_text(arena, buffer_span(&shown));
}

/* libdw puts the unit's folder before the name of a file in it. gdb shows the unit's own file as
 * the unit names it, unless DWARF 5 gives it a relative folder. */
static void set_place(Dwarf_Die *unit, const char *file, uint64_t line, struct arena *arena,
                      struct source_location *out)
{
    if (!file || !line)
        return;
    const char *folder = string_of(unit, DW_AT_comp_dir) ?: ".", *own = string_of(unit, DW_AT_name);
    Dwarf_Half version = 0;
    libdw()->dwarf_cu_info(unit->cu, &version, NULL, NULL, NULL, NULL, NULL, NULL);
    const bool is_own = own && (*folder == '/' || version < 5) &&
                        strcmp(file, arena_format(arena, "%s/%s", folder, own)) == 0;
    out->file = is_own ? own : file;
    out->full_path = *file == '/' ? file : arena_format(arena, "%s/%s", folder, file);
    out->line = (uint32_t)line;
}

struct row {
    Dwarf_Addr address;
    const char *file;
    int line;
    bool is_statement, ends_sequence;
};

static struct row row_of(Dwarf_Lines *lines, size_t number)
{
    Dwarf_Line *line = libdw()->dwarf_onesrcline(lines, number);
    struct row row = {.file = libdw()->dwarf_linesrc(line, NULL, NULL)};
    libdw()->dwarf_lineaddr(line, &row.address);
    libdw()->dwarf_lineno(line, &row.line);
    libdw()->dwarf_linebeginstatement(line, &row.is_statement);
    libdw()->dwarf_lineendsequence(line, &row.ends_sequence);
    return row;
}

static bool is_in_file(const struct row *row, const char *file)
{
    return row->file && file && strcmp(row->file, file) == 0;
}

/* gdb's choice, unlike dwarf_getsrc_die's: rows without a line are passed over, and of those at one
 * address the last statement wins. But as in our own engine, not if that takes the place out of the
 * function's file: such a statement is what is left of an inlined call. */
static struct row row_at(Dwarf_Die *unit, uint64_t address, const char *function_file)
{
    Dwarf_Lines *lines;
    size_t low = 0, high;
    struct row best = {0};
    if (libdw()->dwarf_getsrclines(unit, &lines, &high) != 0)
        return best;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (row_of(lines, middle).address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    while (low-- && !best.is_statement) {
        const struct row row = row_of(lines, low);
        if (row.ends_sequence || (best.line && row.address != best.address))
            break;
        const bool leaves_file =
            is_in_file(&best, function_file) && !is_in_file(&row, function_file);
        if (row.line && (!best.line || (row.is_statement && !leaves_file)))
            best = row;
    }
    return best;
}

static const char *file_of(Dwarf_Die *unit, uint64_t number)
{
    Dwarf_Files *files;
    return libdw()->dwarf_getsrcfiles(unit, &files, NULL) == 0
               ? libdw()->dwarf_filesrc(files, number, NULL, NULL)
               : NULL;
}

/* Not dwarf_decl_file, which in 0.188 fails an assertion in gcc's split units. */
static const char *declared_in(Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    Dwarf_Die unit;
    if (libdw()->dwarf_formudata(
            libdw()->dwarf_attr_integrate(function, DW_AT_decl_file, &attribute), &number) != 0 ||
        !libdw()->dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL))
        return NULL;
    return file_of(&unit, number);
}

static void place_call(Dwarf_Die *unit, Dwarf_Die *call, struct arena *arena,
                       struct source_location *out)
{
    set_place(unit, file_of(unit, number_of(call, DW_AT_call_file)),
              number_of(call, DW_AT_call_line), arena, out);
    out->hides_address = true;
}

static enum dwarf_loss name_by_dwarf(Dwarf_Die *unit, uint64_t address, struct arena *arena,
                                     location_array *out)
{
    Dwarf_Die split = {0};
    uint8_t type = 0;
    libdw()->dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
    Dwarf_Die *whole = split.addr ? &split : unit;
    die_array functions = {0};
    find_functions(whole, address, &functions);
    const struct row row =
        row_at(unit, address, functions.count ? declared_in(functions.items) : NULL);
    struct source_location *innermost = out->items;
    set_place(whole, row.file, (uint32_t)row.line, arena, innermost);
    innermost->hides_address = innermost->line && row.is_statement && row.address == address;

    array_each (function, &functions) {
        if (function > functions.items) {
            array_push(out, (struct source_location){0});
            place_call(whole, function - 1, arena, array_last(out));
        }
        array_last(out)->function = function_name(function, arena);
        if (libdw()->dwarf_tag(function) == DW_TAG_subprogram)
            break;
    }
    array_deinit(&functions);
    return type == DW_UT_skeleton && !split.addr ? LOST_SPLIT_UNIT : LOST_NOTHING;
}

/* Of a function's aliases, gdb takes the last by name, and prefers one that is global. */
static const char *chosen_alias(Dwfl_Module *module, uint64_t start, const GElf_Sym *found,
                                const char *name)
{
    bool is_global = GELF_ST_BIND(found->st_info) != STB_LOCAL;
    for (int i = libdw()->dwfl_module_getsymtab(module); --i > 0;) {
        GElf_Sym symbol;
        GElf_Addr address;
        const char *alias =
            libdw()->dwfl_module_getsym_info(module, i, &symbol, &address, NULL, NULL, NULL);
        if (!alias || address != start || symbol.st_size != found->st_size ||
            GELF_ST_TYPE(symbol.st_info) != GELF_ST_TYPE(found->st_info))
            continue;
        const bool alias_is_global = GELF_ST_BIND(symbol.st_info) != STB_LOCAL;
        if (alias_is_global == is_global ? strcmp(alias, name) > 0 : alias_is_global) {
            name = alias;
            is_global = alias_is_global;
        }
    }
    return name;
}

static const char *symbol_name(Dwfl_Module *module, uint64_t address, struct arena *arena)
{
    GElf_Off offset;
    GElf_Sym symbol;
    const char *name =
        libdw()->dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL);
    if (!name || !*name || is_mapping_symbol(name))
        return NULL;
    name = chosen_alias(module, address - offset, &symbol, name);
    AUTO_BUFFER shown = {0};
    append_symbol_name(arena_format(arena, "%.*s", (int)strcspn(name, "@"), name), &shown);
    return arena_text(arena, buffer_span(&shown));
}

enum dwarf_loss name_address(Dwfl_Module *module, uint64_t address, struct arena *arena,
                             location_array *out)
{
    array_push(out, (struct source_location){0});
    if (!module)
        return LOST_NOTHING;
    Dwarf_Addr bias;
    Dwarf *dwarf = libdw()->dwfl_module_getdwarf(module, &bias);
    Dwarf_Die unit;
    enum dwarf_loss loss = has_units(dwarf) ? LOST_NOTHING : LOST_ALL;
    if (dwarf && find_unit(dwarf, address - bias, &unit))
        loss = name_by_dwarf(&unit, address - bias, arena, out);
    if (!array_last(out)->function)
        array_last(out)->function = symbol_name(module, address, arena);
    return loss;
}
