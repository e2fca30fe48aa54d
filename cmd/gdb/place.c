#include "cmd/gdb/place.h"

#include "dwarf/info/unit_ranges.h"

bool debugger_find_function(struct debugger *debugger, const char *name, uint64_t *address)
{
    struct frame frame;
    if (!debugger_frame(debugger, &frame))
        return false;
    for (size_t level = 0; stack_frame(frame.stack, level, &frame); level++)
        if (frame.kind != FRAME_INLINE && function_is_named(frame.location->function, name) &&
            (*address = frame.info->entry))
            return true;
    const struct evaluator evaluator = debugger_evaluator(debugger);
    return lookup_function(&evaluator.scope, name, address) ||
           debugger_error(debugger, "Function \"%s\" not defined.", name);
}

static void place_at(struct debugger *debugger, uint64_t address, struct named_place *out)
{
    const struct pc_info *info = pc_info_at(debugger_program(debugger), address, false);
    out->location = info->levels[0].location;
    out->address = address;
}

bool place_current(struct debugger *debugger, struct named_place *out)
{
    const struct listing *listing = &debugger->listing;
    uint64_t address = 0;
    *out = (struct named_place){listing->place, listing->address, NAMED_BY_LINE};
    if (!out->location.file && debugger->is_loaded) {
        debugger->silence++;
        if (debugger_find_function(debugger, "main", &address))
            place_at(debugger, address, out);
        debugger->silence--;
    }
    return out->location.file ||
           debugger_error(debugger, "No symbol table is loaded.  Use the \"file\" command.");
}

static bool path_ends_in(const char *path, const char *name)
{
    const size_t length = strlen(path ?: ""), wanted = strlen(name);
    return path && wanted <= length && strcmp(path + length - wanted, name) == 0 &&
           (wanted == length || path[length - wanted - 1] == '/');
}

static bool find_file(struct debugger *debugger, const char *name, struct named_place *out)
{
    const struct listing *listing = &debugger->listing;
    struct frame frame;
    *out = (struct named_place){listing->place, listing->address, NAMED_BY_LINE};
    if (path_ends_in(listing->place.file, name))
        return true;
    for (size_t thread = 0; thread < debugger->program.target->threads.count; thread++)
        for (size_t level = 0;
             stack_frame(program_stack(debugger_program(debugger), thread), level, &frame); level++)
            if (path_ends_in(frame.location->file, name) ||
                path_ends_in(frame.location->full_path, name)) {
                out->location = *frame.location;
                out->address = frame_code_address(&frame);
                return true;
            }
    return debugger_error(debugger, "No source file named %s is on any thread's stack.", name);
}

static bool parse_line(const char *text, uint32_t *line)
{
    if (!*text || text[strspn(text, "0123456789")])
        return false;
    *line = (uint32_t)MIN(strtoull(text, NULL, 10), INT32_MAX);
    return true;
}

/* "FILE:FUNCTION", or a function alone; either may be in quotes. */
static bool find_named_function(struct debugger *debugger, const char *text, uint64_t *address)
{
    const char *colon = strchr(text, ':');
    const bool has_file = colon && colon[1] != ':' && !memchr(text, '[', (size_t)(colon - text));
    const char *start = has_file ? colon + 1 + strspn(colon + 1, SPACES) : text;
    const bool is_quoted = *start == '\'' && start[1] && start[strlen(start) - 1] == '\'';
    AUTO_FREE char *name = string_trimmed(start + is_quoted, strlen(start) - (is_quoted ? 2 : 0));
    if (!has_file)
        return debugger_find_function(debugger, name, address);
    AUTO_FREE char *file = string_trimmed(text, (size_t)(colon - text));
    const struct evaluator evaluator = debugger_evaluator(debugger);
    struct value function;
    if (!lookup_value_in_file(&evaluator.scope, file, name, &function) || !function.in_memory ||
        function.type->kind != TYPE_FUNCTION)
        return debugger_error(debugger, "Function \"%s\" not defined in \"%s\".", name, file);
    *address = function.address;
    return true;
}

bool place_parse(struct debugger *debugger, const char *text, struct named_place *place)
{
    const char *colon = strrchr(text, ':');
    int64_t address;
    uint32_t line;
    if (!debugger->is_loaded)
        return place_current(debugger, place);
    if (*text == '*') {
        if (!debugger_evaluate_integer(debugger, text + 1, &address))
            return false;
        place_at(debugger, (uint64_t)address, place);
        place->named_by = NAMED_BY_ADDRESS;
    } else if (parse_line(colon ? colon + 1 : text, &line)) {
        AUTO_FREE char *file = colon ? string_trimmed(text, (size_t)(colon - text)) : NULL;
        if (file ? !find_file(debugger, file, place)
                 : !place->location.file && !place_current(debugger, place))
            return false;
        place->location.line = line;
        place->named_by = NAMED_BY_LINE;
    } else {
        if (!find_named_function(debugger, text, &place->address))
            return false;
        place_at(debugger, place->address, place);
        place->named_by = NAMED_BY_FUNCTION;
    }
    return true;
}

struct unit *place_unit(struct debugger *debugger, uint64_t address, struct module **module)
{
    struct program *program = debugger_program(debugger);
    *module = process_module_at(&program->process, address);
    struct index *index = program_index(program, *module);
    struct dwarf *dwarf = index ? index_dwarf(index) : NULL;
    return dwarf ? dwarf_unit_at(dwarf, address - (*module)->bias, SEARCH_ALL_UNITS) : NULL;
}

bool place_read(struct debugger *debugger, const struct source_location *location,
                struct buffer *source, struct buffer *path, uint64_t *line_count,
                struct error *error)
{
    const bool is_read = debugger_read_source(debugger, location, source, path, error);
    *line_count = 0;
    for (size_t i = 0; i < source->size; i++)
        *line_count += source->data[i] == '\n' || i + 1 == source->size;
    return is_read;
}
