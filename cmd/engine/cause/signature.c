/* A bug's signature: a hash of its kind and of names, which no address, line or native caller
 * enters. Reports are stored and compared, so what goes into it must not change. */
#include <ctype.h>
#include <inttypes.h>
#include <isa-l/crc64.h>

#include "cmd/engine/cause/call.h"
#include "cmd/engine/cause/constants.h"

/* Drops what builds differ in: parameters, template arguments, return types, clone suffixes and the
 * numbers of closures. */
void append_plain_function(const char *name, struct buffer *out)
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

/* A compiler makes its names unique with a count or an address, as in `evalexpr_3_12`. */
static void drop_serial_numbers(struct buffer *name, size_t start)
{
    for (;;) {
        const char *text = buffer_text(name) + start, *last = strrchr(text, '_');
        if (!last || last == text || !isdigit((unsigned char)last[1]) ||
            last[1 + strspn(last + 1, "0123456789abcdefABCDEFx")])
            return;
        name->size = start + (size_t)(last - text);
    }
}

void append_stable_name(const struct frame *frame, struct buffer *out)
{
    if (frame->stack->program->runtimes.language->append_stable_name(frame, out))
        return;
    const char *function = frame->location->function;
    const size_t start = out->size;
    if (!function)
        buffer_format(out, "%s+0x%" PRIx64, path_basename(frame->info->module->path),
                      frame->info->address);
    else if (*function == '<')
        buffer_string(out, function);
    else
        append_plain_function(function, out);
    if (frame->info->module && frame->info->module->is_generated)
        drop_serial_numbers(out, start);
}

void append_sorted_names(string_array *names, struct buffer *out)
{
    array_sort(names, compare_strings);
    array_each (name, names)
        if (name == names->items || compare_strings(name, name - 1))
            buffer_format(out, "%s%s", name == names->items ? "" : ", ", *name);
    array_deinit(names);
}

bool name_suggests_failure(const char *name)
{
    static const char *const words[] = {"abort", "assert", "die",  "fail",
                                        "fatal", "panic",  "throw"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        const char *found = strcasestr(name, words[i]);
        if (found &&
            (found == name || isupper((unsigned char)*found) || !isalpha((unsigned char)found[-1])))
            return true;
    }
    return false;
}

/* Every bug that goes through a function such as `die` would otherwise be the same. */
static bool only_reports_failure(enum cause_kind kind, const char *name)
{
    return (kind == CAUSE_ABORT || kind == CAUSE_TRAP || kind == CAUSE_EXCEPTION ||
            kind == CAUSE_SIGNAL) &&
           name_suggests_failure(name);
}

/* Whether the name says too little alone: every lambda is called `operator()`. */
static bool needs_caller(const struct crash_analysis *analysis, const struct frame *frame)
{
    AUTO_BUFFER name = {0};
    append_stable_name(frame, &name);
    const enum cause_kind kind = analysis->signed_kind ?: analysis->kind;
    return strcmp(buffer_text(&name), "operator()") == 0 ||
           only_reports_failure(kind, buffer_text(&name)) ||
           ((kind == CAUSE_NULL_POINTER || kind == CAUSE_BAD_ADDRESS || kind == CAUSE_READ_ONLY) &&
            frame_is_inlined_helper(frame));
}

/* Whether the names from the first of the program's frames lead on to the place by themselves. */
static bool names_reach_place(const struct crash_analysis *analysis, const struct frame *own)
{
    while (own && own < analysis->place && needs_caller(analysis, own))
        own = trail_next_own(analysis, &analysis->crashed, own);
    return own == analysis->place;
}

static void append_names(struct crash_analysis *analysis, const struct frame *own,
                         struct buffer *out)
{
    for (; own; own = trail_next_own(analysis, &analysis->crashed, own)) {
        AUTO_BUFFER name = {0};
        append_stable_name(own, &name);
        buffer_block(out, buffer_span(&name));
        analysis->is_provisional |= !own->location->function;
        /* Every program has a `main`. Generated code may come from a temporary file. */
        const char *file = own->info->module->is_generated ? NULL : own->location->file;
        if (strcmp(buffer_text(&name), "main") == 0)
            buffer_string(out, path_basename(file ?: own->info->module->path));
        if (!needs_caller(analysis, own))
            return;
    }
}

/* Tells apart the checks of one function: by their text, or else by their order. A function's only
 * check needs neither, unless `always`. */
static void append_check(struct crash_analysis *analysis, bool always, struct buffer *out)
{
    const bool has_text = analysis->request && !is_identifier(analysis->request);
    const struct call_siblings siblings = call_siblings_of(analysis, analysis->place);
    if (analysis->request && (siblings.count || (always && has_text)))
        buffer_block(out, span_of_string(analysis->request));
    if (!has_text && siblings.earlier)
        buffer_uleb(out, siblings.earlier);
}

static void append_place(struct crash_analysis *analysis, struct buffer *out)
{
    const struct module *executable = analysis->process->executable;
    if (!analysis->place) {
        buffer_string(out, path_basename(executable ? executable->path : ""));
        analysis->is_provisional = true;
        return;
    }
    const struct frame *first = trail_next_own(analysis, &analysis->crashed, NULL);
    const bool reaches = names_reach_place(analysis, first);
    append_names(analysis, reaches ? first : analysis->place, out);
    if (analysis->was_asked_for &&
        (!analysis->identity.size || analysis->kind != CAUSE_ASSERTION || analysis->signed_kind))
        append_check(analysis, !reaches, out);
}

const char *make_signature(struct crash_analysis *analysis)
{
    AUTO_BUFFER parts = {0};
    buffer_block(&parts, span_of_string(cause_kind_names[analysis->signed_kind ?: analysis->kind]));
    buffer_block(&parts, buffer_span(&analysis->identity));
    if (!analysis->identity_has_place)
        append_place(analysis, &parts);
    else if (analysis->place)
        analysis->is_provisional =
            !analysis->place->location->function || strstr(buffer_text(&analysis->identity), "+0x");
    if (analysis->script.is_in_signature)
        buffer_block(&parts, span_of_string(analysis->script.caller));
    /* The usual entry asks the processor what it can do, which takes longer than the summary. */
    return arena_format(&analysis->program->arena, "%016" PRIx64,
                        crc64_ecma_refl_base(0, parts.data, parts.size));
}
