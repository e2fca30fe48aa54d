#include "cmd/engine/runtime/go/pclntab.h"

/* From internal/abi/symtab.go. */
static const uint32_t MAGIC_1_18 = 0xfffffff0, MAGIC_1_20 = 0xfffffff1;
enum { PCDATA_MAP_INDEX = 1, PCDATA_INLINE_INDEX };
enum { FUNCDATA_ARGUMENT_MAPS, FUNCDATA_LOCAL_MAPS, FUNCDATA_STACK_OBJECTS, FUNCDATA_INLINE_TREE };
enum { FUNCDATA_ARGUMENT_LIVENESS = 6 };

static struct span rest_from(struct span bytes, uint64_t offset)
{
    return span_slice(bytes, offset, UINT64_MAX);
}

bool pclntab_parse(struct span bytes, struct pclntab *out)
{
    struct cursor in = cursor_over(bytes);
    const uint32_t magic = cursor_u32(&in);
    const uint16_t padding = cursor_u16(&in);
    *out = (struct pclntab){.is_since_1_20 = magic == MAGIC_1_20};
    out->pc_quantum = cursor_u8(&in);
    const uint8_t word = cursor_u8(&in);
    out->word_size = word;
    if ((magic != MAGIC_1_18 && magic != MAGIC_1_20) || padding || !out->pc_quantum ||
        (word != 4 && word != 8))
        return false;
    out->function_count = cursor_uint(&in, word);
    cursor_skip(&in, 2 * (uint64_t)word); /* the number of files, and the start of the text */
    struct span *const parts[] = {&out->names, &out->units, &out->files, &out->pc_values,
                                  &out->functions};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        *parts[i] = rest_from(bytes, cursor_uint(&in, word));
    return !in.failed && out->function_count && out->function_count < out->functions.size / 8;
}

/* The functions begin with pairs of an entry and an offset, and then the end of the last. */
static uint64_t entry_of(const struct pclntab *table, uint64_t number)
{
    return span_element(table->functions, 2 * number, 4);
}

struct range pclntab_code(const struct pclntab *table)
{
    return (struct range){entry_of(table, 0), entry_of(table, table->function_count)};
}

/* UINT32_MAX if the function has none. */
static uint32_t data_offset(struct span data, uint64_t number)
{
    return number < data.size / 4 ? (uint32_t)span_element(data, number, 4) : UINT32_MAX;
}

static bool read_function(const struct pclntab *table, uint64_t number, struct go_function *out)
{
    struct cursor in =
        cursor_at(table->functions, span_element(table->functions, 2 * number + 1, 4));
    *out = (struct go_function){.code = {cursor_u32(&in), entry_of(table, number + 1)}};
    out->name = span_string(table->names, cursor_u32(&in));
    out->argument_size = cursor_u32(&in);
    cursor_skip(&in, 4); /* deferreturn */
    out->sp_table = cursor_u32(&in);
    out->file_table = cursor_u32(&in);
    out->line_table = cursor_u32(&in);
    const uint64_t pc_table_count = cursor_u32(&in);
    out->first_file = cursor_u32(&in);
    cursor_skip(&in, table->is_since_1_20 ? 5 : 1); /* startLine and funcID */
    out->flags = cursor_u8(&in);
    cursor_skip(&in, 1);
    const uint64_t data_count = cursor_u8(&in);
    const struct span pc_tables = cursor_bytes(&in, 4 * pc_table_count);
    const struct span data = cursor_bytes(&in, 4 * data_count);
    out->inline_table = (uint32_t)span_element(pc_tables, PCDATA_INLINE_INDEX, 4);
    out->inline_tree = data_offset(data, FUNCDATA_INLINE_TREE);
    out->map_table = (uint32_t)span_element(pc_tables, PCDATA_MAP_INDEX, 4);
    out->argument_maps = data_offset(data, FUNCDATA_ARGUMENT_MAPS);
    out->local_maps = data_offset(data, FUNCDATA_LOCAL_MAPS);
    out->stack_objects = data_offset(data, FUNCDATA_STACK_OBJECTS);
    out->spills_lazily = data_offset(data, FUNCDATA_ARGUMENT_LIVENESS) != UINT32_MAX;
    return !in.failed && out->name && out->code.start == entry_of(table, number);
}

bool pclntab_function_at(const struct pclntab *table, uint64_t pc, struct go_function *out)
{
    uint64_t low = 0, high = table->function_count;
    if (pc < entry_of(table, low) || pc >= entry_of(table, high))
        return false;
    while (high - low > 1) {
        const uint64_t middle = low + (high - low) / 2;
        if (entry_of(table, middle) <= pc)
            low = middle;
        else
            high = middle;
    }
    /* C code that an external linker put between Go's lies beyond the end of every table. */
    uint64_t size;
    return read_function(table, low, out) && pclntab_frame_size(table, out, pc, &size);
}

/* A table is pairs of a change of the value, in zigzag form, and the length of code that has it.
 * Negative where it has no value. */
static int32_t value_at(const struct pclntab *table, const struct go_function *function,
                        uint32_t offset, uint64_t pc)
{
    struct cursor in = cursor_at(table->pc_values, offset ?: UINT64_MAX);
    uint32_t value = UINT32_MAX;
    for (uint64_t end = function->code.start; end <= pc;) {
        const uint32_t change = (uint32_t)cursor_uleb(&in);
        if (in.failed || (!change && end != function->code.start))
            return -1;
        value += (change >> 1) ^ (0 - (change & 1));
        end += (uint32_t)cursor_uleb(&in) * (uint64_t)table->pc_quantum;
    }
    return (int32_t)value;
}

bool pclntab_frame_size(const struct pclntab *table, const struct go_function *function,
                        uint64_t pc, uint64_t *out)
{
    const int32_t size = value_at(table, function, function->sp_table, pc);
    *out = (uint64_t)size;
    return size >= 0;
}

/* A variable whose address is taken lives for as long as something points at it, whatever the maps
 * say. Each has a runtime.stackObjectRecord. */
static bool is_in_stack_object(const struct pclntab *table, const struct go_function *function,
                               int64_t offset)
{
    struct cursor in = cursor_at(table->function_data, function->stack_objects);
    for (uint64_t left = cursor_uint(&in, table->word_size); left && !in.failed; left--) {
        const int64_t start = (int32_t)cursor_u32(&in);
        if ((uint64_t)offset - (uint64_t)start < cursor_u32(&in))
            return true;
        cursor_skip(&in, 8);
    }
    return false;
}

/* A runtime.stackmap has a bitmap for each set of live words. */
enum go_pointer pclntab_pointer_at(const struct pclntab *table, const struct go_function *function,
                                   uint64_t pc, int64_t offset, bool is_pointer)
{
    struct cursor in = cursor_at(table->function_data,
                                 offset < 0 ? function->local_maps : function->argument_maps);
    const uint64_t count = cursor_u32(&in), bits = cursor_u32(&in), size = (bits + 7) / 8;
    const struct span maps = cursor_bytes(&in, count * size);
    const uint64_t bit = (uint64_t)(offset / table->word_size) + (offset < 0 ? bits : 0);
    if (in.failed)
        return GO_NO_POINTER;
    const int32_t current = MAX(value_at(table, function, function->map_table, pc), 0);
    for (uint64_t i = 0; bit < bits && i < count; i++) {
        const bool is_set = span_element(maps, i * size + bit / 8, 1) >> bit % 8 & 1;
        if (is_set && i == (uint64_t)current)
            return GO_LIVE_POINTER;
        is_pointer |= is_set;
    }
    return is_pointer && !is_in_stack_object(table, function, offset) ? GO_DEAD_POINTER
                                                                      : GO_NO_POINTER;
}

static struct go_level level_at(const struct pclntab *table, const struct go_function *function,
                                const char *name, uint64_t pc)
{
    const int32_t file = value_at(table, function, function->file_table, pc);
    const int32_t line = value_at(table, function, function->line_table, pc);
    struct cursor unit = cursor_at(table->units, 4 * (function->first_file + (uint64_t)file));
    const char *path = span_string(table->files, cursor_u32(&unit));
    return file >= 0 && line > 0 && path && !unit.failed
               ? (struct go_level){name, path, (uint32_t)line}
               : (struct go_level){.function = name};
}

/* The name of an inlined call, or NULL. `pc` becomes one that has the place of the call. */
static const char *read_call(const struct pclntab *table, const struct go_function *function,
                             int32_t index, uint64_t *pc)
{
    const uint64_t size = table->is_since_1_20 ? 16 : 20, name_at = table->is_since_1_20 ? 4 : 12;
    struct cursor in =
        cursor_at(table->function_data, function->inline_tree + (uint64_t)index * size + name_at);
    const uint32_t name = cursor_u32(&in);
    const bool starts_name = !name || !span_element(table->names, name - 1, 1);
    *pc = function->code.start + cursor_u32(&in);
    return !in.failed && starts_name && range_holds(function->code, *pc)
               ? span_string(table->names, name)
               : NULL;
}

void pclntab_levels(const struct pclntab *table, const struct go_function *function, uint64_t pc,
                    go_level_array *out)
{
    out->count = 0;
    /* A call comes after its parent in the tree, so a sound walk has falling indexes. */
    for (int32_t index, last = INT32_MAX;
         (index = value_at(table, function, function->inline_table, pc)) >= 0; last = index) {
        const uint64_t inside = pc;
        const char *name = read_call(table, function, index, &pc);
        if (!name || index >= last) {
            out->count = 0;
            array_push(out, (struct go_level){.function = function->name});
            return;
        }
        array_push(out, level_at(table, function, name, inside));
    }
    array_push(out, level_at(table, function, function->name, pc));
}

static bool has_sound_call(const struct pclntab *table, const struct go_function *function)
{
    uint64_t pc = (function->code.start + function->code.end) / 2;
    const int32_t index = MAX(value_at(table, function, function->inline_table, pc), 0);
    return read_call(table, function, index, &pc) &&
           value_at(table, function, function->inline_table, pc) < index;
}

/* Arguments and locals have a bitmap each for every set of live words. */
static bool has_sound_maps(const struct pclntab *table, const struct go_function *function)
{
    struct cursor arguments = cursor_at(table->function_data, function->argument_maps);
    struct cursor locals = cursor_at(table->function_data, function->local_maps);
    const uint64_t count = cursor_u32(&arguments), bits = cursor_u32(&arguments);
    return count && count == cursor_u32(&locals) &&
           bits * table->word_size <= function->argument_size;
}

/* Other bytes fail for nearly every function, so a few faults are taken for damage. */
bool pclntab_fits_function_data(const struct pclntab *table)
{
    enum { SAMPLED_FUNCTIONS = 96, CHECKS_PER_FAULT = 8 };
    unsigned calls = 0, bad_calls = 0, maps = 0, bad_maps = 0;
    for (uint64_t i = 0; i < MIN(table->function_count, SAMPLED_FUNCTIONS); i++) {
        struct go_function function;
        if (!read_function(table, i, &function) || (function.flags & GO_IS_ASSEMBLY))
            continue;
        if (function.inline_table) {
            calls++;
            bad_calls += !has_sound_call(table, &function);
        }
        if (function.argument_maps != UINT32_MAX) {
            maps++;
            bad_maps += !has_sound_maps(table, &function);
        }
    }
    return maps && bad_maps * CHECKS_PER_FAULT <= maps && bad_calls * CHECKS_PER_FAULT <= calls;
}
