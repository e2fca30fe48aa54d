/* A check that is a macro: its function writes a message, and then aborts or faults by itself. */
#include <fnmatch.h>

#include "cmd/engine/cause/listing.h"
#include "cmd/engine/cause/message.h"

/* Whether nothing in another part of the function jumps in between two calls of this part.
 * Compilers let several checks share one call of abort. */
static bool is_only_way(struct crash_analysis *analysis, const struct frame *frame,
                        const struct listing *part, struct range between)
{
    const struct range whole = {part->instructions.items[0].address,
                                array_last(&part->instructions)->end};
    if (!has_frame_at(analysis, frame->info->module, whole.start))
        return true;
    const struct module *module = frame->info->module;
    const struct cfi *cfi = cfi_of(&analysis->program->session->cfi, module->binary);
    AUTO_LISTING hot =
        listing_at(analysis, module, cfi_code_listed_before(cfi, frame->info->address));
    bool leads_here = false;
    array_each (jump, &hot.instructions) {
        if (range_holds(between, jump->target))
            return false;
        leads_here |= jump->may_leave && range_holds(whole, jump->target);
    }
    return leads_here;
}

/* In `log("Assertion %s failed at %s:%d", #condition, __FILE__, __LINE__)`, the condition. */
static const char *words_of(const struct constants *constants)
{
    const char *message = constants_message(constants);
    if (message && constants->names_source && constants->strings.count == 2 &&
        strstr(message, "%s"))
        return constants->strings.items[constants->strings.items[0] == message];
    return message;
}

/* " at src/debug.c:389", or NULL. */
static const char *source_line_in(const char *text)
{
    for (const char *at = text; (at = strstr(at, " at ")); at++)
        if (fnmatch(" at [! ]*.[ch]*:[0-9]*", at, 0) == 0)
            return at;
    return NULL;
}

/* The text of the nearest call that writes one, if nothing else is called from there to `end`. */
static const char *words_before(struct crash_analysis *analysis, const struct frame *frame,
                                const struct listing *listing, const struct instruction *end)
{
    AUTO_CONSTANTS unused = {analysis->process, .caller = frame->location};
    for (const struct instruction *call = add_loaded(&unused, listing, end), *before; call;
         call = before) {
        const struct instruction resolved = resolve_call(analysis, call);
        const unsigned roles = roles_of_target(analysis, &resolved);
        AUTO_CONSTANTS constants = {analysis->process, .caller = frame->location};
        before = add_loaded(&constants, listing, call);
        const char *words = words_of(&constants);
        const bool cites_source = words && (constants.names_source || source_line_in(words));
        if (!(roles & ROLE_OUTPUT) && (roles || !cites_source))
            return NULL;
        if (words)
            return is_only_way(analysis, frame, listing,
                               (struct range){call->address + 1, end->end})
                       ? words
                       : NULL;
    }
    return NULL;
}

void append_last_words(struct crash_analysis *analysis)
{
    const struct frame *place = analysis->place, *ending = ending_frame(analysis);
    if (analysis->kind != CAUSE_ABORT || analysis->has_message || analysis->stored || !place ||
        !ending || ending->machine != place->machine)
        return;
    AUTO_LISTING listing = listing_of(analysis, place);
    const char *words = listing.call ? words_before(analysis, place, &listing, listing.call) : NULL;
    if (!words)
        return;
    buffer_string(&analysis->text, " after the message: ");
    append_line(analysis, span_of_string(words + strspn(words, "\n")));
}

/* As HAProxy's BUG_ON, which reports and then stores through a null pointer or traps. */
bool explain_reported_fault(struct crash_analysis *analysis)
{
    if (!signal_is_fault(&analysis->signal) || !program_gives(analysis->program, GIVES_MEMORY))
        return false;
    const struct frame *frame = trail_next_own(analysis, &analysis->crashed, NULL);
    if (!frame || frame->machine != analysis->interrupted)
        return false;
    AUTO_LISTING listing = listing_of(analysis, frame);
    const size_t count = array_count_up_to(&listing.instructions, frame->pc);
    const struct instruction *fault = count > 1 ? &listing.instructions.items[count - 1] : NULL;
    if (!fault || fault->starts_block || !fault[-1].is_call ||
        !(roles_of_target(analysis, fault - 1) & ROLE_ASSERTION))
        return false;
    const char *words = words_before(analysis, frame, &listing, fault - 1);
    if (!words)
        return false;
    words += strspn(words, "\n");
    const char *end = source_line_in(words) ?: strchr(words, 0);
    buffer_format(&analysis->identity, "%.*s", (int)(end - words), words);
    conclude(analysis, CAUSE_ASSERTION, "assertion failed: ");
    return append_line(analysis, span_of_string(words));
}
