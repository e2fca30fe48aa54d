// Ends in the way that the argument names: through std::terminate, or while the process is ending.
#include <cstdlib>
#include <cstring>
#include <exception>
#include <pthread.h>
#include <stdexcept>
#include <thread>
#include <unistd.h>

#include "marks.h"

// NOLINTBEGIN
static volatile int yes = 1;
static int *volatile nowhere;
static const char *how = "";

static bool is(const char *name)
{
    return strcmp(how, name) == 0;
}

NOT_INLINED void write_block()
{
    if (is("cancelled"))
        pthread_exit(nullptr);
    if (yes)
        throw std::runtime_error("disk full");
}

struct Lock {
    ~Lock()
    {
        yes = 1;
    }
};

NOT_INLINED void write_locked()
{
    Lock lock;
    write_block();
}

NOT_INLINED void flush_all(void (*write)()) noexcept
{
    write();
    KEEP_FRAME();
}

NOT_INLINED void flush_or_retry() noexcept
{
    try {
        write_block();
    } catch (int) {
    }
    KEEP_FRAME();
}

struct Journal {
    NOT_INLINED ~Journal()
    {
        write_block();
        KEEP_FRAME();
    }
};

NOT_INLINED void commit()
{
    Journal journal;
    if (yes)
        throw 7;
}

NOT_INLINED void save()
{
    try {
        write_block();
    } catch (...) {
        if (is("nested"))
            std::throw_with_nested(std::logic_error("not saved"));
        if (is("rethrown"))
            throw;
        if (is("pointer"))
            std::rethrow_exception(std::current_exception());
        throw std::logic_error("not saved");
    }
}

NOT_INLINED void start_worker()
{
    std::thread worker(pause);
    KEEP_FRAME();
}

NOT_INLINED void start_either()
{
    if (yes) {
        std::thread first(pause);
        KEEP_FRAME();
    } else {
        std::thread second(sched_yield);
        yes = 2;
    }
}

NOT_INLINED void poll_queue()
{
    *nowhere = 1;
}

static volatile int is_exiting;
static struct Registry {
    NOT_INLINED ~Registry()
    {
        if (is("static"))
            poll_queue();
        is_exiting = 1;
        pause();
    }
} registry;

static std::thread background;

NOT_INLINED void run(void (*task)())
{
    task();
    KEEP_FRAME();
}

NOT_INLINED void (*make_reader())()
{
    return [] { *nowhere = 2; };
}

NOT_INLINED void (*make_writer())()
{
    return [] { *nowhere = 3; };
}

int main(int, char **words)
{
    how = words[1];
    if (is("nested") || is("rethrown") || is("pointer") || is("handling"))
        save();
    if (is("joinable"))
        start_worker();
    if (is("either"))
        start_either();
    if (is("background"))
        background = std::thread(pause);
    if (is("bare"))
        throw;
    if (is("reader") || is("writer"))
        run(is("reader") ? make_reader() : make_writer());
    if (is("atexit"))
        atexit(poll_queue);
    if (is("exiting"))
        std::thread([] {
            while (!is_exiting)
                usleep(1000);
            poll_queue();
        }).detach();
    try {
        if (is("noexcept") || is("cancelled"))
            flush_all(write_block);
        if (is("cleanup"))
            flush_all(write_locked);
        if (is("unmatched"))
            flush_or_retry();
        if (is("unwinding"))
            commit();
    } catch (...) {
    }
}
// NOLINTEND
