#include "cmd/engine/runtime/jit/perf_names.h"

#include <inttypes.h>
#include <unistd.h>

#include "core/live/procfs.h"
#include "core/locate/live_files.h"

void perf_names_deinit(struct perf_names *names)
{
    perf_map_deinit(&names->map);
    array_deinit(&names->met);
    array_deinit(&names->used);
}

static const char *given_path(const struct perf_names *names)
{
    return names->program->session->finder.paths->perf_map;
}

/* A core's pid may have been anyone's since, so only a running process has one. */
static char *own_path(const struct perf_names *names)
{
    const struct target *target = names->program->target;
    const struct live_files *files = names->program->session->finder.paths->live;
    return target_is_running(target) && files
               ? string_format("%s/tmp/perf-%" PRIu32 ".map", files->root_name, target->pid)
               : NULL;
}

/* Anyone can put a file or a link in /tmp. */
static bool check_trusted(const struct perf_names *names, const char *path,
                          const struct stat *status, struct error *error)
{
    struct stat link;
    if (lstat(path, &link) == 0 && S_ISLNK(link.st_mode))
        return error_set(error, ERROR_REFUSED, "it is a symbolic link");
    return status->st_uid == names->owner ||
           error_set(error, ERROR_REFUSED, "its owner is not the process's");
}

/* -1 if there is none that can be used. */
static int open_map(const struct perf_names *names, const char *path, struct stat *status)
{
    struct session *session = names->program->session;
    const struct file_resolver *resolver = finder_resolver(&session->finder);
    if (!given_path(names) && file_status(resolver, path, status))
        return -1;
    int descriptor = -1;
    AUTO_ERROR error = {0};
    if (file_open(resolver, path, &descriptor, status, &error)) {
        if (given_path(names) || check_trusted(names, path, status, &error))
            return descriptor;
        close(descriptor);
    }
    diag_warn(&session->diag, "%s was not used as a perf map: %s", path, error.message);
    return -1;
}

/* Some runtimes write the whole file again on request. */
static bool has_only_grown(int descriptor, const struct buffer *text)
{
    uint8_t tail[256];
    const size_t size = MIN(text->size, sizeof tail), start = text->size - size;
    return span_equal((struct span){tail, file_read_at(descriptor, tail, size, start)},
                      span_slice(buffer_span(text), start, size));
}

/* A file can have holes of any size, which read as zeros; a map has none. */
static void append_rest(int descriptor, struct buffer *text)
{
    enum { STEP = 64 << 10 };
    for (size_t got = STEP; got == STEP && (!text->size || text->data[text->size - 1]);) {
        got = file_read_at(descriptor, buffer_room(text, STEP), STEP, text->size);
        text->size += got;
    }
}

/* False if what was read before is no longer there. */
static bool read_more(struct perf_names *names)
{
    AUTO_FREE char *own = own_path(names);
    const char *path = given_path(names) ?: own;
    struct stat status;
    const int descriptor = path ? open_map(names, path, &status) : -1;
    bool has_grown = descriptor >= 0 && has_only_grown(descriptor, &names->map.text);
    if (!has_grown && !names->has_looked) {
        perf_map_deinit(&names->map); /* which was inherited */
        has_grown = true;
    }
    if (descriptor < 0)
        return true;
    if (has_grown)
        append_rest(descriptor, &names->map.text);
    close(descriptor);
    perf_map_parse(&names->map, given_path(names));
    if (names->map.first_bad_line)
        diag_warn(&names->program->session->diag,
                  "%s: line %" PRIu64 " is not `START SIZE NAME`; such lines were passed over",
                  path, names->map.first_bad_line);
    return has_grown;
}

static void look_once(struct perf_names *names)
{
    if (names->has_looked)
        return;
    const struct target *target = names->program->target;
    struct task_status status;
    names->owner = target_is_running(target) && task_status(target->outer_pid, &status)
                       ? status.owner
                       : UINT32_MAX;
    read_more(names);
    names->has_looked = true;
    names->in_force = names->map.symbols.count;
}

void perf_names_meet(struct perf_names *names, uint64_t address)
{
    if (!target_is_running(names->program->target))
        return;
    look_once(names);
    array_push(&names->met, address);
}

struct span perf_names_find(struct perf_names *names, uint64_t address)
{
    look_once(names);
    const struct perf_symbol *symbol = perf_map_find(&names->map, names->in_force, address);
    return symbol ? perf_map_name(&names->map, symbol) : (struct span){0};
}

static void place_met(struct perf_names *names)
{
    for (; names->placed_count < names->met.count; names->placed_count++) {
        const uint64_t address = names->met.items[names->placed_count];
        const struct perf_symbol *symbol = perf_map_find(&names->map, names->in_force, address);
        array_push(&names->used, symbol ? symbol->range : (struct range){address, address + 1});
    }
    ranges_normalize(&names->used);
}

static bool replaces_used(const struct perf_names *names, struct range range)
{
    const size_t below = array_count_up_to(&names->used, range.end - 1);
    return below && ranges_overlap(names->used.items[below - 1], range);
}

bool perf_names_catch_up(struct perf_names *names)
{
    if (!names->has_looked)
        return true;
    if (!read_more(names))
        return false;
    if (names->in_force < names->map.symbols.count && names->placed_count < names->met.count)
        place_met(names);
    for (size_t i = names->in_force; i < names->map.symbols.count; i++)
        if (replaces_used(names, names->map.symbols.items[i].range))
            return false;
    names->in_force = names->map.symbols.count;
    return true;
}
