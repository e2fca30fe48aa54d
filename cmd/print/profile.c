#include "cmd/print/profile.h"

#include <inttypes.h>

#include "cmd/print/json.h"
#include "cmd/print/json_frames.h"
#include "cmd/print/output.h"
#include "cmd/print/script.h"
#include "core/base/plural.h"

enum { COMMONEST = 10 };

static void append_stack(const struct profile *profile, const struct profile_stack *stack,
                         struct buffer *out)
{
    buffer_format(out, "\n%" PRIu64 " time%s (%.1f%%):\n", stack->count, plural(stack->count),
                  100.0 * (double)stack->count / (double)profile->stack_count);
    for (size_t level = 0; level < stack->frame_count; level++) {
        const struct profile_frame *frame = &stack->frames[level];
        buffer_format(out, "#%-2zu %s", level, frame->function ?: "??");
        if (frame->file)
            buffer_format(out, " at %s:%" PRIu32, frame->file, frame->line);
        else if (!frame->function && frame->module)
            buffer_format(out, " in %s", frame->module);
        buffer_string(out, frame->is_guess ? " [guess]\n" : "\n");
        text_script_frames(&(struct text_writer){out, .is_brief = true}, frame->scripts);
    }
    buffer_string(out, stack->is_complete ? "" : "Backtrace stopped: no caller was found\n");
}

void text_profile(const struct profile *profile, struct buffer *out)
{
    const size_t shown = MIN(profile->stacks.count, COMMONEST);
    buffer_format(out, "%" PRIu64 " sample%s of %s: %" PRIu64 " stack%s, %zu different.\n",
                  profile->sample_count, plural(profile->sample_count),
                  program_target(profile->program)->name, profile->stack_count,
                  plural(profile->stack_count), profile->stacks.count);
    if (shown < profile->stacks.count)
        buffer_format(out, "These are the %zu commonest; --folded and --json give all.\n", shown);
    for (size_t left = shown; left--;)
        append_stack(profile, &profile->stacks.items[left], out);
}

/* A semicolon parts the frames, and Rust's array types have one. */
static void replace_semicolons(size_t start, struct buffer *out)
{
    for (size_t i = start; i < out->size; i++)
        out->data[i] = out->data[i] == ';' ? ',' : out->data[i];
}

static void append_folded_frame(const struct profile_frame *frame, struct buffer *out)
{
    size_t start = out->size;
    if (frame->function)
        buffer_string(out, frame->function);
    else
        buffer_format(out, "[%s]", frame->module ? path_basename(frame->module) : "unknown");
    replace_semicolons(start, out);
    buffer_string(out, frame->is_guess ? " [guess]" : "");
    for (size_t left = frame->scripts.count; left--;) {
        const struct script_frame *script = &frame->scripts.items[left];
        buffer_byte(out, ';');
        start = out->size;
        if (script->function)
            buffer_format(out, "%s (%s)", script->function, script->file);
        else
            buffer_string(out, "[unknown]");
        replace_semicolons(start, out);
    }
}

void text_folded_profile(struct sink *sink, const struct profile *profile, struct buffer *out)
{
    array_each (stack, &profile->stacks) {
        buffer_string(out, stack->is_complete ? "" : "[unknown];");
        for (size_t left = stack->frame_count; left--;) {
            append_folded_frame(&stack->frames[left], out);
            buffer_byte(out, left ? ';' : ' ');
        }
        buffer_format(out, "%" PRIu64 "\n", stack->count);
        sink_drain(sink, out);
    }
}

/* A profile's frame stands for many pcs, so it has only the keys that they share. */
static json_t *frame_json(const struct profile_frame *frame)
{
    const struct source_location location = {frame->function, frame->file, .line = frame->line,
                                             .module = frame->module};
    const struct report_frame shown = {.location = &location,
                                       .scripts = frame->scripts,
                                       .found_by = frame->is_guess ? FOUND_BY_SCAN : FOUND_BY_CFI};
    return json_frame_with(
        &shown, (const char *[]){"function", "file", "line", "module", "guess", "python", NULL});
}

static json_t *stack_json(const struct profile_stack *stack)
{
    json_t *frames = json_array();
    for (size_t level = 0; level < stack->frame_count; level++)
        json_array_append_new(frames, frame_json(&stack->frames[level]));
    return json_pack("{sI sb so}", "count", (json_int_t)stack->count, "complete",
                     stack->is_complete, "frames", frames);
}

void json_print_profile(struct sink *sink, const struct profile *profile)
{
    json_t *stacks = json_array();
    array_each (stack, &profile->stacks)
        json_array_append_new(stacks, stack_json(stack));
    json_print(sink, json_pack("{si sI sI so}", "schema", JSON_SCHEMA, "pid",
                               (json_int_t)program_target(profile->program)->outer_pid, "samples",
                               (json_int_t)profile->sample_count, "stacks", stacks));
}
