#include "cmd/cli/llvm/names.h"

#include "core/base/child.h"
#include "core/base/library.h"
#include "core/elf/demangle.h"

struct cxx_abi {
    char *(*demangle)(const char *name, char *buffer, size_t *size, int *status);
};

static const struct cxx_abi *cxx_abi(void)
{
    static const char *const functions[] = {"__cxa_demangle", NULL};
    static struct library library = {"libc++abi.so.1", .names = functions};
    static bool is_missing;
    const struct cxx_abi *found = is_missing ? NULL : library_functions(&library);
    is_missing = !found;
    return found;
}

static void append_demangled(const void *name, struct buffer *out)
{
    AUTO_FREE char *text = cxx_abi()->demangle(name, NULL, NULL, NULL);
    if (text && strlen(text) <= MAX_DEMANGLED_SIZE)
        buffer_string(out, text);
}

/* libc++abi bounds neither its time nor its memory. A name that our own demangler finishes is
 * within bounds; any other, such as one of a newer clang's, is tried in a child. */
static void append_llvm_spelling(const char *name, bool is_bounded, struct buffer *out)
{
    AUTO_ERROR error = {0};
    if (is_bounded)
        append_demangled(name, out);
    else if (!child_ask((struct child_limits){.seconds = 1, .megabytes = 64}, append_demangled,
                        name, out, &error))
        out->size = 0;
}

const char *llvm_demangle(struct llvm_names *names, const char *name)
{
    if (name[0] != '_')
        return name;
    const uint64_t key = hash_bytes(span_of_string(name));
    char *known = map_get(&names->by_hash, key).pointer;
    if (known)
        return known;
    AUTO_BUFFER ours = {0};
    AUTO_BUFFER theirs = {0};
    demangle(name, NAME_IN_FULL, &ours);
    if (name[1] == 'Z' && cxx_abi())
        append_llvm_spelling(name, strcmp(buffer_text(&ours), name) != 0, &theirs);
    known = arena_text(&names->arena, buffer_span(theirs.size ? &theirs : &ours));
    map_put_pointer(&names->by_hash, key, known);
    return known;
}

void llvm_names_deinit(struct llvm_names *names)
{
    map_deinit(&names->by_hash);
    arena_deinit(&names->arena);
}
