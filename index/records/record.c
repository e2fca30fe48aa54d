#include "index/records/record.h"

#include "dwarf/info/die.h"

#include "core/base/file.h"
#include "core/elf/demangle.h"
#include "index/records/directory.h"

bool record_open(struct span bytes, const struct pool *pool, struct record *out)
{
    struct cursor in = cursor_over(bytes);
    struct record record = {.pool = pool, .entry = cursor_uleb(&in)};
    record.flags = (uint32_t)cursor_uleb(&in);
    record.language = (uint16_t)cursor_uleb(&in);
    record.unit_offset = record.flags & RECORD_NAMES_UNIT ? cursor_uleb(&in) : 0;
    record.frame_base = cursor_block(&in);
    record.rows = cursor_block(&in);
    record.row_directory = cursor_block(&in);
    record.scope = cursor_block(&in);
    record.call_sites = cursor_block(&in);
    record.call_directory = cursor_block(&in);
    record.definitions = cursor_block(&in);
    record.definition_directory = cursor_block(&in);
    record.folded_records = cursor_block(&in);
    if (!in.failed)
        *out = record;
    return !in.failed;
}

static struct scope read_scope(struct span bytes)
{
    struct cursor in = cursor_over(bytes);
    struct scope scope = {.ranges = cursor_block(&in)};
    scope.origin = (pool_id)cursor_uleb(&in);
    scope.call_file = (pool_id)cursor_uleb(&in);
    const uint64_t call = cursor_uleb(&in);
    scope.call_line = (uint32_t)call;
    scope.call_column = (uint32_t)(call >> 32);
    scope.variables = cursor_block(&in);
    scope.child_directory = cursor_block(&in);
    scope.children = cursor_rest(&in);
    return scope;
}

struct scope record_scope(const struct record *record)
{
    return read_scope(record->scope);
}

bool scope_next_child(struct cursor *children, struct scope *out)
{
    const struct span bytes = cursor_block(children);
    if (bytes.size)
        *out = read_scope(bytes);
    return bytes.size;
}

bool scope_next_range(const struct record *record, struct cursor *ranges, struct range *out)
{
    out->start = record->entry + (uint64_t)cursor_sleb(ranges);
    out->end = out->start + cursor_uleb(ranges);
    return !ranges->failed;
}

static bool scope_holds(const struct record *record, struct span scope, uint64_t address)
{
    struct cursor in = cursor_over(scope);
    in = cursor_over(cursor_block(&in));
    for (struct range range; cursor_left(&in) && scope_next_range(record, &in, &range);)
        if (range_holds(range, address))
            return true;
    return false;
}

static bool child_at(const struct record *record, const struct scope *parent, uint64_t address,
                     struct scope *out)
{
    for (struct cursor in = directory_seek(parent->child_directory, parent->children, address);
         cursor_left(&in);) {
        const struct span child = cursor_block(&in);
        if (parent->child_directory.size || scope_holds(record, child, address)) {
            *out = read_scope(child);
            return true;
        }
    }
    return false;
}

/* Flattened, so that a scope which is passed over is never built in memory. */
__attribute__((flatten)) void record_scopes_at(const struct record *record, uint64_t address,
                                               scope_array *out)
{
    struct scope scope = record_scope(record);
    out->count = 0;
    do
        array_push(out, scope);
    while (child_at(record, array_last(out), address, &scope));
}

bool record_scopes_are_cut(const struct record *record, const scope_array *scopes)
{
    return (record->flags & RECORD_LACKS_SCOPES) || scopes->count > MAX_NESTING + 1;
}

bool inline_chain_next(const scope_array *scopes, struct inline_link *link)
{
    const struct scope *callee = link->scopes;
    const size_t end = callee ? (size_t)(callee - scopes->items) : scopes->count;
    if (!end)
        return false;
    size_t start = end - 1;
    while (start && !scopes->items[start].origin)
        start--;
    *link = (struct inline_link){.scopes = &scopes->items[start],
                                 .scope_count = end - start,
                                 .is_innermost = !callee,
                                 .is_outermost = !start};
    if (callee) {
        link->call = (struct place){callee->call_file, callee->call_line};
        link->call_column = callee->call_column;
    }
    return true;
}

bool scope_next_variable(const struct record *record, struct cursor *variables,
                         struct variable *out)
{
    struct cursor declaration = cursor_over(pool_get(record->pool, cursor_uleb(variables)));
    out->location = cursor_block(variables);
    out->name = pool_string(record->pool, cursor_uleb(&declaration)) ?: "";
    out->type = (pool_id)cursor_uleb(&declaration);
    out->kind = cursor_u8(&declaration);
    return !variables->failed;
}

static void read_row(struct cursor *in, struct row *row)
{
    const uint8_t flags = cursor_u8(in);
    row->starts_statement = flags & ROW_STARTS_STATEMENT;
    row->covering.line += (uint32_t)cursor_sleb(in);
    if (flags & ROW_HAS_FILE)
        row->covering.file = (pool_id)cursor_uleb(in);
    row->discriminator = flags & ROW_HAS_DISCRIMINATOR ? (uint32_t)cursor_uleb(in) : 0;
    row->chosen = row->covering;
    if (flags & ROW_HAS_CHOSEN_LINE)
        row->chosen.line += (uint32_t)cursor_sleb(in);
    if (flags & ROW_HAS_CHOSEN_FILE)
        row->chosen.file = (pool_id)cursor_uleb(in);
    if (flags & ROW_HAS_COLUMN)
        row->column = (uint16_t)cursor_uleb(in);
}

bool record_row_at(const struct record *record, uint64_t address, struct row *out)
{
    struct row row = {0};
    struct span group = {0};
    for (struct cursor groups = directory_seek(record->row_directory, record->rows, address);
         cursor_left(&groups);) {
        const uint64_t start = record->entry + (uint64_t)cursor_sleb(&groups);
        if (start > address)
            break;
        row.address = start;
        group = cursor_block(&groups);
    }
    struct cursor in = cursor_over(group);
    for (uint64_t step; cursor_left(&in) && (step = cursor_uleb(&in)) <= address - row.address;) {
        row.address += step;
        read_row(&in, &row);
    }
    *out = row;
    return !in.failed && (row.covering.file || row.chosen.file);
}

bool record_select_folded(struct record *record, const char *symbol)
{
    struct record each = *record;
    struct cursor others = cursor_over(record->folded_records);
    while (strcmp(origin_get(each.pool, record_scope(&each).origin).symbol ?: "", symbol) != 0)
        if (!record_open(cursor_block(&others), record->pool, &each))
            return false;
    *record = each;
    return true;
}

void record_list_boundaries(const struct record *record, u64_array *out)
{
    for (struct cursor groups = cursor_over(record->rows); cursor_left(&groups);) {
        struct row row = {.address = record->entry + (uint64_t)cursor_sleb(&groups)};
        for (struct cursor in = cursor_over(cursor_block(&groups)); cursor_left(&in);
             read_row(&in, &row)) {
            row.address += cursor_uleb(&in);
            array_push(out, row.address);
        }
    }
    scope_array pending = {0};
    array_push(&pending, record_scope(record));
    while (pending.count) {
        struct scope scope = pending.items[--pending.count];
        struct cursor ranges = cursor_over(scope.ranges), children = cursor_over(scope.children);
        for (struct range range;
             cursor_left(&ranges) && scope_next_range(record, &ranges, &range);) {
            array_push(out, range.start);
            array_push(out, range.end);
        }
        while (scope_next_child(&children, &scope))
            array_push(&pending, scope);
    }
    array_deinit(&pending);
}

uint64_t definition_key(const char *path, uint64_t line)
{
    return path ? hash_bytes(span_of_string(path_basename(path))) << 32 | (uint32_t)line : 0;
}

/* Of the record's functions, the last that is defined in that file at or before that line. */
static uint64_t owner_of(const struct record *record, struct place place)
{
    const uint64_t key = definition_key(source_file_get(record->pool, place.file).full, place.line);
    uint64_t owner = directory_find(record->definition_directory, key).range.start;
    struct cursor in =
        cursor_over(record->definition_directory.size ? (struct span){0} : record->definitions);
    for (uint64_t definition = 0; cursor_left(&in); owner = definition) {
        definition += cursor_uleb(&in);
        if (definition > key)
            break;
    }
    return owner >> 32 == key >> 32 ? owner : 0;
}

struct place record_place(const struct record *record, const struct row *row,
                          const struct origin *innermost)
{
    if (!row->covering.line || !row->chosen.line)
        return (struct place){0};
    const bool differs =
        row->chosen.file != row->covering.file || row->chosen.line != row->covering.line;
    return differs && innermost->definition &&
                   owner_of(record, row->chosen) != innermost->definition &&
                   owner_of(record, row->covering) == innermost->definition
               ? row->covering
               : row->chosen;
}

static struct call_site read_call_site(uint64_t return_address, struct span bytes)
{
    struct cursor in = cursor_over(bytes);
    struct call_site site = {return_address, .flags = (uint32_t)cursor_uleb(&in)};
    site.target_name = (pool_id)cursor_uleb(&in);
    if (site.flags & CALL_TO_ADDRESS)
        site.target_address = cursor_uleb(&in);
    site.target_expression = cursor_block(&in);
    site.arguments = cursor_rest(&in);
    return site;
}

bool record_next_call_site(const struct record *record, struct cursor *sites, struct call_site *out)
{
    const uint64_t return_address = record->entry + (uint64_t)cursor_sleb(sites);
    *out = read_call_site(return_address, cursor_block(sites));
    return !sites->failed;
}

bool record_call_site(const struct record *record, uint64_t return_address, struct call_site *out)
{
    for (struct cursor in =
             directory_seek(record->call_directory, record->call_sites, return_address);
         cursor_left(&in);) {
        const uint64_t address = record->entry + (uint64_t)cursor_sleb(&in);
        const struct span bytes = cursor_block(&in);
        if (address == return_address) {
            *out = read_call_site(address, bytes);
            return true;
        }
    }
    return false;
}

uint64_t call_next_argument(struct cursor *arguments, struct call_argument *out)
{
    const uint64_t key = cursor_uleb(arguments);
    out->value = cursor_block(arguments);
    out->pointee = cursor_block(arguments);
    return key;
}

bool call_site_argument(const struct call_site *site, enum argument_kind kind, uint64_t number,
                        struct call_argument *out)
{
    for (struct cursor in = cursor_over(site->arguments); cursor_left(&in);) {
        if (call_next_argument(&in, out) == (number << ARGUMENT_KIND_BITS | kind))
            return !in.failed;
    }
    return false;
}

struct span record_location_at(const struct record *record, struct span location, uint64_t address)
{
    struct cursor in = cursor_over(location);
    if (cursor_u8(&in) == LOCATION_EXPRESSION)
        return cursor_rest(&in);
    for (uint64_t start = record->entry; cursor_left(&in);) {
        start += (uint64_t)cursor_sleb(&in);
        const uint64_t size = cursor_uleb(&in);
        const struct span expression = cursor_block(&in);
        /* gcc gives an empty range for what holds only on entry. */
        if (address - start < size || (address == start && start == record->entry))
            return expression;
    }
    return (struct span){0};
}

struct origin origin_get(const struct pool *pool, pool_id id)
{
    struct cursor in = cursor_over(pool_get(pool, id));
    struct origin origin = {.symbol = pool_string(pool, cursor_uleb(&in))};
    origin.shown = pool_string(pool, cursor_uleb(&in));
    origin.definition = cursor_uleb(&in);
    origin.flags = (uint32_t)cursor_uleb(&in);
    if (cursor_left(&in))
        origin.enclosing = pool_string(pool, cursor_uleb(&in));
    return origin;
}

bool origin_append_name(const struct origin *origin, struct buffer *out)
{
    if (origin->shown)
        buffer_string(out, origin->shown);
    else if (origin->symbol)
        demangle(origin->symbol, NAME_WITHOUT_PARAMETERS, out);
    return origin->shown || origin->symbol;
}

struct source_file source_file_get(const struct pool *pool, pool_id id)
{
    struct cursor in = cursor_over(pool_get(pool, id));
    struct source_file file = {.shown = pool_string(pool, cursor_uleb(&in))};
    file.full = pool_string(pool, cursor_uleb(&in));
    return file;
}
