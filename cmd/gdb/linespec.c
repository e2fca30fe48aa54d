/* Linespecs: from what a user wrote to sites. */
#include "cmd/engine/code.h"
#include "cmd/engine/name.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/source.h"
#include "cmd/gdb/stack.h"
#include "cmd/gdb/values.h"
#include "core/base/brackets.h"

/* The parts that were given; the others are NULL. */
struct linespec {
    struct site_query query;
    const char *line;
    enum linespec_use use;
};

bool debugger_find_function(struct debugger *debugger, const char *name, uint64_t *address)
{
    struct frame_facts frame;
    for (size_t level = 0; debugger->program && debugger_frame_at(debugger, level, &frame); level++)
        if (frame.kind != FRAME_INLINE && frame.entry &&
            function_is_named(frame.location->function, name)) {
            *address = frame.entry;
            return true;
        }
    const struct expression_scope scope = debugger_scope(debugger);
    AUTO_ERROR error = {0};
    return name_find_function(&scope, name, address, &error) || debugger_fail(debugger, &error);
}

static bool site_at_address(struct debugger *debugger, uint64_t address, struct site *out)
{
    struct code_facts code;
    AUTO_ERROR error = {0};
    if (!code_describe(debugger_program(debugger), address, &code, &error))
        return debugger_fail(debugger, &error);
    *out = (struct site){code.location, address, SITE_ADDRESS};
    return true;
}

static bool lacks_symbols(struct debugger *debugger)
{
    return debugger_error(debugger, "No symbol table is loaded.  Use the \"file\" command.");
}

bool debugger_has_source(struct debugger *debugger)
{
    struct module_facts executable;
    if (debugger->program ||
        (program_executable(debugger_program(debugger), &debugger->scratch, &executable) &&
         executable.has_dwarf))
        return true;
    return lacks_symbols(debugger);
}

/* As in gdb, a listing that starts here ends at the first line of main's body. Without a main,
 * it is the start of some file. */
static bool find_first_site(struct debugger *debugger, struct site *out)
{
    struct program *program = debugger_program(debugger);
    uint64_t address;
    uint16_t language;
    if (program_find_main(program, &address, &language) &&
        site_at_address(debugger, code_after_prologue(program, address), out) &&
        out->location.file) {
        const uint64_t before = MAX(debugger->listing.size, 1) - 1;
        out->location.line =
            out->location.line > before ? (uint32_t)(out->location.line - before) : 1;
        out->kind = SITE_LINE;
        return true;
    }
    AUTO_SITES files = {0};
    if (!sites_of_file(program, NULL, &debugger->scratch, &files, NULL) || !files.count ||
        !sites_of_file(program, files.items[0].location.full_path, &debugger->scratch, &files,
                       NULL) ||
        !files.count)
        return false;
    *out = files.items[0];
    out->location.line = 1;
    return true;
}

bool linespec_current(struct debugger *debugger, struct site *out)
{
    const struct listing *listing = &debugger->listing;
    *out = (struct site){listing->place, listing->address, SITE_LINE};
    return out->location.file || find_first_site(debugger, out) || lacks_symbols(debugger);
}

size_t linespec_length_until(const char *text, char mark)
{
    const char marks[] = {mark, '\0'};
    size_t at = 0;
    while (text[at]) {
        const char *quote = strchr("'\"", text[at]) ? strchr(text + at + 1, text[at]) : NULL;
        if (quote) {
            at = (size_t)(quote + 1 - text);
            continue;
        }
        const size_t unquoted = MAX(strcspn(text + at, "'\""), 1);
        const size_t length = name_length_until(text + at, unquoted, marks);
        at += length;
        if (length < unquoted && (mark != ':' || text[at + 1] != ':'))
            break;
        at += length < unquoted ? strlen("::") : 0;
    }
    return at;
}

static const char *without_quotes(struct debugger *debugger, const char *text, size_t length)
{
    const size_t spaces = MIN(strspn(text, SPACES), length);
    AUTO_FREE char *part = string_trimmed(text + spaces, length - spaces);
    struct span bytes = span_of_string(part);
    if (bytes.size > 1 && strchr("'\"", *part) && strchr(part + 1, *part) == part + bytes.size - 1)
        bytes = span_slice(bytes, 1, bytes.size - 2);
    return arena_text(&debugger->scratch, bytes);
}

static bool is_line(const char *text)
{
    const char *digits = text + (*text == '+' || *text == '-');
    return *text == '$' || (*text && !digits[strspn(digits, "0123456789")]);
}

/* A function's name may have spaces, so a value ends only at the next option. */
static const char *take_option_value(struct debugger *debugger, const char **text)
{
    const char *start = *text, *end = start;
    do {
        end += linespec_length_until(end, ' ');
        end += strspn(end, " ");
    } while (*end && !(end[0] == '-' && end[1] >= 'a' && end[1] <= 'z'));
    *text = end;
    return without_quotes(debugger, start, (size_t)(end - start));
}

static bool parse_options(struct debugger *debugger, const char **text, struct linespec *out)
{
    while ((*text)[0] == '-' && (*text)[1] >= 'a' && (*text)[1] <= 'z') {
        const char *option = *text;
        if (take_keyword(text, "-q|ualified")) {
            out->query.is_qualified = true;
            continue;
        }
        const char **value = take_keyword(text, "-s|ource")     ? &out->query.file
                             : take_keyword(text, "-f|unction") ? &out->query.name
                             : take_keyword(text, "-li|ne")     ? &out->line
                             : take_keyword(text, "-la|bel")    ? &out->query.label
                                                                : NULL;
        const int length = (int)strcspn(option, SPACES);
        if (!value)
            return debugger_error(debugger, "invalid explicit location argument, \"%.*s\"", length,
                                  option);
        if (!**text)
            return debugger_error(debugger, "missing argument for \"%.*s\"", length, option);
        *value = take_option_value(debugger, text);
    }
    if (out->line && !is_line(out->line))
        return debugger_error(debugger, "malformed line offset: \"%s\"", out->line);
    return !out->query.file || out->query.name || out->query.label || out->line ||
           debugger_error(debugger, "Source filename requires function, label, or line offset.");
}

/* The first of two parts is a file or a function. */
static bool names_file(struct debugger *debugger, const char *part)
{
    if (strpbrk(part, "./"))
        return true;
    AUTO_SITES files = {0};
    sites_of_file(debugger_program(debugger), part, &debugger->scratch, &files, NULL);
    return files.count;
}

static bool parse_parts(struct debugger *debugger, const char *text, struct linespec *out)
{
    enum { MAX_PARTS = 3 };
    const char *parts[MAX_PARTS];
    size_t count = 0;
    /* Quotes may also stand around the whole. */
    for (text = without_quotes(debugger, text, strlen(text));; text++) {
        const size_t length = linespec_length_until(text, ':');
        if (count == MAX_PARTS)
            return debugger_error(debugger, "malformed linespec error: unexpected colon");
        parts[count] = without_quotes(debugger, text, length);
        text += length;
        if (!*parts[count++])
            return debugger_error(debugger, "malformed linespec error: unexpected %s",
                                  *text ? "colon" : "end of input");
        if (!*text)
            break;
    }
    out->line = is_line(parts[count - 1]) ? parts[--count] : NULL;
    size_t next = 0;
    if (count + !!out->line > 1 &&
        (count == MAX_PARTS || (out->line && count == 1) || names_file(debugger, parts[0])))
        out->query.file = parts[next++];
    out->query.name = next < count ? parts[next++] : NULL;
    out->query.label = next < count ? parts[next] : NULL;
    return true;
}

/* An editor names a file by where it was found, which need not be how the compiler spelled it. */
static void keep_found_at(struct debugger *debugger, const char *path, site_array *files)
{
    size_t kept = 0;
    array_each (file, files) {
        AUTO_FREE char *found = debugger_locate_source(debugger, &file->location);
        if (strcmp(found, path) == 0 || is_same_file(found, path))
            files->items[kept++] = *file;
    }
    files->count = kept;
}

bool linespec_find_file(struct debugger *debugger, const char *name, site_array *out)
{
    struct program *program = debugger_program(debugger);
    AUTO_ERROR error = {0};
    if (!sites_of_file(program, name, &debugger->scratch, out, &error))
        return debugger_fail(debugger, &error);
    if (!out->count && name[0] == '/') {
        if (!sites_of_file(program, path_basename(name), &debugger->scratch, out, &error))
            return debugger_fail(debugger, &error);
        keep_found_at(debugger, name, out);
    }
    return out->count || debugger_error(debugger, "No source file named %s.", name);
}

/* This spares a search of every unit. */
static bool find_file_on_stack(struct debugger *debugger, const char *name, site_array *out)
{
    enum { MOST_FRAMES = 1000 };
    struct frame_facts frame;
    for (size_t level = 0;
         debugger->program && level < MOST_FRAMES && debugger_frame_at(debugger, level, &frame);
         level++)
        if (location_is_in_file(frame.location, name)) {
            array_push(out, (struct site){*frame.location, frame.code_address, SITE_LINE});
            return true;
        }
    return false;
}

static bool find_label(struct debugger *debugger, struct site_query query, site_array *out)
{
    struct frame_facts frame;
    out->count = 0;
    if (!debugger->program || !debugger_frame(debugger, &frame) || !frame.location->function)
        return false;
    query.name = frame.location->function;
    return sites_of_name(debugger->program, &query, &debugger->scratch, out, NULL) && out->count;
}

/* A name may go through what only a look-up follows, such as a typedef or an alias. */
static bool find_as_expression(struct debugger *debugger, const struct site_query *query,
                               site_array *out)
{
    const struct expression_scope scope = debugger_scope(debugger);
    struct site site;
    if (!name_find_function(&scope, query->name, &site.address, NULL) ||
        !site_at_address(debugger, site.address, &site))
        return false;
    site.kind = SITE_FUNCTION;
    array_push(out, site);
    return true;
}

static bool find_name(struct debugger *debugger, const struct site_query *query, site_array *out)
{
    AUTO_ERROR error = {0};
    if (!query->name)
        return find_label(debugger, *query, out) ||
               debugger_error(debugger, "No label \"%s\" defined in current function.",
                              query->label);
    if (!sites_of_name(debugger_program(debugger), query, &debugger->scratch, out, &error))
        return debugger_fail(debugger, &error);
    if (out->count)
        return true;
    if (query->label) {
        const struct site_query function = {query->name, query->file, NULL, query->is_qualified};
        return find_name(debugger, &function, out) &&
               debugger_error(debugger, "No label \"%s\" defined in function \"%s\".", query->label,
                              query->name);
    }
    if (query->file)
        return debugger_has_source(debugger) && linespec_find_file(debugger, query->file, out) &&
               debugger_error(debugger, "Function \"%s\" not defined in \"%s\".", query->name,
                              query->file);
    return find_label(debugger, (struct site_query){.label = query->name}, out) ||
           find_as_expression(debugger, query, out) ||
           (debugger_has_source(debugger) &&
            debugger_error(debugger, "Function \"%s\" not defined.", query->name));
}

static bool line_number(struct debugger *debugger, const char *text, uint32_t base, uint32_t *out)
{
    enum { USUAL_STEP_FORWARD = 5, USUAL_STEP_BACK = 15 };
    int64_t number;
    if (*text == '$') {
        debugger->control.silence++;
        const bool is_number = debugger_evaluate_integer(debugger, text, &number);
        debugger->control.silence--;
        if (!is_number)
            return debugger_error(debugger,
                                  "Convenience variables used in line specs must have integer "
                                  "values.");
    } else {
        number = (int64_t)MIN(strtoull(text + (*text == '+' || *text == '-'), NULL, 10), INT32_MAX);
    }
    if (*text == '+')
        number = base + (number ?: USUAL_STEP_FORWARD);
    else if (*text == '-')
        number = MAX(base - (number ?: USUAL_STEP_BACK), 1);
    *out = (uint32_t)MIN(MAX(number, 0), INT32_MAX);
    return true;
}

static bool find_line(struct debugger *debugger, const struct linespec *spec,
                      const struct site *from, site_array *out)
{
    struct site base = {0};
    uint32_t line = 0;
    if (from) {
        base = *from;
    } else if (!spec->query.file) {
        if (!linespec_current(debugger, &base))
            return false;
        if (debugger->listing.first)
            base.location.line = (uint32_t)debugger->listing.next;
    }
    if (!line_number(debugger, spec->line, base.location.line, &line))
        return false;
    const char *file = spec->query.file;
    if (!file)
        array_push(out, base);
    else if (spec->use == LINESPEC_FOR_TEXT)
        find_file_on_stack(debugger, file, out);
    if (!out->count && (!debugger_has_source(debugger) || !linespec_find_file(debugger, file, out)))
        return false;
    array_each (site, out) {
        site->location.line = line;
        site->location.function = NULL;
        site->kind = SITE_LINE;
    }
    return true;
}

bool linespec_find(struct debugger *debugger, const char *text, enum linespec_use use,
                   const struct site *from, site_array *out)
{
    out->count = 0;
    if (*text == '*') {
        uint64_t address;
        array_push(out, (struct site){0});
        return debugger_evaluate_address(debugger, text + 1, &address) &&
               site_at_address(debugger, address, out->items);
    }
    struct linespec spec = {.use = use};
    if (!parse_options(debugger, &text, &spec))
        return false;
    if (!spec.query.name && !spec.query.label && !spec.line && !parse_parts(debugger, text, &spec))
        return false;
    /* As in gdb, a line that follows a function is ignored. */
    if (spec.query.name || spec.query.label)
        return find_name(debugger, &spec.query, out);
    return spec.line && find_line(debugger, &spec, from, out);
}
