// Failures that helpers report. `places BUG [again]` fails in the function called BUG, and `again`
// reaches it from another caller.
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#define KEEP __attribute__((noipa, noinline))

struct Counted {
    long references;
    void retain()
    {
        ++references;
    }
};

Counted *volatile session, *volatile table;
volatile int balance = -1, level = 23, sink;

[[noreturn]] KEEP void give_out(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    abort();
}

KEEP void finish_log(int severity, const char *text)
{
    puts(text);
    if (severity > 22)
        abort();
}

KEEP void hand_over(const char *condition, const char *file, int line)
{
    printf("%s:%d: %s\n", file, line, condition);
    if (level)
        abort();
}
#define INSIST(condition) ((condition) ? (void)0 : hand_over(#condition, __FILE__, __LINE__))

// Nothing in its name or form says that it only reports.
KEEP void escalate()
{
    if (level)
        abort();
    sink++;
}

// The end comes in a hook, which shows no sign of reporting.
KEEP void last_hook()
{
    if (level)
        abort();
    sink++;
}
void (*volatile hook)() = last_hook;

[[noreturn]] KEEP void fatal_stop()
{
    hook();
    abort();
}
[[noreturn]] KEEP void stop_at(const char *file, int line)
{
    sink = line + *file;
    for (;;)
        escalate();
}

KEEP void migrate()
{
    if (level)
        fatal_stop();
}
KEEP void replicate()
{
    if (level)
        stop_at(__FILE__, __LINE__);
}
// It is named like a helper, but can return.
KEEP void abort_batch()
{
    if (level)
        abort();
    sink++;
}
KEEP void weigh()
{
    if (level) {
        fprintf(stderr, "%d is too heavy\n", level);
        fflush(stderr);
        abort();
    }
}
KEEP void weigh_quietly()
{
    if (balance > 0)
        fprintf(stderr, "%d is too light\n", level);
    abort();
}

extern "C" KEEP void ha_backtrace_to_stderr()
{
    sink++;
}
KEEP void route()
{
    fputs("bug condition \"level\" matched at src/route.c:7\n", stderr);
    ha_backtrace_to_stderr();
    __builtin_trap();
}

KEEP void on_login()
{
    session->retain();
}
KEEP void compact()
{
    table->retain();
}
KEEP void load()
{
    if (level)
        give_out("no tenant %d", level);
}
KEEP void save()
{
    if (level)
        give_out("disk %d is full", level);
}
KEEP void recover()
{
    finish_log(level, "no checkpoint was found");
    sink++;
}
KEEP void rotate()
{
    finish_log(level, "the log is too old");
    sink++;
}
KEEP void settle(bool is_first)
{
    if (is_first)
        INSIST(balance >= 0);
    sink++;
    INSIST(balance == 0 && level < 3);
    sink++;
}
KEEP void settle_first()
{
    settle(true);
    sink++;
}
KEEP void settle_second()
{
    settle(false);
    sink++;
}
KEEP void audit()
{
    escalate();
    sink++;
}
KEEP void decide()
{
    if (balance < 0)
        abort();
    sink++;
}
KEEP int measure()
{
    volatile char room[512];
    return room[0] = 1;
}
KEEP int descend(int depth)
{
    return measure() ? descend(depth + 1) + sink : 0;
}
KEEP void recurse()
{
    sink = descend(0);
}

KEEP void again(void (*bug)())
{
    bug();
    sink++;
}

int main(int count, char **words)
{
#define BUG(name)                                                                                  \
    {                                                                                              \
#name, name                                                                                \
    }
    static const struct {
        const char *name;
        void (*run)();
    } bugs[] = {BUG(on_login),  BUG(compact),     BUG(load),         BUG(save),
                BUG(recover),   BUG(rotate),      BUG(settle_first), BUG(settle_second),
                BUG(audit),     BUG(decide),      BUG(recurse),      BUG(migrate),
                BUG(replicate), BUG(abort_batch), BUG(weigh),        BUG(weigh_quietly),
                BUG(route)};
    for (const auto &bug : bugs)
        if (!strcmp(bug.name, words[1]))
            count > 2 ? again(bug.run) : bug.run();
    return 0;
}
