/* A service with three bugs. Its first argument chooses one: "divide", "overflow" or any other.
 * With "wait", it first waits for a signal. */
#include <string.h>
#include <unistd.h>

static volatile int *volatile nowhere;
static volatile int zero;

static __attribute__((noipa)) int charge(long account)
{
    return *nowhere + (int)account;
}

static __attribute__((noipa)) int split_bill(int total, int guests)
{
    return total / guests;
}

static __attribute__((noipa)) int descend(int depth)
{
    return depth < 0 ? 0 : descend(depth + 1) ^ zero;
}

int main(int argc, char **argv)
{
    const char *bug = argc > 1 ? argv[1] : "";
    if (strcmp(bug, "wait") == 0)
        pause();
    if (strcmp(bug, "divide") == 0)
        return !split_bill(90, zero);
    if (strcmp(bug, "overflow") == 0)
        return !descend(0);
    return !charge(5500005555555559);
}
