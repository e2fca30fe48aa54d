/* blocked CALL: blocks in that system call until its input ends, and then exits with 0 only if the
 * call did all that it was asked to. Prints "ready" first. */
#define _GNU_SOURCE 1
#include <alloca.h>
#include <pthread.h>
#include <pty.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include "marks.h"

enum { SIZE = 1 << 20, LONG_WAIT_S = 1000 };

static const char *call;
static char bytes[SIZE];
static int ends[2];

static bool is(const char *prefix)
{
    return strncmp(call, prefix, strlen(prefix)) == 0;
}

static void *unblock(void *unused)
{
    static char drained[SIZE];
    while (read(STDIN_FILENO, drained, 1) > 0)
        continue;
    kill(getpid(), SIGUSR1);
    send(ends[0], "!", 1, 0);
    while (read(ends[0], drained, sizeof drained) > 0)
        continue;
    return unused;
}

static NOT_INLINED bool block(int descriptor)
{
    struct iovec all = {bytes, SIZE};
    struct epoll_event event = {.events = EPOLLIN};
    const int poller = epoll_create1(0);
    epoll_ctl(poller, EPOLL_CTL_ADD, descriptor, &event);
    sigset_t wanted;
    pthread_sigmask(SIG_BLOCK, NULL, &wanted);
    if (is("writev"))
        return writev(descriptor, &all, 1) == SIZE;
    if (is("write"))
        return write(descriptor, bytes, SIZE) == SIZE;
    if (is("sendmsg"))
        return sendmsg(descriptor, &(struct msghdr){.msg_iov = &all, .msg_iovlen = 1}, 0) == SIZE;
    if (is("recv-all"))
        return write(ends[0], "?", 1) + recv(descriptor, bytes, 2, MSG_WAITALL) == 3;
    if (is("recv-timed"))
        return recv(descriptor, bytes, 1, 0) == 1;
    if (is("epoll"))
        return epoll_wait(poller, &event, 1, is("epoll-timed") ? LONG_WAIT_S * 1000 : -1) == 1;
    return sigtimedwait(&wanted, NULL, &(struct timespec){.tv_sec = LONG_WAIT_S}) == SIGUSR1;
}

/* Only the frame pointer leads out of this. */
static NOT_INLINED bool block_with_room(int descriptor)
{
    struct epoll_event *event = alloca(strlen(call) * sizeof *event);
    return is("write") ? write(descriptor, bytes, SIZE) == SIZE
                       : epoll_wait(epoll_create1(0), event, 1, LONG_WAIT_S * 1000) == 0;
}

int main(int count, char **words)
{
    call = words[count - 1];
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &wanted, NULL);
    if (is("write-tty")    ? openpty(&ends[0], &ends[1], NULL, NULL, NULL)
        : is("write-pipe") ? pipe(ends)
                           : socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
        return 2;
    const struct timeval limit = {.tv_sec = LONG_WAIT_S};
    if (is("recv-timed"))
        setsockopt(ends[1], SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    pthread_t thread;
    pthread_create(&thread, NULL, unblock, NULL);
    puts("ready");
    fflush(stdout);
    return !(strstr(call, "alloca") ? block_with_room : block)(ends[1]);
}
