/* -file-list-*: the program's source files and libraries. */
#include "cmd/gdb/files.h"
#include "cmd/engine/macro.h"
#include "cmd/gdb/source.h"
#include "cmd/mi/events.h"
#include "cmd/mi/frames.h"
#include "core/base/pattern.h"

static bool list_current_source(struct mi_server *server)
{
    struct debugger *debugger = server->debugger;
    struct site site;
    if (!linespec_current(debugger, &site))
        return false;
    mi_number(&server->reply, "line", site.location.line);
    mi_write_file(debugger, "file", &site.location, &server->reply);
    mi_number(&server->reply, "macro-info",
              macros_are_recorded(debugger_program(debugger), site.address));
    return true;
}

static void write_sources(struct mi_server *server, const site_array *files, bool is_grouped)
{
    struct mi_record *out = &server->reply;
    const char *module = NULL;
    mi_open_list(out, "files");
    array_each (file, files) {
        if (is_grouped && file->location.module != module) {
            if (module)
                mi_close_list_and_tuple(out);
            module = file->location.module;
            mi_open_tuple(out, NULL);
            mi_string(out, "filename", debugger_absolute_path(server->debugger, module));
            mi_string(out, "debug-info", "fully-read");
            mi_open_list(out, "sources");
        }
        mi_open_tuple(out, NULL);
        mi_write_file(server->debugger, "file", &file->location, out);
        mi_string(out, "debug-fully-read", "true");
        mi_close_tuple(out);
    }
    if (module)
        mi_close_list_and_tuple(out);
    mi_close_list(out);
}

static bool list_sources(struct mi_server *server)
{
    struct debugger *debugger = server->debugger;
    struct mi_request *request = &server->request;
    enum path_part part = PATH_WHOLE;
    bool is_grouped = false;
    for (;;)
        if (mi_take_option(request, "--group-by-objfile"))
            is_grouped = true;
        else if (mi_take_option(request, "--basename"))
            part = PATH_NAME;
        else if (mi_take_option(request, "--dirname"))
            part = PATH_FOLDER;
        else
            break;
    mi_take_option(request, "--");
    if (mi_words_left(request) > 1)
        return mi_usage(server, "[--group-by-objfile] [--basename | --dirname] [--] REGEXP");
    AUTO_ERROR error = {0};
    AUTO_SITES files = {0};
    AUTO_PATTERN *pattern = pattern_compile(mi_take_word(request) ?: "", PATTERN_BASIC, &error);
    if (!pattern ||
        !sites_of_file(debugger_program(debugger), NULL, &request->arena, &files, &error))
        return debugger_fail(debugger, &error);
    size_t kept = 0;
    array_each (file, &files)
        if (path_matches(pattern, file->location.full_path, part))
            files.items[kept++] = *file;
    files.count = kept;
    write_sources(server, &files, is_grouped);
    return pattern_check(pattern, &error) || debugger_fail(debugger, &error);
}

static bool list_libraries(struct mi_server *server)
{
    struct debugger *debugger = server->debugger;
    if (mi_words_left(&server->request) > 1)
        return mi_usage(server, "[REGEXP]");
    AUTO_ERROR error = {0};
    AUTO_PATTERN *pattern =
        pattern_compile(mi_take_word(&server->request) ?: "", PATTERN_BASIC, &error);
    if (!pattern)
        return debugger_fail(debugger, &error);
    struct module_list libraries = {0};
    if (debugger->program)
        libraries = program_libraries(debugger->program, "", &server->request.arena);
    mi_open_list(&server->reply, "shared-libraries");
    array_each (library, &libraries)
        if (!library->is_vdso && pattern_matches(pattern, library->name)) {
            mi_open_tuple(&server->reply, NULL);
            mi_write_library(debugger, library, &server->reply);
            mi_close_tuple(&server->reply);
        }
    mi_close_list(&server->reply);
    return pattern_check(pattern, &error) || debugger_fail(debugger, &error);
}

const struct mi_command mi_file_commands[] = {
    {"file-list-exec-source-file", list_current_source, .needs = GIVES_RECORDS},
    {"file-list-exec-source-files", list_sources, .needs = GIVES_RECORDS},
    {"file-list-shared-libraries", .run = list_libraries},
    {0},
};
