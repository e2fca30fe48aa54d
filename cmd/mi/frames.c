/* -stack-* for frames, and -thread-*. */
#include "cmd/mi/frames.h"

#include "cmd/gdb/files.h"
#include "cmd/gdb/setting.h"
#include "cmd/gdb/source.h"
#include "cmd/gdb/stack.h"

void mi_write_file(struct debugger *debugger, const char *name,
                   const struct source_location *location, struct mi_record *out)
{
    AUTO_FREE char *path = debugger_locate_source(debugger, location);
    mi_string(out, name, location->file);
    mi_string(out, "fullname", path);
}

static void write_arguments(const struct report_frame *frame, struct mi_record *out)
{
    mi_open_list(out, "args");
    for (uint32_t i = 0; i < frame->argument_count; i++) {
        const struct shown_variable *argument = &frame->variables[i];
        mi_open_tuple(out, NULL);
        mi_string(out, "name", argument->name);
        mi_string(out, "value", argument->value ?: "...");
        mi_close_tuple(out);
        if (argument->entry_value) {
            mi_open_tuple(out, NULL);
            mi_format(out, "name", "%s@entry", argument->name);
            mi_string(out, "value", argument->entry_value);
            mi_close_tuple(out);
        }
    }
    mi_close_list(out);
}

/* A frame that is in doubt says so in its function's name, which every client shows. */
static void write_function(const struct report_frame *frame, struct mi_record *out)
{
    AUTO_BUFFER name = {0};
    buffer_string(&name, frame->kind == FRAME_SIGNAL ? "<signal handler called>"
                                                     : frame->location->function ?: "??");
    text_frame_marks(&(struct text_writer){.out = &name}, frame);
    mi_bytes(out, "func", buffer_span(&name));
}

/* Of the selected thread. */
static void write_frame(struct debugger *debugger, const struct report_frame *frame,
                        bool with_arguments, struct mi_record *out)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    const struct report_frame shown = debugger_restyle(debugger, *frame, &arena);
    const struct source_location *location = shown.location;
    mi_open_tuple(out, "frame");
    mi_number(out, "level", shown.level);
    mi_address(out, "addr", shown.pc, debugger_word_size(debugger));
    write_function(&shown, out);
    if (shown.kind != FRAME_SIGNAL) {
        if (with_arguments)
            write_arguments(&shown, out);
        if (location->file) {
            AUTO_FREE char *path = debugger_locate_source(debugger, frame->location);
            mi_string(out, "file", location->file);
            mi_string(out, "fullname", path);
            mi_number(out, "line", location->line);
        }
        if (!location->file || !location->function)
            mi_string(out, "from", location->library);
        mi_string(out, "arch", debugger_architecture(debugger));
    }
    mi_close_tuple(out);
}

static struct report_options frame_options(const struct debugger *debugger, bool with_arguments)
{
    struct report_options options = debugger->settings->report;
    options.locals = false;
    if (!with_arguments)
        options.arguments = ARGUMENTS_NONE;
    return options;
}

static bool write_innermost(struct debugger *debugger, struct mi_record *out)
{
    const struct report_thread *thread = debugger_top(debugger);
    if (thread && thread->frames.count)
        write_frame(debugger, &thread->frames.items[0], true, out);
    return thread != NULL;
}

static bool check_registers(struct debugger *debugger)
{
    return debugger->program || debugger_error(debugger, "No registers.");
}

static bool write_one_frame(struct debugger *debugger, const struct frame_facts *frame,
                            bool with_arguments, struct mi_record *out)
{
    CLEANUP(report_deinit) struct report report;
    struct report_frame shown;
    if (!debugger_describe(debugger, frame, frame_options(debugger, with_arguments), &report,
                           &shown))
        return false;
    shown.level = frame->id.level;
    write_frame(debugger, &shown, with_arguments, out);
    return true;
}

bool mi_write_selected_frame(struct debugger *debugger, bool with_arguments, struct mi_record *out)
{
    struct frame_facts frame;
    if (!check_registers(debugger))
        return false;
    if (!debugger->level && with_arguments)
        return write_innermost(debugger, out);
    return debugger_frame(debugger, &frame) &&
           write_one_frame(debugger, &frame, with_arguments, out);
}

static bool info_frame(struct mi_server *server)
{
    return mi_words_left(&server->request)
               ? debugger_error(server->debugger, "-stack-info-frame: No arguments allowed")
               : mi_write_selected_frame(server->debugger, false, &server->reply);
}

static bool info_depth(struct mi_server *server)
{
    struct debugger *debugger = server->debugger;
    int64_t most = -1;
    mi_take_integer(&server->request, &most);
    if (mi_words_left(&server->request))
        return mi_usage(server, "[MAX_DEPTH]");
    if (!check_registers(debugger))
        return false;
    const uint64_t limit = MIN((uint64_t)most, debugger->settings->report.frame_limit ?: SIZE_MAX);
    mi_number(&server->reply, "depth",
              program_stack_depth(debugger_program(debugger), debugger->thread - 1, limit));
    return true;
}

/* MI has no field for why a stack ends early. */
static void say_stack_end(struct debugger *debugger, const struct report_thread *thread)
{
    AUTO_BUFFER text = {0};
    text_stack_end(&(struct text_writer){.out = &text, .report = &debugger->last.report}, thread);
    if (text.size)
        debugger_warn(debugger, "thread %u: %.*s",
                      debugger_thread_number(debugger, debugger->thread), (int)text.size - 1,
                      buffer_text(&text));
}

/* A page that neither starts nor ends the stack costs only its own frames. */
static bool write_inner_page(struct debugger *debugger, struct range levels, struct mi_record *out)
{
    mi_open_list(out, "stack");
    struct frame_facts frame;
    for (uint64_t level = levels.start; level < levels.end; level++)
        if (debugger_frame_at(debugger, level, &frame) &&
            !write_one_frame(debugger, &frame, false, out))
            return false;
    mi_close_list(out);
    return debugger_goes_on(debugger);
}

static bool list_frames(struct mi_server *server)
{
    struct debugger *debugger = server->debugger;
    struct mi_request *request = &server->request;
    int64_t low = 0, high = -1;
    mi_take_option(request, "--no-frame-filters");
    if ((mi_take_integer(request, &low) && !mi_take_integer(request, &high)) ||
        mi_words_left(request))
        return mi_usage(server, "[--no-frame-filters] [FRAME_LOW FRAME_HIGH]");
    if (!check_registers(debugger))
        return false;
    const struct range wanted = {(uint64_t)MAX(low, 0), high < 0 ? UINT64_MAX : (uint64_t)high + 1};
    struct report_options options = frame_options(debugger, false);
    if (high >= 0)
        options.frame_limit = MIN(wanted.end, options.frame_limit ?: UINT64_MAX);
    /* Nearer the top, one report of them all is as quick, and reads their units side by side. */
    enum { DEEP_LEVEL = 500 };
    if (low >= DEEP_LEVEL && high >= low && options.frame_limit == wanted.end &&
        program_stack_depth(debugger_program(debugger), debugger->thread - 1, wanted.end + 1) >
            wanted.end)
        return write_inner_page(debugger, wanted, &server->reply);
    const struct report_thread *thread = debugger_stack(debugger, options);
    if (!thread)
        return false;
    const size_t total = thread->frames.count + thread->frames_to_come;
    if (wanted.start >= total && wanted.start < wanted.end)
        return debugger_error(debugger, "-stack-list-frames: Not enough frames in stack.");
    AUTO_FRAME_READER reader = {&debugger->last.report, thread,
                                .left = {MIN(wanted.start, total), total}};
    mi_open_list(&server->reply, "stack");
    for (const struct report_frame *frame; (frame = frame_reader_next(&reader));)
        write_frame(debugger, frame, false, &server->reply);
    mi_close_list(&server->reply);
    if (total != options.frame_limit)
        say_stack_end(debugger, thread);
    return true;
}

static bool select_frame(struct mi_server *server)
{
    return mi_words_left(&server->request) == 1
               ? select_frame_command(server->debugger, mi_take_word(&server->request))
               : mi_usage(server, "FRAME_SPEC");
}

static bool write_selected_thread(struct debugger *debugger, struct mi_record *out)
{
    const struct report_thread thread = debugger_thread_at(debugger, debugger->thread);
    AUTO_BUFFER id = {0};
    text_thread_id(&thread, &id);
    mi_open_tuple(out, NULL);
    mi_number(out, "id", thread.number);
    mi_bytes(out, "target-id", buffer_span(&id));
    mi_string(out, "name", thread.name);
    const bool has_frame = write_innermost(debugger, out);
    mi_string(out, "state", "stopped");
    mi_close_tuple(out);
    return has_frame;
}

/* `threads=[...]`: those with that id, or all for NULL. */
static bool mi_write_threads(struct debugger *debugger, const char *id, struct mi_record *out)
{
    int64_t number = 0;
    if (id && !mi_parse_integer(id, &number))
        return debugger_error(debugger, "Invalid thread ID: %s", id);
    const uint32_t selected = debugger->thread;
    u64_array places = {0};
    bool succeeded = true;
    debugger_list_threads(debugger, &places);
    debugger->last.wants_all_threads = !id && places.count > 1;
    mi_open_list(out, "threads");
    array_each (place, &places)
        if (succeeded && (!id || debugger_thread_number(debugger, *place) == number)) {
            debugger->thread = (uint32_t)*place;
            succeeded = write_selected_thread(debugger, out);
        }
    mi_close_list(out);
    debugger->thread = selected;
    array_deinit(&places);
    return succeeded;
}

static void write_selected_id(struct mi_server *server, const char *name)
{
    const struct debugger *debugger = server->debugger;
    if (debugger->program)
        mi_number(&server->reply, name, debugger_thread_number(debugger, debugger->thread));
}

static bool thread_info(struct mi_server *server)
{
    const char *id = mi_take_word(&server->request);
    if (mi_words_left(&server->request))
        return mi_usage(server, "[THREAD_ID]");
    if (!mi_write_threads(server->debugger, id, &server->reply))
        return false;
    if (!id)
        write_selected_id(server, "current-thread-id");
    return true;
}

static bool list_thread_ids(struct mi_server *server)
{
    u64_array places = {0};
    debugger_list_threads(server->debugger, &places);
    mi_open_tuple(&server->reply, "thread-ids");
    array_each (place, &places)
        mi_number(&server->reply, "thread-id", debugger_thread_number(server->debugger, *place));
    mi_close_tuple(&server->reply);
    write_selected_id(server, "current-thread-id");
    mi_number(&server->reply, "number-of-threads", places.count);
    array_deinit(&places);
    return true;
}

static bool select_thread(struct mi_server *server)
{
    if (mi_words_left(&server->request) != 1)
        return mi_usage(server, "THREAD_ID");
    if (!mi_select_thread(server, mi_take_word(&server->request)))
        return false;
    write_selected_id(server, "new-thread-id");
    return mi_write_selected_frame(server->debugger, true, &server->reply);
}

static bool list_thread_groups(struct mi_server *server)
{
    struct debugger *debugger = server->debugger;
    struct mi_request *request = &server->request;
    struct mi_record *out = &server->reply;
    const char *depth = "0";
    mi_take_value(request, "--recurse", &depth);
    if (mi_take_option(request, "--available"))
        return debugger_error(debugger, "fastbt does not list the machine's processes.");
    const char *group = mi_take_word(request);
    if (group)
        return strcmp(group, "i1") == 0
                   ? mi_write_threads(debugger, NULL, out)
                   : debugger_error(debugger, "Non-existent thread group id '%s'", group);
    mi_open_list(out, "groups");
    mi_open_tuple(out, NULL);
    mi_string(out, "id", "i1");
    mi_string(out, "type", "process");
    if (debugger->program)
        mi_number(out, "pid",
                  debugger_target(debugger)->outer_pid ?: debugger_target(debugger)->pid);
    struct module_facts executable = {.file = debugger->files.executable};
    if (debugger->program)
        program_executable(debugger->program, &request->arena, &executable);
    mi_string(out, "executable", debugger_absolute_path(debugger, executable.file));
    if (strcmp(depth, "0") != 0 && !mi_write_threads(debugger, NULL, out))
        return false;
    mi_close_tuple(out);
    mi_close_list(out);
    return true;
}

const struct mi_command mi_frame_commands[] = {
    {"list-thread-groups", .run = list_thread_groups},
    {"stack-info-depth", .run = info_depth},
    {"stack-info-frame", .run = info_frame},
    {"stack-list-frames", .run = list_frames},
    {"stack-select-frame", select_frame, .selects = true},
    {"thread-info", .run = thread_info},
    {"thread-list-ids", .run = list_thread_ids},
    {"thread-select", select_thread, .selects = true},
    {0},
};
