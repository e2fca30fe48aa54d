/* flat PROGRAM CORE OPENS EXPRESSIONS: after a tenth of either, the rest add nothing to the heap,
 * the mappings or the descriptors. */
#include <dirent.h>
#include <malloc.h>

#include "tests/client/client.h"

/* The sanitizers' allocators are not glibc's. */
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak));

/* glibc counts its threads' caches as in use, so run this with glibc.malloc.tcache_count=0. */
enum { HEAP_SLACK = 4 << 10 };

struct usage {
    size_t heap, descriptors, mapped_files;
};

static struct usage usage_now(void)
{
    struct usage usage = {0};
    DIR *folder = opendir("/proc/self/fd");
    while (readdir(folder))
        usage.descriptors++;
    closedir(folder);
    FILE *maps = fopen("/proc/self/maps", "re");
    for (char line[4096]; fgets(line, sizeof line, maps);)
        usage.mapped_files += strchr(line, '/') != NULL;
    fclose(maps);
    const struct mallinfo2 heap = mallinfo2();
    usage.heap = __sanitizer_get_current_allocated_bytes ? __sanitizer_get_current_allocated_bytes()
                                                         : heap.uordblks + heap.hblkhd;
    return usage;
}

static void check_flat(const char *what, uint64_t count,
                       void (*step)(void *context, uint64_t number), void *context)
{
    struct usage early = {0};
    for (uint64_t number = 0; number < count; number++) {
        if (number == count / 10)
            early = usage_now();
        step(context, number);
    }
    const struct usage late = usage_now();
    fprintf(findings, "%ju %s: the heap grew by %jd bytes\n", count, what,
            (intmax_t)(late.heap - early.heap));
    CHECK(late.heap <= early.heap + HEAP_SLACK);
    CHECK(late.descriptors == early.descriptors && late.mapped_files == early.mapped_files);
}

struct opener {
    char *const *words;
    struct kept_values *kept;
};

/* Each leaves a value behind, which keeps its program until the next replaces it. */
static void open_once(void *context, uint64_t number)
{
    const struct opener *opener = context;
    struct session *session = start_session(NULL, NULL);
    struct program *program = open_core(session, opener->words[1], opener->words[0]);
    if (number % 2)
        program = program_reopen(program, session, opener->words[0]);
    struct report report;
    CHECK(report_build(program, &(struct report_options){.summary = true}, &report, NULL));
    report_deinit(&report);
    const struct expression_scope scope = scope_in(program, "settle", opener->kept);
    check_prints(&scope, "($last = *account).number", "1");
    program_close(program);
    session_release(session);
}

static void evaluate_once(void *context, uint64_t number)
{
    static const char *const expressions[] = {"*account",
                                              "&account->entries[1]",
                                              "*account->entries@2",
                                              "(const struct entry **)account",
                                              "$copy = account->entries[0]",
                                              "$pc",
                                              "$eflags",
                                              "\"a string\"",
                                              "{1, 2, 3}",
                                              "(int (*)(char))0",
                                              "$_siginfo.si_signo"};
    const struct expression_scope *scope = context;
    AUTO_VALUE *value = value_evaluate(scope, expressions[number % COUNT_OF(expressions)], NULL);
    CHECK(value);
    free(text_of(scope, value));
    AUTO_FREE char *sum = string_format("$sum = account->number + %ju", number);
    AUTO_FREE char *expected = string_format("%ju", number + 1);
    check_prints(scope, sum, expected);
    CHECK(!value_evaluate(scope, "account->nothing", NULL));
}

void check_flat_memory(char *const *words)
{
    struct opener opener = {words, kept_values_create()};
    check_flat("opens", strtoull(words[2], NULL, 10), open_once, &opener);
    struct session *session = start_session(NULL, NULL);
    struct program *program = open_core(session, words[1], words[0]);
    struct expression_scope scope = scope_in(program, "settle", opener.kept);
    check_flat("expressions", strtoull(words[3], NULL, 10), evaluate_once, &scope);
    kept_values_destroy(opener.kept);
    program_close(program);
    session_release(session);
}
