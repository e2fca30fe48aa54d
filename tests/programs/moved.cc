// Fails as the argument says, and before the core is written moves a field of the library's, as
// another version might have laid it out. With a second argument, nothing is moved.
#include <cassert>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <stdexcept>
#include <typeinfo>

extern "C" const void ***__cxa_get_globals();

static const char *how;
static const void **object;

static bool is(const char *name)
{
    return std::strcmp(how, name) == 0;
}

// The size grows to a word, and a field with a letter's value takes its second half.
static void move_message(int)
{
    char *message = *(char **)dlsym(RTLD_DEFAULT, "__abort_msg");
    std::memmove(message + 8, message + 4, std::strlen(message + 4) + 1);
    std::memcpy(message + 4, "A\0\0", 4);
}

static void move_exception()
{
    static const void *const like_int[] = {nullptr, "i"};
    static const char other_text[] = "some field that is new, with another text";
    const void **header = *__cxa_get_globals(), **type = header;
    while (*type != &typeid(std::runtime_error))
        type++;
    if (is("type")) {
        type[1] = type[0];
        type[0] = like_int;
    } else if (is("header")) {
        std::memmove(header + 1, header, (object - header - 1) * sizeof *header);
    } else if (is("text")) {
        object[1] = other_text + 29;
    }
    std::abort();
}

static void note_object()
{
    try {
        throw;
    } catch (const std::runtime_error &error) {
        object = (const void **)&error;
    }
    move_exception();
}

int main(int count, char **words)
{
    how = words[1];
    if (count == 2) {
        std::set_terminate(note_object);
        if (is("message"))
            std::signal(SIGABRT, move_message);
    }
    assert(!is("message"));
    throw std::runtime_error("no quota");
}
