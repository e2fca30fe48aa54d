// Crashes as a KDE application does: in a handler that leaves a message, beside another thread.
#include <csignal>
#include <cstdlib>
#include <string>
#include <vector>

#include <pthread.h>
#include <unistd.h>

static const char *volatile s_kcrashErrorMessage;
static int *volatile nowhere;

static void handle(int number)
{
    s_kcrashErrorMessage = number == SIGSEGV ? "last words" : "other";
    abort();
}

static void *rest(void *)
{
    return reinterpret_cast<void *>(pause());
}

[[gnu::noipa]] void store(const std::string &name, std::vector<int> &numbers)
{
    *nowhere = numbers[0] + name.size();
}

int main()
{
    pthread_t other;
    pthread_create(&other, nullptr, rest, nullptr);
    usleep(50000);
    signal(SIGSEGV, handle);
    std::vector<int> numbers = {1, 2, 3};
    static const std::string name = "name";
    store(name, numbers);
}
