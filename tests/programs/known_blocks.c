/* Writes to `expected` what it knows of its own addresses, and aborts. The first argument is one of
 * main's modes or a kind of damage, and the second seeds the choice of blocks. */
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { THREADS = 3, MOST = 20000, SHOWN = 150, ROW = 40 };

static int expected, count = SHOWN;
static unsigned seed;
static pthread_barrier_t barrier;
static char *blocks[THREADS][MOST];
static __thread long own_variable = 1;

/* It allocates nothing, so no freed block is handed out again. */
__attribute__((format(printf, 1, 2))) static void expect(const char *format, ...)
{
    char line[128];
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (write(expected, line, length) != length)
        _exit(1);
}

static unsigned long at(const void *pointer)
{
    return (uintptr_t)pointer;
}

static void expect_live(char *block, size_t offset)
{
    expect("%lx live %zu of %zu\n", at(block + offset), offset, malloc_usable_size(block));
}

static void fill_and_thin(char **own)
{
    unsigned state = seed + (unsigned)(own - blocks[0]);
    for (int i = 0; i < count; i++) {
        const size_t size = 1 + rand_r(&state) % (i % 8 ? 150 : 3000);
        own[i] = i % 50 == 7 ? memalign(256, size) : malloc(size);
        /* Contents that look like headers. */
        for (size_t word = 0; word < size / sizeof(long); word++)
            ((long *)own[i])[word] = 0x21;
    }
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < count; i++) {
        const size_t offset = i % 2 ? rand_r(&state) % malloc_usable_size(own[i]) : 0;
        const int is_shown = count == SHOWN || i % (MOST / SHOWN) == 0;
        if (i < count - ROW && rand_r(&state) % 5 < 2) {
            if (is_shown)
                expect("%lx free\n", at(own[i] + offset));
            free(own[i]);
        } else if (is_shown) {
            expect_live(own[i], offset);
        }
    }
    pthread_barrier_wait(&barrier);
}

static void *work(void *own)
{
    long local = 0;
    expect("%lx stack work\n", at(&local));
    fill_and_thin(own);
    pause();
    return NULL;
}

static void make_blocks(void)
{
    pthread_t thread;
    char *large[] = {malloc(300000), memalign(4096, 200000), memalign(64, 500000)};
    int mapped = 0;
    for (int i = 0; i < 3; i++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): malloc's header. */
        mapped += (((const size_t *)large[i])[-1] & 2) != 0;
        expect_live(large[i], 0);
        expect_live(large[i], 150000);
    }
    expect("totals %d mapped, 0 broken, 0 unlocated\ndamage none\n", mapped);
    pthread_barrier_init(&barrier, NULL, THREADS);
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 1 << 17);
    for (int i = 1; i < THREADS; i++)
        pthread_create(&thread, &small, work, blocks[i]);
    fill_and_thin(blocks[0]);
}

static void show_kinds(const long *local)
{
    expect("%lx stack main\n%lx stack below\n", at(local), at(local) - 30000);
    expect("%lx global blocks+16\n", at(blocks) + 16);
    expect("%lx code work+2\n", (unsigned long)work + 2);
    expect("%lx thread-local\n", at(&own_variable));
    expect("%lx mapped memory\n",
           at(mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)));
    expect("10 unmapped\n564142434445 unmapped\n2c312e302e302e30 text 0.0.0.1,\n");
    expect("41414141 text AAAA\n5a5a5a5a5a5a5a62 poison 8\ndeadbeef poison 0\n");
}

/* More than one heap of an arena holds, which is 64 MB. */
static void *outgrow_heap(void *unused)
{
    for (int i = 0; i < 700; i++) {
        blocks[0][i] = malloc(100000);
        if (i % 100 == 0 || (i > 666 && i < 674))
            expect_live(blocks[0][i], 99999);
    }
    expect("totals 0 mapped, 0 broken, 0 unlocated\ndamage none\n");
    abort();
    return unused;
}

/* The program's own memory within the main arena's is no damage. */
static void call_sbrk(void)
{
    char *first = malloc(100), *own = sbrk(8192);
    for (int i = 0; i < 3; i++)
        blocks[0][i] = malloc(100000);
    expect_live(first, 0);
    expect("%lx unknown\ndamage none\n", at(own));
}

/* In a row of blocks of one size, harms the one after `before`. */
static void harm(const char *kind)
{
    const size_t size = strstr(kind, "large") ? 2040 : strcmp(kind, "zero") == 0 ? 248 : 56;
    char **row = blocks[0];
    for (int i = 0; strcmp(kind, "far") == 0 && i < MOST; i++)
        blocks[1][i] = malloc(200);
    for (int i = 0; i < ROW; i++)
        row[i] = calloc(1, size);
    const int is_top = strcmp(kind, "top") == 0;
    const int chosen = is_top ? ROW - 1 : ROW / 2 + (int)(seed % 8);
    char *before = row[chosen], *block = before + size + sizeof(long);
    const char *found = "size";
    if (strcmp(kind, "zero") == 0) {
        before[size] = 0;
        found = "previous-size";
    } else if (strcmp(kind, "byte") == 0) {
        before[size] = 0x61;
    } else if (strstr(kind, "link")) {
        free(row[2]);
        free(block);
        memset(block, 'x', 2 * sizeof(long));
        expect("%lx free\n", at(block));
        found = "link";
    } else if (strcmp(kind, "twice") == 0) {
        free(block);
        free(row[2]);
        memset(block + sizeof(long), 0, sizeof(long));
        free(block);
        found = "twice";
    } else {
        memset(before, 'x', size + 3 * sizeof(long));
        expect("%lx %s\n", at(block), is_top ? "free" : "damaged");
    }
    expect("damage %s of %lx after %lx\n", found, at(block), at(before));
    if (!strstr(kind, "link") && strcmp(kind, "twice") != 0)
        expect("%lx live 8 of %zu\n", at(before + 8), size);
}

int main(int word_count, char **words)
{
    const long local = 0;
    pthread_t thread;
    const char *mode = words[1];
    seed = word_count > 2 ? (unsigned)strtoul(words[2], NULL, 10) : 0;
    expected = open("expected", O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0600);
    if (strcmp(mode, "no-sbrk") == 0) {
        const uintptr_t end = ((uintptr_t)sbrk(0) + 4095) & -(uintptr_t)4096;
        if (mmap((void *)end, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED)
            return 1;
    }
    if (strcmp(mode, "many") == 0 || strcmp(mode, "no-sbrk") == 0)
        count = MOST;
    if (count == MOST || strcmp(mode, "few") == 0 || strcmp(mode, "wait") == 0)
        make_blocks();
    else if (strcmp(mode, "kinds") == 0)
        show_kinds(&local);
    else if (strcmp(mode, "heaps") == 0)
        pthread_join(pthread_create(&thread, NULL, outgrow_heap, NULL) ? 0 : thread, NULL);
    else if (strcmp(mode, "sbrk") == 0)
        call_sbrk();
    else if (strcmp(mode, "one") == 0)
        expect("%lx\n", at(blocks[0][0] = malloc(40)));
    else
        harm(mode);
    if (strcmp(mode, "wait") == 0 && close(open("ready", O_WRONLY | O_CREAT, 0600)) == 0)
        pause();
    abort();
}
