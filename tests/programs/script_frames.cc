// Symbols and blocks of each kind, for script_frames.py and script_lifetimes.py. The argument tells
// one core from another.
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

namespace shop
{
enum Color { red, green };
typedef long Cents;
struct Order {
    int quantity;
    Order *next;
    static int count;
    int match(int limit) const;
};
int Order::count = 3;
int total = 7;
template <class T> T twice(T number)
{
    return number + number;
}
} // namespace shop

extern "C" int in_c(int (*call)(int), int number);

static int hidden = 4;
int generation;
thread_local int per_thread = 9;
shop::Order first, second;
static pthread_barrier_t started;

static inline __attribute__((always_inline)) void store(int cell)
{
    volatile int doubled = cell * 2;
    *(volatile int *)0 = doubled;
}

int shop::Order::match(int limit) const
{
    static int calls = 2;
    int depth = 1;
    {
        int depth = 7, width = 2;
        store(depth + width);
    }
    return limit + hidden + calls + depth;
}

static int quiet(int number)
{
    return first.match(number);
}

void *idle(void *)
{
    per_thread = 10;
    pthread_barrier_wait(&started);
    for (;;)
        pause();
}

int main(int, char **words)
{
    pthread_t thread;
    shop::Cents price = shop::twice(2);
    shop::Color color = shop::green;
    generation = atoi(words[1]);
    first = {generation, &second};
    second = {generation + 100, &first};
    pthread_barrier_init(&started, nullptr, 2);
    pthread_create(&thread, nullptr, idle, nullptr);
    pthread_barrier_wait(&started);
    usleep(20000);
    return in_c(quiet, generation) + price + color + per_thread;
}

extern "C" int say(const char *, unsigned long *, ...)
{
    return 0;
}
