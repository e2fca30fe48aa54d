#include "cmd/spool/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "cmd/print/output.h"
#include "cmd/spool/contents.h"
#include "core/base/replacement.h"

enum { MEGABYTE = 1000000, BLOCK = 4096 };

char *spool_prepare(const struct spool *spool, struct sink *sink)
{
    struct stat status;
    const char *failure = NULL;
    if ((mkdir(spool->folder, 0700) && errno != EEXIST) || stat(spool->folder, &status))
        failure = strerror(errno);
    else if (!S_ISDIR(status.st_mode))
        failure = strerror(ENOTDIR);
    else if (status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)))
        failure = "another user owns it or can write to it";
    if (failure)
        sink_say(sink, "%s cannot be the spool: %s", spool->folder, failure);
    return failure ? NULL : path_real(NULL, spool->folder);
}

/* The report goes first, as it came last. */
static bool evict(const struct spool *spool, const struct sample *sample,
                  const struct held_crash *crash, struct error *error)
{
    const struct held_file *report = &crash->files[SAMPLE_REPORT];
    const struct held_file *core = &crash->files[SAMPLE_CORE];
    if (!report->must_go && !core->must_go)
        return true;
    if ((report->must_go && unlink(report->path) && errno != ENOENT) ||
        (core->must_go && unlink(core->path) && errno != ENOENT))
        return error_from_errno(error, errno);
    sink_say(sample->sink, "the spool is full: removed %s%s",
             report->must_go ? report->path : core->path,
             report->must_go && core->must_go ? " and its core" : "");
    if (spool->after_eviction)
        spool->after_eviction();
    return true;
}

/* The name and the size are those that were counted, whatever the reader has done since. */
static bool write_part(const struct sample *sample, const struct held_crash *crash,
                       enum sample_part part, struct error *error)
{
    const uint64_t size = MIN(sample_size(sample, part), crash->files[part].size);
    struct replacement file;
    if (!replacement_begin(&file, crash->files[part].path, error))
        return false;
    uint8_t block[16 * BLOCK];
    for (uint64_t done = 0; done < size; done += sizeof block) {
        const size_t step = MIN(size - done, sizeof block);
        if (file_read_at(fileno(sample->parts[part]), block, step, done) != step ||
            fwrite(block, step, 1, file.stream) != 1) {
            error_from_errno(error, errno);
            replacement_abandon(&file);
            return false;
        }
    }
    return replacement_finish(&file, true, error);
}

static enum spool_result refuse(const struct sample *sample, const char *why)
{
    sink_say(sample->sink, "the crash of process %u was not kept in %s: %s", sample->pid,
             sample->folder, why);
    return SPOOL_FAILED;
}

static const char no_room[] = "the spool has no room for it; raise --spool-size";

/* The report comes last, so whoever sees it finds the core. It is worth more than the core. */
static enum spool_result write_sample(const struct sample *sample, const struct held_crash *crash)
{
    AUTO_ERROR error = {0};
    AUTO_ERROR no_core = {0};
    if (crash->files[SAMPLE_CORE].must_go)
        error_set(&no_core, ERROR_LIMIT, no_room);
    else
        write_part(sample, crash, SAMPLE_CORE, &no_core);
    bool has_report = write_part(sample, crash, SAMPLE_REPORT, &error);
    if (!has_report && !no_core.code) {
        unlink(crash->files[SAMPLE_CORE].path);
        error_copy(&no_core, &error);
        has_report = write_part(sample, crash, SAMPLE_REPORT, &error);
    }
    if (!has_report)
        return refuse(sample, error.message);
    const char *remark =
        sample->had_zero_limit ? ", with its core: a core limit of 0 does not apply to a pipe" : "";
    sink_say(sample->sink, "the crash of process %u is in %s%s%s", sample->pid,
             crash->files[SAMPLE_REPORT].path, no_core.code ? ", without its core: " : remark,
             no_core.message ?: "");
    return no_core.code ? SPOOL_LACKS_CORE : SPOOL_KEPT;
}

static enum spool_result pass_over(const struct sample *sample, const struct held_crash *crash,
                                   const char *reason)
{
    const char *base = path_basename(crash->files[SAMPLE_REPORT].path);
    sink_say(sample->sink, "the crash of process %u is bug %.*s again, and %s has %s", sample->pid,
             (int)strcspn(base, "-"), base, sample->folder, reason);
    return SPOOL_HAS_ENOUGH;
}

static enum spool_result add_alone(const struct spool *spool, const struct sample *sample)
{
    CLEANUP(contents_deinit) struct contents contents = {0};
    AUTO_ERROR error = {0};
    if (!contents_list(&contents, sample->folder, &error))
        return refuse(sample, error.message);
    const struct held_crash *newest = contents_add(&contents, sample);
    const uint32_t samples = contents_count_samples(&contents);
    if (samples >= spool->samples)
        return pass_over(sample, newest, "enough samples of it");
    contents_choose_evictions(&contents, (uint64_t)spool->megabytes * MEGABYTE);
    array_each (crash, &contents.crashes)
        if (crash != newest && !evict(spool, sample, crash, &error))
            return refuse(sample, error.message);
    if (!newest->files[SAMPLE_REPORT].must_go)
        return write_sample(sample, newest);
    return samples ? pass_over(sample, newest, "no room for another sample of it")
                   : refuse(sample, no_room);
}

enum spool_result spool_add(const struct spool *spool, const struct sample *sample)
{
    /* Anyone who can list the folder could hold a lock on the folder itself. */
    AUTO_FREE char *path = string_format("%s/.lock", sample->folder);
    const int lock = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (lock < 0)
        return refuse(sample, strerror(errno));
    const enum spool_result result = TEMP_FAILURE_RETRY(flock(lock, LOCK_EX))
                                         ? refuse(sample, strerror(errno))
                                         : add_alone(spool, sample);
    close(lock);
    return result;
}
