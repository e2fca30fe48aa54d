/* Finding the scripts that come with a program, running them, and listing them. */
#include <dirent.h>
#include <unistd.h>

#include "cmd/engine/script_hosts.h"
#include "cmd/gdb/commands.h"
#include "cmd/gdb/extension.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/script.h"
#include "core/base/pattern.h"

enum script_state { SCRIPT_SAFE, SCRIPT_DECLINED, SCRIPT_MISSING };

struct found_script {
    struct module_script script;
    const char *name; /* as the section has it, or else the path */
    enum script_state state;
    bool is_python;
    bool has_stand_in; /* built-in printers do its work */
};

struct search {
    struct debugger *debugger;
    string_array folders;
    bool is_thorough; /* each library's files are opened */
    ARRAY(struct found_script) found;
    struct map listed;  /* the libraries' folders whose counterparts have been read */
    string_array filed; /* the scripts that those have, by the paths that they stand for */
};

static void search_deinit(struct search *search)
{
    array_deinit(&search->folders);
    array_deinit(&search->found);
    map_deinit(&search->listed);
    array_deinit(&search->filed);
}
#define AUTO_SEARCH CLEANUP(search_deinit) struct search

static bool is_libstdcxx(const char *path)
{
    return starts_with(path_basename(path), "libstdc++.so");
}

static bool is_standard_library(const char *path)
{
    const char *name = path_basename(path);
    return is_libstdcxx(name) || starts_with(name, "libc.so") || starts_with(name, "libpthread");
}

/* Every program of Rust and of Go names one. */
static bool is_of_known_language(const char *name)
{
    return strcmp(name, "gdb_load_rust_pretty_printers.py") == 0 ||
           strcmp(path_basename(name), "runtime-gdb.py") == 0;
}

static bool is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* With /usr merged, packages still name their scripts after /lib. */
static const char *without_usr(const char *path)
{
    return starts_with(path, "/usr/") ? path + strlen("/usr") : NULL;
}

/* Notes the scripts in `root` + `place`, which are for the libraries in `folder`. */
static void list_filed(struct search *search, const char *root, const char *place,
                       const char *folder)
{
    AUTO_FREE char *path = string_format("%s%s", root, place);
    DIR *entries = opendir(path);
    if (!entries)
        return;
    for (const struct dirent *entry; (entry = readdir(entries));)
        if (strstr(entry->d_name, "-gdb."))
            array_push(&search->filed,
                       arena_format(&search->debugger->scratch, "%s%s", folder, entry->d_name));
    closedir(entries);
}

/* A debug file's name starts with its library's, so this finds the scripts of both. */
static bool has_filed_script(struct search *search, const char *library)
{
    AUTO_FREE char *folder =
        string_format("%.*s", (int)(path_basename(library) - library), library);
    const uint64_t key = hash_bytes(span_of_string(folder));
    if (!map_get(&search->listed, key).number) {
        map_put_number(&search->listed, key, 1);
        array_each (root, &search->folders) {
            list_filed(search, *root, folder, folder);
            if (without_usr(folder))
                list_filed(search, *root, without_usr(folder), folder);
        }
    }
    array_each (script, &search->filed)
        if (starts_with(*script, library))
            return true;
    return false;
}

/* Opening every library and its debug file would cost more than most commands do. */
static bool may_have_script(void *context, const char *path)
{
    struct search *search = context;
    if (search->is_thorough)
        return true;
    if (is_standard_library(path))
        return false;
    AUTO_FREE char *beside = string_format("%s-gdb.py", path);
    return has_filed_script(search, path) || is_file(beside);
}

static const char *find_named_after(struct search *search, const char *file, const char *ending)
{
    struct arena *arena = &search->debugger->scratch;
    const char *path = arena_format(arena, "%s%s", file, ending);
    if (is_file(path))
        return path;
    array_each (folder, &search->folders) {
        if (is_file(path = arena_format(arena, "%s%s%s", *folder, file, ending)))
            return path;
        if (without_usr(file) &&
            is_file(path = arena_format(arena, "%s%s%s", *folder, without_usr(file), ending)))
            return path;
    }
    return NULL;
}

static enum script_state state_of(struct search *search, const char *path)
{
    return path && auto_load_is_safe(search->debugger, path) ? SCRIPT_SAFE : SCRIPT_DECLINED;
}

static void add_named_after(struct search *search, const struct script_host *host, const char *file,
                            bool is_python)
{
    /* A path that could not be resolved might lead out of a safe folder. */
    if (!file || *file != '/' || strstr(file, "/../"))
        return;
    const char *path = find_named_after(search, file, is_python ? "-gdb.py" : "-gdb.gdb");
    if (path)
        array_push(&search->found,
                   (struct found_script){{host->name, host->file, .path = path},
                                         path,
                                         state_of(search, path),
                                         is_python,
                                         is_python && is_standard_library(host->file)});
}

/* In this folder, and then along the source path. The result has no links. */
static const char *find_by_name(struct debugger *debugger, const char *name)
{
    const string_array *folders = &debugger->listing.directories;
    const char *path = name;
    for (size_t i = folders->count; i && !is_file(path); i--)
        path = arena_format(&debugger->scratch, "%s/%s", folders->items[i - 1], name);
    AUTO_FREE char *real = is_file(path) ? realpath(path, NULL) : NULL;
    return real ? arena_string(&debugger->scratch, real) : NULL;
}

static void add_from_section(struct search *search, const struct script_host *host,
                             const struct section_script *entry)
{
    const char *path = entry->text ? entry->name : find_by_name(search->debugger, entry->name);
    const enum script_state state = entry->text ? state_of(search, host->section_file)
                                    : path      ? state_of(search, path)
                                                : SCRIPT_MISSING;
    array_push(&search->found,
               (struct found_script){{host->name, host->file, path, entry->text},
                                     entry->name,
                                     state,
                                     .is_python = true,
                                     state != SCRIPT_SAFE && is_of_known_language(entry->name)});
}

static void find_scripts(struct search *search)
{
    struct debugger *debugger = search->debugger;
    const struct auto_loading *loading = &debugger->auto_loading;
    if ((!debugger->program && !debugger->files.executable) ||
        (loading->skips_python && loading->skips_commands))
        return;
    auto_load_folders(debugger, &search->folders);
    /* With the usual safe path, only a script in one of the folders can be run. */
    const struct search_paths *paths = &debugger->settings->paths;
    search->is_thorough |= loading->safe_path || paths->library_dirs.count;
    script_host_array hosts = {0};
    program_script_hosts(debugger_program(debugger), may_have_script, search, &debugger->scratch,
                         &hosts);
    array_each (host, &hosts) {
        if (!loading->skips_commands) {
            add_named_after(search, host, host->file, false);
            add_named_after(search, host, host->debug_file, false);
        }
        if (loading->skips_python)
            continue;
        add_named_after(search, host, host->file, true);
        add_named_after(search, host, host->debug_file, true);
        array_each (entry, &host->scripts)
            add_from_section(search, host, entry);
    }
    array_deinit(&hosts);
}

static bool is_first_time(struct debugger *debugger, const char *name)
{
    const uint64_t key = hash_bytes(span_of_string(name));
    const bool is_first = !map_get(&debugger->auto_loading.done, key).number;
    map_put_number(&debugger->auto_loading.done, key, 1);
    return is_first;
}

static void warn_of(struct debugger *debugger, const struct found_script *found)
{
    const struct module_script *script = &found->script;
    const char *file = script->text || !script->path ? script->module_file : script->path;
    if (!is_first_time(debugger, arena_format(&debugger->scratch, "%d%s", found->state, file)))
        return;
    if (found->state == SCRIPT_MISSING)
        debugger_warn(debugger, "Missing auto-load script \"%s\" of file %s.", found->name, file);
    else
        debugger_warn(debugger,
                      "File \"%s\" auto-loading has been declined by your `auto-load safe-path'. "
                      "To allow it: -iex 'add-auto-load-safe-path PATH'.",
                      file);
}

static void run_script(struct debugger *debugger, const struct found_script *found)
{
    struct auto_loading *loading = &debugger->auto_loading;
    if (found->has_stand_in)
        return;
    if (found->state != SCRIPT_SAFE)
        warn_of(debugger, found);
    else if (!found->is_python && is_first_time(debugger, found->name))
        run_file(debugger, found->name);
    else if (found->is_python && !loading->lacks_python)
        loading->lacks_python = !debugger->extension->run_for_module(debugger, &found->script);
}

void auto_load_if_due(struct debugger *debugger)
{
    struct auto_loading *loading = &debugger->auto_loading;
    if (!loading->is_on || !loading->is_due || !debugger->extension || debugger->control.has_quit)
        return;
    loading->is_due = false;
    AUTO_SEARCH search = {.debugger = debugger};
    find_scripts(&search);
    array_each (found, &search.found)
        if (debugger_goes_on(debugger))
            run_script(debugger, found);
}

bool auto_load_find_standard(struct debugger *debugger, struct module_script *out)
{
    AUTO_SEARCH search = {debugger, .is_thorough = true};
    find_scripts(&search);
    array_each (found, &search.found)
        if (found->has_stand_in && found->state == SCRIPT_SAFE &&
            is_libstdcxx(found->script.module_file)) {
            *out = found->script;
            return true;
        }
    return false;
}

static bool list_scripts(const struct search *search, bool of_python, const char *heading,
                         const char *pattern)
{
    struct debugger *debugger = search->debugger;
    AUTO_ERROR error = {0};
    AUTO_PATTERN *regex = pattern_compile(pattern, PATTERN_BASIC, &error);
    if (!regex)
        return debugger_error(debugger, "Invalid regexp: %s", error.message);
    buffer_string(&debugger->out, heading);
    size_t count = 0;
    array_each (found, &search->found) {
        if (found->is_python != of_python || !pattern_matches(regex, found->name))
            continue;
        if (!count++)
            debugger_print(debugger, "%-7s %-70s ", "Loaded", "Script");
        const char *state = found->has_stand_in           ? "Builtin"
                            : found->state == SCRIPT_SAFE ? "Yes"
                                                          : "No";
        debugger_print(debugger, "%-7s %-70s ", state, found->name);
        if (found->state == SCRIPT_SAFE && strcmp(found->name, found->script.path) != 0) {
            buffer_byte(&debugger->out, '\t');
            debugger_print(debugger, "full name: %s", found->script.path);
        }
    }
    if (!count)
        debugger_print(debugger, "No auto-load scripts%s%s.", *pattern ? " matching " : "",
                       pattern);
    return pattern_check(regex, &error) || debugger_fail(debugger, &error);
}

bool info_auto_load_command(struct debugger *debugger, const char *arguments)
{
    AUTO_SEARCH search = {debugger, .is_thorough = true};
    find_scripts(&search);
    if (!*arguments)
        return list_scripts(&search, false, "gdb-scripts:\n", "") &&
               list_scripts(&search, true, "python-scripts:\n", "");
    const bool of_python = take_spellings(&arguments, "p|ython-scripts");
    if (!of_python && !take_spellings(&arguments, "gd|b-scripts"))
        return undefined_command(debugger, "info auto-load ", arguments);
    return list_scripts(&search, of_python, "", arguments);
}
