#include "cmd/print/json_frames.h"

#include "cmd/print/awaiters.h"
#include "cmd/print/json.h"
#include "cmd/print/output.h"
#include "cmd/print/script.h"

/* The members that come before a frame's variables, and after. Each starts with a comma. */
struct shared_members {
    struct report_frame frame;
    struct span before, after;
};

static json_t *code_json(const struct report_frame *frame)
{
    const struct source_location *location = frame->location;
    return json_pack(
        "{so ss? ss? so? ss? sb ss ss sb sb}", "pc",
        frame->hides_pc ? json_null() : json_address(frame->pc), "function", location->function,
        "file", location->file, "line", location->file ? json_integer(location->line) : NULL,
        "module", location->module, "inline", frame->kind == FRAME_INLINE, "kind",
        frame_kind_names[frame->kind], "found_by",
        frame->kind == FRAME_TAIL_CALL ? "call-site" : found_by_names[frame->found_by], "guess",
        frame->found_by == FOUND_BY_SCAN, "one_of_several", location->is_one_of_several);
}

static bool has_offset(const struct source_location *location)
{
    return !location->file && location->build_id.size;
}

/* What leads to the line later, where the debug files are. */
static json_t *offset_json(const struct source_location *location)
{
    AUTO_BUFFER id = {0};
    buffer_hex(&id, location->build_id);
    return json_pack("{ss so}", "build_id", buffer_text(&id), "offset",
                     json_address(location->offset));
}

json_t *json_frame_with(const struct report_frame *frame, const char *const *keys)
{
    json_t *all = code_json(frame), *chosen = json_object();
    if (has_offset(frame->location))
        json_object_update_new(all, offset_json(frame->location));
    json_object_set_new(all, "python", json_script_frames(frame->scripts));
    for (; *keys; keys++)
        json_object_set(chosen, *keys, json_object_get(all, *keys));
    json_decref(all);
    return chosen;
}

static struct span written_members(struct frames_writer *writer, json_t *object)
{
    AUTO_BUFFER text = {0};
    buffer_byte(&text, ',');
    json_append_members(object, &text);
    return (struct span){arena_copy(&writer->arena, text.data, text.size), text.size};
}

static bool is_same_code(const struct report_frame *a, const struct report_frame *b)
{
    return a->location == b->location && a->pc == b->pc && a->hides_pc == b->hides_pc &&
           a->kind == b->kind && a->found_by == b->found_by;
}

static const struct shared_members *shared_by(struct frames_writer *writer,
                                              const struct report_frame *frame)
{
    const struct source_location *location = frame->location;
    const uint64_t key = hash_mix((uintptr_t)location + frame->found_by, frame->pc);
    struct shared_members *shared = map_get(&writer->shared, key).pointer;
    if (shared && is_same_code(&shared->frame, frame))
        return shared;
    shared = arena_allocate(&writer->arena, sizeof *shared);
    *shared = (struct shared_members){*frame, .before = written_members(writer, code_json(frame))};
    if (has_offset(location))
        shared->after = written_members(writer, offset_json(location));
    map_put_pointer(&writer->shared, key, shared);
    return shared;
}

static void append_name(struct frames_writer *writer, const char *name, struct buffer *out)
{
    const char *known = map_get(&writer->names, (uintptr_t)name).pointer;
    if (known) {
        buffer_string(out, known);
        return;
    }
    const size_t start = out->size;
    json_append(json_string(name), out);
    map_put_pointer(&writer->names, (uintptr_t)name,
                    arena_text(&writer->arena, span_slice(buffer_span(out), start, UINT64_MAX)));
}

/* Appends nothing for NULL, and releases the value. */
static inline void append_member(const char *key, json_t *value, struct buffer *out)
{
    if (!value)
        return;
    buffer_string(out, key);
    json_append(value, out);
}

static void append_variables(struct frames_writer *writer, const struct report_frame *frame,
                             uint32_t first, uint32_t count, struct buffer *out)
{
    buffer_byte(out, '[');
    for (uint32_t i = first; i < first + count; i++) {
        const struct shown_variable *shown = &frame->variables[i], *variable = shown->raw ?: shown;
        if (i > first)
            buffer_byte(out, ',');
        buffer_string(out, "{\"name\":");
        append_name(writer, variable->name, out);
        append_member(",\"value\":", json_string(variable->value), out);
        append_member(",\"entry_value\":", json_string(variable->entry_value), out);
        append_member(",\"readable\":", shown->raw ? json_string(shown->value) : NULL, out);
        buffer_byte(out, '}');
    }
    buffer_byte(out, ']');
}

static json_t *fold_json(const struct frame_fold *fold, const struct report_thread *thread)
{
    json_t *calls = json_array();
    array_each (call, &fold->calls)
        json_array_append_new(calls, json_pack("{sI sI}", "level",
                                               (json_int_t)thread->frames.items[call->frame].level,
                                               "times", (json_int_t)call->times));
    return json_pack("{sI so? so}", "count", (json_int_t)fold->count, "period",
                     fold->period ? json_integer((json_int_t)fold->period) : NULL, "calls", calls);
}

static void append_frame(struct frames_writer *writer, const struct report_thread *thread,
                         const struct report_frame *frame, struct buffer *out)
{
    const struct shared_members *shared = shared_by(writer, frame);
    buffer_string(out, "{\"level\":");
    buffer_decimal(out, frame->level);
    append_member(",\"folded\":", frame->fold ? fold_json(frame->fold, thread) : NULL, out);
    buffer_append(out, shared->before);
    if (writer->report->has_arguments) {
        buffer_string(out, ",\"arguments\":");
        append_variables(writer, frame, 0, frame->argument_count, out);
    }
    if (writer->report->has_locals) {
        buffer_string(out, ",\"locals\":");
        append_variables(writer, frame, frame->argument_count, frame->local_count, out);
    }
    append_member(",\"python\":", json_script_frames(frame->scripts), out);
    append_member(",\"awaiters\":", json_awaiters(frame->awaiters), out);
    buffer_append(out, shared->after);
    buffer_byte(out, '}');
}

void json_append_frames(struct frames_writer *writer, const struct report_thread *thread,
                        struct buffer *out)
{
    buffer_byte(out, '[');
    AUTO_FRAME_READER reader = frame_reader_of(writer->report, thread);
    for (const struct report_frame *frame; (frame = frame_reader_next(&reader));) {
        if (frame != thread->frames.items)
            buffer_byte(out, ',');
        if (frame == reader.batch.frames.items)
            map_deinit(&writer->names); /* the last batch's are gone */
        append_frame(writer, thread, frame, out);
        if (writer->sink)
            sink_drain(writer->sink, out);
    }
    buffer_byte(out, ']');
}

void frames_writer_deinit(struct frames_writer *writer)
{
    map_deinit(&writer->shared);
    map_deinit(&writer->names);
    arena_deinit(&writer->arena);
}
