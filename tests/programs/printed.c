/* Values and frames for gdb's output settings. It is built with -O2 too, for values on entry. */
struct point {
    int x, y;
};

struct tail {
    int count;
    int items[];
} tail = {2, {1, 2}};

#ifdef __cplusplus
struct outer {
    enum kind { FIRST, SECOND } which;
    struct inner {
        struct core {
            int depth;
        } centre;
    } part;
    typedef int number;
    number count;
    int method();
} nested;
#endif

int numbers[12] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
int *middle = &numbers[5], *nowhere;
char run[32] = "Abbbbbbbbbbbbbbbbbbbbbbb";
volatile int sink;

#define APART __attribute__((noipa))

APART void leaf(struct point at, const char *name)
{
    struct point twice = {2 * at.x, 2 * at.y};
    int count = 3;
#ifdef __x86_64__
    __asm__ volatile("fld1; fldz; fldpi");
#endif
    *nowhere = twice.x + count + *name;
}

APART void unknown(int never __attribute__((unused)))
{
    leaf((struct point){1, 2}, run);
    sink++;
}

APART void lost(int gone __attribute__((unused)))
{
    unknown(sink);
    sink++;
}

APART void changed(int moved)
{
    moved++;
    lost(7);
    sink = moved;
}

APART void kept(int same)
{
    changed(5);
    sink = same;
}

int main(void)
{
    kept(4);
    return 0;
}
