#include "core/arch/blocking_calls.h"

#include <linux/net.h>
#include <sys/socket.h>

enum { NONE = -1 };

/* What `argument` is. */
enum test { ALWAYS, RECEIVE_FLAGS, MILLISECONDS, TIME_POINTER, SOCKET_CALL };

static const struct arch *const columns[] = {&arch_x86_64, &arch_i386, &arch_aarch64, &arch_arm};

/* The numbers are from each processor's asm/unistd.h. */
static const struct blocking_call {
    int16_t numbers[COUNT_OF(columns)];
    enum call_kind kind;
    enum test test;
    uint8_t argument;
} calls[] = {
    {{0, 3, 63, 3}, .kind = CALL_READ},
    {{1, 4, 64, 4}, .kind = CALL_WRITE},
    {{20, 146, 66, 146}, .kind = CALL_TRANSFER},              /* writev */
    {{328, 379, 287, 393}, .kind = CALL_TRANSFER},            /* pwritev2 */
    {{NONE, NONE, NONE, 289}, .kind = CALL_TRANSFER},         /* send */
    {{44, 369, 206, 290}, .kind = CALL_TRANSFER},             /* sendto */
    {{46, 370, 211, 296}, .kind = CALL_TRANSFER},             /* sendmsg */
    {{307, 345, 269, 374}, .kind = CALL_TRANSFER},            /* sendmmsg */
    {{40, 187, 71, 187}, .kind = CALL_TRANSFER},              /* sendfile */
    {{NONE, 239, NONE, 239}, .kind = CALL_TRANSFER},          /* sendfile64 */
    {{275, 313, 76, 340}, .kind = CALL_TRANSFER},             /* splice */
    {{299, 337, 243, 365}, .kind = CALL_TRANSFER},            /* recvmmsg */
    {{NONE, 417, NONE, 417}, .kind = CALL_TRANSFER},          /* recvmmsg_time64 */
    {{19, 145, 65, 145}, .kind = CALL_SOCKET},                /* readv */
    {{43, NONE, 202, 285}, .kind = CALL_SOCKET},              /* accept */
    {{288, 364, 242, 366}, .kind = CALL_SOCKET},              /* accept4 */
    {{42, 362, 203, 283}, .kind = CALL_SOCKET},               /* connect */
    {{NONE, NONE, NONE, 291}, CALL_SOCKET, RECEIVE_FLAGS, 3}, /* recv */
    {{45, 371, 207, 292}, CALL_SOCKET, RECEIVE_FLAGS, 3},     /* recvfrom */
    {{47, 372, 212, 297}, CALL_SOCKET, RECEIVE_FLAGS, 2},     /* recvmsg */
    {{NONE, 102, NONE, NONE}, CALL_TRANSFER, SOCKET_CALL, 0}, /* socketcall */
    {{232, 256, NONE, 252}, CALL_WAIT, MILLISECONDS, 3},      /* epoll_wait */
    {{281, 319, 22, 346}, CALL_WAIT, MILLISECONDS, 3},        /* epoll_pwait */
    {{441, 441, 441, 441}, CALL_WAIT, TIME_POINTER, 3},       /* epoll_pwait2 */
    {{65, NONE, 193, 298}, .kind = CALL_WAIT},                /* semop */
    {{220, NONE, 192, 312}, CALL_WAIT, TIME_POINTER, 3},      /* semtimedop */
    {{NONE, 420, NONE, 420}, CALL_WAIT, TIME_POINTER, 3},     /* semtimedop_time64 */
    {{128, 177, 137, 177}, CALL_WAIT, TIME_POINTER, 2},       /* rt_sigtimedwait */
    {{NONE, 421, NONE, 421}, CALL_WAIT, TIME_POINTER, 2},     /* rt_sigtimedwait_time64 */
    /* The time limits of these are out of sight. */
    {{NONE, 117, NONE, NONE}, .kind = CALL_TIMED_WAIT}, /* ipc */
    {{208, 247, 4, 245}, .kind = CALL_TIMED_WAIT},      /* io_getevents */
    {{333, 385, 292, 399}, .kind = CALL_TIMED_WAIT},    /* io_pgetevents */
    {{NONE, 416, NONE, 416}, .kind = CALL_TIMED_WAIT},  /* io_pgetevents_time64 */
    {{426, 426, 426, 426}, .kind = CALL_TIMED_WAIT},    /* io_uring_enter */
};

static enum call_kind kind_with(const struct blocking_call *call, uint64_t argument)
{
    switch (call->test) {
    case RECEIVE_FLAGS:
        return argument & MSG_WAITALL ? CALL_TRANSFER : call->kind;
    case MILLISECONDS:
        return (int32_t)argument >= 0 ? CALL_TIMED_WAIT : call->kind;
    case TIME_POINTER:
        return argument ? CALL_TIMED_WAIT : call->kind;
    case SOCKET_CALL:
        return argument == SYS_ACCEPT || argument == SYS_ACCEPT4 || argument == SYS_CONNECT
                   ? CALL_SOCKET
                   : call->kind;
    default:
        return call->kind;
    }
}

enum call_kind call_kind_of(const struct arch *arch, uint64_t number,
                            const uint64_t arguments[CALL_ARGUMENTS])
{
    for (size_t column = 0; column < COUNT_OF(columns); column++)
        for (size_t i = 0; columns[column] == arch && i < COUNT_OF(calls); i++)
            if (calls[i].numbers[column] != NONE && (uint64_t)calls[i].numbers[column] == number)
                return kind_with(&calls[i], arguments[calls[i].argument]);
    return CALL_OTHER;
}

bool tracer_can_restart(const struct arch *arch)
{
    return arch == &arch_x86_64 || arch == &arch_i386;
}
