// Stand-ins for the reporters of Qt, Abseil's LOG, Node.js, V8 and tcmalloc, with their names and
// layouts.
#include <cstdio>
#include <cstdlib>
#include <cstring>

#define KEEP __attribute__((noipa, noinline))

struct Qt5Text {
    int references, size;
    long room, offset;
    char16_t text[32];
};
struct Qt6Text {
    int references, flags;
    long room;
    char16_t text[32];
};

struct QMessageLogger {
    const void *text;
    [[noreturn]] KEEP void fatal(const char *, ...) const
    {
        const void *volatile spent[] = {new Qt6Text{1, 0, 32, u"an earlier warning"},
                                        new Qt6Text{0, 0, 32, u"lost row 1 of old"}, text};
        (void)spent;
        abort();
    }
};

namespace absl::log_internal
{
struct LogMessage {
    struct Data {
        const char *entry[12];
        char text[64];
    } *data = new Data();
    KEEP explicit LogMessage(const char *text)
    {
        data->entry[8] = strcpy(data->text, text);
    }
    KEEP void Die()
    {
        abort();
    }
};
} // namespace absl::log_internal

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

namespace tcmalloc
{
KEEP void Log(const char *text)
{
    char line[200];
    snprintf(line, sizeof line, "src/tcmalloc.cc:333] %s \n", text);
    fputs(line, stderr);
    abort();
}
} // namespace tcmalloc

KEEP static void store(const char *how)
{
    static const node::AssertionInfo info = {"../src/a_long_name.cc:12", "row < 9", "store"};
    absl::log_internal::LogMessage survived("E0102 03:04:05.6 7 a.cc:8] survived\n");
    if (strcmp(how, "qt5") == 0)
        QMessageLogger{new Qt5Text{1, 18, 32, 24, u"lost row 5 of café"}}.fatal(
            "lost row %d of %s");
    if (strcmp(how, "qt6") == 0)
        QMessageLogger{new Qt6Text{1, 0, 32, u"lost row 6 of café"}}.fatal("lost row %d of %s");
    if (strcmp(how, "abseil") == 0)
        absl::log_internal::LogMessage("F0102 03:04:05.6 7 a.cc:9] torn row 2\n").Die();
    if (strcmp(how, "node") == 0)
        node::Assert(info);
    if (strcmp(how, "v8") == 0)
        V8_Fatal("Check failed: %s.", "row > 0");
    if (strcmp(how, "tcmalloc") == 0)
        tcmalloc::Log("Attempt to free invalid pointer 0x18");
}

int main(int, char **argv)
{
    store(argv[1]);
}
