/* A check of a runtime that failed: its last message, or else the function that aborted. */
#include <signal.h>

#include "cmd/engine/cause/call.h"
#include "cmd/engine/cause/check_record.h"
#include "cmd/engine/cause/message.h"
#include "cmd/engine/cause/recognisers.h"
#include "cmd/engine/cause/told.h"

static const struct check {
    enum cause_kind kind;
    const char *name;
    const char *functions[5];
    const char *message_parts[10];
} checks[] = {
    {CAUSE_HEAP_CORRUPTION,
     "heap corruption",
     {"malloc_printerr", "__malloc_assert"},
     {"free(): ", "alloc(): ", "_chunk(): ", "double free", "corrupted ", "malloc_consolidate",
      "malloc assertion", "glibc error: malloc.c:", "glibc error: arena.c:"}},
    {CAUSE_STACK_SMASHING, "stack smashing", {"__stack_chk_"}, {"*** stack smashing"}},
    {CAUSE_BUFFER_OVERFLOW, "buffer overflow", {"__chk_fail"}, {"*** buffer overflow"}},
    {CAUSE_ASSERTION,
     "assertion failed",
     {"__assert_", "std::__glibcxx_assert_fail", "ceph::__ceph_assert_fail", "g_assertion_"},
     {0}},
};

/* A struct abort_msg_s (include/stdlib.h) has pages of its own: their size in 32 bits, and then a
 * sentence. NULL if this is none. */
static const char *read_abort_message(const struct crash_facts *facts, uint64_t address)
{
    enum { SHORTEST_MESSAGE = 8 };
    uint64_t size;
    if (address % ELF_PAGE_SIZE || !process_read_uint(facts->process, address, 4, &size) || !size ||
        size % ELF_PAGE_SIZE)
        return NULL;
    const char *text = read_message(facts, address + sizeof(uint32_t), UINT64_MAX);
    return strlen(text) >= SHORTEST_MESSAGE ? text : NULL;
}

/* glibc keeps the message for debuggers. It outlives an abort that was survived, so it counts only
 * if glibc itself is calling abort. "" if there is none, and NULL if it cannot be made out. */
static const char *abort_message(const struct crash_facts *facts)
{
    const struct thread_frames *stack = &facts->crashed;
    const struct frame *abort = FRAME_NAMED(stack, "abort");
    struct module *libc = abort ? abort->info->module : NULL;
    const char *told = told_by(facts, SPEAKER_LIBC) ? facts->told->message : NULL;
    if (told && !abort) /* a trace may lack the C library's names */
        return told;
    if (!libc || abort == array_last(&stack->frames) || abort[1].info->module != libc ||
        frame_is_own(facts, abort + 1))
        return "";
    if (facts->told)
        return told ?: "";
    const uint64_t variable = variable_address(libc, "__abort_msg");
    const uint64_t message = variable ? word_at(facts, variable, 0) : 0;
    return message ? read_abort_message(facts, message) : "";
}

static const struct check *identify(const struct crash_facts *facts, const char *message)
{
    for (const struct check *check = checks; check < checks + COUNT_OF(checks); check++)
        if (find_frame(&facts->crashed, check->functions))
            return check;
    for (const struct check *check = checks; check < checks + COUNT_OF(checks); check++)
        for (const char *const *part = check->message_parts; *part; part++)
            if (strstr(message, *part))
                return check;
    return NULL;
}

/* libc++ passes one constant, with a file and a line in it. */
bool recognise_hardened_libcxx(const struct crash_facts *facts, struct finding *out)
{
    const struct frame *ending = ending_frame(facts);
    if (facts->signal.number != SIGABRT || !ending ||
        !strstr(ending->location->function ?: "", "::__libcpp_verbose_abort") ||
        !physical_caller(facts, ending))
        return false;
    const char *message = call_text_of(facts, ending).message ?: "";
    const char *condition = without_source_line(message);
    if (condition == message)
        return false;
    const struct frame *own = next_own(facts, ending);
    if (own && call_siblings_of(facts, own).count)
        set_detail(out, span_of_string(condition));
    out->detail_is_from_code = true;
    record_from_message(facts, message, ":", out);
    conclude(out, CAUSE_ASSERTION, "assertion failed");
    return quote_constant(out, message);
}

/* An assertion's message starts with argv[0], and a program may call __assert_fail with text that
 * it has formatted. So only the condition may be a constant. NULL if there is none. */
static const char *condition_in(const char *message, struct arena *arena)
{
    const char *start = strchr(message, '`'), *end = start ? strrchr(start, '\'') : NULL;
    return end ? arena_format(arena, "%.*s", (int)(end - start - 1), start + 1) : NULL;
}

static void quote_assertion(const struct crash_facts *facts, const char *message,
                            struct finding *out)
{
    const char *condition = condition_in(message, out->arena);
    const enum origin_of_text origin = condition ? origin_of_text(facts, condition) : WAS_FORMATTED;
    quote(out, PART_TEXT, span_of_string(message), origin == IS_CONSTANT ? condition : HIDDEN_TEXT);
    /* A signature is no secret, and short text can be worked out from one. */
    if (out->cause.kind != CAUSE_ASSERTION || origin == WAS_FORMATTED)
        return;
    /* The condition, without the file and line before it. */
    set_detail(out, span_of_string(strchr(message, '`')));
    out->cause.detail_is_secret = origin != IS_CONSTANT;
}

bool recognise_failed_check(const struct crash_facts *facts, struct finding *out)
{
    if (facts->signal.number != SIGABRT)
        return false;
    const char *message = abort_message(facts);
    if (!message) {
        out->withheld = "glibc's message";
        message = "";
    }
    const struct check *check = identify(facts, message);
    if (!check) {
        conclude(out, CAUSE_ABORT, "the C library aborted");
        return out->withheld || quote(out, PART_TEXT, span_of_string(message), HIDDEN_TEXT);
    }
    conclude(out, check->kind, "%s", check->name);
    if (check->kind == CAUSE_ASSERTION)
        record_from_message(facts, message, ":", out);
    if (*message && (check->kind == CAUSE_ASSERTION || strchr(message, '`')))
        quote_assertion(facts, message, out);
    else
        quote_constant(out, message);
    const struct frame *glib = FRAME_NAMED(&facts->crashed, "g_assertion_");
    if (glib)
        quote_glib_assertion(facts, glib, out);
    return true;
}
