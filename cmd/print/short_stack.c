#include "cmd/print/short_stack.h"

#include <inttypes.h>

#include "cmd/print/awaiters.h"
#include "cmd/print/script.h"
#include "cmd/print/stack_rows.h"
#include "core/base/file.h"

enum { MOST_LOCALS = 8 };

/* What each step away from an entry costs. */
enum { FROM_PLACE = 1, FROM_INNERMOST = 3, FROM_OUTERMOST = 4, FARTHEST = 200 };

/* Lines that are kept or left out together. */
struct entry {
    struct range text; /* in the draft's */
    size_t lines;
    struct range levels; /* empty for a script's frames */
    size_t distance;     /* from what matters */
};

struct draft {
    struct text_writer writer; /* to `text` */
    const struct report_thread *thread;
    struct buffer text;
    ARRAY(struct entry) entries;
    ARRAY(size_t) places; /* the entries to keep first */
    bool has_script_place;
};

/* Of the text since the last one. */
static void add_entry(struct draft *draft, struct range levels, bool is_place)
{
    const size_t start = draft->entries.count ? array_last(&draft->entries)->text.end : 0;
    const struct buffer text = {draft->text.data + start, .size = draft->text.size - start};
    if (is_place)
        array_push(&draft->places, draft->entries.count);
    array_push(&draft->entries,
               (struct entry){{start, draft->text.size}, count_lines(&text), .levels = levels});
}

static void add_scripts(struct draft *draft, struct script_frames scripts)
{
    const struct script_frame *own = draft->writer.report->summary.script.own;
    for (size_t next = 0; next < scripts.count;) {
        bool has_own = false;
        size_t i = next;
        for (next = text_script_step(&draft->writer, scripts, i); i < next; i++)
            has_own |= is_same_script_frame(&scripts.items[i], own);
        add_entry(draft, (struct range){0}, has_own && !draft->has_script_place);
        draft->has_script_place |= has_own;
    }
}

static void add_frame(struct draft *draft, const struct stack_row *row)
{
    const struct text_writer *writer = &draft->writer;
    const bool is_place = row->frame == writer->place;
    text_frame_line(writer, row->frame, row->frame->level);
    text_awaiters(writer, row->frame->awaiters);
    /* A thread without the place is known by its innermost own frame. */
    const bool stands_in = row->frame->is_own && !draft->places.count &&
                           draft->thread->number != writer->report->summary.thread;
    add_entry(draft, row->levels, is_place || stands_in);
}

static bool is_library_row(const struct draft *draft, const struct stack_row *row)
{
    const struct summary *summary = &draft->writer.report->summary;
    const struct report_frame *frame = row->frame;
    if (!frame || !frame->is_foreign || frame == draft->writer.place || frame->kind == FRAME_SIGNAL)
        return false;
    if (draft->thread->number != summary->thread)
        return true;
    /* The instruction that failed, and the frames that the summary speaks of. */
    const bool was_interrupted =
        frame->level && frame > draft->thread->frames.items && frame[-1].kind == FRAME_SIGNAL;
    const bool is_named = (summary->failed_in && frame->level == summary->failed_in_level) ||
                          (summary->place && frame->level == summary->level);
    const bool is_innermost = summary->cause.handling ? was_interrupted : !frame->level;
    return !is_named && !(is_innermost && summary->cause.first_signal.has_address);
}

/* The outermost that has a name is the one that the program called, and may know. */
static void add_library_run(struct draft *draft, const struct stack_row *first,
                            const struct stack_row *last)
{
    const struct text_writer *writer = &draft->writer;
    AUTO_BUFFER line = {0};
    const struct source_location *location = last->frame->location;
    bool has_guess = false;
    for (const struct stack_row *row = first; row <= last; row++)
        has_guess |= row->frame->found_by == FOUND_BY_SCAN;
    const char *mark = has_guess ? " [guess]" : "";
    buffer_format(&line, "    ... frames %" PRIu64 " to %" PRIu64 ": library code",
                  first->levels.start, last->levels.start);
    const size_t room =
        columns_left(writer->columns, line.size + strlen(", entered at ") + strlen(mark));
    if (location->function) {
        buffer_string(&line, ", entered at ");
        append_cut_name(location->function, MIN(room, bare_name_columns(location->function)),
                        &line);
    } else if (location->module) {
        buffer_string(&line, ", entered in ");
        append_cut(path_basename(location->module), room, &line);
    }
    text_line(writer, STYLE_FAINT, "%s%s", buffer_text(&line), mark);
    add_entry(draft, (struct range){first->levels.start, last->levels.end}, false);
}

static void add_rows(struct draft *draft)
{
    const struct report_thread *thread = draft->thread;
    stack_row_array rows = fold_stack(thread);
    bool has_own = false; /* without any, the libraries' frames are all there is to see */
    array_each (frame, &thread->frames)
        has_own |= !frame->is_foreign || frame->scripts.count;
    for (size_t i = 0; i < rows.count; i++) {
        const struct stack_row *first = &rows.items[i];
        if (!first->frame) {
            text_folded_row(&draft->writer, thread, first);
            add_entry(draft, first->levels, false);
            continue;
        }
        while (has_own && is_library_row(draft, first) && !rows.items[i].frame->scripts.count &&
               i + 1 < rows.count && is_library_row(draft, &rows.items[i + 1]))
            i++;
        if (first == &rows.items[i])
            add_frame(draft, first);
        else
            add_library_run(draft, first, &rows.items[i]);
        add_scripts(draft, rows.items[i].frame->scripts);
    }
    array_deinit(&rows);
}

static void measure_distances(struct draft *draft)
{
    const size_t count = draft->entries.count;
    for (size_t i = 0; i < count; i++) {
        size_t distance = MIN(FROM_INNERMOST * (i + 1), FROM_OUTERMOST * (count - i));
        array_each (place, &draft->places)
            distance = MIN(distance, FROM_PLACE * (MAX(i, *place) - MIN(i, *place)));
        draft->entries.items[i].distance = distance;
    }
}

/* Returns the index of the next entry that is near enough. */
static size_t print_gap(const struct draft *draft, const struct text_writer *writer, size_t index,
                        size_t farthest)
{
    struct range levels = {UINT64_MAX, 0};
    for (; index < draft->entries.count && draft->entries.items[index].distance > farthest;
         index++) {
        const struct range more = draft->entries.items[index].levels;
        if (more.end)
            levels = (struct range){MIN(levels.start, more.start), more.end};
    }
    if (levels.end)
        text_line(writer, STYLE_FAINT, "    ... frames %" PRIu64 " to %" PRIu64 ": left out",
                  levels.start, levels.end - 1);
    else
        text_line(writer, STYLE_FAINT, "    ... Python frames left out");
    return index;
}

static void print_nearest(const struct draft *draft, const struct text_writer *writer,
                          size_t farthest)
{
    const struct entry *entries = draft->entries.items;
    for (size_t i = 0; i < draft->entries.count;) {
        const bool is_lone_line = entries[i].lines == 1 && (i + 1 == draft->entries.count ||
                                                            entries[i + 1].distance <= farthest);
        if (entries[i].distance > farthest && !is_lone_line) {
            i = print_gap(draft, writer, i, farthest);
            continue;
        }
        const struct range text = entries[i++].text;
        buffer_append(writer->out,
                      span_slice(buffer_span(&draft->text), text.start, text.end - text.start));
    }
}

/* What follows the frames. */
static void print_ending(struct draft *draft, const struct text_writer *writer, size_t most_locals)
{
    const struct report_thread *thread = draft->thread;
    if (writer->report->has_locals && writer->place && writer->place->local_count && most_locals &&
        thread->number == writer->report->summary.thread) {
        AUTO_BUFFER locals = {0};
        struct text_writer to_locals = *writer;
        to_locals.out = &locals;
        text_locals(&to_locals, writer->place);
        text_line(writer, STYLE_PLAIN, "Locals of frame %" PRIu64 ":",
                  (uint64_t)writer->place->level);
        append_first_lines(buffer_text(&locals), writer->columns, most_locals, writer->out);
    }
    text_stack_end(writer, thread);
}

/* Appends nothing and fails if it must have all entries, and they do not fit. */
static bool print_stack(const struct text_writer *writer, const struct report_thread *thread,
                        size_t most_lines, bool needs_all)
{
    struct draft draft = {*writer, .thread = thread};
    draft.writer.out = &draft.text;
    add_rows(&draft);
    if (thread->unplaced_scripts.count) {
        text_line(&draft.writer, STYLE_PLAIN, "Python frames whose native frames are not known:");
        add_entry(&draft, (struct range){0}, true);
        add_scripts(&draft, thread->unplaced_scripts);
    }
    measure_distances(&draft);

    AUTO_BUFFER text = {0}, best = {0};
    struct text_writer trial = *writer;
    trial.out = &text;
    for (size_t farthest = needs_all ? FARTHEST : 0; farthest <= FARTHEST; farthest++) {
        text.size = 0;
        text_thread_heading(&trial, thread);
        text_thread_start(&trial, thread);
        print_nearest(&draft, &trial, farthest);
        print_ending(&draft, &trial, MIN(MOST_LOCALS, most_lines / 3));
        if (farthest && count_lines(&text) > most_lines)
            break;
        best.size = 0;
        buffer_append(&best, buffer_span(&text));
    }
    append_first_lines(buffer_text(&best), writer->columns, most_lines, writer->out);
    buffer_deinit(&draft.text);
    array_deinit(&draft.entries);
    array_deinit(&draft.places);
    return best.size;
}

void text_short_stack(const struct text_writer *writer, const struct report_thread *thread,
                      size_t most_lines)
{
    struct text_writer roomy = *writer;
    roomy.breaks_own_frames = true;
    if (!print_stack(&roomy, thread, most_lines, true))
        print_stack(writer, thread, most_lines, false);
}
