/* The null is s->user, but the code just before the fault loads s->guest, which is null too. */

struct user {
    long serial, id;
};
struct session {
    struct user *user, *guest;
};

volatile long sink;
volatile int two = 2;

/* clang-format off */
#define CASE(n) case n: sink = sink * ((n) + 3) + (n); break;
#define FOUR_CASES(n) CASE(n) CASE((n) + 1) CASE((n) + 2) CASE((n) + 3)

__attribute__((noinline)) static long fallen(const struct session *s, int how)
{
    const struct user *who = s->user;
    switch (how) {
    FOUR_CASES(3) FOUR_CASES(7) FOUR_CASES(11) FOUR_CASES(15)
    case 1: sink = sink + 3, who = s->guest; /* fall through */
    case 2: return who->id + 2;
    default: break;
    }
    return 0;
}
/* clang-format on */

int main(void)
{
    static struct session session;
    struct session *volatile hidden = &session;
    return (int)fallen(hidden, two) + 1;
}
