#include "dwarf/macro/macro_table.h"

#include "dwarf/line/table.h"

enum { HAS_LONG_OFFSETS = 1, HAS_LINE_OFFSET = 2, HAS_OPERAND_TABLE = 4 };

struct reader {
    struct macro_table *table;
    struct unit *unit;
    struct line_table lines;
    struct map paths; /* by the numbers of the line table's files */
    uint32_t inclusion;
    int include_depth, import_depth;
    size_t entry_count;
};

bool elf_has_macros(const struct elf_file *elf)
{
    return elf && (elf_section(elf, ".debug_macro") || elf_section(elf, ".debug_macinfo"));
}

static const char *path_of(struct reader *reader, uint64_t file)
{
    char *path = map_get(&reader->paths, file).pointer;
    AUTO_BUFFER shown = {0};
    AUTO_BUFFER full = {0};
    if (!path && line_file_paths(&reader->lines, file, &shown, &full)) {
        path = arena_text(&reader->table->paths, buffer_span(&full));
        map_put_pointer(&reader->paths, file, path);
    }
    return path ?: "<unknown>";
}

static bool add_macro(struct reader *reader, enum directive_kind kind, uint32_t line,
                      const char *text)
{
    struct macro_table *table = reader->table;
    if (!text)
        return false;
    const uint64_t key = hash_bytes(macro_name(text));
    const struct macro_directive directive = {text, kind, reader->inclusion, line,
                                              (uint32_t)map_get(&table->last_by_name, key).number};
    array_push(&table->directives, directive);
    map_put_number(&table->last_by_name, key, table->directives.count);
    return true;
}

static bool start_file(struct reader *reader, uint32_t line, uint64_t file)
{
    struct macro_table *table = reader->table;
    struct inclusion *own = &table->inclusions.items[0];
    if (!reader->include_depth++ && !own->path) {
        own->path = path_of(reader, file);
        return true;
    }
    array_push(&table->directives, (struct macro_directive){.kind = DIRECTIVE_INCLUDE,
                                                            .inclusion = reader->inclusion,
                                                            .line = line});
    const uint32_t first = (uint32_t)table->directives.count;
    array_push(&table->inclusions,
               (struct inclusion){path_of(reader, file), reader->inclusion, line, first, first});
    reader->inclusion = (uint32_t)table->inclusions.count - 1;
    return reader->include_depth <= MAX_INCLUDE_DEPTH;
}

static void end_file(struct reader *reader)
{
    struct inclusion *ended = &reader->table->inclusions.items[reader->inclusion];
    ended->end = (uint32_t)reader->table->directives.count;
    reader->inclusion = ended->parent;
    reader->include_depth -= reader->include_depth > 0;
}

/* The form of the text that an entry defines or undefines; 0 for any other entry. */
static uint16_t text_form(uint8_t code, bool *is_definition)
{
    *is_definition = code == DW_MACRO_define || code == DW_MACRO_define_strp ||
                     code == DW_MACRO_define_sup || code == DW_MACRO_define_strx;
    switch (code - !*is_definition) { /* each code that undefines follows one that defines */
    case DW_MACRO_define:
        return DW_FORM_string;
    case DW_MACRO_define_strp:
        return DW_FORM_strp;
    case DW_MACRO_define_sup:
        return DW_FORM_strp_sup;
    case DW_MACRO_define_strx:
        return DW_FORM_strx;
    default:
        return 0;
    }
}

static bool read_list(struct reader *reader, struct dwarf_file *file, uint64_t offset);

/* `format` is the unit, with the list's own file and size of offsets. */
static bool read_entry(struct reader *reader, const struct unit *format, uint8_t code,
                       struct cursor *in)
{
    if (code == DW_MACRO_end_file) {
        end_file(reader);
        return true;
    }
    if (code == DW_MACRO_import || code == DW_MACRO_import_sup)
        return read_list(reader, code == DW_MACRO_import ? format->file : &format->file->dwarf->alt,
                         cursor_uint(in, format->offset_size));
    const uint32_t line = (uint32_t)cursor_uleb(in);
    if (code == DW_MACRO_start_file)
        return start_file(reader, line, cursor_uleb(in));
    bool is_definition;
    const uint16_t form = text_form(code, &is_definition);
    return form && add_macro(reader, is_definition ? DIRECTIVE_DEFINE : DIRECTIVE_UNDEFINE, line,
                             attribute_string(format, attribute_read(in, format, form)));
}

/* The four entries of .debug_macinfo have the codes of the first four of .debug_macro. */
static bool read_entries(struct reader *reader, const struct unit *format, struct cursor in)
{
    while (cursor_left(&in)) {
        const uint8_t code = cursor_u8(&in);
        if (!code)
            return true;
        if (++reader->entry_count > MAX_MACRO_DIRECTIVES || !read_entry(reader, format, code, &in))
            return false;
    }
    /* Without its last zero, a list is still whole once the unit's own file has ended. */
    return !in.failed && !reader->include_depth && reader->table->inclusions.items[0].path;
}

static bool read_list(struct reader *reader, struct dwarf_file *file, uint64_t offset)
{
    struct cursor in = section_cursor(file->macro, offset, UINT64_MAX);
    const uint16_t version = cursor_u16(&in);
    const uint8_t flags = cursor_u8(&in);
    const struct unit format = {.file = file,
                                .offset_size = flags & HAS_LONG_OFFSETS ? 8 : 4,
                                .str_offset_size = reader->unit->str_offset_size,
                                .str_offsets_base = reader->unit->str_offsets_base};
    cursor_skip(&in, flags & HAS_LINE_OFFSET ? format.offset_size : 0);
    if ((version != 4 && version != 5) || (flags & HAS_OPERAND_TABLE) ||
        reader->import_depth >= MAX_INCLUDE_DEPTH)
        return false;
    reader->import_depth++;
    const bool is_sound = read_entries(reader, &format, in);
    reader->import_depth--;
    return is_sound;
}

void macro_table_init(struct macro_table *table, struct unit *unit)
{
    *table = (struct macro_table){0};
    struct die root;
    if (!die_read_root(unit, &root))
        return;
    const bool is_old = !die_has(&root, AT_MACROS);
    struct section *section = is_old ? unit->file->macinfo : unit->file->macro;
    if (!section || (is_old && !die_has(&root, AT_MACRO_INFO)))
        return;
    const uint64_t offset = die_number(&root, is_old ? AT_MACRO_INFO : AT_MACROS);
    struct reader reader = {.table = table, .unit = unit};
    line_table_init(&reader.lines, unit);
    array_push(&table->inclusions, (struct inclusion){0});
    if (is_old ? read_entries(&reader, unit, section_cursor(section, offset, UINT64_MAX))
               : read_list(&reader, unit->file, offset)) {
        while (reader.inclusion)
            end_file(&reader);
        end_file(&reader);
        table->inclusions.items[0].path = table->inclusions.items[0].path ?: "<unknown>";
    } else {
        section_damage(section, offset, "bad list of macros, or one past the limits",
                       "left out that unit's macros");
        macro_table_deinit(table);
    }
    line_table_deinit(&reader.lines);
    map_deinit(&reader.paths);
}

void macro_table_deinit(struct macro_table *table)
{
    array_deinit(&table->inclusions);
    array_deinit(&table->directives);
    map_deinit(&table->last_by_name);
    arena_deinit(&table->paths);
    *table = (struct macro_table){0};
}

static uint32_t directives_before(const struct macro_table *table, uint32_t number, uint32_t line)
{
    const struct inclusion *inclusion = &table->inclusions.items[number];
    for (uint32_t i = inclusion->first; i < inclusion->end; i++) {
        const struct macro_directive *next = &table->directives.items[i];
        if (next->inclusion == number &&
            (next->line > line || (next->line == line && next->kind == DIRECTIVE_INCLUDE)))
            return i;
    }
    return inclusion->end;
}

void macro_table_locate(const struct macro_table *table, const char *path, uint32_t line,
                        macro_position_array *out)
{
    /* Where one reading of a header has directives, a guard has emptied those that have none. */
    bool has_directives = false;
    for (uint32_t i = 0; i < table->inclusions.count; i++) {
        const struct inclusion *inclusion = &table->inclusions.items[i];
        const bool is_empty = inclusion->first == inclusion->end;
        if (strcmp(inclusion->path, path) != 0 || (is_empty && has_directives))
            continue;
        has_directives |= !is_empty;
        array_push(out, (struct macro_position){i, directives_before(table, i, line)});
    }
}

static const struct macro_directive *numbered(const struct macro_table *table, uint64_t number)
{
    return number ? &table->directives.items[number - 1] : NULL;
}

static bool is_predefined(const struct macro_directive *directive)
{
    return !directive->line && !directive->inclusion;
}

/* clang lists the predefined macros last, though they come first. */
static const struct macro_directive *in_force(const struct macro_table *table,
                                              const struct macro_directive *last, struct span name,
                                              uint32_t directive_count)
{
    const struct macro_directive *found = NULL;
    for (; last; last = numbered(table, last->previous)) {
        if (!span_equal(macro_name(last->text), name))
            continue;
        if (is_predefined(last)) {
            found = found ?: last;
        } else if (last < table->directives.items + directive_count) {
            found = last;
            break;
        }
    }
    return found && found->kind == DIRECTIVE_DEFINE ? found : NULL;
}

static bool are_alike(const struct macro_directive *a, const struct macro_directive *b)
{
    return a == b || (a && b && strcmp(a->text, b->text) == 0);
}

bool macro_table_find(const struct macro_table *table, const macro_position_array *positions,
                      struct span name, const struct macro_directive **out)
{
    const struct macro_directive *last =
        numbered(table, map_get(&table->last_by_name, hash_bytes(name)).number);
    *out = in_force(table, last, name,
                    positions->count ? positions->items[0].directive_count
                                     : (uint32_t)table->directives.count);
    array_each (position, positions)
        if (!are_alike(*out, in_force(table, last, name, position->directive_count)))
            return false;
    for (; !positions->count && *out && last; last = numbered(table, last->previous))
        if (last->kind == DIRECTIVE_DEFINE && span_equal(macro_name(last->text), name) &&
            !are_alike(*out, last))
            return false;
    return true;
}

const struct macro_directive *macro_table_repeated(const struct macro_table *table,
                                                   const struct macro_directive *definition)
{
    const struct macro_directive *earlier = numbered(table, definition->previous);
    return are_alike(definition, earlier) && earlier->kind == DIRECTIVE_DEFINE ? earlier : NULL;
}
