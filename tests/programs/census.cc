// Fills the heap from several threads, and writes to ./expected what it left alive. With "wait" it
// then waits; with "overrun" it damages a header; with "exhaust" it dies of std::bad_alloc.
#include <malloc.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <thread>
#include <vector>

namespace shop
{
struct Customer {
    long number;
    char name[200];
};
struct Event {
    virtual ~Event() = default;
    long at[6] = {};
};
struct Refund : Event {
    long cents[9] = {};
    Customer *payee = nullptr;
};
} // namespace shop

struct Session {
    long id;
    shop::Customer *customers[2];
};
struct Line {
    Line *next;
    char text[320];
};

enum { THREADS = 3, EVENTS = 9000, REFUNDS = 123, LINES = 700, NOTES = 40, NOTE_SIZE = 1500 };

std::vector<shop::Event *> pending;
std::unique_ptr<shop::Customer> best;
struct {
    long count;
    Line *first;
} journal;
char *notes[NOTES], *large;
shop::Event *gone;
shop::Refund *last;

static void add_events(int thread)
{
    for (int i = 0; i < EVENTS; i++)
        pending[thread * EVENTS + i] = new shop::Event;
}

// Each size goes to a thread's cache first, and then to a fastbin or a bin.
static void free_some()
{
    for (int i = 0; i < THREADS * EVENTS; i += 3) {
        ::operator delete(gone = pending[i]);
        pending[i] = nullptr;
    }
    for (int i = 0; i < NOTES; i += 2) {
        free(notes[i]);
        notes[i] = nullptr;
    }
}

static void write_expected()
{
    FILE *file = fopen("expected", "w");
    fprintf(file, "shop::Event %d\nshop::Refund %d\n", THREADS * EVENTS / 3 * 2, REFUNDS);
    fprintf(file, "%zu %d\n", malloc_usable_size(journal.first), LINES);
    fprintf(file, "%zu %d\n", malloc_usable_size(notes[1]), NOTES / 2);
    fprintf(file, "%zu 1\n", malloc_usable_size(large));
    fclose(file);
}

static void serve(Session *session, const char *mode)
{
    session->customers[1] = best.get();
    write_expected();
    if (strcmp(mode, "overrun") == 0)
        memset(notes[1], 'A', malloc_usable_size(notes[1]) + sizeof(size_t));
    if (strcmp(mode, "exhaust") == 0)
        large = new char[PTRDIFF_MAX / (session->id + 1)];
    if (strcmp(mode, "wait") == 0 && puts("ready") && fflush(stdout) == 0)
        pause();
    abort();
}

int main(int count, char **words)
{
    pending.resize(THREADS * EVENTS + REFUNDS);
    std::thread threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        threads[i] = std::thread(add_events, i);
    for (std::thread &thread : threads)
        thread.join();
    for (int i = 0; i < REFUNDS; i++)
        pending[THREADS * EVENTS + i] = last = new shop::Refund;
    for (int i = 0; i < LINES; i++)
        journal.first = new Line{journal.first, ""};
    for (char *&note : notes)
        snprintf(note = (char *)malloc(NOTE_SIZE), NOTE_SIZE, "password=hunter2 \x9b[2J\r");
    large = (char *)calloc(1, 1 << 20);
    best = std::make_unique<shop::Customer>();
    last->payee = best.get();
    auto *session = new Session{};
    free_some();
    serve(session, count > 1 ? words[1] : "");
}
