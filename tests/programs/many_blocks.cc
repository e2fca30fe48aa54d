// many_blocks MILLIONS: leaves that many blocks alive, about 100 bytes each, and frees some others.
#include <cstdio>
#include <cstdlib>
#include <random>

struct Link {
    Link *next = nullptr;
};
struct Order : Link {
    virtual ~Order() = default;
    long amounts[9] = {};
};

Link *orders;
char **labels;

int main(int count, char **words)
{
    const long half = count > 1 ? strtol(words[1], nullptr, 10) * 500000 : 0;
    std::minstd_rand sizes; // NOLINT(cert-msc32-c,cert-msc51-cpp): the same heap every time
    labels = new char *[half];
    for (long i = 0; i < half; i++) {
        Link *order = new Order;
        order->next = orders;
        orders = order;
        const size_t size = 24 + sizes() % 128;
        labels[i] = new char[size];
        snprintf(labels[i], size, "order %ld", i);
    }
    for (long i = 0; i < half; i += 100)
        delete[] labels[i];
    abort();
}
