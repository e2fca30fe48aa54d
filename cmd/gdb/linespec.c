/* Linespecs: from what a user wrote to a line and an address. */
#include "cmd/engine/code.h"
#include "cmd/engine/name.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/source.h"
#include "cmd/gdb/stack.h"
#include "cmd/gdb/values.h"

static bool find_in_file(struct debugger *debugger, const char *file, const char *name,
                         uint64_t *address)
{
    const struct expression_scope scope = debugger_scope(debugger);
    AUTO_ERROR error = {0};
    return name_find_function(&scope, file, name, address, &error) ||
           debugger_fail(debugger, &error);
}

bool debugger_find_function(struct debugger *debugger, const char *name, uint64_t *address)
{
    struct frame_facts frame;
    for (size_t level = 0; debugger->program && debugger_frame_at(debugger, level, &frame); level++)
        if (frame.kind != FRAME_INLINE && frame.entry &&
            function_is_named(frame.location->function, name)) {
            *address = frame.entry;
            return true;
        }
    return find_in_file(debugger, NULL, name, address);
}

static bool locate_address(struct debugger *debugger, uint64_t address, struct linespec *out)
{
    struct code_facts code;
    AUTO_ERROR error = {0};
    if (!code_describe(debugger_program(debugger), address, &code, &error))
        return debugger_fail(debugger, &error);
    out->location = code.location;
    out->address = address;
    return true;
}

bool linespec_current(struct debugger *debugger, struct linespec *out)
{
    const struct listing *listing = &debugger->listing;
    uint64_t address = 0;
    *out = (struct linespec){listing->place, listing->address, NAMED_BY_LINE};
    if (!out->location.file) {
        debugger->control.silence++;
        if (debugger_find_function(debugger, "main", &address))
            locate_address(debugger, address, out);
        debugger->control.silence--;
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

static bool find_file(struct debugger *debugger, const char *name, struct linespec *out)
{
    const struct listing *listing = &debugger->listing;
    struct frame_facts frame;
    *out = (struct linespec){listing->place, listing->address, NAMED_BY_LINE};
    if (path_ends_in(listing->place.file, name))
        return true;
    for (size_t thread = 0; thread < debugger_thread_count(debugger); thread++)
        for (size_t level = 0;
             program_frame(debugger_program(debugger), thread, level, &frame, NULL); level++)
            if (path_ends_in(frame.location->file, name) ||
                path_ends_in(frame.location->full_path, name)) {
                out->location = *frame.location;
                out->address = frame.code_address;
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
    return find_in_file(debugger, file, name, address);
}

bool linespec_parse(struct debugger *debugger, const char *text, struct linespec *spec)
{
    const char *colon = strrchr(text, ':');
    int64_t address;
    uint32_t line;
    if (*text == '*') {
        if (!debugger_evaluate_integer(debugger, text + 1, &address) ||
            !locate_address(debugger, (uint64_t)address, spec))
            return false;
        spec->named_by = NAMED_BY_ADDRESS;
    } else if (parse_line(colon ? colon + 1 : text, &line)) {
        AUTO_FREE char *file = colon ? string_trimmed(text, (size_t)(colon - text)) : NULL;
        if (file ? !find_file(debugger, file, spec)
                 : !spec->location.file && !linespec_current(debugger, spec))
            return false;
        spec->location.line = line;
        spec->named_by = NAMED_BY_LINE;
    } else {
        if (!find_named_function(debugger, text, &spec->address) ||
            !locate_address(debugger, spec->address, spec))
            return false;
        spec->named_by = NAMED_BY_FUNCTION;
    }
    return true;
}
