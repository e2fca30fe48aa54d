/* A bug's signature: a hash of its kind and of names, which no address, line or caller enters.
 * Reports are stored and compared, so what goes into it must not change. */
#include <ctype.h>
#include <inttypes.h>
#include <isa-l/crc64.h>

#include "cmd/engine/cause/analysis.h"

/* Drops what builds differ in: parameters, template arguments, return types, clone suffixes and the
 * numbers of closures. */
static void append_plain_function(const char *name, struct buffer *out)
{
    const size_t start = out->size;
    size_t depth = 0;
    for (const char *at = name; *at && (depth || *at != '.'); at++) {
        if (!depth && strncmp(at, "operator", 8) == 0 && !isalnum((unsigned char)at[8]) &&
            at[8] != '_') {
            buffer_format(out, "%.*s", at[8] ? 9 + (int)strcspn(at + 9, "( ") : 8, at);
            return;
        }
        if (strchr("<([", *at))
            depth++;
        else if (depth)
            depth -= strchr(">)]", *at) != NULL;
        else if (*at == ' ' && at > name && at[-1] == ')')
            return;
        else if (*at == ' ')
            out->size = start;
        else if (*at == '#')
            at += strspn(at + 1, "0123456789");
        else if (*at != ':' || out->size > start)
            buffer_byte(out, (uint8_t)*at);
    }
}

void append_stable_name(const struct frame *frame, struct buffer *out)
{
    const char *function = frame->location->function;
    if (!function)
        buffer_format(out, "%s+0x%" PRIx64, path_basename(frame->info->module->path),
                      frame->info->address);
    else if (*function == '<')
        buffer_string(out, function);
    else
        append_plain_function(function, out);
}

void append_sorted_names(string_array *names, struct buffer *out)
{
    array_sort(names, compare_strings);
    array_each (name, names)
        if (name == names->items || compare_strings(name, name - 1))
            buffer_format(out, "%s%s", name == names->items ? "" : ", ", *name);
    array_deinit(names);
}

/* Every bug that goes through a function such as `die` would otherwise be the same. */
static bool only_reports_failure(enum cause_kind kind, const char *name)
{
    static const char *const words[] = {"abort", "assert", "die",  "fail",
                                        "fatal", "panic",  "throw"};
    if (kind != CAUSE_ABORT && kind != CAUSE_TRAP && kind != CAUSE_EXCEPTION &&
        kind != CAUSE_SIGNAL)
        return false;
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        const char *found = strcasestr(name, words[i]);
        if (found &&
            (found == name || isupper((unsigned char)*found) || !isalpha((unsigned char)found[-1])))
            return true;
    }
    return false;
}

static void append_own_frames(struct crash_analysis *analysis, struct buffer *out)
{
    const struct module *executable = analysis->process->executable;
    const struct frame *own = trail_next_own(analysis, &analysis->crashed, NULL);
    if (!own)
        buffer_string(out, path_basename(executable ? executable->path : ""));
    for (; own; own = trail_next_own(analysis, &analysis->crashed, own)) {
        AUTO_BUFFER name = {0};
        append_stable_name(own, &name);
        buffer_block(out, buffer_span(&name));
        /* Every program has a `main`, and every lambda is called `operator()`. */
        if (strcmp(buffer_text(&name), "main") == 0)
            buffer_string(out, path_basename(own->location->file ?: own->info->module->path));
        if (strcmp(buffer_text(&name), "operator()") != 0 &&
            !only_reports_failure(analysis->kind, buffer_text(&name)))
            return;
    }
}

const char *make_signature(struct crash_analysis *analysis)
{
    AUTO_BUFFER parts = {0};
    buffer_block(&parts, span_of_string(cause_kind_names[analysis->kind]));
    buffer_block(&parts, buffer_span(&analysis->identity));
    if (!analysis->identity_has_place)
        append_own_frames(analysis, &parts);
    /* The usual entry asks the processor what it can do, which takes longer than the summary. */
    return arena_format(&analysis->program->arena, "%016" PRIx64,
                        crc64_ecma_refl_base(0, parts.data, parts.size));
}
