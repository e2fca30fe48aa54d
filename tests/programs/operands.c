/* Operands for expressions, in C. */
typedef char *text;
enum color { RED, GREEN = 5 };
struct item {
    int id;
    unsigned flag : 3;
    union {
        short half;
        char byte;
    };
    struct item *next;
    double weights[3];
};

static int counter = 7;
int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};

static int crash(struct item *item, const char *name, text alias, enum color color)
{
    unsigned char small = 200;
    long double wide = 1.25L;
    float single = 0.1f;
    int (*callback)(struct item *, const char *, text, enum color) = crash;
    _Complex double wave = 1.5 - 2i;
    _Complex float ripple = 3 + 4i;
    void *opaque = item;
    (void)wave, (void)ripple;
    (void)name, (void)alias, (void)color, (void)wide, (void)single, (void)callback, (void)opaque;
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the crash */
    return *(volatile int *)item->next->next + small + counter;
}

int main(void)
{
    struct item last = {2, 1, {3}, 0, {4, 5, 6}}, first = {1, 5, {-2}, &last, {0.5, 1.5, 2.5}};
    return crash(&first, "hello", (text) "there", GREEN);
}
