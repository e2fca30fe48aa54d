/* Crashes, and writes its stack in the form that its argument names. These are the forms whose own
 * producers are too large for the tests, or are the kernel. As a library, it is an agent of a JVM.
 */
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "marks.h"

static const char *form;
static int *volatile nowhere;

/* Ceph's frames have the names of what is exported. */
void upload(int *cell);
int serve(void);
int Agent_OnLoad(void);

static void write_like_kernel(const siginfo_t *info, const greg_t *registers)
{
    const unsigned long pc = (unsigned long)registers[REG_RIP];
    unsigned long start = 0, end = 0, offset = 0;
    char line[4096], path[4096] = "";
    FILE *maps = fopen("/proc/self/maps", "r");
    while (!(start <= pc && pc < end) && fgets(line, sizeof line, maps))
        /* NOLINTNEXTLINE(cert-err34-c): the kernel wrote them. */
        sscanf(line, "%lx-%lx %*s %lx %*s %*s %4095[^\n]", &start, &end, &offset, path);
    if (info->si_signo == SIGSEGV)
        printf("prog[%d]: segfault at %lx ip %016lx sp %016llx error %llx", getpid(),
               (unsigned long)info->si_addr, pc, registers[REG_RSP], registers[REG_ERR]);
    else
        printf("traps: prog[%d] trap %s ip:%lx sp:%llx error:0", getpid(),
               info->si_signo == SIGILL ? "invalid opcode" : "int3", pc, registers[REG_RSP]);
    printf(" in %s[", basename(path));
    if (strcmp(form, "old-kernel") != 0)
        printf("%lx,", offset + pc - start);
    printf("%lx+%lx]\n", start, end - start);
    if (info->si_signo != SIGSEGV)
        return;
    printf("Code:");
    for (int at = -42; at < 22; at++)
        printf(at ? " %02x" : " <%02x>", ((const uint8_t *)pc)[at]);
    printf("\n");
}

static void write_frame(int number, char *pc)
{
    Dl_info info;
    struct link_map *module;
    dladdr1(pc, &info, (void **)&module, RTLD_DL_LINKMAP);
    const uintptr_t address = (uintptr_t)pc - module->l_addr;
    if (strcmp(form, "seastar") == 0)
        printf("  %s%s0x%lx\n", module->l_name, *module->l_name ? "+" : "", address - 1);
    else if (!info.dli_sname)
        printf(" %d: %s(+0x%lx) [%p]\n", number + 1, info.dli_fname, address, pc);
    else if (strcmp(info.dli_sname, "main") == 0)
        printf(" %d: main()\n", number + 1);
    else
        printf(" %d: (%s()+0x%tx) [%p]\n", number + 1, info.dli_sname, pc - (char *)info.dli_saddr,
               pc);
}

static void dying(int number, siginfo_t *info, void *context)
{
    void *pcs[32];
    const int count = backtrace(pcs, 32);
    if (strstr(form, "kernel")) {
        write_like_kernel(info, ((ucontext_t *)context)->uc_mcontext.gregs);
    } else {
        puts(strcmp(form, "seastar") == 0
                 ? "Segmentation fault on shard 0, in scheduling group main.\nBacktrace:"
                 : "*** Caught signal (Segmentation fault) **\n ceph version 16.2.15 pacific");
        for (int i = 0; i < count; i++)
            write_frame(i, pcs[i]);
    }
    fflush(stdout);
    signal(number, SIG_DFL);
    if (number == SIGTRAP)
        raise(number); /* it would not come again */
}

INLINED void put(volatile int *cell)
{
    *cell = 1; /* put */
}

/* The store is its first instruction, so a pc that is looked up one byte back misses it. */
NOT_INLINED void upload(int *cell)
{
    put(cell); /* upload */
}

NOT_INLINED int serve(void)
{
    upload(nowhere); /* serve */
    KEEP_FRAME();
    return 1;
}

int Agent_OnLoad(void)
{
    return serve() + 1;
}

int main(int count, char **words)
{
    form = words[1];
    const struct sigaction action = {.sa_sigaction = dying, .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGILL, &action, NULL);
    sigaction(SIGTRAP, &action, NULL);
    if (count > 2 && strcmp(words[2], "glib") == 0) {
        enum { LEVEL_ERROR = 4 };
        void (*write_log)(const char *, int, const char *, ...) =
            dlsym(dlopen("libglib-2.0.so.0", RTLD_NOW), "g_log");
        write_log(NULL, LEVEL_ERROR, "lost");
    }
    if (count > 2)
        __builtin_trap(); /* trap */
    return serve() + 1;   /* main */
}
