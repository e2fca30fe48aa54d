/* Bugs that a sanitizer finds, chosen by the first argument. */
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define KEEP __attribute__((noinline))

static int *volatile table;
static volatile int counter;

KEEP static void misuse(const char *how)
{
    if (strcmp(how, "past_end") == 0)
        table[4] = 1;
    free(table);
    if (strcmp(how, "twice") == 0)
        free(table); /* NOLINT(clang-analyzer-unix.Malloc): the bug to find */
    if (strcmp(how, "freed") == 0)
        table[2] = 1; /* NOLINT(clang-analyzer-unix.Malloc): the bug to find */
}

KEEP static int compute(const char *how, int large)
{
    return strcmp(how, "add") == 0 ? large + INT_MAX : 1 << large;
}

KEEP static void *count(void *unused)
{
    counter++;
    return unused;
}

KEEP static void give_up(void)
{
    abort();
}

int main(int argc, char **argv)
{
    pthread_t other;
    table = malloc(4 * sizeof *table);
    misuse(argv[1]);
    if (strcmp(argv[1], "add") == 0 || strcmp(argv[1], "shift") == 0)
        counter = compute(argv[1], argc + 40);
    if (strcmp(argv[1], "race") == 0) {
        pthread_create(&other, NULL, count, NULL);
        count(NULL);
        pthread_join(other, NULL);
    }
    give_up();
}
