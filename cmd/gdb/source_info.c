/* info line and info source. */
#include "cmd/engine/code.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/source.h"
#include "cmd/gdb/values.h"

static void append_address(struct debugger *debugger, const char *words, uint64_t address,
                           struct buffer *out)
{
    buffer_format(out, "%s0x%jx", words, address);
    code_append_label(debugger_program(debugger), address, LABEL_MANGLED_FUNCTION, out);
}

static bool find_code(struct debugger *debugger, const struct linespec *spec, struct line_code *out)
{
    AUTO_ERROR error = {0};
    *out = (struct line_code){0};
    if (!spec->location.file)
        return true;
    const bool is_found = spec->named_by == NAMED_BY_LINE
                              ? code_of_line(debugger_program(debugger), spec->address,
                                             &spec->location, &debugger->scratch, out, &error)
                              : code_line_at(debugger_program(debugger), spec->address,
                                             &debugger->scratch, out, &error);
    return is_found || debugger_fail(debugger, &error);
}

static void describe_line(struct debugger *debugger, const struct linespec *spec,
                          const struct line_code *code, struct buffer *out)
{
    if (!code->line && spec->location.file && spec->named_by == NAMED_BY_LINE) {
        buffer_format(out, "Line number %u is out of range for \"%s\".", spec->location.line,
                      spec->location.file);
        return;
    }
    if (!code->line) {
        append_address(debugger, "No line number information available for address ", spec->address,
                       out);
        return;
    }
    const bool is_of_row = spec->named_by == NAMED_BY_ADDRESS && code->file;
    buffer_format(out, "Line %u of \"%s\"", is_of_row ? code->line : spec->location.line,
                  is_of_row ? code->file : spec->location.file);
    const bool is_empty = spec->named_by == NAMED_BY_LINE && code->line != spec->location.line;
    append_address(debugger, is_empty ? " is at address " : " starts at address ",
                   code->range.start, out);
    if (!is_empty)
        append_address(debugger, " and ends at ", code->range.end, out);
    buffer_string(out, is_empty ? " but contains no code." : ".");
}

bool info_line_command(struct debugger *debugger, const char *arguments)
{
    struct linespec spec = {0};
    if (*arguments ? !linespec_parse(debugger, arguments, &spec)
                   : !linespec_current(debugger, &spec))
        return false;
    if (!*arguments && debugger->listing.first)
        spec.location.line = (uint32_t)debugger->listing.first;
    struct line_code code;
    if (!find_code(debugger, &spec, &code))
        return false;
    AUTO_BUFFER text = {0};
    describe_line(debugger, &spec, &code, &text);
    debugger_print(debugger, "%s", buffer_text(&text));
    return true;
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
    debugger_print(debugger, "Does not include preprocessor macro info.");
    return true;
}
