// Crashes with a vector in view, a second thread, and an inlined call. With an argument it waits.
#include <pthread.h>
#include <unistd.h>

#include <vector>

struct point {
    int x, y;
};

int counter = 0x01020304;
const char *forged = "\"}\n^done,forged=\"1\"\n(gdb) \n\033[2J";
static volatile bool is_spinning;

static inline __attribute__((always_inline)) void poke(int *cell)
{
    *cell = 1;
}

int work(std::vector<int> &numbers, point corner, const char *text)
{
    int total = numbers[0] + corner.x;

    poke(nullptr);
    return total + *text;
}

static void *spin(void *)
{
    for (;;)
        is_spinning = true;
}

int main(int count, char **)
{
    std::vector<int> primes{2, 3, 5};
    pthread_t other;
    pthread_create(&other, nullptr, spin, nullptr);
    while (!is_spinning)
        usleep(1000);
    if (count > 1 && write(STDOUT_FILENO, "ready\n", 6) > 0)
        pause();
    return work(primes, {1, 2}, forged);
}
