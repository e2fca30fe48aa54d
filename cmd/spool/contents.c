#include "cmd/spool/contents.h"

#include <dirent.h>
#include <errno.h>
#include <jansson.h>
#include <unistd.h>

/* A report names its process after one path, and before anything of unlimited size. */
enum { BLOCK = 4096, REPORT_HEAD = 64 << 10 };

void contents_deinit(struct contents *contents)
{
    array_deinit(&contents->crashes);
    arena_deinit(&contents->arena);
}

static uint64_t size_on_disk(uint64_t size)
{
    return (size + BLOCK - 1) / BLOCK * BLOCK;
}

static void note_file(struct contents *contents, struct map *numbers, const char *path)
{
    const char *base = path_basename(path);
    struct sample_name name;
    struct stat status;
    if (!sample_name_parse(base, &name) || lstat(path, &status) || !S_ISREG(status.st_mode))
        return;
    if (name.is_unfinished) {
        unlink(path);
        return;
    }
    const uint64_t stem = hash_bytes((struct span){(const uint8_t *)base, name.stem_size});
    if (!map_get(numbers, stem).number) {
        array_push(&contents->crashes, (struct held_crash){name.time, .signature = name.signature});
        map_put_number(numbers, stem, contents->crashes.count);
    }
    struct held_crash *crash = &contents->crashes.items[map_get(numbers, stem).number - 1];
    crash->files[name.part] =
        (struct held_file){path, .size = size_on_disk((uint64_t)status.st_size)};
}

bool contents_list(struct contents *contents, const char *folder, struct error *error)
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

/* Collectors rely on the files' names, which have no program. So that is read from the report. */
static uint64_t bug_in(uint64_t signature, struct span head)
{
    static const char key[] = "\"process\":";
    const uint8_t *found = head.size ? memmem(head.data, head.size, key, strlen(key)) : NULL;
    const struct span rest =
        found ? span_slice(head, (uint64_t)(found - head.data) + strlen(key), UINT64_MAX)
              : span_of_string("");
    json_t *process = json_loadb((const char *)rest.data, rest.size, JSON_DISABLE_EOF_CHECK, NULL);
    const char *program = json_string_value(json_object_get(process, "executable"))
                              ?: json_string_value(json_object_get(process, "name"));
    const uint64_t bug = hash_mix(signature, hash_bytes(span_of_string(program ?: "")));
    json_decref(process);
    return bug ?: 1;
}

static uint64_t bug_of(struct held_crash *crash)
{
    if (crash->bug)
        return crash->bug;
    AUTO_BUFFER head = {0};
    if (crash->files[SAMPLE_REPORT].path)
        file_read(NULL, crash->files[SAMPLE_REPORT].path, REPORT_HEAD, &head, NULL);
    crash->bug = bug_in(crash->signature, buffer_span(&head));
    return crash->bug;
}

struct held_crash *contents_add(struct contents *contents, const struct sample *sample)
{
    struct held_crash crash = {.time = sample->time};
    for (enum sample_part part = 0; part < SAMPLE_PARTS; part++) {
        AUTO_FREE char *path = sample_path(sample, part);
        crash.files[part] = (struct held_file){arena_string(&contents->arena, path),
                                               .size = size_on_disk(sample_size(sample, part))};
    }
    struct sample_name name = {0};
    sample_name_parse(path_basename(crash.files[SAMPLE_REPORT].path), &name);
    AUTO_BUFFER head = {0};
    head.size = file_read_at(fileno(sample->parts[SAMPLE_REPORT]), buffer_room(&head, REPORT_HEAD),
                             REPORT_HEAD, 0);
    crash.signature = name.signature;
    crash.bug = bug_in(name.signature, buffer_span(&head));
    array_push(&contents->crashes, crash);
    return array_last(&contents->crashes);
}

uint32_t contents_count_samples(struct contents *contents)
{
    const struct held_crash *newest = array_last(&contents->crashes);
    uint32_t count = 0;
    array_each (crash, &contents->crashes)
        count += crash != newest && crash->signature == newest->signature &&
                 crash->files[SAMPLE_REPORT].path && bug_of(crash) == newest->bug;
    return count;
}

/* Eviction */

/* In the order in which they go. */
enum loss { SPARE_SAMPLE, LAST_CORE, LAST_REPORT };

struct candidate {
    enum loss loss;
    uint64_t weight; /* the heavier goes first: how many newer samples its bug has, or its size */
    struct held_crash *crash;
};
typedef ARRAY(struct candidate) candidate_array;

static int compare_candidates(const void *first, const void *second)
{
    const struct candidate *a = first, *b = second;
    return compare_u64(a->loss, b->loss)
               ?: compare_u64(b->weight, a->weight)
               ?: compare_u64((uintptr_t)a->crash, (uintptr_t)b->crash);
}

static bool covers(const struct candidate *candidate, enum sample_part part)
{
    return candidate->loss != (part == SAMPLE_CORE ? LAST_REPORT : LAST_CORE);
}

static uint64_t size_of(const struct candidate *candidate)
{
    uint64_t size = 0;
    for (enum sample_part part = 0; part < SAMPLE_PARTS; part++)
        size += covers(candidate, part) ? candidate->crash->files[part].size : 0;
    return size;
}

static void mark(const struct candidate *candidate, bool must_go)
{
    for (enum sample_part part = 0; part < SAMPLE_PARTS; part++) {
        struct held_file *file = &candidate->crash->files[part];
        if (covers(candidate, part))
            file->must_go = must_go && file->path;
    }
}

/* Of the `count` oldest crashes. */
static candidate_array list_candidates(struct contents *contents, size_t count)
{
    candidate_array candidates = {0};
    CLEANUP(map_deinit) struct map seen = {0};
    while (count--) {
        struct held_crash *crash = &contents->crashes.items[count];
        const uint64_t newer = map_get(&seen, bug_of(crash)).number;
        map_put_number(&seen, crash->bug, newer + 1);
        if (newer) {
            array_push(&candidates, (struct candidate){SPARE_SAMPLE, newer, crash});
            continue;
        }
        array_push(&candidates,
                   (struct candidate){LAST_CORE, crash->files[SAMPLE_CORE].size, crash});
        array_push(&candidates,
                   (struct candidate){LAST_REPORT, crash->files[SAMPLE_REPORT].size, crash});
    }
    array_sort(&candidates, compare_candidates);
    return candidates;
}

static uint64_t total_size(const struct contents *contents, size_t count)
{
    uint64_t size = 0;
    for (const struct held_crash *crash = contents->crashes.items; count--; crash++)
        size += crash->files[SAMPLE_CORE].size + crash->files[SAMPLE_REPORT].size;
    return size;
}

/* Among the `count` oldest crashes. True if a bug's last sample loses something. */
static bool choose_among(struct contents *contents, size_t count, uint64_t limit)
{
    uint64_t size = total_size(contents, count);
    candidate_array candidates = list_candidates(contents, count);
    array_each (candidate, &candidates)
        mark(candidate, false);
    size_t taken = 0;
    for (; size > limit && taken < candidates.count; taken++) {
        mark(&candidates.items[taken], true);
        size -= size_of(&candidates.items[taken]);
    }
    const bool hurts = taken && candidates.items[taken - 1].loss != SPARE_SAMPLE;
    /* A large one may have made room for smaller ones that were taken before it. */
    while (taken--) {
        const struct candidate *candidate = &candidates.items[taken];
        const bool lost_report =
            candidate->loss == LAST_CORE && candidate->crash->files[SAMPLE_REPORT].must_go;
        if (!lost_report && size + size_of(candidate) <= limit) {
            mark(candidate, false);
            size += size_of(candidate);
        }
    }
    array_deinit(&candidates);
    return hurts;
}

void contents_choose_evictions(struct contents *contents, uint64_t limit)
{
    const size_t count = contents->crashes.count;
    if (total_size(contents, count) <= limit || !choose_among(contents, count, limit) ||
        !contents_count_samples(contents))
        return;
    /* One more sample of a known bug is not worth that. */
    mark(&(struct candidate){SPARE_SAMPLE, .crash = array_last(&contents->crashes)}, true);
    choose_among(contents, count - 1, limit);
}
