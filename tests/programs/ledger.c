/* ledger NUMBER [wait]: crashes in `settle` with an account of that number, or waits there. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

enum currency { EURO, YEN, PESO };

struct entry {
    long amount;
    enum currency currency;
    int (*check)(const struct entry *, enum currency);
};

struct branch {
    char town[8];
    struct branch *parent;
};

struct account {
    int number;
    char *owner;
    struct branch *branch;
    struct entry entries[2];
};

static struct branch head_office = {"Lund", NULL};
static struct branch local_office = {"Ystad", &head_office};

static int settle(const struct account *account, int waits)
{
    if (waits) {
        /* Lets a sibling attach, and ends with whoever started it. */
        prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
        prctl(PR_SET_PDEATHSIG, 9);
        puts("ready");
        fflush(stdout);
        pause();
    }
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the crash */
    return account->branch->parent->parent->town[0];
}

int main(int count, char **words)
{
    struct account account = {.number = count > 1 ? (int)strtol(words[1], NULL, 10) : 0,
                              .owner = malloc(32),
                              .branch = &local_office,
                              .entries = {{100, YEN, NULL}, {-7, PESO, NULL}}};
    snprintf(account.owner, 32, "owner of %d", account.number);
    const int initial = settle(&account, count > 2);
    free(account.owner);
    return initial;
}
