/* Crashes in one of two places, or stays alive to lend its files. With "orphan", it stays alive
 * without its main thread. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "marks.h"

static NOT_INLINED void charge(int account)
{
    FAULT(account);
}

static NOT_INLINED void refund(int account)
{
    FAULT(account + 1);
}

static void *linger(void *main_thread)
{
    if (main_thread)
        pthread_join(*(pthread_t *)main_thread, NULL);
    puts("ready");
    fflush(stdout);
    sleep(60);
    return NULL;
}

int main(int argc, char **argv)
{
    static pthread_t main_thread, other;
    const char *mode = argc > 1 ? argv[1] : "";
    main_thread = pthread_self();
    if (strcmp(mode, "orphan") == 0 && pthread_create(&other, NULL, linger, &main_thread) == 0)
        pthread_exit(NULL);
    if (strcmp(mode, "wait") == 0)
        linger(NULL);
    else if (strcmp(mode, "refund") == 0)
        refund(7);
    else
        charge(424242);
    KEEP_FRAME();
    return 0;
}
