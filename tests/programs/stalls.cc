// Hangs that no pthread mutex explains, and processes that only look alike. The first argument
// names one. With a second, the program ends itself in that way once it is stuck.
#include <atomic>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <future>
#include <memory>
#include <mutex>
#include <poll.h>
#include <pthread.h>
#include <thread>
#include <unistd.h>
#include <vector>

#define KEEP __attribute__((noipa))

static pthread_barrier_t both_began;
static std::atomic<bool> ready;
static std::atomic<unsigned> moved;

KEEP static int meet()
{
    pthread_barrier_wait(&both_began);
    return 1;
}

static int config();

KEEP static int logger()
{
    static const int value = meet() + config();
    return value;
}

KEEP static int config()
{
    static const int value = meet() + logger();
    return value;
}

KEEP static int slow_static()
{
    static const int value = meet() + pause();
    return value;
}

static std::once_flag tables_once, fonts_once;
static void load_fonts();

KEEP static void load_tables()
{
    std::call_once(tables_once, [] { meet(), load_fonts(); });
    moved++;
}

KEEP static void load_fonts()
{
    std::call_once(fonts_once, [] { meet(), load_tables(); });
    moved++;
}

struct Account {
    long balance;
    std::mutex lock;
};

struct Bank {
    std::vector<std::shared_ptr<Account>> accounts;
    std::mutex books;
};

static Bank *bank;

KEEP static void transfer(Account *from, Account &to)
{
    const std::lock_guard<std::mutex> first(from->lock);
    meet();
    const std::lock_guard<std::mutex> second(to.lock);
    to.balance += from->balance;
}

KEEP static void audit(const Bank &audited)
{
    audited.accounts[2]->lock.lock();
    audited.accounts[2]->lock.lock();
}

KEEP static void take_lock(std::mutex &wanted)
{
    wanted.lock();
    moved++;
}

KEEP static void close_books()
{
    take_lock(bank->books);
    take_lock(bank->books);
    moved++;
}

KEEP static void wait_for_price()
{
    std::promise<int> price;
    moved += price.get_future().get();
}

KEEP static void spin_for_leader()
{
    while (!ready)
        std::this_thread::yield();
}

KEEP static unsigned stir(unsigned number)
{
    return (number * 33 ^ number >> 3) % 1000003;
}

KEEP static void retry()
{
    while (!ready)
        moved = stir(stir(moved));
}

KEEP static void read_reply()
{
    int ends[2];
    if (pipe(ends) == 0)
        moved += read(ends[0], ends, 1);
}

KEEP static void handle_request()
{
    read_reply();
    moved++;
}

KEEP static void wait_until_ready()
{
    while (!ready)
        usleep(100 * 1000 * 1000);
}

KEEP static void await_work()
{
    std::mutex queue;
    std::condition_variable more;
    std::unique_lock<std::mutex> held(queue);
    while (!ready)
        more.wait(held);
}

enum { PATIENCE = 200000 };

KEEP static void watchdog()
{
    usleep(PATIENCE);
    abort();
}

KEEP static void check_on_workers()
{
    for (unsigned seen = 1; seen != moved; usleep(PATIENCE))
        seen = moved;
    abort();
}

KEEP static void supervise()
{
    std::mutex state;
    std::condition_variable stopping;
    std::unique_lock<std::mutex> held(state);
    stopping.wait_for(held, std::chrono::microseconds(PATIENCE));
    fprintf(stderr, "no progress in %d us\n", PATIENCE);
    abort();
}

KEEP static void interrupt()
{
    usleep(PATIENCE);
    kill(getpid(), SIGABRT);
    for (;;)
        pause();
}

// It sleeps and aborts too, but does work.
KEEP static void parse_batch()
{
    usleep(PATIENCE);
    if (stir(moved) != 1)
        abort();
}

static void start(void (*function)())
{
    std::thread(function).detach();
}

static void start_ending(const char *how)
{
    if (strcmp(how, "watchdog") == 0)
        start(watchdog);
    if (strcmp(how, "checker") == 0)
        start(check_on_workers);
    if (strcmp(how, "supervisor") == 0)
        start(supervise);
    if (strcmp(how, "signaller") == 0)
        start(interrupt);
    if (strcmp(how, "bug") == 0)
        start(parse_batch);
    if (strcmp(how, "alarm") == 0) {
        signal(SIGALRM, [](int) { abort(); });
        ualarm(PATIENCE, 0);
    }
    if (strcmp(how, "outside") == 0 && !fork()) {
        usleep(PATIENCE);
        _exit(kill(getppid(), SIGABRT));
    }
}

int main(int count, char **words)
{
    const auto is = [&](const char *name) { return strcmp(words[1], name) == 0; };
    pthread_barrier_init(&both_began, nullptr, 2);
    bank = new Bank;
    for (int i = 0; i < 3; i++)
        bank->accounts.push_back(std::make_shared<Account>());
    start_ending(count > 2 ? words[2] : "");
    if (is("sleep")) {
        start(wait_until_ready);
        for (;;)
            sleep(100);
    }
    start(await_work);
    if (is("statics")) {
        start([] { logger(); });
        start([] { config(); });
    } else if (is("slow-static")) {
        start([] { slow_static(); });
        start([] { meet(), slow_static(); });
    } else if (is("once")) {
        start(load_tables);
        start(load_fonts);
    } else if (is("transfer")) {
        start([] { transfer(bank->accounts[0].get(), *bank->accounts[1]); });
        start([] { transfer(bank->accounts[1].get(), *bank->accounts[0]); });
    } else if (is("audit")) {
        start([] { audit(*bank); });
    } else if (is("books")) {
        start(close_books);
    } else if (is("future")) {
        for (int i = 0; i < 4; i++)
            start(wait_for_price);
    } else if (is("spin")) {
        start(spin_for_leader);
    } else if (is("retry")) {
        start(retry);
    } else if (is("read")) {
        start(handle_request);
    }
    for (;;)
        poll(nullptr, 0, -1);
}
