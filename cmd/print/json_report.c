#include "cmd/print/json_report.h"

#include <sys/utsname.h>

#include "cmd/print/goroutines.h"
#include "cmd/print/json_cause.h"
#include "cmd/print/json_frames.h"
#include "cmd/print/output.h"
#include "cmd/print/script.h"
#include "core/base/version.h"

#define PRODUCER "fastbt " FASTBT_VERSION

/* Stacks can be too deep to hold as one tree, so an object is left open for its last key. */
static void append_open(json_t *object, const char *last_key, struct buffer *out)
{
    buffer_byte(out, '{');
    json_append_members(object, out);
    buffer_format(out, ",\"%s\":", last_key);
}

static json_t *signal_json(const struct report *report)
{
    const struct signal_info *signal = &report->signal;
    AUTO_BUFFER name = {0};
    AUTO_BUFFER description = {0};
    append_signal_name(signal->number, &name);
    append_signal_description(signal->number, &description);
    if (!signal->number)
        return json_null();
    return json_pack(
        "{si ss ss so? so?}", "number", signal->number, "name", buffer_text(&name), "description",
        buffer_text(&description), "code", signal->has_code ? json_integer(signal->code) : NULL,
        "address",
        signal_has_address(signal) && !report->hides_values ? json_address(signal->address) : NULL);
}

/* Enough to find the core again from another machine. */
static json_t *core_json(const struct report *report)
{
    struct utsname machine;
    AUTO_FREE char *path = report->core_path ? realpath(report->core_path, NULL) : NULL;
    return json_pack("{so so so?}", "path", json_printable(report->kept_core_path ?: path), "host",
                     json_printable(uname(&machine) ? NULL : machine.nodename), "time",
                     report->core_time ? json_integer(report->core_time) : NULL);
}

/* What finds its file again. */
static json_t *module_json(const struct report_module *module)
{
    return json_pack("{ss ss? so so}", "path", module->path, "build_id", module->build_id, "start",
                     json_address(module->range.start), "end", json_address(module->range.end));
}

static json_t *modules_json(const struct report *report)
{
    static const char *const states[] = {
        [MODULE_UNUSED] = "unused",         [MODULE_VERIFIED] = "verified",
        [MODULE_UNVERIFIED] = "unverified", [MODULE_MISMATCHED] = "mismatched",
        [MODULE_MISSING] = "missing",       [MODULE_UNREADABLE] = "unreadable"};
    json_t *modules = json_array();
    array_each (module, &report->modules) {
        json_t *json = module_json(module);
        json_object_update_new(json,
                               json_pack("{ss ss? ss?}", "state", states[module->state], "file",
                                         module->file, "debug_file", module->debug_file));
        json_array_append_new(modules, json);
    }
    return modules;
}

static json_t *damage_json(const struct report *report)
{
    json_t *list = json_array();
    array_each (damage, &report->damage)
        json_array_append_new(list, json_damage(damage));
    return list;
}

static void append_thread(struct frames_writer *writer, const struct report_thread *thread,
                          struct buffer *out)
{
    append_open(json_pack("{sI sI ss* so? sb ss so* so*}", "number", (json_int_t)thread->number,
                          "lwp", (json_int_t)thread->lwp, "name", thread->name, "pthread",
                          thread->pthread ? json_address(thread->pthread) : NULL, "complete",
                          stack_is_complete(thread->end), "end", stack_end_names[thread->end],
                          "holds_gil", thread->holds_gil ? json_true() : NULL, "python_unplaced",
                          json_script_frames(thread->unplaced_scripts)),
                "frames", out);
    json_append_frames(writer, thread, out);
    buffer_byte(out, '}');
}

void json_print_report(struct sink *sink, const struct report *report)
{
    AUTO_BUFFER out = {0};
    json_t *warnings = json_array();
    array_each (warning, &report->warnings)
        json_array_append_new(warnings, json_string(*warning));
    json_t *process = json_pack("{sI ss ss ss? ss so*}", "pid", (json_int_t)report->pid, "name",
                                report->name, "command", report->command, "executable",
                                report->executable, "architecture", report->arch->name, "running",
                                report->is_of_running_process ? json_true() : NULL);
    append_open(json_pack("{si ss so so so ss? si sb so so so so}", "schema", JSON_SCHEMA,
                          "producer", PRODUCER, "core", core_json(report), "process", process,
                          "cause", json_cause(&report->summary), "signature",
                          report->summary.signature, "signature_version", SIGNATURE_VERSION,
                          "signature_provisional", report->summary.is_provisional, "signal",
                          signal_json(report), "modules", modules_json(report), "warnings",
                          warnings, "damage", damage_json(report)),
                "threads", &out);
    struct frames_writer writer = {report, .sink = sink};
    buffer_byte(&out, '[');
    array_each (thread, &report->threads) {
        buffer_string(&out, thread == report->threads.items ? "" : ",");
        append_thread(&writer, thread, &out);
    }
    buffer_byte(&out, ']');
    json_append_goroutines(&writer, &out);
    frames_writer_deinit(&writer);
    buffer_string(&out, "}\n");
    sink_flush(sink, &out);
}

static void update_threads(json_t *threads, const struct report *report)
{
    struct frames_writer writer = {.report = report};
    for (size_t i = 0; i < report->threads.count; i++) {
        const struct report_thread *thread = &report->threads.items[i];
        AUTO_BUFFER text = {0};
        json_append_frames(&writer, thread, &text);
        json_t *frames = json_loads(buffer_text(&text), 0, NULL);
        json_object_update_new(json_array_get(threads, i),
                               json_pack("{sb ss so}", "complete", stack_is_complete(thread->end),
                                         "end", stack_end_names[thread->end], "frames", frames));
    }
    frames_writer_deinit(&writer);
}

/* Inlined calls that have come to light may have shifted the place. */
static void update_kept_cause(json_t *cause, const struct report *report)
{
    json_t *place = json_object_get(cause, "place");
    json_object_set_new(cause, "text", json_string(report->summary.sentence));
    if (report->threads.count && report->summary.failed_in)
        json_object_set_new(json_object_get(cause, "failed_in"), "level",
                            json_integer(report->summary.failed_in_level));
    if (!report->threads.count ||
        json_integer_value(json_object_get(place, "level")) == report->summary.level)
        return;
    json_object_set_new(place, "level", json_integer(report->summary.level));
    json_object_del(cause, "passed_over");
}

void json_update_report(json_t *json, const struct report *report, bool has_new_summary)
{
    const struct summary *summary = &report->summary;
    update_threads(json_object_get(json, "threads"), report);
    for (size_t i = 0; i < report->modules.count; i++)
        if (report->modules.items[i].debug_file)
            json_object_set_new(json_array_get(json_object_get(json, "modules"), i), "debug_file",
                                json_string(report->modules.items[i].debug_file));
    if (has_new_summary)
        json_object_update_new(json, json_pack("{ss so ss? si sb}", "producer", PRODUCER, "cause",
                                               json_cause(summary), "signature", summary->signature,
                                               "signature_version", SIGNATURE_VERSION,
                                               "signature_provisional", summary->is_provisional));
    else
        update_kept_cause(json_object_get(json, "cause"), report);
}

/* Without what a reader can take for granted: a normal frame, found by sound means. */
static json_t *short_frame_json(const struct report_frame *frame)
{
    static const char *const keys[] = {"pc",   "function", "file",           "line",   "offset",
                                       "kind", "guess",    "one_of_several", "python", NULL};
    json_t *json = json_frame_with(frame, keys);
    for (const char *const *key = keys + 1; *key; key++) {
        const json_t *value = json_object_get(json, *key);
        if (json_is_null(value) || json_is_false(value))
            json_object_del(json, *key);
    }
    if (frame->kind == FRAME_NORMAL)
        json_object_del(json, "kind");
    return json;
}

static size_t size_of(const json_t *value)
{
    return json_dumpb(value, NULL, 0, JSON_COMPACT) + strlen(",");
}

static json_t *short_modules_json(const struct report *report, const struct report_thread *thread)
{
    json_t *modules = json_array();
    array_each (module, &report->modules) {
        bool is_used = strcmp(module->path, report->executable ?: "") == 0;
        for (size_t i = 0; !is_used && i < MIN(thread->frames.count, SUMMARY_DEPTH); i++)
            is_used = range_holds(module->range, thread->frames.items[i].pc);
        if (is_used)
            json_array_append_new(modules, module_json(module));
    }
    return modules;
}

bool json_append_short_report(const struct report *report, const struct report_thread *thread,
                              size_t limit, struct buffer *out)
{
    json_t *frames = json_array();
    json_t *stack =
        json_pack("{sI sI ss so}", "number", (json_int_t)thread->number, "lwp",
                  (json_int_t)thread->lwp, "end", stack_end_names[thread->end], "frames", frames);
    json_t *json = json_pack(
        "{si ss s{sI ss ss? ss} so ss? si sb so so s[o]}", "schema", JSON_SCHEMA, "producer",
        PRODUCER, "process", "pid", (json_int_t)report->pid, "name", report->name, "executable",
        report->executable, "architecture", report->arch->name, "cause",
        json_short_cause(&report->summary), "signature", report->summary.signature,
        "signature_version", SIGNATURE_VERSION, "signature_provisional",
        report->summary.is_provisional, "signal", signal_json(report), "modules",
        short_modules_json(report, thread), "threads", stack);
    size_t size = size_of(json), count = 0;
    for (; count < MIN(thread->frames.count, SUMMARY_DEPTH); count++) {
        json_array_append_new(frames, short_frame_json(&thread->frames.items[count]));
        if ((size += size_of(json_array_get(frames, count))) > limit)
            break;
    }
    json_array_remove(frames, count);
    if (count < thread->frames.count)
        json_object_set_new(stack, "end", json_string(stack_end_names[STACK_GOES_ON]));
    if (count)
        json_append(json, out);
    else
        json_decref(json);
    return count;
}
