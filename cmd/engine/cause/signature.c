#include "cmd/engine/cause/signature.h"

#include <inttypes.h>
#include <isa-l/crc64.h>

#include "cmd/engine/cause/call.h"
#include "cmd/engine/cause/constants.h"
#include "cmd/engine/cause/names.h"
#include "cmd/engine/cause/script.h"

/* All that a signature is made of. Any but the first two may be missing. */
struct signature_fields {
    enum cause_kind kind;
    struct span detail;
    string_array functions; /* the place's, and its callers' while a name says too little */
    const char *program;    /* where the function is `main`, or there is none */
    const char *check;      /* the text that tells one check of the function from another */
    size_t earlier_checks;  /* or else their order */
    const char *script_function;
    const char *own_script_function; /* if that one is a library's */
    const char *dependency;          /* the function that failed, if the place only called it */
};

static const char *checksum_in_hex(struct buffer *bytes, struct arena *arena)
{
    /* The usual entry asks the processor what it can do, which takes longer than the summary. */
    return arena_format(arena, "%016" PRIx64, crc64_ecma_refl_base(0, bytes->data, bytes->size));
}

static const char *signature_of(const struct signature_fields *fields, struct arena *arena)
{
    AUTO_BUFFER bytes = {0};
    buffer_block(&bytes, span_of_string(cause_kind_names[fields->kind]));
    buffer_block(&bytes, fields->detail);
    array_each (function, &fields->functions)
        buffer_block(&bytes, span_of_string(*function));
    if (fields->program)
        buffer_string(&bytes, fields->program);
    if (fields->check)
        buffer_block(&bytes, span_of_string(fields->check));
    if (fields->earlier_checks)
        buffer_uleb(&bytes, fields->earlier_checks);
    if (fields->script_function)
        buffer_block(&bytes, span_of_string(fields->script_function));
    if (fields->own_script_function)
        buffer_block(&bytes, span_of_string(fields->own_script_function));
    if (fields->dependency)
        buffer_block(&bytes, span_of_string(fields->dependency));
    return checksum_in_hex(&bytes, arena);
}

const char *signature_without_core(int32_t signal, const char *program, struct arena *arena)
{
    AUTO_BUFFER bytes = {0};
    buffer_string(&bytes, "none known: the core was not read"); /* a tag, which is never shown */
    if (signal) {
        buffer_string(&bytes, " (");
        append_signal_name(signal, &bytes);
        buffer_byte(&bytes, ')');
    }
    buffer_string(&bytes, path_basename(program));
    return checksum_in_hex(&bytes, arena);
}

/* An assertion's condition tells it from all others. */
static bool has_condition(const struct cause *cause)
{
    return cause->kind == CAUSE_ASSERTION && cause->detail.size;
}

/* Whether the name says too little alone. */
static bool needs_caller(const struct cause *cause, const struct frame *frame)
{
    const char *name = stable_name_of(frame);
    if (strcmp(name, "operator()") == 0) /* as every lambda is called */
        return true;
    switch (cause->kind) {
    case CAUSE_ABORT:
    case CAUSE_ASSERTION:
    case CAUSE_EXCEPTION:
    case CAUSE_SIGNAL:
    case CAUSE_TRAP:
        /* Every bug that goes through a function such as `die` would otherwise be the same. */
        return !has_condition(cause) && name_suggests_failure(name);
    case CAUSE_BAD_ADDRESS:
    case CAUSE_NULL_POINTER:
    case CAUSE_READ_ONLY:
        return frame_is_inlined_helper(frame);
    default:
        return false;
    }
}

/* Whether the names from the first of the program's frames lead on to the place by themselves. */
static bool names_reach(const struct crash_facts *facts, const struct cause *cause,
                        const struct frame *own, const struct frame *place)
{
    while (own && own < place && needs_caller(cause, own))
        own = next_own(facts, own);
    return own == place;
}

static const char *signed_name(const struct frame *frame, struct summary *summary)
{
    summary->is_provisional |= !frame->location->function;
    return stable_name_of(frame);
}

/* The function that a lambda is written in, unless that is also its caller; or NULL. A pool of
 * threads or an event loop calls every lambda from one function. */
static const char *absent_function_of(const struct crash_facts *facts, const struct frame *lambda)
{
    const char *enclosing = function_around_lambda(lambda);
    if (!enclosing)
        return NULL;
    AUTO_BUFFER name = {0};
    append_plain_function(enclosing, &name);
    const struct frame *caller = next_own(facts, lambda);
    if (strcmp(buffer_text(&name), caller ? stable_name_of(caller) : "") == 0)
        return NULL;
    return arena_text(&facts->program->arena, buffer_span(&name));
}

static void add_functions(const struct crash_facts *facts, const struct crash_place *place,
                          const struct frame *own, struct summary *summary,
                          struct signature_fields *fields)
{
    for (; own; own = next_own(facts, own)) {
        const char *name = signed_name(own, summary);
        array_push(&fields->functions, name);
        const char *enclosing = own >= place->frame ? absent_function_of(facts, own) : NULL;
        if (enclosing)
            array_push(&fields->functions, enclosing);
        /* Every program has a `main`. Generated code may come from a temporary file. */
        const char *file = own->info->module->is_generated ? NULL : own->location->file;
        if (strcmp(enclosing ?: name, "main") == 0)
            fields->program = path_basename(file ?: own->info->module->path);
        const bool may_be_helper =
            own == place->frame && place->needs_caller && !has_condition(&summary->cause);
        if (enclosing || place->is_distant ||
            (!may_be_helper && !needs_caller(&summary->cause, own)))
            return;
    }
}

/* Of another file, the function that has a symbol, so that its debug file changes nothing. */
static void add_dependency(const struct crash_place *place, struct summary *summary,
                           struct signature_fields *fields)
{
    const struct frame *frame = place->failed_in;
    while (frame->kind == FRAME_INLINE && frame->info->module != place->frame->info->module)
        frame++;
    fields->dependency = signed_name(frame, summary);
}

/* Tells apart the checks of one function: by their text, or else by their order. A function's only
 * check needs neither, unless `always`. */
static void add_check(const struct crash_facts *facts, const struct crash_place *place, bool always,
                      struct signature_fields *fields)
{
    const bool has_text = place->request && !is_identifier(place->request);
    const struct call_siblings siblings = call_siblings_of(facts, frame_that_failed(place));
    if (siblings.count || (always && has_text))
        fields->check = place->request;
    if (!has_text)
        fields->earlier_checks = siblings.earlier;
}

static void add_place(const struct crash_facts *facts, const struct crash_place *place,
                      struct summary *summary, struct signature_fields *fields)
{
    const struct module *executable = facts->process->executable;
    if (!place->frame) {
        fields->program = path_basename(executable ? executable->path : "");
        summary->is_provisional = true;
        return;
    }
    const struct frame *first = next_own(facts, NULL);
    const bool reaches = !place->failed_in && !place->is_distant &&
                         names_reach(facts, &summary->cause, first, place->frame);
    add_functions(facts, place, reaches ? first : place->frame, summary, fields);
    if (place->failed_in)
        add_dependency(place, summary, fields);
    if (place->was_asked_for && !has_condition(&summary->cause))
        add_check(facts, place, !reaches, fields);
}

/* A recursion inside a dependency is another bug for each function that leads to it. */
static void add_way_in(const struct crash_place *place, struct summary *summary,
                       struct signature_fields *fields)
{
    const struct span cycle = summary->cause.detail;
    const char *name = signed_name(place->frame, summary);
    if (!cycle.size || !memmem(cycle.data, cycle.size, name, strlen(name)))
        array_push(&fields->functions, name);
}

static void add_script(const struct script_origin *script, struct arena *arena,
                       struct signature_fields *fields)
{
    fields->script_function = script->caller;
    const char *own = script->own ? script_function_name(script->own, arena) : script->caller;
    if (strcmp(own, script->caller) != 0)
        fields->own_script_function = own;
}

void sign(const struct crash_facts *facts, const struct crash_place *place, struct summary *summary)
{
    const struct cause *cause = &summary->cause;
    struct signature_fields fields = {cause->kind, .detail = cause->detail};
    if (!cause->detail_names_place)
        add_place(facts, place, summary, &fields);
    else if (place->frame)
        summary->is_provisional |=
            !place->frame->location->function || names_have_offset(cause->detail);
    if (cause->detail_names_place && place->frame && place->failed_in)
        add_way_in(place, summary, &fields);
    if (summary->script.is_in_signature)
        add_script(&summary->script, &facts->program->arena, &fields);
    summary->signature = signature_of(&fields, &facts->program->arena);
    array_deinit(&fields.functions);
}
