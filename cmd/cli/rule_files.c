#include "cmd/cli/rule_files.h"
#include "cmd/cli/console.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

/* Through stdio, so that it may be a pipe. Returns NULL, or why it failed. */
static const char *read_text(const char *path, struct buffer *out)
{
    enum { STEP = 4096, LARGEST = 16 << 20 };
    FILE *stream = fopen(path, "re");
    if (!stream)
        return strerror(errno);
    for (size_t size;
         out->size <= LARGEST && (size = fread(buffer_room(out, STEP), 1, STEP, stream));)
        out->size += size;
    const char *failure = ferror(stream) ? strerror(errno) : NULL;
    fclose(stream);
    return out->size > LARGEST ? "it has over 16 MB, so it is no file of rules" : failure;
}

static bool read_file(struct settings *settings, const char *path, const char *prefix)
{
    AUTO_BUFFER text = {0};
    const char *failure = read_text(path, &text);
    if (failure) {
        say("%s%s: %s", prefix, path, failure);
        return false;
    }
    string_array problems = {0};
    rules_parse(&settings->rules, buffer_span(&text), &problems);
    array_each (problem, &problems)
        say("%s%s:%s", prefix, path, *problem);
    const bool is_good = !problems.count;
    array_deinit(&problems);
    return is_good;
}

bool read_rules(struct settings *settings, const char *path)
{
    return read_file(settings, path, "");
}

void read_default_rules(struct settings *settings)
{
    AUTO_FREE char *own = path_in_xdg("XDG_CONFIG_HOME", ".config", "fastbt/rules");
    const char *paths[] = {"/etc/fastbt/rules", own};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (paths[i] && access(paths[i], F_OK) == 0)
            read_file(settings, paths[i], "warning: ");
}
