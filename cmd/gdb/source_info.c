/* info line, info source and info sources. */
#include "cmd/engine/code.h"
#include "cmd/engine/macro.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/options.h"
#include "cmd/gdb/source.h"
#include "cmd/gdb/values.h"
#include "core/base/pattern.h"
#include "core/base/text.h"

static void append_address(struct debugger *debugger, const char *words, uint64_t address,
                           struct buffer *out)
{
    buffer_format(out, "%s0x%jx", words, address);
    code_append_label(debugger_program(debugger), address, LABEL_MANGLED_FUNCTION, out);
}

/* As in gdb, `x` goes on from there. */
static void remember_address(struct debugger *debugger, uint64_t address)
{
    AUTO_VALUE *pointer = value_of_address(debugger_program(debugger), NULL, address);
    convenience_set(debugger->kept, "_", pointer);
    examine_next_at(debugger, address);
}

static void print_line_code(struct debugger *debugger, const char *file, uint32_t line,
                            struct range code)
{
    AUTO_BUFFER text = {0};
    const bool is_empty = code.start == code.end;
    append_address(debugger, is_empty ? " is at address " : " starts at address ", code.start,
                   &text);
    if (!is_empty)
        append_address(debugger, " and ends at ", code.end, &text);
    debugger_print(debugger, "Line %u of \"%s\"%s%s.", line, file, buffer_text(&text),
                   is_empty ? " but contains no code" : "");
    remember_address(debugger, code.start);
    debugger->listing.last = line + UINT64_C(1);
}

bool find_code_of_lines(struct debugger *debugger, const site_array *sites, line_code_array *out)
{
    AUTO_ERROR error = {0};
    uint32_t best = UINT32_MAX;
    array_each (site, sites) {
        struct line_code code;
        if (!code_of_line(debugger_program(debugger), site->address, &site->location,
                          &debugger->scratch, &code, &error))
            return debugger_fail(debugger, &error);
        if (!code.line || code.line > best)
            continue;
        if (code.line < best)
            out->count = 0;
        best = code.line;
        bool is_new = true;
        array_each (known, out)
            is_new &= known->range.start != code.range.start;
        if (is_new)
            array_push(out, code);
    }
    return true;
}

static bool describe_lines(struct debugger *debugger, const site_array *sites)
{
    const struct source_location *wanted = &sites->items[0].location;
    line_code_array codes = {0};
    const bool is_read = find_code_of_lines(debugger, sites, &codes);
    if (is_read && !codes.count)
        debugger_print(debugger, "Line number %u is out of range for \"%s\".", wanted->line,
                       wanted->file);
    for (size_t i = 0; is_read && i < codes.count; i++) {
        struct line_code *code = &codes.items[i];
        if (code->line != wanted->line)
            code->range.end = code->range.start;
        print_line_code(debugger, code->file ?: wanted->file, wanted->line, code->range);
    }
    array_deinit(&codes);
    return is_read;
}

static bool describe_site(struct debugger *debugger, const struct site *site)
{
    const struct source_location *location = &site->location;
    struct line_code code;
    AUTO_ERROR error = {0};
    AUTO_BUFFER text = {0};
    if (!code_line_at(debugger_program(debugger), site->address, &debugger->scratch, &code, &error))
        return debugger_fail(debugger, &error);
    const bool is_declared = site->kind == SITE_DECLARATION || site->kind == SITE_LABEL;
    if (is_declared && !site->address)
        return debugger_error(debugger, "\"%s\" has no address.", location->function);
    if (is_declared && location->file && code.line != location->line) {
        print_line_code(debugger, location->file, location->line,
                        (struct range){site->address, site->address});
    } else if (code.line && code.file) {
        const bool is_of_row = site->kind == SITE_ADDRESS || !location->file;
        print_line_code(debugger, is_of_row ? code.file : location->file,
                        is_of_row ? code.line : location->line, code.range);
    } else {
        append_address(debugger, "", site->address, &text);
        debugger_print(debugger, "No line number information available for address %s",
                       buffer_text(&text));
    }
    return true;
}

bool info_line_command(struct debugger *debugger, const char *arguments)
{
    const struct listing *listing = &debugger->listing;
    AUTO_SITES sites = {0};
    if (!*arguments && !listing->place.file) {
        debugger_print(debugger, "No line number information available.");
        return true;
    }
    if (!*arguments) {
        array_push(&sites, (struct site){listing->place, listing->address, SITE_LINE});
        sites.items[0].location.line = (uint32_t)listing->last;
    } else if (!linespec_find(debugger, arguments, LINESPEC_FOR_CODE, NULL, &sites)) {
        return false;
    }
    if (sites.items[0].kind == SITE_LINE)
        return describe_lines(debugger, &sites);
    array_each (site, &sites)
        if (!describe_site(debugger, site))
            return false;
    return true;
}

bool path_matches(struct pattern *pattern, const char *path, enum path_part part)
{
    const char *name = path_basename(path);
    if (part != PATH_FOLDER)
        return pattern_matches(pattern, part == PATH_NAME ? name : path);
    AUTO_FREE char *folder = string_format("%.*s", (int)MAX(name - path - 1, 0), path);
    return pattern_matches(pattern, folder);
}

static void print_sources(struct debugger *debugger, const site_array *files,
                          struct pattern *pattern, enum path_part part)
{
    const char *module = NULL, *separator = "";
    array_each (file, files) {
        if (file->location.module != module) {
            buffer_string(&debugger->out, !module ? "" : *separator ? "\n\n" : "");
            module = file->location.module;
            debugger_print(debugger, "%s:", debugger_absolute_path(debugger, module));
            buffer_byte(&debugger->out, '\n');
            separator = "";
        }
        const char *path = file->location.full_path;
        if (!path_matches(pattern, path, part))
            continue;
        buffer_string(&debugger->out, separator);
        append_printable(span_of_string(path), &debugger->out);
        separator = ", ";
    }
    buffer_string(&debugger->out, *separator ? "\n\n" : "");
}

bool info_sources_command(struct debugger *debugger, const char *arguments)
{
    bool by_folder = false, by_name = false;
    const struct command_option options[] = {
        {"dirname", .flag = &by_folder}, {"basename", .flag = &by_name}, {0}};
    if (!take_options(debugger, &arguments, options, OPTIONS_REFUSE_UNKNOWN))
        return false;
    if (by_folder && by_name)
        return debugger_error(debugger,
                              "You cannot give both -basename and -dirname to 'info sources'.");
    if ((by_folder || by_name) && !*arguments)
        return debugger_error(debugger, "Missing REGEXP for 'info sources'.");
    if (!debugger_has_source(debugger))
        return false;
    AUTO_ERROR error = {0};
    AUTO_SITES files = {0};
    AUTO_PATTERN *pattern = pattern_compile(arguments, PATTERN_BASIC, &error);
    if (!pattern ||
        !sites_of_file(debugger_program(debugger), NULL, &debugger->scratch, &files, &error))
        return debugger_fail(debugger, &error);
    print_sources(debugger, &files, pattern,
                  by_folder ? PATH_FOLDER
                  : by_name ? PATH_NAME
                            : PATH_WHOLE);
    return pattern_check(pattern, &error) || debugger_fail(debugger, &error);
}

bool info_source_command(struct debugger *debugger, const char *arguments)
{
    const struct listing *listing = &debugger->listing;
    (void)arguments;
    if (!listing->place.file) {
        debugger_print(debugger, "No current source file.");
        return true;
    }
    struct unit_facts unit;
    const bool has_unit = code_unit_at(debugger_program(debugger), listing->address, &unit, NULL);
    debugger_print(debugger, "Current source file is %s", listing->place.file);
    if (has_unit && unit.folder)
        debugger_print(debugger, "Compilation directory is %s", unit.folder);
    AUTO_BUFFER path = {0};
    const struct source_text *source = debugger_read_source(debugger, &listing->place, &path, NULL);
    if (source) {
        const uint64_t count = source->line_count;
        debugger_print(debugger, "Located in %s", buffer_text(&path));
        debugger_print(debugger, "Contains %ju line%s.", count, count == 1 ? "" : "s");
    }
    if (!has_unit)
        return debugger_goes_on(debugger);
    debugger_print(debugger, "Source language is %s.", language_name(unit.language));
    debugger_print(debugger, "Producer is %s.", unit.producer ?: "unknown");
    debugger_print(debugger, "Compiled with DWARF %u debugging format.", unit.dwarf_version);
    debugger_print(debugger, "%s preprocessor macro info.",
                   macros_are_recorded(debugger_program(debugger), listing->address)
                       ? "Includes"
                       : "Does not include");
    return true;
}
