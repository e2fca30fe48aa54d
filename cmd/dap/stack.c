/* Threads and their frames. A client's stack is a list of rows: the native frames, each after the
 * script frames that it runs, and last the reason if it ends early.
 *
 * A thread's id is its place in the target. A frame's is made of that and its number among those of
 * its kind, so nothing is kept for either. */
#include "cmd/gdb/stack.h"
#include "cmd/dap/server.h"
#include "cmd/engine/script_levels.h"
#include "cmd/engine/stack_end.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/source.h"
#include "cmd/print/json.h"
#include "cmd/print/script.h"
#include "core/base/file.h"

enum { MOST_FRAMES_AT_ONCE = 10000 };

bool dap_threads(struct dap_server *server)
{
    struct debugger *debugger = server->debugger;
    json_t *list = dap_list(server, "threads");
    u64_array places = {0};
    debugger_list_threads(debugger, &places);
    array_each (place, &places) {
        const struct report_thread thread = debugger_thread_at(debugger, *place);
        AUTO_BUFFER name = {0};
        buffer_format(&name, "%u: ", thread.number);
        text_thread_id_and_name(&thread, &name);
        json_array_append_new(list, json_pack("{sI so}", "id", (json_int_t)*place, "name",
                                              json_printable(buffer_text(&name))));
    }
    array_deinit(&places);
    return true;
}

static json_int_t id_of_frame(const struct debugger *debugger, size_t number, bool is_script)
{
    const size_t id = (2 * number + is_script) * debugger_thread_count(debugger) + debugger->thread;
    return (json_int_t)id;
}

bool dap_is_script_frame(const struct dap_server *server, int64_t id)
{
    return ((uint64_t)id - 1) / MAX(debugger_thread_count(server->debugger), 1) % 2;
}

static bool find_frame(struct dap_server *server, int64_t id, struct frame_facts *out)
{
    struct debugger *debugger = server->debugger;
    const uint64_t count = debugger_thread_count(debugger), index = (uint64_t)id - 1;
    if (id < 1 || !count)
        return false;
    struct program *program = debugger_program(debugger);
    const uint64_t thread = index % count, number = index / count / 2;
    if (!dap_is_script_frame(server, id))
        return program_frame(program, thread, number, out, NULL);
    const struct script_levels scripts = program_script_levels(program, thread, &debugger->scratch);
    return number < scripts.count &&
           program_frame(program, thread, scripts.items[number].level, out, NULL);
}

bool dap_select_frame(struct dap_server *server, int64_t id)
{
    struct debugger *debugger = server->debugger;
    struct frame_facts frame;
    if (!find_frame(server, id, &frame))
        return debugger_error(debugger, "No frame has the id %jd.", id);
    debugger->thread = (uint32_t)frame.id.thread + 1;
    debugger->level = frame.id.level;
    return true;
}

/* Only a file that is there gets a path: an editor would take other text from a core for a URL. */
void dap_set_source(struct dap_server *server, json_t *object, const char *name,
                    const struct source_location *location, bool is_dimmed)
{
    if (!location->file || !location->line)
        return;
    AUTO_BUFFER path = {0};
    json_t *source = json_pack("{so}", "name", json_printable(path_basename(location->file)));
    if (debugger_read_source(server->debugger, location, &path, NULL))
        dap_set(source, "path",
                json_string(debugger_absolute_path(server->debugger, buffer_text(&path))));
    else
        dap_set(source, "origin", json_printable(location->file));
    if (is_dimmed)
        dap_set(source, "presentationHint", json_string("deemphasize"));
    dap_set(object, name, source);
    dap_set(object, "line",
            json_integer((json_int_t)location->line - 1 + server->client.first_line));
    dap_set(object, "column", json_integer(server->client.first_column));
}

static json_t *frame_object(json_int_t id, const char *name, const char *hint)
{
    return json_pack("{sI so si si ss*}", "id", id, "name", json_printable(name), "line", 0,
                     "column", 0, "presentationHint", hint);
}

/* Of the selected thread. */
struct rows {
    struct script_levels scripts;
    bool has_place;
    size_t place; /* the row of the crash's place */
};

static size_t row_of_script(const struct rows *rows, size_t number)
{
    return rows->scripts.items[number].level + number;
}

static struct rows find_rows(struct dap_server *server)
{
    struct debugger *debugger = server->debugger;
    const struct summary *summary = &server->stop.report.summary;
    struct rows rows = {.scripts = program_script_levels(debugger_program(debugger),
                                                         debugger->thread - 1, &debugger->scratch),
                        .has_place = server->stop.has_report && summary->place &&
                                     summary->thread == debugger->thread,
                        .place = summary->level};
    for (size_t i = 0; rows.has_place && i < rows.scripts.count; i++) {
        if (is_same_script_frame(&rows.scripts.items[i].frame, place_in_script(summary))) {
            rows.place = row_of_script(&rows, i);
            break;
        }
        rows.place += rows.scripts.items[i].level <= summary->level;
    }
    return rows;
}

/* An editor opens at the first frame that is not dimmed, so all before the place are. */
static bool is_dimmed(const struct rows *rows, size_t row, bool is_foreign)
{
    return rows->has_place && row <= rows->place ? row < rows->place : is_foreign;
}

static void add_script_frame(struct dap_server *server, const struct rows *rows, size_t number,
                             json_t *list)
{
    const struct script_frame *frame = &rows->scripts.items[number].frame;
    const bool dims =
        is_dimmed(rows, row_of_script(rows, number), frame->is_of_library || !frame->function);
    AUTO_BUFFER name = {0};
    if (frame->function)
        buffer_format(&name, "%s [Python]", frame->function);
    else
        append_script_frame(frame, &name);
    json_t *object = frame_object(id_of_frame(server->debugger, number, true), buffer_text(&name),
                                  dims ? "subtle" : NULL);
    dap_set_source(server, object, "source",
                   &(struct source_location){.file = frame->file, .line = frame->line}, dims);
    json_array_append_new(list, object);
}

static void append_frame_name(const struct report *report, const struct report_frame *frame,
                              struct buffer *out)
{
    const struct text_writer writer = {out, .report = report};
    const struct source_location *location = frame->location;
    if (frame->kind == FRAME_SIGNAL)
        buffer_string(out, "<signal handler called>");
    else
        buffer_string(out, location->function ?: "??");
    if (report->has_arguments && frame->kind != FRAME_SIGNAL) {
        buffer_string(out, " (");
        text_arguments(&writer, frame);
        buffer_byte(out, ')');
    }
    if (!location->function && location->module && frame->kind != FRAME_SIGNAL)
        buffer_format(out, " in %s", path_basename(location->module));
    text_frame_marks(&writer, frame);
}

static bool add_frame(struct dap_server *server, const struct rows *rows, size_t row, size_t level,
                      json_t *list)
{
    struct debugger *debugger = server->debugger;
    const json_t *format = json_object_get(server->arguments, "format");
    struct report_options options = debugger->settings->report;
    options.arguments =
        json_is_true(json_object_get(format, "parameters")) ? ARGUMENTS_SCALARS : ARGUMENTS_NONE;
    options.format = debugger->print;
    options.locals = false;
    options.finds_owners = options.no_scripts = true;
    CLEANUP(report_deinit) struct report report = {0};
    struct frame_facts facts;
    struct report_frame frame;
    AUTO_ERROR error = {0};
    if (!program_frame(debugger->program, debugger->thread - 1, level, &facts, &error) ||
        !report_build_frame(debugger->program, facts.id, &options, &report, &frame, &error))
        return debugger_fail(debugger, &error);
    AUTO_BUFFER name = {0};
    append_frame_name(&report, &frame, &name);
    const bool dims = is_dimmed(rows, row, frame.is_foreign);
    json_t *object = frame_object(id_of_frame(debugger, level, false), buffer_text(&name),
                                  dims ? "subtle" : NULL);
    dap_set_source(server, object, "source", frame.location, dims);
    dap_set(object, "instructionPointerReference", json_address(facts.pc));
    if (frame.location->module)
        dap_set(object, "moduleId", json_printable(frame.location->module));
    json_array_append_new(list, object);
    return true;
}

/* Why the stack ends early, as `bt` says it; nothing if it is whole. */
static void append_stack_end(struct debugger *debugger, struct buffer *out)
{
    const struct report without_address = {.hides_values = true};
    const struct report_thread thread = {
        .end = program_stack_end(debugger->program, debugger->thread - 1)};
    text_stack_end(&(struct text_writer){out, .report = &without_address}, &thread);
    if (out->size)
        out->size--; /* the newline */
}

static bool add_rows(struct dap_server *server, const struct rows *rows, struct range wanted,
                     json_t *list)
{
    size_t scripts_before = 0;
    while (scripts_before < rows->scripts.count &&
           row_of_script(rows, scripts_before) < wanted.start)
        scripts_before++;
    for (size_t row = wanted.start; row < wanted.end; row++) {
        if (scripts_before < rows->scripts.count && row_of_script(rows, scripts_before) == row)
            add_script_frame(server, rows, scripts_before++, list);
        else if (!add_frame(server, rows, row, row - scripts_before, list))
            return false;
    }
    return true;
}

bool dap_stack_trace(struct dap_server *server)
{
    struct debugger *debugger = server->debugger;
    int64_t thread = 0, start = 0, levels = 0;
    if (!dap_require(server, "threadId") ||
        !dap_integer(server, "threadId", 1, (int64_t)debugger_thread_count(debugger), &thread) ||
        !dap_integer(server, "startFrame", 0, UINT32_MAX, &start) ||
        !dap_integer(server, "levels", 0, INT64_MAX, &levels))
        return false;
    debugger->thread = (uint32_t)thread;
    const bool is_cut = !levels || levels > MOST_FRAMES_AT_ONCE;
    const size_t end = (size_t)(start + (is_cut ? MOST_FRAMES_AT_ONCE : levels));
    /* A page costs only its own frames. But a client that gets less than it asked for takes that
     * for the end, unless it is told the total. */
    const size_t depth = program_stack_depth(debugger_program(debugger), debugger->thread - 1,
                                             is_cut ? SIZE_MAX : end + 1);
    const struct rows rows = find_rows(server);
    const size_t count = depth + rows.scripts.count;
    json_t *list = dap_list(server, "stackFrames");
    if (!add_rows(server, &rows, (struct range){(uint64_t)start, MIN(count, end)}, list))
        return false;
    if (!is_cut && depth > end)
        return true;
    AUTO_BUFFER ending = {0};
    append_stack_end(debugger, &ending);
    if (ending.size && (size_t)start <= count && count < end)
        json_array_append_new(
            list, frame_object(id_of_frame(debugger, depth, false), buffer_text(&ending), "label"));
    dap_set(server->body, "totalFrames", json_integer((json_int_t)count + (ending.size > 0)));
    return true;
}
