/* A variable of each kind that C has, on the stack of a crash. */
#include <complex.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>
#include <uchar.h>
#include <wchar.h>

#define SEPARATE __attribute__((noinline))
#define KEEP(variable) ({ __asm__ volatile("" : : "r"(&(variable)) : "memory"); })
#define NEST(inner)                                                                                \
    struct {                                                                                       \
        inner;                                                                                     \
    } in
#define NEST4(inner) NEST(NEST(NEST(NEST(inner))))

#ifdef __SIZEOF_INT128__
typedef __int128 widest;
#else
typedef long long widest;
#endif

enum color { RED, GREEN = 5, BLUE = -1 };
enum mode { READ = 1, WRITE = 2, RUN = 4 };
struct pair {
    long first, second;
};
struct record {
    int negative : 3;
    unsigned wide : 17;
    bool flag : 1;
    enum mode mode : 4;
    union {
        int number;
        unsigned char bytes[4];
    };
    char name[16];
    struct pair pairs[2];
};

int table[8], *volatile nowhere;
char greeting[] = "hi";
volatile int seed = 3;

int call_with_thread_local(int (*callback)(int), int number);

#ifdef LIBRARY
int call_with_thread_local(int (*callback)(int), int number)
{
    static __thread int in_library = 40;
    in_library += number;
    return callback(number) + in_library;
}
#else
/* What these warn of is what is printed here: unused, shadowed and variable-length variables. */
/* NOLINTBEGIN(*-missing-prototypes, *-unused-parameter*, *-shadow, *-vla) */
SEPARATE int in_registers(float single, double twice, struct pair pair)
{
    *nowhere = 1;
    return (int)(single * (float)seed + twice * seed) + (int)(pair.first * seed + pair.second);
}

static inline int through_pointer(const struct pair *synthetic)
{
    return in_registers(0.1f * (float)seed, 0.1 * seed, *synthetic) + (int)synthetic->first;
}

SEPARATE int on_entry(int changed, int unused)
{
    struct pair pieces = {seed, 9};
    changed += seed;
    return through_pointer(&pieces) + changed;
}

SEPARATE int blocks(int count)
{
    static int calls = 7;
    static __thread int in_program = 20;
    int outer = count + calls++ + in_program++, varying[count];
    for (int i = 0; i < count; i++)
        varying[i] = i;
    KEEP(varying);
    {
        int middle = outer + 1, second = 2;
        {
            int outer = middle * 2;
            KEEP(outer), KEEP(second);
            return on_entry(5, 6) + outer;
        }
    }
}

SEPARATE int aggregates(struct pair by_value)
{
    struct record record = {-2, 70000, true, READ | RUN, {65}, "name", {{1, 2}, {3, 4}}};
    int zeros[30] = {1}, grid[2][3] = {{1, 2, 3}, {4, 5, 6}}, many[300], wide[30][12];
    char text[300], padded[40] = "ab", exact[2] = {'a', 'b'};
    NEST4(NEST4(NEST4(NEST4(NEST4(NEST(int leaf)))))) = {0};
    for (int i = 0; i < 360; i++)
        many[i % 300] = wide[i / 12][i % 12] = i, text[i % 300] = (char)('a' + i % 26);
    KEEP(record), KEEP(zeros), KEEP(grid), KEEP(many), KEEP(wide), KEEP(text), KEEP(padded);
    KEEP(exact), KEEP(in), KEEP(by_value);
    return call_with_thread_local(blocks, seed) + 1;
}

SEPARATE int strings(const char *escapes, const char *utf8, const char *unreadable)
{
    char same[300] = "", mixed[300] = "";
    memset(same, 'q', 299);
    for (int i = 0; i < 299; i++)
        mixed[i] = (char)('a' + i % 26);
    const char *texts[] = {same, mixed, mixed + 99, "abxxxxxxxxxxxcd", "", 0, greeting, "\303"};
    const wchar_t *wide = L"wid\u00e9";
    const char16_t *utf16 = u"sixteen";
    void *pointers[] = {table, &table[1], 0};
    int (*function)(int) = blocks;
    KEEP(texts), KEEP(wide), KEEP(utf16), KEEP(pointers), KEEP(function);
    KEEP(escapes), KEEP(utf8), KEEP(unreadable);
    return aggregates((struct pair){1, 2}) + 1;
}

SEPARATE int scalars(widest huge, char letter, bool truth, long double extended, enum mode mode)
{
    unsigned long largest = -1UL;
    short negative = -5;
    unsigned char bytes = 200;
    wchar_t wide = L'a';
    char32_t utf32 = U'b';
    double specials[] = {NAN, -INFINITY, -0.0, 1e-310, 1e300};
    long double odd[] = {NAN, INFINITY};
    double complex both = 1.5 - 2 * I;
    enum color colors[] = {RED, BLUE, 9};
    enum mode modes[] = {0, WRITE, READ | 8, 16};
    KEEP(largest), KEEP(negative), KEEP(bytes), KEEP(wide), KEEP(utf32), KEEP(specials), KEEP(odd);
    KEEP(both), KEEP(colors), KEEP(modes), KEEP(huge), KEEP(extended);
    return strings("\t\"\\\033[1m\177\3771", "h\u00e9 \u20ac", (char *)8) + letter + truth + mode;
}

int main(void)
{
    return scalars(-((widest)seed << (8 * sizeof(widest) - 28)), '\n', true, 0.1L, READ | WRITE) +
           1;
}
/* NOLINTEND(*-missing-prototypes, *-unused-parameter*, *-shadow, *-vla) */
#endif
