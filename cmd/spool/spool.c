#include "cmd/spool/spool.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "cmd/print/output.h"
#include "core/base/replacement.h"

enum { MEGABYTE = 1000000, BLOCK = 4096 };

/* A crash that the spool holds. A collector may have taken either of its files. */
struct held {
    uint64_t time, signature, size;
    const char *paths[SAMPLE_PARTS];
    bool is_removed;
};

struct contents {
    ARRAY(struct held) crashes; /* oldest first */
    struct map counts;          /* by signature */
    uint64_t size;
    struct arena arena;
};

static void contents_deinit(struct contents *contents)
{
    array_deinit(&contents->crashes);
    map_deinit(&contents->counts);
    arena_deinit(&contents->arena);
}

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

static uint64_t size_on_disk(uint64_t size)
{
    return (size + BLOCK - 1) / BLOCK * BLOCK;
}

static void count_crash(struct contents *contents, uint64_t signature, int change)
{
    map_put_number(&contents->counts, signature,
                   map_get(&contents->counts, signature).number + (uint64_t)change);
}

static void note_file(struct contents *contents, struct map *numbers, const char *path)
{
    const char *base = path_basename(path);
    struct sample_name name;
    struct stat status;
    if (!sample_name_parse(base, &name) || lstat(path, &status) || !S_ISREG(status.st_mode))
        return;
    /* Files are written under the lock, so this one's writer was killed. */
    if (name.is_unfinished) {
        unlink(path);
        return;
    }
    const uint64_t stem = hash_bytes((struct span){(const uint8_t *)base, name.stem_size});
    if (!map_get(numbers, stem).number) {
        array_push(&contents->crashes, (struct held){name.time, .signature = name.signature});
        map_put_number(numbers, stem, contents->crashes.count);
        count_crash(contents, name.signature, 1);
    }
    struct held *crash = &contents->crashes.items[map_get(numbers, stem).number - 1];
    crash->paths[name.part] = path;
    crash->size += size_on_disk((uint64_t)status.st_size);
    contents->size += size_on_disk((uint64_t)status.st_size);
}

static bool list_contents(const char *folder, struct contents *contents, struct error *error)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return error_from_errno(error, errno);
    CLEANUP(map_deinit) struct map numbers = {0};
    for (const struct dirent *entry; (entry = readdir(listing));)
        note_file(contents, &numbers,
                  arena_format(&contents->arena, "%s/%s", folder, entry->d_name));
    closedir(listing);
    array_sort_by_key(&contents->crashes);
    return true;
}

/* The oldest sample of the bugs that have the most, so that a bug's last sample goes last. */
static struct held *least_needed(const struct contents *contents)
{
    struct held *chosen = NULL;
    uint64_t most = 0;
    array_each (crash, &contents->crashes) {
        const uint64_t count = map_get(&contents->counts, crash->signature).number;
        if (!crash->is_removed && count > most) {
            chosen = crash;
            most = count;
        }
    }
    return chosen;
}

static bool shrink_to(struct contents *contents, uint64_t size, struct error *error)
{
    for (struct held *crash; contents->size > size && (crash = least_needed(contents));) {
        for (size_t part = SAMPLE_PARTS; part--;)
            if (crash->paths[part] && unlink(crash->paths[part]) && errno != ENOENT)
                return error_from_errno(error, errno);
        crash->is_removed = true;
        contents->size -= crash->size;
        count_crash(contents, crash->signature, -1);
    }
    return true;
}

static bool write_part(const struct sample *sample, enum sample_part part, uint64_t size,
                       struct error *error)
{
    AUTO_FREE char *path = sample_path(sample, part);
    struct replacement file;
    if (!replacement_begin(&file, path, error))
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

/* The report comes last, so whoever sees it finds the core. It is worth more than the core. */
static enum spool_result write_sample(const struct spool *spool, const struct sample *sample,
                                      struct contents *contents)
{
    static const char too_large[] = "it is larger than the spool; raise --spool-size";
    const uint64_t limit = (uint64_t)spool->megabytes * MEGABYTE;
    const uint64_t report_size = sample_size(sample, SAMPLE_REPORT);
    const uint64_t core_size = sample_size(sample, SAMPLE_CORE);
    const uint64_t least = size_on_disk(report_size), whole = least + size_on_disk(core_size);
    if (least > limit)
        return refuse(sample, too_large);
    AUTO_ERROR error = {0};
    if (!shrink_to(contents, limit - (whole > limit ? least : whole), &error))
        return refuse(sample, error.message);
    AUTO_FREE char *core = sample_path(sample, SAMPLE_CORE);
    AUTO_FREE char *report = sample_path(sample, SAMPLE_REPORT);
    AUTO_ERROR no_core = {0};
    if (whole > limit)
        error_set(&no_core, ERROR_LIMIT, too_large);
    else
        write_part(sample, SAMPLE_CORE, core_size, &no_core);
    bool has_report = write_part(sample, SAMPLE_REPORT, report_size, &error);
    if (!has_report && !no_core.code) {
        unlink(core);
        error_copy(&no_core, &error);
        has_report = write_part(sample, SAMPLE_REPORT, report_size, &error);
    }
    if (!has_report)
        return refuse(sample, error.message);
    sink_say(sample->sink, "the crash of process %u is in %s%s%s", sample->pid, report,
             no_core.code ? ", without its core: " : "", no_core.message ?: "");
    return no_core.code ? SPOOL_LACKS_CORE : SPOOL_KEPT;
}

static enum spool_result add_alone(const struct spool *spool, const struct sample *sample)
{
    CLEANUP(contents_deinit) struct contents contents = {0};
    AUTO_ERROR error = {0};
    if (!list_contents(sample->folder, &contents, &error))
        return refuse(sample, error.message);
    AUTO_FREE char *path = sample_path(sample, SAMPLE_REPORT);
    const char *base = path_basename(path);
    struct sample_name name = {0};
    sample_name_parse(base, &name);
    uint32_t reports = 0;
    array_each (crash, &contents.crashes)
        reports += crash->signature == name.signature && crash->paths[SAMPLE_REPORT];
    if (reports < spool->samples)
        return write_sample(spool, sample, &contents);
    sink_say(sample->sink,
             "the crash of process %u is bug %.*s again, and %s has enough samples of it",
             sample->pid, (int)strcspn(base, "-"), base, sample->folder);
    return SPOOL_HAS_ENOUGH;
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
