/* A check that is a macro: its function writes a message, and then aborts or faults by itself. */
#include <fnmatch.h>

#include "cmd/engine/cause/function_code.h"
#include "cmd/engine/cause/message.h"
#include "cmd/engine/cause/recognisers.h"

/* Whether nothing in another part of the function jumps in between two calls of this part.
 * Compilers let several checks share one call of abort. */
static bool is_only_way(const struct crash_facts *facts, const struct frame *frame,
                        const struct function_code *part, struct range between)
{
    const struct range whole = {part->instructions.items[0].address,
                                array_last(&part->instructions)->end};
    if (!has_frame_at(facts, frame->info->module, whole.start))
        return true;
    const struct module *module = frame->info->module;
    const struct cfi *cfi = cfi_of(&facts->program->session->cfi, module->binary);
    AUTO_FUNCTION_CODE hot =
        function_code_at(facts, module, cfi_code_listed_before(cfi, frame->info->address));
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
static const char *words_before(const struct crash_facts *facts, const struct frame *frame,
                                const struct function_code *code, const struct instruction *end)
{
    AUTO_CONSTANTS unused = {facts->process, .caller = frame->location};
    for (const struct instruction *call = add_loaded(&unused, code, end), *before; call;
         call = before) {
        const struct instruction resolved = resolve_call(facts, call);
        const unsigned roles = roles_of_target(facts, &resolved);
        AUTO_CONSTANTS constants = {facts->process, .caller = frame->location};
        before = add_loaded(&constants, code, call);
        const char *words = words_of(&constants);
        const bool cites_source = words && (constants.names_source || source_line_in(words));
        if (!(roles & ROLE_OUTPUT) && (roles || !cites_source))
            return NULL;
        if (words)
            return is_only_way(facts, frame, code, (struct range){call->address + 1, end->end})
                       ? words
                       : NULL;
    }
    return NULL;
}

void quote_last_words(const struct crash_facts *facts, const struct frame *place,
                      struct finding *out)
{
    const struct frame *ending = ending_frame(facts);
    if (out->cause.kind != CAUSE_ABORT || has_message(out) || facts->is_stored || !place ||
        !ending || ending->machine != place->machine)
        return;
    AUTO_FUNCTION_CODE code = function_code_of(facts, place);
    const char *words = code.call ? words_before(facts, place, &code, code.call) : NULL;
    if (!words)
        return;
    add_constant(out, " after the message");
    quote_constant(out, words + strspn(words, "\n"));
}

/* As HAProxy's BUG_ON, which reports and then stores through a null pointer or traps. */
bool recognise_reported_fault(const struct crash_facts *facts, struct finding *out)
{
    if (!signal_is_fault(&facts->signal) || !program_gives(facts->program, GIVES_MEMORY))
        return false;
    const struct frame *frame = next_own(facts, NULL);
    if (!frame || frame->machine != facts->interrupted)
        return false;
    AUTO_FUNCTION_CODE code = function_code_of(facts, frame);
    const size_t count = array_count_up_to(&code.instructions, frame->pc);
    const struct instruction *fault = count > 1 ? &code.instructions.items[count - 1] : NULL;
    if (!fault || fault->starts_block || !fault[-1].is_call ||
        !(roles_of_target(facts, fault - 1) & ROLE_ASSERTION))
        return false;
    const char *words = words_before(facts, frame, &code, fault - 1);
    if (!words)
        return false;
    words += strspn(words, "\n");
    const char *end = source_line_in(words) ?: strchr(words, 0);
    set_detail(out, (struct span){(const uint8_t *)words, (size_t)(end - words)});
    conclude(out, CAUSE_ASSERTION, "assertion failed");
    return quote_constant(out, words);
}
