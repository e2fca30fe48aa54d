/* -symbol-*: what the program defines, and the lines of a file that have code. */
#include "cmd/engine/block.h"
#include "cmd/engine/fortran.h"
#include "cmd/engine/name.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/source.h"
#include "cmd/gdb/values.h"
#include "cmd/mi/frames.h"

/* A reply is one line, which a client must hold whole. */
enum { MAX_REPLY_SIZE = 256 << 20 };

struct symbol_listing {
    struct mi_server *server;
    struct pattern *names, *types, *modules;
    bool has_type;      /* was asked for, so no symbol of ELF matches */
    uint64_t left;      /* how many more are wanted */
    bool shows_symbols; /* of ELF, which no debug information describes */
    bool shows_types;
    site_array sources;
    struct map sources_by_name; /* from 1; UINT64_MAX where several files have the name */
    /* The lists that are open. */
    const char *module, *file;
    enum { IN_NOTHING, IN_DEBUG, IN_NONDEBUG } section;
};

static void listing_end(struct symbol_listing *listing)
{
    pattern_destroy(listing->names);
    pattern_destroy(listing->types);
    pattern_destroy(listing->modules);
    array_deinit(&listing->sources);
    map_deinit(&listing->sources_by_name);
}
#define AUTO_LISTING CLEANUP(listing_end) struct symbol_listing

static uint64_t key_of(const char *file)
{
    return hash_bytes(span_of_string(file));
}

static bool note_sources(struct symbol_listing *listing, struct error *error)
{
    struct mi_server *server = listing->server;
    if (!sites_of_file(debugger_program(server->debugger), NULL, &server->request.arena,
                       &listing->sources, error))
        return false;
    const struct site *sources = listing->sources.items;
    for (size_t i = 0; i < listing->sources.count; i++) {
        const struct source_location *source = &sources[i].location;
        const uint64_t known = map_get(&listing->sources_by_name, key_of(source->file)).number;
        const bool is_unique =
            !known || (known != UINT64_MAX &&
                       strcmp(sources[known - 1].location.full_path, source->full_path) == 0);
        map_put_number(&listing->sources_by_name, key_of(source->file),
                       is_unique ? i + 1 : UINT64_MAX);
    }
    return true;
}

static bool begin_listing(struct mi_server *server, struct symbol_listing *out)
{
    struct mi_request *request = &server->request;
    const char *names = "", *types = "", *modules = "", *most = "-1";
    int64_t count;
    out->server = server;
    for (bool has_more = true; has_more;)
        if (mi_take_option(request, "--include-nondebug"))
            out->shows_symbols = true;
        else
            has_more = mi_take_value(request, "--name", &names) ||
                       mi_take_value(request, "--type", &types) ||
                       mi_take_value(request, "--module", &modules) ||
                       mi_take_value(request, "--max-results", &most);
    if (mi_words_left(request) || !mi_parse_integer(most, &count))
        return mi_usage(server, "[--include-nondebug] [--type REGEXP] [--name REGEXP] "
                                "[--max-results LIMIT]");
    out->left = (uint64_t)count;
    AUTO_ERROR error = {0};
    out->names = pattern_compile(names, PATTERN_BASIC, &error);
    out->types = pattern_compile(types, PATTERN_BASIC, &error);
    out->modules = pattern_compile(modules, PATTERN_BASIC, &error);
    out->has_type = *types != '\0';
    return (!error.code && note_sources(out, &error)) || debugger_fail(server->debugger, &error);
}

static void leave_file(struct symbol_listing *listing)
{
    if (listing->file)
        mi_close_list_and_tuple(&listing->server->reply);
    listing->file = NULL;
}

static void enter_file(struct symbol_listing *listing, const char *file)
{
    struct mi_server *server = listing->server;
    if (listing->file && strcmp(listing->file, file) == 0)
        return;
    leave_file(listing);
    listing->file = file;
    struct source_location location = {.file = file};
    const uint64_t known = map_get(&listing->sources_by_name, key_of(file)).number;
    if (known && known != UINT64_MAX)
        location.full_path = listing->sources.items[known - 1].location.full_path;
    mi_open_tuple(&server->reply, NULL);
    mi_write_file(server->debugger, "filename", &location, &server->reply);
    mi_open_list(&server->reply, "symbols");
}

static void enter_section(struct symbol_listing *listing, unsigned section)
{
    struct mi_record *out = &listing->server->reply;
    if (listing->section == section)
        return;
    leave_file(listing);
    if (listing->section)
        mi_close_list(out);
    if (section)
        mi_open_list(out, section == IN_DEBUG ? "debug" : "nondebug");
    listing->section = section;
}

static bool wants_another(struct symbol_listing *listing)
{
    if (!listing->left || listing->server->reply.text.size > MAX_REPLY_SIZE)
        return false;
    listing->left--;
    return true;
}

static void write_symbol(struct symbol_listing *listing, const struct declaration *found)
{
    struct mi_record *out = &listing->server->reply;
    if (found->file)
        enter_file(listing, found->file);
    mi_open_tuple(out, NULL);
    if (!found->file)
        mi_address(out, "address", found->address, debugger_word_size(listing->server->debugger));
    else if (found->line)
        mi_number(out, "line", found->line);
    mi_string(out, "name", found->name);
    if (found->file && listing->shows_types) {
        AUTO_BUFFER type = {0};
        declaration_append_type(found, &type);
        mi_bytes(out, "type", buffer_span(&type));
        mi_format(out, "description", "%s;", found->text);
    }
    mi_close_tuple(out);
}

static void write_declaration(void *context, const struct declaration *found)
{
    struct symbol_listing *listing = context;
    if ((found->file || listing->shows_symbols) && wants_another(listing)) {
        enter_section(listing, found->file ? IN_DEBUG : IN_NONDEBUG);
        write_symbol(listing, found);
    }
}

static bool check_size(struct mi_server *server)
{
    return server->reply.text.size <= MAX_REPLY_SIZE ||
           debugger_error(server->debugger,
                          "The reply would be over %d MB; give --name or "
                          "--max-results.",
                          MAX_REPLY_SIZE >> 20);
}

static bool list_definitions(struct mi_server *server, enum definition_kind kind)
{
    AUTO_LISTING listing = {.shows_types = kind != DEFINED_TYPES};
    if (!begin_listing(server, &listing))
        return false;
    const struct expression_scope scope = debugger_scope(server->debugger);
    AUTO_ERROR error = {0};
    mi_open_tuple(&server->reply, "symbols");
    if (!name_list_definitions(&scope, kind, listing.names, listing.has_type ? listing.types : NULL,
                               write_declaration, &listing, &error))
        return debugger_fail(server->debugger, &error);
    enter_section(&listing, IN_NOTHING);
    mi_close_tuple(&server->reply);
    return check_size(server);
}

static bool list_functions(struct mi_server *server)
{
    return list_definitions(server, DEFINED_FUNCTIONS);
}

static bool list_variables(struct mi_server *server)
{
    return list_definitions(server, DEFINED_VARIABLES);
}

static bool list_types(struct mi_server *server)
{
    return list_definitions(server, DEFINED_TYPES);
}

static void leave_module(struct symbol_listing *listing)
{
    leave_file(listing);
    if (listing->module)
        mi_close_list_and_tuple(&listing->server->reply);
}

static void write_module_entry(void *context, const struct module_entry *entry)
{
    struct symbol_listing *listing = context;
    struct mi_record *out = &listing->server->reply;
    const struct declaration found = {entry->file, entry->line, .text = entry->text,
                                      .name = entry->name, .definition = entry->definition};
    if (!listing->shows_types) {
        write_declaration(listing, &found);
        return;
    }
    if (!wants_another(listing))
        return;
    if (listing->module != entry->module) {
        leave_module(listing);
        listing->module = entry->module;
        mi_open_tuple(out, NULL);
        mi_string(out, "module", entry->module);
        mi_open_list(out, "files");
    }
    write_symbol(listing, &found);
}

static bool query_modules(struct symbol_listing *listing, const struct module_query *query)
{
    struct debugger *debugger = listing->server->debugger;
    const struct expression_scope scope = debugger_scope(debugger);
    AUTO_ERROR error = {0};
    return (modules_list(&scope, query, write_module_entry, listing, &error) ||
            debugger_fail(debugger, &error)) &&
           check_size(listing->server);
}

static bool list_modules(struct mi_server *server)
{
    AUTO_LISTING listing = {0};
    if (!begin_listing(server, &listing))
        return false;
    mi_open_tuple(&server->reply, "symbols");
    const bool succeeded = query_modules(
        &listing, &(struct module_query){OF_MODULES, listing.names, listing.names, listing.types});
    enter_section(&listing, IN_NOTHING);
    mi_close_tuple(&server->reply);
    return succeeded;
}

static bool list_module_members(struct mi_server *server)
{
    const bool of_functions = strstr(server->request.command, "functions") != NULL;
    AUTO_LISTING listing = {.shows_types = true};
    if (!begin_listing(server, &listing))
        return false;
    const struct module_query query = {of_functions ? OF_MODULE_FUNCTIONS : OF_MODULE_VARIABLES,
                                       listing.modules, listing.names, listing.types};
    mi_open_list(&server->reply, "symbols");
    const bool succeeded = query_modules(&listing, &query);
    leave_module(&listing);
    mi_close_list(&server->reply);
    return succeeded;
}

static bool list_lines(struct mi_server *server)
{
    struct debugger *debugger = server->debugger;
    struct program *program = debugger_program(debugger);
    if (mi_words_left(&server->request) != 1)
        return mi_usage(server, "SOURCE_FILENAME");
    AUTO_SITES files = {0};
    AUTO_ERROR error = {0};
    if (!linespec_find_file(debugger, mi_take_word(&server->request), &files))
        return false;
    struct block_id block;
    statement_array statements = {0};
    const bool is_read = block_at(program, files.items[0].address, &block, &error) &&
                         block_list_statements(program, &block, files.items[0].location.full_path,
                                               &statements, &error);
    mi_open_list(&server->reply, "lines");
    array_each (statement, &statements) {
        mi_open_tuple(&server->reply, NULL);
        mi_address(&server->reply, "pc", statement->address, debugger_word_size(debugger));
        mi_number(&server->reply, "line", statement->line);
        mi_close_tuple(&server->reply);
    }
    mi_close_list(&server->reply);
    array_deinit(&statements);
    return is_read || debugger_fail(debugger, &error);
}

const struct mi_command mi_symbol_commands[] = {
    {"symbol-info-functions", list_functions, .needs = GIVES_RECORDS},
    {"symbol-info-module-functions", list_module_members, .needs = GIVES_RECORDS},
    {"symbol-info-module-variables", list_module_members, .needs = GIVES_RECORDS},
    {"symbol-info-modules", list_modules, .needs = GIVES_RECORDS},
    {"symbol-info-types", list_types, .needs = GIVES_RECORDS},
    {"symbol-info-variables", list_variables, .needs = GIVES_RECORDS},
    {"symbol-list-lines", list_lines, .needs = GIVES_RECORDS},
    {0},
};
