/* Values that are not where, or not in the form, that the ABI alone would have them. */
enum kind { ZERO, ONE, TWO };

struct __attribute__((scalar_storage_order("big-endian"))) header {
    unsigned short port;
    int change;
    short list[2];
    double ratio;
    _Complex float wave;
    enum kind kind;
    unsigned version : 3, length : 11;
    int offset : 7;
} packet = {443, -5, {1, 2}, 2.25, 1 + 2i, TWO, 5, 1000, -3};

struct __attribute__((aligned(64))) line {
    int first;
} slot;
typedef int wide_int __attribute__((aligned(16)));
wide_int wide;
struct __attribute__((packed)) tight {
    char tag;
    int number;
} tight;
struct {
    char tag;
    int number __attribute__((packed));
    long after;
} partly_tight;
struct __attribute__((packed)) {
    unsigned low : 20, middle : 20, high : 24;
} tight_bits;

struct {
    char tag;
    unsigned __int128 bits : 100;
} long_field = {1, (unsigned __int128)1 << 99};

/* A label without a type or a size, as assembly has them. */
__asm__(".pushsection .text\n.globl first_label, second_label\n"
        "first_label: .skip 4\nsecond_label: .skip 4\n.popsection");

int count = 1;

/* The nested function belongs to the outer call, and is called by the inner one. */
static int outer(int length, int (*passed)(void))
{
    int count = 40 + length;
    static int calls;
    struct record {
        char tag;
        int items[length];
        int after;
        char tail[length];
    } records[2], *first = records;
    for (int i = 0; i < 2 * length; i++) {
        records[i / length].items[i % length] = i;
        records[i / length].tail[i % length] = (char)('a' + i);
        records[i / length].tag = 'r';
        records[i / length].after = 100 + i / length;
    }
    calls++;
    int middle(void)
    {
        int own = 5;
        int inner(void)
        {
            return *(volatile int *)0 + count + own + first->after;
        }
        return inner();
    }
    if (!passed)
        return outer(length + 1, middle);
    {
        int count = 99;
        return passed() + count;
    }
}

int main(void)
{
    return outer(3, 0);
}
