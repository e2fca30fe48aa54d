/* The header of a line table (DWARF 5, section 6.2.4), and the names of its files. */
#include "dwarf/line/program.h"

static struct attribute inline_string(const char *text)
{
    return (struct attribute){.data = (const uint8_t *)text, .form = DW_FORM_string};
}

/* Before DWARF 5 both lists count from 1. */
static void read_old_lists(struct line_table *table, struct cursor *in)
{
    array_push(&table->directories, inline_string(""));
    for (const char *name; *(name = cursor_string(in));)
        array_push(&table->directories, inline_string(name));
    array_push(&table->files, (struct line_file){0});
    for (const char *name; *(name = cursor_string(in));) {
        array_push(&table->files,
                   (struct line_file){inline_string(name), .directory = cursor_uleb(in)});
        cursor_uleb(in); /* modification time */
        cursor_uleb(in); /* length */
    }
}

static void read_list(struct line_table *table, struct cursor *in, bool of_files)
{
    struct {
        uint64_t content, form;
    } fields[UINT8_MAX];
    const uint8_t field_count = cursor_u8(in);
    for (uint8_t i = 0; i < field_count; i++) {
        fields[i].content = cursor_uleb(in);
        fields[i].form = cursor_uleb(in);
    }
    uint64_t count = cursor_uleb(in);
    if (count > cursor_left(in))
        cursor_fail(in);
    for (; count && !in->failed; count--) {
        struct line_file entry = {0};
        for (uint8_t i = 0; i < field_count; i++) {
            const struct attribute value = attribute_read(in, &table->format, fields[i].form);
            if (fields[i].content == DW_LNCT_path)
                entry.name = value;
            else if (fields[i].content == DW_LNCT_directory_index)
                entry.directory = value.number;
        }
        if (of_files)
            array_push(&table->files, entry);
        else
            array_push(&table->directories, entry.name);
    }
}

/* DWARF 5, section 6.2.5.1. */
void line_tabulate_opcodes(struct line_table *table, int line_base, int line_range)
{
    for (int step = 0; step + table->opcode_base <= UINT8_MAX; step++) {
        table->address_steps[step + table->opcode_base] =
            (uint16_t)(step / line_range * table->minimum_instruction_length);
        table->line_steps[step + table->opcode_base] = (int16_t)(line_base + step % line_range);
    }
    if (table->opcode_base > DW_LNS_const_add_pc)
        table->address_steps[DW_LNS_const_add_pc] = table->address_steps[UINT8_MAX];
}

struct span line_table_body(struct section *section, uint64_t offset, uint8_t *offset_size)
{
    struct cursor in = section_cursor(section, offset, 12);
    const uint64_t length = cursor_initial_length(&in, offset_size);
    offset += *offset_size == 8 ? 12 : 4;
    if (in.failed || length > section->size - offset)
        return (struct span){0};
    return section_bytes(section, offset, length);
}

static bool read_header(struct line_table *table, struct section *section, uint64_t offset)
{
    uint8_t *offset_size = &table->format.offset_size;
    struct cursor body = cursor_over(line_table_body(section, offset, offset_size));
    const uint16_t version = cursor_u16(&body);
    if (version >= 5)
        cursor_skip(&body, 2); /* address_size and segment_selector_size */
    struct cursor in = cursor_over(cursor_bytes(&body, cursor_uint(&body, *offset_size)));
    table->program = cursor_rest(&body);
    table->format.version = (uint8_t)version;
    table->minimum_instruction_length = cursor_u8(&in);
    if (version >= 4)
        cursor_skip(&in, 1); /* maximum_operations_per_instruction */
    table->default_is_stmt = cursor_u8(&in);
    const int8_t line_base = (int8_t)cursor_u8(&in);
    const uint8_t line_range = cursor_u8(&in);
    table->opcode_base = cursor_u8(&in);
    table->standard_opcode_lengths = cursor_bytes(&in, table->opcode_base - UINT64_C(1));
    if (version < 2 || version > 5 || !line_range)
        return false;
    line_tabulate_opcodes(table, line_base, line_range);
    if (version < 5) {
        read_old_lists(table, &in);
    } else {
        read_list(table, &in, false);
        read_list(table, &in, true);
    }
    return !in.failed;
}

void line_table_init(struct line_table *table, struct unit *unit)
{
    struct unit *owner = unit->skeleton;
    *table = (struct line_table){
        .unit = owner, .format = {.file = owner->file, .address_size = owner->address_size}};
    struct die root;
    if (die_read_root(unit, &root))
        table->unit_name = die_string(&root, AT_NAME);
    if (die_read_root(owner, &root))
        table->unit_directory = die_string(&root, AT_COMP_DIR);
    struct section *section = owner->file->line;
    table->pass.state.end_sequence = true;
    if (!owner->has_lines || !section || read_header(table, section, owner->line_offset)) {
        table->pass.unread = cursor_over(table->program);
        return;
    }
    section_damage(section, owner->line_offset, "bad line table header",
                   "left out that unit's files and lines");
    table->program = (struct span){0};
    table->files.count = 0;
}

void line_table_deinit(struct line_table *table)
{
    array_deinit(&table->directories);
    array_deinit(&table->files);
    array_deinit(&table->snapshots);
    array_deinit(&table->segments);
    array_deinit(&table->shortcuts);
    array_deinit(&table->detours);
    map_deinit(&table->files_by_path);
}

const char *line_file_name(const struct line_table *table, uint64_t file)
{
    return file < table->files.count ? attribute_string(table->unit, table->files.items[file].name)
                                     : NULL;
}

static void join(const char *directory, const char *name, struct buffer *out)
{
    if (directory && *directory && *name != '/') {
        buffer_string(out, directory);
        if (directory[strlen(directory) - 1] != '/')
            buffer_byte(out, '/');
    }
    buffer_string(out, name);
}

static const char *directory_of(const struct line_table *table, uint64_t file)
{
    const uint64_t number = table->files.items[file].directory;
    return number < table->directories.count
               ? attribute_string(table->unit, table->directories.items[number])
               : NULL;
}

bool line_file_paths(const struct line_table *table, uint64_t file, struct buffer *shown,
                     struct buffer *full)
{
    const char *name = line_file_name(table, file);
    if (!name)
        return false;
    AUTO_BUFFER path = {0};
    AUTO_BUFFER resolved = {0};
    AUTO_BUFFER unit_path = {0};
    join(directory_of(table, file), name, &path);
    join(table->unit_directory, buffer_text(&path), &resolved);
    join(table->unit_directory, table->unit_name ?: "", &unit_path);
    const bool is_unit =
        table->unit_name && span_equal(buffer_span(&resolved), buffer_span(&unit_path));
    buffer_string(shown, is_unit ? table->unit_name : buffer_text(&path));
    buffer_append(full, buffer_span(&resolved));
    return true;
}

bool line_file_llvm_paths(const struct line_table *table, uint64_t file, struct buffer *relative,
                          struct buffer *full)
{
    const char *name = line_file_name(table, file);
    if (!name)
        return false;
    /* From DWARF 5 on, folder 0 is the unit's own. */
    const bool is_in_unit_folder =
        table->format.version >= 5 && !table->files.items[file].directory;
    const char *directory = directory_of(table, file);
    join(is_in_unit_folder ? NULL : directory, name, relative);
    join(is_in_unit_folder ? directory : table->unit_directory, buffer_text(relative), full);
    return true;
}

void line_find_first_alike(struct line_table *table, uint32_t file)
{
    AUTO_BUFFER shown = {0};
    AUTO_BUFFER full = {0};
    line_file_paths(table, file, &shown, &full);
    const uint64_t key = hash_bytes(buffer_span(&full));
    const uint32_t first = (uint32_t)map_get(&table->files_by_path, key).number ?: file + 1;
    table->files.items[file].first_alike = first;
    map_put_number(&table->files_by_path, key, first);
}
