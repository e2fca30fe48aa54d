/* The format is proc_pid_mountinfo(5)'s. */
#include "core/locate/mounts.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/buffer.h"
#include "core/base/map.h"
#include "core/locate/layer.h"

/* Undoes escapes such as \040, in place. */
static char *unescape(char *text)
{
    char *to = text;
    for (const char *from = text; *from; from++) {
        if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
            *to++ = (char)strtoul((const char[]){from[1], from[2], from[3], 0}, NULL, 8);
            from += 3;
        } else {
            *to++ = *from;
        }
    }
    *to = 0;
    return text;
}

static void parse_line(struct mounts *mounts, char *line)
{
    enum { ID, PARENT, DEVICE, ROOT, POINT, FIELD_COUNT };
    char *fields[FIELD_COUNT], *rest = strstr(line, " - ");
    if (!rest)
        return;
    *rest = 0;
    rest += strlen(" - ");
    for (size_t i = 0; i < FIELD_COUNT; i++)
        fields[i] = strsep(&line, " ");
    const char *type = strsep(&rest, " ");
    strsep(&rest, " "); /* the source */
    if (fields[POINT] && rest && *fields[ROOT] == '/' && *fields[POINT] == '/')
        array_push(&mounts->list, (struct mount){fields[DEVICE], type, rest, unescape(fields[ROOT]),
                                                 unescape(fields[POINT]), .within = ""});
}

void mounts_parse(struct mounts *mounts, struct span mountinfo)
{
    char *rest = arena_text(&mounts->arena, mountinfo);
    for (char *line; (line = strsep(&rest, "\n"));)
        parse_line(mounts, line);
}

void mounts_deinit(struct mounts *mounts)
{
    array_each (mount, &mounts->list) {
        array_each (pin, &mount->pins)
            if (*pin >= 0)
                close(*pin);
        array_deinit(&mount->pins);
        array_deinit(&mount->layers);
    }
    array_deinit(&mounts->list);
    arena_deinit(&mounts->arena);
}

/* The rest of `path` after `folder`: empty, or with a leading slash. NULL if it is elsewhere. */
static const char *below(const char *folder, const char *path)
{
    const size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    if (strncmp(path, folder, length) != 0 || (path[length] && path[length] != '/'))
        return NULL;
    return strcmp(path + length, "/") == 0 ? "" : path + length;
}

static const struct mount *mount_at(const struct mounts *mounts, const char *path)
{
    const struct mount *found = NULL;
    array_each (mount, &mounts->list)
        if (below(mount->point, path) && (!found || strlen(mount->point) >= strlen(found->point)))
            found = mount;
    return found;
}

bool mounts_have_point(const struct mounts *mounts, const char *path)
{
    const struct mount *mount = mount_at(mounts, path);
    return mount && strcmp(mount->point, path) == 0;
}

/* An overlay's device number passes to another as soon as it is unmounted. */
static bool same_file_system(const struct mount *a, const struct mount *b)
{
    return strcmp(a->device, b->device) == 0 && strcmp(a->type, b->type) == 0 &&
           (strcmp(a->type, "overlay") != 0 || strcmp(a->options, b->options) == 0);
}

/* The same name as the process's, if that is one of ours for it. */
static const char *our_name(const struct mount *mount, const struct mounts *ours,
                            struct arena *arena)
{
    const char *found = NULL;
    array_each (our, &ours->list) {
        const char *rest = same_file_system(mount, our) ? below(our->root, mount->root) : NULL;
        if (!rest)
            continue;
        const bool is_top = strcmp(our->point, "/") == 0;
        const char *name = arena_format(arena, "%s%s", is_top && *rest ? "" : our->point, rest);
        if (strcmp(name, mount->point) == 0)
            return name;
        found = found ?: name;
    }
    return found;
}

/* Cuts off the first of a list of folders, in which a backslash protects the next character. */
static char *next_folder(char **list, char separator)
{
    char *start = *list, *from = start, *to = start;
    for (; *from && *from != separator; from++) {
        from += *from == '\\' && from[1];
        *to++ = *from;
    }
    *list = *from ? from + 1 : NULL;
    *to = 0;
    return start;
}

/* The folder `count` names above a path. NULL if there is none. */
static const char *folder_above(const char *path, int count, struct arena *arena)
{
    const char *end = path ? strchr(path, 0) : NULL;
    while (end && count--)
        end = memrchr(path, '/', (size_t)(end - path));
    return end ? arena_format(arena, "%.*s", (int)(end - path), path) : NULL;
}

/* Wherever its data is, Docker binds DATA/containers/ID/hostname into a container. */
static const char *docker_store(struct mounts *mounts, const struct mounts *ours)
{
    static const char point[] = "/etc/hostname";
    if (!mounts_have_point(mounts, point))
        return NULL;
    const char *file = our_name(mount_at(mounts, point), ours, &mounts->arena);
    const char *data = folder_above(file, 3, &mounts->arena);
    return data ? arena_format(&mounts->arena, "%s/overlay2", data) : NULL;
}

/* When the options would not fit a page, layers are named from the store, the folder that holds
 * them all. containerd still gives the upper layer's whole path. Docker does not (Get, in moby's
 * overlay2/overlay.go), but its names are random, so the store is whichever has the lowest layer.
 * That one outlasts the container. */
static const char *find_store(const char *upper, const char *lowest, const char *likely,
                              struct arena *arena)
{
    if (upper && *upper == '/')
        return folder_above(upper, 2, arena);
    const char *const stores[] = {likely, "/var/lib/docker/overlay2",
                                  "/var/lib/containers/storage/overlay"};
    struct stat status;
    for (size_t i = 0; *lowest != '/' && i < COUNT_OF(stores); i++)
        if (stores[i] && stat(arena_format(arena, "%s/%s", stores[i], lowest), &status) == 0)
            return stores[i];
    return NULL;
}

static void add_layer(struct mount *mount, const char *name, const char *store, struct arena *arena)
{
    if (*name == '/')
        array_push(&mount->layers, name);
    else if (store)
        array_push(&mount->layers, arena_format(arena, "%s/%s", store, name));
}

static void add_layers(struct mount *mount, const char *likely_store, struct arena *arena)
{
    string_array lower = {0};
    const char *upper = NULL;
    char *options = arena_string(arena, mount->options);
    for (char *value; (value = strsep(&options, ","));) {
        const char *name = strsep(&value, "=");
        if (!value)
            continue;
        unescape(value);
        if (strcmp(name, "upperdir") == 0)
            upper = next_folder(&value, 0);
        else if (strcmp(name, "lowerdir+") == 0)
            array_push(&lower, value);
        /* After two colons come layers of data only, which have no names to look up. */
        while (strcmp(name, "lowerdir") == 0 && value && *value != ':')
            array_push(&lower, next_folder(&value, ':'));
    }
    const char *store =
        lower.count ? find_store(upper, *array_last(&lower), likely_store, arena) : NULL;
    if (upper)
        add_layer(mount, upper, store, arena);
    array_each (name, &lower)
        add_layer(mount, *name, store, arena);
    array_deinit(&lower);
    mount->within = below("/", mount->root);
}

static bool is_in_place(const struct mount *mount)
{
    return mount->layers.count == 1 && strcmp(mount->layers.items[0], mount->point) == 0;
}

bool mounts_have_own_root(const struct mounts *mounts)
{
    const struct mount *top = mount_at(mounts, "/");
    return top && !is_in_place(top);
}

bool mounts_locate(struct mounts *mounts, const struct mounts *ours, const char *root)
{
    const char *likely_store = docker_store(mounts, ours);
    bool has_moved = false;
    array_each (mount, &mounts->list) {
        const char *name = our_name(mount, ours, &mounts->arena);
        if (name)
            array_push(&mount->layers, name);
        else if (strcmp(mount->type, "overlay") == 0)
            add_layers(mount, likely_store, &mounts->arena);
        has_moved |= mount->layers.count && !is_in_place(mount);
    }
    /* After chroot into a plain folder, no mount is listed for the root. */
    if (!mount_at(mounts, "/") && root && *root == '/') {
        struct mount top = {"", "", "", "/", "/", .within = ""};
        array_push(&top.layers, arena_string(&mounts->arena, root));
        array_push(&mounts->list, top);
    }
    return mount_at(mounts, "/") && (has_moved || mounts_have_own_root(mounts));
}

void mounts_pin(struct mounts *mounts)
{
    array_each (mount, &mounts->list)
        if (!is_in_place(mount))
            array_each (layer, &mount->layers)
                array_push(&mount->pins, open(*layer, O_PATH | O_CLOEXEC));
}

uint64_t mounts_root_digest(const struct mounts *mounts)
{
    if (!mounts_have_own_root(mounts))
        return 0;
    const struct mount *top = mount_at(mounts, "/");
    const char *lower = strstr(top->options, "lowerdir");
    if (!lower)
        return hash_bytes(span_of_string(top->layers.count ? top->layers.items[0] : top->device));
    const char *end = strstr(lower, ",upperdir=") ?: strchr(lower, 0);
    return hash_bytes((struct span){(const uint8_t *)lower, (size_t)(end - lower)});
}

static void append_layer(const struct mount *mount, size_t index, enum proof proof,
                         struct buffer *name)
{
    const char *layer = mount->layers.items[index];
    const int pin = proof == WITH_PROOF && mount->pins.count ? mount->pins.items[index] : -1;
    if (pin >= 0 && faccessat(AT_FDCWD, layer, F_OK, AT_EACCESS))
        buffer_format(name, "/proc/self/fd/%d", pin);
    else
        buffer_string(name, layer);
}

char *mounts_translate(const struct mounts *mounts, const char *path, enum proof proof)
{
    const struct mount *mount = mount_at(mounts, path);
    if (!mount)
        return NULL;
    /* Our own sandbox may hide a mount that the process shared with the host. */
    if (is_in_place(mount) || (!mount->layers.count && !mounts_have_own_root(mounts)))
        return string_format("%s", path);
    AUTO_FREE char *inside = string_format("%s%s", mount->within, below(mount->point, path));
    for (size_t i = 0; i < mount->layers.count; i++) {
        AUTO_BUFFER name = {0};
        append_layer(mount, i, proof, &name);
        const enum presence presence = layer_look_up(&name, &inside, i + 1 < mount->layers.count);
        if (presence != ABSENT)
            return presence == PRESENT ? string_format("%s", buffer_text(&name)) : NULL;
    }
    return NULL;
}
