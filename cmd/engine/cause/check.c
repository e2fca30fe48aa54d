/* A check of the C library that failed: its last message, or else the function that aborted. */
#include <signal.h>

#include "cmd/engine/cause/analysis.h"

static const struct check {
    enum cause_kind kind;
    const char *name;
    const char *functions[5];
    const char *message_parts[8];
} checks[] = {
    {CAUSE_HEAP_CORRUPTION,
     "heap corruption",
     {"malloc_printerr", "__malloc_assert"},
     {"free(): ", "alloc(): ", "_chunk(): ", "double free", "corrupted ", "malloc_consolidate",
      "malloc assertion"}},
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
    struct symbol symbol;
    if (!libc || abort == array_last(&trail->frames) || abort[1].info->module != libc ||
        frame_is_own(analysis, abort + 1))
        return false;
    if (!symbol_find_exported(&libc->binary->exported, "__abort_msg", &symbol) &&
        !symbols_named(binary_symbols(libc->binary), "__abort_msg", &symbol))
        return false;
    const uint64_t message = word_at(analysis, symbol.address + libc->bias, 0);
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

bool explain_failed_check(struct crash_analysis *analysis)
{
    if (analysis->signal.number != SIGABRT)
        return false;
    append_abort_message(analysis);
    const char *message = arena_text(&analysis->program->arena, buffer_span(&analysis->text));
    const struct check *check = identify(analysis, message);
    analysis->text.size = 0;
    if (!check)
        return *message && conclude(analysis, CAUSE_ABORT, "the C library aborted: %s", message);
    /* The condition, without the file and line before it. */
    if (check->kind == CAUSE_ASSERTION)
        buffer_string(&analysis->identity, strchr(message, '`') ?: "");
    return conclude(analysis, check->kind, "%s%s%s", check->name, *message ? ": " : "", message);
}
