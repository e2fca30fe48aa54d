// Qt's own qFatal, declared here so that no headers are needed, and stand-ins for the reporters of
// Node.js and V8, which rules know by their names alone.
#include <cstdlib>
#include <cstring>

#define KEEP __attribute__((noipa, noinline))

struct QMessageLogger {
    int version = 2, line = 0;
    const char *file = nullptr, *function = nullptr, *category = "default";
    [[noreturn]] void fatal(const char *, ...) const;
};

namespace node
{
struct AssertionInfo {
    const char *file_line, *message, *function;
};
[[noreturn]] KEEP void Assert(const AssertionInfo &)
{
    abort();
}
} // namespace node

[[noreturn]] KEEP void V8_Fatal(const char *, ...)
{
    abort();
}

KEEP static void store(const char *how)
{
    static const node::AssertionInfo info = {"../src/a_long_name.cc:12", "row < 9", "store"};
    if (strcmp(how, "qt") == 0)
        QMessageLogger().fatal("lost row %d of %s", 5, "café");
    if (strcmp(how, "node") == 0)
        node::Assert(info);
    if (strcmp(how, "v8") == 0)
        V8_Fatal("Check failed: %s.", "row > 0");
}

int main(int, char **argv)
{
    store(argv[1]);
}
