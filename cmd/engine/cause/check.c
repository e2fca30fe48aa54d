/* A check of a runtime that failed: its last message, or else the function that aborted. */
#include <signal.h>

#include "cmd/engine/cause/call.h"
#include "cmd/engine/cause/message.h"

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

/* glibc keeps the message for debuggers, after a 32-bit size. It outlives an abort that was
 * survived, so it counts only if glibc itself is calling abort. */
static bool append_abort_message(struct crash_analysis *analysis)
{
    const struct trail *trail = &analysis->crashed;
    const struct frame *abort = trail_find(trail, (const char *[]){"abort", NULL});
    struct module *libc = abort ? abort->info->module : NULL;
    if (!libc || abort == array_last(&trail->frames) || abort[1].info->module != libc ||
        frame_is_own(analysis, abort + 1))
        return false;
    const uint64_t variable = variable_address(libc, "__abort_msg");
    const uint64_t message = variable ? word_at(analysis, variable, 0) : 0;
    return message && append_message(analysis, message + sizeof(uint32_t), UINT64_MAX);
}

static const struct check *identify(const struct crash_analysis *analysis, const char *message)
{
    for (const struct check *check = checks; check < checks + COUNT_OF(checks); check++)
        if (trail_find(&analysis->crashed, check->functions))
            return check;
    for (const struct check *check = checks; check < checks + COUNT_OF(checks); check++)
        for (const char *const *part = check->message_parts; *part; part++)
            if (strstr(message, *part))
                return check;
    return NULL;
}

/* libc++ passes one constant, with a file and a line in it. Stored reports have this as an abort.
 */
static bool explain_hardened_libcxx(struct crash_analysis *analysis)
{
    const struct frame *ending = ending_frame(analysis);
    if (!ending || !strstr(ending->location->function ?: "", "::__libcpp_verbose_abort") ||
        !physical_caller(analysis, ending))
        return false;
    const char *message = call_text_of(analysis, ending).message ?: "";
    const char *condition = without_source_line(message);
    if (condition == message)
        return false;
    const struct frame *own = trail_next_own(analysis, &analysis->crashed, ending);
    if (own && call_siblings_of(analysis, own).count)
        buffer_string(&analysis->identity, condition);
    analysis->signed_kind = CAUSE_ABORT;
    conclude(analysis, CAUSE_ASSERTION, "assertion failed: ");
    return append_line(analysis, span_of_string(message));
}

static bool is_constant_on_stack(const struct crash_analysis *analysis, const char *text)
{
    const struct module *last = NULL;
    array_each (frame, &analysis->crashed.frames) {
        const struct module *module = frame->info->module;
        if (module == last || !module || !module->binary)
            continue;
        last = module;
        const struct section *section = elf_section(module->binary->elf, ".rodata");
        const struct span constants =
            section ? elf_bytes_at(module->binary->elf, section->address) : (struct span){0};
        if (constants.size && memmem(constants.data, constants.size, text, strlen(text) + 1))
            return true;
    }
    return false;
}

/* An assertion's message starts with argv[0], and a program may call __assert_fail with text that
 * it has formatted. So only the condition is kept, and only if a file has it as a constant. */
static const char *constant_condition(struct crash_analysis *analysis, const char *message)
{
    const char *start = strchr(message, '`'), *end = start ? strrchr(start, '\'') : NULL;
    if (!end)
        return *message ? "<string>" : "";
    const char *condition =
        arena_format(&analysis->program->arena, "%.*s", (int)(end - start - 1), start + 1);
    return is_constant_on_stack(analysis, condition) ? condition : "<string>";
}

bool explain_failed_check(struct crash_analysis *analysis)
{
    if (analysis->signal.number != SIGABRT)
        return false;
    if (explain_hardened_libcxx(analysis))
        return true;
    append_abort_message(analysis);
    const char *message = arena_text(&analysis->program->arena, buffer_span(&analysis->text));
    const struct check *check = identify(analysis, message);
    analysis->text.size = 0;
    if (!check)
        return *message && conclude(analysis, CAUSE_ABORT, "the C library aborted: %s",
                                    analysis->hides_numbers ? "<string>" : message);
    /* The condition, without the file and line before it. */
    if (check->kind == CAUSE_ASSERTION)
        buffer_string(&analysis->identity, strchr(message, '`') ?: "");
    if (analysis->hides_numbers && (check->kind == CAUSE_ASSERTION || strchr(message, '`')))
        message = constant_condition(analysis, message);
    conclude(analysis, check->kind, "%s%s%s", check->name, *message ? ": " : "", message);
    const struct frame *glib =
        trail_find(&analysis->crashed, (const char *[]){"g_assertion_", NULL});
    if (glib)
        append_glib_assertion(analysis, glib);
    return true;
}
