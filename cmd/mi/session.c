/* The debugger itself: its settings, its console, and what it has loaded. */
#include <unistd.h>

#include "cmd/gdb/commands.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/setting.h"
#include "cmd/gdb/source.h"
#include "cmd/gdb/version.h"
#include "cmd/mi/frames.h"

/* These are console commands by another name, and read their arguments as those do. */
static bool run_as(struct mi_server *server, const char *command)
{
    struct mi_request *request = &server->request;
    return mi_run_console(server, arena_format(&request->arena, "%s %s", command, request->rest));
}

static bool set(struct mi_server *server)
{
    return run_as(server, "set");
}

static bool set_arguments(struct mi_server *server)
{
    return run_as(server, "set args");
}

static bool use_executable(struct mi_server *server)
{
    return run_as(server, "file");
}

static bool attach(struct mi_server *server)
{
    return run_as(server, "attach");
}

static bool detach(struct mi_server *server)
{
    return mi_run_console(server, "detach");
}

static bool select_target(struct mi_server *server)
{
    server->reply_class = "connected";
    return run_as(server, "target") &&
           (!server->debugger->program ||
            mi_write_selected_frame(server->debugger, true, &server->reply));
}

static bool quit(struct mi_server *server)
{
    return quit_command(server->debugger, "");
}

static bool do_nothing(struct mi_server *server)
{
    (void)server;
    return true;
}

static bool show_version(struct mi_server *server)
{
    buffer_string(&server->debugger->out, GDB_VERSION_TEXT);
    return true;
}

/* Settings that `set` takes without heeding them, as they always are. */
static const char *fixed_value(const char *name)
{
    static const struct {
        const char *spellings, *value;
    } settings[] = {{"non-s|top mi-async target-async pag|ination con|firm ed|iting", "off"},
                    {"auto-s|olib-add", "on"},
                    {"wi|dth hei|ght", "unlimited"},
                    {"arc|hitecture end|ian osabi", "auto"}};
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (take_spellings(&name, settings[i].spellings))
            return settings[i].value;
    return NULL;
}

static bool show(struct mi_server *server)
{
    const char *name = server->request.rest;
    struct setting_facts setting = {.text = fixed_value(name)};
    if (take_spellings(&name, "vers|ion"))
        return show_version(server);
    if (!setting.text && !describe_setting(server->debugger, name, &setting))
        return run_as(server, "show");
    mi_string(&server->reply, "value", setting.text);
    return true;
}

static bool run_in_interpreter(struct mi_server *server)
{
    struct mi_request *request = &server->request;
    if (mi_words_left(request) < 2)
        return mi_usage(server, "-interpreter-exec interp command");
    if (!mi_take_option(request, "console"))
        return debugger_error(server->debugger,
                              "-interpreter-exec: could not find interpreter \"%s\"",
                              mi_take_word(request));
    for (const char *command;
         !server->debugger->control.has_quit && (command = mi_take_word(request));)
        if (!mi_run_console(server, command))
            return false;
    return true;
}

static bool list_features(struct mi_server *server)
{
    static const char *const features[] = {"frozen-varobjs",
                                           "thread-info",
                                           "data-read-memory-bytes",
                                           "language-option",
                                           "info-gdb-mi-command",
                                           "undefined-command-error-code",
                                           "data-disassemble-a-option",
                                           "python"};
    mi_open_list(&server->reply, "features");
    for (size_t i = 0; i < COUNT_OF(features); i++)
        mi_string(&server->reply, NULL, features[i]);
    mi_close_list(&server->reply);
    return true;
}

static bool list_target_features(struct mi_server *server)
{
    mi_open_list(&server->reply, "features");
    mi_close_list(&server->reply);
    return true;
}

static bool describe_command(struct mi_server *server)
{
    if (mi_words_left(&server->request) != 1)
        return mi_usage(server, "MI_COMMAND_NAME");
    const char *name = mi_take_word(&server->request);
    mi_open_tuple(&server->reply, "command");
    mi_string(&server->reply, "exists", mi_command_named(name + (*name == '-')) ? "true" : "false");
    mi_close_tuple(&server->reply);
    return true;
}

static bool complete(struct mi_server *server)
{
    enum { MAX_COMPLETIONS = 200 }; /* gdb's */
    struct mi_record *out = &server->reply;
    if (mi_words_left(&server->request) != 1)
        return mi_usage(server, "COMMAND");
    const char *line = mi_take_word(&server->request);
    CLEANUP(completions_deinit) struct completions found = {0};
    complete_line(server->debugger, line, &found);
    const int before = (int)(found.word - line);
    const size_t count = found.matches.count;
    if (count)
        mi_format(out, "completion", "%.*s%.*s", before, line,
                  (int)completions_shared_length(&found), found.matches.items[0]);
    mi_open_list(out, "matches");
    for (size_t i = 0; i < MIN(count, MAX_COMPLETIONS); i++)
        mi_format(out, NULL, "%.*s%s", before, line, found.matches.items[i]);
    mi_close_list(out);
    mi_number(out, "max_completions_reached", count > MAX_COMPLETIONS);
    return true;
}

/* A word as the console's commands would read it back. */
static void append_word(const char *word, struct buffer *out)
{
    buffer_string(out, out->size ? " " : "");
    for (; *word; word++) {
        if (strchr(SPACES "\\'\"", *word))
            buffer_byte(out, '\\');
        buffer_byte(out, (uint8_t)*word);
    }
}

/* For a console command that would say what it has done. */
static bool run_quietly(struct mi_server *server, bool (*command)(struct debugger *, const char *))
{
    struct debugger *debugger = server->debugger;
    AUTO_BUFFER words = {0};
    for (const char *word; (word = mi_take_word(&server->request));)
        append_word(word, &words);
    const bool was_typed = debugger->control.is_typed;
    debugger->control.is_typed = false;
    const bool succeeded = command(debugger, buffer_text(&words));
    debugger->control.is_typed = was_typed;
    return succeeded;
}

static bool change_folder(struct mi_server *server)
{
    return mi_words_left(&server->request) == 1 ? run_quietly(server, cd_command)
                                                : mi_usage(server, "DIRECTORY");
}

static bool show_folder(struct mi_server *server)
{
    AUTO_FREE char *folder = path_real(NULL, ".");
    mi_string(&server->reply, "cwd", folder);
    return true;
}

static bool add_source_folders(struct mi_server *server)
{
    if (mi_take_option(&server->request, "-r"))
        set_directories(server->debugger, "");
    if (mi_words_left(&server->request) && !run_quietly(server, directory_command))
        return false;
    AUTO_BUFFER folders = {0};
    get_directories(server->debugger, &folders);
    mi_bytes(&server->reply, "source-path", buffer_span(&folders));
    return true;
}

static bool show_program_path(struct mi_server *server)
{
    if (mi_words_left(&server->request))
        return debugger_error(server->debugger, "fastbt does not change PATH.");
    mi_string(&server->reply, "path", getenv("PATH") ?: "");
    return true;
}

const struct mi_command mi_session_commands[] = {
    {"complete", .run = complete},
    {"enable-frame-filters", .run = do_nothing},
    {"enable-timings", .run = do_nothing},
    {"environment-cd", .run = change_folder},
    {"environment-directory", .run = add_source_folders},
    {"environment-path", .run = show_program_path},
    {"environment-pwd", .run = show_folder},
    {"exec-arguments", set_arguments, .takes_raw_text = true},
    {"file-exec-and-symbols", use_executable, .takes_raw_text = true},
    {"file-exec-file", use_executable, .takes_raw_text = true},
    {"file-symbol-file", use_executable, .takes_raw_text = true},
    {"fix-breakpoint-script-output", .run = do_nothing},
    {"fix-multi-location-breakpoint-output", .run = do_nothing},
    {"gdb-exit", .run = quit},
    {"gdb-set", set, .takes_raw_text = true},
    {"gdb-show", show, .takes_raw_text = true},
    {"gdb-version", .run = show_version},
    {"inferior-tty-set", .run = do_nothing},
    {"inferior-tty-show", .run = do_nothing},
    {"info-gdb-mi-command", .run = describe_command},
    {"interpreter-exec", .run = run_in_interpreter},
    {"list-features", .run = list_features},
    {"list-target-features", .run = list_target_features},
    {"target-attach", attach, .takes_raw_text = true},
    {"target-detach", .run = detach},
    {"target-disconnect", .run = detach},
    {"target-select", select_target, .takes_raw_text = true},
    {0},
};
