#include "cmd/spool/sample.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/mman.h>

#include "cmd/print/json_report.h"
#include "cmd/print/output.h"
#include "core/base/replacement.h"

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdef"

enum { MICROSECONDS = 1000000 };

static const char *const suffixes[SAMPLE_PARTS] = {".core", ".json"};

void sample_init(struct sample *sample, struct sink *sink, const char *folder, uint64_t time,
                 uint32_t pid)
{
    *sample = (struct sample){folder, time, .pid = pid, .sink = sink};
    for (size_t i = 0; i < SAMPLE_PARTS; i++)
        if (!(sample->parts[i] = fdopen(memfd_create("sample", MFD_CLOEXEC), "w+")))
            memory_failed();
    sample->facts = mmap(NULL, sizeof *sample->facts, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (sample->facts == MAP_FAILED)
        memory_failed();
}

void sample_deinit(struct sample *sample)
{
    for (size_t i = 0; i < SAMPLE_PARTS; i++)
        fclose(sample->parts[i]);
    munmap(sample->facts, sizeof *sample->facts);
}

static void take_report(const struct sample *sample, struct program *program,
                        struct report_options options)
{
    struct report report;
    options.keeps_raw = true;
    options.deep_stacks = DEEP_STACKS_FOLDED;
    report_build(program, &options, &report, NULL);
    snprintf(sample->facts->signature, sizeof sample->facts->signature, "%s",
             report.summary.signature ?: "0");
    sample->facts->is_clean = verdict_is_clean(report.verdict);
    AUTO_FREE char *core = sample_path(sample, SAMPLE_CORE);
    report.kept_core_path = core;
    report.core_time = (int64_t)(sample->time / MICROSECONDS);
    sink_log_to(sample->sink, sample->parts[SAMPLE_REPORT], true);
    json_print_report(sample->sink, &report);
    sink_log_to(sample->sink, NULL, false);
    report_deinit(&report);
}

bool sample_take(const struct sample *sample, struct program *program,
                 const struct report_options *options)
{
    take_report(sample, program, *options);
    /* The core is for a closer look, so it keeps what the report may hide. */
    const struct report_options everything = {options->unwind,
                                              options->past_main,
                                              ARGUMENTS_SCALARS,
                                              .locals = options->locals,
                                              .summary = true,
                                              .format = FORMAT_DEFAULTS,
                                              .keeps_environment = options->keeps_environment};
    CLEANUP(slim_deinit) struct slim slim;
    FILE *core = sample->parts[SAMPLE_CORE];
    AUTO_ERROR error = {0};
    const bool is_written = slim_plan(&slim, program, &everything, &error) &&
                            slim_write(&slim, core, &error) &&
                            (fflush(core) == 0 || error_from_errno(&error, errno));
    if (!is_written)
        sink_say(sample->sink, "cannot make a slim core: %s", error.message);
    return is_written;
}

char *sample_path(const struct sample *sample, enum sample_part part)
{
    /* The child read an untrusted core, so its word must not choose a path. */
    struct sample_facts facts = *sample->facts;
    facts.signature[sizeof facts.signature - 1] = 0;
    facts.signature[strspn(facts.signature, HEX_DIGITS)] = 0;
    return string_format("%s/%s-%" PRIu64 "-%" PRIu32 "%s", sample->folder,
                         *facts.signature ? facts.signature : "0", sample->time, sample->pid,
                         suffixes[part]);
}

uint64_t sample_size(const struct sample *sample, enum sample_part part)
{
    struct stat status;
    return fstat(fileno(sample->parts[part]), &status) ? 0 : (uint64_t)status.st_size;
}

/* What follows a run of `digits` and then `end`; NULL if `text` is NULL or starts otherwise. */
static const char *after_number(const char *text, const char *digits, char end)
{
    const size_t size = text ? strspn(text, digits) : 0;
    return size && text[size] == end ? text + size + 1 : NULL;
}

bool sample_name_parse(const char *name, struct sample_name *out)
{
    const char *time = after_number(name, HEX_DIGITS, '-');
    const char *suffix = after_number(after_number(time, DIGITS, '-'), DIGITS, '.');
    if (!suffix)
        return false;
    suffix--; /* to its dot */
    for (enum sample_part part = 0; part < SAMPLE_PARTS; part++) {
        if (!starts_with(suffix, suffixes[part]))
            continue;
        const char *rest = suffix + strlen(suffixes[part]);
        *out = (struct sample_name){
            hash_bytes((struct span){(const uint8_t *)name, (size_t)(time - name)}),
            strtoull(time, NULL, 10), (size_t)(suffix - name), part,
            starts_with(rest, UNFINISHED_MARK)};
        return !*rest || out->is_unfinished;
    }
    return false;
}
