#include "cmd/inspect/crashes.h"

#include "cmd/inspect/facts.h"
#include "cmd/print/output.h"

struct side {
    struct report report;
    struct side_thread {
        uint64_t hash;
        uint32_t number;
        string_array frames;
        bool is_paired, has_unnamed_frame;
    } * threads;
};

struct comparison {
    struct side sides[2];
    struct buffer text;
    json_t *threads;
    size_t differing;
};

static const char *frame_text(struct arena *arena, const struct report_frame *frame)
{
    const struct source_location *location = frame->location;
    const char *name = frame->kind == FRAME_SIGNAL ? "<signal handler called>" : location->function;
    if (!name)
        return location->library
                   ? arena_format(arena, "?? from %s", path_basename(location->library))
                   : "??";
    return location->file ? arena_format(arena, "%s at %s:%u", name, path_basename(location->file),
                                         location->line)
                          : name;
}

/* In the executable, that is: system libraries commonly have a few. */
static bool is_unnamed(const struct report_frame *frame)
{
    return frame->location->module && !frame->location->library && !frame->location->function;
}

static bool read_side(const struct settings *settings, struct session *session,
                      struct crash_files files, struct side *side)
{
    const struct report_options options = {.unwind = settings->report.unwind};
    const struct program_request request = {files.core, .executable = files.executable};
    AUTO_ERROR error = {0};
    AUTO_PROGRAM *program = program_open(session, &request, &error);
    if (!program || !report_build(program, &options, &side->report, &error)) {
        sink_say(settings->sink, "%s", error.message);
        sink_say_diagnostics(settings->sink, session_diag(session));
        report_deinit(&side->report);
        return false;
    }
    sink_say_program(settings->sink, program);
    side->threads = allocate_zeroed(side->report.threads.count, sizeof *side->threads);
    array_each (thread, &side->report.threads) {
        struct side_thread *made = &side->threads[thread->number - 1];
        made->number = thread->number;
        array_each (frame, &thread->frames) {
            array_push(&made->frames, frame_text(&side->report.arena, frame));
            made->has_unnamed_frame |= is_unnamed(frame);
            made->hash =
                hash_mix(made->hash, hash_bytes(span_of_string(*array_last(&made->frames))));
        }
    }
    return true;
}

static void append_frames(const string_array *frames, size_t start, size_t end, char mark,
                          struct buffer *out)
{
    for (size_t level = start; level < end; level++)
        buffer_format(out, "%c #%-2zu %s\n", mark, level, frames->items[level]);
}

static void append_difference(const string_array *a, const string_array *b, struct buffer *out)
{
    const size_t shorter = MIN(a->count, b->count);
    size_t inner = 0, outer = 0;
    while (inner < shorter && strcmp(a->items[inner], b->items[inner]) == 0)
        inner++;
    while (inner + outer < shorter &&
           strcmp(a->items[a->count - 1 - outer], b->items[b->count - 1 - outer]) == 0)
        outer++;
    append_frames(a, 0, inner, ' ', out);
    append_frames(a, inner, a->count - outer, '-', out);
    append_frames(b, inner, b->count - outer, '+', out);
    append_frames(a, a->count - outer, a->count, ' ', out);
}

static json_t *thread_json(const struct side_thread *thread)
{
    json_t *frames = json_array();
    array_each (frame, &thread->frames)
        json_array_append_new(frames, json_string(*frame));
    json_t *object = json_pack("{sI so}", "number", (json_int_t)thread->number, "frames", frames);
    if (thread->number)
        return object;
    json_decref(object);
    return json_null();
}

/* Either may be NULL. */
static void pair_up(struct comparison *comparison, struct side_thread *a, struct side_thread *b)
{
    struct side_thread none = {0};
    a = a ?: &none;
    b = b ?: &none;
    a->is_paired = b->is_paired = true;
    const bool is_same = a->hash == b->hash;
    comparison->differing += !is_same;
    json_array_append_new(comparison->threads, json_pack("{sb so so}", "same", is_same, "a",
                                                         thread_json(a), "b", thread_json(b)));
    if (a->number && b->number)
        buffer_format(&comparison->text, "Threads %u and %u: %s\n", a->number, b->number,
                      is_same ? "the same" : "different");
    else
        buffer_format(&comparison->text, "Thread %u: only in the %s\n", a->number + b->number,
                      a->number ? "first" : "second");
    if (!is_same || a->number == 1)
        append_difference(&a->frames, &b->frames, &comparison->text);
}

static struct side_thread *first_unpaired(const struct side *side, const uint64_t *hash)
{
    for (size_t i = 0; i < side->report.threads.count; i++)
        if (!side->threads[i].is_paired && (!hash || side->threads[i].hash == *hash))
            return &side->threads[i];
    return NULL;
}

/* But for the first, threads come in no fixed order, so equal stacks pair up before the rest. */
static void pair_threads(struct comparison *comparison)
{
    const struct side *a = &comparison->sides[0], *b = &comparison->sides[1];
    pair_up(comparison, a->threads, b->threads);
    for (size_t i = 1; i < a->report.threads.count; i++) {
        struct side_thread *twin = first_unpaired(b, &a->threads[i].hash);
        if (twin)
            pair_up(comparison, &a->threads[i], twin);
    }
    while (first_unpaired(a, NULL) || first_unpaired(b, NULL))
        pair_up(comparison, first_unpaired(a, NULL), first_unpaired(b, NULL));
}

static enum status judge(const struct side *a, const struct side *b)
{
    if (a->report.signal.number != b->report.signal.number)
        return STATUS_NOT_CLEAN;
    /* Any two stacks of a stripped program look alike, if they are equally deep. */
    if (a->threads->has_unnamed_frame || b->threads->has_unnamed_frame)
        return STATUS_NO_ANSWER;
    return a->threads->hash == b->threads->hash ? STATUS_CLEAN : STATUS_NOT_CLEAN;
}

static enum status print_comparison(struct comparison *comparison, const struct settings *settings)
{
    static const char *const verdicts[] = {
        [STATUS_CLEAN] = "It is the same crash",
        [STATUS_NO_ANSWER] = "Without names for the executables' frames, they cannot be compared",
        [STATUS_NOT_CLEAN] = "The crashes differ"};
    const struct side *a = &comparison->sides[0], *b = &comparison->sides[1];
    const enum status status = judge(a, b);
    struct buffer *text = &comparison->text;
    buffer_string(text, "Signals: ");
    append_signal_name(a->report.signal.number, text);
    buffer_string(text, " and ");
    append_signal_name(b->report.signal.number, text);
    buffer_byte(text, '\n');
    pair_threads(comparison);
    buffer_format(text, "\n%s. Threads that differ: %zu.\n", verdicts[status],
                  comparison->differing);
    if (settings->is_json)
        json_print(settings->sink,
                   json_pack("{si so s[ii] sO}", "schema", JSON_SCHEMA, "same_crash",
                             verdict_json(status), "signals", a->report.signal.number,
                             b->report.signal.number, "threads", comparison->threads));
    else
        sink_flush(settings->sink, text);
    return status;
}

enum status compare_crashes(const struct settings *settings, const struct crash_files files[2])
{
    struct comparison comparison = {.threads = json_array()};
    enum status status = STATUS_NO_ANSWER;
    struct session *session = settings_start_session(settings);
    if (read_side(settings, session, files[0], &comparison.sides[0]) &&
        read_side(settings, session, files[1], &comparison.sides[1]))
        status = print_comparison(&comparison, settings);
    for (struct side *side = comparison.sides; side < comparison.sides + 2; side++) {
        for (size_t i = 0; i < side->report.threads.count; i++)
            array_deinit(&side->threads[i].frames);
        free(side->threads);
        report_deinit(&side->report);
    }
    json_decref(comparison.threads);
    buffer_deinit(&comparison.text);
    finish_last_session(session);
    return status;
}
