// Inlined calls, a lambda in a template, static variables and arrays on the stack, to ask about.
#define INLINE inline __attribute__((always_inline))

namespace store
{
int totals[4] = {1};
static volatile long calls;

template <typename T> struct Box {
    T item;
};

__attribute__((noinline)) void touch(void *place)
{
    asm volatile("" : : "r"(place) : "memory");
    calls = calls + 1;
}

__attribute__((noinline)) int open(Box<Box<int>> &box, decltype(nullptr))
{
    touch(&box);
    return box.item.item;
}

template <typename T> INLINE T each(T count)
{
    auto add = [&](T step) __attribute__((always_inline))
    {
        int grid[3][5];
        touch(grid);
        return totals[step & 3] += grid[1][count & 3];
    };
    return add(count) * add(2);
}
} // namespace store

int main(int count, char **)
{
    store::Box<store::Box<int>> box = {{store::each(count)}};
    return store::open(box, nullptr);
}
