/* Recursions that fault at a depth of 40,000, each in the way that its first argument names. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NOT_INLINED __attribute__((noipa))

enum { DEPTH = 40000 };

static volatile int sink;
static int *volatile nowhere;

static NOT_INLINED int pong(int left);

static inline __attribute__((always_inline)) int relay(int left)
{
    return pong(left - 1) + sink;
}

static NOT_INLINED int ping(int left)
{
    return relay(left) + sink;
}

static NOT_INLINED int pong(int left)
{
    return left > 0 ? ping(left - 1) + sink : *nowhere;
}

static NOT_INLINED int wander(int left, unsigned seed);

static inline __attribute__((always_inline)) int turn(int left, unsigned seed)
{
    return wander(left, seed) * sink;
}

/* It has no period. */
static NOT_INLINED int wander(int left, unsigned seed)
{
    if (!left)
        return ping(2000) + sink;
    seed = seed * 1103515245 + 12345;
    return seed >> 16 & 1 ? turn(left - 1, seed) - sink : wander(left - 1, seed) + sink;
}

/* Only the outermost call knows what every frame was given. */
static NOT_INLINED int hand_on(int token)
{
    if (++sink == DEPTH)
        return *nowhere;
    return hand_on(token) + sink;
}

static NOT_INLINED int overflow(int depth)
{
    volatile char room[1000];
    for (size_t i = 0; i < sizeof room; i += 200)
        room[i] = (char)depth;
    return overflow(depth + 1) + room[0];
}

static void end_on_other_stack(int number)
{
    (void)number;
    abort();
}

/* Nothing in the notes of its core says where the stack is that the handler interrupts. */
static void *overflow_with_handler(void *unused)
{
    static char other[64 << 10];
    sigaltstack(&(stack_t){.ss_sp = other, .ss_size = sizeof other}, NULL);
    sigaction(SIGSEGV,
              &(struct sigaction){.sa_handler = end_on_other_stack, .sa_flags = SA_ONSTACK}, NULL);
    return (char *)unused + overflow(0);
}

int main(int count, char **words)
{
    const char *way = words[count - 1];
    if (strcmp(way, "wait") == 0)
        return pause();
    if (strcmp(way, "cycle") == 0)
        return ping(DEPTH) + sink;
    if (strcmp(way, "wander") == 0)
        return wander(DEPTH, 1) + sink;
    if (strcmp(way, "hand-on") == 0)
        return hand_on(7) + sink;
    if (strcmp(way, "overflow") == 0)
        return overflow(0) + sink;
    pthread_attr_t large;
    pthread_t thread;
    pthread_attr_init(&large);
    pthread_attr_setstacksize(&large, 100 << 20);
    pthread_create(&thread, &large, overflow_with_handler, NULL);
    return pthread_join(thread, NULL);
}
