// Writes to `expected` the classes of its blocks, as known_blocks.c does their sizes, and aborts.
#include <malloc.h>

#include <cstdio>
#include <cstdlib>

namespace net
{
struct Base {
    virtual ~Base() = default;
};
struct Other {
    virtual ~Other() = default;
};
template <class T> struct Session : Base, Other {
    T member{};
};
} // namespace net

int main()
{
    FILE *expected = fopen("expected", "w");
    auto *live = new net::Session<long>;
    auto *freed = new net::Session<long>;
    void *plain = calloc(1, 24);
    *static_cast<void **>(plain) = static_cast<void *>(&stdout);
    fprintf(expected, "%lx live 8 of %zu net::Session<long>\n", (unsigned long)live + 8,
            malloc_usable_size(live));
    fprintf(expected, "%lx live 0 of 24\n%lx free\n", (unsigned long)plain, (unsigned long)freed);
    fflush(expected);
    delete freed;
    abort();
}
