// sample.c's crash, reached through the kinds of name that only C++ has.
#include <csignal>
#include <cstdlib>

#include "library.h"
#include "marks.h"

namespace storage
{
template <typename Cell, int Width> struct Row {
    __attribute__((always_inline)) void operator()(Cell value) const
    {
        FAULT(static_cast<int>(value) * Width);
    }
};

struct Table {
    virtual void store(int row) const = 0;
};

namespace
{
struct WideTable : Table {
    NOT_INLINED void store(int row) const override
    {
        Row<unsigned long, 3>()(row + 1);
        KEEP_FRAME();
    }
};
} // namespace

// gdb cannot parse a name with an ABI tag, and so leaves its parameters on.
[[gnu::abi_tag("v2")]] NOT_INLINED void commit(int row)
{
    static const WideTable wide;
    const Table *volatile table = &wide;

    table->store(row);
    KEEP_FRAME();
}
} // namespace storage

template <typename Action> NOT_INLINED int retry(const Action &action, int times)
{
    action(times);
    KEEP_FRAME();
    return times;
}

struct Session {
    NOT_INLINED explicit Session(int request)
    {
        retry([request](int attempt) { relay(storage::commit, request + attempt); }, request);
        KEEP_FRAME();
    }
};

struct Worker {
    static void *run(void *self)
    {
        static_cast<Worker *>(self)->wait();
        return nullptr;
    }

    void wait()
    {
        park();
        wakeups++;
    }

    int wakeups = 0;
};

static NOT_INLINED void on_fault(int signal_number)
{
    if (signal_number == SIGSEGV)
        std::abort();
}

int main(int argc, char **)
{
    Worker workers[2];

    std::signal(SIGSEGV, on_fault);
    for (Worker &worker : workers)
        start_parked_thread(Worker::run, &worker);
    Session session(argc);
    return 0;
}
