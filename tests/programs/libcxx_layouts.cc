// Layouts of libc++ that the tests' own version lacks, with no more than their members.
namespace std
{
inline namespace __1
{
struct pointers {
    int *__begin_, *__end_;
    struct {
        int *__capacity_;
    };
};
struct sizes {
    int *__begin_;
    unsigned long __size_, __capacity_;
};
template <class T, class Layout> struct vector {
    Layout __layout_;
};

template <class T, long BlockSize> struct __deque_iterator {
};
template <class T, long BlockSize> struct deque {
    typedef __deque_iterator<T, BlockSize> iterator;
    struct {
        T **__begin_, **__end_;
    } __map_;
    unsigned long __start_, __size_;
    iterator begin();
};
} // namespace __1
} // namespace std

int main()
{
    int room[4] = {7, 8, 9};
    std::vector<int, std::pointers> by_pointers = {{room, room + 3, {room + 4}}};
    std::vector<int, std::sizes> by_sizes = {{room, 3, 4}}, too_long = {{room, 5, 4}};

    static int front[1024], back[1024] = {2}, *blocks[] = {front, back};
    front[127] = 1;
    std::deque<int, 128> stated = {{blocks, blocks + 2}, 127, 2};
    std::deque<int, 0> unstated = {{blocks, blocks + 2}, 127, 2},
                       in_one_block = {{blocks, blocks + 2}, 127, 1};
    __builtin_abort();
}
