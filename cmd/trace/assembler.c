#include "cmd/trace/assembler.h"

#include "cmd/trace/failure.h"
#include "cmd/trace/form.h"
#include "cmd/trace/prefix.h"
#include "cmd/trace/scan.h"

enum {
    MOST_LINES_BETWEEN_FRAMES = 200, /* of other processes */
    MOST_STRAY_LINES = 8,            /* that may be its own */
    MOST_HEADING_LINES = 40,
    MOST_HARMLESS_LINES = 2, /* an earlier one may tell of a reload that the crash followed */
};

void assembler_init(struct assembler *assembler, bool has_executable)
{
    *assembler = (struct assembler){.states = allocate_zeroed(trace_form_count, sizeof(void *))};
    for (size_t i = 0; i < trace_form_count; i++) {
        const struct trace_form *form = trace_forms[i];
        if (form->state_size)
            assembler->states[i] = allocate_zeroed(1, form->state_size);
        if (form->needs_executable && !has_executable)
            continue;
        for (size_t clue = 0; clue < MOST_CLUES_OF_FORM && form->clues[clue]; clue++)
            clue_finder_add(&assembler->clues, form->clues[clue], 1U << i);
    }
}

static void close_trace(struct assembler *assembler, struct gathered_trace *trace)
{
    assembler->open_count -= !trace->logged.is_complete;
    trace->logged.is_complete = true;
    while (assembler->first_open < assembler->traces.count &&
           assembler->traces.items[assembler->first_open].logged.is_complete)
        assembler->first_open++;
}

static uint32_t forms_with_clues(const struct assembler *assembler, struct span text)
{
    uint32_t forms = 0;
    for (size_t at = 0; at < text.size; at++) {
        uint32_t owners;
        at = clue_find(&assembler->clues, text, at, &owners);
        forms |= owners;
    }
    return forms;
}

/* The latest open one of that form and source. With a `shape`, it must have that too. */
static struct gathered_trace *find_open(const struct assembler *assembler, size_t form,
                                        uint64_t source, uint64_t shape)
{
    struct gathered_trace *latest = NULL;
    for (size_t i = assembler->first_open; i < assembler->traces.count; i++) {
        struct gathered_trace *trace = &assembler->traces.items[i];
        if (!trace->logged.is_complete && trace->form == form && trace->source == source &&
            (!shape || !trace->shape || trace->shape == shape) &&
            (!latest || trace->last_line > latest->last_line))
            latest = trace;
    }
    return latest;
}

/* Takes the last line off a text. */
static struct span take_last_line(struct span *text)
{
    size_t end = text->size;
    if (end && text->data[end - 1] == '\n')
        end--;
    if (end && text->data[end - 1] == '\r')
        end--;
    size_t start = end;
    while (start && text->data[start - 1] != '\n' && text->data[start - 1] != '\r')
        start--;
    text->size = start;
    return (struct span){text->data + start, end - start};
}

/* Where the last trace of that source ended: what lies before is not about a later one. */
static uint64_t *source_floor(struct assembler *assembler, uint64_t source)
{
    return &assembler->floors[source % COUNT_OF(assembler->floors)];
}

static struct span as_written(struct assembler *assembler, struct span line)
{
    return with_plain_spaces(without_docker_wrapper(line, &assembler->arena), &assembler->arena);
}

static void read_heading(struct assembler *assembler, struct gathered_trace *trace,
                         const struct placed_line *first)
{
    struct span lines[MOST_HEADING_LINES];
    size_t unused = COUNT_OF(lines);
    const uint64_t since = first->start - *source_floor(assembler, trace->source);
    struct span text =
        span_slice(first->earlier, first->earlier.size - MIN(since, first->earlier.size), since);
    while (text.size && unused) {
        const struct span line = as_written(assembler, take_last_line(&text));
        if (!trace->source || line_source(line) == trace->source)
            lines[--unused] = line;
    }
    struct trace_failure *failure = &trace->logged.trace.failure;
    for (size_t i = unused; i < COUNT_OF(lines); i++)
        failure_read_line(lines[i], &assembler->arena, failure);
    for (size_t i = MAX(unused, COUNT_OF(lines) - MOST_HARMLESS_LINES); i < COUNT_OF(lines); i++)
        failure->names_harmless_signal |= names_harmless_signal(lines[i]);
}

/* The kernel's line has the fault and one frame. systemd-coredump's trace then has the others. */
static void share_kernel_fault(struct assembler *assembler, size_t form,
                               struct trace_failure *failure)
{
    if (trace_forms[form] == &kernel_form)
        assembler->kernel_fault = *failure;
    else if (failure->thread_id && failure->thread_id == assembler->kernel_fault.thread_id)
        *failure = assembler->kernel_fault;
}

static struct gathered_trace *begin_trace(struct assembler *assembler, size_t form,
                                          const struct log_line *line,
                                          const struct placed_line *placed)
{
    struct gathered_trace trace = {{line->found, trace_forms[form]->name, .start = placed->start},
                                   form,
                                   .source = line->source};
    memset(&trace.logged.trace.frames, 0, sizeof trace.logged.trace.frames);
    trace.logged.trace.is_of_failure = !line->is_aside;
    share_kernel_fault(assembler, form, &trace.logged.trace.failure);
    if (!line->is_aside && !trace_failure_is_told(&trace.logged.trace.failure))
        read_heading(assembler, &trace, placed);
    array_push(&assembler->traces, trace);
    assembler->open_count++;
    return array_last(&assembler->traces);
}

static void add_line(struct assembler *assembler, size_t form, const struct log_line *line,
                     const struct placed_line *placed)
{
    const uint64_t shape = prefix_shape(span_slice(line->text, 0, line->prefix_size));
    struct gathered_trace *trace = find_open(assembler, form, line->source, shape);
    if (trace && (line->begins_trace ||
                  (line->has_number && trace->is_numbered && line->number <= trace->last_number))) {
        close_trace(assembler, trace);
        trace = NULL;
    }
    const bool is_first = !trace;
    if (is_first)
        trace = begin_trace(assembler, form, line, placed);
    if (shape) {
        trace->shape = shape;
        trace->prefix_size = line->prefix_size;
    }
    trace->last_line = assembler->line_count;
    if (line->has_number) {
        trace->is_numbered = true;
        trace->last_number = line->number;
    }
    if (line->repeats_frame && trace->logged.frame_ends.count)
        trace->logged.end = *array_last(&trace->logged.frame_ends) = placed->end;
    array_each (frame, &line->found.frames) {
        array_push(&trace->logged.trace.frames, *frame);
        array_push(&trace->logged.frame_ends, placed->end);
        trace->logged.end = placed->end;
        /* Some write the pc alone between a crash's heading and its stack. */
        if (line->has_number || trace->logged.frame_ends.count > 1)
            *source_floor(assembler, line->source) = placed->end;
        assembler->frame_count++;
    }
    if (is_first && trace_forms[form]->revise_start)
        trace_forms[form]->revise_start(&trace->logged.trace);
    if (line->ends_trace)
        close_trace(assembler, trace);
}

static enum line_kind try_forms(struct assembler *assembler, const struct placed_line *placed,
                                uint64_t source)
{
    uint32_t forms = forms_with_clues(assembler, placed->text);
    for (size_t i = assembler->first_open; i < assembler->traces.count; i++) {
        const struct gathered_trace *trace = &assembler->traces.items[i];
        if (!trace->logged.is_complete && trace->source == source)
            forms |= 1U << trace->form;
    }
    enum line_kind kind = LINE_OTHER;
    for (; forms && kind == LINE_OTHER; forms &= forms - 1) {
        const size_t form = (size_t)__builtin_ctz(forms);
        struct gathered_trace *open = find_open(assembler, form, source, 0);
        struct log_line line = {placed->text, source, open ? &open->logged.trace : NULL,
                                assembler->states[form], .arena = &assembler->arena};
        kind = trace_forms[form]->read(&line);
        if (kind == LINE_OF_TRACE)
            add_line(assembler, form, &line, placed);
        array_deinit(&line.found.frames);
    }
    return kind;
}

/* Whether a line that is no frame, and may be of the trace's process, comes after all its frames.
 */
static bool ends_trace(struct assembler *assembler, const struct gathered_trace *trace,
                       struct span text)
{
    if (assembler->line_count - trace->last_line > MOST_STRAY_LINES)
        return true;
    if (trace->is_numbered)
        return false;
    if (!trace->shape || prefix_shape(span_slice(text, 0, trace->prefix_size)) == trace->shape)
        return true;
    /* Another thread or service wrote it, unless it heads the next trace. */
    return failure_read_line(text, &assembler->arena, &(struct trace_failure){0});
}

void assembler_take_line(struct assembler *assembler, const struct placed_line *given)
{
    struct placed_line line = *given;
    line.text = as_written(assembler, line.text);
    const uint64_t source = line_source(line.text);
    assembler->line_count++;
    const bool is_other = try_forms(assembler, &line, source) == LINE_OTHER;
    for (size_t i = assembler->first_open; i < assembler->traces.count; i++) {
        struct gathered_trace *trace = &assembler->traces.items[i];
        if (trace->logged.is_complete)
            continue;
        if (assembler->line_count - trace->last_line > MOST_LINES_BETWEEN_FRAMES ||
            (is_other && trace->source == source && ends_trace(assembler, trace, line.text)))
            close_trace(assembler, trace);
    }
    if (!assembler->traces.count && assembler->arena.total)
        assembler_drop_complete(assembler);
}

void assembler_close_all(struct assembler *assembler)
{
    array_each (trace, &assembler->traces)
        close_trace(assembler, trace);
}

void assembler_drop_complete(struct assembler *assembler)
{
    size_t kept = 0;
    array_each (trace, &assembler->traces) {
        if (!trace->logged.is_complete) {
            assembler->traces.items[kept++] = *trace;
            continue;
        }
        assembler->frame_count -= trace->logged.frame_ends.count;
        array_deinit(&trace->logged.trace.frames);
        array_deinit(&trace->logged.frame_ends);
    }
    assembler->traces.count = kept;
    assembler->first_open = 0;
    if (!kept) {
        arena_deinit(&assembler->arena);
        assembler->arena = (struct arena){0};
    }
}

void assembler_deinit(struct assembler *assembler)
{
    assembler_close_all(assembler);
    assembler_drop_complete(assembler);
    array_deinit(&assembler->traces);
    for (size_t i = 0; i < trace_form_count; i++) {
        if (trace_forms[i]->deinit_state)
            trace_forms[i]->deinit_state(assembler->states[i]);
        free(assembler->states[i]);
    }
    free(assembler->states);
    clue_finder_deinit(&assembler->clues);
}
